// Package replication decides who sees what, and turns that into messages.
// It imports world and protocol, and knows only the step's time.
package replication

import (
	"math"
	"slices"
	"time"

	"dlmp/gameserver/protocol"
	"dlmp/gameserver/world"
)

// maxArrivals is how many vehicles, and how many props, come into a player's view in a step. It keeps a crowded place
// from overflowing the reliable lane.
const maxArrivals = 128

// Sender takes a viewer's messages. It must be done with each when Send returns.
type Sender interface {
	Send(protocol.Message)
}

// view is what one viewer has been told. Its players include itself.
type view struct {
	players  knowledge[protocol.Status]
	vehicles knowledge[protocol.Vehicle]
	props    knowledge[protocol.Prop]
	// driven says that its last snapshot listed a vehicle.
	driven bool
}

// Replicator keeps what each viewer has been told.
type Replicator struct {
	distance float64
	views    map[world.PlayerID]*view
	fired    map[world.PlayerID][]protocol.Tracer

	// The step's world as clients get it, kept between steps so that a steady step allocates nothing for a pose.
	players  layer[protocol.Status]
	bodies   []body // parallel to players
	vehicles layer[protocol.Vehicle]
	rides    []ride // parallel to vehicles
	props    layer[protocol.Prop]
	snapshot protocol.Snapshot
	gunfire  protocol.Gunfire
}

type body struct {
	name  string
	pose  protocol.PlayerPose
	shots []protocol.Tracer
}

type ride struct {
	driven bool
	pose   protocol.DrivenPose
}

// New returns a replicator for a view distance in metres.
func New(distance float64) *Replicator {
	return &Replicator{distance: distance, views: map[world.PlayerID]*view{}, fired: map[world.PlayerID][]protocol.Tracer{}}
}

// Forget drops what a departed viewer was told. The others see it leave at the next step.
func (r *Replicator) Forget(id world.PlayerID) { delete(r.views, id) }

func (r *Replicator) viewOf(id world.PlayerID) *view {
	v := r.views[id]
	if v == nil {
		v = &view{}
		r.views[id] = v
	}
	return v
}

// Sees reports whether a viewer has been told of a player, or is that player.
func (r *Replicator) Sees(viewer, other world.PlayerID) bool {
	_, known := r.viewOf(viewer).players.find(uint32(other))
	return known || viewer == other
}

// SeesVehicle reports whether a viewer has been told of a vehicle.
func (r *Replicator) SeesVehicle(viewer world.PlayerID, id world.EntityID) bool {
	_, known := r.viewOf(viewer).vehicles.find(uint32(id))
	return known
}

// InRange reports whether a player could see a place.
func (r *Replicator) InRange(p *world.Player, scope world.Scope, position world.Vec) bool {
	return p.Spawned() && p.Scope == scope && p.Pose.Position.DistanceSquared(position) <= r.distance*r.distance
}

// Introduce tells a viewer of a vehicle at once, if it does not know it, so that it can be put in a seat.
func (r *Replicator) Introduce(viewer world.PlayerID, v *world.Vehicle, out Sender) {
	known := &r.viewOf(viewer).vehicles
	if i, found := known.find(uint32(v.ID)); !found {
		state := vehicleState(v)
		*known = slices.Insert(*known, i, fact[protocol.Vehicle]{state.ID, state})
		out.Send(new(state))
	}
}

// Show has the next step show a shot to those who see the shooter.
func (r *Replicator) Show(shot world.Fired) {
	r.fired[shot.Player] = append(r.fired[shot.Player], protocol.Tracer{
		Player: uint32(shot.Player), Shot: shot.Number, Weapon: uint32(shot.Weapon.ID), Origin: Point(shot.Origin), Ends: Points(shot.Ends),
	})
}

