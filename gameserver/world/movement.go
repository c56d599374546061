package world

import (
	"time"

	"dlmp/gameserver/protocol"
)

// Limits bound a player's movement on foot.
type Limits struct {
	Speed, Climb, Fall float64 // metres a second: level, up and down
	SafeFall           float64 // the metres that it may fall unhurt
}

// DefaultLimits leave the browser client, which sprints at 8 m/s, a quarter to spare.
func DefaultLimits() Limits { return Limits{Speed: 10, Climb: 12, Fall: 60, SafeFall: 6} }

const (
	// slack is how far a player may get ahead of its limits, which allows for jitter.
	slack = 500 * time.Millisecond
	// maxStall is the longest gap in a client's poses that it may make up for.
	maxStall = 5 * time.Second
	// teleportLead is how far ahead of its limits a move is called a teleport.
	teleportLead = 2 * time.Second

	frozenPlay = 1.0 // metres that a frozen client may be off
	// maxEscape is how far a client may move at once to get out of an object that the server put it in.
	maxEscape = 50.0

	fallDamagePerMetre = 8
	plummetSpeed       = 12 // metres a second down that count as a fall whatever the client says
)

// allowance is the time that a player has saved up to move in: level, up and down. It grows by the server's clock alone,
// so sending more poses, or lying about their times, buys nothing.
type allowance struct {
	seconds     [3]float64
	poses       silence
	unconfirmed time.Duration // until when the client may not know of its newest epoch
}

func (a *allowance) accrue(at, drain time.Duration) {
	elapsed := max(at-a.poses.heard, 0)
	a.poses.hear(at, drain)
	for i := range a.seconds {
		a.seconds[i] = min(a.seconds[i]+elapsed.Seconds(), (slack + min(a.poses.length, maxStall)).Seconds())
	}
}

// restart forgets a stall but adds nothing, so that no client gains by having itself corrected or seated.
func (a *allowance) restart(now time.Duration) {
	a.accrue(now, burst)
	a.poses = silence{heard: now}
	a.accrue(now, burst)
}

// confirm notes a pose of the newest epoch. It may have overtaken what the client sent on the lane before it knew.
func (a *allowance) confirm(now time.Duration) { a.unconfirmed = min(a.unconfirmed, now+burst) }

// spend pays for a move if it can. Otherwise it returns the axis that is most overdrawn, and by how many seconds.
func (a *allowance) spend(metres, limits [3]float64) (axis int, over float64) {
	left := a.seconds
	for i := range left {
		if left[i] -= metres[i] / limits[i]; -left[i] > over {
			axis, over = i, -left[i]
		}
	}
	if over == 0 {
		a.seconds = left
	}
	return axis, over
}

func (p *Player) speedLimits() Limits {
	if p.Vehicle != nil {
		return p.Vehicle.Model.limits()
	}
	if p.Flying {
		return Limits{Speed: flightSpeed, Climb: flightSpeed, Fall: flightSpeed}
	}
	return p.Limits
}

// Claim is a pose that a client proposes.
type Claim struct {
	Life    LifeID
	Epoch   Epoch
	Pose    Pose
	Stamp   uint32 // when it was true, by the client's clock
	Arrived time.Duration
}

// current reports whether a pose is of the player's present life and epoch.
func (w *World) current(p *Player, claim Claim) bool {
	if p.in(claim.Life) && claim.Epoch == p.Epoch {
		return true
	}
	p.behind = w.now + trackLength
	return false
}

// Move takes a player's own pose. One from an earlier life, or that a teleport has overtaken, is ignored.
// Of a player in a seat, only the way that it looks counts.
func (w *World) Move(p *Player, claim Claim) {
	if !w.current(p, claim) {
		return
	}
	pose, before, since := claim.Pose, p.Pose.Position, p.PoseAt
	if p.Vehicle != nil {
		p.Pose.Yaw, p.Pose.Pitch, p.Pose.Flags = pose.Yaw, pose.Pitch, pose.Flags
		p.allowance.confirm(w.now)
		return
	}
	if !w.permit(p, before, &pose.Position, claim.Arrived) {
		return
	}
	p.Pose, p.PoseAt = pose, max(p.clock.place(claim.Stamp, claim.Arrived), since)
	p.track.add(sample{at: p.PoseAt, shown: w.stepped, stamp: claim.Stamp, position: pose.Position})
	if !p.Flying {
		w.fall(p, before[2]-pose.Position[2], p.PoseAt-since)
	}
}

