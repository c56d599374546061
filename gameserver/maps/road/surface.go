package road

import "math"

const (
	// maxSlope is the steepest rise of the road, along it or across: 19°.
	maxSlope = 0.35
	// maxGap is how far a flat slab may stray from the surface, in metres. Two slabs differ by at most twice that.
	maxGap = 0.07
	// cellsInReach is the number of cells that span the surface's reach.
	cellsInReach = 4
)

type cell [2]int

func cellOf(x, y, size float64) cell {
	return cell{int(math.Floor(x / size)), int(math.Floor(y / size))}
}

// surface gives one smooth height for each place near the course: a weighted mean of the course's heights within reach.
// Since all of the road lies on it, laps that repeat and stretches that cross meet on the level.
type surface struct {
	reach float64
	// cells sum the slabs in each square, so that a question costs the same whatever the reach.
	cells map[cell]*mass
}

type mass struct{ x, y, z, count float64 }

// fit returns the surface of least reach, and so closest to the course, on which every slab is drivable.
// There is one: a surface flattens as its reach grows.
func fit(slabs []slab) *surface {
	suspect := 0 // the slab that failed last is likely to fail again
	for reach := 40.0; ; reach *= 1.2 {
		s := &surface{reach: reach, cells: map[cell]*mass{}}
		for _, p := range slabs {
			key := cellOf(p.at[0], p.at[1], reach/cellsInReach)
			m := s.cells[key]
			if m == nil {
				m = &mass{}
				s.cells[key] = m
			}
			*m = mass{m.x + p.at[0], m.y + p.at[1], m.z + p.at[2], m.count + 1}
		}
		good := 0
		for good < len(slabs) && s.suits(slabs[(suspect+good)%len(slabs)]) {
			good++
		}
		if good == len(slabs) {
			return s
		}
		suspect = (suspect + good) % len(slabs)
	}
}

func (s *surface) suits(p slab) bool {
	z, dx, dy := s.at(p.at[0], p.at[1])
	for i := range 8 {
		sin, cos := math.Sincos(float64(i) * math.Pi / 4)
		x, y := cos*bendRadius, sin*bendRadius
		if rim, _, _ := s.at(p.at[0]+x, p.at[1]+y); !(math.Abs(rim-z-dx*x-dy*y) <= maxGap) {
			return false
		}
	}
	return math.Hypot(dx, dy) <= maxSlope
}

// at returns the height at a place within reach of the course, and its rise along X and along Y.
func (s *surface) at(x, y float64) (z, dx, dy float64) {
	var weight, weightX, weightY float64
	middle, square := cellOf(x, y, s.reach/cellsInReach), s.reach*s.reach
	for i := -cellsInReach; i <= cellsInReach; i++ {
		for j := -cellsInReach; j <= cellsInReach; j++ {
			m := s.cells[cell{middle[0] + i, middle[1] + j}]
			if m == nil {
				continue
			}
			offX, offY := x-m.x/m.count, y-m.y/m.count
			near := max(0, 1-(offX*offX+offY*offY)/square)
			w, fall := near*near*near, -6*near*near/square
			weight, weightX, weightY = weight+w*m.count, weightX+fall*offX*m.count, weightY+fall*offY*m.count
			z, dx, dy = z+w*m.z, dx+fall*offX*m.z, dy+fall*offY*m.z
		}
	}
	z /= weight
	return z, (dx - z*weightX) / weight, (dy - z*weightY) / weight
}
