package session

import (
	"cmp"
	"slices"
	"time"

	"dlmp/gameserver/games"
)

const (
	// maxDelay is the most by which a player is let go early.
	maxDelay = 250 * time.Millisecond
	// falseStart is how far from its spot a player may be before GO, in metres. Only one that feigns a long delay gets further.
	falseStart = 1.0
	// DownTime is how long a dead or wrecked player waits to be put back.
	DownTime = 2 * time.Second
	// Grace is the least time that the others get after the first finish. They get half the winner's time if that is more.
	Grace = 30 * time.Second
	// Patience is how long a game goes on while nobody moves or scores.
	Patience = 2 * time.Minute
)

func (s *Session) setUp() {
	s.rules, s.plan = s.Type.New(games.Setup{Marker: s.Definition.Marker, Layout: s.layout, Players: s.Players(), Terrain: s.stage})
	for i, m := range s.members {
		m.start, m.Standing = s.plan.Starts[i], s.rules.Standing(m.player)
		s.put(m, m.start, s.goAt)
	}
}

func (s *Session) put(m *member, spot games.Spot, until time.Duration) {
	m.held, m.freeAt, m.down = true, until, false
	s.stage.Put(s, m.player, spot)
}

func (m *member) plays() bool { return !m.gone && !m.Finished }

// Moved takes a move that the world has accepted, with its times on the server's clock.
func (s *Session) Moved(p games.Player, move games.Move) {
	m := s.find(p)
	if m == nil || !m.plays() || m.held || m.down || (s.phase != Countdown && s.phase != Running) {
		return
	}
	if move.Ended < s.goAt && games.Distance(move.To, m.start.Position) > falseStart {
		s.put(m, m.start, s.goAt+maxDelay)
		return
	}
	move.Began, move.Ended = max(move.Began-s.goAt, 0), max(move.Ended-s.goAt, 0)
	if move.Ended <= s.plan.TimeLimit {
		s.stirred = max(s.stirred, move.Ended)
		s.rules.Moved(p, move)
	}
}

// Recover puts a player who is stuck back on the course.
func (s *Session) Recover(p games.Player, now time.Duration) error {
	m := s.find(p)
	if m == nil || !m.plays() || m.held || m.down || s.phase != Running || s.plan.Armed {
		return ErrNoRecovery
	}
	s.putBack(m, now)
	return nil
}

func (s *Session) putBack(m *member, now time.Duration) {
	spot, hold := s.rules.Recover(m.player)
	s.put(m, spot, now+hold)
	s.stage.Happened(s, Event{Kind: Recovered, Player: m.player, Time: now - s.goAt})
}

// Step applies all that happens by itself, after the moves of a step.
func (s *Session) Step(now time.Duration) {
	if s.phase == Running {
		s.judge(now)
	}
	if now >= s.ends {
		if s.phase == Lobby {
			s.reason = "Nobody started it."
		}
		s.transition(timedOut, now)
	}
	for _, m := range s.members {
		if s.phase != Lobby && !m.gone {
			s.tend(m, now)
		}
	}
}

// tend holds and frees a player, and brings back one who is down.
func (s *Session) tend(m *member, now time.Duration) {
	switch _, sound := s.stage.Body(m.player); {
	case !sound && s.phase < Running:
		s.put(m, m.start, s.goAt)
	case !sound && !m.down:
		m.down, m.backAt = true, now+DownTime
	case m.down && now >= m.backAt && s.phase == Running:
		s.putBack(m, now)
	case m.held && !m.down:
		m.held = now+min(s.stage.Delay(m.player), maxDelay) < m.freeAt
		s.stage.Hold(m.player, m.held)
	}
}

func (s *Session) judge(now time.Duration) {
	var bodies []games.Body
	for _, m := range s.members {
		if at, sound := s.stage.Body(m.player); m.plays() && sound && !m.held && !m.down {
			bodies = append(bodies, games.Body{Player: m.player, Position: at})
		}
	}
	over, err := s.rules.Step(now-s.goAt, bodies)
	if err != nil {
		s.Stop("Its rules failed.", now)
	}
	if s.phase != Running { // a script's rules may have stopped it, too
		return
	}
	s.score(now - s.goAt)
	if first := s.members[0]; first.Finished {
		s.ends = min(s.ends, s.goAt+first.Time+max(Grace, first.Time/2))
	}
	if over || now-s.goAt-s.stirred >= Patience || !slices.ContainsFunc(s.members, (*member).plays) {
		s.transition(decided, now)
	}
}

// score takes the standings from the rules, and then tells of progress and finishes in the order of the new places.
func (s *Session) score(elapsed time.Duration) {
	before := map[*member]int{}
	for _, m := range s.members {
		if m.plays() {
			before[m], m.Standing = m.Progress, s.rules.Standing(m.player)
			if m.Progress != before[m] {
				s.stirred = elapsed
			}
		}
	}
	s.rank()
	for i, m := range s.members {
		switch progress, played := before[m]; {
		case played && m.Finished:
			s.stage.Happened(s, Event{Kind: PlayerFinished, Player: m.player, Value: i + 1, Time: m.Time})
		case played && m.Progress > progress && !m.Quiet:
			s.stage.Happened(s, Event{Kind: Progressed, Player: m.player, Value: m.Progress, Time: m.Time})
		}
	}
}

// rank puts finishers first, then those who play, then those who left. Equals keep their order.
func (s *Session) rank() {
	class := func(m *member) int { return slices.Index([]bool{m.Finished, !m.gone, true}, true) }
	slices.SortStableFunc(s.members, func(a, b *member) int {
		if a.Finished && b.Finished {
			return cmp.Compare(a.Time, b.Time)
		}
		return cmp.Or(class(a)-class(b), b.Progress-a.Progress, cmp.Compare(b.Lead, a.Lead))
	})
}
