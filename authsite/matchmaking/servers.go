package matchmaking

import (
	"context"
	"fmt"
	"strings"
	"time"
	"unicode"

	"github.com/jackc/pgx/v5"

	"dlmp/authsite/link"
)

// allocate begins the next attempt at a server. After the last, the match fails and its players keep their places.
func (c *change) allocate(fault string) error {
	if c.Attempt >= MaxAttempts {
		return c.failInRegion(fault)
	}
	c.Attempt++
	c.writes.Queue(`UPDATE matches SET attempt = $2, server_name = NULL, server_key = NULL WHERE id = $1`, c.ID, c.Attempt)
	c.jobs = append(c.jobs, AllocateJob{c.ID, c.Region, c.Attempt})
	return c.become(Allocating, fault, AllocationTimeout)
}

// fail ends a match that has not begun, through no fault of its players.
func (c *change) fail(fault string) error {
	err := c.become(Failed, fault, 0)
	for _, p := range c.Participants {
		c.requeue(p)
	}
	return err
}

// Bind gives a match the server that its attempt has allocated. It may be repeated.
// After [ErrTooLate] or [ErrServerUsed] the server is an orphan.
func (s *Store) Bind(ctx context.Context, job AllocateJob, serverName, serverKey string, now time.Time) error {
	return s.change(ctx, job.Match, now, func(c *change) error {
		switch {
		case c.ServerName == serverName && c.ServerKey == serverKey:
			return nil
		case c.State != Allocating || c.Attempt != job.Attempt:
			return ErrTooLate
		}
		if tag, err := c.tx.Exec(ctx, `INSERT INTO server_keys (key, match_id) VALUES ($1, $2) ON CONFLICT DO NOTHING`, serverKey, c.ID); err != nil {
			return err
		} else if tag.RowsAffected() == 0 {
			return ErrServerUsed
		}
		c.writes.Queue(`UPDATE matches SET server_name = $2, server_key = $3 WHERE id = $1`, c.ID, serverName, serverKey)
		return c.become(Starting, serverName, StartTimeout)
	})
}

// AttemptFailed ends an attempt that got no server. The next begins at once, unless that was the last or the fault is final.
func (s *Store) AttemptFailed(ctx context.Context, job AllocateJob, fault string, final bool, now time.Time) error {
	return s.change(ctx, job.Match, now, func(c *change) error {
		switch fault = line(fault); {
		case c.State != Allocating || c.Attempt != job.Attempt:
			return nil
		case final:
			return c.failInRegion(fault)
		}
		return c.allocate(fault)
	})
}

// CheckServer says whether the server with this key is the match's.
func (m *Match) CheckServer(key string) error {
	switch {
	case m.State == Allocating:
		return ErrNotBound
	case m.ServerKey == "" || m.ServerKey != key:
		return ErrWrongServer
	case m.State == Failed:
		return ErrTooLate
	}
	return nil
}

// Register assigns the players to their server, which has its manifest and is ready for them. A repeat changes nothing.
// In a region that requires a relay, they get that route alone, and without one the match fails. It fails too if any of them could not follow the route.
func (s *Store) Register(ctx context.Context, match, serverKey string, route link.Route, now time.Time) error {
	return s.change(ctx, match, now, func(c *change) error {
		if err := c.CheckServer(serverKey); err != nil || c.State != Starting {
			return err
		}
		if c.Terms.RequireRelay {
			route = link.Route{Relay: route.Relay}
		}
		if !validRoute(route) {
			refusal := ErrBadRoute
			if c.Terms.RequireRelay && route.Relay == "" {
				refusal = ErrNoRelay
			}
			if err := c.failInRegion(refusal.Message); err != nil {
				return err
			}
			return kept{refusal}
		}
		if err := c.checkReach(ctx, kindsOf(route)); err != nil {
			return err
		}
		c.writes.Queue(`UPDATE matches SET route = $2, started_at = $3 WHERE id = $1`, c.ID, route, now)
		return c.become(Running, "", HeartbeatTimeout)
	})
}

// line makes another process's words fit to store and show.
func line(text string) string {
	const maxLine = 300
	return fmt.Sprintf("%.*s", maxLine, strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return ' '
		}
		return r
	}, text))
}

// Heartbeat puts off the deadline of a running match, though never past its latest end.
// [ErrTooLate] tells the server that staff have voided it.
func (s *Store) Heartbeat(ctx context.Context, match, serverKey string, now time.Time) error {
	return s.change(ctx, match, now, func(c *change) error {
		if err := c.CheckServer(serverKey); err != nil {
			return err
		}
		if c.State == Running {
			c.writes.Queue(`UPDATE matches SET deadline = least($2::timestamptz, $3) WHERE id = $1`, c.ID, now.Add(HeartbeatTimeout), c.latestEnd())
		} else if c.State == Unsound && c.Result == nil {
			return ErrTooLate
		}
		return nil
	})
}

// Join raises a player's connection generation, and returns the match with it. A repeat of the request gives the same generation.
func (s *Store) Join(ctx context.Context, r Request, match string) (m *Match, generation int, err error) {
	err = s.command(ctx, r, "join "+match, func(tx pgx.Tx) error {
		return s.changeIn(ctx, tx, match, r.Now, func(c *change) error {
			p := c.Participant(r.Account)
			switch {
			case p == nil:
				return ErrUnknownMatch
			case c.State != Running:
				return ErrNotRunning
			}
			p.Generation++
			m, generation = c.Match, p.Generation
			c.writes.Queue(`UPDATE participants SET generation = $3 WHERE match_id = $1 AND slot = $2`, c.ID, p.Slot, generation)
			c.writes.Queue(`UPDATE idempotency_keys SET generation = $3 WHERE account_id = $1 AND key = $2`, r.Account, r.Key, generation)
			return nil
		})
	})
	if err == nil && m == nil {
		err = s.Pool.QueryRow(ctx, `SELECT `+MatchJSON+`, generation FROM matches m, idempotency_keys WHERE m.id = $1 AND account_id = $2 AND key = $3`,
			match, r.Account, r.Key).Scan(&m, &generation)
		if err == nil && m.State != Running {
			err = ErrNotRunning
		}
	}
	return m, generation, err
}
