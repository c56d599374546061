// Package replication decides who sees what, and turns that into messages.
// It imports world and protocol, and knows only the step's time.
package replication

import (
	"slices"

	"dlmp/gameserver/protocol"
	"dlmp/gameserver/world"
)

// Sender takes a viewer's messages. It must be done with each when Send returns.
type Sender interface {
	Send(protocol.Message)
}

// view is what one viewer has been told. Its players include itself.
type view struct {
	out                      Sender
	players, vehicles, props knowledge
	playerRota, vehicleRota  rota
	// introduced are the vehicles that it has been told of since the last step, in a state that may have passed.
	introduced []uint32
	// driven says that its last snapshot listed a vehicle.
	driven bool
}

// Replicator keeps what each viewer has been told.
type Replicator struct {
	distance float64
	budget   int
	views    map[world.PlayerID]*view
	fired    map[world.PlayerID][]protocol.Tracer

	// The step's world as clients get it, kept between steps so that a steady step allocates nothing for a pose.
	players  layer[protocol.Status]
	bodies   []body                // parallel to players
	poses    []protocol.PlayerPose // the same
	absent   []body                // the players who have not spawned
	vehicles layer[protocol.Vehicle]
	rides    []ride // parallel to vehicles
	props    layer[protocol.Prop]
	snapshot protocol.Snapshot
	gunfire  protocol.Gunfire
	enter    protocol.Enter
	leave    protocol.Leave
	gone     protocol.Gone
	vehicle  protocol.Vehicle
}

type body struct {
	player *world.Player
	view   *view
	shots  []protocol.Tracer
}

type ride struct {
	driven bool
	pose   protocol.DrivenPose
}

// New returns a replicator for a view distance in metres. The budget is the bytes of poses that a viewer gets in a step, or 0 for no limit.
func New(distance float64, budget int) *Replicator {
	return &Replicator{distance: distance, budget: budget, views: map[world.PlayerID]*view{}, fired: map[world.PlayerID][]protocol.Tracer{}}
}

// Add makes a viewer of a player. Every player of the world must be one.
func (r *Replicator) Add(id world.PlayerID, out Sender) { r.views[id] = &view{out: out} }

// Forget drops what a departed viewer was told. The others see it leave at the next step.
func (r *Replicator) Forget(id world.PlayerID) { delete(r.views, id) }

// Sees reports whether a viewer has been told of a player, or is that player.
func (r *Replicator) Sees(viewer, other world.PlayerID) bool {
	known := r.views[viewer]
	return viewer == other || (known != nil && known.players.has(uint32(other)))
}

// SeesVehicle reports whether a viewer has been told of a vehicle.
func (r *Replicator) SeesVehicle(viewer world.PlayerID, id world.EntityID) bool {
	known := r.views[viewer]
	return known != nil && known.vehicles.has(uint32(id))
}

// InRange reports whether a player could see a place.
func (r *Replicator) InRange(p *world.Player, scope world.Scope, position world.Vec) bool {
	return p.Spawned() && p.Scope == scope && p.Pose.Position.DistanceSquared(position) <= r.distance*r.distance
}

// Introduce tells a viewer of a vehicle at once, if it does not know it, so that it can be put in a seat.
func (r *Replicator) Introduce(viewer world.PlayerID, v *world.Vehicle) {
	known, id := r.views[viewer], uint32(v.ID)
	if i, found := slices.BinarySearch(known.vehicles, id); !found {
		known.vehicles, known.introduced = slices.Insert(known.vehicles, i, id), append(known.introduced, id)
		known.out.Send(new(vehicleState(v)))
	}
}

// Show has the next step show a shot to those who see the shooter.
func (r *Replicator) Show(shot world.Fired) {
	r.fired[shot.Player] = append(r.fired[shot.Player], protocol.Tracer{
		Player: uint32(shot.Player), Shot: shot.Number, Weapon: uint32(shot.Weapon.ID), Origin: Point(shot.Origin), Ends: Points(shot.Ends),
	})
}
