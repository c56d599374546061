package world

import (
	"time"

	"dlmp/gameserver/protocol"
)

const (
	// maxRewind is the furthest into the past that a shot reaches.
	maxRewind = time.Second

	originReach = 1.5                    // metres from the chest at which a shot may start
	originLag   = 300 * time.Millisecond // the most that a shot may be ahead of the shooter's poses
	rangePlay   = 0.5

	// The margins in metres around a body. A client's, [protocol.HitMargin], lies between the first two: an honest victim confirms
	// all that the server can corroborate.
	corroborateMargin = 0.3
	plausibleMargin   = 2.5
	vehicleMargin     = 1.5 // a vehicle is tested upright, however it lies

	// wallMargin grows or shrinks the map's objects, so that no ray that grazes one is judged either way.
	wallMargin = 0.03
	// wallClearance is what is left out at each end of a ray, since a body may touch a wall.
	wallClearance = 0.1
)

// Shot is a client's claim to have fired.
type Shot struct {
	Life    LifeID
	Epoch   Epoch
	Grants  uint32
	Number  uint32
	Weapon  WeaponID
	Origin  Vec
	Impacts []Impact
	Arrived time.Duration
}

// Impact is where a pellet ended on the shooter's screen.
type Impact struct {
	End     Vec
	Player  PlayerID
	Vehicle EntityID
	Seen    time.Duration // the moment at which the target was being drawn
}

// Shoot judges a shot. What it would do to a player is put to that player first.
func (w *World) Shoot(p *Player, shot Shot) {
	weapon := w.weapon(shot.Weapon)
	if weapon == nil || weapon.Projectile != nil {
		p.trigger.launched = max(p.trigger.launched, shot.Number)
	}
	if !p.in(shot.Life) || !w.spendRound(p, weapon, shot) || !w.inTime(p, weapon, shot) || !p.handsFree() || !w.inPlace(p, weapon, shot) {
		return
	}
	ends := make([]Vec, len(shot.Impacts))
	for i, impact := range shot.Impacts {
		ends[i] = impact.End
	}
	w.around.Happened(Fired{p.ID, shot.Number, weapon, shot.Origin, ends})
	if weapon.Projectile != nil {
		w.launch(p, weapon, shot)
		return
	}
	for _, pellets := range byTarget(shot.Impacts) {
		switch {
		case p.leaving: // a handler has kicked it over an earlier pellet
		case pellets[0].Player != 0:
			w.strikePlayer(p, weapon, shot.Origin, pellets)
		default:
			w.strikeVehicle(p, weapon, shot.Origin, pellets)
		}
	}
}

// handsFree reports whether the player may shoot. One who may not is no suspect, since a freeze or a seat may cross a shot.
func (p *Player) handsFree() bool { return !p.Frozen && !p.Flying && (p.Vehicle == nil || p.Seat != 0) }

// spendRound takes a round even for a shot that is then refused, so that the client's count and the server's stay equal.
func (w *World) spendRound(p *Player, weapon *Weapon, shot Shot) bool {
	held, informed := p.Holding(weapon), shot.Grants >= p.grants
	switch {
	case held == nil:
		if name := w.weaponName(shot.Weapon); informed {
			w.suspect(p, OffenceUnownedWeapon, Evidence{"weapon": name}, "Fired a weapon that it does not have: %s.", name)
		}
		return false
	case shot.Grants < held.grant: // it was fired from one that has been taken away since, with that one's round
		return false
	case weapon.Magazine == 0:
	case held.Rounds == 0:
		if informed {
			w.suspect(p, OffenceNoAmmunition, Evidence{"weapon": weapon.Name}, "Fired its %s with no rounds left.", weapon.Name)
		}
		return false
	default:
		if held.spent == weapon.Magazine {
			p.reload(held)
		}
		held.Rounds--
		held.spent++
	}
	p.Equipped = weapon
	w.around.Happened(InventoryChanged{p.ID})
	return true
}

func (w *World) inTime(p *Player, weapon *Weapon, shot Shot) bool {
	if len(shot.Impacts) > weapon.Pellets {
		w.suspect(p, OffenceFireRate, Evidence{"weapon": weapon.Name, "pellets": len(shot.Impacts), "limit": weapon.Pellets},
			"Fired %d pellets at once from its %s, which has %d.", len(shot.Impacts), weapon.Name, weapon.Pellets)
		return false
	}
	inTime, lead := p.trigger.pull(shot.Arrived, weapon.Interval, p.heldUp())
	if !inTime && lead > shotLead {
		w.suspect(p, OffenceFireRate, Evidence{"weapon": weapon.Name, "interval": weapon.Interval.Seconds(), "lead": lead.Seconds()},
			"Fired %.1f s ahead of what its %s allows.", lead.Seconds(), weapon.Name)
	}
	return inTime
}

