package gameserver

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"time"

	"dlmp/gameserver/protocol"
	"dlmp/gameserver/world"
)

const (
	// WalkingSpeed is the pace of an actor that is given none, in m/s.
	WalkingSpeed = 5
	// fallingSpeed is well within the limit, in m/s.
	fallingSpeed = 20
	// maxJourney keeps a slip in a test from running for days.
	maxJourney = time.Hour
)

var (
	errNotAlive   = errors.New("the player is not alive; does a game mode spawn it?")
	errNotDriving = errors.New("the player is not driving")
)

// clock is the actor's own, which here runs with the server's.
func (a *Actor) clock() uint32 { return uint32(a.rehearsal.now.Milliseconds()) }

func (a *Actor) jump(to protocol.Placement) {
	a.Placement = &to
	a.trail.add(waypoint{a.clock(), to.Pose.Position, true})
}

// Feet returns where a spawned actor stands or sits.
func (a *Actor) Feet() protocol.Point {
	if model := a.ModelOf(a.Vehicle); model != nil && int(a.Seat) < len(model.Seats) {
		return turned(a.Vehicles[a.Vehicle].Pose, model.Seats[a.Seat])
	}
	return a.Placement.Pose.Position
}

// propose has a pose arrive in the next step. A driver's is that of its vehicle.
func (a *Actor) propose(pose protocol.Pose) {
	at := *cmp.Or(a.Placement, &protocol.Placement{})
	if v := a.Vehicles[a.Vehicle]; v != nil && a.Seat == 0 {
		v.Pose = protocol.VehiclePose{Position: pose.Position, Yaw: pose.Yaw}
		a.Queue(&protocol.Drive{Life: at.Life, Epoch: at.Epoch, Pose: v.Pose, Time: a.clock()})
		return
	}
	if at.Pose = pose; a.Placement != nil {
		a.Placement.Pose = pose
		a.trail.add(waypoint{time: a.clock(), feet: pose.Position})
	}
	a.Queue(&protocol.Move{Placement: at, Time: a.clock()})
}

// MoveTo proposes a position, however far away, and lets one step's time pass.
func (a *Actor) MoveTo(x, y, z float32) {
	pose := cmp.Or(a.Placement, &protocol.Placement{}).Pose
	pose.Position = protocol.Point{x, y, z}
	a.propose(pose)
	a.rehearsal.Advance(a.rehearsal.interval)
}

// Place has the server teleport the actor, and lets one step's time pass.
func (a *Actor) Place(x, y, z float32) (err error) {
	r := a.rehearsal
	r.Queue(func() {
		err = r.Core.Teleport(a.ID, world.Pose{Position: world.Vec{float64(x), float64(y), float64(z)}})
	})
	r.Advance(r.interval)
	return err
}

// WalkTo goes in a straight line as time passes, at [WalkingSpeed] if the speed is 0.
// It gives up when the server corrects, moves, freezes or kills the actor.
func (a *Actor) WalkTo(to protocol.Point, speed float64) (arrived bool, err error) {
	switch {
	case !a.Alive:
		return false, errNotAlive
	case a.Vehicle != 0:
		return false, errors.New("the player is in a vehicle")
	}
	return a.travel(a.Feet(), to, cmp.Or(speed, WalkingSpeed), 0)
}

// DriveTo is WalkTo for a driver. A speed of 0 is the model's highest.
func (a *Actor) DriveTo(to protocol.Point, speed float64) (arrived bool, err error) {
	model := a.ModelOf(a.Vehicle)
	if model == nil || a.Seat != 0 {
		return false, errNotDriving
	}
	return a.travel(a.Vehicles[a.Vehicle].Pose.Position, to, cmp.Or(speed, float64(model.MaxSpeed)), 0)
}

// Fall has the server lift the actor, which then drops back to where it stood.
func (a *Actor) Fall(metres float32) error {
	if !a.Alive {
		return errNotAlive
	}
	ground := a.Feet()
	if err := a.Place(ground[0], ground[1], ground[2]+metres); err != nil {
		return err
	}
	landed, err := a.travel(a.Feet(), ground, fallingSpeed, protocol.Airborne)
	if landed {
		_, err = a.travel(ground, ground, fallingSpeed, 0)
	}
	return err
}

// travel sends a pose each step, from where it is to where it is going.
func (a *Actor) travel(from, to protocol.Point, speed float64, flags uint8) (arrived bool, err error) {
	r, seconds := a.rehearsal, distance(from, to)/speed
	if !(speed > 0 && seconds <= maxJourney.Seconds()) {
		return false, fmt.Errorf("at %v m/s it would not arrive within %v", speed, maxJourney)
	}
	start, steps := *a.Placement, max(math.Ceil(seconds/r.interval.Seconds()), 1)
	undisturbed := func() bool {
		return a.Ended == nil && a.lives(start.Life) && a.Placement.Epoch == start.Epoch && !a.Frozen
	}
	for step := 0.0; step <= steps; step++ {
		if !undisturbed() {
			return false, nil
		}
		a.propose(protocol.Pose{Position: between(from, to, step/steps), Yaw: heading(from, to), Flags: flags})
		r.Advance(r.interval)
	}
	return undisturbed(), nil
}

// Board asks for a seat, or for [protocol.AnySeat], and reports whether the actor then sits in the vehicle.
func (a *Actor) Board(vehicle uint32, seat uint8) bool {
	a.Do(&protocol.Board{Life: a.life(), Vehicle: vehicle, Seat: seat})
	return a.Vehicle == vehicle && (seat == protocol.AnySeat || a.Seat == seat)
}

// Alight gets out on the vehicle's left.
func (a *Actor) Alight() error {
	model := a.ModelOf(a.Vehicle)
	if model == nil {
		return errors.New("the player is not in a vehicle")
	}
	a.Do(&protocol.Alight{Life: a.life(), Position: turned(a.Vehicles[a.Vehicle].Pose, protocol.Point{-model.Size[0]/2 - 1, 0, 0})})
	return nil
}

// Crash reports that the vehicle that the actor drives has met another, or with 0 a wall, at a closing speed in m/s.
func (a *Actor) Crash(speed float32, other uint32) error {
	if a.Vehicle == 0 || a.Seat != 0 {
		return errNotDriving
	}
	a.Do(&protocol.Crash{Life: a.life(), Epoch: a.Placement.Epoch, Speed: speed, Other: other})
	return nil
}
