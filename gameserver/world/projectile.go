package world

import (
	"slices"
	"time"
)

const (
	// detonationSlack is how much sooner than its flight allows a detonation may arrive, and have its effect at once.
	detonationSlack = 250 * time.Millisecond
	// detonationDelay is how much later it may arrive. Past that the projectile is a dud, or it could be kept as a mine.
	detonationDelay = 2 * time.Second
	// standoff is how far back along its path a projectile bursts, so that the blast starts outside what it struck.
	standoff = 0.3
)

// projectile is an accepted shot in flight. Its shooter says only when it strikes; the path is the server's.
type projectile struct {
	shooter          PlayerID
	number           uint32
	weapon           *Weapon
	origin, velocity Vec
	fired            time.Duration
	flight           time.Duration // how long it flew, once it has struck
	struck           bool
}

func (w *World) launch(p *Player, weapon *Weapon, shot Shot) {
	aim := shot.Impacts[0].End
	velocity := aim.minus(shot.Origin).times(weapon.Projectile.Speed / aim.distance(shot.Origin))
	w.projectiles = append(w.projectiles, projectile{
		shooter: p.ID, number: shot.Number, weapon: weapon, origin: shot.Origin, velocity: velocity, fired: shot.Arrived,
	})
}

func (p *projectile) after(seconds float64) Vec {
	return p.origin.plus(p.velocity.times(seconds)).raised(-p.weapon.Projectile.Gravity * seconds * seconds / 2)
}

// Detonate takes a shooter's word that its projectile struck something after a time in flight.
// One for a shot that was refused, or has burst or expired, changes nothing.
func (w *World) Detonate(p *Player, number uint32, flight time.Duration) {
	if number > p.trigger.launched || p.trigger.launched == 0 {
		w.suspect(p, OffenceFalseExplosion, Evidence{"shot": number}, "Reported an explosion from shot %d, which launched nothing.", number)
		return
	}
	for i := range w.projectiles {
		if shell := &w.projectiles[i]; shell.shooter == p.ID && shell.number == number && !shell.struck {
			shell.flight = min(flight, shell.weapon.flight())
			shell.struck = w.now <= shell.fired+shell.flight+detonationDelay
			return
		}
	}
}

func (w *World) dropProjectiles(p *Player) {
	w.projectiles = slices.DeleteFunc(w.projectiles, func(shell projectile) bool { return shell.shooter == p.ID })
}

// tendProjectiles bursts those that have had time to get where they struck. One that its shooter never reports is a dud.
func (w *World) tendProjectiles() {
	w.projectiles = slices.DeleteFunc(w.projectiles, func(shell projectile) bool {
		if !shell.struck {
			return w.now > shell.fired+shell.weapon.flight()+detonationDelay
		}
		if w.now < shell.fired+shell.flight-detonationSlack {
			return false
		}
		weapon := shell.weapon
		w.blasts = append(w.blasts, Blast{
			Position: w.burstPoint(shell), Scope: w.present(shell.shooter).Scope, Radius: weapon.Projectile.Radius, Damage: weapon.Damage,
			Attacker: shell.shooter, Shot: shell.number, weapon: weapon,
		})
		return true
	})
}

// burstPoint follows a projectile to the end of its flight, or to the first wall that its shooter did not mention.
func (w *World) burstPoint(shell projectile) Vec {
	const chords, halvings, margin = 16, 10, -wallMargin
	from, to := shell.origin, shell.origin
	for i := 1; i <= chords; i++ {
		from, to = to, shell.after(shell.flight.Seconds()*float64(i)/chords)
		if !w.around.Obstructed(from, to, margin) {
			continue
		}
		for open, n := from, 0; n < halvings; n++ {
			if middle := open.towards(to, 0.5); w.around.Obstructed(from, middle, margin) {
				to = middle
			} else {
				open = middle
			}
		}
		break
	}
	if length := from.distance(to); length > 0 {
		return to.towards(from, standoff/length)
	}
	return to
}
