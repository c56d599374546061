package matchmaking

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/riverqueue/river"

	"dlmp/authsite/link"
	"dlmp/authsite/token"
)

// MatchState is how far a match has come.
type MatchState string

// The states of a match.
const (
	Proposed   MatchState = "proposed"   // it waits for its players' answers
	Allocating MatchState = "allocating" // for a server
	Starting   MatchState = "starting"   // for that server to register
	Running    MatchState = "running"    // for the result; its players are assigned
	Reported   MatchState = "reported"   // for the result to be applied

	Finished    MatchState = "finished"    // its result counts
	Dissolved   MatchState = "dissolved"   // somebody did not accept
	Failed      MatchState = "failed"      // it never got a working server
	Undelivered MatchState = "undelivered" // its server fell silent; a result may still come
	Unsound     MatchState = "unsound"     // its server, or staff, said that it must not count
)

var transitions = map[MatchState][]MatchState{
	Proposed:    {Allocating, Dissolved},
	Allocating:  {Allocating, Starting, Failed},
	Starting:    {Allocating, Running, Failed},
	Running:     {Reported, Undelivered, Unsound},
	Undelivered: {Reported, Unsound},
	Reported:    {Finished, Unsound},
}

// Match is a proposal, or what has become of it.
type Match struct {
	ID       string     `json:"id"`
	Playlist string     `json:"playlist"`
	Region   string     `json:"region"`
	Terms    Terms      `json:"terms"`
	State    MatchState `json:"state"`
	Reason   string     `json:"reason"` // for the state; it may name the provider's internals, so it is for staff
	Deadline time.Time  `json:"deadline"`
	Attempt  int        `json:"attempt"`

	ServerName string            `json:"server_name"`
	ServerKey  string            `json:"server_key"` // its [token.ServerID]
	Route      *link.Route       `json:"route"`
	Result     *link.MatchResult `json:"result"`

	CreatedAt time.Time `json:"created_at"`
	StartedAt time.Time `json:"started_at"`
	EndedAt   time.Time `json:"ended_at"`

	Participants []Participant `json:"participants"` // by slot
}

// Answer is a participant's to a proposal, or "" for none.
type Answer string

// The answers.
const (
	Accepted Answer = "accepted"
	Declined Answer = "declined"
)

// Participant is a player in a match.
type Participant struct {
	Slot       int    `json:"slot"`
	Team       int    `json:"team"`
	Account    string `json:"account_id"`
	Name       string `json:"name"` // today's; empty once the account is deleted
	Ticket     string `json:"ticket_id"`
	Answer     Answer `json:"answer"`
	Generation int    `json:"generation"`
	// These are set when a result has counted.
	RatingBefore *float64 `json:"rating_before"`
	RatingAfter  *float64 `json:"rating_after"`
}

// MatchJSON is the SQL that gives a [Match] for a row of matches called m.
const MatchJSON = `(to_jsonb(m) || jsonb_build_object('participants', (
	SELECT jsonb_agg(to_jsonb(p) || jsonb_build_object('name', (SELECT name FROM dlmp_site.accounts a WHERE a.id = p.account_id)) ORDER BY slot)
	FROM participants p WHERE p.match_id = m.id)))`

const selectMatch = `SELECT ` + MatchJSON + ` FROM matches m WHERE id = $1`

// Match reads one.
func (s *Store) Match(ctx context.Context, id string) (m *Match, err error) {
	if err = s.Pool.QueryRow(ctx, selectMatch, id).Scan(&m); errors.Is(err, pgx.ErrNoRows) {
		return nil, ErrUnknownMatch
	}
	return m, err
}

// Participant finds an account's place, or returns nil.
func (m *Match) Participant(account string) *Participant {
	if i := slices.IndexFunc(m.Participants, func(p Participant) bool { return p.Account == account }); i >= 0 {
		return &m.Participants[i]
	}
	return nil
}

// Manifest is what the match's server is told.
func (m *Match) Manifest() token.Manifest {
	manifest := token.Manifest{Match: m.ID, Playlist: m.Playlist, Region: m.Region, Mode: m.Terms.Mode, JoinSeconds: m.Terms.JoinSeconds, MaxSeconds: m.Terms.MaxSeconds}
	for _, p := range m.Participants {
		manifest.Roster = append(manifest.Roster, token.Slot{Slot: p.Slot, Team: p.Team, Account: p.Account, Name: p.Name})
	}
	return manifest
}

// latestEnd is when a running match's server must have ended it, with a margin.
func (m *Match) latestEnd() time.Time {
	return m.StartedAt.Add(time.Duration(m.Terms.MaxSeconds)*time.Second + HeartbeatTimeout)
}

// Wants reports whether the match has a use for a server that was allocated in its name. Any other is an orphan.
func (m *Match) Wants(server string, now time.Time) bool {
	switch m.State {
	case Allocating: // the allocator may be about to bind it
		return true
	case Starting, Running:
		return server == m.ServerName
	case Undelivered:
		return server == m.ServerName && now.Before(m.latestEnd().Add(ResultPatience))
	default: // one whose result has been taken is leaving by itself
		return server == m.ServerName && m.Result != nil && now.Before(m.EndedAt.Add(HeartbeatTimeout))
	}
}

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

func (m *Match) accounts() (accounts []string) {
	for _, p := range m.Participants {
		accounts = append(accounts, p.Account)
	}
	return accounts
}

func (m *Match) tickets() (tickets []string) {
	for _, p := range m.Participants {
		tickets = append(tickets, p.Ticket)
	}
	return tickets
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

// requeue gives a participant's ticket its old place back.
func (c *change) requeue(p Participant) {
	c.writes.Queue(`UPDATE tickets SET state = 'waiting', look_at = $3 WHERE id = $1 AND match_id = $2 AND state = 'matched'`, p.Ticket, c.ID, c.now)
	c.writes.Queue(`SELECT pg_notify('` + TicketChannel + `', '')`)
}

func (c *change) release(p Participant, why TicketReason) {
	c.writes.Queue(`UPDATE tickets SET state = 'ended', reason = $3 WHERE id = $1 AND match_id = $2 AND state = 'matched'`, p.Ticket, c.ID, why)
}

// end frees the players of a match that got under way.
func (c *change) end(state MatchState, reason string) error {
	err := c.become(state, reason, 0)
	for _, p := range c.Participants {
		c.release(p, TicketPlayed)
	}
	return err
}
