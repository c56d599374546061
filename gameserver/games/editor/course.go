package editor

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"dlmp/gameserver/games"
	"dlmp/gameserver/maps"
)

// The sizes of new rings in metres. Each has its centre on the ground.
const markerRadius, markerHalfZ, placeHalfZ = 2.5, 2, 4

func cylinderAt(at Vec, radius, halfZ float64) games.Cylinder {
	return games.Cylinder{Center: Vec{tidy(at[0]), tidy(at[1]), tidy(at[2])}, Radius: radius, HalfZ: halfZ}
}

// Begin starts a draft of a type, whose mission ring lies below the author.
func (a *Author) Begin(typeName string, aim Aim) {
	a.enqueue(func() {
		if form, ok := a.form(typeName); ok && a.mayReplaceDraft() {
			layout, _ := games.Form{Options: form.Options}.Read(nil)
			a.setDraft(&Draft{Form: form, Marker: cylinderAt(aim.Below, markerRadius, markerHalfZ), Layout: layout})
		}
	})
}

// Reopen makes a draft of a published course, which stays as it is until the draft is published.
func (a *Author) Reopen(id string) { a.enqueue(func() { a.reopen(id) }) }

func (a *Author) reopen(id string) {
	seen, course, ok := a.course(id)
	if !ok {
		return
	}
	if form, ok := a.form(course.Type); ok && a.mayReplaceDraft() {
		if layout, err := form.Read(course.Payload); err != nil {
			a.refuse("That course does not fit its type: %s", sentence(err))
		} else {
			a.setDraft(&Draft{Form: form, Name: course.Name, Marker: course.Marker, Layout: layout, base: seen})
		}
	}
}

// DeleteCourse takes a published course out of the map.
func (a *Author) DeleteCourse(id string) {
	a.enqueue(func() {
		if seen, course, ok := a.course(id); ok {
			a.commit(seen.becomes(nil), func() {
				a.tell("Deleted %s. Undo brings it back.", cmp.Or(course.Name, course.ID))
				if a.draft != nil && a.draft.ID() == id && !a.draft.touched {
					a.forgetDraft()
				}
			})
		}
	})
}

// Mark places the draft's slot of an index below the author. A list gains a place: after the selected one, or else at its end.
func (a *Author) Mark(index int, aim Aim) {
	a.enqueue(func() { a.withDraft(func() { a.mark(index, aim) }) })
}

func (a *Author) mark(index int, aim Aim) {
	slots := a.draft.Form.Slots
	if index < 0 || index >= len(slots) {
		a.refuse("%s has no place %d.", a.draft.Form.Label, index+1)
		return
	}
	slot, next := slots[index], a.draft.edited()
	place, places := cylinderAt(aim.Below, slot.Radius, placeHalfZ), next.Layout.Places[slot.Key]
	switch {
	case !slot.Many:
		places = []games.Cylinder{place}
	case len(places) >= games.MaxPlaces:
		a.refuse("A course has at most %d of those.", games.MaxPlaces)
		return
	default:
		at := len(places)
		for i := range places {
			if a.selected.id == ringID(index, i) {
				at = i + 1
			}
		}
		if at < len(places) { // so that the next one follows this
			defer func() { a.selected = a.sight(ringID(index, at)) }()
		}
		places = slices.Insert(slices.Clone(places), at, place)
	}
	next.Layout.Places[slot.Key] = places
	a.setDraft(next)
}

// Configure names the draft and sets some of its options. An error is a [*games.Fault] of "name" or of an option's key, and changes nothing.
func (a *Author) Configure(name string, options map[string]any) error {
	name = strings.TrimSpace(name)
	if utf8.RuneCountInString(name) > maps.MaxTextLength || !utf8.ValidString(name) || strings.ContainsFunc(name, unicode.IsControl) {
		return &games.Fault{Path: "name", Problem: fmt.Sprintf("must be one line of at most %d characters", maps.MaxTextLength)}
	}
	if a.draft != nil {
		if _, err := a.draft.withSettings(name, options); err != nil {
			return err
		}
	}
	a.enqueue(func() {
		a.withDraft(func() {
			if next, err := a.draft.withSettings(name, options); err != nil {
				a.refuse("Nothing was changed: %s", sentence(err))
			} else if next.Name != a.draft.Name || !reflect.DeepEqual(next.Layout.Options, a.draft.Layout.Options) {
				a.setDraft(next)
			}
		})
	})
	return nil
}

// publish proposes the draft. Unless that is accepted, the draft stays.
func (a *Author) publish() {
	d := a.draft
	if missing := d.Missing(); len(missing) > 0 {
		a.refuse("%s is not published. It still needs: %s. Your draft is kept.", d.Title(), strings.Join(missing, ", "))
		return
	}
	if !d.touched {
		a.forgetDraft()
		return
	}
	from := d.base
	if from.id == "" {
		from = a.vacancy(d.Form.Type)
	}
	course := games.Definition{ID: from.id, Type: d.Form.Type, Name: d.Name, Marker: d.Marker, Payload: d.Form.Payload(d.Layout)}
	a.apply(from.becomes(course), func(back step, err error) {
		switch now := a.sight(from.id); {
		case err == nil:
			a.forgetDraft()
			a.record(back)
			a.tell("Published %s.", d.Title())
		case d.base.id != "" && !reflect.DeepEqual(now.value, from.value):
			a.draft = d.edited()
			a.draft.base = now
			a.refuse("%s is not published: %s Your draft is kept, and publishing it again replaces that change.", d.Title(), sentence(err))
		default:
			a.refuse("%s is not published: %s Your draft is kept.", d.Title(), sentence(err))
		}
	})
}

func (a *Author) withDraft(act func()) {
	if a.draft == nil {
		a.refuse("Choose a type of game first.")
	} else {
		act()
	}
}

func (a *Author) mayReplaceDraft() bool {
	if a.draft != nil && a.draft.touched {
		a.refuse("Publish or discard your draft of %s first.", a.draft.Title())
		return false
	}
	return true
}

func (a *Author) form(typeName string) (games.Form, bool) {
	for _, form := range a.host.Forms() {
		if form.Type == typeName {
			return form, true
		}
	}
	a.refuse("This server has no type of game called %q.", typeName)
	return games.Form{}, false
}

func (a *Author) course(id string) (sighting, games.Definition, bool) {
	seen := a.sight(id)
	course, ok := seen.value.(games.Definition)
	if !ok {
		a.refuse("That course is no longer in the map.")
	}
	return seen, course, ok
}
