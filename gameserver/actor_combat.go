package gameserver

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"dlmp/gameserver/protocol"
)

// Heights above the feet, in metres.
const (
	chestHeight = 1.1
	headHeight  = 1.65
)

// ShotAnswer is what an [Actor] says when the server asks whether a shot hit it.
type ShotAnswer int

// The answers.
const (
	AnswerHonestly ShotAnswer = iota
	AnswerDeny
	AnswerNever
)

func (a *Actor) answer(m *protocol.Incoming) {
	if a.Answers == AnswerNever {
		return
	}
	confirm, group := &protocol.Confirm{ID: m.ID, Life: m.Life}, a.Statuses[uint32(a.ID)].Group
	if a.Answers == AnswerHonestly && a.lives(m.Life) && (group == 0 || group != a.Statuses[m.Shooter].Group) {
		for i, end := range m.Ends {
			if a.trail.touches(m.Rewind, end) {
				confirm.Hits |= 1 << i
			}
		}
	}
	a.Queue(confirm)
}

// Equip takes up a weapon that the actor owns, or with 0 empties its hands.
func (a *Actor) Equip(weapon uint32) error {
	if !a.Alive {
		return errNotAlive
	}
	if _, owned := a.Rounds[weapon]; !owned && weapon != 0 {
		return errors.New("the player does not have that weapon")
	}
	a.Weapon = weapon
	a.Do(&protocol.Equip{Life: a.life(), Weapon: weapon})
	return nil
}

func (a *Actor) inHand() (*protocol.WeaponInfo, error) {
	weapon := a.WeaponInfo(a.Weapon)
	switch {
	case !a.Alive:
		return nil, errNotAlive
	case weapon == nil:
		return nil, errors.New("the player has no weapon in its hands")
	}
	return weapon, nil
}

// Reload lets the time pass that the weapon in hand takes to reload.
func (a *Actor) Reload() error {
	weapon, err := a.inHand()
	if err != nil {
		return err
	}
	life := a.life()
	if a.rehearsal.Advance(time.Duration(weapon.Reload) * time.Millisecond); a.lives(life) {
		delete(a.spent, weapon.ID)
		a.Do(&protocol.Reload{Life: life, Weapon: weapon.ID})
	}
	return nil
}

// ready lets time pass until the weapon in hand may fire.
func (a *Actor) ready() (*protocol.WeaponInfo, error) {
	weapon, err := a.inHand()
	if err == nil && weapon.Magazine > 0 && a.Loaded(weapon.ID) == 0 && a.Rounds[weapon.ID] > 0 {
		err = a.Reload()
	}
	if err != nil {
		return nil, err
	}
	a.rehearsal.Advance(a.readyAt - a.rehearsal.now)
	switch weapon, err = a.inHand(); {
	case err != nil:
		return nil, err
	case a.Frozen:
		return nil, errors.New("the player is frozen")
	case weapon.Magazine > 0 && a.Loaded(weapon.ID) == 0:
		return nil, fmt.Errorf("the %s has no rounds", weapon.Name)
	}
	return weapon, nil
}

// Shoot fires at the chest or the head of a player in view, as soon as the weapon in hand allows. Every pellet hits.
func (a *Actor) Shoot(target *Actor, head bool) error {
	return a.shoot(func() (protocol.Impact, error) {
		id, height := uint32(target.ID), float32(chestHeight)
		if head {
			height = headHeight
		}
		pose, seen := a.Sees[id]
		switch status := a.Statuses[id]; {
		case !seen:
			return protocol.Impact{}, fmt.Errorf("player %d is not in view", id)
		case status.Dead:
			return protocol.Impact{}, fmt.Errorf("player %d is dead", id)
		case status.Vehicle != 0:
			return protocol.Impact{}, fmt.Errorf("player %d is in a vehicle, which takes the hits", id)
		}
		return protocol.Impact{End: raised(pose.Position, height), Player: id, Seen: a.playerAt[id]}, nil
	})
}

