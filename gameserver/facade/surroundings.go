package facade

import (
	"dlmp/gameserver/protocol"
	"dlmp/gameserver/replication"
	"dlmp/gameserver/world"
)

// surroundings is the core as the world's rules see it. It tells clients of their events, and queues them for the listener.
type surroundings struct{ *Core }

func (c surroundings) Allow(p world.Proposal) bool { return c.listener.Allow(p) }

func (c surroundings) Sees(viewer, other world.PlayerID) bool {
	return c.replicator.Sees(viewer, other)
}

func (c surroundings) Obstructed(from, to world.Vec, margin float64) bool {
	return c.level.solids != nil && c.level.solids.Obstructed(from, to, margin)
}

func (c surroundings) Drop(from world.Vec, radius, depth float64) float64 {
	if hit, met := c.level.solids.Sweep(from, world.Vec{from[0], from[1], from[2] - depth}, radius, 0); met {
		return hit.Fraction * depth
	}
	return 0
}

func (c surroundings) Happened(event world.Event) {
	if c.tellOwner(event) {
		return
	}
	switch e := event.(type) {
	case world.Spawned:
		s := c.sessions[e.Player]
		s.wantsSpawn, s.vitalsChanged = false, true
		s.peer.Send(&protocol.Spawn{Placement: replication.Placement(s.body)})
	case world.Fired:
		c.replicator.Show(e)
	case world.Damaged:
		c.tellOfDamage(e)
	case world.Died:
		s := c.sessions[e.Player]
		s.peer.Send(&protocol.Died{Life: uint32(s.body.Life), Harm: e.Harm, Killer: c.ifSeen(e.Player, e.Attacker)})
	case world.Exploded:
		c.tellOfBlast(e.Blast)
	}
	c.Post(event)
}

// tellOwner takes the events that concern only their player's client, and reports whether this was one.
func (c *Core) tellOwner(event world.Event) bool {
	switch e := event.(type) {
	case world.Despawned:
		s := c.sessions[e.Player]
		s.wantsSpawn, s.vitalsChanged = false, true
		s.peer.Send(&protocol.Despawn{})
	case world.Placed:
		s := c.sessions[e.Player]
		if s.body.Vehicle != nil {
			c.publish()
			c.replicator.Introduce(s.id, s.body.Vehicle)
		}
		s.peer.Send(replication.Teleport(s.body, e.KeepCamera))
	case world.Granted:
		s := c.sessions[e.Player]
		s.vitalsChanged = true
		c.publish()
		s.peer.Send(&protocol.Grant{
			Life: uint32(s.body.Life), Number: e.Number, Kind: e.Kind, Weapon: replication.WeaponID(e.Weapon), Amount: uint32(e.Amount),
		})
	case world.Armed:
		s := c.sessions[e.Player]
		s.vitalsChanged = true
		s.peer.Send(&protocol.Equip{Life: uint32(s.body.Life), Weapon: replication.WeaponID(s.body.Equipped)})
	case world.InventoryChanged:
		c.sessions[e.Player].vitalsChanged = true
	case world.Asked:
		s := c.sessions[e.Player]
		s.peer.Send(&protocol.Incoming{
			ID: e.Question, Life: uint32(s.body.Life), Shooter: uint32(e.Shooter), Rewind: e.Rewind,
			Origin: replication.Point(e.Origin), Ends: replication.Points(e.Ends),
		})
	case world.RespawnScheduled:
		s := c.sessions[e.Player]
		s.wantsSpawn = false
		s.peer.Send(&protocol.Respawning{In: millis(e.In)})
	default:
		return false
	}
	return true
}

// ifSeen returns another player's id for a viewer who knows of it, and otherwise 0.
func (c *Core) ifSeen(viewer, other world.PlayerID) uint32 {
	if c.replicator.Sees(viewer, other) {
		return uint32(other)
	}
	return 0
}

func (c *Core) tellOfDamage(e world.Damaged) {
	if e.Player != 0 {
		s := c.sessions[e.Player]
		s.vitalsChanged = true
		s.peer.Send(&protocol.Hurt{
			Life: uint32(s.body.Life), Health: uint32(e.Amount - e.Armour), Armour: uint32(e.Armour), Harm: e.Harm, Attacker: c.ifSeen(e.Player, e.Attacker),
		})
	}
	if e.Attacker != 0 && e.Attacker != e.Player && (c.replicator.Sees(e.Attacker, e.Player) || c.replicator.SeesVehicle(e.Attacker, e.Vehicle)) {
		c.sessions[e.Attacker].peer.Send(&protocol.Hit{
			Player: uint32(e.Player), Vehicle: uint32(e.Vehicle), Amount: uint32(e.Amount), Head: e.Head, Fatal: e.Fatal,
		})
	}
}

func (c *Core) tellOfBlast(b world.Blast) {
	for _, p := range c.world.Players() {
		if c.replicator.InRange(p, b.Scope, b.Position) {
			m := &protocol.Explosion{Position: replication.Point(b.Position), Radius: float32(b.Radius)}
			if b.Shot != 0 && c.replicator.Sees(p.ID, b.Attacker) {
				m.Player, m.Shot = uint32(b.Attacker), b.Shot
			}
			c.sessions[p.ID].peer.Send(m)
		}
	}
}

// news is what every client has yet to be told. A script that defines many weapons causes one table, not one each.
type news struct{ weapons, models, sky bool }

func (c *Core) tell(what news, send func(protocol.Message)) {
	if what.weapons {
		send(replication.Weapons(c.world))
	}
	if what.models {
		send(replication.Models(c.world))
	}
	if what.sky {
		send(c.skyMessage())
	}
}

// publish is called at the end of a step, and before any message that may name a new weapon or model.
func (c *Core) publish() {
	c.tell(c.news, c.broadcast)
	c.news = news{}
}
