package facade

import (
	"errors"
	"fmt"

	"dlmp/authsite/link"
	"dlmp/gameserver/maps"
	"dlmp/gameserver/world"
)

const (
	// maxMapJobs is how many edits and uploads may wait for their turn, and maxEditsEach how many of them one author's.
	// Past either they are refused.
	maxMapJobs, maxEditsEach = 64, 16
	// maxRemembered is for how many ids the last change is known. Past it all are forgotten, and older revisions refused.
	maxRemembered = 1 << 16
)

// Why an edit is refused. Like every error of an edit, these are fit for players.
var (
	ErrMayNotEdit  = errors.New("editing the map needs the permission " + link.MapsEdit)
	ErrNoMap       = errors.New("no map is in use")
	ErrEditRefused = errors.New("the game mode refused the edit")
	ErrMapBusy     = errors.New("too many changes to the map are waiting; try again in a moment")
)

// ConflictError refuses an edit because another came first.
type ConflictError struct {
	ID string // what both changed; "" when the whole map was replaced
	By Author
}

func (e *ConflictError) Error() string {
	if e.ID == "" {
		return "the whole map has changed in the meantime"
	}
	return fmt.Sprintf("%s has changed %q in the meantime", e.By.Name, e.ID)
}

// Author is who proposed an edit: a player, who may have left since, or a resource.
type Author struct {
	Name     string
	Player   world.PlayerID
	Account  string
	Resource string
}

type (
	// EditProposed is a [Proposal] for the map's owner alone. Each of its entries is valid.
	EditProposed struct {
		Author Author
		Edit   maps.Edit
	}

	// MapChanged is a new revision. It has no author and no edit when the whole map was replaced or taken away.
	MapChanged struct {
		Revision uint32
		Author   Author
		Edit     maps.Edit
	}
)

// EditDone hears the outcome of an edit, once, behind the events that are waiting and never from inside the call that proposed it.
type EditDone = func(revision uint32, undo maps.Edit, err error)

// mapQueue runs whatever reads or writes the saved map, one at a time.
type mapQueue struct {
	jobs    []func(next func()) // the first is under way
	waiting map[Author]int
}

// lastChange is when an id was last put or deleted.
type lastChange struct {
	revision uint32
	by       Author
}

func (c *Core) queueMapJob(job func(next func())) {
	if c.mapQueue.jobs = append(c.mapQueue.jobs, job); len(c.mapQueue.jobs) == 1 {
		c.Post(c.runMapJob)
	}
}

func (c *Core) runMapJob() {
	q := &c.mapQueue
	q.jobs[0](func() {
		if q.jobs[0], q.jobs = nil, q.jobs[1:]; len(q.jobs) > 0 {
			c.Post(c.runMapJob)
		}
	})
}

// MayEdit reports whether a player is the owner or holds maps.edit.
func (c *Core) MayEdit(id world.PlayerID) bool {
	p, err := c.Player(id)
	return err == nil && p.May(link.MapsEdit)
}

// ProposeEdit proposes a player's edit of the map as it was at a revision. It succeeds once the new map is saved and in use.
// The caller must not change the edit afterwards.
func (c *Core) ProposeEdit(id world.PlayerID, revision uint32, edit maps.Edit, done EditDone) {
	p, err := c.Player(id)
	if err == nil && !p.May(link.MapsEdit) {
		err = ErrMayNotEdit
	}
	if err != nil {
		c.Post(func() { done(0, nil, err) })
		return
	}
	c.propose(Author{Name: p.Name, Player: id, Account: p.Account}, revision, edit, done)
}

// ProposeResourceEdit is [Core.ProposeEdit] in a resource's own name, which needs no permission.
func (c *Core) ProposeResourceEdit(resource string, revision uint32, edit maps.Edit, done EditDone) {
	c.propose(Author{Name: resource, Resource: resource}, revision, edit, done)
}

func (c *Core) propose(by Author, revision uint32, edit maps.Edit, done EditDone) {
	q := &c.mapQueue
	if len(q.jobs) >= maxMapJobs || q.waiting[by] >= maxEditsEach {
		c.Post(func() { done(0, nil, ErrMapBusy) })
		return
	}
	q.waiting[by]++
	c.queueMapJob(func(next func()) {
		finish := func(revision uint32, undo maps.Edit, err error) {
			if q.waiting[by]--; q.waiting[by] == 0 {
				delete(q.waiting, by)
			}
			c.Post(func() { done(revision, undo, err) })
			next()
		}
		if err := c.judge(by, revision, edit); err != nil {
			finish(0, nil, err)
			return
		}
		c.applyEdit(by, edit, finish)
	})
}

// judge decides all that takes no time in proportion to the map.
func (c *Core) judge(by Author, revision uint32, edit maps.Edit) error {
	l := &c.level
	switch {
	case c.IsOnline(by.Player) && !c.MayEdit(by.Player): // it may have lost the permission while the edit waited
		return ErrMayNotEdit
	case l.edition == nil:
		return ErrNoMap
	case l.source.damage != nil:
		return errors.New("the saved map cannot be read, so nothing can be saved until an admin repairs or reverts it")
	case revision > l.revision:
		return fmt.Errorf("the map has no revision %d yet", revision)
	case revision < l.remembersFrom:
		return &ConflictError{}
	}
	for _, change := range edit {
		if last := l.changed[change.ID]; last.revision > revision {
			return &ConflictError{change.ID, last.by}
		}
	}
	if err := edit.Check(c.GameForms()); err != nil {
		return err
	}
	if !c.listener.Allow(EditProposed{by, edit}) || l.edition == nil { // its handler may have been its owner's end
		return ErrEditRefused
	}
	return nil
}

func (c *Core) applyEdit(by Author, edit maps.Edit, finish EditDone) {
	source, old := c.level.source, c.level.edition
	if !source.saved {
		source.saved, source.base = true, source.own.Digest()
	}
	c.options.Offload(func() func() {
		doc, undo, err := old.Document.Apply(edit)
		var edition *maps.Edition
		if err == nil {
			edition, err = c.save(source, doc, old, c.options.Maps.Save)
		}
		return func() {
			if err != nil {
				finish(0, nil, err)
				return
			}
			if c.level.edition == old { // otherwise the owner has stopped, and finds the edit when it starts
				c.install(source, edition)
				c.remember(by, edit)
				c.Post(MapChanged{c.level.revision, by, edit})
			}
			finish(c.level.revision, undo, nil)
		}
	})
}

func (c *Core) remember(by Author, edit maps.Edit) {
	l := &c.level
	if len(l.changed) > maxRemembered {
		l.changed, l.remembersFrom = map[string]lastChange{}, l.revision-1
	}
	for _, change := range edit {
		l.changed[change.ID] = lastChange{l.revision, by}
	}
}
