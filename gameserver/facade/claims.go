package facade

import (
	"time"

	"dlmp/gameserver/protocol"
	"dlmp/gameserver/replication"
	"dlmp/gameserver/world"
)

// receiveClaim hands the world what a client says of its body, and reports whether the message was of that kind.
func (c *Core) receiveClaim(s *session, at time.Duration, m protocol.Message) bool {
	p := s.body
	switch m := m.(type) {
	case *protocol.Move:
		c.claimPose(c.world.Move, s, world.Claim{
			Life: world.LifeID(m.Life), Epoch: world.Epoch(m.Epoch), Pose: replication.FromWire(m.Pose), Stamp: m.Time, Arrived: at,
		})
	case *protocol.Drive:
		c.claimPose(c.world.Drive, s, world.Claim{
			Life: world.LifeID(m.Life), Epoch: world.Epoch(m.Epoch), Pose: replication.FromDriver(m.Pose), Stamp: m.Time, Arrived: at,
		})
	case *protocol.Board:
		seat := int(m.Seat)
		if seat == protocol.AnySeat {
			seat = world.AnySeat
		}
		c.world.Board(p, world.LifeID(m.Life), world.EntityID(m.Vehicle), seat)
	case *protocol.Alight:
		if !c.beltedIn(p.ID) {
			c.world.Alight(p, world.LifeID(m.Life), replication.Vec(m.Position))
		}
	case *protocol.Crash:
		c.world.Crash(p, world.LifeID(m.Life), world.Epoch(m.Epoch), float64(m.Speed), world.EntityID(m.Other))
	case *protocol.Shoot:
		c.world.Shoot(p, c.shotOf(m, at))
	case *protocol.Confirm:
		c.world.Confirm(p, m.ID, world.LifeID(m.Life), m.Hits)
	case *protocol.Detonate:
		c.world.Detonate(p, m.Shot, time.Duration(m.Flight)*time.Millisecond)
	case *protocol.Reload:
		c.world.Reload(p, world.LifeID(m.Life), world.WeaponID(m.Weapon))
	case *protocol.Equip:
		c.world.Equip(p, world.LifeID(m.Life), world.WeaponID(m.Weapon))
	case *protocol.Inventory:
		counts := make([]world.Count, len(m.Weapons))
		for i, held := range m.Weapons {
			counts[i] = world.Count{Weapon: world.WeaponID(held.Weapon), Rounds: held.Rounds}
		}
		c.world.Reconcile(p, world.LifeID(m.Life), m.Grants, counts)
	default:
		return false
	}
	return true
}

func (c *Core) shotOf(m *protocol.Shoot, at time.Duration) world.Shot {
	shot := world.Shot{
		Life: world.LifeID(m.Life), Epoch: world.Epoch(m.Epoch), Grants: m.Grants, Number: m.Shot, Weapon: world.WeaponID(m.Weapon),
		Origin: replication.Vec(m.Origin), Arrived: at,
	}
	for _, impact := range m.Impacts {
		shot.Impacts = append(shot.Impacts, world.Impact{
			End: replication.Vec(impact.End), Player: world.PlayerID(impact.Player), Vehicle: world.EntityID(impact.Vehicle),
			Seen: c.now - time.Duration(int32(millis(c.now)-impact.Seen))*time.Millisecond,
		})
	}
	return shot
}
