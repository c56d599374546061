package protocol

import "math"

// Angle is a fraction of a turn, in 65,536ths.
type Angle uint16

// AngleOf returns the nearest angle to a finite number of radians.
func AngleOf(radians float64) Angle {
	return Angle(int32(math.Round(math.Remainder(radians, 2*math.Pi) * (1 << 15) / math.Pi)))
}

// Radians returns the angle in [-π, π).
func (a Angle) Radians() float64 { return float64(int16(a)) * math.Pi / (1 << 15) }

// The bits of [Pose.Flags]. The server passes the others on, and clients ignore them.
const (
	Airborne  = 1
	Sprinting = 2
)

// Pose is where a player's feet are, in metres with Z up. Yaw 0 faces +Y and grows anticlockwise.
type Pose struct {
	Position   [3]float32
	Yaw, Pitch Angle
	Flags      uint8
}

func (p *Pose) code(c *coder) {
	for i := range p.Position {
		c.coordinate(&p.Position[i])
	}
	c.u16((*uint16)(&p.Yaw))
	c.u16((*uint16)(&p.Pitch))
	c.u8(&p.Flags)
}

// Placement is a pose with the life and the teleport epoch that it belongs to.
type Placement struct {
	Life  uint32
	Epoch uint8
	Pose  Pose
}

func (p *Placement) code(c *coder) {
	c.varint(&p.Life)
	c.u8(&p.Epoch)
	p.Pose.code(c)
}

// Move proposes the player's pose. One from another life or epoch than the server's is ignored.
type Move struct {
	Placement
	Seen uint32 // the step of the newest [Snapshot] received
}

func (m *Move) code(c *coder) {
	m.Placement.code(c)
	c.u32(&m.Seen)
}

// Snapshot gives the poses of players in view. Only [Enter] and [Leave] change who is in view:
// a client ignores a player whom it does not know, and keeps one who is not listed.
type Snapshot struct {
	Step    uint32
	Time    uint32 // the server's clock, in milliseconds
	Players []PlayerPose
}

func (m *Snapshot) code(c *coder) {
	c.u32(&m.Step)
	c.u32(&m.Time)
	list(c, &m.Players, MaxSnapshotPlayers, (*PlayerPose).code)
}

// PlayerPose is one player in a [Snapshot].
type PlayerPose struct {
	Player uint32
	Epoch  uint8 // when it changes, the player jumped there and did not walk
	Age    uint8 // milliseconds between the pose's arrival and the snapshot's time, at most 255
	Pose   Pose
}

func (p *PlayerPose) code(c *coder) {
	c.varint(&p.Player)
	c.u8(&p.Epoch)
	c.u8(&p.Age)
	p.Pose.code(c)
}

// World names the map, which the client fetches from /maps/HASH.json.
type World struct {
	Map string // the hexadecimal SHA-256 of the document, or "" when there is no map
}

func (m *World) code(c *coder) { c.text(&m.Map, MaxName) }

// SpawnRequest says that the client has loaded the world. The game mode decides what follows.
type SpawnRequest struct{}

func (*SpawnRequest) code(*coder) {}

// Spawn starts a life.
type Spawn struct{ Placement }

// Teleport moves the player within a life.
type Teleport struct{ Placement }

// Despawn takes the player out of the world.
type Despawn struct{}

func (*Despawn) code(*coder) {}

// Enter says that a player came into view.
type Enter struct {
	Player uint32
	Name   string
}

func (m *Enter) code(c *coder) {
	c.varint(&m.Player)
	c.text(&m.Name, MaxName)
}

// Leave says that a player is no longer in view.
type Leave struct {
	Player uint32
}

func (m *Leave) code(c *coder) { c.varint(&m.Player) }
