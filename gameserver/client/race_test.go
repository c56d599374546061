package client_test

import (
	"cmp"
	"math"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"dlmp/gameserver/client"
	"dlmp/gameserver/client/bots"
	"dlmp/gameserver/client/internal/vec"
	"dlmp/gameserver/mapfile"
	"dlmp/gameserver/protocol"
)

// highCourse is far from the origin and high in the air, with no geometry. Two of its checkpoints share a place.
const highCourse = `<map edf:definitions="race">
	<spawnpoint id="s1" vehicle="411" posX="90000" posY="-70000" posZ="2500" rotZ="0"/>
	<spawnpoint id="s2" vehicle="411" posX="90005" posY="-70000" posZ="2500" rotZ="0"/>
	<checkpoint id="a" nextid="b" posX="90000" posY="-69920" posZ="2500"/>
	<checkpoint id="b" nextid="c" posX="90000" posY="-69920" posZ="2500"/>
	<checkpoint id="c" nextid="d" type="ring" posX="90060" posY="-69860" posZ="2505"/>
	<checkpoint id="d" posX="90140" posY="-69860" posZ="2505"/>
</map>`

// courseTable runs a map under a resource that has the actions of the bundled missions.
func courseTable(t *testing.T, course mapfile.Loaded, err error) *table {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
	dir := t.TempDir()
	if err := os.CopyFS(filepath.Join(dir, "missions"), os.DirFS("testdata/course")); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(filepath.Join(dir, "missions", "course.json"), course.Document.Encode(), 0o644); err != nil {
		t.Fatal(err)
	}
	return newTableIn(t, dir, network{}, 1, "arsenal", "missions")
}

// beeline drives straight from target to target at the vehicle's top speed, as a client with a level of its own might.
func beeline(g *client.Game) {
	self, targets := g.Self(), g.Missions().Own.Targets
	if v, driving := g.Vehicle(self.Vehicle); driving && !self.Frozen && len(targets) > 0 {
		way := vec.Sub(targets[0].Center, v.Pose.Position)
		v.Pose.Position = vec.Along(v.Pose.Position, way, min(1, v.Model.MaxSpeed*step.Seconds()/math.Sqrt(vec.Dot(way, way))))
		g.Drive(v.Pose)
	}
}

// enter has the seats join the map's race, and the first start it.
func (tb *table) enter(seats ...*seat) {
	tb.t.Helper()
	for _, s := range seats {
		s.RequestSpawn()
		tb.until("a ring", time.Minute, func() bool { return s.Missions().Ring != "" })
		if s.Missions().Own.Phase == client.PhaseIdle {
			s.Tap("missions.interact")
		}
		tb.until("the lobby", time.Minute, func() bool { return s.Missions().Own.Phase == client.PhaseLobby })
	}
	tb.until("everyone", time.Minute, func() bool { return seats[0].Missions().Own.Players == len(tb.seats) })
	seats[0].Tap("missions.interact")
}

// race enters the seats, and returns at the results.
func (tb *table) race(seats ...*seat) {
	tb.t.Helper()
	tb.enter(seats...)
	tb.until("the results", time.Hour, func() bool { return seats[0].Missions().Own.Phase == client.PhaseFinished })
	tb.run(time.Second)
	for _, s := range tb.seats {
		if own := s.Missions().Own; !own.Finished || s.Tally().Corrections+s.Tally().Deaths > 0 {
			tb.t.Errorf("%s ended with %+v and %+v", s.name, own, s.Tally())
		}
	}
}

func TestClientsFinishACourseWithNoGeometryAndStartTogetherWhateverTheirPing(t *testing.T) {
	course, err := mapfile.Load([]byte(highCourse), mapfile.Options{})
	tb := courseTable(t, course, err)
	var freed [2]time.Duration
	var events []client.Event
	near := tb.join(beeline)
	tb.network = network{roundTrip: 400 * time.Millisecond}
	far := tb.join(beeline)
	for i, s := range tb.seats {
		s.play = func(g *client.Game) {
			if beeline(g); g.Self().Frozen {
				freed[i] = tb.now
			}
		}
	}
	near.Events()
	tb.run(5 * time.Second)
	tb.race(near, far)
	if (freed[0] - freed[1]).Abs() > step {
		t.Errorf("they were let go at %v", freed)
	}
	near.Receive(&protocol.MissionEvent{Sequence: 1, Kind: protocol.MissionCheckpoint, Value: 9})
	events = slices.DeleteFunc(near.Events(), func(e client.Event) bool { return e.Kind != client.EventCheckpoint })
	if len(events) != 2 || events[0].Amount != 2 || events[1].Amount != 3 || len(near.Missions().Definitions) != 1 {
		t.Errorf("the checkpoints were %+v, and the definitions %+v", events, near.Missions().Definitions)
	}
}

func TestBotsJoinALobbyAndFinishOnAGeneratedRoad(t *testing.T) {
	course, err := mapfile.Load([]byte(highCourse), mapfile.Options{Road: true})
	tb := courseTable(t, course, err)
	person := tb.join(beeline)
	for _, bot := range bots.New(bots.Race, 3, 1) {
		tb.join(bot.Step)
	}
	tb.race(person)
}

func TestClientsFinishEachRealMTACourse(t *testing.T) {
	for _, name := range []string{"10laphotring", "chrmlhard", "hydrarace", "sandking", "technicalitch"} {
		t.Run(name, func(t *testing.T) {
			folder := filepath.Join(cmp.Or(os.Getenv("DLMP_MTA_MAPS"), "../../../shared/maps/mta"), "race-"+name)
			if _, err := os.Stat(folder); err != nil {
				t.Skip("set DLMP_MTA_MAPS to a folder with the race maps of multitheftauto/mtasa-resources")
			}
			for _, road := range []bool{false, true} {
				course, err := mapfile.Open(folder, mapfile.Options{Road: road})
				tb := courseTable(t, course, err)
				tb.race(tb.join(beeline), tb.join(beeline))
				t.Logf("road %v: %d gates in %v", road, tb.seats[0].Missions().Own.Goal, tb.seats[0].Missions().Own.Time)
			}
		})
	}
}
