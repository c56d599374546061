package replication

import (
	"cmp"
	"math/bits"
	"slices"

	"dlmp/gameserver/world"
)

// hysteresis is how much farther than the view distance something must go to leave the view again,
// so that what stands at the edge does not flicker.
const hysteresis = 1.1

// maxArrivals is how many players, how many vehicles and how many props come into a player's view in a step.
// It keeps a crowded place from overflowing the reliable lane, and a crowd that is put in one place from stalling the step.
const maxArrivals = 128

// spot is where something is, and for whom.
type spot struct {
	scope    world.Scope
	position world.Vec
	only     world.PlayerID // the one player who sees it, at any distance; or 0
}

// knowledge is the ids of the things of one kind that a viewer has been told of, in order.
type knowledge []uint32

func (k knowledge) has(id uint32) bool {
	_, found := slices.BinarySearch(k, id)
	return found
}

// news is what a viewer does not yet know of something in view.
type news uint8

const (
	unchanged news = iota
	changed
	arrived
)

// sighting is one of a layer's things as a viewer has it in view.
type sighting struct {
	id       uint32
	index    int32
	distance float32 // squared, and 0 for what only this viewer sees
	news     news
}

// candidate is what a viewer needs to know of a thing to decide whether it sees it.
type candidate struct {
	position world.Vec
	id       uint32
	index    int32
}

// layer is every thing of one kind in a step, in the order of their ids, with the state S that the reliable lane tells of each.
// Every viewer is brought up to date in every step, so what has changed is worked out once for all. It keeps its memory between steps.
type layer[S comparable] struct {
	distance float64
	things   []candidate
	states   []S
	changes  []news
	grid     grid
	private  map[owner][]int32

	// The last step's things, from the one that the next addition is compared with.
	thingsBefore []candidate
	statesBefore []S
	compared     int

	near    []candidate // in order, all that might be seen from the cell in focus
	indexes []int32
	marks   []uint64
	seen    []sighting
	lost    []uint32
}

type owner struct {
	scope  world.Scope
	player world.PlayerID
}

func (l *layer[S]) reset(distance float64) {
	l.things, l.thingsBefore, l.states, l.statesBefore = l.thingsBefore[:0], l.things, l.statesBefore[:0], l.states
	l.distance, l.changes, l.compared = distance, l.changes[:0], 0
	l.grid.reset(distance * hysteresis)
	if l.private == nil {
		l.private = map[owner][]int32{}
	}
	for key, indexes := range l.private {
		if l.private[key] = indexes[:0]; len(indexes) == 0 {
			delete(l.private, key)
		}
	}
}

func (l *layer[S]) add(id uint32, state S, at spot) {
	index, what := int32(len(l.things)), changed
	for l.compared < len(l.thingsBefore) && l.thingsBefore[l.compared].id < id {
		l.compared++
	}
	if l.compared < len(l.thingsBefore) && l.thingsBefore[l.compared].id == id && l.statesBefore[l.compared] == state {
		what = unchanged
	}
	l.things, l.states, l.changes = append(l.things, candidate{at.position, id, index}), append(l.states, state), append(l.changes, what)
	if key := (owner{at.scope, at.only}); at.only != 0 {
		l.private[key] = append(l.private[key], index)
	} else {
		l.grid.add(at.scope, at.position, index)
	}
}

// focus prepares for the viewers in a cell.
func (l *layer[S]) focus(centre cell) {
	if l.indexes, l.near = l.grid.around(l.indexes[:0], centre), l.near[:0]; len(l.indexes) == 0 {
		return
	}
	// A bit for each thing puts them in order several times faster than a sort.
	words := len(l.things)/64 + 1
	l.marks = slices.Grow(l.marks[:0], words)[:words]
	for _, i := range l.indexes {
		l.marks[i/64] |= 1 << (i % 64)
	}
	for w, word := range l.marks {
		for ; word != 0; word &= word - 1 {
			l.near = append(l.near, l.things[w*64+bits.TrailingZeros64(word)])
		}
	}
	clear(l.marks)
}

// blur prepares for the viewers who are nowhere.
func (l *layer[S]) blur() { l.near = l.near[:0] }

// update brings the knowledge of a viewer in the cell in focus up to date. It returns what is in view, in order, and the ids
// of what no longer is, both valid until the next call. Past maxArrivals new things wait for a later step, but for self.
func (l *layer[S]) update(viewer *world.Player, known *knowledge, self uint32) (seen []sighting, lost []uint32) {
	seen, lost = l.withinReach(viewer), l.lost[:0]
	rest, kept, arrivals, near := *known, 0, 0, float32(l.distance*l.distance)
	// Both lists are in order, so one pass compares them.
	for i := range seen {
		s, what := &seen[i], arrived
		for ; len(rest) > 0 && rest[0] < s.id; rest = rest[1:] {
			lost = append(lost, rest[0])
		}
		switch {
		case len(rest) > 0 && rest[0] == s.id:
			what, rest = l.changes[s.index], rest[1:]
		case s.distance <= near && (arrivals < maxArrivals || s.id == self):
			arrivals++
		default:
			continue
		}
		seen[kept] = *s
		seen[kept].news = what
		kept++
	}
	seen, lost = seen[:kept], append(lost, rest...)
	if l.lost = lost; arrivals+len(lost) > 0 {
		*known = slices.Grow((*known)[:0], kept)
		for _, s := range seen {
			*known = append(*known, s.id)
		}
	}
	return seen, lost
}

// withinReach returns, in order, all that a viewer would still see if it knew of it.
func (l *layer[S]) withinReach(viewer *world.Player) []sighting {
	seen, count := slices.Grow(l.seen[:0], len(l.near))[:len(l.near)], 0
	x, y, z, reach := viewer.Pose.Position[0], viewer.Pose.Position[1], viewer.Pose.Position[2], l.grid.size*l.grid.size
	for i := range l.near {
		c := &l.near[i]
		dx, dy, dz := c.position[0]-x, c.position[1]-y, c.position[2]-z
		distance, inside := dx*dx+dy*dy+dz*dz, 0
		if distance <= reach { // written so that it compiles to no branch, which would be guessed wrong a third of the time
			inside = 1
		}
		s := &seen[count]
		s.id, s.index, s.distance = c.id, c.index, float32(distance)
		count += inside
	}
	if l.seen = seen[:count]; len(l.private) > 0 && viewer.Spawned() {
		for _, i := range l.private[owner{viewer.Scope, viewer.ID}] {
			l.seen = append(l.seen, sighting{id: l.things[i].id, index: i})
		}
		if len(l.seen) > count {
			slices.SortFunc(l.seen, func(a, b sighting) int { return cmp.Compare(a.id, b.id) })
		}
	}
	return l.seen
}
