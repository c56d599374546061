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

// places runs the resources' tables of positions, which need no SDK.
func places(t *testing.T) (all []place) {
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
	for name, path := range map[string]string{"town": "freeroam/places.lua", "arena": "deathmatch/arena.lua", "models": "arsenal/models.lua"} {
		fmt.Fprintf(&script, "local %s = (function() %s end)()\n", name, read(t, path))
	}
	if err := state.DoString(script.String() + `
		for _, v in ipairs(town.vehicles) do add(v.model, v.pose, models[v.model].size.x, models[v.model].size.y) end
		for _, list in ipairs({ town.pickups, arena.pickups }) do
			for _, pickup in ipairs(list) do add(pickup.supply, pickup.position) end
		end
		for _, list in ipairs({ town.square, arena.spawns[1], arena.spawns[2] }) do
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
	solids, all := maps.NewSolids(town), places(t)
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
