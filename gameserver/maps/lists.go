package maps

import (
	"fmt"
	"slices"

	"dlmp/gameserver/games"
)

// Count returns how many entries the document has of one of [Kinds].
func (d *Document) Count(kind string) int { return d.lists()[slices.Index(Kinds(), kind)].count() }

// At returns an entry by its place among those of its kind.
func (d *Document) At(kind string, i int) any { return d.lists()[slices.Index(Kinds(), kind)].at(i) }

// IDs yields the id of every entry.
func (d *Document) IDs(yield func(id string) bool) {
	for _, list := range d.lists() {
		for i := range list.count() {
			if !yield(idOf(list.address(i))) {
				return
			}
		}
	}
}

func idOf(entry any) string {
	switch e := entry.(type) {
	case *Object:
		return e.ID
	case *SpawnPoint:
		return e.ID
	case *Pickup:
		return e.ID
	case *Vehicle:
		return e.ID
	case *games.Definition:
		return e.ID
	}
	return ""
}

// list is one of a document's lists, whatever its entries.
type list interface {
	path() string
	takes(entry any) bool
	find(id string) int
	count() int
	at(i int) any
	address(i int) any
	detach()
	remove(at int) (reverse Change)
	put(c Change) (reverse Change, err error)
}

// lists is in the order of [Kinds].
func (d *Document) lists() []list {
	return []list{
		listOf[Object]{"objects", MaxObjects, &d.Objects},
		listOf[SpawnPoint]{"spawn_points", MaxSpawnPoints, &d.SpawnPoints},
		listOf[Pickup]{"pickups", MaxPickups, &d.Pickups},
		listOf[Vehicle]{"vehicles", MaxVehicles, &d.Vehicles},
		listOf[games.Definition]{"games.definitions", MaxGames, &d.Games},
	}
}

type listOf[T Entry] struct {
	name    string
	limit   int
	entries *[]T
}

func (l listOf[T]) path() string { return l.name }

func (l listOf[T]) count() int { return len(*l.entries) }

func (l listOf[T]) at(i int) any { return (*l.entries)[i] }

func (l listOf[T]) address(i int) any { return &(*l.entries)[i] }

func (l listOf[T]) takes(entry any) bool {
	_, ok := entry.(T)
	return ok
}

func (l listOf[T]) find(id string) int {
	for i := range *l.entries {
		if idOf(&(*l.entries)[i]) == id {
			return i
		}
	}
	return -1
}

func (l listOf[T]) detach() { *l.entries = append(make([]T, 0, len(*l.entries)+1), *l.entries...) }

func (l listOf[T]) remove(at int) Change {
	reverse := Put((*l.entries)[at])
	reverse.place = at + 1
	*l.entries = slices.Delete(*l.entries, at, at+1)
	return reverse
}

func (l listOf[T]) put(c Change) (reverse Change, err error) {
	entry, _ := c.Entry.(T)
	if idOf(&entry) != c.ID {
		return reverse, &Error{Problem: "the change and its entry have different ids"}
	}
	if at := l.find(c.ID); at >= 0 {
		reverse = Put((*l.entries)[at])
		(*l.entries)[at] = entry
		return reverse, nil
	}
	at := len(*l.entries)
	if at >= l.limit {
		return reverse, &Error{Path: l.name, Problem: fmt.Sprintf("the map already has %d, which is the limit", l.limit)}
	}
	if c.place > 0 {
		at = min(at, c.place-1)
	}
	*l.entries = slices.Insert(*l.entries, at, entry)
	return Delete(c.ID), nil
}

// sameList reports whether two lists are the very same, as an edit leaves those that it does not touch.
func sameList[T any](a, b []T) bool { return len(a) == len(b) && (len(a) == 0 || &a[0] == &b[0]) }
