package world

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"dlmp/gameserver/protocol"
)

// WeaponID names a weapon on the wire. It is never reused in a run, and 0 means none.
type WeaponID uint32

// Definition is what weapons and vehicle models have in common.
type Definition struct {
	Name, Label, Look string
	Owner             string
}

// Weapon is a row of the weapon table. It does not change once it is defined.
type Weapon struct {
	ID WeaponID
	Definition
	Damage                    float64 // of one pellet, or at the centre of a projectile's blast
	HeadFactor, VehicleFactor float64
	Falloff                   float64 // the share of the damage that is lost at full range
	Range, Spread             float64 // metres; radians
	Interval, Reload          time.Duration
	Automatic                 bool
	Magazine, MaxRounds       int // a magazine of 0 needs no ammunition
	Pellets                   int
	Projectile                *Ballistics // nil for one that hits at once
}

// Ballistics describe a weapon's projectile.
type Ballistics struct {
	Speed, Gravity float64
	Radius         float64       // of its blast
	Burn           time.Duration // of the fire that it leaves
}

// maxFlight bounds how long a projectile flies, and so how many a player can have in the air.
const maxFlight = 20 * time.Second

func (weapon *Weapon) flight() time.Duration {
	return time.Duration(weapon.Range / weapon.Projectile.Speed * float64(time.Second))
}

// Weapons returns the weapon table, which is valid until it next changes.
func (w *World) Weapons() []*Weapon { return w.weapons }

// DefineWeapon adds a weapon to the table.
func (w *World) DefineWeapon(weapon Weapon) error {
	if i := slices.IndexFunc(w.weapons, func(other *Weapon) bool { return other.Name == weapon.Name }); i >= 0 {
		return fmt.Errorf("%s has already defined the weapon %q", w.weapons[i].Owner, weapon.Name)
	}
	switch {
	case len(w.weapons) >= protocol.MaxWeapons:
		return fmt.Errorf("a server may have at most %d weapons", protocol.MaxWeapons)
	case weapon.Projectile != nil && weapon.flight() > maxFlight:
		return fmt.Errorf("its projectile would fly for over %v; raise the speed or lower the range", maxFlight)
	case weapon.Projectile != nil && weapon.Pellets != 1:
		return fmt.Errorf("a weapon with a projectile has 1 pellet, not %d", weapon.Pellets)
	case weapon.Magazine > 0 && weapon.MaxRounds == 0:
		return errors.New("it has a magazine, so it must be able to hold a round")
	case weapon.Magazine == 0 && weapon.MaxRounds > 0:
		return fmt.Errorf("it has no magazine, so it cannot hold %d rounds", weapon.MaxRounds)
	}
	w.lastDefinition++
	weapon.ID = WeaponID(w.lastDefinition)
	w.weapons = append(w.weapons, &weapon)
	return nil
}

// recall takes a weapon from the living and the dead, and ends its shots that are on their way.
func (w *World) recall(weapon *Weapon) {
	for _, p := range w.players {
		w.Grant(p, Grant{Kind: GrantDisarm, Weapon: weapon})
		p.drop(weapon)
		p.questions.open = slices.DeleteFunc(p.questions.open, func(q question) bool { return q.weapon == weapon })
	}
	w.projectiles = slices.DeleteFunc(w.projectiles, func(shell projectile) bool { return shell.weapon == weapon })
}

func (w *World) weapon(id WeaponID) *Weapon {
	if i := slices.IndexFunc(w.weapons, func(weapon *Weapon) bool { return weapon.ID == id }); i >= 0 {
		return w.weapons[i]
	}
	return nil
}
