package gameserver

import (
	"maps"
	"time"

	"dlmp/gameserver/protocol"
)

// ActorLife is what an [Actor] knows of its own life. A spawn starts it afresh.
type ActorLife struct {
	Alive          bool
	Health, Armour uint32
	Frozen         bool
	Grants         uint32            // the number of the last one
	Rounds         map[uint32]uint32 // by weapon, for each that it owns
	Weapon         uint32            // in its hands, or 0
	Vehicle        uint32            // that it sits in, or 0
	Seat           uint8
	RespawnAt      time.Duration // 0 unless a next life has been announced

	spent   map[uint32]uint32 // by weapon, since its last reload
	readyAt time.Duration     // for the next shot
}

func (a *Actor) takeLifeMessage(m protocol.Message) {
	switch m := m.(type) {
	case *protocol.Spawn:
		a.ActorLife = ActorLife{
			Alive: true, Health: protocol.FullHealth, Rounds: map[uint32]uint32{}, spent: map[uint32]uint32{}, readyAt: a.readyAt,
		}
		a.jump(m.Placement)
	case *protocol.Teleport:
		a.Frozen, a.Vehicle, a.Seat = m.Frozen, m.Vehicle, m.Seat
		if v := a.Vehicles[m.Vehicle]; v != nil {
			v.Pose = m.VehiclePose
		}
		a.jump(m.Placement)
	case *protocol.Despawn:
		a.Placement, a.ActorLife = nil, ActorLife{readyAt: a.readyAt}
	case *protocol.Respawning:
		a.RespawnAt = a.rehearsal.now + time.Duration(m.In)*time.Millisecond
	case *protocol.Weapons:
		a.Weapons = m.List
		maps.DeleteFunc(a.Rounds, func(id, _ uint32) bool { return a.WeaponInfo(id) == nil })
		a.dropUnowned()
	case *protocol.Grant:
		if a.lives(m.Life) {
			a.takeGrant(m)
		}
	case *protocol.Equip:
		if a.lives(m.Life) {
			a.Weapon = m.Weapon
			a.Queue(m)
		}
	case *protocol.Hurt:
		if a.lives(m.Life) {
			a.Health, a.Armour = a.Health-min(m.Health, a.Health), a.Armour-min(m.Armour, a.Armour)
		}
	case *protocol.Died:
		if a.lives(m.Life) {
			a.Alive, a.Health = false, 0
		}
	}
}

func (a *Actor) lives(life uint32) bool { return a.Alive && a.Placement.Life == life }

func (a *Actor) takeGrant(m *protocol.Grant) {
	a.Grants = m.Number
	switch m.Kind {
	case protocol.GrantHealth:
		a.Health += m.Amount
	case protocol.GrantArmour:
		a.Armour += m.Amount
	case protocol.GrantWeapon:
		a.Rounds[m.Weapon] += m.Amount
	case protocol.GrantDisarm:
		delete(a.Rounds, m.Weapon)
		delete(a.spent, m.Weapon)
		a.dropUnowned()
	}
}

func (a *Actor) dropUnowned() {
	if _, owned := a.Rounds[a.Weapon]; !owned {
		a.Weapon = 0
	}
}

// Loaded returns how many rounds a weapon can fire before a reload.
func (a *Actor) Loaded(weapon uint32) uint32 {
	info := a.WeaponInfo(weapon)
	if info == nil {
		return 0
	}
	magazine := uint32(info.Magazine)
	return min(magazine-min(a.spent[weapon], magazine), a.Rounds[weapon])
}

// life returns the id of the present or last life, or 0.
func (a *Actor) life() uint32 {
	if a.Placement == nil {
		return 0
	}
	return a.Placement.Life
}
