package bots

import (
	"dlmp/gameserver/client"
	"dlmp/gameserver/client/internal/vec"
)

// A body has the measures of the browser's (web/physics/motion.js), in metres.
const (
	bodyRadius = 0.34
	bodyHeight = 1.76
	stepHeight = 0.45
	// The torso is the body above what it can step over.
	torsoHalf = (bodyHeight - stepHeight) / 2
	// walkable is the upward part of the normal of the steepest floor.
	walkable = 0.64
	// maxDrop is the most that a bot steps or drives down. It is too little to hurt.
	maxDrop = 4.0
	// skin is the gap that a move leaves, so that rounding never starts the next one inside.
	skin = 0.002
)

// solids is what bots ask of a [client.Solids].
type solids interface {
	Lowest() (z float64, ok bool)
	Obstructed(from, to vec.V, margin float64) bool
	Sweep(from, to vec.V, radius, halfHeight float64) (client.Contact, bool)
}

// terrain is the map as bots meet it. A map with nothing solid is a level floor.
type terrain struct {
	solids solids
	empty  bool
	level  float64
}

func terrainOf(solids solids, level float64) terrain {
	_, filled := solids.Lowest()
	return terrain{solids, !filled, level}
}

// footing is a place on the ground.
type footing struct {
	at, normal vec.V
	road       bool
}

// floor finds the ground within some metres below a point.
func (t terrain) floor(from vec.V, depth float64) (footing, bool) { return t.lower(from, depth, 0, 0) }

// lower finds where an upright cylinder comes to rest, given the middle of its base.
func (t terrain) lower(base vec.V, depth, radius, halfHeight float64) (footing, bool) {
	if t.empty {
		return footing{at: vec.V{base[0], base[1], t.level}, normal: vec.V{0, 0, 1}}, true
	}
	centre := vec.Raise(base, halfHeight)
	hit, met := t.solids.Sweep(centre, vec.Raise(centre, -depth), radius, halfHeight)
	return footing{vec.Raise(base, -depth*hit.Fraction), hit.Normal, hit.Material == "road"}, met
}

// underfoot finds the ground for a body, from a step above its feet to a safe drop below.
func (t terrain) underfoot(feet vec.V) (footing, bool) {
	return t.lower(vec.Raise(feet, stepHeight), stepHeight+maxDrop, bodyRadius, torsoHalf)
}

// sweep moves a body's torso along a path, and returns the share of it that is free.
func (t terrain) sweep(feet, path vec.V) (free float64, normal vec.V) {
	centre := vec.Raise(feet, stepHeight+torsoHalf)
	hit, met := t.solids.Sweep(centre, vec.Along(centre, path, 1), bodyRadius, torsoHalf)
	if !met {
		return 1, vec.V{}
	}
	return max(0, hit.Fraction+skin/vec.Dot(path, hit.Normal)), hit.Normal
}

// stride moves a body along a level path, sliding by walls, and returns the ground where it ends up.
// It fails where that would be too steep to climb or too far down.
func (t terrain) stride(feet, path vec.V) (footing, bool) {
	to := feet
	for range 3 {
		free, normal := t.sweep(to, path)
		if to = vec.Along(to, path, free); free == 1 {
			break
		}
		if normal[2] < walkable {
			normal = vec.Resize(vec.Level(normal), 1)
		}
		path = vec.Along(vec.V{}, vec.Along(path, normal, -vec.Dot(path, normal)), 1-free)
	}
	ground, found := t.underfoot(to)
	return ground, found && (ground.normal[2] >= walkable || ground.at[2] <= feet[2])
}

// walled reports whether a wall stands on the straight way between two places.
func (t terrain) walled(from, to vec.V) bool {
	free, normal := t.sweep(from, vec.Sub(to, from))
	return free < 1 && normal[2] < walkable
}
