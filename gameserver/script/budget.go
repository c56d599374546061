package script

import (
	"fmt"
	"slices"

	"dlmp/gameserver/script/sandbox"
)

const (
	// callsPerBudget is how many calls' worth of instructions a resource may run for one cause before that is an overrun.
	callsPerBudget = 5
	// callCost is what entering a handler counts towards that, so that a storm of empty handlers ends too.
	callCost = 100
)

// budget bounds the work that a resource makes for itself within a step: timers, answers, and events that cause events.
// Each message of a player is a cause with a budget of its own. Rates bound those, and a crowd must not be able
// to get a sound resource stopped.
type budget struct {
	step    int64 // instructions in this step, apart from players' messages
	message int64 // instructions for the message below
	number  uint64
}

// BeginStep gives every resource a new budget.
func (h *Host) BeginStep() {
	for _, r := range h.instances {
		r.budget.step = 0
	}
}

// Spent reports whether a resource has run a whole call's worth of instructions since the step began.
// Further answers should then wait for the next step, so that a long job is paced and not stopped.
func (h *Host) Spent() bool {
	return slices.ContainsFunc(h.instances, func(r *instance) bool { return r.budget.step >= h.options.Limits.Instructions })
}

// ForMessage runs what one message of a player causes.
func (h *Host) ForMessage(run func()) {
	h.messages++
	outer := h.inMessage
	h.inMessage = true
	run()
	h.inMessage = outer
}

// enter runs some of the resource's Lua for a task, and accounts for it.
func (r *instance) enter(t *task, run func()) {
	if r.phase == stopped {
		return
	}
	h := r.host
	if stopwatch := h.options.Stopwatch; stopwatch != nil {
		began := stopwatch()
		defer func() { r.profile.time += stopwatch() - began }()
	}
	before := r.vm.Usage().Instructions
	r.profile.calls++
	r.task = t
	h.depth++
	run()
	h.depth--
	r.task = nil

	// An export is paid for by its caller: one that loops by mistake must not get its dependency stopped.
	if h.depth == 0 {
		r.spend(r.vm.Usage().Instructions - before + callCost)
	}
	if idle := r.onIdle; idle != nil && r.vm.Waiting() == 0 {
		r.onIdle = nil
		h.later(idle)
	}
}

func (r *instance) spend(instructions int64) {
	spent := &r.budget.step
	if h := r.host; h.inMessage {
		if r.budget.number != h.messages {
			r.budget.number, r.budget.message = h.messages, 0
		}
		spent = &r.budget.message
	}
	limit := callsPerBudget * r.host.options.Limits.Instructions
	if *spent += instructions; *spent > limit {
		*spent = 0
		r.report(&sandbox.Error{Limit: sandbox.InstructionLimit, Message: fmt.Sprintf(
			"%s: its handlers together ran more than %d instructions in one step", r.lastEntry, limit)})
	}
}
