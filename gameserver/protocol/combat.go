package protocol

// Point is a position in metres, with Z up.
type Point = [3]float32

func codePoint(p *Point, c *coder) {
	for i := range p {
		c.coordinate(&p[i])
	}
}

// A player's body is an upright cylinder on its feet. Server and clients must judge a shot by the same measures, in metres.
const (
	BodyRadius   = 0.4
	BodyHeight   = 1.8
	MuzzleHeight = 1.45 // where shots leave, and where the head starts
	HitMargin    = 0.6  // how far from the body a pellet may end, and its victim still confirm it
)

// Weapons replaces the table of weapons. A client drops from its inventory one that is no longer listed.
type Weapons struct {
	List []WeaponInfo
}

func (m *Weapons) code(c *coder) { list(c, &m.List, MaxWeapons, (*WeaponInfo).code) }

// WeaponInfo is what a client needs to fire a weapon. Damage stays on the server.
type WeaponInfo struct {
	ID                uint32
	Name, Label, Look string
	Interval, Reload  uint16 // milliseconds
	Magazine          uint16 // 0 needs no ammunition
	Pellets           uint8
	Automatic         bool
	Spread            Angle // the most by which a pellet strays from the aim
	Range             float32
	Speed, Gravity    float32 // of a projectile; a speed of 0 hits at once
}

func (w *WeaponInfo) code(c *coder) {
	c.varint(&w.ID)
	c.text(&w.Name, MaxName)
	c.text(&w.Label, MaxLabel)
	c.text(&w.Look, MaxName)
	c.u16(&w.Interval)
	c.u16(&w.Reload)
	c.u16(&w.Magazine)
	c.u8(&w.Pellets)
	c.flag(&w.Automatic)
	c.u16((*uint16)(&w.Spread))
	c.coordinate(&w.Range)
	c.coordinate(&w.Speed)
	c.coordinate(&w.Gravity)
}

// Equip names the weapon in the player's hands, or 0 for none. A client sends it at every change, one that the server asked for too.
type Equip struct {
	Life, Weapon uint32
}

func (m *Equip) code(c *coder) {
	c.varint(&m.Life)
	c.varint(&m.Weapon)
}

// Reload says that a reload has finished.
type Reload struct {
	Life, Weapon uint32
}

func (m *Reload) code(c *coder) {
	c.varint(&m.Life)
	c.varint(&m.Weapon)
}

// Inventory reports the client's own counts, which can only lower the server's. A weapon that is not listed keeps its count.
type Inventory struct {
	Life    uint32
	Grants  uint32 // the number of the last [Grant] applied
	Weapons []Holding
}

func (m *Inventory) code(c *coder) {
	c.varint(&m.Life)
	c.varint(&m.Grants)
	list(c, &m.Weapons, MaxWeapons, func(h *Holding, c *coder) {
		c.varint(&h.Weapon)
		c.varint(&h.Rounds)
	})
}

// Holding is a weapon with all of its rounds, the loaded ones included.
type Holding struct {
	Weapon, Rounds uint32
}

// Shoot proposes a shot. It costs a round whether or not the server accepts it.
type Shoot struct {
	Life    uint32
	Epoch   uint8
	Grants  uint32 // the number of the last [Grant] applied
	Shot    uint32 // counts the session's shots from 1
	Weapon  uint32
	Origin  Point
	Impacts []Impact // one for each pellet; for a projectile, one that gives its direction
}

func (m *Shoot) code(c *coder) {
	c.varint(&m.Life)
	c.u8(&m.Epoch)
	c.varint(&m.Grants)
	c.varint(&m.Shot)
	c.varint(&m.Weapon)
	codePoint(&m.Origin, c)
	list(c, &m.Impacts, MaxPellets, (*Impact).code)
}

// Impact is where a pellet ended on the shooter's screen, and in whom.
type Impact struct {
	End             Point
	Player, Vehicle uint32 // at most one is not 0
	Seen            uint32 // the moment, by the server's clock, at which that target was being drawn
}

func (i *Impact) code(c *coder) {
	codePoint(&i.End, c)
	c.varint(&i.Player)
	c.varint(&i.Vehicle)
	c.u32(&i.Seen)
}

// Incoming asks a player whether a shot hit it.
type Incoming struct {
	ID      uint32 // counts the session's questions from 1
	Life    uint32
	Shooter uint32
	Rewind  uint32 // the moment to test, by the clock of the player's own [Move] messages
	Origin  Point
	Ends    []Point
}

func (m *Incoming) code(c *coder) {
	c.varint(&m.ID)
	c.varint(&m.Life)
	c.varint(&m.Shooter)
	c.u32(&m.Rewind)
	codePoint(&m.Origin, c)
	list(c, &m.Ends, MaxPellets, codePoint)
}

// Confirm answers an [Incoming]. Each is answered once, in order.
type Confirm struct {
	ID, Life uint32
	Hits     uint16 // bit i is set when end i hit
}

func (m *Confirm) code(c *coder) {
	c.varint(&m.ID)
	c.varint(&m.Life)
	c.u16(&m.Hits)
}

// Detonate says that the player's projectile has struck something. The server works out where.
type Detonate struct {
	Shot   uint32
	Flight uint16 // milliseconds since it left
}

func (m *Detonate) code(c *coder) {
	c.varint(&m.Shot)
	c.u16(&m.Flight)
}

// Gunfire shows the shots that players in view fired in a step. Nothing depends on its arrival.
type Gunfire struct {
	Shots []Tracer
}

func (m *Gunfire) code(c *coder) { list(c, &m.Shots, MaxTracers, (*Tracer).code) }

// Tracer is one shot in [Gunfire].
type Tracer struct {
	Player, Shot, Weapon uint32
	Origin               Point
	Ends                 []Point
}

func (t *Tracer) code(c *coder) {
	c.varint(&t.Player)
	c.varint(&t.Shot)
	c.varint(&t.Weapon)
	codePoint(&t.Origin, c)
	list(c, &t.Ends, MaxPellets, codePoint)
}

// Explosion shows an explosion in view.
type Explosion struct {
	Position     Point
	Radius       float32
	Player, Shot uint32 // whose projectile it ends, or 0
}

func (m *Explosion) code(c *coder) {
	codePoint(&m.Position, c)
	c.coordinate(&m.Radius)
	c.varint(&m.Player)
	c.varint(&m.Shot)
}
