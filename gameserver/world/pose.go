package world

import (
	"math"

	"dlmp/gameserver/protocol"
)

// Vec is a point in metres, with Z up.
type Vec [3]float64

// DistanceSquared returns the square of the distance to o.
func (v Vec) DistanceSquared(o Vec) float64 {
	x, y, z := v[0]-o[0], v[1]-o[1], v[2]-o[2] // unlike an array, these stay in registers
	return x*x + y*y + z*z
}

func (v Vec) distance(o Vec) float64 { return math.Sqrt(v.DistanceSquared(o)) }
func (v Vec) plus(o Vec) Vec         { return Vec{v[0] + o[0], v[1] + o[1], v[2] + o[2]} }
func (v Vec) minus(o Vec) Vec        { return Vec{v[0] - o[0], v[1] - o[1], v[2] - o[2]} }
func (v Vec) times(f float64) Vec    { return Vec{v[0] * f, v[1] * f, v[2] * f} }
func (v Vec) dot(o Vec) float64      { return v[0]*o[0] + v[1]*o[1] + v[2]*o[2] }
func (v Vec) raised(by float64) Vec  { return Vec{v[0], v[1], v[2] + by} }
func (v Vec) flat() Vec              { return Vec{v[0], v[1], 0} }

func (v Vec) levelDistance(o Vec) float64 {
	x, y := v[0]-o[0], v[1]-o[1]
	return math.Sqrt(x*x + y*y)
}

// towards returns the point that is a share of the way to o.
func (v Vec) towards(o Vec, share float64) Vec { return v.plus(o.minus(v).times(share)) }

// turned returns v turned anticlockwise about Z.
func (v Vec) turned(yaw float64) Vec {
	sin, cos := math.Sincos(yaw)
	return Vec{v[0]*cos - v[1]*sin, v[0]*sin + v[1]*cos, v[2]}
}

// shareAlong returns how far along a segment its nearest point to v is, from 0 to 1.
func (v Vec) shareAlong(from, to Vec) float64 {
	path := to.minus(from)
	if length := path.dot(path); length > 0 {
		return min(max(v.minus(from).dot(path)/length, 0), 1)
	}
	return 0
}

func (v Vec) distanceToSegment(from, to Vec) float64 {
	return v.distance(from.towards(to, v.shareAlong(from, to)))
}

// Pose is where a player's feet are and where it looks, or where the middle of a vehicle's footprint is and how it lies.
// Angles are radians; yaw 0 faces +Y and grows anticlockwise.
type Pose struct {
	Position    Vec
	Yaw, Pitch  float64
	Roll, Steer float64 // of a vehicle
	Flags       uint8   // how clients animate it; the rules read only whether a player is airborne
}

// The size of a player's body, an upright cylinder, in metres.
const (
	bodyRadius   = protocol.BodyRadius
	bodyHeight   = protocol.BodyHeight
	chestHeight  = protocol.MuzzleHeight
	middleHeight = bodyHeight / 2
)

// inBody reports whether a point is within a margin of the body that stands on feet.
func inBody(point, feet Vec, margin float64) bool {
	up := point[2] - feet[2]
	return point.levelDistance(feet) <= bodyRadius+margin && up >= -margin && up <= bodyHeight+margin
}
