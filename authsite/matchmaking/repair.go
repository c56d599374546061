package matchmaking

import (
	"cmp"
	"context"
	"time"

	"github.com/jackc/pgx/v5"
)

// Overdue returns up to limit matches that are past the deadline of their state, the oldest first.
func (s *Store) Overdue(ctx context.Context, limit int, now time.Time) ([]string, error) {
	rows, _ := s.Pool.Query(ctx, `SELECT id FROM matches WHERE deadline <= $2 ORDER BY deadline LIMIT $1`, limit, now)
	return pgx.CollectRows(rows, pgx.RowTo[string])
}

// Repair moves a match on if it is overdue, whoever was to have done so. Any number may call it at once.
func (s *Store) Repair(ctx context.Context, match string, rate Rate, now time.Time) error {
	return s.change(ctx, match, now, func(c *change) error {
		if c.Deadline.IsZero() || c.Deadline.After(now) {
			return nil
		}
		switch c.State {
		case Proposed:
			return c.expire(ctx)
		case Allocating:
			return c.allocate(cmp.Or(c.Reason, "no allocator answered"))
		case Starting:
			return c.allocate("the server " + c.ServerName + " did not register")
		case Running:
			return c.end(Undelivered, "the server fell silent, or ran past the match's latest end")
		default:
			return c.settle(ctx, rate)
		}
	})
}

// Void ends a match in an admin's name, with nobody rated or penalised. One that is over is [ErrTooLate].
func (s *Store) Void(ctx context.Context, match, by string, now time.Time) error {
	return s.change(ctx, match, now, func(c *change) error {
		switch reason := line("voided by " + by); c.State {
		case Proposed:
			return c.dissolve(reason)
		case Allocating, Starting:
			return c.fail(reason)
		default:
			return c.end(Unsound, reason)
		}
	})
}
