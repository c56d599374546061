package gameserver

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"time"

	"dlmp/gameserver/protocol"
)

// cheats holds a lie for each kind of suspicion that an actor can raise by itself. Denied hits take [AnswerDeny] and a shooter.
var cheats = map[string]func(a *Actor, target uint32) error{
	"speed":              (*Actor).cheatSpeed,
	"teleport":           (*Actor).cheatTeleport,
	"frozen":             (*Actor).cheatFrozen,
	"unowned_weapon":     (*Actor).cheatUnownedWeapon,
	"no_ammunition":      withWeapon((*Actor).cheatNoAmmunition),
	"fire_rate":          withWeapon((*Actor).cheatFireRate),
	"shot_origin":        withWeapon((*Actor).cheatShotOrigin),
	"shot_range":         withWeapon((*Actor).cheatShotRange),
	"wrong_scope":        withWeapon((*Actor).cheatWrongScope),
	"inflated_inventory": (*Actor).cheatInventory,
	"false_confirmation": (*Actor).cheatConfirmation,
	"false_explosion":    (*Actor).cheatExplosion,
	"false_collision":    func(a *Actor, _ uint32) error { return a.Crash(30, a.Vehicle) },
	"out_of_reach":       (*Actor).cheatReach,
}

const (
	// steadyTime is how long an actor shows a sound connection before it cheats, so that the server cannot blame a stall.
	// It is also longer than the server waits between two suspicions of a kind.
	steadyTime = 1100 * time.Millisecond
	// farAway is more metres than any lag explains.
	farAway = 2000
)

// Cheats lists the kinds that [Actor.Cheat] takes.
func Cheats() []string { return slices.Sorted(maps.Keys(cheats)) }

// Cheat stands still for a second, and then sends what raises one kind of suspicion.
// The target is a player in another scope for wrong_scope, and a distant vehicle for out_of_reach on foot.
func (a *Actor) Cheat(kind string, target uint32) error {
	lie := cheats[kind]
	if lie == nil {
		return fmt.Errorf("there is no cheat %q", kind)
	}
	r := a.rehearsal
	for end := r.now + steadyTime; r.now < end && a.Alive; r.Advance(r.interval) {
		a.propose(a.shifted(0))
	}
	if !a.Alive {
		return errNotAlive
	}
	err := lie(a, target)
	r.Advance(r.interval)
	return err
}

// shifted returns the pose of the actor, or of what it drives, so many metres to the east.
func (a *Actor) shifted(metres float32) protocol.Pose {
	pose := a.Placement.Pose
	if v := a.Vehicles[a.Vehicle]; v != nil && a.Seat == 0 {
		pose.Position, pose.Yaw = v.Pose.Position, v.Pose.Yaw
	}
	pose.Position[0] += metres
	return pose
}

func (a *Actor) mayMove() error {
	if a.Frozen || a.Seat != 0 {
		return errors.New("the player is frozen or a passenger")
	}
	return nil
}

// cheatSpeed doubles its stride until the server corrects it, whatever its limits are.
func (a *Actor) cheatSpeed(uint32) error {
	start := *a.Placement
	for stride := float32(1); a.mayMove() == nil && a.lives(start.Life) && a.Placement.Epoch == start.Epoch && stride < farAway; stride *= 2 {
		a.propose(a.shifted(stride))
		a.rehearsal.Advance(a.rehearsal.interval)
	}
	return a.mayMove()
}

func (a *Actor) cheatTeleport(uint32) error {
	err := a.mayMove()
	if err == nil {
		a.propose(a.shifted(farAway))
	}
	return err
}

func (a *Actor) cheatFrozen(uint32) error {
	if !a.Frozen || a.Seat != 0 {
		return errors.New("the player must be frozen, and no passenger")
	}
	a.propose(a.shifted(3))
	return nil
}

// unowned returns a weapon that the actor lacks: one of the server's if there is any.
func (a *Actor) unowned() *protocol.WeaponInfo {
	for _, weapon := range a.Weapons {
		if _, owned := a.Rounds[weapon.ID]; !owned {
			return &weapon
		}
	}
	return &protocol.WeaponInfo{ID: math.MaxUint32}
}

