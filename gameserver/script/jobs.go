package script

import (
	"errors"
	"fmt"
	"slices"

	"dlmp/gameserver/script/resource"
)

// maxJobs is how many starts, stops and reloads may wait for their turn.
const maxJobs = 256

var errClosing = errors.New("the server is shutting down")

// A job starts or stops resources, which can take many steps. One runs at a time, and calls finish when it is over.
type job struct {
	run  func(finish func(error))
	done func(error)
}

func (h *Host) enqueue(done func(error), run func(finish func(error))) {
	if len(h.jobs) >= maxJobs {
		done(errors.New("too many starts and stops are waiting; try again shortly"))
		return
	}
	h.push(done, run)
}

func (h *Host) push(done func(error), run func(finish func(error))) {
	if h.jobs = append(h.jobs, job{run, done}); len(h.jobs) == 1 {
		h.later(h.runJob)
	}
}

func (h *Host) runJob() {
	j := h.jobs[0]
	j.run(func(err error) {
		h.syncMap()
		clear(h.unguarded)
		if h.jobs = h.jobs[1:]; len(h.jobs) > 0 {
			h.later(h.runJob)
		}
		j.done(err)
	})
}

// plan loads resources off the step's goroutine. Those that run are taken as they are, except for fresh.
func (h *Host) plan(names, fresh []string, then func([]resource.Entry)) {
	current := map[string]*resource.Resource{}
	for _, r := range h.instances {
		if !slices.Contains(fresh, r.name) {
			current[r.name] = r.def
		}
	}
	h.options.Offload(func() func() {
		plan, known := h.options.Catalog.Plan(names, current), h.options.Catalog.Names()
		return func() {
			h.known = known
			for _, entry := range plan {
				if !errors.Is(entry.Err, resource.ErrUnknown) {
					h.wanted[entry.Name] = true
				}
			}
			then(plan)
		}
	})
}

// Start starts resources, each after its dependencies. One that fails does not hold up the others.
func (h *Host) Start(names []string, done func(error)) {
	h.enqueue(done, func(finish func(error)) {
		h.plan(names, nil, func(plan []resource.Entry) { h.startAll(plan, nil, finish) })
	})
}

// StartLoaded starts a resource that is in no folder.
func (h *Host) StartLoaded(def *resource.Resource, done func(error)) {
	h.enqueue(done, func(finish func(error)) { h.start(def, finish) })
}

func (h *Host) startAll(plan []resource.Entry, failed error, finish func(error)) {
	if len(plan) > 0 && h.closing {
		plan, failed = nil, errClosing
	}
	if len(plan) == 0 {
		finish(failed)
		return
	}
	entry := plan[0]
	next := func(err error) {
		if err != nil {
			h.fail(entry.Name, err)
		}
		h.later(func() { h.startAll(plan[1:], errors.Join(failed, err), finish) })
	}
	if entry.Err != nil || h.find(entry.Name) != nil {
		next(entry.Err)
		return
	}
	delete(h.failures, entry.Name)
	h.start(entry.Resource, next)
}

// withDependants returns a resource and all that run and depend on it, each before its dependencies.
func (h *Host) withDependants(name string, into []string) []string {
	for _, r := range slices.Backward(h.instances) {
		if slices.Contains(r.def.Depends, name) && !slices.Contains(into, r.name) {
			into = h.withDependants(r.name, into)
		}
	}
	if slices.Contains(into, name) {
		return into
	}
	return append(into, name)
}

func (h *Host) stopAll(names []string, then func()) {
	if len(names) == 0 {
		then()
		return
	}
	next := func() { h.stopAll(names[1:], then) }
	if r := h.find(names[0]); r != nil {
		h.stop(r, next)
	} else {
		next()
	}
}

