package games

import "math"

// Cylinder is an upright volume. Lengths are metres, and Z is up.
type Cylinder struct {
	Center [3]float64 `json:"center"`
	Radius float64    `json:"radius"`
	HalfZ  float64    `json:"half_z"`
}

// Contains reports whether a point is inside the cylinder or on it.
func (c Cylinder) Contains(p [3]float64) bool {
	_, inside := c.Entry(p, p)
	return inside
}

// ForFeet returns the cylinder in which a player's feet are while its body reaches into this one.
func (c Cylinder) ForFeet() Cylinder {
	const bodyHeight = 1.8
	c.Center[2] -= bodyHeight / 2
	c.HalfZ += bodyHeight / 2
	return c
}

// Entry returns the share of the way along a segment at which it first is in the cylinder: 0 when it starts there.
func (c Cylinder) Entry(from, to [3]float64) (share float64, meets bool) {
	x, y, z := from[0]-c.Center[0], from[1]-c.Center[1], from[2]-c.Center[2]
	dx, dy, dz := to[0]-from[0], to[1]-from[1], to[2]-from[2]
	first, last := 0.0, 1.0
	if dz != 0 {
		low, high := (-c.HalfZ-z)/dz, (c.HalfZ-z)/dz
		first, last = max(first, min(low, high)), min(last, max(low, high))
	} else if math.Abs(z) > c.HalfZ {
		return 0, false
	}
	// Seen from above, the segment is inside where a·t² + 2b·t + outside is not above 0.
	a, b, outside := dx*dx+dy*dy, x*dx+y*dy, x*x+y*y-c.Radius*c.Radius
	if a == 0 {
		return first, outside <= 0 && first <= last
	}
	square := b*b - a*outside
	if square < 0 {
		return 0, false
	}
	root := math.Sqrt(square)
	first, last = max(first, (-b-root)/a), min(last, (-b+root)/a)
	return first, first <= last
}

// Value returns the cylinder as it stands in a payload.
func (c Cylinder) Value() map[string]any {
	return map[string]any{"center": []any{c.Center[0], c.Center[1], c.Center[2]}, "radius": c.Radius, "half_z": c.HalfZ}
}
