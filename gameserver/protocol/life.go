package protocol

// FullHealth is what a life starts with. It starts with no armour and no weapon.
const FullHealth = 100

// Color is 0xFFRRGGBB, or 0 to leave the choice to the client.
type Color uint32

// Status is how a player appears. It follows [Enter] and every change, and a player gets its own too.
type Status struct {
	Player  uint32
	Dead    bool
	Weapon  uint32 // in its hands, or 0
	Vehicle uint32 // that it sits in, or 0
	Seat    uint8
	Group   uint32 // players of the same group, unless that is 0, do not hurt each other
	Color   Color
}

func (m *Status) code(c *coder) {
	c.varint(&m.Player)
	c.flag(&m.Dead)
	c.varint(&m.Weapon)
	c.varint(&m.Vehicle)
	c.u8(&m.Seat)
	c.varint(&m.Group)
	c.u32((*uint32)(&m.Color))
}

// GrantKind says what a [Grant] changes. A client counts a grant of a kind that it does not know, and does nothing else.
type GrantKind uint8

// The kinds of grant.
const (
	GrantHealth GrantKind = iota
	GrantArmour
	GrantWeapon // the weapon if the player lacks it, and Amount rounds
	GrantDisarm // takes the weapon and its rounds away
)

// Grant adds to what the player has. The server has already capped the amount.
type Grant struct {
	Life   uint32
	Number uint32 // counts a life's grants from 1
	Kind   GrantKind
	Weapon uint32
	Amount uint32
}

func (m *Grant) code(c *coder) {
	c.varint(&m.Life)
	c.varint(&m.Number)
	c.u8((*uint8)(&m.Kind))
	c.varint(&m.Weapon)
	c.varint(&m.Amount)
}

// Harm is the kind of thing that did damage. A client treats one that it does not know as [HarmScript].
type Harm uint8

// The kinds of harm.
const (
	HarmScript Harm = iota
	HarmShot
	HarmExplosion
	HarmFire
	HarmFall
	HarmCollision
	HarmAbyss
)

// Hurt subtracts from the player's health and armour.
type Hurt struct {
	Life           uint32
	Health, Armour uint32
	Harm           Harm
	Attacker       uint32 // 0 for nobody, and for one who is out of view
}

func (m *Hurt) code(c *coder) {
	c.varint(&m.Life)
	c.varint(&m.Health)
	c.varint(&m.Armour)
	c.u8((*uint8)(&m.Harm))
	c.varint(&m.Attacker)
}

// Hit tells an attacker that it has done damage to a player or a vehicle in its view.
type Hit struct {
	Player, Vehicle uint32 // one is 0
	Amount          uint32
	Head, Fatal     bool
}

func (m *Hit) code(c *coder) {
	c.varint(&m.Player)
	c.varint(&m.Vehicle)
	c.varint(&m.Amount)
	c.flag(&m.Head)
	c.flag(&m.Fatal)
}

// Died ends a life. The body stays where it is, and keeps its view, until [Spawn] or [Despawn].
type Died struct {
	Life   uint32
	Harm   Harm
	Killer uint32 // 0 for nobody, and for one who is out of view
}

func (m *Died) code(c *coder) {
	c.varint(&m.Life)
	c.u8((*uint8)(&m.Harm))
	c.varint(&m.Killer)
}

// Respawning says when the next life starts. A dead player who has not been told may send [SpawnRequest].
type Respawning struct {
	In uint32 // milliseconds
}

func (m *Respawning) code(c *coder) { c.varint(&m.In) }
