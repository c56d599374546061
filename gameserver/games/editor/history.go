package editor

import (
	"reflect"
	"slices"
	"strings"

	"dlmp/gameserver/maps"
)

// maxHistory is how many steps can be undone. An older one is forgotten.
const maxHistory = 200

// sighting is what an id stood for when the author saw it: one of the map's values, a ring of the draft, or nil for nothing.
type sighting struct {
	id       string
	value    any
	revision Revision
}

func (a *Author) sight(id string) sighting {
	edition, revision := a.host.Map()
	if isRing(id) {
		return sighting{id, a.draft.ring(id), revision}
	}
	return sighting{id, edition.Find(id), revision}
}

// vacancy returns an id that nothing has.
func (a *Author) vacancy(prefix string) sighting {
	edition, _ := a.host.Map()
	return a.sight(a.ids.next(edition, prefix))
}

// step is a change that can be made: of one thing in the map or, without an id, of the draft.
type step struct {
	from  sighting
	edit  maps.Edit
	draft *Draft
}

// becomes returns the step that puts an entry, or with nil nothing, in place of what was seen.
func (s sighting) becomes(entry any) step {
	return step{from: s, edit: maps.Edit{{ID: s.id, Entry: entry}}}
}

// apply takes a step, and hands done the one that leads back.
func (a *Author) apply(s step, done func(back step, err error)) {
	if s.from.id == "" {
		back := step{draft: a.draft}
		if a.draft = s.draft; isRing(a.source.id) { // the rings may be numbered differently now
			a.cancel()
		}
		if isRing(a.selected.id) {
			a.selected = sighting{}
		}
		done(back, nil)
		return
	}
	// A thing that is as the author saw it has no conflict, whatever happened to it in between. That lets one undo follow another.
	against := s.from.revision
	if now := a.sight(s.from.id); reflect.DeepEqual(now.value, s.from.value) {
		against = now.revision
	}
	a.saving = true
	a.host.Propose(against, s.edit, func(revision Revision, undo maps.Edit, err error) {
		a.saving = false
		if a.selected.id == s.from.id {
			a.selected = a.sight(s.from.id)
		}
		made := a.sight(s.from.id)
		made.revision = revision
		done(step{from: made, edit: undo}, err)
		a.proceed()
	})
}

func (a *Author) record(back step) {
	a.past, a.future = append(a.past[max(len(a.past)+1-maxHistory, 0):], back), nil
}

// commit takes a new step, and then calls then unless it was refused.
func (a *Author) commit(s step, then func()) {
	a.apply(s, func(back step, err error) {
		if err != nil {
			a.refuse("Nothing was changed: %s", sentence(err))
			return
		}
		a.record(back)
		then()
	})
}

func (a *Author) setDraft(d *Draft) { a.commit(step{draft: d}, func() {}) }

// travel takes the newest step of one stack and puts the way back on the other.
// A step that another author has overtaken is dropped, so that it does not bar those before it.
func (a *Author) travel(verb string, from, to *[]step) {
	if len(*from) == 0 {
		a.refuse("There is nothing to %s.", verb)
		return
	}
	s := (*from)[len(*from)-1]
	a.apply(s, func(back step, err error) {
		if err == nil || !reflect.DeepEqual(back.from.value, s.from.value) {
			*from = (*from)[:len(*from)-1]
		}
		if err != nil {
			a.refuse("Could not %s that: %s", verb, sentence(err))
		} else {
			*to = append(*to, back)
		}
	})
}

// forgetDraft ends the draft, with the steps that led to it.
func (a *Author) forgetDraft() {
	ofDraft := func(s step) bool { return s.from.id == "" }
	a.setDraft(nil)
	a.past = slices.DeleteFunc(a.past, ofDraft)
}

func sentence(err error) string { return strings.TrimSuffix(err.Error(), ".") + "." }
