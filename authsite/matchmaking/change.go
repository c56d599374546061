package matchmaking

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/riverqueue/river"
)

// change is a transaction on one locked match. Its writes are gathered, and sent in one batch.
type change struct {
	*Match
	now     time.Time
	tx      pgx.Tx
	writes  pgx.Batch
	jobs    []river.JobArgs
	touched bool
}

func (s *Store) change(ctx context.Context, id string, now time.Time, work func(c *change) error) error {
	return s.transact(ctx, func(tx pgx.Tx) error { return s.changeIn(ctx, tx, id, now, work) })
}

func (s *Store) changeIn(ctx context.Context, tx pgx.Tx, id string, now time.Time, work func(c *change) error) error {
	c := &change{now: now, tx: tx}
	var b pgx.Batch // in two statements, so that the participants are read after the wait for the lock
	b.Queue(`SELECT FROM matches WHERE id = $1 FOR NO KEY UPDATE`, id)
	b.Queue(selectMatch, id).QueryRow(func(row pgx.Row) error { return row.Scan(&c.Match) })
	if err := tx.SendBatch(ctx, &b).Close(); errors.Is(err, pgx.ErrNoRows) {
		return ErrUnknownMatch
	} else if err != nil {
		return err
	}
	outcome := work(c)
	if _, keep := errors.AsType[kept](outcome); outcome != nil && !keep {
		return outcome
	}
	if err := c.flush(ctx); err != nil {
		return err
	}
	for _, job := range c.jobs {
		if _, err := s.outbox.InsertTx(ctx, tx, job, nil); err != nil {
			return err
		}
	}
	return outcome
}

func (c *change) flush(ctx context.Context) error {
	if c.writes.Len() == 0 {
		return nil
	}
	defer func() { c.writes = pgx.Batch{} }()
	return c.tx.SendBatch(ctx, &c.writes).Close()
}

// touch locks the match's players, and has them told.
func (c *change) touch() {
	if !c.touched {
		c.touched = true
		touch(&c.writes, c.accounts()...)
	}
}

// become is the one way in which a match changes its state. A state with no timeout is an end.
func (c *change) become(next MatchState, reason string, timeout time.Duration) error {
	if !slices.Contains(transitions[c.State], next) {
		return fmt.Errorf("a match that is %s cannot become %s: %w", c.State, next, ErrTooLate)
	}
	var deadline, ended *time.Time
	if timeout > 0 {
		deadline = new(c.now.Add(timeout))
	}
	if timeout == 0 || next == Reported {
		ended = &c.now
	}
	c.touch()
	c.State, c.Reason = next, reason
	c.writes.Queue(`UPDATE matches SET state = $2, reason = $3, deadline = $4, ended_at = $5 WHERE id = $1`, c.ID, next, reason, deadline, ended)
	c.audit(string(next), reason)
	if next == Failed {
		c.writes.Queue(`UPDATE tickets SET excused = TRUE WHERE id = ANY (`+opaque("$1")+`)`, c.tickets())
	}
	return nil
}

// audit notes an event once, however often it is repeated, and at most maxAudit for a match.
func (c *change) audit(event, detail string) {
	const maxAudit = 100
	c.writes.Queue(`
		INSERT INTO audit (match_id, at, event, detail) SELECT $1, $2, $3, $4
		FROM audit WHERE match_id = $1 HAVING count(*) < $5 AND count(*) FILTER (WHERE event = $3 AND detail = $4) = 0`, c.ID, c.now, event, detail, maxAudit)
}

// inMatch finds the ticket $1 if it is in the match $2.
const inMatch = `id = $1 AND (match_id, state) ` + is + ` ($2, 'matched')`

// requeue gives a participant's ticket its old place back.
func (c *change) requeue(p Participant) {
	c.writes.Queue(`UPDATE tickets SET state = 'waiting', look_at = $3 WHERE `+inMatch, p.Ticket, c.ID, c.now)
	c.writes.Queue(`SELECT pg_notify('` + TicketChannel + `', '')`)
}

func (c *change) release(p Participant, why TicketReason) {
	c.writes.Queue(`UPDATE tickets SET state = 'ended', reason = $3 WHERE `+inMatch, p.Ticket, c.ID, why)
}

// end frees the players of a match that got under way.
func (c *change) end(state MatchState, reason string) error {
	err := c.become(state, reason, 0)
	for _, p := range c.Participants {
		c.release(p, TicketPlayed)
	}
	return err
}
