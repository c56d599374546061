package script

import (
	"errors"
	"fmt"
	"slices"
	"time"

	lua "github.com/yuin/gopher-lua"

	"dlmp/gameserver/protocol"
	"dlmp/gameserver/script/resource"
	"dlmp/gameserver/storage"
)

const (
	// startDeadline is how long a resource's scripts may wait while they run for the first time.
	startDeadline = 30 * time.Second
	// stopDeadline is how long a stopping resource's waiting handlers have to finish.
	stopDeadline = 5 * time.Second
)

// start brings up one resource whose dependencies run. It calls done once, outside any script.
func (h *Host) start(def *resource.Resource, done func(error)) {
	if err := h.canStart(def); err != nil {
		done(err)
		return
	}
	h.openStorage(def, func(db *storage.Namespace, err error) {
		if err != nil {
			done(err)
			return
		}
		h.loadMap(def, func() {
			r := h.newInstance(def)
			r.db = db
			h.launch(r, done)
		})
	})
}

// launch runs a new instance's scripts, and then lets it have events.
func (h *Host) launch(r *instance, done func(error)) {
	def := r.def
	h.instances = append(h.instances, r)
	h.shelf.resources.Store(r.name, def)
	var (
		deadline *timer
		settled  bool
	)
	finish := func(err error) {
		if settled {
			return
		}
		settled, r.abort = true, nil // through done it would keep every resource of this start in memory
		h.timers.cancel(deadline)
		if err == nil {
			err = h.core.DeclareActions(def.Actions)
		}
		if err != nil {
			h.free(r)
		} else {
			r.phase = running
			h.options.Log.Info("resource started", "resource", r.name)
			r.warn()
			r.catchUp()
			r.loadDeletionCursor()
		}
		done(err)
	}
	deadline = h.timers.add(&timer{due: h.core.Now() + startDeadline, run: func() {
		finish(fmt.Errorf("its scripts were still waiting after %v", startDeadline))
	}})
	if r.abort = finish; h.closing { // it began while the database was opening
		finish(errClosing)
		return
	}
	r.runScripts(0, finish)
}

// abortStart gives up on scripts that are waiting in their first run, for any resource when name is "".
// They would hold up the job that is to replace or stop them.
func (h *Host) abortStart(name string) {
	h.later(func() {
		for _, r := range h.instances {
			if r.phase == starting && (name == "" || name == r.name) {
				r.abort(errors.New("its scripts were still waiting, and it was told to restart or stop"))
			}
		}
	})
}

func (h *Host) canStart(def *resource.Resource) error {
	for _, name := range def.Depends {
		if h.running(name) == nil {
			return fmt.Errorf("%s depends on %s, which is not running", def.Name, name)
		}
	}
	if owner := h.mapOwner(); owner != nil && def.Map != nil {
		return fmt.Errorf("%s has a map, and so has %s; stop one of them", def.Name, owner.name)
	}
	return nil
}

func (r *instance) runScripts(next int, done func(error)) {
	if next == len(r.def.Scripts) {
		done(nil)
		return
	}
	r.start(&task{}, r.vm.Function(r.def.Scripts[next]), func(_ []lua.LValue, err error) {
		r.host.later(func() {
			if err != nil {
				done(err)
			} else {
				r.runScripts(next+1, done)
			}
		})
	})
}

// stop tells a resource to stop, lets its waiting handlers finish, and frees it. It calls done once, outside any script.
func (h *Host) stop(r *instance, done func()) {
	if r.phase != running {
		h.later(done) // behind the event that frees one which kept overrunning
		return
	}
	r.phase = stopping
	for _, e := range coreEvents {
		if e.refusable && len(r.handlers[topic{name: e.name}]) > 0 {
			h.unguarded[e.name] = true
		}
	}
	r.dropSleepers()
	for _, fn := range r.handlers[topic{name: stopEvent.name}] {
		r.run(fn, nil)
	}
	var (
		deadline *timer
		settled  bool
	)
	finish := func() {
		if settled {
			return
		}
		settled = true
		h.timers.cancel(deadline)
		if waiting := r.vm.Waiting(); waiting > 0 {
			h.options.Log.Warn("handlers were still waiting at the deadline for stopping", "resource", r.name, "count", waiting)
		}
		h.free(r)
		h.options.Log.Info("resource stopped", "resource", r.name)
		done()
	}
	deadline = h.timers.add(&timer{due: h.core.Now() + stopDeadline, run: finish})
	if r.vm.Waiting() == 0 {
		h.later(finish)
	} else {
		r.onIdle = finish
	}
}

// warn reports what looks like a mistake in the resource's files.
func (r *instance) warn() {
	for _, warning := range r.def.Warnings {
		r.host.options.Log.Warn(warning.Error(), "resource", r.name)
		if r.host.options.Dev {
			r.host.core.TellAll(protocol.ToneError, warning.Error())
		}
	}
}

// expel stops a resource that keeps overrunning. It may still undo what it has set on players, but nothing waits for it:
// its handlers of stop run on one new budget, each until it first waits, and none runs after one that fails.
func (h *Host) expel(r *instance) {
	r.budget = budget{}
	faults := r.profile.errors
	for _, fn := range r.handlers[topic{name: stopEvent.name}] {
		if r.profile.errors == faults {
			r.run(fn, nil)
		}
	}
	h.Kill(r.name)
}

// Kill stops a resource at once, as a crash would: it gets no event, and its waiting handlers never go on.
func (h *Host) Kill(name string) {
	if r := h.find(name); r != nil {
		h.free(r)
		h.syncMap()
	}
}

// free takes away all that a resource has made.
func (h *Host) free(r *instance) {
	if r.phase == stopped {
		return
	}
	if r.phase != starting {
		r.spoilMatch("The game mode stopped.")
	}
	r.phase = stopped
	h.freePages(r)
	r.vm.Close()
	r.closeStorage()
	h.instances = slices.DeleteFunc(slices.Clone(h.instances), func(other *instance) bool { return other == r })
	h.shelf.resources.Delete(r.name)
	h.timers.cancelWhere(func(t *timer) bool { return t.owner == r })
	for name, c := range h.commands {
		if c.owner == r {
			delete(h.commands, name)
		}
	}
	for _, name := range r.consoleCommands {
		h.console.Remove(name)
	}
	h.core.Release(r.name)
	if r.isAuth() {
		for _, id := range h.core.Waiting() {
			h.refuse(id)
		}
	}
}

// fail records why a resource is not running, or why its newer version is not.
func (h *Host) fail(name string, err error) {
	if !errors.Is(err, resource.ErrUnknown) {
		h.failures[name] = err
	}
	message := "resource is not running"
	if h.running(name) != nil {
		message = "resource keeps its old version"
	}
	h.options.Log.Error(message, append([]any{"resource", name, "error", err.Error()}, traceback(err)...)...)
	h.show(name, err)
}
