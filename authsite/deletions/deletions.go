// Package deletions tells game servers which accounts have been deleted. The site remembers nothing about who has heard:
// it asks where each resource stands, and sends what follows. Of ours it imports servers, database, link and token.
package deletions

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"dlmp/authsite/database"
	"dlmp/authsite/link"
	"dlmp/authsite/servers"
	"dlmp/authsite/token"
)

const (
	// The pause between two rounds doubles from the first to the last, and starts again when there was something to send.
	firstPause = 100 * time.Millisecond
	lastPause  = 5 * time.Second
	// maxCursors is how many batches one round sends. Resources that have theirs make room for the rest.
	maxCursors = 64
)

type courier struct {
	hub *servers.Hub
	db  *database.DB
	log *slog.Logger
}

// Attendant returns what looks after each link of the hub.
func Attendant(hub *servers.Hub, db *database.DB, log *slog.Logger) servers.Attendant {
	return courier{hub, db, log}.attend
}

func (c courier) attend(ctx context.Context, l *servers.Link) {
	for pause, failing := firstPause, false; ctx.Err() == nil; {
		changed := c.db.Watch(database.Standings)
		sent, err := c.round(ctx, l.ServerID())
		if err != nil && !failing && ctx.Err() == nil {
			c.log.Warn("a game server could not be told of deleted accounts; the site keeps trying", "server", l.ServerID(), "error", err)
		}
		failing = err != nil
		if pause = min(2*pause, lastPause); sent {
			pause = firstPause
		}
		database.Await(ctx, nil, firstPause)
		database.Await(ctx, changed, pause-firstPause)
	}
}

func (c courier) round(ctx context.Context, serverID string) (sent bool, err error) {
	var some bool
	if err := c.db.QueryRowContext(ctx, `SELECT EXISTS (SELECT 1 FROM deleted_accounts)`).Scan(&some); err != nil || !some {
		return false, err
	}
	server, err := c.hub.Status(ctx, serverID)
	if err != nil {
		return false, err
	}
	cursors, err := c.ask(ctx, server)
	if err != nil {
		return false, err
	}
	for _, cursor := range cursors {
		list, err := c.after(ctx, cursor)
		if err != nil {
			return sent, fmt.Errorf("read the deleted accounts: %w", err)
		}
		if len(list) == 0 {
			continue
		}
		batch, _ := json.Marshal(link.Deletions{After: cursor, List: list}) // Numbers and strings always encode.
		if _, err := c.ask(ctx, server, string(batch)); err != nil {
			return sent, err
		}
		sent = true
	}
	return sent, nil
}

func (c courier) ask(ctx context.Context, server servers.Status, args ...string) (cursors []link.Deletion, err error) {
	result, err := c.hub.Ask(ctx, server, token.Command{Account: link.SiteAccount, Command: link.QueryDeletions, Args: args})
	switch {
	case err != nil:
		return nil, err
	case result.Error != "":
		return nil, errors.New(result.Error)
	}
	err = json.Unmarshal(result.Data, &cursors)
	return cursors[:min(len(cursors), maxCursors)], err
}

// after returns the batch that follows a cursor, or the first if the site has no such deletion.
func (c courier) after(ctx context.Context, cursor link.Deletion) ([]link.Deletion, error) {
	return database.All(ctx, c.db, func(scan database.Scan) (d link.Deletion, err error) {
		err = scan(&d.Sequence, &d.Account)
		return d, err
	}, `SELECT sequence, account_id FROM deleted_accounts
		WHERE sequence > COALESCE((SELECT sequence FROM deleted_accounts WHERE sequence = $1 AND account_id = $2), 0)
		ORDER BY sequence LIMIT $3`, cursor.Sequence, cursor.Account, link.MaxDeletions)
}
