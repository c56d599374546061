package replication

import (
	"math"
	"slices"

	"dlmp/gameserver/world"
)

// spot is where something is, and for whom.
type spot struct {
	scope    world.Scope
	position world.Vec
	only     world.PlayerID // the one player who sees it, at any distance; or 0
}

type cell struct {
	scope world.Scope
	x, y  int32
	only  world.PlayerID
}

// grid sorts things into columns as wide as the longest sight, so a viewer need look in only nine.
type grid struct {
	size  float64
	cells map[cell][]int32
}

func (g *grid) cellOf(s spot) cell {
	if s.only != 0 {
		return cell{scope: s.scope, only: s.only}
	}
	return cell{scope: s.scope, x: int32(math.Floor(s.position[0] / g.size)), y: int32(math.Floor(s.position[1] / g.size))}
}

func (g *grid) reset(size float64) {
	if g.size = size; g.cells == nil {
		g.cells = map[cell][]int32{}
	}
	for key, members := range g.cells {
		if len(members) == 0 {
			delete(g.cells, key)
		} else {
			g.cells[key] = members[:0]
		}
	}
}

func (g *grid) add(s spot, index int) {
	key := g.cellOf(s)
	g.cells[key] = append(g.cells[key], int32(index))
}

// around returns, in order, the index of everything that p might see.
func (g *grid) around(scratch []int32, p *world.Player) []int32 {
	found := scratch[:0]
	if !p.Spawned() || len(g.cells) == 0 {
		return found
	}
	centre := g.cellOf(spot{scope: p.Scope, position: p.Pose.Position})
	for x := centre.x - 1; x <= centre.x+1; x++ {
		for y := centre.y - 1; y <= centre.y+1; y++ {
			found = append(found, g.cells[cell{scope: p.Scope, x: x, y: y}]...)
		}
	}
	found = append(found, g.cells[cell{scope: p.Scope, only: p.ID}]...)
	slices.Sort(found)
	return found
}
