package replication_test

import (
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"dlmp/gameserver/protocol"
	"dlmp/gameserver/replication"
	"dlmp/gameserver/world"
)

const sight = 10

// reference is replication as the design words it: every viewer looks at every thing, with no grid, memory of changes or packing.
type reference struct {
	knows map[[2]uint32]bool // by viewer, and player or entity
	t     *rapid.T
}

const firstEntity = 1 << 20

func (r *reference) sees(viewer *world.Player, id uint32, scope world.Scope, position world.Vec, only world.PlayerID) bool {
	key, distance := [2]uint32{uint32(viewer.ID), id}, math.Sqrt(viewer.Pose.Position.DistanceSquared(position))
	inRange := distance <= sight || (r.knows[key] && distance <= sight*1.1)
	r.knows[key] = viewer.Spawned() && viewer.Scope == scope && (only == viewer.ID || (only == 0 && inRange))
	return r.knows[key]
}

func (r *reference) expect(holds bool, what string, viewer *world.Player, got, want any) {
	if !holds {
		r.t.Fatalf("player %d has the %s\n%+v, and the world\n%+v", viewer.ID, what, got, want)
	}
}

func near(got protocol.Point, want world.Vec) bool {
	return replication.Vec(got).DistanceSquared(want) <= 0.02*0.02
}

func facing(got protocol.Angle, want float64) bool {
	return math.Abs(math.Remainder(got.Radians()-want, 2*math.Pi)) <= 0.0032
}

func (r *reference) checkPlayers(g *game, viewer *world.Player, fired []world.PlayerID) {
	c := g.clients[viewer.ID]
	var others, shooters []uint32
	for _, p := range g.Players() {
		id := uint32(p.ID)
		if !p.Spawned() {
			delete(r.knows, [2]uint32{uint32(viewer.ID), id})
		}
		seen := p.Spawned() && r.sees(viewer, id, p.Scope, p.Pose.Position, 0)
		r.expect(g.replicator.Sees(viewer.ID, p.ID) == (seen || p == viewer), "wrong sight of", viewer, id, seen)
		if !seen {
			continue
		}
		status := protocol.Status{Player: id, Color: p.Color, Group: uint32(p.Group)}
		if p.Vehicle != nil {
			status.Vehicle, status.Seat = uint32(p.Vehicle.ID), uint8(p.Seat)
		}
		if r.expect(c.statuses[id] == status, "status", viewer, c.statuses[id], status); p == viewer {
			continue
		}
		got := c.poses[id]
		r.expect(c.names[id] == p.Name && got.Epoch == uint8(p.Epoch) && got.Pose.Flags == p.Pose.Flags && near(got.Pose.Position, p.Pose.Position) &&
			facing(got.Pose.Yaw, p.Pose.Yaw) && facing(got.Pose.Pitch, p.Pose.Pitch), "pose", viewer, got, p.Pose)
		if others = append(others, id); slices.Contains(fired, p.ID) {
			shooters = append(shooters, id)
		}
	}
	r.expect(slices.Equal(slices.Sorted(maps.Keys(c.names)), others), "players", viewer, c.names, others)
	r.expect(slices.Equal(slices.Sorted(maps.Keys(c.poses)), others), "poses", viewer, c.poses, others)
	r.expect(slices.EqualFunc(c.shots, shooters, func(s protocol.Tracer, id uint32) bool { return s.Player == id }), "shots", viewer, c.shots, shooters)
}

func (r *reference) checkThings(g *game, viewer *world.Player) {
	c := g.clients[viewer.ID]
	var vehicles, driven, props []uint32
	for v := range g.Vehicles() {
		if id := uint32(v.ID); r.sees(viewer, firstEntity+id, v.Scope, v.Pose.Position, 0) {
			got := c.vehicles[id]
			if vehicles = append(vehicles, id); v.Occupants[0] != nil {
				driven, got.Pose = append(driven, id), c.driven[id].Pose
			}
			r.expect(got.Color == v.Color && got.Locked == v.Locked && got.Epoch == uint8(v.Epoch) && near(got.Pose.Position, v.Pose.Position) &&
				facing(got.Pose.Yaw, v.Pose.Yaw) && facing(got.Pose.Roll, v.Pose.Roll), "vehicle", viewer, got, v.Placing)
		}
	}
	for p := range g.Props() {
		if id := uint32(p.ID); p.Kind != world.Zone && r.sees(viewer, firstEntity+id, p.Scope, p.Position, p.Only) {
			props = append(props, id)
			r.expect(c.props[id].Color == p.Color && near(c.props[id].Position, p.Position), "prop", viewer, c.props[id], p)
		}
	}
	r.expect(slices.Equal(slices.Sorted(maps.Keys(c.vehicles)), vehicles), "vehicles", viewer, c.vehicles, vehicles)
	r.expect(slices.Equal(slices.Sorted(maps.Keys(c.driven)), driven), "driven vehicles", viewer, c.driven, driven)
	r.expect(slices.Equal(slices.Sorted(maps.Keys(c.props)), props), "props", viewer, c.props, props)
}

// director changes a world at random, over a few cells each way from the origin.
type director struct {
	*game
	*rand.Rand
	reference *reference
	fired     []world.PlayerID
}

