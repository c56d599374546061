package world

import (
	"fmt"
	"time"

	"dlmp/gameserver/protocol"
)

const (
	// maxBlasts is how many explosions resources may ask for in a step.
	maxBlasts = 256
	// blastCore is the share of a blast's radius within which it does its full damage. From there it falls to none.
	blastCore = 0.25
	// A blast that is not a weapon's does this many times its damage to a vehicle.
	blastVehicleFactor = 5

	burnInterval      = 500 * time.Millisecond
	burnDamage        = 10
	burnVehicleDamage = 40
	fireHeight        = 1.5
)

// Blast is an explosion. Its causes are an accepted projectile, a destroyed vehicle and a resource; no client can name one.
type Blast struct {
	Position Vec
	Scope    Scope
	Radius   float64
	Damage   float64
	Attacker PlayerID
	Shot     uint32 // the attacker's, when it is a projectile's

	weapon *Weapon
	wreck  *Vehicle // what blew up, which it spares in case a handler has made that whole again
	doomed []doomed
}

// doomed is a life that was in a vehicle when it blew up.
type doomed struct {
	player *Player
	life   LifeID
}

// Explode has a blast go off at the end of the step.
func (w *World) Explode(b Blast) error {
	if len(w.blasts) >= maxBlasts {
		return fmt.Errorf("there may be at most %d explosions in a step", maxBlasts)
	}
	b.Position = b.Position.raised(standoff) // one that lies on the ground must not be sheltered by it
	w.blasts = append(w.blasts, b)
	return nil
}

// tendBlasts leaves those that these blasts cause to the next step, so a chain of them always yields.
func (w *World) tendBlasts() {
	due := w.blasts
	w.blasts = nil
	for _, b := range due {
		d, vehicleFactor := w.corroborated(Damage{Harm: protocol.HarmExplosion, Attacker: b.Attacker}), float64(blastVehicleFactor)
		if b.Attacker = d.Attacker; b.weapon != nil {
			d.Weapon, vehicleFactor = b.weapon.Name, b.weapon.VehicleFactor
		}
		w.around.Happened(Exploded{b})
		for _, occupant := range b.doomed {
			if d.Amount = MaxHealth + MaxArmour; occupant.player.in(occupant.life) && occupant.player.Scope == b.Scope {
				w.propose(occupant.player, d)
			}
		}
		w.spread(b.Position, b.Scope, b.Radius, d, func(distance float64, v *Vehicle) float64 {
			amount := b.Damage * min((1-distance/b.Radius)/(1-blastCore), 1)
			switch v {
			case nil:
				return amount
			case b.wreck:
				return 0
			}
			return amount * vehicleFactor
		})
		if b.weapon != nil && b.weapon.Projectile.Burn > 0 && w.weapon(b.weapon.ID) != nil {
			fire := Prop{Position: b.Position.raised(-standoff), Scope: b.Scope, Radius: b.Radius / 2}
			_, _ = w.Ignite(b.weapon.Owner, fire, b.weapon.Projectile.Burn, d) // in a world that is full of props, it leaves none
		}
	}
}

// spread hurts the players on foot and the vehicles that are near a point and not behind a wall. A vehicle shields its occupants.
func (w *World) spread(centre Vec, scope Scope, radius float64, d Damage, amount func(distance float64, v *Vehicle) float64) {
	for _, p := range w.players {
		if p.Scope != scope || !p.Alive() || p.Vehicle != nil {
			continue
		}
		feet := p.Pose.Position
		distance := max(centre.distanceToSegment(feet, feet.raised(bodyHeight))-bodyRadius, 0)
		if distance < radius && (w.ClearSight(centre, feet.raised(middleHeight)) || w.ClearSight(centre, feet.raised(bodyHeight))) {
			d.Amount = whole(amount(distance, nil))
			w.propose(p, d)
		}
	}
	for v := range w.vehicles.all {
		if v.Scope != scope || centre.distance(v.Pose.Position) > radius+v.Model.reach() {
			continue
		}
		distance := v.Model.distanceFrom(centre, v.track.last())
		if distance < radius && w.ClearSight(centre, v.Pose.Position.raised(v.Model.Size[2]/2)) {
			d.Amount = whole(amount(distance, v))
			w.proposeToVehicle(v, d)
		}
	}
}

// Ignite starts a fire with a prop's position, scope and radius. What it burns is credited to the attacker and weapon of cause.
func (w *World) Ignite(owner string, fire Prop, lasts time.Duration, cause Damage) (*Prop, error) {
	fire.Kind, fire.Height, fire.cause = Fire, fireHeight, Damage{Harm: protocol.HarmFire, Attacker: cause.Attacker, Weapon: cause.Weapon}
	fire.due, fire.burns = w.now+lasts, w.now+burnInterval
	return w.AddProp(owner, fire)
}

func (w *World) burn(fire *Prop) {
	if w.now >= fire.burns {
		fire.burns = w.now + burnInterval
		w.spread(fire.Position.raised(standoff), fire.Scope, fire.Radius, fire.cause, func(_ float64, v *Vehicle) float64 {
			if v != nil {
				return burnVehicleDamage
			}
			return burnDamage
		})
	}
	if w.now >= fire.due {
		w.RemoveProp(fire)
	}
}
