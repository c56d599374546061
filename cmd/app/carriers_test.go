package app_test

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"dlmp/gameserver/client"
	"dlmp/gameserver/transport/udp/udptest"
)

// yard is a game mode with a little of everything, on a map that has nothing but a short race. Everyone starts in its ring.
var yard = files{
	"server.toml": "game.resources = ['login', 'chat', 'yard']\nmetrics.listen = '127.0.0.1:0'",
	"resources/yard/resource.toml": "scripts = ['server.lua']\nmap = 'map.json'\n" +
		"[views.ledger]\ntemplate = 'ledger.html'\nactions.sign = { text = { type = 'string', max = 8000 } }",
	"resources/yard/ledger.html": "{{.text}}",
	"resources/yard/map.json": `{"version": 1, "games": {"definitions": [{"id": "dash", "type": "race",
		"mission_marker": {"center": [0, 0, 0], "radius": 30, "half_z": 3},
		"payload": {"start": {"center": [0, 0, 0], "radius": 2, "half_z": 3}, "checkpoints": [{"center": [0, 3, 0], "radius": 2, "half_z": 3}],
			"finish": {"center": [0, 6, 0], "radius": 2, "half_z": 3}}}]}}`,
	"resources/yard/server.lua": `
		local suspicions = {}
		local function command(name, run) dlmp.commands.add(name, { help = "Try." }, run) end
		dlmp.weapons.define("dart", { damage = 30, range = 50, interval = 0.1 })
		dlmp.vehicles.define("cart", { size = { x = 1, y = 2, z = 1 }, seats = { { x = 0, y = 0, z = 0 } }, max_speed = 20, acceleration = 50 })
		dlmp.events.on("spawn_requested", function(p)
		  dlmp.players.spawn(p, { x = 3 * p, y = -p * p, z = 0 })
		  dlmp.weapons.give(p, "dart", 9)
		end)
		command("ledger", function(p)
		  local numbers = {}
		  for i = 1, 10000 do numbers[i] = i end
		  dlmp.views.open(p, "ledger", { text = table.concat(numbers, " ") })
		end)
		dlmp.views.on("ledger", "sign", function(_, form) return { state = { text = form.text } } end)
		command("hide", function(p) dlmp.players.set_scope(p, 1 - dlmp.players.scope(p)) end)
		command("cart", function(p) dlmp.vehicles.create("cart", dlmp.players.pose(p)) end)
		command("join", function(p) dlmp.games.join(p, "dash") end)
		command("go", function(p) dlmp.games.start(p) end)
		dlmp.events.on("suspicion", function(_, kind, evidence) suspicions[#suspicions + 1] = kind .. ": " .. evidence.summary end)
		command("verdict", function() return "Suspicions: [" .. table.concat(suspicions, " ") .. "]" end)`,
}

// playUntil steps a client, as a game's loop does, until done is true. A pose may be lost, so only the next one makes up for it.
func playUntil(t *testing.T, c *client.Client, what string, step func(*client.Game), done func() bool) {
	t.Helper()
	ticker, ctx := time.NewTicker(c.StepInterval()), patience(t)
	defer ticker.Stop()
	for ; !done(); <-ticker.C {
		if err := c.Play(step); err != nil || ctx.Err() != nil {
			t.Fatalf("playing until %s: %v; the client knows %+v", what, err, c.State())
		}
	}
}

// towards returns the point that one step at 4 m/s reaches.
func towards(from, to [3]float64) [3]float64 {
	share := min(1, 0.2/math.Hypot(to[0]-from[0], to[1]-from[1]))
	return [3]float64{from[0] + (to[0]-from[0])*share, from[1] + (to[1]-from[1])*share, from[2]}
}

func walkTo(g *client.Game, to [3]float64) {
	pose := g.Self().Pose
	pose.Position = towards(pose.Position, to)
	g.Move(pose)
}

// A duo is a player who acts, and one on another carrier who sees the outcome.
type duo struct{ actor, witness *client.Client }

func (d duo) chats(t *testing.T) {
	var want []string
	for i := range 5 {
		want = append(want, fmt.Sprint("line ", i))
		_ = d.actor.Chat(want[i])
	}
	id, heard := d.actor.State().Player, []string(nil)
	await(t, d.witness, "the chat", func(s *client.State) bool {
		heard = nil
		for _, line := range s.Lines {
			if line.Player == id {
				heard = append(heard, line.Text)
			}
		}
		return slices.Contains(heard, want[4])
	})
	if !slices.Equal(heard, want) {
		t.Errorf("heard %q", heard)
	}
}

func (d duo) usesALargeView(t *testing.T) {
	var numbers []string
	for i := range 10_000 {
		numbers = append(numbers, fmt.Sprint(i+1))
	}
	_ = d.actor.Command("ledger")
	awaitView(t, d.actor, "yard.ledger", strings.Join(numbers, " "))
	signature := strings.Join(numbers[:1500], "-")
	if problems, err := d.actor.Submit(patience(t), "yard.ledger", "sign", map[string]any{"text": signature}); err != nil || len(problems) > 0 {
		t.Errorf("signing: %v, %v", problems, err)
	}
	awaitView(t, d.actor, "yard.ledger", signature)
}

