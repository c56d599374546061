package world

import (
	"time"

	"dlmp/gameserver/protocol"
)

// The most that a player can have.
const (
	MaxHealth = protocol.FullHealth
	MaxArmour = 100
)

// respawn is a dead player's next life. Its place is chosen when it is due, by who is standing where then.
type respawn struct {
	due   time.Duration
	where func() Pose
}

// Spawn starts a new life for p, which ends any that it has.
func (w *World) Spawn(p *Player, pose Pose) {
	if p.leaving {
		return
	}
	afterDeath := p.Dead
	w.endLife(p)
	w.lastLife++
	p.Life, p.Health, p.setDown = w.lastLife, MaxHealth, &pose.Position
	p.trigger = trigger{launched: p.trigger.launched}
	w.put(p, pose)
	w.around.Happened(Spawned{p.ID, afterDeath})
}

// Despawn takes a player out of the world.
func (w *World) Despawn(p *Player) {
	if p.Spawned() && !p.leaving {
		w.endLife(p)
		w.around.Happened(Despawned{p.ID})
	}
}

func (w *World) endLife(p *Player) {
	w.vacate(p)
	w.leaveZones(p)
	p.existence, p.questions.open = existence{}, nil
}

// ScheduleRespawn has a dead player spawn after a delay. It replaces an earlier schedule.
func (w *World) ScheduleRespawn(p *Player, delay time.Duration, where func() Pose) {
	if p.Dead && !p.leaving {
		p.respawn = &respawn{w.now + delay, where}
		w.around.Happened(RespawnScheduled{p.ID, delay})
	}
}

// AwaitsSpawn reports whether the player has no life, and none is scheduled.
func (p *Player) AwaitsSpawn() bool { return !p.Spawned() || (p.Dead && p.respawn == nil) }

// Kill ends a life whatever its health, armour and group.
func (w *World) Kill(p *Player, harm protocol.Harm, killer PlayerID) {
	if p.Alive() {
		w.wound(p, Damage{Harm: harm, Amount: p.Health, Attacker: killer}, 0)
	}
}

func (w *World) die(p *Player, last Damage) {
	w.Unseat(p)
	w.leaveZones(p)
	p.Dead, p.Frozen, p.Flying, p.questions.open = true, false, false, nil
	w.around.Happened(Died{p.ID, w.credit(p.blame, last, p.ID)})
}

func (w *World) tendLife(p *Player) {
	switch {
	case p.respawn != nil && w.now >= p.respawn.due:
		w.Spawn(p, p.respawn.where())
	case p.Vehicle == nil && !p.Flying && p.Pose.Position[2] < w.floor:
		w.Kill(p, protocol.HarmAbyss, 0)
	}
}
