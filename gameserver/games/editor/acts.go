package editor

import (
	"maps"
	"math"
	"slices"

	"dlmp/gameserver/games"
)

// Axis is what turning and resizing work on.
type Axis uint8

// WholeThing turns about Z and resizes all three sides. The axes X, Y and Z follow it.
const WholeThing Axis = 0

func (x Axis) String() string { return [...]string{"all", "x", "y", "z"}[x] }

// grids are the steps of snapping, in metres.
var grids = [...]float64{0.5, 1, 4, 0}

const (
	snappedTurn, fineTurn = 15, 1 // degrees
	fineStep              = 0.05  // metres, and the least size that a key gives
)

var acts = map[string]func(*Author, Aim){
	"use":    (*Author).use,
	"cancel": func(a *Author, _ Aim) { a.cancel() },
	"grab":   func(a *Author, aim Aim) { a.pickUp(aim, true) },
	"copy":   func(a *Author, aim Aim) { a.pickUp(aim, false) },
	"delete": func(a *Author, _ Aim) { a.remove() },

	"turn_left":  func(a *Author, _ Aim) { a.turn(1) },
	"turn_right": func(a *Author, _ Aim) { a.turn(-1) },
	"grow":       func(a *Author, _ Aim) { a.resize(1) },
	"shrink":     func(a *Author, _ Aim) { a.resize(-1) },
	"push":       func(a *Author, aim Aim) { a.nudge(aim, 0, 1, 0) },
	"pull":       func(a *Author, aim Aim) { a.nudge(aim, 0, -1, 0) },
	"left":       func(a *Author, aim Aim) { a.nudge(aim, -1, 0, 0) },
	"right":      func(a *Author, aim Aim) { a.nudge(aim, 1, 0, 0) },
	"raise":      func(a *Author, aim Aim) { a.nudge(aim, 0, 0, 1) },
	"lower":      func(a *Author, aim Aim) { a.nudge(aim, 0, 0, -1) },

	"axis": func(a *Author, _ Aim) { a.axis = (a.axis + 1) % 4 },
	"snap": func(a *Author, _ Aim) { a.grid = (a.grid + 1) % len(grids) },
	"undo": func(a *Author, _ Aim) { a.travel("undo", &a.past, &a.future) },
	"redo": func(a *Author, _ Aim) { a.travel("redo", &a.future, &a.past) },

	"publish": func(a *Author, _ Aim) { a.withDraft(a.publish) },
	"discard": func(a *Author, _ Aim) { a.withDraft(func() { a.setDraft(nil) }) },
}

// Acts lists what [Author.Do] takes.
func Acts() []string { return slices.Sorted(maps.Keys(acts)) }

// Do performs one of [Acts], and ignores any other name.
func (a *Author) Do(name string, aim Aim) {
	if act := acts[name]; act != nil {
		a.enqueue(func() { act(a, aim) })
	}
}

// Hold puts something new in the author's hand, facing the way that they do. It stays there after each placing.
func (a *Author) Hold(t Thing, aim Aim) {
	a.enqueue(func() {
		t.ID, t.Rotation[2] = "", tidy(90*math.Round(aim.Yaw/90))
		a.held, a.source = &t, sighting{}
	})
}

// Change alters what is held, or else what is selected.
func (a *Author) Change(alter func(*Thing)) { a.enqueue(func() { a.adjust(alter) }) }

// use puts down what is held, or else selects what is aimed at.
func (a *Author) use(aim Aim) {
	if a.held == nil {
		a.selected = a.sight(aim.Target)
		if course, ok := a.selected.value.(games.Definition); ok {
			a.selected = sighting{}
			a.reopen(course.ID)
		}
		return
	}
	t, from := *a.held, a.source
	t.Position = t.restingAt(aim, grids[a.grid])
	if from.id != "" {
		a.cancel()
	} else {
		from = a.vacancy(t.Kind.String())
	}
	a.put(from, t)
}

