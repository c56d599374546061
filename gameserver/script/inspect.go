package script

import (
	"errors"
	"maps"
	"slices"
	"time"

	"dlmp/gameserver/script/resource"
	"dlmp/gameserver/script/sandbox"
)

const failed = "failed"

// Status describes a resource that runs, or that was asked to.
type Status struct {
	Name string
	// State is starting, running, stopping, stopped or failed.
	State string
	// Def is nil unless it has a Lua state.
	Def *resource.Resource
	// Problem is why it does not run, or why its newer version does not.
	Problem error
}

// Statuses lists the resources that the host knows of, by name. One that failed and was then told to stop is stopped.
func (h *Host) Statuses() []Status {
	names := slices.Clone(h.known)
	for _, r := range h.instances {
		names = append(names, r.name)
	}
	slices.Sort(names)
	var all []Status
	for _, name := range slices.Compact(names) {
		status := Status{Name: name, State: stopped.String(), Problem: h.failures[name]}
		if r := h.find(name); r != nil {
			status.State, status.Def = r.phase.String(), r.def
		} else if status.Problem != nil && h.wanted[name] {
			status.State = failed
		}
		all = append(all, status)
	}
	return all
}

// Failures says, by name, why resources do not run, or why their newer versions do not. It is never nil.
func (h *Host) Failures() map[string]error { return maps.Clone(h.failures) }

// Traceback returns an error's Lua traceback, or "".
func Traceback(err error) string {
	if fault, ok := errors.AsType[*sandbox.Error](err); ok {
		return fault.Traceback
	}
	return ""
}

// Use is what a resource has cost since the last reading of a [Meter].
type Use struct {
	Name   string
	Time   time.Duration
	Memory int64
}

// Meter reads what resources cost. The zero value is ready, and belongs to the step's goroutine.
type Meter struct {
	last map[*instance]Use // with the time since the instance began
	turn int
}

// Read returns the use of each resource that has a Lua state. To keep a reading short, it estimates the memory
// only of those that are new and of one other, in turn.
func (m *Meter) Read(h *Host) []Use {
	if m.last == nil {
		m.last = map[*instance]Use{}
	}
	maps.DeleteFunc(m.last, func(r *instance, _ Use) bool { return r.phase == stopped })
	m.turn++
	uses := make([]Use, len(h.instances))
	for i, r := range h.instances {
		before, seen := m.last[r]
		now := Use{Name: r.name, Time: r.profile.time, Memory: before.Memory}
		if !seen || i == m.turn%len(h.instances) {
			now.Memory = r.vm.Footprint()
		}
		m.last[r] = now
		now.Time -= before.Time
		uses[i] = now
	}
	return uses
}

// Times yields each resource that has a Lua state, with the time that it has spent in Lua since it started. It allocates nothing.
func (h *Host) Times(yield func(resource string, total time.Duration) bool) {
	for _, r := range h.instances {
		if !yield(r.name, r.profile.time) {
			return
		}
	}
}
