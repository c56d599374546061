package matchmaking

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"
)

// headStart is how long before it was queued a new ticket is due, so that a matcher whose clock is behind the API's takes it at once.
const headStart = `interval '1 minute'`

// unhurried lets a statement commit without waiting for the disk. It is only for the times of looks: if a crash loses one, the ticket is due sooner.
const unhurried = `(SELECT set_config('synchronous_commit', 'off', true)) IS NOT NULL`

// Look is a matcher's claim on a waiting ticket.
type Look struct {
	Ticket
	// Spell tells apart the times that one ticket has waited: it is the match that the ticket came back from, or "". No spell begins twice.
	Spell string
	// Lease is when the ticket is due again if the matcher says nothing, and Next when the matcher wants it to be.
	Lease, Next time.Time
}

// Due claims up to limit waiting tickets whose look is due, the most overdue first, and puts their next look at the end of the lease.
// Matchers get different tickets, and those of one that dies come round again.
func (s *Store) Due(ctx context.Context, limit int, now time.Time, lease time.Duration) ([]Look, error) {
	rows, _ := s.Pool.Query(ctx, `
		UPDATE tickets SET look_at = $3
		WHERE id = ANY (ARRAY(SELECT id FROM tickets WHERE state = 'waiting' AND look_at <= $2 ORDER BY look_at LIMIT $1 FOR UPDATE SKIP LOCKED)) AND `+unhurried+`
		RETURNING id, account_id, playlist, rating, latencies, state, reason, queued_at, routes, setbacks, excused, coalesce(match_id, ''), look_at, look_at`, limit, now, now.Add(lease))
	return pgx.CollectRows(rows, pgx.RowToStructByPos[Look])
}

// LookAt ends claims, and makes each ticket due at its Next. It leaves a ticket that is changing, or that has been made due
// since the claim, as one is that comes back to waiting.
func (s *Store) LookAt(ctx context.Context, looks ...Look) error {
	if len(looks) == 0 {
		return nil
	}
	var (
		tickets      []string
		leases, next []time.Time
	)
	for _, l := range looks {
		tickets, leases, next = append(tickets, l.ID), append(leases, l.Lease), append(next, l.Next)
	}
	_, err := s.Pool.Exec(ctx, `
		UPDATE tickets SET look_at = ($3::timestamptz[])[array_position($1::text[], id)]
		WHERE id = ANY (ARRAY(
			SELECT id FROM tickets WHERE id = ANY (`+opaque("$1")+`) AND (state, look_at) `+is+` ('waiting', ($2::timestamptz[])[array_position($1::text[], id)])
			FOR UPDATE SKIP LOCKED)) AND `+unhurried, tickets, leases, next)
	return err
}

// LookAgain makes every waiting ticket due, the oldest first, which rebuilds the matchers' index. It skips those that are changing.
func (s *Store) LookAgain(ctx context.Context, now time.Time) error {
	_, err := s.Pool.Exec(ctx, `
		WITH due AS (
			UPDATE tickets SET look_at = least(queued_at, $1) - `+headStart+`
			WHERE id IN (SELECT id FROM tickets WHERE state = 'waiting' FOR UPDATE SKIP LOCKED))
		SELECT pg_notify('`+TicketChannel+`', '')`, now)
	return err
}

// Spells gives the [Look.Spell] of each of the tickets that is waiting, as of one moment.
func (s *Store) Spells(ctx context.Context, tickets []string) (map[string]string, error) {
	var (
		spells    = map[string]string{}
		id, spell string
		state     TicketState
	)
	// The state is tested here, lest the planner take the index of all waiting tickets for the shorter way.
	rows, _ := s.Pool.Query(ctx, `SELECT id, state, coalesce(match_id, '') FROM tickets WHERE id = ANY (`+opaque("$1")+`)`, tickets)
	_, err := pgx.ForEachRow(rows, []any{&id, &state, &spell}, func() error {
		if state == Waiting {
			spells[id] = spell
		}
		return nil
	})
	return spells, err
}
