package protocol

// PropKind says what a [Prop] is. A client does not draw one of a kind that it does not know.
type PropKind uint8

// The kinds of prop.
const (
	PropPickup PropKind = iota
	PropMarker
	PropFire
)

// Prop brings a pickup, marker or fire into view, or replaces it. [Gone] takes it out.
// It is an upright cylinder that stands on its position.
type Prop struct {
	ID             uint32 // no vehicle has the same
	Kind           PropKind
	Look, Label    string
	Position       Point
	Radius, Height float32
	Color          Color
}

func (m *Prop) code(c *coder) {
	c.varint(&m.ID)
	c.u8((*uint8)(&m.Kind))
	c.text(&m.Look, MaxName)
	c.text(&m.Label, MaxLabel)
	codePoint(&m.Position, c)
	c.coordinate(&m.Radius)
	c.coordinate(&m.Height)
	c.u32((*uint32)(&m.Color))
}

// Gone takes a vehicle or a prop out of view.
type Gone struct {
	ID    uint32
	Taken bool // it is a pickup that somebody took
}

func (m *Gone) code(c *coder) {
	c.varint(&m.ID)
	c.flag(&m.Taken)
}

// Sky sets the time of day and the weather.
type Sky struct {
	Clock            uint32  // milliseconds since midnight, when the message was sent
	Rate             float32 // how many times faster than real time the clock runs; 0 stands still
	Cloud, Rain, Fog uint8   // from none to 255
	Blend            uint32  // milliseconds over which the weather turns to this
}

func (m *Sky) code(c *coder) {
	c.u32(&m.Clock)
	c.coordinate(&m.Rate)
	c.u8(&m.Cloud)
	c.u8(&m.Rain)
	c.u8(&m.Fog)
	c.varint(&m.Blend)
}
