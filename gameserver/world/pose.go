package world

// Vec is a point in metres, with Z up.
type Vec [3]float64

// DistanceSquared returns the square of the distance to o.
func (v Vec) DistanceSquared(o Vec) float64 {
	x, y, z := v[0]-o[0], v[1]-o[1], v[2]-o[2]
	return x*x + y*y + z*z
}

// Pose is where a player's feet are and where it looks. Angles are radians; yaw 0 faces +Y and grows anticlockwise.
type Pose struct {
	Position   Vec
	Yaw, Pitch float64
	Flags      uint8 // how clients animate it; the rules do not read them
}
