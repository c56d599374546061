package replication_test

import (
	"flag"
	"maps"
	"math"
	"os"
	"testing"

	"pgregory.net/rapid"

	"dlmp/gameserver/protocol"
	"dlmp/gameserver/replication"
	"dlmp/gameserver/world"
)

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1")
	os.Exit(m.Run())
}

// plain is an empty level whose game mode allows everything.
type plain struct{ world.Surroundings }

func (plain) Happened(world.Event) {}

func (plain) Obstructed(_, _ world.Vec, _ float64) bool { return false }

func (plain) Drop(world.Vec, float64, float64) float64 { return 0 }

// viewer is what a client would know.
type viewer struct {
	t     *rapid.T
	known map[uint32]bool
	poses map[uint32]protocol.Pose
}

func (v *viewer) Send(m protocol.Message) {
	switch m := m.(type) {
	case *protocol.Enter:
		if v.known[m.Player] {
			v.t.Fatalf("%d entered twice", m.Player)
		}
		v.known[m.Player] = true
	case *protocol.Leave:
		if !v.known[m.Player] {
			v.t.Fatalf("%d left without entering", m.Player)
		}
		delete(v.known, m.Player)
	case *protocol.Snapshot:
		for _, p := range m.Players {
			v.poses[p.Player] = p.Pose
		}
	}
}

func TestEachPlayerLearnsOfExactlyThoseInScopeAndRange(t *testing.T) {
	const distance = 10
	rapid.Check(t, func(t *rapid.T) {
		w := world.New(plain{})
		r := replication.New(distance)
		viewers := map[world.PlayerID]*viewer{}
		coordinate := rapid.Map(rapid.IntRange(-26, 26), func(n int) float64 { return float64(n) / 2 })
		for step := range uint32(60) {
			pose := world.Pose{Position: world.Vec{coordinate.Draw(t, "x"), coordinate.Draw(t, "y"), coordinate.Draw(t, "z") / 4}}
			if len(viewers) < 6 {
				id := world.PlayerID(step + 1)
				w.Spawn(w.Add(id, "p"), pose)
				viewers[id] = &viewer{t: t, known: map[uint32]bool{}}
			}
			switch p := rapid.SampledFrom(w.Players()).Draw(t, "player"); rapid.IntRange(0, 9).Draw(t, "act") {
			case 6:
				w.Spawn(p, pose)
			case 7:
				w.Despawn(p)
			case 8:
				w.SetScope(p, 1-p.Scope)
			case 9:
				w.Remove(p.ID)
				r.Forget(p.ID)
				delete(viewers, p.ID)
			default:
				w.Teleport(p, pose)
			}
			want := map[world.PlayerID]map[uint32]protocol.Pose{}
			for _, a := range w.Players() {
				want[a.ID], viewers[a.ID].poses = map[uint32]protocol.Pose{}, map[uint32]protocol.Pose{}
				for _, b := range w.Players() {
					d := math.Sqrt(a.Pose.Position.DistanceSquared(b.Pose.Position))
					inRange := d <= distance || (viewers[a.ID].known[uint32(b.ID)] && d <= 11)
					if a != b && a.Spawned() && b.Spawned() && a.Scope == b.Scope && inRange {
						want[a.ID][uint32(b.ID)] = replication.ToWire(b.Pose)
					}
				}
			}
			r.Step(w, step, 0, func(id world.PlayerID) replication.Sender { return viewers[id] })
			for id, v := range viewers {
				if !maps.Equal(v.poses, want[id]) || !maps.EqualFunc(v.known, want[id], func(bool, protocol.Pose) bool { return true }) {
					t.Fatalf("player %d knows %v with poses %v, want %v", id, v.known, v.poses, want[id])
				}
			}
		}
	})
}
