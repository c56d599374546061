package bots

import (
	"math"
	"time"

	"dlmp/gameserver/client"
	"dlmp/gameserver/client/internal/vec"
)

// A bot moves as a player in the browser does (web/physics/walker.js), in metres and seconds.
const (
	strollSpeed        = 4.0
	walkSpeed          = 4.5
	sprintSpeed        = 8.0
	jumpSpeed          = 7.4
	fallSpeed          = maxDrop / longestStep
	gravity            = 22.0
	groundAcceleration = 42.0
	airAcceleration    = 15.0
	turnRate           = 10.0
)

const (
	// Vehicles and fires within hazardRange are noted each hazardInterval, and passed hazardGap away.
	hazardRange    = 10.0
	hazardInterval = 500 * time.Millisecond
	hazardGap      = 0.9
)

// walker is a body on foot.
type walker struct {
	pose     client.Pose
	velocity vec.V // level
	rising   float64
}

func (w *walker) jump() {
	if !w.pose.Airborne {
		w.pose.Airborne, w.rising = true, jumpSpeed
	}
}

// advance moves the body for some seconds, speeding up or slowing down towards a velocity.
func (w *walker) advance(t terrain, wanted vec.V, seconds float64) {
	feet, acceleration := w.pose.Position, groundAcceleration
	if w.pose.Airborne {
		acceleration = airAcceleration
	}
	change := vec.Sub(wanted, w.velocity)
	w.velocity = vec.Along(w.velocity, vec.Resize(change, min(vec.Length(change), acceleration*seconds)), 1)
	ground, found := t.stride(feet, vec.Along(vec.V{}, w.velocity, seconds))
	if !found {
		ground, found = t.underfoot(feet)
	}
	w.velocity = vec.Along(vec.V{}, vec.Level(vec.Sub(ground.at, feet)), 1/seconds)
	feet[0], feet[1] = ground.at[0], ground.at[1]

	if w.pose.Airborne || !found || ground.at[2] < feet[2]-stepHeight {
		rise := (w.rising - gravity*seconds/2) * seconds
		w.rising = max(w.rising-gravity*seconds, -fallSpeed+gravity*longestStep)
		if rise > 0 {
			if free, _ := t.sweep(feet, vec.V{0, 0, rise}); free < 1 {
				rise, w.rising = rise*free, 0
			}
		}
		feet[2] += rise
		w.pose.Airborne = !found || feet[2] > ground.at[2]
	}
	if !w.pose.Airborne {
		feet[2], w.rising = ground.at[2], 0
	}
	w.pose.Position = feet
}

// walk moves the player for this step, facing the way that it goes.
func (b *Bot) walk(direction vec.V, speed float64) {
	pose := &b.walker.pose
	if moving := b.walker.velocity; vec.Length(moving) > 0.5 {
		yaw, _ := vec.Angles(moving)
		pose.Yaw += vec.Clamp(vec.Turn(pose.Yaw, yaw), turnRate*b.seconds)
	}
	pose.Pitch, pose.Aiming = 0, false
	b.sidestep(direction, speed)
}

// sidestep moves the player for this step without turning it.
func (b *Bot) sidestep(direction vec.V, speed float64) {
	b.walker.advance(b.terrain, vec.Resize(b.skirt(direction), speed), b.seconds)
	b.walker.pose.Sprinting = vec.Length(b.walker.velocity) > walkSpeed+1
	b.walker.pose.Yaw = vec.Turn(0, b.walker.pose.Yaw)
	b.game.Move(b.walker.pose)
}

// hazards are the things near a walker that the map does not have, each as a rectangle on the ground.
type hazards struct {
	near    []hazard
	staleAt time.Duration
}

type hazard struct {
	centre, half vec.V
	yaw          float64
}

func hazardOf(v client.Vehicle) hazard {
	return hazard{v.Pose.Position, vec.Along(vec.V{}, v.Model.Size, 0.5), v.Pose.Yaw}
}

// gaps returns a point in the rectangle's own axes, and how far it is outside along each of them.
func (h hazard) gaps(point vec.V) (local, gaps vec.V) {
	local = vec.Unorient(vec.Sub(point, h.centre), h.yaw, 0, 0)
	return local, vec.V{math.Abs(local[0]) - h.half[0], math.Abs(local[1]) - h.half[1], math.Abs(local[2]) - 2}
}

// distance returns how far a point is outside the rectangle. On another storey it is far.
func (h hazard) distance(point vec.V) float64 {
	_, gaps := h.gaps(point)
	if gaps[2] > 0 {
		return math.Inf(1)
	}
	return max(gaps[0], gaps[1])
}

func (b *Bot) noteHazards() {
	b.hazards = hazards{near: b.hazards.near[:0], staleAt: b.now + hazardInterval}
	note := func(h hazard) {
		if vec.Distance(h.centre, b.walker.pose.Position) < hazardRange+h.half[1] {
			b.hazards.near = append(b.hazards.near, h)
		}
	}
	for v := range b.game.Vehicles() {
		note(hazardOf(v))
	}
	for prop := range b.game.Props() {
		if prop.Kind == client.PropFire {
			note(hazard{centre: prop.Position, half: vec.V{prop.Radius, prop.Radius}})
		}
	}
}

// skirt turns a direction that leads into a hazard along its side.
func (b *Bot) skirt(direction vec.V) vec.V {
	if b.now >= b.hazards.staleAt {
		b.noteHazards()
	}
	for _, h := range b.hazards.near {
		if h.distance(b.walker.pose.Position) > hazardGap {
			continue
		}
		local, gaps := h.gaps(b.walker.pose.Position)
		across, along := 0, 1
		if gaps[1] > gaps[0] {
			across, along = 1, 0
		}
		wish, moving := vec.Unorient(direction, h.yaw, 0, 0), vec.Unorient(b.walker.velocity, h.yaw, 0, 0)
		var turned vec.V
		switch {
		case gaps[across] < 0:
			turned[across] = math.Copysign(1, local[across])
		case wish[across]*local[across] >= 0:
			continue
		case math.Abs(moving[along]) > 1: // having chosen a way round, it keeps to it
			turned[along] = moving[along]
		default:
			turned[along] = math.Copysign(1, wish[along])
		}
		return vec.Orient(turned, h.yaw, 0, 0)
	}
	return direction
}
