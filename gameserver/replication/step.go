package replication

import (
	"math"
	"slices"
	"time"

	"dlmp/gameserver/protocol"
	"dlmp/gameserver/world"
)

// Step tells every player what has entered, changed in and left its view, and where those in view are.
// A player who has not spawned sees nothing and is seen by nobody.
func (r *Replicator) Step(w *world.World, step uint32, now time.Duration) {
	r.gather(w, now)
	r.snapshot.Step, r.snapshot.Time = step, uint32(now.Milliseconds())
	// Viewers go cell by cell, since those in one cell have the same things to look at.
	for slot, centre := range r.players.grid.cells {
		r.players.focus(centre)
		r.vehicles.focus(centre)
		r.props.focus(centre)
		for _, i := range r.players.grid.members[slot] {
			r.tell(w, r.bodies[i].player, r.bodies[i].view)
		}
	}
	r.players.blur()
	r.vehicles.blur()
	r.props.blur()
	for _, b := range r.absent {
		r.tell(w, b.player, b.view)
	}
	clear(r.bodies)
	clear(r.absent)
	clear(r.fired)
}

func (r *Replicator) gather(w *world.World, now time.Duration) {
	age := func(at time.Duration) uint8 { return uint8(min(max((now-at).Milliseconds(), 0), math.MaxUint8)) }
	r.players.reset(r.distance)
	r.bodies, r.absent, r.poses = r.bodies[:0], r.absent[:0], r.poses[:0]
	for _, p := range w.Players() {
		b := body{p, r.views[p.ID], r.fired[p.ID]}
		if !p.Spawned() {
			r.absent = append(r.absent, b)
			continue
		}
		r.players.add(uint32(p.ID), status(p), spot{scope: p.Scope, position: p.Pose.Position})
		r.bodies = append(r.bodies, b)
		r.poses = append(r.poses, protocol.PlayerPose{Player: uint32(p.ID), Epoch: uint8(p.Epoch), Age: age(p.PoseAt), Pose: ToWire(p.Pose)})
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

func (r *Replicator) tell(w *world.World, viewer *world.Player, known *view) {
	out := known.out
	driven := r.tellOfVehicles(viewer, known, out)
	others := r.tellOfPlayers(viewer, known, out)
	r.tellOfProps(w, viewer, known, out)

	r.gunfire.Shots = r.gunfire.Shots[:0]
	for i := 0; i < len(others) && len(r.fired) > 0; i++ {
		shots := r.bodies[others[i].index].shots
		r.gunfire.Shots = append(r.gunfire.Shots, shots[:min(len(shots), protocol.MaxTracers-len(r.gunfire.Shots))]...)
	}

	playerQuota, vehicleQuota := quotas(r.budget, len(others), len(driven))
	others, driven = known.playerRota.choose(others, playerQuota), known.vehicleRota.choose(driven, vehicleQuota)
	players := slices.Grow(r.snapshot.Players[:0], len(others))[:len(others)]
	for i, s := range others {
		players[i] = r.poses[s.index]
	}
	r.snapshot.Players, r.snapshot.Vehicles = players, r.snapshot.Vehicles[:0]
	for _, s := range driven {
		r.snapshot.Vehicles = append(r.snapshot.Vehicles, r.rides[s.index].pose)
	}
	// An empty one replaces any that still waits for a slow or absent client, and would move a vehicle that has come to rest.
	if len(others)+len(driven) > 0 || known.driven {
		out.Send(&r.snapshot)
	}
	known.driven = len(driven) > 0
	if len(r.gunfire.Shots) > 0 {
		out.Send(&r.gunfire)
	}
}

// tellOfPlayers returns the others in view.
func (r *Replicator) tellOfPlayers(viewer *world.Player, known *view, out Sender) []sighting {
	self, own := uint32(viewer.ID), -1
	seen, lost := r.players.update(viewer, &known.players, self)
	for _, id := range lost {
		if r.leave.Player = id; id != self {
			out.Send(&r.leave)
		}
	}
	for i, s := range seen {
		if s.id == self {
			own = i
		} else if s.news == arrived {
			r.enter = protocol.Enter{Player: s.id, Name: r.bodies[s.index].player.Name}
			out.Send(&r.enter)
		}
		if s.news != unchanged {
			out.Send(&r.players.states[s.index])
		}
	}
	if own < 0 {
		return seen
	}
	return slices.Delete(seen, own, own+1)
}

// tellOfVehicles returns those in view that have a driver.
func (r *Replicator) tellOfVehicles(viewer *world.Player, known *view, out Sender) []sighting {
	seen, lost := r.vehicles.update(viewer, &known.vehicles, 0)
	for _, id := range lost {
		r.gone = protocol.Gone{ID: id}
		out.Send(&r.gone)
	}
	driven := seen[:0]
	for _, s := range seen {
		ride := &r.rides[s.index]
		if s.news != unchanged || slices.Contains(known.introduced, s.id) {
			r.vehicle = r.vehicles.states[s.index]
			r.vehicle.Pose = ride.pose.Pose
			out.Send(&r.vehicle)
		}
		if ride.driven {
			driven = append(driven, s)
		}
	}
	known.introduced = nil
	return driven
}

func (r *Replicator) tellOfProps(w *world.World, viewer *world.Player, known *view, out Sender) {
	seen, lost := r.props.update(viewer, &known.props, 0)
	for _, id := range lost {
		prop := w.Prop(world.EntityID(id))
		r.gone = protocol.Gone{ID: id, Taken: prop != nil && prop.Taken && r.InRange(viewer, prop.Scope, prop.Position)}
		out.Send(&r.gone)
	}
	for _, s := range seen {
		if s.news != unchanged {
			out.Send(&r.props.states[s.index])
		}
	}
}
