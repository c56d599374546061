package gameserver

import (
	"math"
	"slices"

	"dlmp/gameserver/protocol"
)

// trailSpan is how many milliseconds of its poses an actor keeps.
const trailSpan = 3000

// trail is where an actor has said it was, oldest first. It shares nothing with the Go client's,
// which is public and counts in float64 and unwrapped time.
type trail []waypoint

type waypoint struct {
	time uint32
	feet protocol.Point
	jump bool // it did not walk here
}

func (t *trail) add(w waypoint) {
	for len(*t) > 1 && w.time-(*t)[1].time > trailSpan {
		*t = (*t)[1:]
	}
	*t = append(*t, w)
}

// touches reports whether a point lay at the body at a moment. Across a jump, either side counts.
func (t trail) touches(moment uint32, point protocol.Point) bool {
	next := slices.IndexFunc(t, func(w waypoint) bool { return w.time >= moment })
	if next < 0 {
		return len(t) > 0 && nearBody(t[len(t)-1].feet, point)
	}
	if next == 0 || t[next].time == moment {
		return slices.ContainsFunc(t, func(w waypoint) bool { return w.time == t[next].time && nearBody(w.feet, point) })
	}
	from, to := t[next-1], t[next]
	if to.jump {
		return nearBody(from.feet, point) || nearBody(to.feet, point)
	}
	return nearBody(between(from.feet, to.feet, float64(moment-from.time)/float64(to.time-from.time)), point)
}

func nearBody(feet, p protocol.Point) bool {
	aside := max(math.Hypot(float64(p[0]-feet[0]), float64(p[1]-feet[1]))-protocol.BodyRadius, 0)
	beyond := max(feet[2]-p[2], p[2]-feet[2]-protocol.BodyHeight, 0)
	return math.Hypot(aside, float64(beyond)) <= protocol.HitMargin
}

func between(from, to protocol.Point, share float64) (p protocol.Point) {
	for i := range p {
		p[i] = float32(float64(from[i]) + float64(to[i]-from[i])*share)
	}
	return p
}

func distance(a, b protocol.Point) float64 {
	return math.Hypot(math.Hypot(float64(a[0]-b[0]), float64(a[1]-b[1])), float64(a[2]-b[2]))
}

func raised(p protocol.Point, metres float32) protocol.Point {
	return protocol.Point{p[0], p[1], p[2] + metres}
}

// heading returns the yaw that faces from one point to another.
func heading(from, to protocol.Point) protocol.Angle {
	return protocol.AngleOf(math.Atan2(float64(from[0]-to[0]), float64(to[1]-from[1])))
}

// turned returns where a point in a level vehicle's own axes is in the world.
func turned(pose protocol.VehiclePose, p protocol.Point) protocol.Point {
	sin, cos := math.Sincos(pose.Yaw.Radians())
	x, y := float64(p[0]), float64(p[1])
	return protocol.Point{pose.Position[0] + float32(x*cos-y*sin), pose.Position[1] + float32(x*sin+y*cos), pose.Position[2] + p[2]}
}
