package moderation

import (
	"context"
	"database/sql"
	"fmt"
	"slices"
	"time"

	"dlmp/authsite/database"
	"dlmp/authsite/link"
)

// How long a visit is kept, with its address and device. Its length stays in the account's play time.
const (
	VisitRetention      = 90 * 24 * time.Hour
	MaxVisitsPerAccount = 200
)

const (
	// seenInterval is how much of a visit can go uncounted when a site or a game server dies.
	seenInterval  = 10 * time.Second
	pruneInterval = time.Hour
	// visitBatch bounds the rows of one transaction, which all other writers wait for.
	visitBatch = 100
)

// visitEnd is when a visit ended or, for an open one, was last known to go on.
const visitEnd = `COALESCE(visits.left_at,
	(SELECT seen_at FROM rosters_seen WHERE rosters_seen.server_id = visits.server_id AND seen_at > visits.joined_at), visits.joined_at)`

// ledger makes one server's open visits match its rosters. It compares the two instead of following events,
// so it also puts right what happened while the site or the link was down.
type ledger struct {
	db       *database.DB
	serverID string

	open             map[string]bool // visit keys; nil until the first roster is recorded
	recorded         []link.Player   // the roster that open is of
	seenAt, prunedAt time.Time
}

func (l *ledger) record(ctx context.Context, players []link.Player, now time.Time) error {
	due := now.Sub(l.seenAt) >= seenInterval
	if !due && slices.EqualFunc(players, l.recorded, sameVisit) {
		return nil
	}
	present := make(map[string]bool, len(players))
	for _, p := range players {
		present[p.VisitKey()] = true
	}
	if l.open == nil || due {
		if err := l.reconcile(ctx, present); err != nil {
			return fmt.Errorf("close visits: %w", err)
		}
	}
	var left []string
	for key := range l.open {
		if !present[key] {
			left = append(left, key)
		}
	}
	joined := slices.DeleteFunc(slices.Clone(players), func(p link.Player) bool { return l.open[p.VisitKey()] })
	for batch := range slices.Chunk(joined, visitBatch) {
		if err := l.begin(ctx, batch, now); err != nil {
			return fmt.Errorf("record visits: %w", err)
		}
	}
	if len(left) > 0 || len(joined) > 0 || (due && len(players) > 0) {
		if err := l.end(ctx, left, now); err != nil {
			return fmt.Errorf("close visits: %w", err)
		}
	}
	if l.open, l.recorded = present, players; due {
		l.seenAt = now
	}
	return nil
}

func sameVisit(a, b link.Player) bool {
	return a.ID == b.ID && a.JoinedAt.Equal(b.JoinedAt) && a.Account == b.Account
}

// reconcile reads which visits are open, and closes those whose end this ledger has not seen, at the time when they were last known.
func (l *ledger) reconcile(ctx context.Context, present map[string]bool) error {
	stored, err := readSet(ctx, l.db, `SELECT visit_key FROM visits WHERE server_id = $1 AND left_at IS NULL`, l.serverID)
	if err != nil {
		return err
	}
	var unseen []string
	for key := range stored {
		if !present[key] && !l.open[key] {
			unseen = append(unseen, key)
			delete(stored, key)
		}
	}
	if len(unseen) > 0 {
		_, err = l.db.ExecContext(ctx, `UPDATE visits SET left_at = `+visitEnd+` WHERE server_id = $2 AND visit_key`+inSet, set(unseen), l.serverID)
	}
	if err == nil {
		l.open = stored
	}
	return err
}

// end closes visits, and notes that all others go on.
func (l *ledger) end(ctx context.Context, keys []string, now time.Time) error {
	return database.Transact(ctx, l.db, func(tx *sql.Tx) error {
		_, err := tx.ExecContext(ctx, `INSERT INTO rosters_seen (server_id, seen_at) VALUES ($1, $2) ON CONFLICT (server_id) DO UPDATE SET seen_at = $2`,
			l.serverID, now.UnixMilli())
		if err == nil && len(keys) > 0 {
			_, err = tx.ExecContext(ctx, `UPDATE visits SET left_at = `+visitEnd+` WHERE server_id = $2 AND visit_key`+inSet, set(keys), l.serverID)
		}
		return err
	})
}

