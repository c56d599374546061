package road

import "math"

// Lengths in metres.
const (
	halfWidth  = 7
	slabLength = 8
	// bendRadius is of the disc at each end of a stretch. No point of any slab is further from its middle.
	bendRadius = 9
	// railLength is the shortest piece of rail.
	railLength = 2
)

// MaxSlabs bounds a road, at about 160 km. With its rails that stays within a map's size.
const MaxSlabs = 20_000

type point = [3]float64

// slab is a flat piece of road: a rectangle along a heading or, with no length, a disc. Its height is the course's own.
type slab struct {
	at      point
	heading [2]float64
	length  float64
}

// plan is the road seen from above.
type plan struct {
	slabs []slab
	// laid has each stretch, so that a lap which repeats exactly is paved once.
	laid map[[2]point]bool
	near map[cell][]slab
}

func (p *plan) full() bool { return len(p.slabs) > MaxSlabs }

func (p *plan) add(s slab) {
	p.slabs = append(p.slabs, s)
	key := cellOf(s.at[0], s.at[1], bendRadius)
	p.near[key] = append(p.near[key], s)
}

// join paves a straight stretch with a disc at each end.
func (p *plan) join(from, to point) {
	for _, end := range []point{from, to} {
		// One disc serves ends that all but coincide, which bounds how many can overlap.
		spot := point{math.Round(end[0] * 2), math.Round(end[1] * 2), math.Inf(1)}
		if key := [2]point{spot, spot}; !p.laid[key] {
			p.laid[key] = true
			p.add(slab{at: end, heading: [2]float64{0, 1}})
		}
	}
	length := distance(from, to)
	if p.laid[[2]point{from, to}] || length < 1 {
		return
	}
	p.laid[[2]point{from, to}], p.laid[[2]point{to, from}] = true, true
	count := math.Ceil(length / slabLength)
	for i := 0.0; i < count && !p.full(); i++ {
		p.add(slab{between(from, to, (i+0.5)/count), headingOf(from, to), length / count})
	}
}

// covers reports whether a place is on the road, by more than a rail's thickness.
func (p *plan) covers(x, y float64) bool {
	const inset = 0.3
	middle := cellOf(x, y, bendRadius)
	// The place's own cell comes first: where slabs are many, it ends the search.
	for _, step := range []cell{{0, 0}, {1, 0}, {-1, 0}, {0, 1}, {0, -1}, {1, 1}, {1, -1}, {-1, 1}, {-1, -1}} {
		for _, s := range p.near[cell{middle[0] + step[0], middle[1] + step[1]}] {
			dx, dy := x-s.at[0], y-s.at[1]
			along, across := dx*s.heading[0]+dy*s.heading[1], dx*s.heading[1]-dy*s.heading[0]
			if s.length == 0 && dx*dx+dy*dy < (bendRadius-2*inset)*(bendRadius-2*inset) ||
				s.length > 0 && math.Abs(along) <= s.length/2+1e-6 && math.Abs(across) < halfWidth-inset {
				return true
			}
		}
	}
	return false
}

// rails returns the parts of a slab's edge that are an edge of the whole road.
func (p *plan) rails(s slab) (rails [][2]point) {
	for _, side := range s.sides() {
		count, first := math.Ceil(distance(side[0], side[1])/railLength), 0.0
		for i := 0.0; i <= count; i++ {
			if middle := between(side[0], side[1], (i+0.5)/count); i < count && !p.covers(middle[0], middle[1]) {
				continue
			}
			if i > first {
				rails = append(rails, [2]point{between(side[0], side[1], first/count), between(side[0], side[1], i/count)})
			}
			first = i + 1
		}
	}
	return rails
}

func (s slab) sides() (sides [][2]point) {
	at := func(across, along float64) point {
		return point{s.at[0] + s.heading[1]*across + s.heading[0]*along, s.at[1] - s.heading[0]*across + s.heading[1]*along}
	}
	if s.length > 0 {
		return [][2]point{{at(-halfWidth, -s.length/2), at(-halfWidth, s.length/2)}, {at(halfWidth, -s.length/2), at(halfWidth, s.length/2)}}
	}
	const corners = 16 // of a cylinder
	corner := func(i int) point {
		sin, cos := math.Sincos(2 * math.Pi * float64(i) / corners)
		return at(cos*bendRadius, sin*bendRadius)
	}
	for i := range corners {
		sides = append(sides, [2]point{corner(i), corner(i + 1)})
	}
	return sides
}

// distance is as seen from above.
func distance(a, b point) float64 { return math.Hypot(b[0]-a[0], b[1]-a[1]) }

// headingOf is +Y for two points that coincide.
func headingOf(from, to point) [2]float64 {
	if d := distance(from, to); d > 0 {
		return [2]float64{(to[0] - from[0]) / d, (to[1] - from[1]) / d}
	}
	return [2]float64{0, 1}
}

func between(a, b point, share float64) point {
	return point{a[0] + (b[0]-a[0])*share, a[1] + (b[1]-a[1])*share, a[2] + (b[2]-a[2])*share}
}

// onward returns the point that lies level with from, some metres along a heading.
func onward(from point, heading [2]float64, metres float64) point {
	return point{from[0] + heading[0]*metres, from[1] + heading[1]*metres, from[2]}
}
