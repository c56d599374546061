package servers

import (
	"context"
	"encoding/json"
	"time"

	"dlmp/authsite/database"
	"dlmp/authsite/link"
)

const linksChanged database.Topic = "links"

const (
	// sharePause is the least time between two writes of one roster, and between two reads of all.
	sharePause = 200 * time.Millisecond
	// shareInterval is the most. A link that has not been written for [link.Timeout] counts as down.
	shareInterval = 3 * time.Second
)

// presence is a connection that is up, and what it last said.
type presence struct {
	linkID string
	// process is empty for a link that this process holds.
	process string
	roster  link.Roster
}

// share shows a link of this process to the others, for as long as it lasts.
func (h *Hub) share(ctx context.Context, l *Link) {
	db := h.registry.db
	defer func() {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), shareInterval)
		defer cancel()
		_, _ = db.ExecContext(ctx, `DELETE FROM links WHERE link_id = $1`, l.id) // Otherwise the row ages out.
		db.Signal(ctx, linksChanged)
	}()
	for claimed := false; ctx.Err() == nil; {
		roster, changed := l.Roster()
		data, _ := json.Marshal(roster) // It came as JSON.
		// A server's newest connection takes the row. An older one, which may be dead without anyone knowing yet, ends.
		held, err := database.Change(ctx, db, `
			INSERT INTO links (server_id, link_id, process, roster, seen_at) VALUES ($1, $2, $3, $4, now())
			ON CONFLICT (server_id) DO UPDATE SET link_id = $2, process = $3, roster = $4, seen_at = now()
			WHERE links.link_id = $2 OR NOT $5`, l.serverID, l.id, h.relay.process, data, claimed)
		if err == nil && !held {
			l.conn.Close()
			return
		}
		claimed = claimed || held
		db.Signal(ctx, linksChanged)
		database.Await(ctx, nil, sharePause)
		database.Await(ctx, changed, shareInterval)
	}
}

// follow keeps this process's picture of the other processes' links, until ctx ends.
func (h *Hub) follow(ctx context.Context) {
	db := h.registry.db
	for ctx.Err() == nil {
		changed, elsewhere := db.Watch(linksChanged), map[string]presence{}
		// While the database is away those links are out of reach, which is what an empty picture says.
		_, _ = database.All(ctx, db, func(scan database.Scan) (serverID string, err error) {
			var (
				p    presence
				data []byte
			)
			if err := scan(&serverID, &p.linkID, &p.process, &data); err != nil {
				return "", err
			}
			err = json.Unmarshal(data, &p.roster)
			elsewhere[serverID] = p
			return serverID, err
		}, `SELECT server_id, link_id, process, roster FROM links WHERE process <> $1 AND seen_at > now() - make_interval(secs => $2)`,
			h.relay.process, link.Timeout.Seconds())
		h.mu.Lock()
		h.elsewhere = elsewhere
		h.mu.Unlock()
		h.notify()
		database.Await(ctx, nil, sharePause)
		database.Await(ctx, changed, shareInterval)
	}
}
