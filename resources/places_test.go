package resources_test

import (
	"fmt"
	"io/fs"
	"math"
	"strings"
	"testing"

	lua "github.com/yuin/gopher-lua"

	"dlmp/gameserver/maps"
	"dlmp/resources"
)

// A place is a rectangle on the ground that must be free.
type place struct {
	name         string
	x, y, z, yaw float64
	width, depth float64
}

func (p place) at(right, ahead, up float64) [3]float64 {
	sin, cos := math.Sincos(p.yaw * math.Pi / 180)
	return [3]float64{p.x + right*cos - ahead*sin, p.y + right*sin + ahead*cos, p.z + up}
}

// places runs the resources' tables of positions, which need no SDK, and adds the map's own.
func places(t *testing.T, town *maps.Document) (all []place) {
	t.Helper()
	state := lua.NewState()
	defer state.Close()
	state.Register("add", func(l *lua.LState) int {
		number := func(key string) float64 { return float64(lua.LVAsNumber(l.CheckTable(2).RawGetString(key))) }
		all = append(all, place{
			l.CheckString(1), number("x"), number("y"), number("z"), number("yaw"), float64(l.OptNumber(3, 1)), float64(l.OptNumber(4, 1)),
		})
		return 0
	})
	var script strings.Builder
	for name, path := range map[string]string{"arena": "deathmatch/arena.lua", "models": "arsenal/models.lua"} {
		fmt.Fprintf(&script, "local %s = (function() %s end)()\n", name, read(t, path))
	}
	for _, v := range town.Vehicles {
		fmt.Fprintf(&script, "add(%q, {x = %g, y = %g, z = %g, yaw = %g}, models[%[1]q].size.x, models[%[1]q].size.y)\n",
			v.Model, v.Position[0], v.Position[1], v.Position[2], v.Yaw)
	}
	for _, s := range town.SpawnPoints {
		all = append(all, place{"spawn point", s.Position[0], s.Position[1], s.Position[2], s.Yaw, 1, 1})
	}
	for _, p := range town.Pickups {
		all = append(all, place{p.Kind, p.Position[0], p.Position[1], p.Position[2], 0, 1, 1})
	}
	for _, g := range town.Games {
		all = append(all, place{g.ID, g.Marker.Center[0], g.Marker.Center[1], g.Marker.Center[2], 0, 2 * g.Marker.Radius, 2 * g.Marker.Radius})
	}
	if err := state.DoString(script.String() + `
		for _, pickup in ipairs(arena.pickups) do add(pickup.supply, pickup.position) end
		for _, list in ipairs({ arena.spawns[1], arena.spawns[2] }) do
			for _, pose in ipairs(list) do add("spawn point", pose) end
		end
		for _, position in ipairs({ arena.door, unpack(arena.exits) }) do add("marker", position, 2, 2) end`); err != nil {
		t.Fatal(err)
	}
	return all
}

func read(t *testing.T, path string) []byte {
	t.Helper()
	data, err := fs.ReadFile(resources.Files(), path)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func TestEverythingPlacedInTheTownStandsFreeOnItsGround(t *testing.T) {
	town, err := maps.Parse(read(t, "freeroam/maps/town.json"))
	if err != nil {
		t.Fatal(err)
	}
	solids, all := maps.NewSolids(town), places(t, town)
	if len(all) < 50 {
		t.Fatalf("only %d places were found", len(all))
	}
	for _, p := range all {
		if !solids.Obstructed(p.at(0, 0, -0.05), p.at(0, 0, -0.04), 0) {
			t.Errorf("%+v floats", p)
		}
		free := true
		for right := -p.width / 2; right <= p.width/2; right += 0.1 {
			for _, up := range []float64{0.1, 0.6, 1.7} {
				free = free && !solids.Obstructed(p.at(right, -p.depth/2, up), p.at(right, p.depth/2, up), 0.05)
			}
		}
		if !free {
			t.Errorf("%+v is in something", p)
		}
		if p.name == "spawn point" && solids.Obstructed(p.at(0, 0, 1.5), p.at(0, 5, 1.5), 0) {
			t.Errorf("%+v faces a wall", p)
		}
	}
}
