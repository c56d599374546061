package gameserver_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"dlmp/gameserver"
	"dlmp/gameserver/facade"
	"dlmp/gameserver/games/session"
	"dlmp/gameserver/protocol"
	"dlmp/gameserver/script/resource"
)

func cylinderAt(x, y float64) string {
	return fmt.Sprintf(`{"center": [%g, %g, 1], "radius": 3, "half_z": 2}`, x, y)
}

// courses has a race on foot, one by car with its finish at a given Y, a hill, and a game of the type that docs/games.md defines.
func courses(finish float64) string {
	define := func(id, kind string, x float64, payload string) string {
		return fmt.Sprintf(`{"id": %q, "type": %q, "mission_marker": %s, "payload": {%s}}`, id, kind, cylinderAt(x, -20), payload)
	}
	course := func(x, finish float64) string {
		return fmt.Sprintf(`"start": %s, "checkpoints": [%s], "finish": %s`, cylinderAt(x, 0), cylinderAt(x, 20), cylinderAt(x, finish))
	}
	return `{"version": 1, "name": "Field", "spawn_points": [{"id": "s", "position": [0, -20, 0]}],
		"objects": [{"id": "floor", "shape": "box", "position": [0, 0, -1], "size": [400, 400, 2]}], "games": {"definitions": [` + strings.Join([]string{
		define("dash", "race", 0, course(0, 40)+`, "time_limit": 60`),
		define("rally", "race", 50, course(50, finish)+`, "vehicle": "car"`),
		define("mound", "hill", 100, `"hill": `+cylinderAt(100, 0)+`, "hold": 3`),
		define("hunt", "gems", -50, `"gems": [`+cylinderAt(-50, 0)+`, `+cylinderAt(-50, 20)+`]`),
	}, ",") + `]}}`
}

const fieldScript = `
	dlmp.events.on("spawn_requested", function(player) dlmp.players.spawn(player) end)
	dlmp.events.on("map_edit_proposed", function() end)
	for _, name in ipairs({ "join", "start", "leave", "recover" }) do
		dlmp.commands.add(name, { help = name, args = { { name = "game", optional = true } } }, function(player, game)
			return select(2, (name == "join" and dlmp.games.join or function(p) return dlmp.games[name](p) end)(player, game))
		end)
	end
	dlmp.events.on("game_left", function(player, _, why) print(dlmp.players.name(player) .. " " .. why) end)
	dlmp.events.on("game_phase", function(s) if s.reason then print(s.reason) end end)
	dlmp.events.on("game_results", function(s)
		for _, e in ipairs(s.players) do print(e.place .. ". " .. e.name .. " " .. e.status .. " " .. e.progress .. "/" .. e.goal) end
	end)`

func field(t *testing.T) *game {
	g := newGame(t, files{"field/resource.toml": `map = "field.json"`, "field/field.json": courses(100), "field/server.lua": fieldScript})
	if err := g.Start("login", "arsenal", resource.Own); err != nil {
		t.Fatal(err)
	}
	return g
}

// enter has new players join a game, and the first start it.
func (g *game) enter(id string, names ...string) (actors []*gameserver.Actor) {
	for _, name := range names {
		actors = append(actors, g.join(name))
		command(actors[len(actors)-1], "join "+id)
	}
	command(actors[0], "start")
	return actors
}

func (g *game) mission(id string) facade.Mission {
	m, _ := g.Core.Mission(id)
	return m
}

func (g *game) awaitPhase(id string, phase session.Phase) {
	g.t.Helper()
	for end := g.Core.Now() + 3*time.Minute; g.mission(id).Phase != phase; g.Advance(tick) {
		if g.Core.Now() > end {
			g.t.Fatalf("%s is in the phase %v, want %v", id, g.mission(id).Phase, phase)
		}
	}
}

// goTo walks or drives, and must arrive.
func (g *game) goTo(a *gameserver.Actor, x, y float32) {
	g.t.Helper()
	travel := a.WalkTo
	if a.Vehicle != 0 {
		travel = a.DriveTo
	}
	if arrived, err := travel(protocol.Point{x, y, 0}, 0); !arrived {
		g.t.Fatalf("player %d did not get to %g, %g: %v", a.ID, x, y, err)
	}
}

// wantBack checks that a player is alive and free in the town, in a ring.
func (g *game) wantBack(a *gameserver.Actor, ring string) {
	g.t.Helper()
	if p, _ := g.Core.Player(a.ID); p.Scope != 0 || !a.Alive || a.Frozen || a.Vehicle != 0 || a.Missions.Ring != ring || a.Missions.Own.Session != 0 {
		g.t.Errorf("%s is not back at %q: %+v, %+v", p.Name, ring, p, a.Missions)
	}
}

func receivedOf[M protocol.Message](a *gameserver.Actor) (found []M) {
	for _, m := range a.Received {
		if m, ok := m.(M); ok {
			found = append(found, m)
		}
	}
	return found
}
