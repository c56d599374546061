package bots

import (
	"container/heap"
	"math"
	"slices"
	"sync"

	"dlmp/gameserver/client/internal/vec"
)

const (
	// A search looks at no more than maxVisits places, and surveys no more than maxSurveys new ones.
	// It then settles for the nearest so far, and the next one gets farther for what this one learned.
	maxVisits, maxSurveys = 3000, 400
	// maxPlaces is how many the atlas keeps before it starts afresh.
	maxPlaces = 200_000
	// haste overrates the distance left, which finds a fair way in far fewer visits than the best would take.
	haste = 1.8
)

// atlas is where a body can walk, on a grid of one metre with any number of storeys. It is surveyed as searches
// need it. Any goroutine may search.
type atlas struct {
	mu       sync.Mutex
	solids   solids
	places   map[[3]int32]*place
	searches int
}

type place struct {
	at       vec.V
	exits    []*place
	surveyed bool

	// These belong to the search that reached it last.
	search   int
	from     *place
	distance float64 // from the start
	left     float64 // in a straight line to the goal
}

// route returns the way towards a goal, ending as near to it as a search got.
func (a *atlas) route(t terrain, from, goal vec.V) []vec.V {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.solids != t.solids || a.places == nil || len(a.places) > maxPlaces {
		a.solids, a.places = t.solids, map[[3]int32]*place{}
	}
	a.searches++
	var open frontier
	reach := func(p, before *place, distance float64) {
		if p != nil && p.search != a.searches {
			p.search, p.from, p.distance, p.left = a.searches, before, distance, vec.Distance(p.at, goal)
			heap.Push(&open, p)
		}
	}
	for _, corner := range []vec.V{{0, 0}, {0, 1}, {1, 0}, {1, 1}} {
		reach(a.walk(t, from, vec.V{math.Floor(from[0]) + corner[0], math.Floor(from[1]) + corner[1]}), nil, 0)
	}
	var best *place
	for visits, surveys := 0, 0; len(open) > 0 && visits < maxVisits && surveys < maxSurveys; visits++ {
		next, _ := heap.Pop(&open).(*place)
		if best == nil || next.left < best.left {
			best = next
		}
		if best.left < 1 {
			break
		}
		if !next.surveyed {
			a.survey(t, next)
			surveys++
		}
		for _, exit := range next.exits {
			reach(exit, next, next.distance+1)
		}
	}
	var way []vec.V
	for p := best; p != nil; p = p.from {
		way = append(way, p.at)
	}
	slices.Reverse(way)
	return way
}

func (a *atlas) survey(t terrain, p *place) {
	p.surveyed = true
	for _, side := range []vec.V{{1, 0}, {0, 1}, {-1, 0}, {0, -1}} {
		if exit := a.walk(t, p.at, vec.Along(p.at, side, 1)); exit != nil {
			p.exits = append(p.exits, exit)
		}
	}
}

// walk returns the place over a point of the grid that a body gets to in a straight line, or nil.
func (a *atlas) walk(t terrain, feet, point vec.V) *place {
	const strides = 2 // so that each takes one step of a stair
	path := vec.Along(vec.V{}, vec.Level(vec.Sub(point, feet)), 1.0/strides)
	for range strides {
		ground, found := t.stride(feet, path)
		if !found || vec.LevelDistance(ground.at, vec.Along(feet, path, 1)) > 0.2 {
			return nil
		}
		feet = ground.at
	}
	key := [3]int32{int32(math.Round(point[0])), int32(math.Round(point[1])), int32(math.Round(feet[2]))}
	if a.places[key] == nil {
		a.places[key] = &place{at: feet}
	}
	return a.places[key]
}

func (p *place) estimate() float64 { return p.distance + haste*p.left }

// frontier is a heap with the lowest estimate first.
type frontier []*place

func (f *frontier) Len() int           { return len(*f) }
func (f *frontier) Less(i, j int) bool { return (*f)[i].estimate() < (*f)[j].estimate() }
func (f *frontier) Swap(i, j int)      { (*f)[i], (*f)[j] = (*f)[j], (*f)[i] }

func (f *frontier) Push(x any) {
	p, _ := x.(*place)
	*f = append(*f, p)
}

func (f *frontier) Pop() any {
	last := (*f)[len(*f)-1]
	*f = (*f)[:len(*f)-1]
	return last
}
