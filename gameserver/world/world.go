// Package world holds the pure rules of the simulation: life, movement, combat, vehicles, props and the sky.
// It knows no clock, socket, SQL or Lua; time and randomness are handed in. Of ours it imports only protocol, for the
// limits and enumerations that the two share.
//
// The exported fields of its types are for reading. Only this package's methods change them.
package world

import (
	"cmp"
	"math"
	"slices"
	"time"
)

// Scope is a parallel copy of the world. Things in different scopes do not see or touch each other.
type Scope uint32

// EntityID names a vehicle or a prop. It is never reused in a run, and 0 means none.
type EntityID uint32

// Surroundings is what the rules need of the rest of the server.
type Surroundings interface {
	// Allow is asked before a refusable event. It may change the world, but not step it or remove a player,
	// so a rule checks its conditions again afterwards.
	Allow(Proposal) bool
	// Happened takes each event as it is committed, and does not change the world.
	Happened(Event)
	// Sees reports whether a viewer has been told of another player.
	Sees(viewer, other PlayerID) bool
	// Obstructed reports whether a segment meets one of the map's objects, grown by a margin that may be negative.
	Obstructed(from, to Vec, margin float64) bool
	// Drop returns how far a level disc can sink from a point before it meets a solid object, or 0 when none is within a depth.
	Drop(from Vec, radius, depth float64) float64
}

// World is every admitted player and all that resources have put around them.
type World struct {
	Sky Sky

	around  Surroundings
	now     time.Duration
	stepped time.Duration // the time of the last step, which clients have been told of
	floor   float64
	mapped  bool // the map has solid objects
	players []*Player
	weapons []*Weapon
	models  []*Model

	vehicles    roll[*Vehicle]
	props       roll[*Prop]
	touchable   index
	walkers     walkers
	touches     []touch
	projectiles []projectile
	blasts      []Blast

	lastLife       LifeID
	lastEntity     EntityID
	lastDefinition uint32
}

// New returns an empty world.
func New(around Surroundings) *World {
	return &World{around: around, floor: math.Inf(-1), Sky: Sky{Weather: Weathers()[0], clock: 15 * time.Hour}}
}

// SetTime gives the time of all that happens until the next call.
func (w *World) SetTime(now time.Duration) { w.now = now }

// Step applies all that happens by itself, after the players' messages of a step.
func (w *World) Step() {
	w.vehicles.compact()
	w.props.compact()
	for _, p := range w.players {
		w.settleOverdue(p)
		w.tendLife(p)
	}
	w.tendProjectiles()
	w.tendBlasts()
	for v := range w.vehicles.all {
		w.tendVehicle(v)
	}
	w.walkers.forget()
	for prop := range w.props.all {
		w.tendProp(prop)
	}
	w.tendTouches()
	w.stepped = w.now
}

// SetFloor sets the height below which players die and vehicles are destroyed. It may be minus infinity.
func (w *World) SetFloor(z float64) { w.floor = z }

// MapChanged says that the level has been replaced, and whether it has solid objects.
func (w *World) MapChanged(solid bool) {
	w.mapped = solid
	for _, p := range w.players {
		p.setDown, p.remapped = new(p.Pose.Position), w.now+newsTime
	}
}

// Release removes all that an owner has defined or created.
func (w *World) Release(owner string) {
	for v := range w.vehicles.all {
		if v.Owner == owner || v.Model.Owner == owner {
			w.RemoveVehicle(v)
		}
	}
	for prop := range w.props.all {
		if prop.Owner == owner {
			w.RemoveProp(prop)
		}
	}
	for _, weapon := range w.weapons {
		if weapon.Owner == owner {
			w.recall(weapon)
		}
	}
	w.weapons = slices.DeleteFunc(w.weapons, func(weapon *Weapon) bool { return weapon.Owner == owner })
	w.models = slices.DeleteFunc(w.models, func(model *Model) bool { return model.Owner == owner })
}

// entity is what vehicles and props have in common.
type entity struct {
	ID    EntityID
	Owner string
	gone  bool
}

func (e *entity) base() *entity { return e }

func (w *World) newEntity(owner string) entity {
	w.lastEntity++
	return entity{ID: w.lastEntity, Owner: owner}
}

// roll lists entities in the order of their ids. A removed one is only marked until the next step,
// so that [Surroundings.Allow] may add and remove them in the middle of a loop.
type roll[E interface{ base() *entity }] struct {
	items []E
	count int
}

func (r *roll[E]) add(e E) {
	r.items = append(r.items, e)
	r.count++
}

func (r *roll[E]) remove(e E) {
	if !e.base().gone {
		e.base().gone = true
		r.count--
	}
}

func (r *roll[E]) compact() {
	if r.count < len(r.items) {
		r.items = slices.DeleteFunc(r.items, func(e E) bool { return e.base().gone })
	}
}

func (r *roll[E]) find(id EntityID) (found E) {
	i, ok := slices.BinarySearchFunc(r.items, id, func(e E, id EntityID) int { return cmp.Compare(e.base().ID, id) })
	if ok && !r.items[i].base().gone {
		return r.items[i]
	}
	return found
}

func (r *roll[E]) all(yield func(E) bool) {
	for _, e := range r.items {
		if !e.base().gone && !yield(e) {
			return
		}
	}
}