func (d duo) walksAndHides(t *testing.T) {
	self := d.actor.State().Self
	goal := self.Pose.Position
	goal[0]++
	walk := func(g *client.Game) { walkTo(g, goal) }
	arrived := func() bool { return d.witness.State().Others[self.Player].Pose.Position == goal }
	playUntil(t, d.actor, "the walk is seen", walk, arrived)
	_ = d.actor.Command("hide")
	await(t, d.witness, "the leaving", func(s *client.State) bool { return s.Others[self.Player].Name == "" })
	await(t, d.actor, "solitude", func(s *client.State) bool { return len(s.Others) == 0 })
	_ = d.actor.Command("hide")
	playUntil(t, d.actor, "the return is seen", walk, arrived)
}

func (d duo) shoots(t *testing.T) {
	victim, fired := d.witness.State().Self, false
	playUntil(t, d.actor, "the shot", func(g *client.Game) {
		_ = d.witness.Move(func(p client.Pose) client.Pose { return p })
		chest := victim.Pose.Position
		chest[2]++
		if drawn, _ := g.Other(victim.Player); drawn.Pose.Position == victim.Pose.Position && g.Trace(g.Muzzle(), chest).Player == victim.Player {
			_, fired = g.Fire(chest)
		}
	}, func() bool { return fired })
	await(t, d.witness, "the wound", func(s *client.State) bool { return s.Health == 70 })
	await(t, d.actor, "the hit", func(s *client.State) bool { return s.Tally.Hits == 1 })
}

func (d duo) drives(t *testing.T) {
	var cart client.Vehicle
	_ = d.actor.Command("cart")
	await(t, d.actor, "the cart", func(s *client.State) bool {
		for _, v := range s.Vehicles {
			if v.Pose.Position == s.Pose.Position {
				cart = v
			}
		}
		return cart.ID != 0
	})
	_ = d.actor.Play(func(g *client.Game) { g.Board(cart.ID, 0) })
	await(t, d.actor, "the seat", func(s *client.State) bool { return s.Vehicle == cart.ID })
	goal := cart.Pose.Position
	goal[1]--
	playUntil(t, d.actor, "the drive is seen", func(g *client.Game) {
		cart.Pose.Position = towards(cart.Pose.Position, goal)
		g.Drive(cart.Pose)
	}, func() bool { return d.witness.State().Vehicles[cart.ID].Pose.Position == goal })
}

func race(t *testing.T, racers []*client.Client) {
	for i, c := range racers {
		_ = c.Command("join")
		await(t, racers[0], "the lobby", func(s *client.State) bool { return s.Missions.Own.Players == i+1 })
	}
	_ = racers[0].Command("go")
	run := func(g *client.Game) {
		if own := g.Missions().Own; own.Phase == client.PhaseRunning && len(own.Targets) > 0 && !g.Self().Frozen {
			walkTo(g, own.Targets[0].Center)
		}
	}
	places := map[int]bool{}
	playUntil(t, racers[0], "each has finished, in a place of its own", run, func() bool {
		clear(places)
		for _, c := range racers[1:] {
			_ = c.Play(run)
		}
		for _, c := range racers {
			if own := c.State().Missions.Own; own.Finished {
				places[own.Place] = true
			}
		}
		return len(places) == len(racers)
	})
}

func TestTheGamePlaysTheSameOnEveryCarrierInOneWorld(t *testing.T) {
	t.Parallel()
	s := startServer(t, yard)
	bad := udptest.Relay(t, s.UDP, 7, udptest.Faults{Loss: 0.1, Duplicate: 0.05, Delay: 5 * time.Millisecond, Jitter: 10 * time.Millisecond})
	players := []*client.Client{s.Join("ws"), s.Join("udp", overUDP("")), s.Join("lossy", overUDP(bad.Address()))}
	for _, stage := range []struct {
		name string
		play func(duo, *testing.T)
	}{{"chat", duo.chats}, {"view", duo.usesALargeView}, {"movement", duo.walksAndHides}, {"combat", duo.shoots}, {"vehicle", duo.drives}} {
		for i, actor := range players {
			if !t.Run(stage.name+" on "+actor.State().Name, func(t *testing.T) { stage.play(duo{actor, players[(i+1)%len(players)]}, t) }) {
				return
			}
		}
		bad.Rebind()
		_ = players[2].Chat("from a new address after " + stage.name)
		awaitLine(t, players[2], "from a new address after "+stage.name)
	}
	if resumes := players[2].Resumes(); resumes > 0 {
		t.Errorf("the changes of address cost %d resumes", resumes)
	}
	race(t, players)
	_ = players[2].Command("verdict")
	awaitLine(t, players[2], "Suspicions: []")
	if shown := s.Console("players"); strings.Count(shown, " udp ") != 3 || strings.Count(shown, " ws ") != 2 { // names and carriers
		t.Errorf("players shows\n%s", shown)
	}
	s.awaitMetrics(`dlmp_carrier_players{carrier="udp"} 2$`, `dlmp_carrier_players{carrier="ws"} 1$`,
		`dlmp_resent_packets_total [1-9]`, `dlmp_refused_datagrams_total [1-9]`)

	for i, over := range []func(*client.Options){overUDP(""), func(*client.Options) {}} {
		name := fmt.Sprint("Rude", i)
		c := s.Join(name, over)
		s.Console("kick", name, "Be kind.")
		<-c.Done()
		wantDisconnect(t, c.Err(), "kicked", "Be kind.")
	}
	players[2].Close()
	s.Stop()
	for _, c := range players[:2] {
		<-c.Done()
		wantDisconnect(t, c.Err(), "shutdown", "shutting down")
	}
	if bad.Largest() > 1200 {
		t.Errorf("a datagram had %d bytes", bad.Largest())
	}
}
