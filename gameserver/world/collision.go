package world

import (
	"math"
	"time"

	"dlmp/gameserver/protocol"
)

const (
	// The damage for each metre a second above the harmless speed: to a vehicle that crashes, and to a player who is run over.
	crashDamage, ramDamage = 15, 7

	crashInterval = 150 * time.Millisecond
	ramInterval   = time.Second
	crashPlay     = 3 // metres, and metres a second, by which a report may exceed what the poses show
)

// Crash takes a driver's report of a collision, which can hurt only its own vehicle, and no more than the recent speeds explain.
// The other vehicle's driver is the attacker if the two paths met.
func (w *World) Crash(p *Player, life LifeID, epoch Epoch, speed float64, with EntityID) {
	v := p.Vehicle
	if !p.in(life) || epoch != p.Epoch || v == nil || p.Seat != 0 || w.now < v.crashable {
		return
	}
	v.crashable = w.now + crashInterval
	d, most := Damage{Harm: protocol.HarmCollision}, w.topSpeed(v)+crashPlay
	if other := w.met(p, v, with); other != nil {
		most += w.topSpeed(other)
		// A driver who was standing still did not attack.
		if driver := other.Occupants[0]; driver != nil && w.topSpeed(other) > protocol.HarmlessSpeed/2 {
			d.Attacker = driver.ID
		}
	}
	d.Amount = whole((min(speed, most) - protocol.HarmlessSpeed) * crashDamage)
	w.proposeToVehicle(v, d)
}

func (w *World) topSpeed(v *Vehicle) (top float64) {
	for ago := time.Duration(0); ago <= maxRewind; ago += speedWindow {
		top = max(top, v.track.speed(w.now-ago))
	}
	return top
}

// met returns the vehicle that a driver names, if the server can corroborate that the two came together.
func (w *World) met(p *Player, v *Vehicle, id EntityID) *Vehicle {
	other := w.vehicles.find(id)
	if id > w.lastEntity || other == v {
		w.suspect(p, OffenceFalseCollision, Evidence{"other": id}, "Reported a collision with vehicle %d, which it cannot have met.", id)
	}
	if other == nil || other == v || !w.sharesScope(p, other.Scope, other.moved) {
		return nil
	}
	gap := math.Inf(1)
	for ago := time.Duration(0); ago <= maxRewind; ago += 100 * time.Millisecond {
		own := v.track.at(w.now - ago).position
		gap = min(gap, own.distance(other.track.nearest(own, w.now-trackLength)))
	}
	if gap -= v.Model.reach() + other.Model.reach(); gap <= crashPlay {
		return other
	}
	far := p.farOff()
	if unknown := w.now-p.outOfTouch() < other.moved; unknown && !other.track.last().placed {
		far += other.Model.limits().Speed * p.outOfTouch().Seconds()
	} else if unknown {
		return nil // it may have been there before the server moved it
	}
	if gap > far {
		w.suspect(p, OffenceFalseCollision, Evidence{"other": id, "distance": gap}, "Reported a collision with a vehicle that was %.0f m away.", gap)
	}
	return nil
}

// runOver hurts the players on foot whom a vehicle has passed through since the last step.
func (w *World) runOver(v *Vehicle) {
	speed, now := w.Speed(v), v.track.last()
	if speed <= protocol.HarmlessSpeed || v.swept == now.position {
		return
	}
	from, scope, driver := v.swept, v.Scope, v.Occupants[0].ID
	near := v.Model.reach() + from.distance(now.position) + bodyHeight
	for _, p := range w.walkers.near(w.players, now.position, near) {
		if p.Scope != scope || p.Pose.Position.DistanceSquared(now.position) > near*near || !p.tangible() || p.Vehicle != nil || w.now < p.rammable {
			continue
		}
		hips := p.Pose.Position.raised(middleHeight)
		passing := sample{position: from.towards(now.position, p.Pose.Position.shareAlong(from, now.position)), yaw: now.yaw}
		if v.Model.distanceFrom(hips, passing) <= bodyRadius/2 {
			p.rammable = w.now + ramInterval
			w.propose(p, Damage{Harm: protocol.HarmCollision, Attacker: driver, Amount: whole((speed - protocol.HarmlessSpeed) * ramDamage)})
		}
	}
}
