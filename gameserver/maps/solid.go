package maps

import "math"

// minSize keeps the normals of a very thin object usable.
const minSize = 0.001

// bounds is a box along the world's axes.
type bounds struct{ min, max vector }

func (b bounds) with(other bounds) bounds {
	for i := range 3 {
		b.min[i], b.max[i] = min(b.min[i], other.min[i]), max(b.max[i], other.max[i])
	}
	return b
}

func (b *bounds) apart(other bounds) bool {
	return b.min[0] > other.max[0] || b.max[0] < other.min[0] || b.min[1] > other.max[1] || b.max[1] < other.min[1] ||
		b.min[2] > other.max[2] || b.max[2] < other.min[2]
}

// solid is an object where it stands (web/physics/placement.js).
type solid struct {
	bounds
	centre vector
	// toUnit has the object's own axes, each divided by its size: they take an offset from the centre into the unit box.
	toUnit   [3]vector
	faces    []face
	material Material
}

// axes returns the object's own X, Y and Z as directions in the world.
func (o *Object) axes() [3]vector {
	sx, cx := math.Sincos(o.Rotation[0] * math.Pi / 180)
	sy, cy := math.Sincos(o.Rotation[1] * math.Pi / 180)
	sz, cz := math.Sincos(o.Rotation[2] * math.Pi / 180)
	return [3]vector{
		{cz*cy - sz*sx*sy, sz*cy + cz*sx*sy, -cx * sy},
		{-sz * cx, cz * cx, sx},
		{cz*sy + sz*sx*cy, sz*sy - cz*sx*cy, cx * cy},
	}
}

// Reach returns how far the object's box extends from its position along each of the world's axes.
func (o *Object) Reach() [3]float64 { return o.reach(o.axes()) }

func (o *Object) reach(axes [3]vector) (half vector) {
	for i, axis := range axes {
		half = along(half, vector{math.Abs(axis[0]), math.Abs(axis[1]), math.Abs(axis[2])}, max(o.Size[i], minSize)/2)
	}
	return half
}

func place(o *Object) solid {
	s := solid{centre: o.Position, faces: facesOf[o.Shape], material: o.Material}
	if s.faces == nil {
		s.faces = facesOf[ShapeBox]
	}
	axes := o.axes()
	for i, axis := range axes {
		s.toUnit[i] = along(vector{}, axis, 1/max(o.Size[i], minSize))
	}
	half := o.reach(axes)
	s.bounds = bounds{along(o.Position, half, -1), along(o.Position, half, 1)}
	return s
}

// probe is something that moves along a straight path. Faces are pushed out by its extent, which turns
// every question into one about a point.
type probe struct {
	from, path vector
	// margin reaches equally far every way. radius and halfHeight are those of an upright cylinder.
	margin, radius, halfHeight float64
	meetsInvisible             bool
}

// swept returns bounds that hold all that the probe can touch.
func (p *probe) swept() bounds {
	to, margin := along(p.from, p.path, 1), max(p.margin, 0)
	b, reach := bounds{p.from, p.from}.with(bounds{to, to}), vector{p.radius + margin, p.radius + margin, p.halfHeight + margin}
	return bounds{along(b.min, reach, -1), along(b.max, reach, 1)}
}

// span is the part of a path, as fractions of it, that lies behind every face so far.
type span struct {
	enter, leave float64
	// normal is of the face that set enter, at any length.
	normal vector
}

// clip narrows the span by a face that the path starts gap in front of and comes approach nearer to.
// It reports whether this face now sets enter.
func (s *span) clip(gap, approach float64) bool {
	switch {
	case approach > 0 && gap > s.enter*approach:
		s.enter = gap / approach
		return true
	case approach < 0:
		s.leave = min(s.leave, gap/approach)
	case approach == 0 && gap > 0:
		s.leave = math.Inf(-1)
	}
	return false
}

// empty also holds for a span that is not a number.
func (s span) empty() bool { return !(s.leave >= 0 && s.enter <= s.leave) }

// throughBounds returns the part of the path, up to limit, in which the probe touches b.
func (p *probe) throughBounds(b *bounds, limit float64) span {
	s := span{enter: -math.MaxFloat64, leave: limit}
	for i, reach := range (vector{p.radius, p.radius, p.halfHeight}) {
		reach += p.margin
		if s.clip(b.min[i]-reach-p.from[i], p.path[i]) {
			s.normal = vector{}
			s.normal[i] = -1
		}
		if s.clip(p.from[i]-b.max[i]-reach, -p.path[i]) {
			s.normal = vector{}
			s.normal[i] = 1
		}
		if s.empty() {
			break
		}
	}
	return s
}

// through returns the part of the path, up to limit, in which the probe touches o.
// The bounds count as faces: pushed-out faces alone would meet far beyond a sharp edge.
func (p *probe) through(o *solid, limit float64) span {
	s := p.throughBounds(&o.bounds, limit)
	from := along(p.from, o.centre, -1)
	for i := 0; i < len(o.faces) && !s.empty(); i++ {
		f := &o.faces[i]
		n := along(along(along(vector{}, o.toUnit[0], f.normal[0]), o.toUnit[1], f.normal[1]), o.toUnit[2], f.normal[2])
		level := n[0]*n[0] + n[1]*n[1]
		reach := p.margin*math.Sqrt(level+n[2]*n[2]) + p.radius*math.Sqrt(level) + p.halfHeight*math.Abs(n[2])
		if s.clip(dot(n, from)-f.offset-reach, -dot(n, p.path)) {
			s.normal = n
		}
	}
	return s
}
