package client

import (
	"time"

	"dlmp/gameserver/protocol"
)

// Self is the player that this client plays.
type Self struct {
	Player  uint32 // 0 until admitted
	Name    string
	Spawned bool // it stays true for a corpse
	Status
	Pose           Pose // as last placed by the server or moved by this client
	Health, Armour int
	Frozen         bool
	// Reconnecting is true while the session has lost its connection and waits to resume. The server has the player
	// standing still, so until then it cannot move, shoot, change weapons or seats, or ask for a life.
	Reconnecting bool
	// Placements counts the times that the server has put the player somewhere: a spawn, teleport, correction,
	// freeze, change of seat, or the end of a drop that held it back. Whatever moves the player should then start again from Pose, or from its vehicle's.
	Placements int
	// RespawnAt is when a dead player's next life starts, by [Game.Now]. At 0 none is due, and [Game.RequestSpawn] asks for one.
	RespawnAt time.Duration
}

// Alive reports whether the player is in the world and not dead.
func (s Self) Alive() bool { return s.Spawned && !s.Dead }

// Status is how a player appears.
type Status struct {
	Dead    bool
	Weapon  string // the name of the one in its hands, or ""
	Vehicle uint32 // that it sits in, or 0
	Seat    int    // 0 drives
	Group   uint32 // players of the same group, unless that is 0, do not hurt each other
	Color   uint32 // 0xFFRRGGBB, or 0 for any
}

// Pose is where a player's feet are, in metres with Z up. Angles are radians; yaw 0 faces +Y and grows anticlockwise.
type Pose struct {
	Position   [3]float64
	Yaw, Pitch float64
	// Airborne must be true to life: the server works out the harm of a fall from it.
	Airborne          bool
	Sprinting, Aiming bool
}

// life is what the server must be told back about the present life.
type life struct {
	id     uint32
	epoch  uint8
	grants uint32 // the number of the last one applied
	driven VehiclePose
	trail  trail
	// nextCrash is the soonest that another may be reported.
	nextCrash time.Duration
	// posed says that a pose has been sent in this epoch, and posedAt when the last was.
	posed   bool
	posedAt time.Duration
	// heldBack says that a move was refused during the present drop.
	heldBack bool
}

// Self returns the player.
func (g *Game) Self() Self {
	self := g.self
	if ride := g.vehicle(self.Vehicle); ride != nil {
		self.Pose.Position = g.drawVehicle(ride).SeatPosition(self.Seat)
	}
	return self
}

// RequestSpawn asks the game mode for a first life, or for a new one after a death.
func (g *Game) RequestSpawn() bool {
	if g.self.Player == 0 || g.self.Alive() || g.self.Reconnecting {
		return false
	}
	g.send(&protocol.SpawnRequest{})
	return true
}

// Move proposes the pose that the player has now. Call it once a [Client.StepInterval]. A frozen player and a
// passenger only turn; a dead player and a driver cannot move. Keeping to the map and to the limits is up to the caller.
func (g *Game) Move(pose Pose) bool {
	if !g.self.Alive() || g.driving() || !g.carries(pose.Position, pose.Yaw, pose.Pitch) || !g.mayPose() {
		return false
	}
	if g.self.Frozen || g.self.Vehicle != 0 {
		pose.Position = g.Self().Pose.Position
	}
	g.self.Pose = pose
	g.tally.Poses++
	g.life.trail.add(footprint{at: g.now, feet: pose.Position})
	g.send(&protocol.Move{
		Placement: protocol.Placement{Life: g.life.id, Epoch: g.life.epoch, Pose: pose.toWire()}, Seen: g.step, Time: millis(g.now),
	})
	return true
}

func (g *Game) receiveLife(m protocol.Message) bool {
	switch m := m.(type) {
	case *protocol.Spawn:
		s := &g.self
		s.Spawned, s.Health, s.Armour, s.Frozen, s.RespawnAt = true, protocol.FullHealth, 0, false, 0
		s.Status = Status{Group: s.Group, Color: s.Color}
		g.life.id, g.life.grants = m.Life, 0
		g.arms.disarm()
		g.place(m.Placement)
	case *protocol.Teleport:
		if m.Life == g.life.id {
			g.teleport(m)
		}
	case *protocol.Despawn:
		g.self.Spawned, g.self.RespawnAt, g.arms.projectiles = false, 0, nil
		g.self.Status = Status{Group: g.self.Group, Color: g.self.Color}
		g.arms.disarm()
	case *protocol.Grant:
		if m.Life == g.life.id {
			g.grant(m)
		}
	case *protocol.Hurt:
		if m.Life == g.life.id {
			g.self.Health, g.self.Armour = max(0, g.self.Health-int(m.Health)), max(0, g.self.Armour-int(m.Armour))
			g.note(Event{Kind: EventHurt, Player: m.Attacker, Amount: int(m.Health + m.Armour), Cause: causeOf(m.Harm)})
		}
	case *protocol.Died:
		if m.Life == g.life.id {
			g.self = g.Self() // a corpse keeps the place of its seat, but not the seat
			g.releaseWheel()
			g.self.Dead, g.self.Health, g.self.Vehicle, g.self.Seat, g.arms.reloading = true, 0, 0, 0, nil
			g.tally.Deaths++
			g.note(Event{Kind: EventDied, Player: m.Killer, Cause: causeOf(m.Harm)})
		}
	case *protocol.Respawning:
		g.self.RespawnAt = g.now + fromMillis(m.In)
	default:
		return false
	}
	return true
}

func (g *Game) place(p protocol.Placement) {
	g.self.Pose, g.life.epoch = poseFromWire(p.Pose), p.Epoch
	g.self.Placements++
	g.life.posed = false
	g.life.trail.add(footprint{at: g.now, feet: g.self.Pose.Position, jumped: true})
}

func (g *Game) teleport(m *protocol.Teleport) {
	s := &g.self
	if m.KeepCamera && m.Frozen == s.Frozen && m.Vehicle == s.Vehicle && int(m.Seat) == s.Seat {
		g.tally.Corrections++
	}
	g.releaseWheel()
	s.Frozen, s.Vehicle, s.Seat = m.Frozen, m.Vehicle, int(m.Seat)
	g.life.driven = vehiclePoseFromWire(m.VehiclePose)
	g.place(m.Placement)
}

func (g *Game) grant(m *protocol.Grant) {
	g.life.grants = m.Number
	switch m.Kind {
	case protocol.GrantHealth:
		g.self.Health += int(m.Amount)
	case protocol.GrantArmour:
		g.self.Armour += int(m.Amount)
	case protocol.GrantWeapon:
		g.arms.give(m.Weapon, int(m.Amount))
	case protocol.GrantDisarm:
		g.dropWeapons(func(h *holding) bool { return h.id == m.Weapon })
	}
}

func poseFromWire(p protocol.Pose) Pose {
	return Pose{
		Position: pointFromWire(p.Position), Yaw: p.Yaw.Radians(), Pitch: p.Pitch.Radians(),
		Airborne: p.Flags&protocol.Airborne != 0, Sprinting: p.Flags&protocol.Sprinting != 0, Aiming: p.Flags&protocol.Aiming != 0,
	}
}

func (p Pose) toWire() protocol.Pose {
	return protocol.Pose{
		Position: pointToWire(p.Position), Yaw: protocol.AngleOf(p.Yaw), Pitch: protocol.AngleOf(p.Pitch),
		Flags: bitIf(p.Airborne, protocol.Airborne) | bitIf(p.Sprinting, protocol.Sprinting) | bitIf(p.Aiming, protocol.Aiming),
	}
}
