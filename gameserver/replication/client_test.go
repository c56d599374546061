package replication_test

import (
	"flag"
	"os"
	"testing"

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

type failer interface{ Fatalf(string, ...any) }

// client knows only what it has decoded from datagram-sized messages.
type client struct {
	t        failer
	names    map[uint32]string
	statuses map[uint32]protocol.Status
	vehicles map[uint32]protocol.Vehicle
	props    map[uint32]protocol.Prop

	// These are of the last step.
	poses    map[uint32]protocol.PlayerPose
	driven   map[uint32]protocol.DrivenPose
	shots    []protocol.Tracer
	reliable int
	bytes    int // of snapshots
}

func newClient(t failer) *client {
	return &client{
		t: t, names: map[uint32]string{}, statuses: map[uint32]protocol.Status{}, vehicles: map[uint32]protocol.Vehicle{}, props: map[uint32]protocol.Prop{},
		poses: map[uint32]protocol.PlayerPose{}, driven: map[uint32]protocol.DrivenPose{},
	}
}

func (c *client) Send(m protocol.Message) {
	data, err := protocol.AppendParts(nil, m, protocol.Server, 1134)
	if protocol.KindOf(m).Reliable() {
		c.reliable++
	} else if _, is := m.(*protocol.Snapshot); is {
		c.bytes += len(data)
	}
	for err == nil && len(data) > 0 {
		if m, data, err = protocol.ReadMessage(data, protocol.Server); err == nil {
			c.take(m)
		}
	}
	if err != nil {
		c.t.Fatalf("%v", err)
	}
}

func (c *client) take(m protocol.Message) {
	switch m := m.(type) {
	case *protocol.Enter:
		if _, known := c.names[m.Player]; known {
			c.t.Fatalf("%d entered twice", m.Player)
		}
		c.names[m.Player] = m.Name
	case *protocol.Leave:
		if _, known := c.names[m.Player]; !known {
			c.t.Fatalf("%d left without entering", m.Player)
		}
		delete(c.names, m.Player)
		delete(c.statuses, m.Player)
	case *protocol.Status:
		c.statuses[m.Player] = *m
	case *protocol.Vehicle:
		c.vehicles[m.ID] = *m
	case *protocol.Prop:
		c.props[m.ID] = *m
	case *protocol.Gone:
		known := len(c.vehicles) + len(c.props)
		delete(c.vehicles, m.ID)
		if delete(c.props, m.ID); len(c.vehicles)+len(c.props) == known {
			c.t.Fatalf("%d is gone without having come", m.ID)
		}
	case *protocol.Gunfire:
		c.shots = append(c.shots, m.Shots...)
	case *protocol.Snapshot:
		for _, p := range m.Players {
			c.poses[p.Player] = p
		}
		for _, v := range m.Vehicles {
			c.driven[v.Vehicle] = v
		}
	}
}

// game is a world, its replicator and a client for each player.
type game struct {
	*world.World
	t          failer
	replicator *replication.Replicator
	clients    map[world.PlayerID]*client
	lastID     world.PlayerID
}

func newGame(t failer, distance float64, budget int) *game {
	return &game{World: world.New(plain{}), t: t, replicator: replication.New(distance, budget), clients: map[world.PlayerID]*client{}}
}

func (g *game) join(at world.Pose) *world.Player {
	g.lastID++
	p := g.Add(g.lastID, string(rune('A'+g.lastID)))
	g.Spawn(p, at)
	g.clients[p.ID] = newClient(g.t)
	g.replicator.Add(p.ID, g.clients[p.ID])
	return p
}

func (g *game) addCar(at world.Pose) *world.Vehicle {
	car, err := g.AddVehicle("test", &world.Model{Seats: make([]world.Vec, 2), Health: 1}, world.Placing{Pose: at})
	if err != nil {
		g.t.Fatalf("%v", err)
	}
	return car
}

func (g *game) step() {
	for _, c := range g.clients {
		clear(c.poses)
		clear(c.driven)
		c.shots, c.reliable, c.bytes = nil, 0, 0
	}
	g.replicator.Step(g.World, 1, 0)
}
