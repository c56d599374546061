package bots

import (
	"math"
	"time"

	"dlmp/gameserver/client"
	"dlmp/gameserver/client/internal/vec"
)

// carCommand asks the bundled freeroam for a vehicle.
const carCommand = "car"

const (
	vehicleRange   = 80.0 // how far it walks for one, in metres
	decideInterval = 250 * time.Millisecond
	// A driver that has not got stuckRange metres within stuckSpan gets out.
	stuckRange = 8.0
	stuckSpan  = 15 * time.Second
	// Its top speeds, in m/s, where the model allows them.
	roadSpeed, offRoadSpeed, reverseSpeed = 22.0, 9.0, 4.0
)

// driver is a bot's dealings with vehicles.
type driver struct {
	wanted   uint32        // the vehicle that it walks to
	lookAt   time.Duration // for one
	askAt    time.Duration // for a seat, or to leave it
	summonAt time.Duration

	car                   car
	course, pace          float64 // the yaw and the speed that it wants
	whim                  float64 // the turn that it fancies
	decideAt, whimEnds    time.Duration
	reverseEnds, tripEnds time.Duration
	checkAt               time.Duration
	checkFrom             vec.V
}

// findVehicle walks to the nearest free vehicle and gets in.
func (b *Bot) findVehicle() {
	d := &b.drive
	if d.wanted != 0 && !b.journey.active {
		b.shun(d.wanted)
		d.wanted = 0
	}
	if b.now >= d.lookAt {
		d.lookAt = b.now + time.Second
		v := b.freeVehicle()
		if v.ID != 0 && v.ID != d.wanted {
			b.goTo(v.Pose.Position)
		}
		if d.wanted = v.ID; v.ID != 0 || d.summonAt == 0 {
			d.summonAt = b.after(2, 10)
		} else if b.now >= d.summonAt {
			d.summonAt = b.after(30, 40)
			b.game.Command(carCommand)
		}
	}
	if d.wanted == 0 {
		b.wander()
		return
	}
	b.walk(b.heading(), sprintSpeed)
	if b.now >= d.askAt && b.game.Board(d.wanted, 0) {
		d.askAt = b.now + time.Second
	}
}

func (b *Bot) freeVehicle() (free client.Vehicle) {
	driven := map[uint32]bool{}
	for other := range b.game.Others() {
		if other.Vehicle != 0 {
			driven[other.Vehicle] = true
		}
	}
	nearest := vehicleRange
	for v := range b.game.Vehicles() {
		distance := vec.Distance(v.Pose.Position, b.walker.pose.Position)
		if v.ID == b.drive.wanted {
			distance /= 2
		}
		if distance < nearest && v.Health > v.Model.Health/4 && !v.Locked && !driven[v.ID] && !b.shuns(v.ID) {
			free, nearest = v, distance
		}
	}
	return free
}

// takeSeat begins a trip, if the player has been put in a vehicle.
func (b *Bot) takeSeat() {
	v, _ := b.game.Vehicle(b.self.Vehicle)
	b.drive = driver{
		car: car{pose: v.Pose}, course: v.Pose.Yaw, lookAt: b.after(0, 1),
		tripEnds: b.after(40, 90), checkAt: b.now + stuckSpan, checkFrom: v.Pose.Position,
	}
}

// ride drives, or sits as a passenger, until the trip ends.
func (b *Bot) ride() {
	d := &b.drive
	v, known := b.game.Vehicle(b.self.Vehicle)
	if !known {
		return
	}
	if d.car.model == nil { // the vehicle may have come into view after the seat was given
		d.car = car{pose: v.Pose}
	}
	d.car.model = v.Model
	if b.now >= d.checkAt {
		if vec.Distance(d.checkFrom, v.Pose.Position) < stuckRange {
			d.tripEnds = b.now
		}
		d.checkAt, d.checkFrom = b.now+stuckSpan, v.Pose.Position
	}
	ending := b.now >= d.tripEnds || v.Health <= v.Model.Health/5
	if b.self.Seat == 0 {
		b.steer(ending)
	} else {
		b.game.Move(client.Pose{Yaw: v.Pose.Yaw})
	}
	if ending && d.car.speed == 0 && !d.car.airborne && b.now >= d.askAt {
		d.askAt = b.now + time.Second
		b.shun(v.ID)
		b.game.Alight(b.doorstep(v))
	}
}

