package race

import (
	"slices"

	"dlmp/gameserver/games"
)

// The measures of a grid, in metres.
const (
	vehicleRadius, vehicleReach = 1.15, 1.6 // a vehicle is three discs: its middle, and one that far ahead and behind
	vehicleColumn, vehicleRow   = 4.4, 7
	footColumn, footRow         = 1.6, 1.6
	rowDrop                     = 3   // by which the ground may fall from one row to the next
	spawnReach                  = 300 // from the start to a spawn point that is part of its grid
	maxRows                     = 32
)

func (r *race) radius() float64 {
	if r.driven {
		return vehicleRadius
	}
	return games.BodyRadius
}

// grid returns a spot for each racer. Where the start has ground, so has each spot. With too little room, racers share spots.
func (r *race) grid(start games.Cylinder, count int) []games.Spot {
	foot, grounded := start.Foot(r.terrain)
	pole := games.Spot{Position: foot, Yaw: r.heading(foot, 0)}
	var spots []games.Spot
	add := func(spot games.Spot) {
		taken := func(other games.Spot) bool { return games.Distance(other.Position, spot.Position) < 2*r.radius() }
		if len(spots) < count && !slices.ContainsFunc(spots, taken) && r.fits(&spot, grounded) {
			spots = append(spots, spot)
		}
	}
	// An imported course starts at the map's first spawn point, and brings its own grid.
	if own := r.terrain.SpawnPoints(); r.driven && len(own) > 0 && games.Distance(own[0].Position, start.Center) < 0.01 {
		for _, spot := range own {
			if games.Distance(spot.Position, foot) < spawnReach {
				add(spot)
			}
		}
	}
	for _, columns := range [][]float64{{-0.5, 0.5}, {0, -1.5, 1.5, -2.5, 2.5}} {
		r.rows(pole, grounded, columns, add)
	}
	if len(spots) == 0 {
		spots = append(spots, pole)
	}
	for i := 0; len(spots) < count; i++ {
		spots = append(spots, spots[i])
	}
	return spots
}

// rows offers the spots of some columns, row by row, back to the first wall or edge.
func (r *race) rows(line games.Spot, grounded bool, columns []float64, offer func(games.Spot)) {
	width, length := footColumn, footRow
	if r.driven {
		width, length = vehicleColumn, vehicleRow
	}
	for range maxRows {
		for _, column := range columns {
			if at := games.Offset(line, column*width, 0); r.terrain.Clear(line.Position, at, games.BodyRadius) {
				offer(games.Spot{Position: at, Yaw: line.Yaw})
			}
		}
		next, ok := games.Offset(line, 0, -length), true
		if grounded {
			next, ok = r.terrain.Ground(next, rowDrop)
		}
		if !ok || !r.terrain.Clear(line.Position, next, games.BodyRadius) {
			return
		}
		line.Position = next
	}
}

// fits sets a spot down on the ground, and reports whether all of a racer has ground and room there.
func (r *race) fits(spot *games.Spot, grounded bool) bool {
	parts := []float64{0}
	if r.driven {
		parts = []float64{0, vehicleReach, -vehicleReach}
	}
	for _, ahead := range parts {
		at, ok := games.Offset(*spot, 0, ahead), true
		if grounded {
			_, left := r.terrain.Ground(games.Offset(*spot, -r.radius(), ahead), rowDrop)
			_, right := r.terrain.Ground(games.Offset(*spot, r.radius(), ahead), rowDrop)
			at, ok = r.terrain.Ground(at, rowDrop)
			ok = ok && left && right
		}
		if !ok || !r.terrain.Clear(at, at, r.radius()) {
			return false
		}
		if ahead == 0 {
			spot.Position = at
		}
	}
	return true
}
