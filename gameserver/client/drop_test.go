package client_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"dlmp/gameserver/client"
	"dlmp/gameserver/client/bots"
	"dlmp/gameserver/client/internal/vec"
	"dlmp/gameserver/mapfile"
	"dlmp/gameserver/protocol"
)

// silently is how long a client takes to notice a drop that closes no socket.
const silently = 5 * time.Second

// drop takes a player's connection away from now on, for a time. Its client notices after another.
func (s *seat) drop(length, unnoticed time.Duration) {
	now := s.table.now + step
	s.link.dropFrom, s.link.noticed, s.link.dropTo = now, now+unnoticed, now+length
}

//ci:norace
func TestHonestPlayersWhoKeepDroppingAreNeverSuspectedNorFloodTheServer(t *testing.T) {
	lossy := network{roundTrip: 150 * time.Millisecond, jitter: 30 * time.Millisecond, loss: 0.05}
	for seed := range 2 * *seeds {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			n, mode := lossy, []string{"yard", "watcher"}
			if n.stream = seed%2 == 1; seed%4 == 1 || seed%4 == 2 {
				mode = append(mode, "sturdy")
			}
			tb := newTable(t, n, seed, mode...)
			for _, bot := range bots.New(bots.Mixed, *players, seed) {
				tb.join(bot.Step)
			}
			tb.join(passenger())
			drops, shooting, driving, hurt := 0, 0, 0, 0
			for range 40 {
				s, before := tb.seats[tb.random.IntN(len(tb.seats))], tb.tally()
				shots, self := s.Tally().Shots, s.Self()
				// The server keeps a session only for a client that answers a ping between two drops.
				if tb.now < s.link.dropTo+3*time.Second {
					tb.run(4 * time.Second)
					continue
				}
				s.drop(time.Duration(tb.random.Int64N(int64(25*time.Second))), []time.Duration{0, silently}[tb.random.IntN(2)])
				tb.run(4 * time.Second)
				drops++
				shooting += min(1, s.Tally().Shots-shots)
				hurt += min(1, tb.tally().Hits-before.Hits)
				if self.Vehicle != 0 && self.Seat == 0 {
					driving++
				}
			}
			tb.run(30 * time.Second)
			t.Logf("%d drops, %d while shooting, %d while driving, %d in a fight; %+v", drops, shooting, driving, hurt, tb.tally())
			if suspicions := tb.logged("suspicion"); len(suspicions) > 0 || tb.tally().Corrections > drops {
				t.Errorf("%d corrections for %d drops, and these:\n%s", tb.tally().Corrections, drops, suspicions)
			}
			if *seeds == 1 && min(shooting, driving, hurt) == 0 {
				t.Error("too little was played to tell")
			}
		})
	}
}

func TestShotsThatALostDatagramHeldUpRaiseNoSuspicion(t *testing.T) {
	t.Parallel()
	for _, stream := range []bool{false, true} {
		tb := newTable(t, network{stream: stream}, 1, "yard", "watcher")
		s := tb.join(func(g *client.Game) { g.RequestSpawn() })
		tb.until("a rifle", time.Minute, func() bool { return s.Equip("rifle") })
		tb.run(time.Second)
		// For five seconds its poses arrive and its lane does not. On a stream, only a client that cheats can look so.
		s.link.stream, s.link.up.laneDue = false, tb.now+5*time.Second
		s.play = func(g *client.Game) {
			g.Move(g.Self().Pose)
			if _, fired := g.Fire(vec.Raise(g.Muzzle(), 9)); !fired {
				if held, _ := g.InHand(); held.Loaded == 0 {
					g.Reload()
				}
			}
		}
		tb.run(5*time.Second - 2*step)
		s.play, s.link.stream = nil, stream
		tb.run(time.Second)
		if got := tb.logged("suspicion"); (len(got) > 0) != stream {
			t.Errorf("with stream %v, %d shots raised %q", stream, s.Tally().Shots, got)
		}
	}
}

func TestARacerWhoDropsFinishesLaterAndKnowsHowTheRaceStands(t *testing.T) {
	t.Parallel()
	course, err := mapfile.Load([]byte(highCourse), mapfile.Options{})
	tb := courseTable(t, course, err)
	steady, loud, silent, late := tb.join(beeline), tb.join(beeline), tb.join(beeline), tb.join(beeline)
	tb.enter(tb.seats...)
	late.drop(20*time.Second, silently) // through the start, whose news is all sent meanwhile
	tb.until("the start", time.Minute, func() bool { return steady.Missions().Own.Phase == client.PhaseRunning })
	tb.run(time.Second)
	loud.drop(25*time.Second, 0)
	silent.drop(25*time.Second, silently)
	tb.until("the results", time.Minute, func() bool { return steady.Missions().Own.Phase == client.PhaseFinished })
	tb.run(time.Second)
	best := steady.Missions().Own
	for _, s := range []*seat{loud, silent} {
		if own := s.Missions().Own; !own.Finished || own.Time < best.Time+24*time.Second {
			t.Errorf("%s lost 25 s, and ended with %+v against %v", s.name, own, best.Time)
		}
	}
	if !late.Missions().Own.Finished || best.Place != 1 || silent.Tally().Corrections != 1 || loud.Tally().Corrections != 0 {
		t.Errorf("the late starter has %+v and the winner %+v, after %+v", late.Missions().Own, best, tb.tally())
	}

	steady.drop(20*time.Second, silently)
	tb.run(23 * time.Second)
	if got := steady.Missions(); got.Own.Phase != client.PhaseIdle || len(got.Sessions) > 0 {
		t.Errorf("a race that closed during a drop is still %+v", got)
	}
}