// permit reports whether a player may move itself or its vehicle, and corrects it if not. It holds a frozen player's target in place.
func (w *World) permit(p *Player, from Vec, to *Vec, at time.Duration) bool {
	a, distance := &p.allowance, from.distance(*to)
	elapsed := max(at-a.poses.heard, 0).Seconds()
	a.accrue(at, p.silence.drain())
	a.confirm(w.now)
	if p.Frozen {
		if distance <= frozenPlay {
			*to = from
			return true
		}
		w.suspect(p, OffenceFrozen, Evidence{"distance": distance}, "Moved %.1f m while frozen.", distance)
		w.place(p, p.Pose, true)
		return false
	}
	rise, l := to[2]-from[2], p.speedLimits()
	metres, limits := [3]float64{from.levelDistance(*to), max(rise, 0), max(-rise, 0)}, [3]float64{l.Speed, l.Climb, l.Fall}
	axis, over := a.spend(metres, limits)
	if over == 0 || (distance <= maxEscape && w.escapes(p)) {
		return true
	}
	if stalled := a.poses.length; over > max(stalled-maxStall, p.dropped()).Seconds() {
		offence, way := OffenceSpeed, [...]string{"level", "up", "down"}[axis]
		if over > teleportLead.Seconds() {
			offence = OffenceTeleport
		}
		evidence := Evidence{"distance": metres[axis], "direction": way, "seconds": elapsed, "limit": limits[axis], "excess": over * limits[axis]}
		if p.Vehicle != nil {
			evidence["vehicle"] = p.Vehicle.Model.Name
		}
		w.suspect(p, offence, evidence, "Moved %.1f m %s in %.2f s, which put it %.1f m ahead of a limit of %g m/s.",
			metres[axis], way, elapsed, over*limits[axis], limits[axis])
	}
	w.place(p, p.Pose, true)
	return false
}

// escapes reports whether the player is still where the server set it down, and that is inside an object. It says so once.
func (w *World) escapes(p *Player) bool {
	at := p.setDown
	p.setDown = nil
	return at != nil && p.Pose.Position.distance(*at) < bodyRadius && w.around.Obstructed(at.raised(bodyRadius), at.raised(bodyHeight), 0)
}

// fall adds up the height that a player has dropped, and hurts it when it lands.
func (w *World) fall(p *Player, drop float64, took time.Duration) {
	const level = 0.01
	airborne := p.Pose.Flags&protocol.Airborne != 0
	if drop > level && (airborne || (took > 0 && drop > plummetSpeed*took.Seconds())) {
		p.fallen += drop
		return
	}
	if airborne && drop >= -level { // a pause in the air, as for a lost connection, is no landing
		return
	}
	if p.fallen > 0 {
		excess := p.fallen + max(drop, 0) - p.Limits.SafeFall
		p.fallen = 0
		w.propose(p, Damage{Harm: protocol.HarmFall, Amount: whole(excess * fallDamagePerMetre)})
	}
}

// Teleport moves a living player, out of its vehicle if it is in one.
func (w *World) Teleport(p *Player, pose Pose) {
	if p.Alive() {
		w.vacate(p)
		p.setDown, p.fallen = &pose.Position, 0
		w.place(p, pose, false)
	}
}

// Freeze holds a living player, and the vehicle that it drives, where it is, or lets it go.
func (w *World) Freeze(p *Player, frozen bool) {
	if p.Alive() && frozen != p.Frozen {
		p.Frozen, p.fallen = frozen, 0
		w.place(p, p.Pose, true)
	}
}

// place starts a new epoch, so that the poses which the client sent before it knew are ignored.
func (w *World) place(p *Player, pose Pose, keepCamera bool) {
	w.put(p, pose)
	w.around.Happened(Placed{p.ID, keepCamera})
}

func (w *World) put(p *Player, pose Pose) {
	if pose.Position != p.Pose.Position || len(p.track) == 0 {
		p.swept = pose.Position
	}
	p.Epoch++
	p.Pose, p.PoseAt = pose, w.now
	p.allowance.restart(w.now)
	p.allowance.unconfirmed = w.now + newsTime
	p.track.add(sample{at: w.now, position: pose.Position, placed: true, seated: p.Vehicle != nil})
}
