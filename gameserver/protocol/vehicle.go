package protocol

// Models replaces the table of vehicle models.
type Models struct {
	List []ModelInfo
}

func (m *Models) code(c *coder) { list(c, &m.List, MaxModels, (*ModelInfo).code) }

// ModelInfo is what a client needs to draw and drive a kind of vehicle.
type ModelInfo struct {
	ID                uint32
	Name, Label, Look string
	Size              Point   // width, length and height
	Seats             []Point // an occupant's feet, in the vehicle's own axes; the first is the driver's
	Health            uint32
	MaxSpeed          float32 // m/s
	Acceleration      float32 // m/s²
	Grip              float32 // the sideways acceleration that its tyres hold, in m/s²
}

func (m *ModelInfo) code(c *coder) {
	c.varint(&m.ID)
	c.text(&m.Name, MaxName)
	c.text(&m.Label, MaxLabel)
	c.text(&m.Look, MaxName)
	codePoint(&m.Size, c)
	list(c, &m.Seats, MaxSeats, codePoint)
	c.varint(&m.Health)
	c.coordinate(&m.MaxSpeed)
	c.coordinate(&m.Acceleration)
	c.coordinate(&m.Grip)
}

// The bits of [VehiclePose.Flags]. The server passes the others on, and clients ignore them.
const (
	Braking  = 1
	Skidding = 2
	Horn     = 4
)

// VehiclePose is where the middle of a vehicle's footprint is. Its nose is its own +Y.
// It is turned by Roll about Y, then by Pitch about X, then by Yaw about Z.
type VehiclePose struct {
	Position         Point
	Yaw, Pitch, Roll Angle
	Steer            Angle // of the front wheels, anticlockwise
	Flags            uint8
}

func (p *VehiclePose) code(c *coder) {
	codePoint(&p.Position, c)
	c.u16((*uint16)(&p.Yaw))
	c.u16((*uint16)(&p.Pitch))
	c.u16((*uint16)(&p.Roll))
	c.u16((*uint16)(&p.Steer))
	c.u8(&p.Flags)
}

// Vehicle brings a vehicle into view, or gives its state after a change. [Gone] takes it out.
type Vehicle struct {
	ID, Model uint32
	Color     Color
	Health    uint32 // 0 is a wreck
	Locked    bool
	Epoch     uint8 // when it changes, the vehicle jumped there
	Pose      VehiclePose
}

func (m *Vehicle) code(c *coder) {
	c.varint(&m.ID)
	c.varint(&m.Model)
	c.u32((*uint32)(&m.Color))
	c.varint(&m.Health)
	c.flag(&m.Locked)
	c.u8(&m.Epoch)
	m.Pose.code(c)
}

// Drive is a driver's [Move]. The life and epoch are the player's.
type Drive struct {
	Life       uint32
	Epoch      uint8
	Pose       VehiclePose
	Seen, Time uint32
}

func (m *Drive) code(c *coder) {
	c.varint(&m.Life)
	c.u8(&m.Epoch)
	m.Pose.code(c)
	c.u32(&m.Seen)
	c.u32(&m.Time)
}

const (
	// DoorReach is how far from a vehicle a player may get in or out, in metres beyond half its length.
	DoorReach = 3.0
	// HarmlessSpeed is the closing speed up to which a collision does no harm and needs no [Crash], in m/s.
	HarmlessSpeed = 6.0
)

// AnySeat in [Board] asks for the first that is free.
const AnySeat = 255

// Board asks for a seat. A [Teleport] grants it, and a refusal has no answer.
type Board struct {
	Life, Vehicle uint32
	Seat          uint8
}

func (m *Board) code(c *coder) {
	c.varint(&m.Life)
	c.varint(&m.Vehicle)
	c.u8(&m.Seat)
}

// Alight asks to leave the seat for a place beside the vehicle. A [Teleport] grants it.
type Alight struct {
	Life     uint32
	Position Point
}

func (m *Alight) code(c *coder) {
	c.varint(&m.Life)
	codePoint(&m.Position, c)
}

// Crash reports a collision of the vehicle that the player drives.
type Crash struct {
	Life  uint32
	Epoch uint8
	Speed float32 // at which the two closed, in m/s
	Other uint32  // the vehicle that it met, or 0
}

func (m *Crash) code(c *coder) {
	c.varint(&m.Life)
	c.u8(&m.Epoch)
	c.coordinate(&m.Speed)
	c.varint(&m.Other)
}