// Stop stops a resource, after those that depend on it. It reports the names of all that it stopped.
func (h *Host) Stop(name string, done func(stopped []string, err error)) {
	var names []string
	h.abortStart(name)
	h.enqueue(func(err error) { done(names, err) }, func(finish func(error)) {
		if h.find(name) == nil && !h.wanted[name] {
			finish(fmt.Errorf("%s is not running", name))
			return
		}
		names = h.withDependants(name, nil)
		for _, each := range names {
			h.wanted[each] = false
		}
		h.stopAll(names, func() { finish(nil) })
	})
}

// StopAll stops every resource, in the reverse of the order in which they started. Nothing starts after it.
func (h *Host) StopAll(done func(error)) {
	h.closing = true
	h.abortStart("")
	h.push(done, func(finish func(error)) {
		var names []string
		for _, r := range slices.Backward(h.instances) {
			names = h.withDependants(r.name, names)
		}
		clear(h.wanted)
		h.stopAll(names, func() { finish(nil) })
	})
}

// Restart reads a resource again, and restarts it and those that depend on it.
// If what is on disk does not load, the version that runs stays.
func (h *Host) Restart(name string, done func(error)) {
	h.abortStart(name)
	h.enqueue(done, func(finish func(error)) { h.replace(name, false, finish) })
}

// Reload takes in changed files with as little upset as it can: when only the files of views differ, open views
// change in place and nothing restarts. It leaves alone a resource that an operator stopped and, unless
// startIfNew, one that nobody asked for.
func (h *Host) Reload(name string, startIfNew bool, done func(error)) {
	h.enqueue(done, func(finish func(error)) {
		if wanted, asked := h.wanted[name]; wanted || (startIfNew && !asked) {
			h.replace(name, true, finish)
		} else {
			finish(nil)
		}
	})
}

func (h *Host) replace(name string, gently bool, finish func(error)) {
	affected := h.withDependants(name, nil)
	names := slices.Clone(affected)
	slices.Reverse(names)
	h.plan(names, []string{name}, func(plan []resource.Entry) {
		entry := plan[slices.IndexFunc(plan, func(e resource.Entry) bool { return e.Name == name })]
		switch r := h.running(name); {
		case gently && errors.Is(entry.Err, resource.ErrUnknown): // its folder is gone
			delete(h.failures, name)
			h.stopAll(affected, func() { finish(nil) })
		case entry.Err != nil:
			h.fail(name, entry.Err)
			finish(entry.Err)
		case gently && r != nil && r.def.Code == entry.Resource.Code:
			r.replaceViews(entry.Resource)
			finish(nil)
		default:
			h.stopAll(affected, func() {
				h.startAll(plan, nil, func(err error) { h.startWaiting(name, err, finish) })
			})
		}
	})
}

// startWaiting tries again those that were wanted and may only have failed for want of the named resource.
func (h *Host) startWaiting(name string, failed error, finish func(error)) {
	var waiting []string
	for _, other := range h.known {
		if h.wanted[other] && h.find(other) == nil {
			waiting = append(waiting, other)
		}
	}
	if failed != nil || len(waiting) == 0 {
		finish(failed)
		return
	}
	h.plan(waiting, nil, func(plan []resource.Entry) {
		needs := map[string]bool{name: true}
		plan = slices.DeleteFunc(plan, func(e resource.Entry) bool {
			if e.Err == nil && slices.ContainsFunc(e.Resource.Depends, func(d string) bool { return needs[d] }) {
				needs[e.Name] = true
			}
			return !needs[e.Name]
		})
		h.startAll(plan, nil, func(error) { finish(nil) })
	})
}

func (r *instance) replaceViews(def *resource.Resource) {
	h := r.host
	delete(h.failures, r.name)
	if def.Digest == r.def.Digest {
		return
	}
	r.def = def
	h.shelf.resources.Store(r.name, def)
	for _, name := range sortedKeys(def.Views) {
		h.core.ReplaceView(def.Views[name].View)
	}
	for _, v := range h.pages.of(r) {
		v.open.Replace(def.Pages[v.name].View)
	}
	h.options.Log.Info("views reloaded", "resource", r.name)
	r.warn()
}
