// Package replication decides who sees whom, and turns that into messages.
// It imports world and protocol, and knows only the step's time.
package replication

import (
	"math"
	"slices"
	"time"

	"dlmp/gameserver/protocol"
	"dlmp/gameserver/world"
)

// hysteresis is how much farther than the view distance a player must go to leave the view again,
// so that one who stands at the edge does not flicker.
const hysteresis = 1.1

// Sender takes a viewer's messages. It must be done with each when Send returns.
type Sender interface {
	Send(protocol.Message)
}

// Replicator keeps what each viewer has been told.
type Replicator struct {
	distance float64
	inView   map[world.PlayerID][]world.PlayerID // each list is ordered

	// Scratch space, kept between steps so that a steady step allocates nothing for a pose.
	grid     grid
	poses    []protocol.PlayerPose // parallel to the world's players
	near     []int32
	visible  []world.PlayerID
	snapshot protocol.Snapshot
}

// New returns a replicator for a view distance in metres.
func New(distance float64) *Replicator {
	return &Replicator{distance: distance, inView: map[world.PlayerID][]world.PlayerID{}, grid: grid{size: distance * hysteresis}}
}

// Forget drops what a departed viewer was told. The others see it leave at the next step.
func (r *Replicator) Forget(id world.PlayerID) { delete(r.inView, id) }

// Step tells every player who has entered and left its view, and where those in view are.
// A player who has not spawned sees nobody and is seen by nobody.
func (r *Replicator) Step(w *world.World, step uint32, now time.Duration, senderOf func(world.PlayerID) Sender) {
	players := w.Players()
	r.grid.fill(players)
	r.poses = r.poses[:0]
	for _, p := range players {
		age := min(max((now-p.PoseAt).Milliseconds(), 0), math.MaxUint8)
		r.poses = append(r.poses, protocol.PlayerPose{Player: uint32(p.ID), Epoch: uint8(p.Epoch), Age: uint8(age), Pose: ToWire(p.Pose)})
	}
	r.snapshot.Step, r.snapshot.Time = step, uint32(now.Milliseconds())
	for _, viewer := range players {
		r.tell(viewer, players, senderOf(viewer.ID))
	}
}

func (r *Replicator) tell(viewer *world.Player, players []*world.Player, out Sender) {
	r.near, r.visible, r.snapshot.Players = r.near[:0], r.visible[:0], r.snapshot.Players[:0]
	if viewer.Spawned() {
		r.near = r.grid.around(r.near, viewer)
		slices.Sort(r.near)
	}
	// Both the candidates and those seen before are ordered by id, so one pass compares them.
	before := r.inView[viewer.ID]
	rest := before
	for _, i := range r.near {
		other := players[i]
		for len(rest) > 0 && rest[0] < other.ID {
			out.Send(&protocol.Leave{Player: uint32(rest[0])})
			rest = rest[1:]
		}
		known := len(rest) > 0 && rest[0] == other.ID
		reach := r.distance
		if known {
			reach *= hysteresis
		}
		if other == viewer || viewer.Pose.Position.DistanceSquared(other.Pose.Position) > reach*reach {
			continue
		}
		if known {
			rest = rest[1:]
		} else {
			out.Send(&protocol.Enter{Player: uint32(other.ID), Name: other.Name})
		}
		r.visible = append(r.visible, other.ID)
		r.snapshot.Players = append(r.snapshot.Players, r.poses[i])
	}
	for _, id := range rest {
		out.Send(&protocol.Leave{Player: uint32(id)})
	}
	r.inView[viewer.ID] = append(before[:0], r.visible...)
	if len(r.snapshot.Players) > 0 {
		out.Send(&r.snapshot)
	}
}