func TestAReconnectingPlayerStandsStillAndStartsAgainFromThere(t *testing.T) {
	g := newScripted(t)
	g.arm(1)
	g.at(0, &protocol.Vehicle{ID: 3, Model: 1, Health: 9})
	placements := g.Self().Placements
	g.SetReconnecting(true)
	if g.Move(client.Pose{Position: point{0, 1, 0}}) || g.fires(point{0, 9, 1}) || g.Equip("") || g.Board(3, 0) || g.Self().Pose.Position != (point{}) {
		t.Errorf("it acts, or is %+v", g.Self())
	}
	g.Command("help")
	g.sent(&protocol.Command{Line: "help"})
	if g.SetReconnecting(false); g.Self().Placements != placements+1 || !g.fires(point{0, 9, 1}) {
		t.Errorf("back again, it is %+v", g.Self())
	}
}

func TestTheLastPoseIsSaidAgainInCaseItWasLost(t *testing.T) {
	t.Parallel()
	tb := newTable(t, network{}, 1, "yard", "watcher")
	mover, watcher := tb.join(nil), tb.join(func(g *client.Game) { g.RequestSpawn() })
	mover.RequestSpawn()
	tb.until("both", time.Minute, func() bool { return mover.Self().Alive() && watcher.Self().Alive() })
	pose := mover.Self().Pose
	pose.Position[0] += 2
	mover.drop(3*step, time.Hour)
	tb.step()
	mover.Move(pose)
	mover.flush(tb.now)
	tb.until("the pose", 3*time.Second, func() bool {
		seen, _ := watcher.Other(mover.Self().Player)
		return vec.Distance(seen.Pose.Position, pose.Position) < 0.01
	})
}

func TestSnapshotsMayComeInPartsBeLostOrOvertakeTheLane(t *testing.T) {
	g := newScripted(t)
	player := func(id uint32, y float32) []protocol.PlayerPose {
		return []protocol.PlayerPose{{Player: id, Pose: protocol.Pose{Position: protocol.Point{0, y, 0}}}}
	}
	car := func(y float32) protocol.VehiclePose { return protocol.VehiclePose{Position: protocol.Point{9, y, 0}} }
	snapshot := func(n uint32) {
		y := float32(n)
		g.at(time.Duration(n)*step,
			&protocol.Snapshot{Step: n, Time: 50 * n, Players: player(3, -y)},
			&protocol.Snapshot{Step: n, Time: 50 * n, Vehicles: []protocol.DrivenPose{{Vehicle: 8, Pose: car(y)}}},
			&protocol.Snapshot{Step: n, Time: 50 * n, Players: player(2, y)})
	}
	drawn := func() (ys []float64) {
		for o := range g.Others() {
			ys = append(ys, o.Pose.Position[1])
		}
		v, _ := g.Vehicle(8)
		return append(ys, v.Pose.Position[1])
	}
	snapshot(1) // before the lane has named player 3 or the vehicle
	g.at(step, &protocol.Vehicle{ID: 8, Model: 1, Health: 9}, &protocol.Enter{Player: 3}, &protocol.Enter{Player: 4}, &protocol.Status{Player: 4, Vehicle: 8})
	for n := range uint32(9) {
		snapshot(2 + n)
		drawn()
	}
	if got := drawn(); got[0] < 7 || got[0] > 10 || got[1] != -got[0] || got[2] != got[0] {
		t.Errorf("two players and a vehicle, each in a part of its own, are drawn at %v", got)
	}

	// The rest of the drive is lost, and only the lane says where it ended.
	for i, end := range []protocol.Message{&protocol.Status{Player: 4}, &protocol.Leave{Player: 4}} {
		g.at(g.Now(), &protocol.Status{Player: 4, Vehicle: 8})
		snapshot(uint32(100 * (i + 1)))
		g.at(g.Now()+time.Second, &protocol.Vehicle{ID: 8, Model: 1, Health: 9, Pose: car(60)}, end)
		if got := drawn(); !slices.Contains(got, 60) {
			t.Errorf("after %T, a vehicle that was left at 60 is drawn at %v", end, got[len(got)-1])
		}
	}
}