// put replaces what was seen with a thing, and selects it.
func (a *Author) put(from sighting, t Thing) {
	t.ID = from.id
	selectIt := func() { a.selected = a.sight(t.ID) }
	if t.Kind != Ring {
		a.commit(from.becomes(t.value()), selectIt)
	} else if d, err := a.draft.withRing(t.ID, &games.Cylinder{Center: t.Position, Radius: t.Size[0] / 2, HalfZ: t.Size[2] / 2}); err != nil {
		a.refuse("Nothing was changed: %s", sentence(err))
	} else {
		a.commit(step{draft: d}, selectIt)
	}
}

// cancel empties the hand, or else the selection.
func (a *Author) cancel() {
	if a.held == nil {
		a.selected = sighting{}
	}
	a.held, a.source = nil, sighting{}
}

// chosen returns the selected thing as the author last saw it. Without one it refuses.
func (a *Author) chosen() *Thing {
	t := thingOf(a.selected.value)
	if t == nil {
		a.refuse("Select something first.")
	}
	return t
}

func (a *Author) pickUp(aim Aim, move bool) {
	if a.selected = a.sight(a.selected.id); a.selected.value == nil {
		a.selected = a.sight(aim.Target)
	}
	switch t := a.chosen(); {
	case t == nil:
	case move:
		a.held, a.source = t, a.selected
	case t.Kind == Ring:
		a.refuse("A place of a course cannot be copied. Add another with its key.")
	default:
		t.ID = ""
		a.held, a.source = t, sighting{}
	}
}

func (a *Author) remove() {
	edition, _ := a.host.Map()
	switch t := a.chosen(); {
	case t == nil:
	case t.Kind == Ring:
		if d, err := a.draft.withRing(t.ID, nil); err != nil {
			a.refuse("Nothing was changed: %s", sentence(err))
		} else {
			a.setDraft(d)
		}
	case t.Kind == SpawnPoint && edition != nil && len(edition.Document.SpawnPoints) == 1:
		a.refuse("That is the last spawn point. Place another first.")
	default:
		if a.source.id == t.ID {
			a.cancel()
		}
		a.commit(a.selected.becomes(nil), func() { a.selected = sighting{} })
	}
}

func (a *Author) adjust(alter func(*Thing)) {
	if a.held != nil {
		t := *a.held
		alter(&t)
		a.held = &t
	} else if t := a.chosen(); t != nil {
		before := *t
		if alter(t); *t != before {
			a.put(a.selected, *t)
		}
	}
}

func (a *Author) step() float64 { return max(grids[a.grid], fineStep) }

func (a *Author) turn(way float64) {
	degrees := float64(fineTurn)
	if grids[a.grid] > 0 {
		degrees = snappedTurn
	}
	a.adjust(func(t *Thing) {
		about := 2
		if t.Kind == Pickup || t.Kind == Ring {
			a.refuse("That looks the same from every side.")
			return
		} else if t.Kind == Object && a.axis != WholeThing {
			about = int(a.axis) - 1
		}
		t.Rotation[about] = tidy(math.Remainder(t.Rotation[about]+way*degrees, 360))
	})
}

// resize keeps an object's lowest point where it is, so that what stands on the ground stays on it.
func (a *Author) resize(way float64) {
	a.adjust(func(t *Thing) {
		if t.Kind != Object && t.Kind != Ring {
			a.refuse("Only objects and the places of a course have a size.")
			return
		}
		bottom := t.Position[2] - t.reach()[2]
		for i, side := range t.Size {
			widens := t.Kind == Ring && i < 2 && a.axis < 3
			if next := tidy(side + way*a.step()); (a.axis == WholeThing || int(a.axis) == i+1 || widens) && (way > 0 || next >= fineStep) {
				t.Size[i] = next
			}
		}
		t.Position[2] = tidy(bottom + t.reach()[2])
	})
}

// nudge moves by one step along the world's axes that are nearest to the author's right, front and up.
func (a *Author) nudge(aim Aim, right, front, up float64) {
	if a.held != nil {
		a.refuse("Put down or drop what you hold first.")
		return
	}
	sin, cos := math.Sincos(math.Round(aim.Yaw/90) * math.Pi / 2)
	a.adjust(func(t *Thing) {
		for i, way := range (Vec{right*cos - front*sin, right*sin + front*cos, up}) {
			if math.Abs(way) > 0.5 {
				t.Position[i] = tidy(t.Position[i] + way*a.step())
			}
		}
	})
}
