package world

import (
	"slices"
	"time"

	"dlmp/gameserver/protocol"
)

const (
	// AnySeat stands for the first seat that is free.
	AnySeat = -1

	doorPlay      = 1.5 // metres that the server adds to the reach of a door, since a request may be ahead of the player's poses
	boardInterval = 300 * time.Millisecond
)

func (v *Vehicle) seatPose(seat int) Pose {
	return Pose{Position: v.Pose.Position.plus(v.Model.Seats[seat].turned(v.Pose.Yaw)), Yaw: v.Pose.Yaw}
}

// freeSeat resolves [AnySeat], and reports whether the seat can be taken.
func (v *Vehicle) freeSeat(seat int) (int, bool) {
	if seat == AnySeat {
		seat = slices.Index(v.Occupants, nil)
	}
	return seat, !v.gone && v.Health > 0 && seat >= 0 && seat < len(v.Occupants) && v.Occupants[seat] == nil
}

// doorway returns how far a point is beyond the reach of a vehicle's doors, anywhere on its recent path.
// Where it was before the server moved it does not count, or its doors would lead there and back.
func (w *World) doorway(v *Vehicle, point Vec) float64 {
	return point.distance(v.track.sinceJump().nearest(point, w.now-maxRewind)) - v.Model.Size[1]/2 - protocol.DoorReach
}

// Board takes a client's request for a seat. Of two requests for one seat, the first to arrive has it.
func (w *World) Board(p *Player, life LifeID, id EntityID, wanted int) {
	v := w.vehicles.find(id)
	free := func() bool { return p.in(life) && p.Vehicle == nil && !p.Frozen && !p.Flying }
	if v == nil || !free() || w.now < p.boardable || !w.sharesScope(p, v.Scope, v.moved) {
		return
	}
	p.boardable = w.now + boardInterval
	if off := w.doorway(v, p.Pose.Position); off > doorPlay {
		if off > p.farOff() && w.now-p.outOfTouch() >= v.moved && !w.mayNotKnowItsPlace(p) {
			w.suspect(p, OffenceOutOfReach, Evidence{"vehicle": v.Model.Name, "distance": off}, "Asked for a seat that was %.0f m out of reach.", off)
		}
		return
	}
	seat, ok := v.freeSeat(wanted)
	epoch, vehicleEpoch := p.Epoch, v.Epoch
	if ok && !v.Locked && w.ClearSight(p.Pose.Position.raised(chestHeight), v.Pose.Position.raised(v.Model.Size[2])) &&
		w.around.Allow(EntryProposed{p.ID, v.ID, seat}) && free() && p.Epoch == epoch && v.Epoch == vehicleEpoch && !v.Locked {
		p.boardable = max(p.boardable, w.now+w.stride(p, v, p.Pose.Position))
		w.Seat(p, v, seat)
	}
}

// stride returns how long a player would take to run between a point and a vehicle. It waits that long for each way through a door
// before it may get in again, so that hopping along parked vehicles is no faster than running.
func (w *World) stride(p *Player, v *Vehicle, point Vec) time.Duration {
	metres := point.levelDistance(v.track.sinceJump().nearest(point, w.now-maxRewind))
	return time.Duration(metres / max(p.Limits.Speed, DefaultLimits().Speed) * float64(time.Second))
}

// Seat puts a living player in a free seat of a vehicle in its scope, from wherever it is, and reports whether it could.
func (w *World) Seat(p *Player, v *Vehicle, wanted int) bool {
	seat, ok := v.freeSeat(wanted)
	if !ok || !p.tangible() || p.Scope != v.Scope {
		return false
	}
	w.vacate(p)
	p.Vehicle, p.Seat, p.fallen, v.Occupants[seat] = v, seat, 0, p
	w.place(p, v.seatPose(seat), false)
	w.around.Happened(Entered{p.ID, v.ID, seat})
	return true
}

