package protocol

// Limits of the editor's messages.
const (
	MaxMapID = 512 // bytes of a map's text of 128 characters
	MaxRings = 8192
)

// Aim is what an author's crosshair is on. It is sent before each [Action] while the editor is open, and holds until the next.
type Aim struct {
	Target string // the id of something in the map or of a [Ring], or ""
	Point  Point
	Normal Point // of the surface at the point, or zero in the air
}

func (m *Aim) code(c *coder) {
	c.text(&m.Target, MaxMapID)
	codePoint(&m.Point, c)
	codePoint(&m.Normal, c)
}

// Editor is the state of the player's editor.
type Editor struct {
	Open     bool
	Grid     float32 // metres to which what is held snaps, or 0
	Selected string  // an id, or ""
	Held     Held
}

func (m *Editor) code(c *coder) {
	c.flag(&m.Open)
	c.coordinate(&m.Grid)
	c.text(&m.Selected, MaxMapID)
	m.Held.code(c)
}

// Held is what an author is about to put down. The client shows it at the crosshair.
type Held struct {
	Kind     uint8  // 0 nothing, 1 object, 2 spawn point, 3 pickup, 4 vehicle, 5 ring
	Source   string // the id of what is being moved, or "" for something new
	Look     string // an object's shape, a pickup's kind or a vehicle's model
	Material string
	Color    Color
	Size     Point // of an object or a ring
	Rotation Point // degrees, as in a map
}

func (h *Held) code(c *coder) {
	c.u8(&h.Kind)
	c.text(&h.Source, MaxMapID)
	c.text(&h.Look, MaxMapID)
	c.text(&h.Material, MaxName)
	c.u32((*uint32)(&h.Color))
	codePoint(&h.Size, c)
	codePoint(&h.Rotation, c)
}

// Draft replaces the rings that an author is shown: those of the course being edited, in their order.
type Draft struct {
	Rings []Ring
}

func (m *Draft) code(c *coder) { list(c, &m.Rings, MaxRings, (*Ring).code) }

// Ring is an upright cylinder of a course.
type Ring struct {
	ID, Label     string
	Role          uint8 // 0 where players join, 1 the first place, 2 one between, 3 the last, 4 where players join a published course
	Center        Point
	Radius, HalfZ float32
}

func (r *Ring) code(c *coder) {
	c.text(&r.ID, MaxMapID)
	c.text(&r.Label, MaxLabel)
	c.u8(&r.Role)
	codePoint(&r.Center, c)
	c.coordinate(&r.Radius)
	c.coordinate(&r.HalfZ)
}
