package resources_test

import (
	"errors"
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
		p := placeOf(l.CheckTable(2))
		p.name, p.width, p.depth = l.CheckString(1), float64(l.OptNumber(3, 1)), float64(l.OptNumber(4, 1))
		all = append(all, p)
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

func TestTheDuelsSpawnsStandFreeAndEachPairFacesWithALineOfSight(t *testing.T) {
	court, err := maps.Parse(read(t, "duel/maps/court.json"))
	state := lua.NewState()
	defer state.Close()
	var pairs [][2]place
	state.Register("pair", func(l *lua.LState) int {
		pairs = append(pairs, [2]place{placeOf(l.CheckTable(1)), placeOf(l.CheckTable(2))})
		return 0
	})
	script := fmt.Sprintf("local s = (function() %s end)().spawns for i in ipairs(s[1]) do pair(s[1][i], s[2][i]) end", read(t, "duel/arena.lua"))
	if err := errors.Join(err, state.DoString(script)); err != nil || len(pairs) != 8 {
		t.Fatal(len(pairs), err)
	}
	solids := maps.NewSolids(court)
	for _, pair := range pairs {
		apart := math.Hypot(pair[0].x-pair[1].x, pair[0].y-pair[1].y)
		for i, p := range pair {
			if ahead := p.at(0, apart, 0); math.Hypot(ahead[0]-pair[1-i].x, ahead[1]-pair[1-i].y) > 0.01 {
				t.Errorf("%+v does not face its opposite", p)
			}
			if !solids.Obstructed(p.at(0, 0, -0.05), p.at(0, 0, -0.04), 0) || solids.Obstructed(p.at(0, -1, 0.6), p.at(0, apart, 1.5), 0.4) {
				t.Errorf("%+v floats, or something stands in its lane", p)
			}
		}
	}
}

func placeOf(pose *lua.LTable) place {
	number := func(key string) float64 { return float64(lua.LVAsNumber(pose.RawGetString(key))) }
	return place{x: number("x"), y: number("y"), z: number("z"), yaw: number("yaw")}
}
