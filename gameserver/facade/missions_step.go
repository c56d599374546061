package facade

import (
	"reflect"
	"slices"
	"time"

	"dlmp/gameserver/games"
	mission "dlmp/gameserver/games/session"
	"dlmp/gameserver/protocol"
	"dlmp/gameserver/replication"
	"dlmp/gameserver/world"
)

const (
	// maxBackdating is the most by which a session takes a pose to be older than its arrival, and so all that a lie about its time can buy.
	maxBackdating = 50 * time.Millisecond
	// The state is a direct message, which may be lost. It is sent at each change, and this many times more at this interval.
	stateRepeats, stateInterval = 4, 250 * time.Millisecond
	// A drop may swallow all of those, so it goes on at this one.
	stateRefresh = 2 * time.Second
)

// audience is what a player's client has been told.
type audience struct {
	edition  int
	sequence uint32
	state    protocol.Missions
	told     bool // of any state
	repeats  int
	repeatAt time.Duration
}

// claimPose applies a client's pose, and shows its session the move if the world accepted it.
func (c *Core) claimPose(apply func(*world.Player, world.Claim), s *session, claim world.Claim) {
	p, r, life, epoch := s.body, s.mission.round, s.body.Life, s.body.Epoch
	move := games.Move{From: whereabouts(p), Began: p.PoseAt}
	apply(p, claim)
	if r == nil || r != s.mission.round || p.Scope != r.scope || p.Life != life || p.Epoch != epoch || p.Frozen {
		return
	}
	if move.To, move.Ended = whereabouts(p), p.PoseAt; move.To != move.From {
		late := max(claim.Arrived-maxBackdating-move.Ended, 0)
		move.Began, move.Ended = move.Began+late, move.Ended+late
		r.Moved(games.Player(p.ID), move)
	}
}

// beltedIn reports whether a player drives a vehicle that its session gave it, and so may not get out.
func (c *Core) beltedIn(id world.PlayerID) bool {
	return c.InMission(id) && c.participant(id).vehicle != 0
}

func (r *round) Happened(s *mission.Session, e mission.Event) {
	r.Session = s // the first event comes before Open returns
	c, id := r.core, world.PlayerID(e.Player)
	told := s.Players()
	switch e.Kind {
	case mission.Joined:
		login := c.sessions[id].login
		c.participant(id).round, r.names[e.Player] = r, Entrant{Name: login.Name, Account: login.Account, Bot: login.Bot}
	case mission.Left:
		told = append(told, e.Player)
		r.bringBack(r.body(e.Player), e.Why)
	case mission.Progressed, mission.Recovered:
		told = []games.Player{e.Player}
	case mission.PhaseChanged:
		c.furniture.stale = c.furniture.stale || s.Plan().Pickups
		if s.Phase() == mission.Idle {
			c.missions.rounds = slices.DeleteFunc(c.missions.rounds, func(other *round) bool { return other == r })
		}
	case mission.PlayerFinished:
	}
	for _, p := range told {
		if id := world.PlayerID(p); c.IsOnline(id) {
			part := c.participant(id)
			part.sequence++
			c.sessions[id].peer.Send(&protocol.MissionEvent{
				Sequence: part.sequence, Session: s.ID, Kind: protocol.MissionEventKind(e.Kind),
				Player: uint32(e.Player), Value: uint32(e.Value), Time: millis(e.Time),
			})
		}
	}
	described, _ := r.describe()
	c.Post(MissionChanged{e, described})
	if e.Kind == mission.Left && described.Go == 0 {
		delete(r.names, e.Player)
	}
}

