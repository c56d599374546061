package client_test

import (
	"math"
	"os"
	"testing"
	"time"

	"dlmp/gameserver/client"
	"dlmp/gameserver/client/bots"
	"dlmp/gameserver/maps"
	"dlmp/gameserver/protocol"
)

// grounded steps a bot, and fails the test if that leaves it inside an object, or in the air without saying so.
func grounded(t *testing.T, bot *bots.Bot) func(*client.Game) {
	return func(g *client.Game) {
		before := g.Self()
		bot.Step(g)
		self := g.Self()
		solids, _ := g.Solids()
		feet := self.Pose.Position
		at := func(height float64) point { return point{feet[0], feet[1], feet[2] + height} }
		if feet == before.Pose.Position {
			return
		}
		_, supported := solids.Sweep(at(1), at(0.6), 0.34, 0.66)
		if solids.Obstructed(at(0.5), at(0.8), 0) || !supported && !self.Pose.Airborne && self.Vehicle == 0 {
			t.Fatalf("at %v %s is at %.2f; supported is %v", g.Now(), self.Name, feet, supported)
		}
	}
}

func TestBotsPlayTheBundledTownAndDeathmatch(t *testing.T) {
	t.Parallel()
	tb := newTable(t, network{roundTrip: 40 * ms}, 1, "freeroam", "deathmatch", "watcher")
	for _, bot := range bots.New(bots.Mixed, 4, 1) {
		tb.join(grounded(t, bot))
	}
	tb.run(time.Minute)
	red, driver, blue := tb.seats[0], tb.seats[1], tb.seats[2]
	if a, b := red.Self().Group, blue.Self().Group; a == 0 || b == 0 || a == b || driver.Self().Group != 0 {
		t.Errorf("the fighters are in groups %d and %d, and the driver in %d", a, b, driver.Self().Group)
	}
	tally := tb.tally()
	if accuracy := float64(tally.Hits) / float64(tally.Shots); tally.Kills == 0 || accuracy < 0.1 || accuracy > 0.7 || tally.MetresDriven < 200 {
		t.Errorf("they played %+v", tally)
	}
	if suspicions := tb.logged("suspicion"); len(suspicions) > 0 || tally.Corrections > 0 {
		t.Errorf("%d corrections, and these:\n%s", tally.Corrections, suspicions)
	}
}

func TestABotGoesRoundWallsAndUpARampForPickups(t *testing.T) {
	tb := newTable(t, network{}, 1, "yard", "watcher")
	s := tb.join(grounded(t, bots.New(bots.Fight, 1, 1)[0]))
	tb.until("a life", time.Second, func() bool { return s.Self().Alive() })
	for _, c := range []struct{ from, pickup string }{{"0 4 0", "shotgun"}, {"-14 -3 0", "launcher"}} {
		s.Command("place " + c.from)
		tb.until("the "+c.pickup, 12*time.Second, func() bool { return len(tb.logged("took "+c.pickup)) > 0 })
	}
}

func TestABotNeedsALineOfSightAndABackgroundTabIsNeitherSafeNorSuspect(t *testing.T) {
	tb := newTable(t, network{roundTrip: 150 * ms, jitter: 30 * ms, loss: 0.05}, 1, "yard", "watcher")
	victim, hunter := tb.join(nil), tb.join(nil)
	for i, s := range tb.seats {
		s.RequestSpawn()
		s.Command([]string{"place 0 2 0", "place 0 -3.9 0"}[i]) // either side of the wall
	}
	tb.run(3 * time.Second)
	bot := bots.New(bots.Fight, 1, 1)[0]
	hunter.play = func(g *client.Game) {
		shots := g.Tally().Shots
		bot.Step(g)
		solids, _ := g.Solids()
		if g.Tally().Shots > shots && solids.Obstructed(g.Muzzle(), victim.Muzzle(), -0.1) {
			t.Fatalf("it fired from %v, behind the wall", g.Muzzle())
		}
	}
	tb.until("the kill", 30*time.Second, func() bool { return victim.Self().Dead && hunter.Tally().Kills == 1 })
	if suspicions := tb.logged("suspicion"); len(suspicions) > 0 {
		t.Error(suspicions)
	}
}

func TestABotObeysACorrection(t *testing.T) {
	tb := newTable(t, network{roundTrip: 150 * ms}, 1, "yard", "watcher")
	s := tb.join(bots.New(bots.Roam, 1, 1)[0].Step)
	tb.until("a life", time.Second, func() bool { return s.Self().Alive() })
	was := s.Self().Pose.Position
	s.Move(client.Pose{Position: point{60, 60, 0}}) // the test cheats behind the bot's back
	s.flush(tb.now)
	tb.run(time.Second)
	now := s.Self().Pose.Position
	tb.run(5 * time.Second)
	if math.Hypot(now[0]-was[0], now[1]-was[1]) > 5 || s.Self().Pose.Position == now || s.Tally().Corrections != 1 || len(tb.logged("suspicion")) != 1 {
		t.Errorf("it went from %v to %v, with %+v and %q", was, now, s.Tally(), tb.logged("suspicion"))
	}
}

// BenchmarkARoamingBot is one step in the town, with a snapshot of 100 players, and without the socket and the codec.
func BenchmarkARoamingBot(b *testing.B) {
	data, err := os.ReadFile("../../resources/freeroam/maps/town.json")
	if err != nil {
		b.Fatal(err)
	}
	town, err := maps.Parse(data)
	if err != nil {
		b.Fatal(err)
	}
	g, bot, snapshot := client.NewGame(step, 1), bots.New(bots.Roam, 1000, 1)[0], &protocol.Snapshot{}
	g.SetSolids(maps.NewSolids(town))
	g.Receive(&protocol.Spawn{Placement: protocol.Placement{Pose: protocol.Pose{Position: protocol.Point{0, -11, 0}}}})
	for id := range uint32(100) {
		g.Receive(&protocol.Enter{Player: id + 1})
		snapshot.Players = append(snapshot.Players, protocol.PlayerPose{Player: id + 1})
	}
	for b.Loop() {
		g.Advance(g.Now() + step)
		g.Receive(snapshot)
		bot.Step(g)
		_, _ = g.Drain()
	}
}
