// Package editor holds what each author of a map has in hand, and turns their acts into proposed edits.
// It decides nothing about the map: its [Host] accepts or refuses each proposal.
// It knows no clock, wire or Lua, and of ours imports only maps and games.
package editor

import (
	"fmt"

	"dlmp/gameserver/games"
	"dlmp/gameserver/maps"
)

// maxWaiting is how many acts may wait for an edit to be saved. One more is refused.
const maxWaiting = 32

// Revision numbers the states of the map in use.
type Revision = uint32

// Host is the game around one author.
type Host interface {
	// Map returns the map in use, which may be nil, and its revision.
	Map() (*maps.Edition, Revision)
	// Forms describes the types of game.
	Forms() []games.Form
	// Propose calls done exactly once, now or later, with the revision that the edit made and the edit that undoes it,
	// or with a refusal that is fit for players.
	Propose(against Revision, edit maps.Edit, done func(Revision, maps.Edit, error))
	// Tell gives the author news, and Refuse the reason why an act did nothing.
	Tell(text string)
	Refuse(text string)
	// Changed says that the author's state may no longer be what it was.
	Changed()
}

// Aim is where an author is and looks at the moment of an act.
type Aim struct {
	Target        string // the id under the crosshair, or ""
	Point, Normal Vec    // the normal is zero in the air
	Below         Vec    // the ground under the author
	Yaw           float64
}

// Author is one person's work. It outlasts a spell in the editor, so leaving loses nothing.
// Acts take effect in the order given: those that come while an edit is being saved wait for it.
type Author struct {
	host Host
	ids  *IDs

	grid     int // in grids
	axis     Axis
	selected sighting
	held     *Thing
	source   sighting // what the held thing was, if it is being moved
	draft    *Draft
	past     []step
	future   []step

	saving  bool
	waiting []func()
}

// New returns an author with nothing in hand. All authors of a game share their ids.
func New(host Host, ids *IDs) *Author { return &Author{host: host, ids: ids} }

// State is what there is to show of an author. Its pointers are for reading.
type State struct {
	Grid             float64 // metres, or 0 when nothing snaps
	Axis             Axis
	Held, Selected   *Thing
	Draft            *Draft
	CanUndo, CanRedo bool
	Saving           bool
}

// State returns the author's state, with the selected thing as the map has it now.
func (a *Author) State() State {
	return State{
		Grid: grids[a.grid], Axis: a.axis, Held: a.held, Selected: thingOf(a.sight(a.selected.id).value), Draft: a.draft,
		CanUndo: len(a.past) > 0, CanRedo: len(a.future) > 0, Saving: a.saving,
	}
}

// Leave publishes the draft if it is complete, and otherwise says what it lacks.
func (a *Author) Leave() {
	a.waiting = append(a.waiting, func() {
		a.cancel()
		a.selected = sighting{}
		if a.draft != nil {
			a.publish()
		}
	})
	a.proceed()
}

// Interrupt drops the acts that wait, and publishes nothing. The draft and the history stay.
func (a *Author) Interrupt() {
	a.waiting, a.held, a.source, a.selected = nil, nil, sighting{}, sighting{}
}

func (a *Author) enqueue(act func()) {
	if len(a.waiting) >= maxWaiting {
		a.refuse("The map is still being saved. Wait a moment.")
		return
	}
	a.waiting = append(a.waiting, act)
	a.proceed()
}

func (a *Author) proceed() {
	for !a.saving && len(a.waiting) > 0 {
		act := a.waiting[0]
		a.waiting = a.waiting[1:]
		act()
	}
	a.host.Changed()
}

func (a *Author) tell(format string, args ...any)   { a.host.Tell(fmt.Sprintf(format, args...)) }
func (a *Author) refuse(format string, args ...any) { a.host.Refuse(fmt.Sprintf(format, args...)) }