// skyward returns a shot that hits nothing.
func (a *Actor) skyward(weapon *protocol.WeaponInfo) *protocol.Shoot {
	return a.shot(weapon, protocol.Impact{End: raised(a.Feet(), protocol.MuzzleHeight+min(weapon.Range, 1))})
}

func (a *Actor) cheatUnownedWeapon(uint32) error {
	a.fire(a.unowned(), a.skyward(a.unowned()))
	return nil
}

func (a *Actor) cheatInventory(uint32) error {
	claim := protocol.Holding{Weapon: a.Weapon, Rounds: a.Rounds[a.Weapon] + 999}
	if a.Weapon == 0 {
		claim.Weapon = a.unowned().ID
	}
	a.Queue(&protocol.Inventory{Life: a.life(), Grants: a.Grants, Weapons: []protocol.Holding{claim}})
	return nil
}

func (a *Actor) cheatConfirmation(uint32) error {
	a.Queue(&protocol.Confirm{ID: math.MaxUint32, Life: a.life(), Hits: 1})
	return nil
}

func (a *Actor) cheatExplosion(uint32) error {
	a.Queue(&protocol.Detonate{Shot: a.shots + 1})
	return nil
}

func (a *Actor) cheatReach(vehicle uint32) error {
	switch {
	case a.Vehicle != 0:
		a.Queue(&protocol.Alight{Life: a.life(), Position: a.shifted(farAway).Position})
	case vehicle != 0:
		a.Queue(&protocol.Board{Life: a.life(), Vehicle: vehicle, Seat: protocol.AnySeat})
	default:
		return errors.New("the player must be in a vehicle, or be given a distant one")
	}
	return nil
}

func withWeapon(lie func(*Actor, *protocol.WeaponInfo, uint32) error) func(*Actor, uint32) error {
	return func(a *Actor, target uint32) error {
		weapon, err := a.inHand()
		if err != nil {
			return err
		}
		return lie(a, weapon, target)
	}
}

// cheatNoAmmunition throws its rounds away first.
func (a *Actor) cheatNoAmmunition(weapon *protocol.WeaponInfo, _ uint32) error {
	if weapon.Magazine == 0 {
		return fmt.Errorf("the %s needs no ammunition", weapon.Name)
	}
	a.Rounds[weapon.ID] = 0
	a.Queue(&protocol.Inventory{Life: a.life(), Grants: a.Grants, Weapons: []protocol.Holding{{Weapon: weapon.ID}}})
	a.fire(weapon, a.skyward(weapon))
	return nil
}

// cheatFireRate fires three seconds' worth of shots at once.
func (a *Actor) cheatFireRate(weapon *protocol.WeaponInfo, _ uint32) error {
	shots := 3000/uint32(max(weapon.Interval, 1)) + 2
	if weapon.Magazine > 0 && a.Rounds[weapon.ID] < shots {
		return fmt.Errorf("the %s needs %d rounds for that", weapon.Name, shots)
	}
	for range shots {
		a.fire(weapon, a.skyward(weapon))
	}
	return nil
}

// fireAltered waits until an honest shot could be fired, and fires it changed.
func (a *Actor) fireAltered(alter func(*protocol.Shoot)) error {
	weapon, err := a.ready()
	if err == nil {
		shot := a.skyward(weapon)
		alter(shot)
		a.fire(weapon, shot)
	}
	return err
}

func (a *Actor) cheatShotOrigin(*protocol.WeaponInfo, uint32) error {
	return a.fireAltered(func(shot *protocol.Shoot) { shot.Origin[0] += farAway })
}

func (a *Actor) cheatShotRange(weapon *protocol.WeaponInfo, _ uint32) error {
	if weapon.Speed > 0 {
		return fmt.Errorf("the %s fires projectiles, whose path is the server's", weapon.Name)
	}
	return a.fireAltered(func(shot *protocol.Shoot) { shot.Impacts[0].End[2] += 2*weapon.Range + 1 })
}

func (a *Actor) cheatWrongScope(weapon *protocol.WeaponInfo, player uint32) error {
	if player == 0 || weapon.Speed > 0 {
		return errors.New("that takes a player in another scope, and a weapon that fires no projectile")
	}
	return a.fireAltered(func(shot *protocol.Shoot) { shot.Impacts[0].Player = player })
}
