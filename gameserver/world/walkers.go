package world

import (
	"cmp"
	"slices"
)

// walkers finds the players on foot who are near a vehicle, without a look at everyone for each vehicle.
// It has them where they were at the first question of a step.
type walkers struct {
	listed bool
	byX    []walker
	found  []*Player
}

type walker struct {
	position Vec
	player   *Player
}

// near returns the candidates in the order of their ids. The slice is valid until the next call.
func (ws *walkers) near(players []*Player, centre Vec, reach float64) []*Player {
	if !ws.listed {
		for _, p := range players {
			if p.Spawned() && p.Vehicle == nil {
				ws.byX = append(ws.byX, walker{p.Pose.Position, p})
			}
		}
		slices.SortFunc(ws.byX, func(a, b walker) int { return cmp.Compare(a.position[0], b.position[0]) })
		ws.listed = true
	}
	ws.found = ws.found[:0]
	i, _ := slices.BinarySearchFunc(ws.byX, centre[0]-reach, func(w walker, x float64) int { return cmp.Compare(w.position[0], x) })
	for ; i < len(ws.byX) && ws.byX[i].position[0] <= centre[0]+reach; i++ {
		if ws.byX[i].position.DistanceSquared(centre) <= reach*reach {
			ws.found = append(ws.found, ws.byX[i].player)
		}
	}
	slices.SortFunc(ws.found, func(a, b *Player) int { return cmp.Compare(a.ID, b.ID) })
	return ws.found
}

func (ws *walkers) forget() {
	clear(ws.byX)
	ws.listed, ws.byX = false, ws.byX[:0]
}
