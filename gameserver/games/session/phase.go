package session

import "time"

// Phase is where a session is in its round. Its numbers are those of the wire.
type Phase uint8

// The phases, in their order.
const (
	Idle Phase = iota
	Lobby
	Intro
	Countdown
	Running
	Finished
)

func (p Phase) String() string {
	return [...]string{"idle", "lobby", "intro", "countdown", "running", "finished"}[p]
}

// How long the phases last. That of Running is the type's.
const (
	LobbyTime     = 2 * time.Minute
	IntroTime     = 3 * time.Second
	CountdownTime = 3 * time.Second
	ResultsTime   = 6 * time.Second
)

// cause is why a phase may end.
type cause uint8

const (
	opened cause = iota
	started
	timedOut
	decided
	calledOff
)

// next is the whole state machine. A cause that means nothing in a phase leaves it as it is.
func (p Phase) next(c cause) Phase {
	switch {
	case c == calledOff, c == timedOut && (p == Lobby || p == Finished):
		return Idle
	case c == opened && p == Idle, c == started && p == Lobby, c == decided && p == Running, c == timedOut && p != Idle:
		return p + 1
	}
	return p
}

// transition is the only place where the phase changes.
func (s *Session) transition(c cause, now time.Duration) {
	next := s.phase.next(c)
	if next == s.phase {
		return
	}
	switch s.phase = next; next {
	case Lobby:
		s.ends = now + LobbyTime
	case Intro:
		s.ends, s.goAt = now+IntroTime, now+IntroTime+CountdownTime
		s.setUp()
	case Countdown:
		s.ends = s.goAt
	case Running:
		s.ends = s.goAt + s.plan.TimeLimit
	case Finished:
		s.ends = now + ResultsTime
	case Idle:
		s.ends = now
	}
	s.stage.Happened(s, Event{Kind: PhaseChanged, Value: int(next)})
	if next == Idle {
		for _, p := range s.Players() {
			s.dismiss(s.find(p), Ended)
		}
	}
}
