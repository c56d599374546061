package facade

import (
	"cmp"
	"slices"
	"time"

	"dlmp/gameserver/games"
	mission "dlmp/gameserver/games/session"
	"dlmp/gameserver/protocol"
	"dlmp/gameserver/world"
)

var liveries = []protocol.Color{0xffd8493c, 0xff3b78d8, 0xfff2c230, 0xff3fae6a, 0xff8e5bd0, 0xffe8863d, 0xff37b6c9, 0xffeeeae0}

// kit is what a player had when its session started. Weapons go by name, which outlasts a reload of their resource.
type kit struct {
	pose           world.Pose
	health, armour int
	holdings       []world.Holding
	inHand         string
	astray         bool // its map was replaced, so it is to be repaid at a spawn point of the new one
}

func kitOf(p *world.Player) *kit {
	if !p.Alive() {
		return &kit{pose: p.Pose, health: world.MaxHealth}
	}
	k := &kit{pose: p.Pose, health: p.Health, armour: p.Armour, holdings: slices.Clone(p.Holdings)}
	if p.Equipped != nil {
		k.inHand = p.Equipped.Name
	}
	return k
}

// arm gives a kit's weapons, but for any that is no longer defined.
func (c *Core) arm(p *world.Player, k *kit) {
	for _, held := range k.holdings {
		_, _, _ = c.GiveWeapon(p.ID, held.Weapon.Name, held.Rounds)
	}
	_, _ = c.Equip(p.ID, k.inHand)
}

// repay starts a life with what a player is owed.
func (c *Core) repay(p *world.Player, at world.Pose) {
	part := c.participant(p.ID)
	c.world.Spawn(p, at)
	c.world.Hurt(p, world.Damage{Amount: p.Health - part.kit.health, Harm: protocol.HarmScript})
	c.world.Grant(p, world.Grant{Kind: world.GrantArmour, Amount: part.kit.armour})
	c.arm(p, part.kit)
	part.kit = nil
}

func (r *round) body(p games.Player) *world.Player { return r.core.sessions[world.PlayerID(p)].body }

func poseAt(s games.Spot) world.Pose { return world.Pose{Position: s.Position, Yaw: s.Yaw} }

func (r *round) Put(s *mission.Session, p games.Player, spot games.Spot) {
	c, body, plan := r.core, r.body(p), s.Plan()
	part := c.participant(body.ID)
	if part.staged = true; part.kit == nil {
		part.kit = kitOf(body)
	}
	c.scrap(part)
	c.world.SetScope(body, r.scope)
	c.world.Spawn(body, poseAt(spot))
	if plan.Armed {
		c.arm(body, part.kit)
	}
	if model := c.modelFor(plan.Vehicle); model != nil {
		placing := world.Placing{Pose: poseAt(spot), Scope: r.scope, Locked: true, Color: cmp.Or(body.Color, liveries[int(p)%len(liveries)])}
		if v, err := c.world.AddVehicle("", model, placing); err == nil {
			part.vehicle = v.ID
			c.world.Seat(body, v, 0)
		}
	}
	c.world.Freeze(body, true)
}

// modelFor returns the model of a name, or a stand-in: an imported course may name one that this server lacks.
func (c *Core) modelFor(name string) *world.Model {
	models := c.world.Models()
	if name == "" || len(models) == 0 {
		return nil
	}
	index := func(name string) int {
		return slices.IndexFunc(models, func(m *world.Model) bool { return m.Name == name })
	}
	if i := index(name); i >= 0 {
		return models[i]
	}
	return models[max(index("car"), 0)]
}

func (c *Core) scrap(part *participant) {
	if v := c.world.Vehicle(part.vehicle); v != nil {
		c.world.RemoveVehicle(v)
	}
	part.vehicle = 0
}

func (r *round) Hold(p games.Player, frozen bool) { r.core.world.Freeze(r.body(p), frozen) }

// whereabouts returns the point by which a player is judged.
func whereabouts(p *world.Player) [3]float64 {
	if p.Vehicle != nil {
		return p.Vehicle.Pose.Position
	}
	return p.Pose.Position
}

func (r *round) Body(p games.Player) ([3]float64, bool) {
	s := r.core.sessions[world.PlayerID(p)]
	if s == nil || r.core.roundOf(s.id) != r {
		return [3]float64{}, false
	}
	given := r.core.participant(s.id).vehicle
	return whereabouts(s.body), s.body.Alive() && (given == 0 || (s.body.Vehicle != nil && s.body.Vehicle.ID == given))
}

func (r *round) Delay(p games.Player) time.Duration {
	return r.core.sessions[world.PlayerID(p)].roundTrip / 2
}

// bringBack undoes what a session did to a player. One whom something else has moved is repaid once it is in the town again.
func (r *round) bringBack(body *world.Player, why mission.Why) {
	c, part := r.core, r.core.participant(body.ID)
	if part.round = nil; !part.staged {
		return
	}
	part.staged = false
	c.scrap(part)
	if why == mission.Quit || !r.holds(body) {
		c.world.Freeze(body, false)
		return
	}
	const places = 12
	at, ring := part.kit.pose, r.game.Marker
	if !ring.ForFeet().Contains(at.Position) {
		at = poseAt(ring.Around(r, min(ring.Radius/2, places), places)[int(body.ID)%places])
	}
	c.world.SetScope(body, 0)
	if part.kit.pose, part.kit.astray = at, r.stranded; !r.stranded {
		c.repay(body, world.Pose{Position: at.Position, Yaw: at.Yaw})
	}
}

// repayLate repays a player who could not be when it left its session.
func (c *Core) repayLate(p *world.Player, part *participant) {
	switch k := part.kit; {
	case k == nil || part.staged || !inTown(p):
	case k.astray && len(c.level.spawns) > 0:
		c.repay(p, c.world.PickSpawn(p, c.level.spawns, c.random))
	case k.astray:
		c.repay(p, k.pose)
	case p.Alive():
		c.repay(p, p.Pose)
	}
}

func (r *round) Ground(near [3]float64, depth float64) ([3]float64, bool) {
	const above, radius = 1.5, 0.1
	from := [3]float64{near[0], near[1], near[2] + above}
	hit, met := r.core.level.solids.Sweep(from, [3]float64{near[0], near[1], near[2] - depth}, radius, 0)
	from[2] -= hit.Fraction * (above + depth)
	return from, met
}

func (r *round) Clear(from, to [3]float64, radius float64) bool {
	const kerb = 0.6 // what is lower than this is ground
	from[2], to[2] = from[2]+radius+kerb, to[2]+radius+kerb
	return !r.core.level.solids.Obstructed(from, to, radius)
}

func (r *round) SpawnPoints() (spots []games.Spot) {
	for _, pose := range r.core.level.spawns {
		spots = append(spots, games.Spot{Position: pose.Position, Yaw: pose.Yaw})
	}
	return spots
}
