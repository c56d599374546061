package world

import (
	"cmp"
	"math"
	"slices"
	"time"
)

const (
	// declineTime is how long a player who was refused a pickup stands on it before the game mode is asked again.
	declineTime = 500 * time.Millisecond
	// maxSweep is the longest move whose whole path is searched. Of a longer one only the end counts.
	maxSweep = 400.0
)

type declined struct {
	pickup EntityID
	until  time.Duration
}

// touch is a player at a pickup.
type touch struct {
	pickup   *Prop
	player   *Player
	life     LifeID
	epoch    Epoch
	distance float64
}

// tendTouches finds whom the accepted poses have taken into or through a zone or pickup. No client claims a touch.
func (w *World) tendTouches() {
	w.touchable.refresh(&w.props)
	w.touches = w.touches[:0]
	for _, p := range w.players {
		if p.tangible() {
			w.sweep(p)
		}
	}
	slices.SortStableFunc(w.touches, func(a, b touch) int { return cmp.Compare(a.distance, b.distance) })
	for _, t := range w.touches {
		w.offer(t)
	}
	clear(w.touches)
}

func (w *World) sweep(p *Player) {
	from, to := p.swept, p.Pose.Position
	if p.swept = to; from.levelDistance(to) > maxSweep {
		from = to
	}
	reach := bodyRadius
	if p.Vehicle != nil {
		reach = p.Vehicle.Model.Size[0] / 2
	}
	var left []*Prop // the move starts in these, and does not enter them
	p.zones = slices.DeleteFunc(p.zones, func(zone *Prop) bool {
		if zone.holds(to, 0) {
			return false
		}
		left = append(left, zone)
		w.around.Happened(ZoneLeft(zone.contact(p)))
		return true
	})
	for _, prop := range w.touchable.near(p.Scope, from, to, reach) {
		switch {
		case prop.Kind == Zone && !slices.Contains(p.zones, prop) && !slices.Contains(left, prop) && prop.crossed(from, to, 0):
			p.zones = append(p.zones, prop)
			w.around.Happened(ZoneEntered(prop.contact(p)))
		case prop.Kind == Pickup && !prop.Taken && prop.crossed(from, to, reach):
			w.touches = append(w.touches, touch{prop, p, p.Life, p.Epoch, prop.Position.distance(to)})
		}
	}
}

// offer gives a pickup to the nearest player whom the game mode allows it.
func (w *World) offer(t touch) {
	p, pickup := t.player, t.pickup
	possible := func() bool {
		return !pickup.Taken && !pickup.gone && p.in(t.life) && p.Epoch == t.epoch && p.Scope == pickup.Scope
	}
	p.declined = slices.DeleteFunc(p.declined, func(d declined) bool { return d.until <= w.now })
	if !possible() || slices.ContainsFunc(p.declined, func(d declined) bool { return d.pickup == pickup.ID }) {
		return
	}
	if !w.around.Allow(PickupProposed(pickup.contact(p))) {
		p.declined = append(p.declined, declined{pickup.ID, w.now + declineTime})
	} else if possible() {
		pickup.Taken, pickup.due = true, w.now+pickup.Respawn
		w.around.Happened(PickupTaken(pickup.contact(p)))
	}
}

func (w *World) leaveZones(p *Player) {
	for _, zone := range p.zones {
		w.around.Happened(ZoneLeft(zone.contact(p)))
	}
	p.zones = nil
}

// holds reports whether a body that stands on feet overlaps the prop in height, with its middle within reach of it.
func (prop *Prop) holds(feet Vec, reach float64) bool {
	up := feet[2] - prop.Position[2]
	return feet.levelDistance(prop.Position) <= prop.Radius+reach && up >= -bodyHeight && up <= prop.Height
}

// crossed is holds for any point of a move.
func (prop *Prop) crossed(from, to Vec, reach float64) bool {
	// Cut the move to the heights at which the body overlaps the prop. What is left holds it where it is nearest the axis, or nowhere.
	if rise := to[2] - from[2]; rise != 0 {
		low, high := (prop.Position[2]-bodyHeight-from[2])/rise, (prop.Position[2]+prop.Height-from[2])/rise
		first, last := max(min(low, high), 0), min(max(low, high), 1)
		from, to = from.towards(to, first), from.towards(to, last)
		return first <= last && prop.Position.flat().distanceToSegment(from.flat(), to.flat()) <= prop.Radius+reach
	}
	return prop.holds(from.towards(to, prop.Position.flat().shareAlong(from.flat(), to.flat())), reach)
}

// index finds the pickups and zones near a move. They never move, so it is rebuilt only when one comes or goes.
type index struct {
	stale bool
	cells map[cell][]*Prop
	wide  []*Prop // those that would fill many cells
	found []*Prop
}

type cell struct {
	scope Scope
	x, y  int32
}

const cellSize = 32

// cover calls visit for each cell within reach of the box around two points.
func cover(scope Scope, a, b Vec, reach float64, visit func(cell)) {
	at := func(v float64) int32 { return int32(math.Floor(v / cellSize)) }
	for x := at(min(a[0], b[0]) - reach); x <= at(max(a[0], b[0])+reach); x++ {
		for y := at(min(a[1], b[1]) - reach); y <= at(max(a[1], b[1])+reach); y++ {
			visit(cell{scope, x, y})
		}
	}
}

func (ix *index) refresh(props *roll[*Prop]) {
	if !ix.stale {
		return
	}
	*ix = index{cells: map[cell][]*Prop{}}
	for prop := range props.all {
		if prop.touchable() && prop.Radius > 2*cellSize {
			ix.wide = append(ix.wide, prop)
		} else if prop.touchable() {
			cover(prop.Scope, prop.Position, prop.Position, prop.Radius, func(c cell) { ix.cells[c] = append(ix.cells[c], prop) })
		}
	}
}

// near returns the candidates in the order of their ids. The slice is valid until the next call.
func (ix *index) near(scope Scope, from, to Vec, reach float64) []*Prop {
	ix.found = ix.found[:0]
	for _, prop := range ix.wide {
		if prop.Scope == scope {
			ix.found = append(ix.found, prop)
		}
	}
	cover(scope, from, to, reach, func(c cell) { ix.found = append(ix.found, ix.cells[c]...) })
	slices.SortFunc(ix.found, func(a, b *Prop) int { return cmp.Compare(a.ID, b.ID) })
	return slices.Compact(ix.found)
}
