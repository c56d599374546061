package maps

import (
	"cmp"
	"slices"
)

const (
	// leafSize is the most objects that a node holds without being split.
	leafSize = 4
	// shortPath is the length, in metres, up to which the bounds of a path are a close enough stand-in for it.
	shortPath = 16
)

// Solids answers questions about the solid objects of a map. It never changes, so any goroutine may ask.
// A nil Solids is an empty map. A question costs about the logarithm of the number of objects, plus the
// number whose bounds the path crosses.
type Solids struct {
	objects []solid
	// nodes is a tree of bounds in depth-first order.
	nodes []node
}

type node struct {
	bounds
	// A leaf holds objects[first:first+count]. Any other node has count 0, and its children follow it.
	first, count int32
	// next is the first node that is not below this one.
	next int32
}

// Hit is where something that moves first touches an object.
type Hit struct {
	// Fraction is how much of the path was free, from 0 to 1.
	Fraction float64
	// Normal points out of the object and has length 1.
	Normal   [3]float64
	Material Material
}

// NewSolids indexes the solid objects of a document, and keeps no reference to it.
func NewSolids(document *Document) *Solids {
	s := &Solids{}
	if document == nil {
		return s
	}
	var objects []*Object
	for i := range document.Objects {
		if document.Objects[i].Solid {
			objects = append(objects, &document.Objects[i])
		}
	}
	if len(objects) > 0 {
		s.objects = make([]solid, 0, len(objects))
		s.index(objects, true)
	}
	return s
}

// index adds a subtree and returns its bounds.
func (s *Solids) index(objects []*Object, bySize bool) bounds {
	at := len(s.nodes)
	s.nodes = append(s.nodes, node{})
	var n node
	if len(objects) > leafSize {
		cut := split(objects, bySize)
		n.bounds = s.index(objects[:cut], !bySize).with(s.index(objects[cut:], !bySize))
	} else {
		n.first, n.count = int32(len(s.objects)), int32(len(objects))
		for _, o := range objects {
			s.objects = append(s.objects, place(o))
		}
		n.bounds = s.objects[n.first].bounds
		for i := range objects {
			n.bounds = n.with(s.objects[int(n.first)+i].bounds)
		}
	}
	n.next = int32(len(s.nodes))
	s.nodes[at] = n
	return n.bounds
}

// split reorders objects into two groups, and returns the size of the first. They are groups of neighbours, neither
// under an eighth of all. With bySize, objects larger than the whole group is wide are set apart instead,
// since each would swell every node above it. That is allowed at every other level, which keeps the tree shallow.
func split(objects []*Object, bySize bool) int {
	centres := bounds{objects[0].Position, objects[0].Position}
	for _, o := range objects {
		centres = centres.with(bounds{o.Position, o.Position})
	}
	extent := along(centres.max, centres.min, -1)
	axis := max(0, slices.Index(extent[:], slices.Max(extent[:])))
	if bySize {
		if cut := partition(objects, func(o *Object) bool { return slices.Max(o.Size[:]) > extent[axis] }); cut > 0 && cut < len(objects) {
			return cut
		}
	}
	middle := centres.min[axis] + extent[axis]/2
	if cut := partition(objects, func(o *Object) bool { return o.Position[axis] < middle }); min(cut, len(objects)-cut) > len(objects)/8 {
		return cut
	}
	slices.SortFunc(objects, func(a, b *Object) int { return cmp.Compare(a.Position[axis], b.Position[axis]) })
	return len(objects) / 2
}

// partition moves the chosen objects to the front, and counts them.
func partition(objects []*Object, chosen func(*Object) bool) (count int) {
	for i, o := range objects {
		if chosen(o) {
			objects[count], objects[i] = o, objects[count]
			count++
		}
	}
	return count
}

// Lowest returns the height of the underside of the lowest solid object's box, and false if there is none.
func (s *Solids) Lowest() (z float64, ok bool) {
	if s == nil || len(s.nodes) == 0 {
		return 0, false
	}
	return s.nodes[0].min[2], true
}

// Obstructed reports whether any part of a segment lies in an object that stops shots: one that is solid and not
// invisible. Each face is first moved outwards by margin. A negative margin moves them inwards, so that an object
// thinner than twice the margin obstructs nothing.
func (s *Solids) Obstructed(from, to [3]float64, margin float64) bool {
	_, met := s.search(&probe{from: from, path: along(to, from, -1), margin: margin}, true)
	return met
}

// Cast finds where a ray first enters an object that stops shots. An object that it starts in does not count.
func (s *Solids) Cast(from, to [3]float64) (Hit, bool) {
	return s.search(&probe{from: from, path: along(to, from, -1)}, false)
}

// Sweep finds where an upright cylinder, moved by its centre, first touches a solid object, visible or not.
// An object that it starts in does not count. Round a sharp edge it may stop early, but never late.
func (s *Solids) Sweep(from, to [3]float64, radius, halfHeight float64) (Hit, bool) {
	return s.search(&probe{from: from, path: along(to, from, -1), radius: radius, halfHeight: halfHeight, meetsInvisible: true}, false)
}

// search finds the first entry into an object, or with anyTouch only whether the probe is ever in one.
func (s *Solids) search(p *probe, anyTouch bool) (Hit, bool) {
	if s == nil {
		return Hit{}, false
	}
	first, found := Hit{Fraction: 1}, false
	swept, long := p.swept(), dot(p.path, p.path) > shortPath*shortPath
	for at := int32(0); int(at) < len(s.nodes); {
		n := &s.nodes[at]
		if n.apart(swept) || long && p.throughBounds(&n.bounds, first.Fraction).empty() {
			at = n.next
			continue
		}
		at++
		for i := n.first; i < n.first+n.count; i++ {
			o := &s.objects[i]
			if o.apart(swept) || o.material == MaterialInvisible && !p.meetsInvisible {
				continue
			}
			switch within := p.through(o, first.Fraction); {
			case within.empty():
			case anyTouch:
				return Hit{}, true
			case within.enter >= 0:
				first, found = Hit{within.enter, resized(within.normal, 1), o.material}, true
			}
		}
	}
	return first, found
}
