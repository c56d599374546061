package bots

import (
	"iter"
	"math"

	"dlmp/gameserver/client"
	"dlmp/gameserver/client/internal/vec"
)

const (
	braking   = 14.0 // m/s²
	maxSteer  = 0.6  // radians
	steerRate = 3.0  // radians a second
	// A car rolls over what is lower than kerb. From there up it is a cylinder of bumperHalf either way, in metres.
	kerb, bumperHalf = 0.4, 0.4
	// drivable is the upward part of the normal of the steepest slope that it climbs.
	drivable = 0.8
)

// car is a vehicle that goes where its front wheels point and never skids.
type car struct {
	model         *client.Model
	pose          client.VehiclePose
	speed, rising float64
	airborne      bool
}

// knock is a collision, with its closing speed.
type knock struct {
	speed   float64
	vehicle uint32
}

type circle struct {
	centre vec.V
	radius float64
	player bool
}

// outlook is what lies in one direction.
type outlook struct {
	free            float64 // metres from the car's middle
	road            float64 // the share of the way that is one
	blockedByPlayer bool
}

// advance drives for some seconds towards an angle of the wheels and a speed. A collision or a brink stops it dead.
func (c *car) advance(t terrain, others iter.Seq[client.Vehicle], own uint32, wheel, pace, seconds float64) (knock, bool) {
	size, next := c.model.Size, c.pose
	wheelbase := max(size[1]*0.6, 1)
	if !c.airborne {
		rate := c.model.Acceleration
		if next.Braking = (pace-c.speed)*c.speed < -c.speed*c.speed/20; next.Braking {
			rate = braking
		}
		c.speed += vec.Clamp(pace-c.speed, rate*seconds)
		held := min(maxSteer, math.Atan2(c.model.Grip*wheelbase, c.speed*c.speed))
		next.Steer += vec.Clamp(vec.Clamp(wheel, held)-next.Steer, steerRate*seconds)
		next.Yaw = vec.Turn(0, next.Yaw+c.speed*math.Tan(next.Steer)/wheelbase*seconds)
	}
	forward := vec.Heading(next.Yaw, 0)
	next.Position = vec.Along(next.Position, forward, c.speed*seconds)

	// The end that leads is a circle as wide as the car.
	lead := math.Copysign(max(0, size[1]-size[0])/2, c.speed)
	from := vec.Along(c.pose.Position, vec.Heading(c.pose.Yaw, c.pose.Pitch), lead)
	to := vec.Along(next.Position, vec.Heading(next.Yaw, next.Pitch), lead)
	k, met := c.collide(t, others, own, from, to)
	underAxle := func(ahead float64) (footing, bool) {
		return t.lower(vec.Raise(vec.Along(next.Position, forward, ahead), 1.5), 1.5+maxDrop, size[0]/3, 0)
	}
	front, frontFound := underAxle(wheelbase / 2)
	back, backFound := underAxle(-wheelbase / 2)
	if brink := !c.airborne && frontFound != backFound && frontFound == (c.speed < 0); met || brink {
		c.speed, c.pose.Steer = 0, next.Steer
		return k, true
	}
	c.pose = next
	c.settle(front, back, frontFound || backFound, wheelbase, seconds)
	return knock{}, false
}

// nudge turns a stopped car a little on the spot, if the map leaves room. That frees one that is wedged at both ends.
func (c *car) nudge(t terrain, turn float64) {
	p, size := c.pose, c.model.Size
	for _, end := range []float64{-1, 1} {
		reach := end * max(0, size[1]-size[0]) / 2
		from, to := vec.Along(p.Position, vec.Heading(p.Yaw, p.Pitch), reach), vec.Along(p.Position, vec.Heading(p.Yaw+turn, p.Pitch), reach)
		if free, _ := c.sweep(t, from, vec.Sub(to, from), size[0]/2); free < 1 {
			return
		}
	}
	c.pose.Yaw += turn
}

// settle lets the car fall until its axles rest on the ground, and tilts it to suit.
func (c *car) settle(front, back footing, found bool, wheelbase, seconds float64) {
	p := &c.pose
	c.rising = max(c.rising-gravity*seconds, -fallSpeed)
	p.Position[2] += c.rising * seconds
	// An axle that hangs over a drop does not pull the other down.
	front.at[2], back.at[2] = max(front.at[2], back.at[2]-wheelbase/2), max(back.at[2], front.at[2]-wheelbase/2)
	ground := (front.at[2] + back.at[2]) / 2
	if c.airborne = !found || p.Position[2] > ground+0.05; c.airborne {
		return
	}
	normal := vec.Unorient(vec.Along(front.normal, back.normal, 1), p.Yaw, 0, 0)
	p.Position[2], p.Pitch, p.Roll = ground, math.Atan2(front.at[2]-back.at[2], wheelbase), math.Atan2(normal[0], normal[2])
	c.rising = c.speed * vec.Clamp(-normal[1]/max(normal[2], drivable), 0.5)
}

func (c *car) collide(t terrain, others iter.Seq[client.Vehicle], own uint32, from, to vec.V) (knock, bool) {
	radius, path := c.model.Size[0]/2, vec.Sub(to, from)
	if free, normal := c.sweep(t, from, vec.Along(path, vec.Resize(path, 0.05), 1), radius); free < 1 {
		return knock{speed: math.Abs(c.speed * vec.Dot(normal, vec.Resize(path, 1)))}, true
	}
	for v := range others {
		if h := hazardOf(v); v.ID != own && vec.Distance(to, h.centre) < radius+v.Model.Size[1] && h.distance(to) < min(radius, h.distance(from)) {
			return knock{math.Abs(c.speed), v.ID}, true
		}
	}
	return knock{}, false
}

// sweep returns the share of a path that is free for a bumper, which rides up slopes.
func (c *car) sweep(t terrain, from, path vec.V, radius float64) (free float64, normal vec.V) {
	centre := vec.Raise(from, kerb+bumperHalf)
	if hit, met := t.solids.Sweep(centre, vec.Along(centre, path, 1), radius, bumperHalf); met && hit.Normal[2] < drivable {
		return hit.Fraction, hit.Normal
	}
	return 1, vec.V{}
}

func (c *car) look(t terrain, traffic []circle, yaw, reach float64) outlook {
	from, forward, half := c.pose.Position, vec.Heading(yaw, 0), c.model.Size[0]/2
	// The wide sweep keeps a distance, but misses a wall that the car is already that near to.
	wide, _ := c.sweep(t, from, vec.Resize(forward, reach), half+0.3)
	narrow, _ := c.sweep(t, from, vec.Resize(forward, reach*wide), half*0.8)
	o := outlook{free: reach * wide * narrow}
	for _, other := range traffic {
		offset := vec.Level(vec.Sub(other.centre, from))
		along := vec.Dot(offset, forward)
		if along > 0 && along-other.radius < o.free && vec.Length(vec.Along(offset, forward, -along)) < other.radius+half {
			o.free, o.blockedByPlayer = max(0, along-other.radius), other.player
		}
	}
	for _, share := range []float64{0.35, 0.8} {
		if distance := share * reach; distance < o.free {
			ground, found := t.floor(vec.Raise(vec.Along(from, forward, distance), 2), 2+maxDrop)
			if !found {
				o.free = distance - 0.35*reach
			} else if ground.road {
				o.road += 0.5
			}
		}
	}
	return o
}
