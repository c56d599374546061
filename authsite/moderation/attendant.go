package moderation

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"time"

	"dlmp/authsite/audit"
	"dlmp/authsite/database"
	"dlmp/authsite/link"
	"dlmp/authsite/servers"
)

// SweepInterval is how long an act in the audit log can take to reach a player when no signal tells of it.
// Any other change can take one for each sweepBatch players of the server.
const SweepInterval = 3 * time.Second

const (
	// After each turn an attendant rests for restFactor times as long as the turn took, within these bounds.
	// Any member can cause a signal, so this is what limits the cost of them.
	shortestRest, longestRest = 20 * time.Millisecond, time.Second
	restFactor                = 4
	// sweepBatch is how many players a sweep judges anew, in turn, when the audit log has not grown.
	sweepBatch = 100
	// rulingBatch keeps a message within [link.MaxMessageSize].
	rulingBatch = 200
	// farewell bounds the recording of a link's last roster.
	farewell = 2 * time.Second
)

// Attendant returns what holds a game server's players to the database, for [servers.Hub.Attend].
//
// It keeps no queue of changes. It judges newcomers as they appear, everyone at each signal, and some or all at each sweep. It sends
// a ruling wherever a roster disagrees. So whatever happened while the link was down holds from its first roster.
func (s *Store) Attendant(log *slog.Logger) servers.Attendant {
	return func(ctx context.Context, l *servers.Link) {
		a := &attendant{store: s, link: l, ledger: ledger{db: s.db, serverID: l.ServerID()}}
		a.run(ctx, log)
		last, cancel := context.WithTimeout(context.WithoutCancel(ctx), farewell)
		defer cancel()
		roster, _ := l.Roster()
		_ = a.ledger.record(last, roster.Players, time.Now()) // Otherwise the next link's first roster closes those visits.
	}
}

type attendant struct {
	store  *Store
	link   *servers.Link
	ledger ledger
	// By player id, which is never reused on one link.
	verdicts map[uint32]verdict
	swept    int   // where in the roster the next sweep begins
	lastAct  int64 // in the audit log, at the last sweep
	// Whether each warning in the last roster is on record as acknowledged.
	receipts map[int64]bool
}

func (a *attendant) run(ctx context.Context, log *slog.Logger) {
	sweep := time.NewTicker(SweepInterval)
	defer sweep.Stop()
	signal := a.store.db.Watch(database.Standings)
	for failing := false; ctx.Err() == nil; {
		roster, next := a.link.Roster()
		began := time.Now()
		err := a.turn(ctx, roster.Players, began)
		if err != nil && !failing && ctx.Err() == nil {
			log.Error("the site cannot check or record who is online; they play on", "server", a.link.ServerID(), "error", err)
		}
		failing = err != nil
		database.Await(ctx, nil, min(max(restFactor*time.Since(began), shortestRest), longestRest))
		select {
		case <-ctx.Done():
		case <-next:
		case <-sweep.C:
			a.sweep(ctx, roster.Players)
		case <-signal:
			signal, a.verdicts = a.store.db.Watch(database.Standings), nil
		}
	}
}

// sweep forgets verdicts that may be stale although no signal came: a signal can be lost, and the shell's does not leave its process on SQLite.
func (a *attendant) sweep(ctx context.Context, players []link.Player) {
	if len(players) <= sweepBatch {
		a.verdicts = nil
		return
	}
	last, err := audit.LastID(ctx, a.store.db)
	if err != nil || last != a.lastAct {
		a.verdicts, a.lastAct = nil, last
		return
	}
	for range sweepBatch {
		a.swept = (a.swept + 1) % len(players)
		delete(a.verdicts, players[a.swept].ID)
	}
}

// turn does each of its jobs whether or not the others fail: a full disk must not keep a ban from its player.
func (a *attendant) turn(ctx context.Context, players []link.Player, now time.Time) error {
	return errors.Join(a.rule(ctx, players, now), a.recordReceipts(ctx, players, now), a.ledger.record(ctx, players, now), a.ledger.prune(ctx, now))
}

// rule sends nothing unless every query has succeeded, so an error ends nobody's session.
func (a *attendant) rule(ctx context.Context, players []link.Player, now time.Time) error {
	var unjudged []link.Player
	for i := range players {
		if _, judged := a.verdicts[players[i].ID]; !judged {
			unjudged = append(unjudged, players[i])
		}
	}
	fresh, err := a.store.judge(ctx, a.link.ServerID(), unjudged, now)
	if err != nil {
		return err
	}
	if len(a.verdicts)+len(unjudged) == len(players) && a.verdicts != nil {
		maps.Copy(a.verdicts, fresh)
	} else { // This drops those who have left.
		for _, p := range players {
			if v, judged := a.verdicts[p.ID]; judged {
				fresh[p.ID] = v
			}
		}
		a.verdicts = fresh
	}
	var rulings []link.Ruling
	for i := range players {
		if v := a.verdicts[players[i].ID]; v.End != nil || v.digest != players[i].Standing {
			rulings = append(rulings, v.Ruling)
		}
	}
	for batch := range slices.Chunk(rulings, rulingBatch) {
		_ = a.link.Send(ctx, link.Message{Rulings: batch}) // The link is ending, and the next one starts afresh.
	}
	return nil
}

func (a *attendant) recordReceipts(ctx context.Context, players []link.Player, now time.Time) error {
	recorded := map[int64]bool{}
	for _, p := range players {
		for _, r := range p.Receipts {
			recorded[r.Warning] = r.Acknowledged
			if acknowledged, known := a.receipts[r.Warning]; known && acknowledged == r.Acknowledged {
				continue
			}
			var acknowledgedAt time.Time
			if r.Acknowledged {
				acknowledgedAt = now
			}
			_, err := a.store.db.ExecContext(ctx, `
				UPDATE player_entries SET delivered_at = COALESCE(delivered_at, $3), acknowledged_at = COALESCE(acknowledged_at, $4)
				WHERE id = $1 AND account_id = $2 AND kind = 'warning'`, r.Warning, p.Account, now.UnixMilli(), database.Millis(acknowledgedAt))
			if err != nil {
				return fmt.Errorf("record that a warning was delivered: %w", err)
			}
		}
	}
	a.receipts = recorded
	return nil
}
