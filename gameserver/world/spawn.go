package world

import (
	"math"
	"math/rand/v2"
)

// spawnClearance is the distance from every other player at which a spawn point counts as free.
const spawnClearance = 2.0

// PickSpawn chooses a point for p: any free one at random or, when all are taken, the one with the most room.
// There must be at least one point.
func (w *World) PickSpawn(p *Player, points []Pose, random *rand.Rand) Pose {
	best, bestRoom := points[0], -1.0
	for _, i := range random.Perm(len(points)) {
		room := math.Inf(1)
		for _, other := range w.players {
			if other != p && other.Alive() && other.Scope == p.Scope {
				room = min(room, other.Pose.Position.DistanceSquared(points[i].Position))
			}
		}
		if room >= spawnClearance*spawnClearance {
			return points[i]
		}
		if room > bestRoom {
			best, bestRoom = points[i], room
		}
	}
	return best
}