// stepMissions runs the sessions, finds who stands in a ring, and tells the clients.
func (c *Core) stepMissions() {
	for _, r := range slices.Clone(c.missions.rounds) {
		if r.dropStrays(); r.Phase() != mission.Idle {
			r.Step(c.now)
			r.clearFinish()
		}
	}
	offered := c.Offered()
	sessions, parts := c.missionState()
	for _, s := range c.admitted {
		if s.phase != playing {
			continue
		}
		p, part, peer := s.body, &s.mission, s.peer
		c.repayLate(p, part)
		c.findRing(p, part, offered)
		if part.edition != c.missions.edition {
			part.edition = c.missions.edition
			peer.Send(&c.missions.message)
		}
		if part.due(protocol.Missions{Ring: part.ring, Sessions: sessions, Own: parts[p.ID]}, c.now) {
			peer.Send(&part.state)
		}
	}
}

// clearFinish takes finishers' vehicles to the sidelines, where they block nobody who still races.
func (r *round) clearFinish() {
	const rollOut = 2 * time.Second
	c := r.core
	_, goAt := r.Times()
	for _, e := range r.Entries() {
		if r.Phase() == mission.Running && e.Present && e.Finished && c.now >= goAt+e.Time+rollOut {
			if v := r.body(e.Player).Vehicle; v != nil {
				c.world.SetVehicleScope(v, r.scope+1)
			}
		}
	}
}

func (a *audience) due(state protocol.Missions, now time.Duration) bool {
	if state.Ring != a.state.Ring || !slices.Equal(state.Sessions, a.state.Sessions) ||
		(state.Own.Session|a.state.Own.Session != 0 && !reflect.DeepEqual(state.Own, a.state.Own)) {
		a.state, a.told, a.repeats, a.repeatAt = state, true, stateRepeats, now
	}
	if !a.told || now < a.repeatAt {
		return false
	}
	if a.repeatAt = now + stateRefresh; a.repeats > 0 {
		a.repeats, a.repeatAt = a.repeats-1, now+stateInterval
	}
	return true
}

// findRing notes the ring that a player stands in: of several, the one with the nearest middle.
func (c *Core) findRing(p *world.Player, part *participant, offered []Game) {
	var nearest *Game
	for i := 0; i < len(offered) && inTown(p) && p.Alive(); i++ {
		at, g := whereabouts(p), &offered[i]
		if g.Marker.ForFeet().Contains(at) && (nearest == nil || games.Distance(at, g.Marker.Center) < games.Distance(at, nearest.Marker.Center)) {
			nearest = g
		}
	}
	before := part.ring
	if part.ring = ""; nearest != nil {
		part.ring = nearest.ID
	}
	if before != part.ring && before != "" {
		c.Post(RingChanged{p.ID, before, false})
	}
	if before != part.ring && part.ring != "" {
		c.Post(RingChanged{p.ID, part.ring, true})
	}
}

func (c *Core) missionState() (sessions []protocol.Mission, parts map[world.PlayerID]protocol.Part) {
	parts = map[world.PlayerID]protocol.Part{}
	for _, r := range c.missions.rounds {
		ends, goAt := r.Times()
		sessions = append(sessions, protocol.Mission{
			Session: r.ID, Game: r.game.ID, Phase: uint8(r.Phase()), Ends: millis(ends), Go: millis(goAt),
			Players: uint32(len(r.Players())), Starter: uint32(r.Starter()),
		})
		for _, e := range r.Entries() {
			if e.Present {
				parts[world.PlayerID(e.Player)] = r.partOf(e)
			}
		}
	}
	return sessions, parts
}

func (r *round) partOf(e mission.Entry) protocol.Part {
	part := protocol.Part{
		Session: r.ID, Place: uint32(e.Place), Progress: uint32(e.Progress), Goal: uint32(e.Goal), Lap: uint32(e.Lap), Laps: uint32(e.Laps), Finished: e.Finished,
	}
	if e.Finished {
		part.Time = millis(e.Time)
	} else if r.Phase() != mission.Finished {
		for _, t := range e.Targets[:min(len(e.Targets), protocol.MaxTargets)] {
			part.Targets = append(part.Targets, protocol.Target{
				Kind: uint8(t.Kind), Center: replication.Point(t.Center), Radius: float32(t.Radius), HalfZ: float32(t.HalfZ),
			})
		}
	}
	return part
}
