package maintenance

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"dlmp/authsite/matchmaking"
)

const (
	// MaxWait is how long a ticket may wait, counted from when it was queued.
	MaxWait = 30 * time.Minute
	// A ticket younger than grace is ended neither for absence nor for an unknown playlist or region.
	// Its player's presence may not have been written yet, and its API may have a newer configuration than this process.
	grace = 30 * time.Second
	// presenceBatch is how many accounts Redis is asked about at once.
	presenceBatch = 1000
)

// ending is a waiting ticket, with a reason to end it.
type ending struct {
	Ticket, Account string
	Reason          matchmaking.TicketReason
}

// expireTickets ends those that have waited too long, or can no longer be played. It does not need Redis.
func (m *Maintenance) expireTickets(ctx context.Context) error {
	playlists, regions, now := []string{}, []string{}, m.now()
	for _, p := range m.store.Rules.Playlists {
		playlists = append(playlists, p.ID)
	}
	for _, r := range m.store.Rules.Regions {
		regions = append(regions, r.ID)
	}
	rows, _ := m.store.Pool.Query(ctx, `
		SELECT t.id, t.account_id, CASE WHEN queued_at <= $1 THEN $6 ELSE $7 END
		FROM tickets t LEFT JOIN dlmp_site.accounts a ON a.id = t.account_id
		WHERE state = 'waiting' AND (
			queued_at <= $1 OR a.id IS NULL
			OR queued_at <= $2 AND NOT (playlist = ANY ($3) AND latencies ?| $4)
			OR t.account_id IN (SELECT account_id FROM dlmp_site.bans WHERE lifted_at IS NULL AND (ends_at IS NULL OR ends_at > $5)))
		ORDER BY random()`,
		now.Add(-MaxWait), now.Add(-grace), playlists, regions, now.UnixMilli(), matchmaking.TicketExpired, matchmaking.TicketRemoved)
	endings, err := pgx.CollectRows(rows, pgx.RowToStructByPos[ending])
	if err != nil {
		return err
	}
	return m.end(ctx, endings)
}

// endAbsentTickets ends those whose players have stopped listening. While Redis cannot tell, it ends none.
func (m *Maintenance) endAbsentTickets(ctx context.Context) error {
	rows, _ := m.store.Pool.Query(ctx, `SELECT id, account_id, $2::text FROM tickets WHERE state = 'waiting' AND queued_at <= $1 ORDER BY random()`,
		m.now().Add(-grace), matchmaking.TicketAbsent)
	waiting, failure := pgx.CollectRows(rows, pgx.RowToStructByPos[ending])
	for batch := range slices.Chunk(waiting, presenceBatch) {
		accounts, byAccount := make([]string, len(batch)), map[string]ending{}
		for i, e := range batch {
			accounts[i], byAccount[e.Account] = e.Account, e
		}
		absent, err := m.cache.Absent(ctx, accounts)
		if err != nil {
			return err
		}
		var endings []ending
		for _, account := range absent {
			endings = append(endings, byAccount[account])
		}
		failure = cmp.Or(failure, m.end(ctx, endings))
	}
	return failure
}

// end spares a ticket that has been matched meanwhile.
func (m *Maintenance) end(ctx context.Context, endings []ending) error {
	return each(ctx, endings, func(ctx context.Context, e ending) error {
		err := m.store.EndTicket(ctx, matchmaking.Request{Account: e.Account, Now: m.now()}, e.Ticket, e.Reason)
		if errors.Is(err, matchmaking.ErrAlreadyMatched) {
			return nil
		} else if err == nil {
			m.metrics.tickets.WithLabelValues(string(e.Reason)).Inc()
		}
		return err
	})
}

// each gives every item its [patience], goes on past failures, and returns the first.
// Callers list their items in random order, so that those which always fail cannot always come first.
func each[T any](ctx context.Context, items []T, work func(context.Context, T) error) (failure error) {
	for _, item := range items {
		if ctx.Err() != nil {
			return cmp.Or(failure, ctx.Err())
		}
		limited, cancel := context.WithTimeout(ctx, patience)
		failure = cmp.Or(failure, work(limited, item))
		cancel()
	}
	return failure
}
