package protocol

// Limits of the messages about missions.
const (
	MaxMissions = 256 // sessions at once
	MaxTargets  = 4
)

// Games names the map's missions, which the client fetches from /maps/HASH.json. It is sent again only when they change.
type Games struct {
	Version uint32
	Hash    string   // "" when there are none
	Types   []string // those that the server can run; a definition of any other is not on offer
}

func (m *Games) code(c *coder) {
	c.varint(&m.Version)
	c.text(&m.Hash, MaxName)
	list(c, &m.Types, MaxMissions, func(name *string, c *coder) { c.text(name, MaxName) })
}

// Missions is the state of every session that is not idle, and the viewer's own part in one. Each replaces the last.
type Missions struct {
	Ring     string // the definition in whose ring the viewer stands, or ""
	Sessions []Mission
	Own      Part
}

func (m *Missions) code(c *coder) {
	c.text(&m.Ring, MaxName)
	list(c, &m.Sessions, MaxMissions, (*Mission).code)
	m.Own.code(c)
}

// Mission is one session. Its times are milliseconds of the server's clock.
type Mission struct {
	Session uint32 // never reused in a run
	Game    string // the definition's id
	Phase   uint8  // 1 lobby, 2 intro, 3 countdown, 4 running, 5 finished
	Ends    uint32 // when the phase is over at the latest
	Go      uint32 // when the timer starts; known from the intro on
	Players uint32
	Starter uint32
}

func (m *Mission) code(c *coder) {
	c.varint(&m.Session)
	c.text(&m.Game, MaxName)
	c.u8(&m.Phase)
	c.u32(&m.Ends)
	c.u32(&m.Go)
	c.varint(&m.Players)
	c.varint(&m.Starter)
}

// Part is how a player stands in a session.
type Part struct {
	Session        uint32 // 0 when it is in none
	Place          uint32 // from 1; 0 before the start
	Progress, Goal uint32 // in a race, gates passed and gates in all; the goal is 0 when there is none
	Lap, Laps      uint32 // 0 in a type that has none
	Finished       bool
	Time           uint32 // milliseconds from GO to its finish
	Targets        []Target
}

func (p *Part) code(c *coder) {
	c.varint(&p.Session)
	c.varint(&p.Place)
	c.varint(&p.Progress)
	c.varint(&p.Goal)
	c.varint(&p.Lap)
	c.varint(&p.Laps)
	c.flag(&p.Finished)
	c.varint(&p.Time)
	list(c, &p.Targets, MaxTargets, (*Target).code)
}

// Target is an upright cylinder to go to. The first of a list is the next.
type Target struct {
	Kind          uint8 // 0 checkpoint, 1 finish, 2 an area to hold; others as 0
	Center        Point
	Radius, HalfZ float32
}

func (t *Target) code(c *coder) {
	c.u8(&t.Kind)
	codePoint(&t.Center, c)
	c.coordinate(&t.Radius)
	c.coordinate(&t.HalfZ)
}

// MissionEventKind says what a [MissionEvent] is. A client counts one of a kind that it does not know, and does nothing else.
type MissionEventKind uint8

// The kinds of event, with what [MissionEvent.Value] is for each.
const (
	MissionPhase      MissionEventKind = iota // the new phase, 0 for idle
	MissionJoined                             // nothing
	MissionLeft                               // nothing
	MissionCheckpoint                         // the player's progress
	MissionFinish                             // the player's place
	MissionRecovered                          // nothing; the player was put back on the course
)

// MissionEvent is something that happened in the viewer's session.
type MissionEvent struct {
	Sequence uint32 // counts a connection's events from 1; one that is not above the last has been applied already
	Session  uint32
	Kind     MissionEventKind
	Player   uint32 // 0 for a phase
	Value    uint32
	Time     uint32 // milliseconds since GO, or 0 before it
}

func (m *MissionEvent) code(c *coder) {
	c.varint(&m.Sequence)
	c.varint(&m.Session)
	c.u8((*uint8)(&m.Kind))
	c.varint(&m.Player)
	c.varint(&m.Value)
	c.varint(&m.Time)
}
