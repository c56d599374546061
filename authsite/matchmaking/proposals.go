package matchmaking

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
)

// StaleError lists the tickets of a proposal that are not waiting, or not what the matcher took them for.
type StaleError struct{ Tickets []string }

func (e *StaleError) Error() string { return fmt.Sprintf("the tickets %v are not waiting", e.Tickets) }

// Propose makes a match of two teams of waiting tickets, and returns its id. Of each ticket it needs the id and the account.
// It takes all of them or, with a [*StaleError], none.
func (s *Store) Propose(ctx context.Context, playlistID, regionID string, teams [2][]Ticket, now time.Time) (string, error) {
	playlist, knownPlaylist := s.Rules.Playlist(playlistID)
	region, knownRegion := s.Rules.Region(regionID)
	var tickets, accounts []string
	for _, t := range slices.Concat(teams[0], teams[1]) {
		tickets, accounts = append(tickets, t.ID), append(accounts, t.Account)
	}
	size := playlist.TeamSize
	if !knownPlaylist || !knownRegion || len(teams[0]) != size || len(slices.Compact(slices.Sorted(slices.Values(accounts)))) != 2*size || len(teams[1]) != size {
		return "", fmt.Errorf("the tickets %v make no match of %q in %q", tickets, playlistID, regionID)
	}
	id := newID()
	terms := Terms{playlist.Mode, region.RequireRelay, int(s.Rules.JoinTimeout.Seconds()), int(playlist.MaxDuration.Seconds())}
	var (
		b     pgx.Batch
		taken []string
	)
	touch(&b, accounts...)
	b.Queue(`
		WITH match AS (INSERT INTO matches (id, playlist, region, terms, state, deadline, created_at) VALUES ($1, $2, $3, $4, 'proposed', $5, $6)),
		taken AS (
			UPDATE tickets SET state = 'matched', match_id = $1
			WHERE id = ANY (`+opaque("$7")+`) AND latencies ? $3
				AND (account_id, playlist, state) `+is+` (($8::text[])[array_position($7, id)], $2, 'waiting')
			RETURNING id, account_id, array_position($7, id) AS slot),
		seated AS (INSERT INTO participants (match_id, slot, team, account_id, ticket_id) SELECT $1, slot, 1 + (slot - 1) / $9, account_id, id FROM taken)
		SELECT array_agg(id) FROM taken`,
		id, playlistID, regionID, terms, now.Add(s.Rules.AcceptTimeout), now, tickets, accounts, size,
	).QueryRow(func(row pgx.Row) error { return row.Scan(&taken) })
	return id, s.tentatively(ctx, &b, func(*pgxpool.Conn) error {
		if len(taken) == len(tickets) {
			return nil
		}
		return &StaleError{slices.DeleteFunc(tickets, func(id string) bool { return slices.Contains(taken, id) })}
	})
}

// Answer accepts or declines a proposal. The same answer again does nothing, and none can be changed.
func (s *Store) Answer(ctx context.Context, r Request, match string, answer Answer) error {
	return s.command(ctx, r, string(answer)+" "+match, func(tx pgx.Tx) error {
		return s.changeIn(ctx, tx, match, r.Now, func(c *change) error {
			p := c.Participant(r.Account)
			switch {
			case p == nil:
				return ErrUnknownMatch
			case p.Answer == answer:
				return nil
			case p.Answer != "" || c.State != Proposed:
				return ErrTooLate
			}
			// An answer past the deadline counts while maintenance has not come: nobody is the worse for it.
			c.touch()
			p.Answer = answer
			c.writes.Queue(`UPDATE participants SET answer = $3 WHERE match_id = $1 AND slot = $2`, c.ID, p.Slot, answer)
			switch {
			case answer == Declined:
				return c.dissolve("a player declined")
			case !slices.ContainsFunc(c.Participants, func(p Participant) bool { return p.Answer != Accepted }):
				return c.allocate("")
			}
			return nil
		})
	})
}

// dissolve ends a proposal. Whoever has not declined it keeps their place, unless their ticket has been released.
func (c *change) dissolve(reason string) error {
	err := c.become(Dissolved, reason, 0)
	for _, p := range c.Participants {
		if p.Answer == Declined {
			c.release(p, TicketDeclined)
			c.penalise(p, OffenceDeclined)
		} else {
			c.requeue(p)
		}
	}
	return err
}

// expire dissolves a proposal that is past its deadline, once the API's processes have said how they fared until then.
// Whoever has not answered leaves the queue, since they may be gone. They are penalised only if the API was in service throughout
// and somebody else reached it, as nobody does when the fault lies in front of it.
func (c *change) expire(ctx context.Context) error {
	service, err := c.service(ctx)
	if service == serviceUnknown {
		return err
	}
	reason, ending := "a player did not answer", TicketUnanswered
	if service == serviceBroken {
		reason, ending = "a player did not answer during an outage of the API or PostgreSQL, and is excused", TicketOutage
	}
	reached := slices.ContainsFunc(c.Participants, func(p Participant) bool { return p.Answer != "" })
	c.touch()
	for _, p := range c.Participants {
		if p.Answer == "" {
			if c.release(p, ending); reached && service == serviceWhole {
				c.penalise(p, OffenceUnanswered)
			}
		}
	}
	return c.dissolve(reason)
}
