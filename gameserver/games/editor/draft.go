package editor

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"dlmp/gameserver/games"
)

// Draft is a course that is being made or changed. One never changes: each act makes another, which the history can keep.
type Draft struct {
	Form   games.Form
	Name   string
	Marker games.Cylinder
	Layout games.Layout

	base    sighting // the published course that it would replace
	touched bool     // giving it up would lose work
}

// Role says what a [Place] is for.
type Role uint8

// The roles.
const (
	Joining Role = iota
	First
	Between
	Last
)

// Place is a cylinder of a draft.
type Place struct {
	games.Cylinder
	ID, Label string
	Role      Role
}

// A ring's id starts with a control character, which no id in a map has.
const (
	ringPrefix = "\t"
	markerID   = ringPrefix + "marker"
)

func isRing(id string) bool { return strings.HasPrefix(id, ringPrefix) }

func ringID(slot, index int) string { return fmt.Sprintf("%s%d.%d", ringPrefix, slot, index) }

// ID returns the id of the published course that the draft would replace, or "".
func (d *Draft) ID() string { return d.base.id }

// Title is what players would see the course called.
func (d *Draft) Title() string { return cmp.Or(d.Name, d.Form.Label) }

// Places returns the mission ring and then each slot's places, those of a list numbered from 1. A nil draft has none.
func (d *Draft) Places() []Place {
	if d == nil {
		return nil
	}
	places := []Place{{d.Marker, markerID, "Mission ring", Joining}}
	for i, slot := range d.Form.Slots {
		for j, at := range d.Layout.Places[slot.Key] {
			place := Place{at, ringID(i, j), slot.Label, Between}
			switch {
			case slot.Many:
				place.Label = fmt.Sprintf("%s %d", slot.Label, j+1)
			case i == 0:
				place.Role = First
			case i == len(d.Form.Slots)-1:
				place.Role = Last
			}
			places = append(places, place)
		}
	}
	return places
}

// Missing returns the labels of the slots that need a place and have none.
func (d *Draft) Missing() (labels []string) {
	for _, slot := range d.Form.Slots {
		if !slot.Many && len(d.Layout.Places[slot.Key]) == 0 {
			labels = append(labels, slot.Label)
		}
	}
	return labels
}

// ring returns the [Place] with an id, or nil.
func (d *Draft) ring(id string) any {
	for _, place := range d.Places() {
		if place.ID == id {
			return place
		}
	}
	return nil
}

// edited returns a copy whose maps, but not whose lists of places, may be written to.
func (d *Draft) edited() *Draft {
	next := *d
	next.Layout, next.touched = games.Layout{Places: maps.Clone(d.Layout.Places), Options: maps.Clone(d.Layout.Options)}, true
	return &next
}

// withRing returns the draft with one of its rings replaced or, given nil, taken out.
func (d *Draft) withRing(id string, with *games.Cylinder) (*Draft, error) {
	if with != nil {
		check := games.Form{Slots: []games.Slot{{Key: "ring"}}}
		if _, err := check.Read(map[string]any{"ring": with.Value()}); err != nil {
			return nil, err
		}
	}
	next := d.edited()
	if id == markerID {
		if with == nil {
			return nil, errors.New("a course needs its mission ring; move it, or discard the draft")
		}
		next.Marker = *with
		return next, nil
	}
	var slot, index int
	if _, err := fmt.Sscanf(strings.TrimPrefix(id, ringPrefix), "%d.%d", &slot, &index); err != nil {
		return nil, err
	}
	key := d.Form.Slots[slot].Key
	places := slices.Delete(slices.Clone(d.Layout.Places[key]), index, index+1)
	if with != nil {
		places = slices.Insert(places, index, *with)
	}
	next.Layout.Places[key] = places
	return next, nil
}

// withSettings returns the draft with a name and with options changed. Its error is a [*games.Fault].
func (d *Draft) withSettings(name string, options map[string]any) (*Draft, error) {
	next := d.edited()
	maps.Copy(next.Layout.Options, options)
	read, err := games.Form{Options: d.Form.Options}.Read(next.Layout.Options)
	next.Name, next.Layout.Options = name, read.Options
	return next, err
}