// ShootVehicle is Shoot at the middle of a vehicle in view.
func (a *Actor) ShootVehicle(vehicle uint32) error {
	return a.shoot(func() (protocol.Impact, error) {
		model := a.ModelOf(vehicle)
		if model == nil {
			return protocol.Impact{}, fmt.Errorf("vehicle %d is not in view", vehicle)
		}
		seen, driven := a.drivenAt[vehicle]
		if !driven {
			seen = a.clock()
		}
		return protocol.Impact{End: raised(a.Vehicles[vehicle].Pose.Position, model.Size[2]/2), Vehicle: vehicle, Seen: seen}, nil
	})
}

// ShootAt is Shoot at a point: a miss, or a projectile that bursts there.
func (a *Actor) ShootAt(point protocol.Point) error {
	return a.shoot(func() (protocol.Impact, error) { return protocol.Impact{End: point}, nil })
}

func (a *Actor) shoot(aim func() (protocol.Impact, error)) error {
	weapon, err := a.ready()
	if err != nil {
		return err
	}
	impact, err := aim()
	if err != nil {
		return err
	}
	shot := a.shot(weapon, impact)
	if far := distance(shot.Origin, impact.End); far > float64(weapon.Range) {
		return fmt.Errorf("the target is %.1f m away, and the %s reaches %v m", far, weapon.Name, weapon.Range)
	}
	if weapon.Speed == 0 {
		a.fire(weapon, shot)
		a.rehearsal.Advance(a.rehearsal.interval)
		return nil
	}
	along, flight, reaches := lob(weapon, shot.Origin, impact.End)
	if !reaches {
		return fmt.Errorf("the %s cannot throw that far", weapon.Name)
	}
	shot.Impacts = []protocol.Impact{{End: along}}
	a.fire(weapon, shot)
	a.rehearsal.Advance(max(flight, a.rehearsal.interval))
	a.Do(&protocol.Detonate{Shot: shot.Shot, Flight: uint16(flight.Milliseconds())})
	return nil
}

// shot returns the next shot, with all of its pellets on one spot.
func (a *Actor) shot(weapon *protocol.WeaponInfo, impact protocol.Impact) *protocol.Shoot {
	return &protocol.Shoot{
		Life: a.life(), Epoch: a.Placement.Epoch, Grants: a.Grants, Shot: a.shots + 1, Weapon: weapon.ID,
		Origin: raised(a.Feet(), protocol.MuzzleHeight), Impacts: slices.Repeat([]protocol.Impact{impact}, max(int(weapon.Pellets), 1)),
	}
}

// fire has a shot arrive in the next step, and pays for it.
func (a *Actor) fire(weapon *protocol.WeaponInfo, shot *protocol.Shoot) {
	if a.Rounds[weapon.ID] > 0 && weapon.Magazine > 0 {
		a.Rounds[weapon.ID]--
		a.spent[weapon.ID]++
	}
	a.shots, a.readyAt = shot.Shot, a.rehearsal.now+time.Duration(weapon.Interval)*time.Millisecond
	a.Queue(shot)
}

// lob finds the flatter arc to a point: what to aim at, and how long the projectile flies.
func lob(weapon *protocol.WeaponInfo, from, to protocol.Point) (along protocol.Point, flight time.Duration, reaches bool) {
	speed, gravity, far := float64(weapon.Speed), float64(weapon.Gravity), distance(from, to)
	// The aim is the point raised by the drop g·t²/2, and lies speed·t away. That is a quadratic in t².
	b := speed*speed - gravity*float64(to[2]-from[2])
	discriminant := b*b - gravity*gravity*far*far
	if b <= 0 || discriminant < 0 {
		return along, 0, false
	}
	squared := 2 * far * far / (b + math.Sqrt(discriminant))
	seconds := math.Sqrt(squared)
	return raised(to, float32(gravity*squared/2)), time.Duration(seconds * float64(time.Second)), seconds*speed <= float64(weapon.Range)
}
