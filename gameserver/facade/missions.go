package facade

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"dlmp/gameserver/games"
	mission "dlmp/gameserver/games/session"
	"dlmp/gameserver/protocol"
	"dlmp/gameserver/world"
)

// firstMissionScope and those above it are for sessions. Each has two: the one in which it is played, and the next for its sidelines.
const firstMissionScope = 1 << 31

type (
	// RingChanged is a player who has come into a game's ring, or is no longer in it.
	RingChanged struct {
		Player world.PlayerID
		Game   string
		Inside bool
	}

	// MissionChanged is an event of a session, with the session as it was then.
	MissionChanged struct {
		mission.Event
		Mission Mission
	}
)

// Mission is a copy of what the server knows of a session.
type Mission struct {
	ID       uint32
	Game     Game
	Phase    mission.Phase
	Ends, Go time.Duration
	Starter  world.PlayerID
	Scope    world.Scope
	Reason   string // why it was called off
	Entrants []Entrant
}

// Entrant is a player's part in a session. It stays readable after the player has left.
type Entrant struct {
	mission.Entry
	Name, Account string
	Bot           bool
}

// missions is what the core keeps of the games being played.
type missions struct {
	catalog
	rounds []*round // none is idle
	lastID uint32
}

// round is a session, and its stage.
type round struct {
	*mission.Session
	core     *Core
	game     Game
	owner    string // of its type
	scope    world.Scope
	names    map[games.Player]Entrant
	stranded bool // its map is gone, and its ring with it
}

// participant is what missions keep of each admitted player.
type participant struct {
	round   *round
	ring    string
	vehicle world.EntityID // that its session gave it
	staged  bool           // its session has taken it out of the town
	kit     *kit           // what it is owed back
	audience
}

func (c *Core) participant(id world.PlayerID) *participant { return &c.sessions[id].mission }

func (c *Core) roundOf(id world.PlayerID) *round {
	if s := c.sessions[id]; s != nil {
		return s.mission.round
	}
	return nil
}

func (c *Core) roundNamed(game string) *round {
	for _, r := range c.missions.rounds {
		if r.game.ID == game {
			return r
		}
	}
	return nil
}

func (r *round) describe() (m Mission, ok bool) {
	if r == nil {
		return m, false
	}
	m = Mission{ID: r.ID, Game: r.game, Phase: r.Phase(), Starter: world.PlayerID(r.Starter()), Scope: r.scope, Reason: r.Reason()}
	m.Ends, m.Go = r.Times()
	for _, entry := range r.Entries() {
		entrant := r.names[entry.Player]
		entrant.Entry = entry
		m.Entrants = append(m.Entrants, entrant)
	}
	return m, true
}

// Missions returns the sessions that are not idle, oldest first.
func (c *Core) Missions() (all []Mission) {
	for _, r := range c.missions.rounds {
		m, _ := r.describe()
		all = append(all, m)
	}
	return all
}

// Mission returns a game's session.
func (c *Core) Mission(game string) (Mission, bool) { return c.roundNamed(game).describe() }

// MissionOf returns the session that a player is in.
func (c *Core) MissionOf(id world.PlayerID) (Mission, bool) { return c.roundOf(id).describe() }

// InMission reports whether a player is in a session, its lobby included.
func (c *Core) InMission(id world.PlayerID) bool { return c.roundOf(id) != nil }

// Ring returns the game in whose ring a player stands, or "".
func (c *Core) Ring(id world.PlayerID) string {
	if s := c.sessions[id]; s != nil {
		return s.mission.ring
	}
	return ""
}

// inTown reports whether a player is where missions are joined.
func inTown(p *world.Player) bool { return p.Spawned() && p.Scope == 0 && !p.Flying }

// JoinMission puts a player in a game's lobby, which it opens if need be. Its errors, as those below, are fit for the player.
func (c *Core) JoinMission(id world.PlayerID, game string) error {
	if !c.IsOnline(id) {
		return errors.New("you are not online")
	}
	s, r := c.sessions[id], c.roundNamed(game)
	switch in := c.roundOf(id); {
	case in != nil && in == r:
		return mission.ErrJoined
	case in != nil:
		return errors.New("you are in another game")
	case !inTown(s.body) || !s.body.Alive() || s.body.Frozen:
		return errors.New("you cannot join a game from here")
	case r != nil:
		return r.Join(games.Player(id))
	case len(c.missions.rounds) >= protocol.MaxMissions:
		return errors.New("too many games are being played")
	}
	g, err := c.Game(game)
	if err != nil {
		return err
	}
	t, _ := c.missions.typeNamed(g.Type)
	c.missions.lastID++
	r = &round{core: c, game: g, owner: t.owner, scope: world.Scope(firstMissionScope + 2*c.missions.lastID), names: map[games.Player]Entrant{}}
	if _, err := mission.Open(c.missions.lastID, g.Definition, t.Type, r, games.Player(id), c.now); err != nil {
		return fmt.Errorf("the game is faulty: %w", err)
	}
	c.missions.rounds = append(c.missions.rounds, r)
	return nil
}

var errNoMission = errors.New("you are in no game")

// StartMission starts the session whose starter a player is.
func (c *Core) StartMission(id world.PlayerID) error {
	if r := c.roundOf(id); r != nil {
		r.dropStrays()
	}
	if r := c.roundOf(id); r != nil {
		return r.Start(games.Player(id), c.now)
	}
	return errNoMission
}

// RecoverInMission puts a player who is stuck back on its course.
func (c *Core) RecoverInMission(id world.PlayerID) error {
	if r := c.roundOf(id); r != nil {
		return r.Recover(games.Player(id), c.now)
	}
	return errNoMission
}

// LeaveMission takes a player out of its session, and reports whether it was in one.
func (c *Core) LeaveMission(id world.PlayerID) bool {
	r := c.roundOf(id)
	return r != nil && r.Leave(games.Player(id), mission.Chose, c.now)
}

// StopMission calls a game's session off, and reports whether it had one.
func (c *Core) StopMission(game, reason string) bool {
	r := c.roundNamed(game)
	if r != nil {
		r.Stop(protocol.Line(reason, protocol.MaxLabel), c.now)
	}
	return r != nil
}

// stopMissions calls every session off, once the map has been replaced.
func (c *Core) stopMissions(reason string) {
	for _, r := range slices.Clone(c.missions.rounds) {
		r.stranded = true
		r.Stop(reason, c.now)
	}
}

// quitMissions is the missions' part of the removal path.
func (c *Core) quitMissions(id world.PlayerID) {
	if r := c.roundOf(id); r != nil {
		r.Leave(games.Player(id), mission.Quit, c.now)
	}
	if ring := c.Ring(id); ring != "" {
		c.Post(RingChanged{id, ring, false})
	}
	*c.participant(id) = participant{}
}

func (r *round) holds(p *world.Player) bool { return p.Scope == r.scope || p.Scope == r.scope+1 }

// dropStrays takes out those whom something else has claimed.
func (r *round) dropStrays() {
	for _, p := range r.Players() {
		if body := r.body(p); (r.Phase() == mission.Lobby && !inTown(body)) || (r.Phase() != mission.Lobby && !r.holds(body)) {
			r.Leave(p, mission.Moved, r.core.now)
		}
	}
}

// Status is an entrant's outcome so far: playing, finished, unfinished or left.
func (m Mission) Status(e Entrant) string {
	switch {
	case e.Finished:
		return "finished"
	case !e.Present:
		return "left"
	case m.Phase == mission.Finished || m.Phase == mission.Idle:
		return "unfinished"
	}
	return "playing"
}
