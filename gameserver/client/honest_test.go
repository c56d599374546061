package client_test

import (
	"flag"
	"fmt"
	"slices"
	"testing"
	"time"

	"dlmp/gameserver/client"
	"dlmp/gameserver/client/bots"
	"dlmp/gameserver/protocol"
)

var (
	seeds   = flag.Uint64("seeds", 1, "how many seeds each honest simulation plays; with 1, all but two are cut short")
	players = flag.Int("players", 3, "how many bots play in it")
)

// shotLedger follows, at the server's door, each shot that hit a player on its shooter's screen.
type shotLedger struct {
	onScreen, registered int
	// tooLate counts those that no server could honour: the shooter had died before the shot arrived,
	// or the victim before it was settled.
	tooLate int

	lives map[uint32]uint32 // 0 while dead
	open  []question
}

type question struct {
	victim, id uint32
	due        time.Duration
}

func (l *shotLedger) arriving(player uint32, m protocol.Message) {
	switch m := m.(type) {
	case *protocol.Shoot:
		victims := map[uint32]bool{0: true}
		for _, impact := range m.Impacts {
			if !victims[impact.Player] {
				victims[impact.Player] = true
				l.onScreen++
				if l.lives[player] != m.Life || l.lives[impact.Player] == 0 {
					l.tooLate++
				}
			}
		}
	case *protocol.Confirm:
		l.open = slices.DeleteFunc(l.open, func(q question) bool { return q.victim == player && q.id == m.ID })
	}
}

func (l *shotLedger) leaving(player uint32, m protocol.Message, now time.Duration) {
	switch m := m.(type) {
	case *protocol.Spawn:
		if l.lives == nil {
			l.lives = map[uint32]uint32{}
		}
		l.lives[player] = m.Life
	case *protocol.Incoming:
		l.open = append(l.open, question{player, m.ID, now + 500*time.Millisecond})
	case *protocol.Hurt:
		if m.Harm == protocol.HarmShot {
			l.registered++
		}
	case *protocol.Died:
		l.lives[player] = 0
		for _, q := range l.open {
			if q.victim == player && q.due > now {
				l.tooLate++
			}
		}
	}
}

// passenger has itself seated beside whoever drives, and every other second takes a shot at somebody on foot.
func passenger() func(*client.Game) {
	var next time.Duration
	return func(g *client.Game) {
		self, due, seating := g.Self(), g.Now() >= next, g.Now()%(30*time.Second) < 2*time.Second
		g.Move(self.Pose)
		if due {
			next = g.Now() + 2*time.Second
			g.RequestSpawn()
		}
		for other := range g.Others() {
			chest := other.Pose.Position
			chest[2]++
			switch {
			case !due || other.Dead:
			case other.Vehicle == 0 && self.Vehicle != 0 && !seating:
				if _, fired := g.Fire(chest); !fired {
					g.Reload()
				}
				return
			case other.Vehicle != 0 && seating:
				g.Command(fmt.Sprint("ride ", other.Vehicle))
				return
			}
		}
	}
}

//ci:norace
func TestHonestPlayersOnABadNetworkAreNeverSuspectedAndTheirShotsRegister(t *testing.T) {
	lossy := network{roundTrip: 150 * time.Millisecond, jitter: 30 * time.Millisecond, loss: 0.05}
	stream, stalling, thinned := lossy, lossy, lossy
	thinned.budget = 1 // the nearest player and one other in each step
	stream.stream = true
	stalling.stream, stalling.stallEvery = true, time.Minute
	for _, c := range []struct {
		name    string
		network network
		share   float64
		sturdy  bool // nobody is shot dead, so every shot counts
	}{
		{"datagrams", lossy, 0.95, false},
		{"stream", stream, 0.95, false},
		{"stream with stalls", stalling, 0.85, false},
		{"datagrams with no deaths", lossy, 0.95, true},
		{"stream with no deaths", stream, 0.95, true},
		{"datagrams past the budget", thinned, 0.95, true},
	} {
		length := 10 * time.Minute
		if *seeds == 1 && c.name != "datagrams" && c.name != "stream with no deaths" {
			length = 2 * time.Minute
		}
		mode := []string{"yard", "watcher"}
		if c.sturdy {
			mode = append(mode, "sturdy")
		}
		for seed := range *seeds {
			t.Run(fmt.Sprint(c.name, "/", seed), func(t *testing.T) {
				t.Parallel()
				tb := newTable(t, c.network, seed, mode...)
				jumps, sprints := 0, 0
				count := *players
				if c.network.budget > 0 {
					count += 4
				}
				for _, bot := range bots.New(bots.Mixed, count, seed) {
					tb.join(func(g *client.Game) {
						before := g.Self().Pose
						bot.Step(g)
						if after := g.Self().Pose; after.Airborne && !before.Airborne {
							jumps++
						} else if after.Sprinting && !before.Sprinting {
							sprints++
						}
					})
				}
				rider := tb.join(passenger())
				tb.run(length)

				tally, shots, suspicions := tb.tally(), tb.shots, tb.logged("suspicion")
				if c.sturdy {
					shots.tooLate = 0
				}
				share := float64(shots.registered) / float64(shots.onScreen-shots.tooLate)
				t.Logf("%d hit on screen, %d too late, %d registered: %.1f%%, or %.1f%% of all; %d jumps, %d sprints, %+v", shots.onScreen, shots.tooLate,
					shots.registered, 100*share, 100*float64(shots.registered)/float64(shots.onScreen), jumps, sprints, tally)
				if len(suspicions) > 0 || tally.Corrections > 0 {
					t.Errorf("%d corrections, and these:\n%s", tally.Corrections, suspicions)
				}
				if share < c.share || share > 1 {
					t.Errorf("%.1f%% of the shots registered, want %.0f%%", 100*share, 100*c.share)
				}
				perMinute := func(n int) float64 { return float64(n) / length.Minutes() }
				// Those who never die stay in one fight, and have no cause to travel.
				travelled := min(perMinute(tally.Deaths), perMinute(sprints), perMinute(rider.Tally().Hits)) >= 1 && perMinute(int(tally.MetresDriven)) >= 100
				if perMinute(shots.onScreen) < 15 || perMinute(jumps) < 1 || (!travelled && !c.sturdy) {
					t.Error("too little was played to tell")
				}
			})
		}
	}
}