// inPlace checks the origin against the shooter's recent path, and each end against the weapon's range.
func (w *World) inPlace(p *Player, weapon *Weapon, shot Shot) bool {
	chest := p.track.nearest(shot.Origin.raised(-chestHeight), w.now-maxRewind).raised(chestHeight)
	off := chest.distance(shot.Origin)
	if lag := min(w.now-p.PoseAt+originLag/3, originLag); off > originReach+p.speedLimits().Speed*lag.Seconds() {
		// A passenger fires from where it last heard that its vehicle was, and that news alone may have stalled.
		if shot.Epoch == p.Epoch && p.Seat == 0 && off > p.farOff() {
			w.suspect(p, OffenceShotOrigin, Evidence{"weapon": weapon.Name, "distance": off}, "Fired from %.0f m away from where it was.", off)
		}
		return false
	}
	if len(shot.Impacts) == 0 || !w.ClearSight(chest, shot.Origin) { // the play in an origin does not reach through a wall
		return false
	}
	if weapon.Projectile != nil {
		return shot.Impacts[0].End != shot.Origin
	}
	for _, impact := range shot.Impacts {
		if distance := shot.Origin.distance(impact.End); distance > weapon.Range+rangePlay {
			w.suspect(p, OffenceShotRange, Evidence{"weapon": weapon.Name, "distance": distance, "limit": weapon.Range},
				"Fired %.0f m with its %s, which reaches %g m.", distance, weapon.Name, weapon.Range)
			return false
		}
	}
	return true
}

// byTarget groups the impacts that name a target, in the order in which the targets first appear.
func byTarget(impacts []Impact) (groups [][]Impact) {
next:
	for _, impact := range impacts {
		if impact.Player != 0 {
			impact.Vehicle = 0
		} else if impact.Vehicle == 0 {
			continue
		}
		for i, group := range groups {
			if group[0].Player == impact.Player && group[0].Vehicle == impact.Vehicle {
				groups[i] = append(group, impact)
				continue next
			}
		}
		groups = append(groups, []Impact{impact})
	}
	return groups
}

func (w *World) rewound(seen time.Duration) time.Duration {
	return min(max(seen, w.now-maxRewind), w.now)
}

// walled reports whether one of the map's objects, grown by a margin, stands between two points.
func (w *World) walled(from, to Vec, margin float64) bool {
	length := from.distance(to)
	if length <= 2*wallClearance {
		return false
	}
	share := wallClearance / length
	return w.around.Obstructed(from.towards(to, share), to.towards(from, share), margin)
}

// ClearSight reports whether nothing of the map stands between two points.
func (w *World) ClearSight(from, to Vec) bool { return !w.walled(from, to, -wallMargin) }

func (weapon *Weapon) damageAt(distance float64) float64 {
	return weapon.Damage * (1 - weapon.Falloff*min(distance/weapon.Range, 1))
}

// strikeVehicle needs nobody's word: the server settles it from its own history.
func (w *World) strikeVehicle(p *Player, weapon *Weapon, origin Vec, pellets []Impact) {
	v := w.vehicles.find(pellets[0].Vehicle)
	if v == nil || v == p.Vehicle || !w.sharesScope(p, v.Scope, v.moved) {
		return
	}
	then := v.track.at(w.rewound(pellets[0].Seen))
	var amount float64
	for _, pellet := range pellets {
		if v.Model.distanceFrom(pellet.End, then) <= vehicleMargin && w.ClearSight(origin, pellet.End) {
			amount += weapon.damageAt(origin.distance(pellet.End)) * weapon.VehicleFactor
		}
	}
	w.proposeToVehicle(v, Damage{Amount: whole(amount), Harm: protocol.HarmShot, Attacker: p.ID, Weapon: weapon.Name})
}

// sharesScope suspects a player who acts on something in another scope, unless it may not have heard that either has moved.
func (w *World) sharesScope(p *Player, scope Scope, newsUntil time.Duration) bool {
	if scope != p.Scope && w.now-p.outOfTouch() >= max(p.rescoped, newsUntil) {
		w.suspect(p, OffenceWrongScope, Evidence{"scope": p.Scope, "target_scope": scope}, "Acted on something in scope %d from scope %d.", scope, p.Scope)
	}
	return scope == p.Scope
}