// Step tells every player what has entered, changed in and left its view, and where those in view are.
// A player who has not spawned sees nothing and is seen by nobody.
func (r *Replicator) Step(w *world.World, step uint32, now time.Duration, senderOf func(world.PlayerID) Sender) {
	r.gather(w, now)
	r.snapshot.Step, r.snapshot.Time = step, uint32(now.Milliseconds())
	for _, viewer := range w.Players() {
		known, out := r.viewOf(viewer.ID), senderOf(viewer.ID)
		r.snapshot.Players, r.snapshot.Vehicles, r.gunfire.Shots = r.snapshot.Players[:0], r.snapshot.Vehicles[:0], r.gunfire.Shots[:0]
		r.tellOfVehicles(viewer, known, out)
		r.tellOfPlayers(viewer, known, out)
		r.tellOfProps(w, viewer, known, out)
		// An empty one replaces any that still waits for a slow or absent client, and would move a vehicle that has come to rest.
		if len(r.snapshot.Players)+len(r.snapshot.Vehicles) > 0 || known.driven {
			out.Send(&r.snapshot)
		}
		known.driven = len(r.snapshot.Vehicles) > 0
		if len(r.gunfire.Shots) > 0 {
			out.Send(&r.gunfire)
		}
	}
	clear(r.fired)
}

func (r *Replicator) gather(w *world.World, now time.Duration) {
	age := func(at time.Duration) uint8 { return uint8(min(max((now-at).Milliseconds(), 0), math.MaxUint8)) }
	r.players.reset(r.distance)
	r.bodies = r.bodies[:0]
	for _, p := range w.Players() {
		if p.Spawned() {
			r.players.add(uint32(p.ID), status(p), spot{scope: p.Scope, position: p.Pose.Position})
			pose := protocol.PlayerPose{Player: uint32(p.ID), Epoch: uint8(p.Epoch), Age: age(p.PoseAt), Pose: ToWire(p.Pose)}
			r.bodies = append(r.bodies, body{p.Name, pose, r.fired[p.ID]})
		}
	}
	r.vehicles.reset(r.distance)
	r.rides = r.rides[:0]
	for v := range w.Vehicles() {
		state := vehicleState(v)
		ride := ride{v.Occupants[0] != nil, protocol.DrivenPose{Vehicle: state.ID, Epoch: state.Epoch, Age: age(v.PoseAt), Pose: state.Pose}}
		if ride.driven { // snapshots carry its pose, and the lane does again when it comes to rest
			state.Pose = protocol.VehiclePose{Flags: math.MaxUint8}
		}
		r.vehicles.add(state.ID, state, spot{scope: v.Scope, position: v.Pose.Position})
		r.rides = append(r.rides, ride)
	}
	r.props.reset(r.distance)
	for prop := range w.Props() {
		if prop.Kind != world.Zone && !prop.Taken {
			r.props.add(uint32(prop.ID), propState(prop), spot{prop.Scope, prop.Position, prop.Only})
		}
	}
}

func (r *Replicator) tellOfPlayers(viewer *world.Player, known *view, out Sender) {
	self := uint32(viewer.ID)
	r.players.update(viewer, &known.players, math.MaxInt, func(i int32, what news) {
		f, body := &r.players.facts[i], &r.bodies[i]
		if f.id != self {
			if what == arrived {
				out.Send(&protocol.Enter{Player: f.id, Name: body.name})
			}
			r.snapshot.Players = append(r.snapshot.Players, body.pose)
			r.gunfire.Shots = append(r.gunfire.Shots, body.shots[:min(len(body.shots), protocol.MaxTracers-len(r.gunfire.Shots))]...)
		}
		if what != unchanged {
			out.Send(&f.state)
		}
	}, func(id uint32) {
		if id != self {
			out.Send(&protocol.Leave{Player: id})
		}
	})
}

func (r *Replicator) tellOfVehicles(viewer *world.Player, known *view, out Sender) {
	r.vehicles.update(viewer, &known.vehicles, maxArrivals, func(i int32, what news) {
		ride := &r.rides[i]
		if what != unchanged {
			state := r.vehicles.facts[i].state
			state.Pose = ride.pose.Pose
			out.Send(&state)
		}
		if ride.driven {
			r.snapshot.Vehicles = append(r.snapshot.Vehicles, ride.pose)
		}
	}, func(id uint32) { out.Send(&protocol.Gone{ID: id}) })
}

func (r *Replicator) tellOfProps(w *world.World, viewer *world.Player, known *view, out Sender) {
	r.props.update(viewer, &known.props, maxArrivals, func(i int32, what news) {
		if what != unchanged {
			out.Send(&r.props.facts[i].state)
		}
	}, func(id uint32) {
		prop := w.Prop(world.EntityID(id))
		out.Send(&protocol.Gone{ID: id, Taken: prop != nil && prop.Taken && r.InRange(viewer, prop.Scope, prop.Position)})
	})
}
