package protocol

import "math"

// Angle is a fraction of a turn, in 65,536ths.
type Angle uint16

// AngleOf returns the nearest angle to a finite number of radians.
func AngleOf(radians float64) Angle {
	if math.Abs(radians) > 1000 { // any less wraps as well by itself, and much faster
		radians = math.Remainder(radians, 2*math.Pi)
	}
	return Angle(int32(math.Round(radians * (1 << 15) / math.Pi)))
}

// Radians returns the angle in [-π, π).
func (a Angle) Radians() float64 { return float64(int16(a)) * math.Pi / (1 << 15) }

// The bits of [Pose.Flags]. The server passes the others on, and clients ignore them.
const (
	Airborne  = 1
	Sprinting = 2
	Aiming    = 4
)

// Pose is where a player's feet are, in metres with Z up. Yaw 0 faces +Y and grows anticlockwise.
type Pose struct {
	Position   Point
	Yaw, Pitch Angle
	Flags      uint8
}

func (p *Pose) code(c *coder) {
	codePoint(&p.Position, c)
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
	Time uint32 // when the pose was true, in milliseconds of any steady clock of the client's
}

func (m *Move) code(c *coder) {
	m.Placement.code(c)
	c.u32(&m.Seen)
	c.u32(&m.Time)
}

// World names the map, which the client fetches from /maps/HASH.json.
type World struct {
	Map string // the hexadecimal SHA-256 of the document, or "" when there is no map
}

func (m *World) code(c *coder) { c.text(&m.Map, MaxName) }

// SpawnRequest says that the client has loaded the world, or that its dead player wants a new life. The game mode decides what follows.
type SpawnRequest struct{}

func (*SpawnRequest) code(*coder) {}

// Spawn starts a life.
type Spawn struct{ Placement }

// Teleport starts a new epoch within a life: it moves, corrects, seats, unseats, freezes or frees the player.
type Teleport struct {
	Placement
	KeepCamera  bool   // the player's view should not turn to the pose's yaw
	Frozen      bool   // the player and the vehicle that it drives stay put, even in the air, and it cannot shoot
	Vehicle     uint32 // that the player sits in, or 0
	Seat        uint8
	VehiclePose VehiclePose
	Flying      bool // the player moves freely in all directions and through everything, and can neither shoot nor take a seat
}

func (m *Teleport) code(c *coder) {
	m.Placement.code(c)
	c.flag(&m.KeepCamera)
	c.flag(&m.Frozen)
	c.varint(&m.Vehicle)
	c.u8(&m.Seat)
	m.VehiclePose.code(c)
	c.flag(&m.Flying)
}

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
