package games

import "math"

// BodyRadius is the room that a player on foot needs, in metres.
const BodyRadius = 0.5

// Spot is where a player is put. Yaw is in radians, anticlockwise from +Y.
type Spot struct {
	Position [3]float64
	Yaw      float64
}

// Terrain is the map as rules may ask about it. A map may have no geometry at all.
type Terrain interface {
	// Ground returns the solid surface that lies from a little above a point to a depth below it.
	Ground(near [3]float64, depth float64) ([3]float64, bool)
	// Clear reports whether a body of some radius can pass between two points of the ground, or stand at one.
	Clear(from, to [3]float64, radius float64) bool
	// SpawnPoints returns the map's own, in its order.
	SpawnPoints() []Spot
}

// Foot returns the ground at the middle of a cylinder. Where there is none, it returns the middle and false.
func (c Cylinder) Foot(t Terrain) ([3]float64, bool) {
	const least, most = 4, 30
	if ground, ok := t.Ground(c.Center, min(c.HalfZ+least, most)); ok {
		return ground, true
	}
	return c.Center, false
}

// Around returns some spots at a distance from a cylinder's middle, facing it. One that would be in or behind a wall,
// or off the ground, comes nearer.
func (c Cylinder) Around(t Terrain, distance float64, count int) []Spot {
	const tries, drop = 8, 3
	middle, grounded := c.Foot(t)
	spots := make([]Spot, count)
	for i := range spots {
		yaw := 2 * math.Pi * float64(i) / float64(count)
		spots[i] = Spot{middle, yaw}
		for try := range tries {
			at, ok := Offset(spots[i], 0, -distance*float64(tries-try)/tries), true
			if grounded {
				at, ok = t.Ground(at, drop)
			}
			if ok && t.Clear(middle, at, BodyRadius) {
				spots[i].Position = at
				break
			}
		}
	}
	return spots
}

// Offset returns the point that lies to the right of a spot and ahead of it.
func Offset(s Spot, right, ahead float64) [3]float64 {
	sin, cos := math.Sincos(s.Yaw)
	return [3]float64{s.Position[0] + right*cos - ahead*sin, s.Position[1] + right*sin + ahead*cos, s.Position[2]}
}

// Heading returns the yaw that faces from one point to another.
func Heading(from, to [3]float64) float64 { return math.Atan2(from[0]-to[0], to[1]-from[1]) }

// Distance returns how far apart two points are, seen from above.
func Distance(a, b [3]float64) float64 { return math.Hypot(a[0]-b[0], a[1]-b[1]) }