// Alight takes a client's request to get out at a place. For one that is out of reach or behind a wall, the server chooses.
func (w *World) Alight(p *Player, life LifeID, position Vec) {
	v := p.Vehicle
	if !p.in(life) || v == nil || p.Frozen {
		return
	}
	if off := w.doorway(v, position); off > doorPlay || !w.ClearSight(v.seatPose(p.Seat).Position.raised(middleHeight), position.raised(middleHeight)) {
		if off > p.farOff() && !w.mayNotKnowItsPlace(p) {
			w.suspect(p, OffenceOutOfReach, Evidence{"vehicle": v.Model.Name, "distance": off}, "Asked to get out %.0f m from its vehicle.", off)
		}
		position = w.beside(v, p.Seat)
	}
	p.boardable += w.stride(p, v, position)
	w.getOut(p, position)
}

// Unseat puts a player who is in a vehicle down beside it.
func (w *World) Unseat(p *Player) {
	if p.Vehicle != nil {
		w.getOut(p, w.beside(p.Vehicle, p.Seat))
	}
}

func (w *World) getOut(p *Player, position Vec) {
	yaw := p.Vehicle.Pose.Yaw
	w.vacate(p)
	w.place(p, Pose{Position: position, Yaw: yaw}, true)
}

// beside returns the ground by a seat's door, or by the other side's when a wall is in the way, or else the roof.
func (w *World) beside(v *Vehicle, seat int) Vec {
	at, local := v.Pose.Position, v.Model.Seats[seat]
	side := v.Model.Size[0]/2 + 2*bodyRadius
	if local[0] <= 0 {
		side = -side
	}
	for _, x := range []float64{side, -side} {
		if spot := at.plus(Vec{x, local[1], 0}.turned(v.Pose.Yaw)); !w.around.Obstructed(at.raised(middleHeight), spot.raised(middleHeight), bodyRadius) {
			return spot
		}
	}
	return at.raised(v.Model.Size[2])
}

// vacate frees a player's seat. The caller places the player.
func (w *World) vacate(p *Player) {
	v := p.Vehicle
	if v == nil {
		return
	}
	left := Exited{p.ID, v.ID, p.Seat}
	v.Occupants[p.Seat], v.idle = nil, w.now
	p.Vehicle, p.Seat, p.rammable = nil, 0, w.now+ramInterval
	if left.Seat == 0 {
		w.park(v)
	}
	w.around.Happened(left)
}

// park lets a vehicle whose driver has left it in the air down to the ground, since no client will.
func (w *World) park(v *Vehicle) {
	const clearance, least, most = 0.5, 1, 200 // metres
	v.Pose.Flags = 0
	if gap := w.around.Drop(v.Pose.Position.raised(clearance), v.Model.Size[0]/4, most) - clearance; gap > least {
		w.carry(v, Pose{Position: v.Pose.Position.raised(-gap), Yaw: v.Pose.Yaw}, w.now)
	}
}

// Drive takes a driver's pose for its vehicle. The life and epoch are the player's.
func (w *World) Drive(p *Player, claim Claim) {
	v := p.Vehicle
	if !w.current(p, claim) || v == nil || p.Seat != 0 || !w.permit(p, v.Pose.Position, &claim.Pose.Position, claim.Arrived) {
		return
	}
	v.moved, p.Pose.Yaw = w.now+newsTime, claim.Pose.Yaw
	w.carry(v, claim.Pose, p.clock.place(claim.Stamp, claim.Arrived))
}

// carry moves a vehicle and its occupants within their epochs.
func (w *World) carry(v *Vehicle, to Pose, at time.Duration) {
	v.Pose, v.PoseAt = to, max(at, v.PoseAt)
	v.track.add(sample{at: v.PoseAt, shown: w.stepped, position: v.Pose.Position, yaw: v.Pose.Yaw})
	for seat, rider := range v.Occupants {
		if rider != nil {
			rider.Pose.Position, rider.PoseAt = v.seatPose(seat).Position, max(v.PoseAt, rider.PoseAt)
			rider.track.add(sample{at: rider.PoseAt, position: rider.Pose.Position, seated: true})
		}
	}
}
