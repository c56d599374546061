package replication

import (
	"math"

	"dlmp/gameserver/world"
)

// cell is a column of one scope.
type cell struct {
	scope world.Scope
	x, y  int32
}

// grid sorts things into columns as wide as the longest sight, so a viewer need look in only nine.
// It keeps its memory between steps.
type grid struct {
	size  float64
	slots map[cell]int32
	// The first len(slots) of these are in use, in the order in which their cells were first filled.
	cells   []cell
	members [][]int32
}

func (g *grid) cellOf(scope world.Scope, position world.Vec) cell {
	return cell{scope: scope, x: int32(math.Floor(position[0] / g.size)), y: int32(math.Floor(position[1] / g.size))}
}

func (g *grid) reset(size float64) {
	if g.size, g.cells = size, g.cells[:0]; g.slots == nil {
		g.slots = map[cell]int32{}
	}
	clear(g.slots)
}

func (g *grid) add(scope world.Scope, position world.Vec, index int32) {
	key := g.cellOf(scope, position)
	slot, found := g.slots[key]
	if !found {
		slot = int32(len(g.cells))
		if g.slots[key], g.cells = slot, append(g.cells, key); len(g.members) < len(g.cells) {
			g.members = append(g.members, nil)
		}
		g.members[slot] = g.members[slot][:0]
	}
	g.members[slot] = append(g.members[slot], index)
}

// around appends all that might be seen from within a cell.
func (g *grid) around(found []int32, centre cell) []int32 {
	for x := centre.x - 1; x <= centre.x+1 && len(g.cells) > 0; x++ {
		for y := centre.y - 1; y <= centre.y+1; y++ {
			if slot, filled := g.slots[cell{centre.scope, x, y}]; filled {
				found = append(found, g.members[slot]...)
			}
		}
	}
	return found
}
