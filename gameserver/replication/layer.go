package replication

import (
	"cmp"
	"slices"

	"dlmp/gameserver/world"
)

// hysteresis is how much farther than the view distance something must go to leave the view again,
// so that what stands at the edge does not flicker.
const hysteresis = 1.1

// fact is the state of one thing, as far as the reliable lane tells of it.
type fact[S comparable] struct {
	id    uint32
	state S
}

// knowledge is what a viewer has been told of one kind of thing, ordered by id.
type knowledge[S comparable] []fact[S]

func (k knowledge[S]) find(id uint32) (int, bool) {
	return slices.BinarySearchFunc(k, id, func(f fact[S], id uint32) int { return cmp.Compare(f.id, id) })
}

// layer is every thing of one kind in a step, in the order of their ids. It keeps its memory between steps.
type layer[S comparable] struct {
	distance float64
	facts    []fact[S]
	spots    []spot
	grid     grid
	near     []int32
	next     knowledge[S]
}

func (l *layer[S]) reset(distance float64) {
	l.distance, l.facts, l.spots = distance, l.facts[:0], l.spots[:0]
	l.grid.reset(distance * hysteresis)
}

func (l *layer[S]) add(id uint32, state S, at spot) {
	l.grid.add(at, len(l.facts))
	l.facts, l.spots = append(l.facts, fact[S]{id, state}), append(l.spots, at)
}

// news is what a viewer does not yet know of something in view.
type news uint8

const (
	unchanged news = iota
	changed
	arrived
)

// update brings a viewer's knowledge up to date. It calls see with the index of each thing in view, and lose with the id
// of each that no longer is. Past mostArrivals, further new things wait for a later step.
func (l *layer[S]) update(viewer *world.Player, known *knowledge[S], mostArrivals int, see func(int32, news), lose func(uint32)) {
	l.near, l.next = l.grid.around(l.near, viewer), l.next[:0]
	// Both the candidates and the known are ordered by id, so one pass compares them.
	rest := *known
	for _, i := range l.near {
		f := &l.facts[i]
		for ; len(rest) > 0 && rest[0].id < f.id; rest = rest[1:] {
			lose(rest[0].id)
		}
		what, reach := arrived, l.distance
		if len(rest) > 0 && rest[0].id == f.id {
			what, reach = changed, reach*hysteresis
		}
		if at := &l.spots[i]; at.only == 0 && viewer.Pose.Position.DistanceSquared(at.position) > reach*reach {
			continue
		}
		if what == changed {
			if rest[0].state == f.state {
				what = unchanged
			}
			rest = rest[1:]
		} else if mostArrivals--; mostArrivals < 0 {
			continue
		}
		l.next = append(l.next, *f)
		see(i, what)
	}
	for _, f := range rest {
		lose(f.id)
	}
	*known = append((*known)[:0], l.next...)
}
