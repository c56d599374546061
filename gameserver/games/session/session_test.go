package session_test

import (
	"errors"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"dlmp/gameserver/games"
	"dlmp/gameserver/games/session"
)

// stage checks each act and event as it comes. It is also the rules: three moves finish.
type stage struct {
	games.Terrain
	t                          *testing.T
	now                        time.Duration
	phases                     []session.Phase
	in, frozen, dead, finished map[games.Player]bool
	standings                  map[games.Player]games.Standing
	broken                     bool
	goAt                       time.Duration
}

func (s *stage) Put(in *session.Session, p games.Player, _ games.Spot) {
	if !s.in[p] {
		s.t.Fatalf("player %d was staged, and is not in the session", p)
	}
	_, s.goAt = in.Times()
	s.frozen[p], s.dead[p] = true, false
}

func (s *stage) Hold(p games.Player, frozen bool) {
	if s.frozen[p] = frozen; !s.in[p] || (!frozen && s.now+s.Delay(p) < s.goAt) {
		s.t.Fatalf("player %d was let go at %v, and GO is at %v", p, s.now, s.goAt)
	}
}

func (s *stage) Body(p games.Player) ([3]float64, bool) { return [3]float64{}, !s.dead[p] }
func (*stage) Delay(p games.Player) time.Duration       { return time.Duration(p) * 40 * time.Millisecond }

func (s *stage) Happened(_ *session.Session, e session.Event) {
	switch p := e.Player; e.Kind {
	case session.PhaseChanged:
		s.phases = append(s.phases, session.Phase(e.Value))
	case session.Joined, session.Left:
		if s.in[p] == (e.Kind == session.Joined) || (e.Kind == session.Joined && len(s.phases) > 1) {
			s.t.Fatalf("%+v came twice, or after the lobby", e)
		}
		s.in[p], s.frozen[p] = e.Kind == session.Joined, false
	case session.PlayerFinished:
		if s.finished[p] {
			s.t.Fatalf("player %d finished twice", p)
		}
		s.finished[p] = true
	case session.Progressed, session.Recovered:
	}
}

func (s *stage) Moved(p games.Player, m games.Move) {
	if s.frozen[p] || !s.in[p] || s.finished[p] {
		s.t.Fatalf("the rules saw a move of player %d, who is not playing", p)
	}
	n := s.standings[p].Progress + 1
	s.standings[p] = games.Standing{Progress: n, Finished: n >= 3, Time: m.Ended}
}

func (s *stage) Step(time.Duration, []games.Body) (bool, error) {
	if s.broken {
		return false, errors.New("broken")
	}
	return false, nil
}

func (s *stage) Standing(p games.Player) games.Standing         { return s.standings[p] }
func (*stage) Recover(games.Player) (games.Spot, time.Duration) { return games.Spot{}, time.Second }

func (s *stage) play(random *rand.Rand) *session.Session {
	kind := games.Type{New: func(setup games.Setup) (games.Rules, games.Plan) {
		return s, games.Plan{Starts: make([]games.Spot, len(setup.Players)), TimeLimit: time.Minute}
	}}
	round, _ := session.Open(1, games.Definition{}, kind, s, 1, 0)
	for round.Phase() != session.Idle {
		switch p, n := games.Player(1+random.IntN(5)), random.IntN(400); {
		case n < 80:
			_ = round.Join(p)
		case n < 90:
			_ = round.Start(p, s.now)
		case n < 95:
			round.Leave(p, session.Chose, s.now)
		case n < 105:
			_ = round.Recover(p, s.now)
		case n < 110:
			s.dead[p] = true
		case n == 110 && p == 1:
			round.Stop("stopped", s.now)
		case n == 111 && p == 1:
			s.broken = true
		case n < 250:
			round.Moved(p, games.Move{Began: s.now, Ended: s.now})
		default:
			s.now += time.Duration(random.IntN(1000)) * time.Millisecond
			round.Step(s.now)
		}
		if s.now > session.LobbyTime+2*time.Minute {
			s.t.Fatalf("it is still in the phase %v", round.Phase())
		}
	}
	return round
}

func TestAnyRoundGoesThroughItsPhasesInOrderAndLetsEveryoneGo(t *testing.T) {
	order := []session.Phase{session.Lobby, session.Intro, session.Countdown, session.Running, session.Finished}
	endedIn := map[int]int{}
	for seed := range uint64(400) {
		set := func() map[games.Player]bool { return map[games.Player]bool{} }
		s := &stage{t: t, in: set(), frozen: set(), dead: set(), finished: set(), standings: map[games.Player]games.Standing{}}
		round := s.play(rand.New(rand.NewPCG(seed, 0)))
		n := len(s.phases) - 1
		if endedIn[n]++; !slices.Equal(s.phases[:n], order[:n]) || (round.Reason() == "") != (n == len(order)) {
			t.Fatalf("seed %d: the phases were %v, and the reason %q", seed, s.phases, round.Reason())
		}
		for p := range s.in {
			if s.in[p] || s.frozen[p] {
				t.Fatalf("seed %d: player %d was left behind", seed, p)
			}
		}
		entries := round.Entries()
		for i := 1; i < len(entries); i++ {
			if a, b := entries[i-1], entries[i]; b.Finished && (!a.Finished || a.Time > b.Time) {
				t.Fatalf("seed %d: %+v is ahead of %+v", seed, a, b)
			}
		}
	}
	if len(endedIn) != len(order) {
		t.Errorf("rounds ended after these numbers of phases: %v; want some of each", endedIn)
	}
}
