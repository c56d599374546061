// Package lateness times the parts of each step, and logs why one was late. Nothing in it reaches the simulation.
//
// Of ours it imports only facade, for the phases.
package lateness

import (
	"iter"
	"log/slog"
	"time"

	"dlmp/gameserver/facade"
)

// LogInterval is the least time between two lines.
const LogInterval = 10 * time.Second

// Options configure a [Watch].
type Options struct {
	Stopwatch func() time.Duration
	// Usage comes from [ProcessUsage], except in tests.
	Usage func() Usage
	// Lua gives each resource's time since it started.
	Lua iter.Seq2[string, time.Duration]
	Log *slog.Logger
}

// Watch follows the steps of one server, on their goroutine. It allocates nothing while they are on time.
type Watch struct {
	options Options

	step, before account
	overrun      time.Duration // how long the step before went on after this one was due
	lapped       time.Duration
	ended        time.Duration // the step before
	usage        Usage         // at that time
	lua, spare   []spent       // likewise; spare is the memory for the next reading
	tally        func(string, time.Duration) bool

	worst      account // of the late steps since the last line
	unlogged   int     // how many they are
	quietUntil time.Duration
}

type spent struct {
	resource string
	time     time.Duration
}

// New returns a watch that counts from now.
func New(o Options) *Watch {
	w := &Watch{options: o, ended: o.Stopwatch(), usage: o.Usage()}
	w.tally = w.tallyLua
	return w
}

// Begin starts a step that was due at a time, and returns the time now. If steps were skipped, due is that of the first.
// Between is how long the goroutine has worked since the last step.
func (w *Watch) Begin(due, between time.Duration) time.Duration {
	w.lapped = w.options.Stopwatch()
	// What the step before overran is that step's fault, and work that was over before this one was due is nobody's.
	wait := max(w.lapped-max(due, w.ended), 0)
	w.before, w.overrun = w.step, w.ended-due
	w.step = account{between: min(between, wait), waited: wait - min(between, wait)}
	return w.lapped
}

// Lap ends a phase.
func (w *Watch) Lap(ended facade.StepPhase) {
	now := w.options.Stopwatch()
	w.step.phases[ended] += now - w.lapped
	w.lapped = now
}

// End ends the step at its last lap, with the number of late steps that it and those skipped before it make.
// The first is logged at once. Of those within [LogInterval] after a line, the worst is logged when that is over.
func (w *Watch) End(late int) {
	usage := w.options.Usage()
	w.step.window, w.step.used = w.lapped-w.ended, Usage{CPU: usage.CPU - w.usage.CPU, Collector: usage.Collector - w.usage.Collector}
	w.ended, w.usage = w.lapped, usage
	w.lua, w.spare = w.spare[:0], w.lua
	w.options.Lua(w.tally)

	// Steps that a long one crowded out are counted with the next, but have the long one's cause.
	blamed := w.step
	if w.overrun > blamed.lost() {
		blamed = w.before
	}
	if w.unlogged += late; late > 0 && (w.worst.logged || blamed.lost() > w.worst.lost()) {
		w.worst = blamed
	}
	if w.unlogged == 0 || w.ended < w.quietUntil {
		return
	}
	w.options.Log.Warn("a step was late", append(w.worst.explain(), "other_late_steps", w.unlogged-1)...)
	w.step.logged = w.step == w.worst // any other late step makes a better next line than those that it crowds out
	w.worst, w.unlogged, w.quietUntil = account{}, 0, w.ended+LogInterval
}

func (w *Watch) tallyLua(resource string, total time.Duration) bool {
	before := w.spare
	if i := len(w.lua); i < len(before) && before[i].resource == resource { // as it is unless one has started or stopped
		before = before[i:]
	}
	took := total
	for _, b := range before {
		if b.resource == resource && b.time <= total { // else it has restarted
			took -= b.time
			break
		}
	}
	if w.lua = append(w.lua, spent{resource, total}); took > w.step.busiest.time {
		w.step.busiest = spent{resource, took}
	}
	return true
}
