package bridge

import (
	"fmt"
	"slices"

	"golang.org/x/time/rate"

	"dlmp/gameserver/protocol"
	"dlmp/gameserver/world"
)

// MaxOpen is how many views one player may have open.
const MaxOpen = 16

// maxStateKeys keeps a run of updates, each with a new key, from growing a state for ever.
const maxStateKeys = 1024

// Sender takes a player's messages.
type Sender interface {
	Send(protocol.Message)
	// Backlog is how many reliable bytes the player has yet to acknowledge.
	Backlog() int
}

// Offload runs work off the step's goroutine, and the function that it returns in a later step.
type Offload func(work func() (then func()))

// Bridge holds the queue of renders that all viewers share.
type Bridge struct {
	offload Offload
	failed  func(*View, error)
	stale   []*Open // each open view at most once

	due     map[*View][]*Open // empty outside Flush
	scratch []byte
}

// New returns a bridge that reports each failed render to failed. The view keeps what it showed before.
func New(offload Offload, failed func(*View, error)) *Bridge {
	return &Bridge{offload: offload, failed: failed, due: map[*View][]*Open{}}
}

// Viewer is one player's views, or one admin's page.
type Viewer struct {
	bridge *Bridge
	player world.PlayerID
	out    Sender
	open   []*Open
	lastID uint32
	rates  Rates
}

// Rates count someone's actions. They outlive a view, so that reopening it refills nothing.
type Rates map[actionKey]*rate.Limiter

type actionKey struct{ resource, view, action string }

// NewViewer returns a viewer with nothing open.
func (b *Bridge) NewViewer(player world.PlayerID, out Sender) *Viewer {
	return &Viewer{bridge: b, player: player, out: out}
}

// OpenPage opens a view for a viewer of its own, who is no player. Nothing is rendered before [Open.Release].
func (b *Bridge) OpenPage(view *View, out Sender, rates Rates) (*Viewer, *Open) {
	v := &Viewer{bridge: b, out: out, rates: rates, lastID: PageID}
	o := &Open{viewer: v, view: view, id: PageID, held: true}
	v.open = []*Open{o}
	return v, o
}

// PageID is how messages name the view that [Bridge.OpenPage] opens.
const PageID = 1

// Release lets a page be rendered, now that it has its first state.
func (o *Open) Release() {
	o.held = false
	o.markStale()
}

// Open is one opening of a view. Once closed it stays closed, and its methods do nothing.
type Open struct {
	viewer *Viewer
	view   *View
	id     uint32
	state  map[string]any // never changed in place, since renders and other openings may read it
	shown  digest         // of the content that was sent last

	closed, held, hasShown, stale, rendering bool

	results    []*protocol.ViewResult // wait for the next render, so that an answer never overtakes its state
	unanswered []string               // ids of the actions that handlers still hold
}

// Find returns the player's open view of that name, or nil.
func (v *Viewer) Find(resource, name string) *Open {
	return v.find(func(o *Open) bool { return o.view.Resource == resource && o.view.Name == name })
}

// ByID returns the open view that the client knows by id, or nil.
func (v *Viewer) ByID(id uint32) *Open { return v.find(func(o *Open) bool { return o.id == id }) }

func (v *Viewer) find(match func(*Open) bool) *Open {
	if i := slices.IndexFunc(v.open, match); i >= 0 {
		return v.open[i]
	}
	return nil
}

// Open shows a view with the given state, which it keeps. One that is open already has its state replaced.
func (v *Viewer) Open(view *View, state map[string]any) error {
	o := v.Find(view.Resource, view.Name)
	if o == nil {
		if len(v.open) >= MaxOpen {
			return fmt.Errorf("player %d already has %d views open", v.player, MaxOpen)
		}
		v.lastID++
		o = &Open{viewer: v, view: view, id: v.lastID}
		v.open = append(v.open, o)
		o.announce()
	}
	o.state = state
	o.markStale()
	return nil
}

// All returns the open views, oldest first. The caller may close them as it goes.
func (v *Viewer) All() []*Open { return slices.Clone(v.open) }

// View returns the declaration.
func (o *Open) View() *View { return o.view }

// Update sets the given top-level keys of the state and keeps the others. A nil value removes its key.
// It may keep changes.
func (o *Open) Update(changes map[string]any) error {
	state := merged(o.state, changes)
	if len(state) > maxStateKeys {
		return fmt.Errorf("the state of %s would have more than %d top-level keys", o.view.Frame.Name, maxStateKeys)
	}
	o.state = state
	o.markStale()
	return nil
}

// merged changes neither map, and returns changes itself when that leaves nothing of the state.
func merged(state, changes map[string]any) map[string]any {
	replaced, removes := 0, false
	for key, value := range changes {
		if _, had := state[key]; had {
			replaced++
		}
		removes = removes || value == nil
	}
	if replaced == len(state) && !removes {
		return changes
	}
	result := make(map[string]any, len(state)+len(changes)-replaced)
	for _, from := range []map[string]any{state, changes} {
		for key, value := range from {
			if result[key] = value; value == nil {
				delete(result, key)
			}
		}
	}
	return result
}

// Replace switches to a newer declaration of the same view, and keeps the state.
func (o *Open) Replace(view *View) {
	changed := view.Frame != o.view.Frame
	if o.view = view; changed {
		o.announce()
	}
	o.markStale()
}

// Close closes the view on both sides.
func (o *Open) Close() {
	if o.closed {
		return
	}
	o.closed = true
	o.viewer.open = slices.DeleteFunc(o.viewer.open, func(other *Open) bool { return other == o })
	o.deliver(o.results)
	o.results = nil
	o.viewer.out.Send(&protocol.ViewClose{View: o.id})
}

func (o *Open) announce() {
	frame := o.view.Frame
	frame.View = o.id
	o.viewer.out.Send(&frame)
}