func pick[T any](d *director, from []T) T { return from[d.IntN(len(from))] }

func (d *director) pose(from world.Vec) world.Pose {
	pose := world.Pose{Yaw: d.NormFloat64() * 3, Pitch: d.NormFloat64(), Roll: d.NormFloat64(), Flags: uint8(d.IntN(256))}
	switch d.IntN(3) {
	case 0: // on a grid, where distances are exactly at the limits
		pose.Position = world.Vec{float64(d.IntN(31) - 15), float64(d.IntN(3)-1) * 11, 0}
	case 1:
		pose.Position = world.Vec{d.NormFloat64() * 9, d.NormFloat64() * 9, d.NormFloat64() * 3}
	default:
		pose.Position = world.Vec{from[0] + d.NormFloat64(), from[1] + d.NormFloat64(), from[2]}
	}
	return pose
}

func (d *director) changePlayer(p *world.Player) {
	switch d.IntN(14) {
	case 0, 1:
		d.Spawn(p, d.pose(world.Vec{}))
	case 2:
		d.Despawn(p)
	case 3:
		d.SetScope(p, world.Scope(d.IntN(4)/3))
	case 4:
		d.Remove(p.ID)
		d.replicator.Forget(p.ID)
		delete(d.clients, p.ID)
	case 5:
		p.SetColor(protocol.Color(d.IntN(2)))
	case 6:
		d.SetGroup(p, world.Group(d.IntN(2)))
	case 7:
		if !slices.Contains(d.fired, p.ID) {
			d.fired = append(d.fired, p.ID)
			d.replicator.Show(world.Fired{Player: p.ID, Weapon: &world.Weapon{}})
		}
	default:
		d.Teleport(p, d.pose(p.Pose.Position))
	}
}

func (d *director) changeVehicle(v *world.Vehicle, p *world.Player) {
	switch seat := d.IntN(2); d.IntN(10) {
	case 0:
		d.RemoveVehicle(v)
	case 1:
		v.SetColor(protocol.Color(d.IntN(2)))
	case 2:
		v.Lock(!v.Locked)
	case 3:
		d.SetVehicleScope(v, world.Scope(d.IntN(4)/3))
	case 4, 5, 6:
		if p.Alive() && v.Occupants[seat] == nil {
			d.Seat(p, v, seat)
			d.replicator.Introduce(p.ID, v)
			d.reference.knows[[2]uint32{uint32(p.ID), firstEntity + uint32(v.ID)}] = true
		}
	default:
		d.TeleportVehicle(v, d.pose(v.Pose.Position))
	}
}

func (d *director) changeProps(p *world.Player) {
	switch props := slices.Collect(d.Props()); {
	case len(props) < 6:
		prop := world.Prop{Kind: pick(d, []world.PropKind{world.Marker, world.Marker, world.Zone}), Position: d.pose(world.Vec{}).Position, Scope: world.Scope(d.IntN(4) / 3)}
		if d.IntN(3) == 0 {
			prop.Only = p.ID
		}
		_, _ = d.AddProp("test", prop) // there is room
	case d.IntN(3) == 0:
		d.RemoveProp(pick(d, props))
	default:
		prop := pick(d, props)
		prop.Restyle(d.pose(prop.Position).Position, "", protocol.Color(d.IntN(2)))
	}
}

func (d *director) change() {
	vehicles := slices.Collect(d.Vehicles())
	switch what := d.IntN(4); {
	case len(d.clients) < 8:
		d.join(d.pose(world.Vec{}))
	case len(vehicles) < 4:
		d.addCar(d.pose(world.Vec{}))
	case what == 0:
		d.changeVehicle(pick(d, vehicles), pick(d, d.Players()))
	case what == 1:
		d.changeProps(pick(d, d.Players()))
	default:
		d.changePlayer(pick(d, d.Players()))
	}
}

//ci:norace
func TestEachClientGetsTheSameWorldAsFromAPlainReference(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		d := &director{
			game: newGame(t, sight, 3200), Rand: rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0)), reference: &reference{map[[2]uint32]bool{}, t},
		}
		for range 50 {
			changes := d.IntN(12)
			for range changes {
				d.change()
			}
			d.step()
			for _, viewer := range d.Players() {
				d.reference.checkPlayers(d.game, viewer, d.fired)
				d.reference.checkThings(d.game, viewer)
				if told := d.clients[viewer.ID].reliable; changes == 0 && told > 0 {
					t.Fatalf("player %d was sent %d reliable messages, and nothing had changed", viewer.ID, told)
				}
			}
			d.fired = nil
		}
	})
}

func TestACrowdComesIntoViewOverAFewStepsAndThePlayerItselfAtOnce(t *testing.T) {
	g := newGame(t, sight, 0)
	for range 260 {
		g.join(world.Pose{})
	}
	for step, want := range []int{128, 256, 259} {
		g.step()
		if last := g.clients[g.lastID]; len(last.names) != want || len(last.statuses) != want+1 {
			t.Errorf("after step %d the last player knows %d others and %d statuses, want %d and its own", step, len(last.names), len(last.statuses), want)
		}
	}
}
