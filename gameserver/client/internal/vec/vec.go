// Package vec is the arithmetic of points and headings that the client and the bots share. It imports nothing of ours.
package vec

import "math"

// V is a point or a direction, with Z up.
type V = [3]float64

// Along returns a + b*times.
func Along(a, b V, times float64) V {
	return V{a[0] + b[0]*times, a[1] + b[1]*times, a[2] + b[2]*times}
}

// Sub returns a - b.
func Sub(a, b V) V { return V{a[0] - b[0], a[1] - b[1], a[2] - b[2]} }

// Mix returns the point that is a share of the way from a to b.
func Mix(a, b V, share float64) V { return Along(a, Sub(b, a), share) }

// Raise returns a, higher by some metres.
func Raise(a V, by float64) V { return V{a[0], a[1], a[2] + by} }

// Level returns a without its height.
func Level(a V) V { return V{a[0], a[1], 0} }

// Dot returns the scalar product.
func Dot(a, b V) float64 { return a[0]*b[0] + a[1]*b[1] + a[2]*b[2] }

// Length returns how long a is.
func Length(a V) float64 { return math.Sqrt(Dot(a, a)) }

// Distance returns how far apart two points are.
func Distance(a, b V) float64 { return Length(Sub(a, b)) }

// LevelDistance returns how far apart two points are, seen from above.
func LevelDistance(a, b V) float64 { return Length(Level(Sub(a, b))) }

// Resize returns a at another length, or zero if it has none.
func Resize(a V, length float64) V {
	if now := Length(a); now > 0 {
		return Along(V{}, a, length/now)
	}
	return V{}
}

// Heading returns the direction of a yaw and a pitch. Yaw 0 faces +Y and grows anticlockwise; pitch grows upwards.
func Heading(yaw, pitch float64) V { return Orient(V{0, 1, 0}, yaw, pitch, 0) }

// Angles is the reverse of [Heading].
func Angles(a V) (yaw, pitch float64) {
	return math.Atan2(-a[0], a[1]), math.Atan2(a[2], Length(Level(a)))
}

// Turn returns the shortest turn from one angle to another.
func Turn(from, to float64) float64 {
	turn := to - from
	return turn - 2*math.Pi*math.Round(turn/(2*math.Pi))
}

// Orient turns a by roll about Y, then by pitch about X, then by yaw about Z.
func Orient(a V, yaw, pitch, roll float64) V {
	a[2], a[0] = rotate(a[2], a[0], roll)
	a[1], a[2] = rotate(a[1], a[2], pitch)
	a[0], a[1] = rotate(a[0], a[1], yaw)
	return a
}

// Unorient is the reverse of [Orient].
func Unorient(a V, yaw, pitch, roll float64) V {
	a[0], a[1] = rotate(a[0], a[1], -yaw)
	a[1], a[2] = rotate(a[1], a[2], -pitch)
	a[2], a[0] = rotate(a[2], a[0], -roll)
	return a
}

func rotate(x, y, angle float64) (float64, float64) {
	if angle == 0 {
		return x, y
	}
	sin, cos := math.Sincos(angle)
	return x*cos - y*sin, x*sin + y*cos
}

// Clamp holds x within limit either side of zero.
func Clamp(x, limit float64) float64 { return max(-limit, min(x, limit)) }
