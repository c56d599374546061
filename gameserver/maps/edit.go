package maps

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"dlmp/gameserver/games"
)

// MaxChanges bounds the changes in one edit.
const MaxChanges = 256

// Entry is whatever has an id in a document.
type Entry interface {
	Object | SpawnPoint | Pickup | Vehicle | games.Definition
}

// Change puts or deletes one entry. [Put] and [Delete] make one.
type Change struct {
	ID string
	// Entry is one of the types of [Entry], or nil to delete.
	Entry any

	place int // in the undoing of a deletion, one more than the index that the entry had
}

// Edit is a list of changes that are made in order, all or none.
type Edit []Change

// Put adds an entry, or replaces the one of its kind that has its id.
func Put[T Entry](entry T) Change { return Change{ID: idOf(&entry), Entry: entry} }

// Delete takes away the entry with an id.
func Delete(id string) Change { return Change{ID: id} }

// Check finds the faults that an edit has whatever the document, in a time that does not depend on one.
// The payloads of the forms' types are checked too. A fault's path starts with the entry's id.
func (e Edit) Check(forms []games.Form) error {
	if len(e) == 0 || len(e) > MaxChanges {
		return &Error{Problem: fmt.Sprintf("an edit must have from 1 to %d changes", MaxChanges)}
	}
	for _, change := range e {
		if change.Entry == nil {
			continue
		}
		var alone Document
		_, err := alone.change(change)
		if err == nil {
			err = alone.Validate()
		}
		if err == nil {
			_, err = alone.CheckGames(forms)
		}
		if fault, ok := errors.AsType[*Error](err); ok {
			_, within, _ := strings.Cut(fault.Path, "[0]")
			return &Error{Path: fmt.Sprintf("%.*q%s", MaxTextLength, change.ID, within), Problem: fault.Problem}
		}
	}
	return nil
}

// Apply returns the valid document that an edit makes of a valid one, and the edit that undoes it. Its error is an [*Error].
// The two documents share the lists that the edit leaves alone, so neither may be changed afterwards.
func (d *Document) Apply(edit Edit) (next *Document, undo Edit, err error) {
	if err := edit.Check(nil); err != nil {
		return nil, nil, err
	}
	next = new(*d)
	lists, copied := next.lists(), map[string]bool{}
	for _, change := range edit {
		for _, list := range lists {
			if !copied[list.path()] && (list.takes(change.Entry) || (change.Entry == nil && list.find(change.ID) >= 0)) {
				copied[list.path()] = true
				list.detach()
			}
		}
		reverse, err := next.change(change)
		if err != nil {
			return nil, nil, err
		}
		undo = append(undo, reverse)
	}
	slices.Reverse(undo)
	if !sameList(d.Games, next.Games) { // some limits are on all the payloads together
		if err := (&Document{Games: next.Games}).Validate(); err != nil {
			return nil, nil, err
		}
	}
	return next, undo, nil
}

// change makes one change in place, and returns its reverse.
func (d *Document) change(c Change) (reverse Change, err error) {
	var home list
	for _, list := range d.lists() {
		switch at := list.find(c.ID); {
		case at >= 0 && c.Entry == nil:
			return list.remove(at), nil
		case list.takes(c.Entry):
			home = list
		case at >= 0:
			return reverse, &Error{Path: fmt.Sprintf("%s[%d].id", list.path(), at), Problem: fmt.Sprintf("%q is already in use", c.ID)}
		}
	}
	if c.Entry == nil {
		return reverse, &Error{Problem: fmt.Sprintf("the map has nothing with the id %.*q", MaxTextLength, c.ID)}
	}
	if home == nil {
		return reverse, &Error{Problem: fmt.Sprintf("a map cannot hold a %T", c.Entry)}
	}
	return home.put(c)
}
