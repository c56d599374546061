//go:build linux

package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"math/rand/v2"
	"os"

	"dlmp/gameserver/maps"
	"dlmp/resources"
)

const (
	// roomEach, in square metres, gives a thousand players about 50 in view each, at the default view distance.
	roomEach = 3400
	// plainLevel is just below the town's meadows.
	plainLevel = -0.25
)

// writeWideMap saves the bundled town on a wide plain, with a spawn point for each player scattered over a square.
func writeWideMap(path string, players int) error {
	data, err := fs.ReadFile(resources.Files(), "freeroam/maps/town.json")
	if err != nil {
		return err
	}
	town, err := maps.Parse(data)
	var document map[string]any
	if err := errors.Join(err, json.Unmarshal(data, &document)); err != nil {
		return err
	}
	side, solids, random := math.Sqrt(roomEach*float64(players)), maps.NewSolids(town), rand.New(rand.NewPCG(1, 1))
	var points []any
	for len(points) < players {
		const above = 500
		at := [3]float64{side * (random.Float64() - 0.5), side * (random.Float64() - 0.5), plainLevel}
		if hit, met := solids.Sweep([3]float64{at[0], at[1], above}, at, 1, 0); met {
			at[2] = above + (plainLevel-above)*hit.Fraction
		}
		if at[2] < 0.1 { // not on a roof or a tree
			points = append(points, map[string]any{"id": fmt.Sprint("scattered_", len(points)), "position": at})
		}
	}
	objects, _ := document["objects"].([]any)
	document["objects"] = append(objects, map[string]any{"id": "plain", "position": []float64{0, 0, plainLevel - 0.5}, "size": []float64{side + 2000, side + 2000, 1}})
	document["spawn_points"] = points
	if data, err = json.Marshal(document); err != nil {
		return err
	}
	return os.WriteFile(path, data, 0o600)
}