func (l *ledger) begin(ctx context.Context, players []link.Player, now time.Time) error {
	ids, moved := set(each(players, func(p link.Player) string { return p.Account })), false
	err := database.Transact(ctx, l.db, func(tx *sql.Tx) error {
		exists, err := readSet(ctx, tx, `SELECT id FROM accounts WHERE id`+inSet, ids)
		if err != nil {
			return err
		}
		for _, p := range players {
			if exists[p.Account] {
				if err := l.insert(ctx, tx, p, now); err != nil {
					return err
				}
			}
		}
		return tx.QueryRowContext(ctx, `SELECT EXISTS (SELECT 1 FROM visits WHERE account_id`+inSet+` AND left_at IS NULL AND server_id <> $2)`,
			ids, l.serverID).Scan(&moved)
	})
	if moved {
		l.db.Signal(ctx, database.Standings) // The other server's attendant ends the older session.
	}
	return err
}

func (l *ledger) insert(ctx context.Context, tx *sql.Tx, p link.Player, now time.Time) error {
	joined := min(p.JoinedAt.UnixMilli(), now.UnixMilli()) // A time in the future would replace every later session.
	_, err := tx.ExecContext(ctx, `
		INSERT INTO visits (server_id, visit_key, account_id, address, address_key, device_key, joined_at) VALUES ($1, $2, $3, $4, $5, $6, $7)
		ON CONFLICT (server_id, visit_key) DO UPDATE SET left_at = NULL`,
		l.serverID, p.VisitKey(), p.Account, p.Address, AddressKey(Household(parseAddress(p.Address)).Addr()), p.Device, joined)
	if err != nil {
		return err
	}
	_, err = tx.ExecContext(ctx, `INSERT INTO players (account_id, last_joined_at, last_server_id) VALUES ($1, $2, $3)
		ON CONFLICT (account_id) DO UPDATE SET last_joined_at = $2, last_server_id = $3 WHERE players.last_joined_at < $2`, p.Account, joined, l.serverID)
	if err != nil {
		return err
	}
	_, err = dropVisits(ctx, tx, `account_id = $1 AND left_at IS NOT NULL AND joined_at <= (
		SELECT joined_at FROM visits WHERE account_id = $1 ORDER BY joined_at DESC LIMIT 1 OFFSET $2)`, p.Account, MaxVisitsPerAccount)
	return err
}

// prune drops a batch of the visits that are too old, of all servers. It goes on at the next call if there may be more.
func (l *ledger) prune(ctx context.Context, now time.Time) error {
	if now.Sub(l.prunedAt) < pruneInterval {
		return nil
	}
	var dropped int
	err := database.Transact(ctx, l.db, func(tx *sql.Tx) (err error) {
		dropped, err = dropVisits(ctx, tx, `(server_id, visit_key) IN (
			SELECT server_id, visit_key FROM visits WHERE joined_at < $1 AND `+visitEnd+` < $1 LIMIT $2)`, now.Add(-VisitRetention).UnixMilli(), visitBatch)
		return err
	})
	if err != nil {
		return fmt.Errorf("drop old visits: %w", err)
	}
	if dropped < visitBatch {
		l.prunedAt = now
	}
	return nil
}

// dropVisits deletes visits and adds them to their accounts' totals.
func dropVisits(ctx context.Context, tx *sql.Tx, condition string, args ...any) (int, error) {
	type stay struct {
		account string
		ms      int64
	}
	stays, err := database.All(ctx, tx, func(scan database.Scan) (s stay, err error) {
		err = scan(&s.account, &s.ms)
		return s, err
	}, `DELETE FROM visits WHERE `+condition+` RETURNING account_id, `+visitEnd+` - joined_at`, args...)
	if err != nil {
		return 0, err
	}
	for _, s := range stays {
		_, err := tx.ExecContext(ctx, `UPDATE players SET dropped_visits = dropped_visits + 1, dropped_ms = dropped_ms + $2 WHERE account_id = $1`, s.account, s.ms)
		if err != nil {
			return 0, err
		}
	}
	return len(stays), nil
}
