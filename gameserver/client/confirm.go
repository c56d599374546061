package client

import (
	"math"
	"slices"
	"time"

	"dlmp/gameserver/client/internal/vec"
	"dlmp/gameserver/protocol"
)

const (
	// trailLength is how far back the poses sent are kept, and maxFootprints how many of them.
	trailLength   = 5 * time.Second
	maxFootprints = 1024
	// wallClearance is left out at both ends of a shot, which may begin or end against a wall.
	wallClearance = 0.1
)

type footprint struct {
	at     time.Duration
	feet   [3]float64
	jumped bool // the server put the player here
}

// trail is where the player has said that it was, oldest first.
type trail []footprint

func (t *trail) add(f footprint) {
	kept := *t
	for len(kept) >= maxFootprints || len(kept) > 1 && kept[1].at < f.at-trailLength {
		kept = kept[1:]
	}
	kept = append(kept, f)
	*t = kept
}

// around returns where the feet were at a moment. Across a jump those are two places.
func (t trail) around(moment time.Duration) (before, after [3]float64) {
	next := slices.IndexFunc(t, func(f footprint) bool { return f.at > moment })
	switch next {
	case -1:
		return t[len(t)-1].feet, t[len(t)-1].feet
	case 0:
		return t[0].feet, t[0].feet
	}
	from, to := t[next-1], t[next]
	if to.jumped {
		return from.feet, to.feet
	}
	feet := vec.Mix(from.feet, to.feet, float64(moment-from.at)/float64(to.at-from.at))
	return feet, feet
}

// confirm answers whether a shot hit the player where it was.
func (g *Game) confirm(m *protocol.Incoming) {
	answer := &protocol.Confirm{ID: m.ID, Life: m.Life}
	g.send(answer)
	if m.Life != g.life.id || len(g.life.trail) == 0 {
		return
	}
	if shooter := g.other(m.Shooter); shooter != nil && g.self.Group != 0 && shooter.status.Group == g.self.Group {
		return
	}
	before, after := g.life.trail.around(g.now + fromMillis(int32(m.Rewind-millis(g.now))))
	for i, wire := range m.Ends {
		end := pointFromWire(wire)
		if min(gapToBody(end, before), gapToBody(end, after)) <= protocol.HitMargin && !g.walled(pointFromWire(m.Origin), end) {
			answer.Hits |= 1 << i
		}
	}
}

func (g *Game) walled(origin, end [3]float64) bool {
	inwards := vec.Resize(vec.Sub(end, origin), wallClearance)
	return vec.Distance(origin, end) > 2*wallClearance && g.solids.Obstructed(vec.Along(origin, inwards, 1), vec.Sub(end, inwards), 0)
}

func gapToBody(point, feet [3]float64) float64 {
	return math.Hypot(max(0, vec.LevelDistance(point, feet)-BodyRadius), max(0, feet[2]-point[2], point[2]-feet[2]-BodyHeight))
}
