// Package world holds the pure rules of the simulation: who is where, and in which life.
// It knows no clock, socket, SQL or Lua; time and randomness are handed in.
package world

import (
	"cmp"
	"slices"
	"time"
)

// PlayerID names a player from the moment that its session is accepted. It is never reused in a run.
type PlayerID uint32

// LifeID names one life, from a spawn to its end. It is never reused in a run, and 0 means none.
type LifeID uint32

// Epoch counts a player's spawns and teleports. It wraps, so only equality means anything.
type Epoch uint8

// Scope is a parallel copy of the world. Players in different scopes do not see each other.
type Scope uint32

// Player is an admitted player's body. Only this package's methods change it.
type Player struct {
	ID     PlayerID
	Name   string
	Scope  Scope
	Life   LifeID
	Epoch  Epoch
	Pose   Pose
	PoseAt time.Duration // when the pose became known
}

// Spawned reports whether the player is in the world.
func (p *Player) Spawned() bool { return p.Life != 0 }

// Move takes a pose that the player's client proposes. One from an earlier life, or that a teleport
// has overtaken, is ignored.
func (p *Player) Move(life LifeID, epoch Epoch, pose Pose, at time.Duration) {
	if p.Spawned() && life == p.Life && epoch == p.Epoch {
		p.Pose, p.PoseAt = pose, at
	}
}

// Teleport moves the player and starts a new epoch.
func (p *Player) Teleport(pose Pose, now time.Duration) {
	p.Epoch++
	p.Pose, p.PoseAt = pose, now
}

// Despawn ends the player's life.
func (p *Player) Despawn() { p.Life = 0 }

// SetScope moves the player to another scope.
func (p *Player) SetScope(scope Scope) { p.Scope = scope }

// World is every admitted player. The zero value is empty and ready.
type World struct {
	players  []*Player // ordered by id
	lastLife LifeID
}

// Players returns the players in the order of their ids. The slice is valid until the next Add or Remove.
func (w *World) Players() []*Player { return w.players }

// Add enters a player, who has not spawned.
func (w *World) Add(id PlayerID, name string) *Player {
	p := &Player{ID: id, Name: name}
	i, _ := w.find(id)
	w.players = slices.Insert(w.players, i, p)
	return p
}

// Remove takes a player out. An unknown id changes nothing.
func (w *World) Remove(id PlayerID) {
	if i, ok := w.find(id); ok {
		w.players = slices.Delete(w.players, i, i+1)
	}
}

// Spawn starts a new life for p.
func (w *World) Spawn(p *Player, pose Pose, now time.Duration) {
	w.lastLife++
	p.Life = w.lastLife
	p.Teleport(pose, now)
}

func (w *World) find(id PlayerID) (int, bool) {
	return slices.BinarySearchFunc(w.players, id, func(p *Player, id PlayerID) int { return cmp.Compare(p.ID, id) })
}
