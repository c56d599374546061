package matchmaking

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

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