// doorstep returns a free place beside a vehicle, or failing that its roof.
func (b *Bot) doorstep(v client.Vehicle) vec.V {
	x, y := v.Model.Size[0]/2+hazardGap, v.Model.Size[1]/2+hazardGap
	for _, side := range []vec.V{{-x, 0}, {x, 0}, {0, -y}, {0, y}} {
		spot := vec.Along(v.Pose.Position, vec.Orient(side, v.Pose.Yaw, 0, 0), 1)
		if ground, found := b.terrain.underfoot(spot); found && v.Reaches(ground.at) && !b.terrain.walled(v.Pose.Position, spot) {
			return ground.at
		}
	}
	return vec.Raise(v.Pose.Position, min(v.Model.Size[2], v.Model.Size[1]/2+2))
}

func (b *Bot) steer(stopping bool) {
	d, c := &b.drive, &b.drive.car
	if b.now >= d.decideAt {
		d.decideAt = b.now + decideInterval
		b.chooseCourse()
	}
	wheel, pace := 1.5*vec.Turn(c.pose.Yaw, d.course), d.pace
	switch {
	case stopping:
		pace = 0
	case b.now < d.reverseEnds:
		wheel, pace = -math.Copysign(1, d.whim), -min(reverseSpeed, c.model.MaxSpeed)
	}
	if knock, met := c.advance(b.terrain, b.game.Vehicles(), b.self.Vehicle, wheel, pace, b.seconds); met {
		b.game.Crash(knock.speed, knock.vehicle)
		c.nudge(b.terrain, math.Copysign(0.1, vec.Turn(c.pose.Yaw, d.course)))
		if d.reverseEnds = 0; pace >= 0 {
			b.reverse()
		}
	}
	b.game.Drive(c.pose)
}

// reverse backs away, swinging the nose the way of the whim, which then lasts through the turn.
func (b *Bot) reverse() {
	d := &b.drive
	d.reverseEnds, d.whim, d.whimEnds = b.after(1, 1.8), math.Copysign(1, d.whim), b.after(5, 6)
}

// chooseCourse feels ahead in a fan, and takes the way that is open, on a road and near to straight on.
func (b *Bot) chooseCourse() {
	d, c := &b.drive, &b.drive.car
	if b.now >= d.whimEnds {
		d.whim, d.whimEnds = b.between(-1, 1), b.after(4, 10)
	}
	reach := c.model.Size[1]/2 + 12 + max(0, c.speed)*1.2
	traffic := b.traffic(reach)
	var ahead, chosen outlook
	best := math.Inf(-1)
	for _, turn := range []float64{0, -0.12, 0.12, -0.35, 0.35, -0.75, 0.75, -1.3, 1.3} {
		o := c.look(b.terrain, traffic, c.pose.Yaw+turn, reach)
		if turn == 0 {
			ahead = o
		}
		merit := o.free/reach + 0.5*o.road - (0.12+c.speed/60)*math.Abs(turn) + 0.1*d.whim*turn
		if merit > best {
			best, chosen, d.course = merit, o, c.pose.Yaw+turn
		}
	}
	room := min(chosen.free, 2*ahead.free) - c.model.Size[1]/2 - 1.5
	limit := min(0.9*c.model.MaxSpeed, offRoadSpeed+(roadSpeed-offRoadSpeed)*chosen.road)
	d.pace = min(limit/(1+2*math.Abs(vec.Turn(c.pose.Yaw, d.course))), math.Sqrt(braking*max(0, room)/2))
	c.pose.Horn = ahead.blockedByPlayer && ahead.free < reach/2
	if (d.pace < 1 || ahead.free < c.model.Size[1]/2+0.5) && math.Abs(c.speed) < 1 && b.now >= d.reverseEnds {
		b.reverse()
	}
}

// traffic returns the vehicles and the players on foot within reach, as circles.
func (b *Bot) traffic(reach float64) (near []circle) {
	note := func(c circle) {
		if from := b.drive.car.pose.Position; vec.Distance(c.centre, from) < reach+c.radius && math.Abs(c.centre[2]-from[2]) < 3 {
			near = append(near, c)
		}
	}
	for v := range b.game.Vehicles() {
		if size := v.Model.Size; v.ID != b.self.Vehicle {
			for _, end := range []float64{-1, 0, 1} {
				note(circle{centre: vec.Along(v.Pose.Position, vec.Heading(v.Pose.Yaw, 0), end*(size[1]-size[0])/2), radius: size[0] * 0.6})
			}
		}
	}
	for other := range b.game.Others() {
		if !other.Dead && other.Vehicle == 0 {
			note(circle{other.Pose.Position, 1, true})
		}
	}
	return near
}
