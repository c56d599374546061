package app_test

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"dlmp/cmd/app/control"
	"dlmp/gameserver/client"
	"dlmp/gameserver/client/bots"
)

const shootingRange = `
dlmp.weapons.define("dart", { damage = 30, range = 50, interval = 0.1, magazine = 1, reload = 0.1 })
dlmp.vehicles.define("cart", { size = { x = 2, y = 3, z = 1 }, seats = { { x = 0, y = 0, z = 0 } }, max_speed = 20, acceleration = 9 })
dlmp.events.on("player_spawned", function(p)
  if dlmp.players.is_bot(p) then
    dlmp.vehicles.seat(p, dlmp.vehicles.create("cart", { x = 0, y = 55, z = 0, yaw = 90 }))
  else
    dlmp.players.teleport(p, { x = 0, y = 3 * p, z = 200 })
    dlmp.weapons.give(p, "dart", 2)
  end
end)`

func TestGoClientsFightAndBotsDriveOverRealSockets(t *testing.T) {
	s := startServer(t, files{"resources/range/resource.toml": "scripts = ['s.lua']", "resources/range/s.lua": shootingRange})
	ada, bo := s.Join("Ada"), s.Join("Bo")
	id := bo.State().Player
	await(t, ada, "a target", func(s *client.State) bool { return s.Weapon == "dart" && s.Others[id].Pose.Position[2] == 200 })
	err := ada.Play(func(g *client.Game) {
		target, _ := g.Other(id)
		target.Pose.Position[2]++
		if impacts, _ := g.Fire(target.Pose.Position); len(impacts) != 1 || impacts[0].Player != id || !g.Reload() {
			t.Errorf("the shot gave %+v", impacts)
		}
	})
	if err != nil {
		t.Fatal(err)
	}
	await(t, bo, "the wound", func(s *client.State) bool { return s.Health == 70 })
	await(t, ada, "the hit and the reload", func(s *client.State) bool { return s.Tally.Hits == 1 && s.Inventory[0].Loaded == 1 })

	var report map[string]float64
	printed := succeed(t, "bots", "--dir", s.Dir, "--count", "1", "--duration", "1s", "--scenario", "drive", "--json")
	if err := json.Unmarshal([]byte(printed), &report); err != nil || report["metres_driven"] == 0 ||
		!containsAll(printed, `"shots":0`, `"hits":0`, `"kills":0`, `"deaths":0`, `"corrections":0`) {
		t.Errorf("the bot reported %s", printed)
	}
}

func TestTheBotsDurationCountsFromTheLastSpawn(t *testing.T) {
	s := startServer(t, files{
		"server.toml":                  "[game]\nresources = ['login', 'gate']\ntick_rate = 120",
		"resources/gate/resource.toml": "scripts = ['s.lua']",
		"resources/gate/s.lua": `local asked = 0
			dlmp.events.on("spawn_requested", function(p)
			  asked = asked + 1
			  dlmp.timers.after(asked / 10, function() dlmp.players.spawn(p, { x = 0, y = 0, z = 0 }) end)
			end)`,
	})
	endpoint, release, err := control.NewClient(s.Dir).Lease(patience(t))
	defer must(release, err)()
	var waits []string
	bots.Run(patience(t), bots.Options{
		Origin: s.URL, HTTPClient: s.HTTP, Secret: endpoint.BotSecret, Count: 3, Duration: time.Hour, Scenario: bots.Roam,
		Wait: func(_ context.Context, d time.Duration) {
			waits = append(waits, fmt.Sprintf("%v with %d spawned", d, strings.Count(s.Console("--json", "players"), `"spawned":true`)))
		},
	})
	if got := strings.Join(waits, "; "); got != "1h0m0s with 3 spawned" {
		t.Errorf("the run waited for: %s", got)
	}
}
