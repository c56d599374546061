// Package session is the state machine of a mission, whatever its type. It reads no clock, and acts on the world
// through a [Stage]. Of ours it imports only games.
package session

import (
	"errors"
	"slices"
	"time"

	"dlmp/gameserver/games"
)

// MaxPlayers is how many a session takes.
const MaxPlayers = 32

// The refusals, which are fit for players.
var (
	ErrUnderWay   = errors.New("it is under way; join the next one")
	ErrFull       = errors.New("the lobby is full")
	ErrJoined     = errors.New("you have joined already")
	ErrNotStarter = errors.New("only the player who has waited longest can start it")
	ErrNoRecovery = errors.New("you cannot be put back now")
)

// Stage is the world as a session uses it. No method may call back into the session, except to read it.
type Stage interface {
	games.Terrain
	// Put gives a player a new life at a spot, in the session's scope and as its plan says, frozen.
	Put(*Session, games.Player, games.Spot)
	// Hold freezes a player or lets it go.
	Hold(p games.Player, frozen bool)
	// Body says where a player is, and whether it is alive and still in the vehicle that it was given.
	Body(games.Player) (position [3]float64, sound bool)
	// Delay is how long news takes to reach a player.
	Delay(games.Player) time.Duration
	// Happened takes each event once. At [Left] the stage undoes all that it did to the player.
	Happened(*Session, Event)
}

// Event is something that has happened in a session.
type Event struct {
	Kind   Kind
	Player games.Player
	Value  int
	Time   time.Duration // since GO
	Why    Why
}

// Kind says what an event is. Its numbers are those of the wire.
type Kind uint8

// The kinds of event, with their values.
const (
	PhaseChanged Kind = iota // the phase
	Joined
	Left
	Progressed     // the progress
	PlayerFinished // the place
	Recovered
)

// Why is why a player is no longer in a session.
type Why string

// The ways out.
const (
	Chose Why = "left"
	Quit  Why = "quit"
	Moved Why = "moved" // something else took the player out of its scope
	Ended Why = "ended"
)

// Session is one round of one definition, from its lobby until it is idle again. It is not used twice.
type Session struct {
	ID         uint32
	Definition games.Definition // as it was when the lobby opened
	Type       games.Type

	stage      Stage
	layout     games.Layout
	rules      games.Rules // from the intro on
	plan       games.Plan
	phase      Phase
	ends, goAt time.Duration
	stirred    time.Duration // since GO, when somebody last moved or scored
	reason     string
	members    []*member // by place; in the lobby, in the order of joining
}

type member struct {
	games.Standing
	player games.Player
	gone   bool
	start  games.Spot
	held   bool
	freeAt time.Duration
	down   bool // it is dead or wrecked, until backAt
	backAt time.Duration
}

// Open returns a session whose lobby is open, with its starter in it.
func Open(id uint32, d games.Definition, t games.Type, stage Stage, starter games.Player, now time.Duration) (*Session, error) {
	layout, err := t.Read(d.Payload)
	if err != nil {
		return nil, err
	}
	s := &Session{ID: id, Definition: d, Type: t, stage: stage, layout: layout, members: []*member{{player: starter}}}
	s.transition(opened, now)
	stage.Happened(s, Event{Kind: Joined, Player: starter})
	return s, nil
}

// find returns a member who is still there, or nil.
func (s *Session) find(p games.Player) *member {
	for _, m := range s.members {
		if m.player == p && !m.gone {
			return m
		}
	}
	return nil
}

// Join adds a player to the lobby.
func (s *Session) Join(p games.Player) error {
	switch {
	case s.find(p) != nil:
		return ErrJoined
	case s.phase != Lobby:
		return ErrUnderWay
	case len(s.members) >= MaxPlayers:
		return ErrFull
	}
	s.members = append(s.members, &member{player: p})
	s.stage.Happened(s, Event{Kind: Joined, Player: p})
	return nil
}

// Start closes the lobby, at the word of its starter.
func (s *Session) Start(p games.Player, now time.Duration) error {
	switch {
	case s.phase != Lobby:
		return ErrUnderWay
	case p != s.Starter():
		return ErrNotStarter
	}
	s.transition(started, now)
	return nil
}

// Leave takes a player out, and reports whether it was in. A finisher keeps its result.
func (s *Session) Leave(p games.Player, why Why, now time.Duration) bool {
	m := s.find(p)
	if m == nil {
		return false
	}
	s.dismiss(m, why)
	if len(s.Players()) > 0 {
		return true
	}
	if slices.ContainsFunc(s.members, func(m *member) bool { return m.Finished }) {
		s.transition(decided, now)
	}
	s.Stop("Everyone left.", now)
	return true
}

func (s *Session) dismiss(m *member, why Why) {
	if m.gone = true; s.rules == nil {
		s.members = slices.DeleteFunc(s.members, func(other *member) bool { return other == m })
	} else if s.phase != Finished && s.phase != Idle {
		s.rank()
	}
	s.stage.Happened(s, Event{Kind: Left, Player: m.player, Why: why})
}

// Stop ends the session at once. Before it has finished, that calls it off: it has a reason, and no results.
func (s *Session) Stop(reason string, now time.Duration) {
	if s.phase != Finished && s.phase != Idle {
		s.reason = reason
	}
	s.transition(calledOff, now)
}
