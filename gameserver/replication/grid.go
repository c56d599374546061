package replication

import (
	"math"

	"dlmp/gameserver/world"
)

type cell struct {
	scope world.Scope
	x, y  int32
}

// grid sorts the spawned players into columns as wide as the longest sight, so a viewer need look in only nine.
type grid struct {
	size  float64
	cells map[cell][]int32 // indexes into the world's players
}

func (g *grid) cellOf(p *world.Player) cell {
	return cell{p.Scope, int32(math.Floor(p.Pose.Position[0] / g.size)), int32(math.Floor(p.Pose.Position[1] / g.size))}
}

func (g *grid) fill(players []*world.Player) {
	if g.cells == nil {
		g.cells = map[cell][]int32{}
	}
	for key, members := range g.cells {
		if len(members) == 0 {
			delete(g.cells, key)
		} else {
			g.cells[key] = members[:0]
		}
	}
	for i, p := range players {
		if p.Spawned() {
			key := g.cellOf(p)
			g.cells[key] = append(g.cells[key], int32(i))
		}
	}
}

// around appends every player that p might see, and p itself.
func (g *grid) around(into []int32, p *world.Player) []int32 {
	centre := g.cellOf(p)
	for x := centre.x - 1; x <= centre.x+1; x++ {
		for y := centre.y - 1; y <= centre.y+1; y++ {
			into = append(into, g.cells[cell{centre.scope, x, y}]...)
		}
	}
	return into
}
