package script

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"time"

	lua "github.com/yuin/gopher-lua"
	"golang.org/x/time/rate"

	"dlmp/gameserver/protocol"
	"dlmp/gameserver/script/binding"
	"dlmp/gameserver/script/resource"
	"dlmp/gameserver/script/sandbox"
	"dlmp/gameserver/storage"
)

const (
	// callsPerStep is how many calls' worth of instructions a resource may run in one step before that is an overrun.
	callsPerStep = 5
	// callCost is what entering a handler counts towards that, so that a storm of empty handlers ends too.
	callCost = 100

	// A resource with maxOverruns within overrunWindow is stopped.
	maxOverruns   = 3
	overrunWindow = time.Minute

	logLinesPerSecond, logBurst = 100, 1000
	maxLogLine                  = 4096
	maxHandlers                 = 4096
)

type phase uint8

const (
	starting phase = iota // its scripts are running for the first time; it gets no events yet
	running
	stopping // its waiting handlers may finish; it gets no new events
	stopped
)

func (p phase) String() string { return [...]string{"starting", "running", "stopping", "stopped"}[p] }

// instance is one run of a resource. The host owns all that it has made, and frees it when it stops.
type instance struct {
	host  *Host
	name  string
	def   *resource.Resource
	vm    *binding.VM
	phase phase

	db *storage.Namespace // nil when it has no migrations
	tx *storage.Tx        // of the handler that is running, if that is inside a transaction

	handlers        map[topic][]*lua.LFunction
	held            int // handlers of every kind
	timers          int
	consoleCommands []string
	closers         map[closerKey]*timer // of the views that close by themselves

	logRate  *rate.Limiter
	unlogged int

	stepStart int64 // its instruction count when the step's budget began
	lastEntry entry
	overruns  []time.Duration // when the recent ones happened
	profile   profile
	onIdle    func() // called once when no handler waits any more
}

type profile struct {
	calls, errors int64
	time          time.Duration
}

// topic is something that a resource may have handlers for.
type topic struct {
	kind        topicKind
	name, under string
}

type topicKind uint8

const (
	eventTopic topicKind = iota
	actionTopic
	viewTopic
	exportTopic
)

func (h *Host) newInstance(def *resource.Resource) *instance {
	r := &instance{
		host: h, name: def.Name, def: def,
		handlers: map[topic][]*lua.LFunction{},
		closers:  map[closerKey]*timer{},
		logRate:  rate.NewLimiter(logLinesPerSecond, logBurst),
	}
	printLine := h.options.Print
	if printLine == nil {
		printLine = func(line string) { r.log(h.options.LuaLog, slog.LevelInfo, line) }
	}
	r.vm = binding.NewVM(sandbox.New(sandbox.Options{
		Limits: h.options.Limits,
		Seed:   h.core.Seed(),
		Print:  printLine,
		Module: def.Module,
	}))
	r.vm.Suspended = func() func(func()) {
		tx := r.tx
		return func(resume func()) { r.enter(tx, resume) }
	}
	binding.Install(r.vm, r, sdk)
	return r
}

func (r *instance) isAuth() bool { return r.name == r.host.options.AuthResource }

// keep counts a function that the host holds until the resource stops.
func (r *instance) keep(fn *lua.LFunction) error {
	if r.held++; r.held > maxHandlers {
		return fmt.Errorf("a resource may have at most %d handlers; add them once, when the script starts", maxHandlers)
	}
	r.vm.Hold(fn)
	return nil
}

func (r *instance) listen(t topic, fn *lua.LFunction) error {
	if err := r.keep(fn); err != nil {
		return err
	}
	r.handlers[t] = append(r.handlers[t], fn)
	return nil
}

// enter runs some of the resource's Lua, inside a transaction or nil, and accounts for it.
func (r *instance) enter(tx *storage.Tx, run func()) {
	if r.phase == stopped {
		return
	}
	if stopwatch := r.host.options.Stopwatch; stopwatch != nil {
		began := stopwatch()
		defer func() { r.profile.time += stopwatch() - began }()
	}
	r.profile.calls++
	r.tx = tx
	run()
	r.tx = nil

	r.stepStart -= callCost
	if used, limit := r.vm.Usage().Instructions, callsPerStep*r.host.options.Limits.Instructions; used-r.stepStart > limit {
		r.stepStart = used
		r.report(&sandbox.Error{Limit: sandbox.InstructionLimit, Message: fmt.Sprintf(
			"%s: its handlers together ran more than %d instructions in one step", r.lastEntry, limit)})
	}
	if idle := r.onIdle; idle != nil && r.vm.Waiting() == 0 {
		r.onIdle = nil
		r.host.later(idle)
	}
}

// outcome takes a handler's results, or its error.
type outcome func(results []lua.LValue, err error)

// run starts a handler that may wait, and reports its error. done may be nil.
func (r *instance) run(fn *lua.LFunction, done outcome, args ...any) {
	r.start(nil, fn, func(results []lua.LValue, err error) {
		if err != nil {
			r.report(err)
		}
		if done != nil {
			done(results, err)
		}
	}, args...)
}

// start is run without the report. It calls done exactly once.
func (r *instance) start(tx *storage.Tx, fn *lua.LFunction, done outcome, args ...any) {
	if r.phase == stopped {
		done(nil, sandbox.ErrCancelled)
		return
	}
	r.lastEntry = entry{fn}
	r.enter(tx, func() { r.vm.Start(fn, done, r.vm.Values(args...)...) })
}

// ask calls a handler that may not wait.
func (r *instance) ask(fn *lua.LFunction, args ...any) (results []lua.LValue, err error) {
	err = sandbox.ErrCancelled
	r.lastEntry = entry{fn}
	r.enter(nil, func() { results, err = r.vm.Call(fn, r.vm.Values(args...)...) })
	if err != nil {
		r.report(err)
	}
	return results, err
}

// entry is a handler, which prints as the place where it is defined.
type entry struct{ fn *lua.LFunction }

func (e entry) String() string {
	if e.fn == nil || e.fn.Proto == nil {
		return "?"
	}
	return fmt.Sprintf("%s:%d", e.fn.Proto.SourceName, e.fn.Proto.LineDefined)
}

// report logs an error, and stops a resource that keeps overrunning.
func (r *instance) report(err error) {
	if errors.Is(err, sandbox.ErrCancelled) {
		return
	}
	r.profile.errors++
	if r.log(r.host.options.Log, slog.LevelError, err.Error(), traceback(err)...) {
		r.host.show(r.name, err)
	}
	if !isOverrun(err) {
		return
	}
	now := r.host.core.Now()
	r.overruns = append(slices.DeleteFunc(r.overruns, func(at time.Duration) bool { return now-at > overrunWindow }), now)
	if len(r.overruns) >= maxOverruns && r.phase == running {
		r.phase = stopping
		r.host.later(func() {
			r.host.Kill(r.name)
			r.host.fail(r.name, fmt.Errorf("stopped after %d overruns within a minute; the last was %w", maxOverruns, err))
		})
	}
}

// reportOverrun is for a call whose ordinary errors are its caller's to handle.
func (r *instance) reportOverrun(err error) {
	if isOverrun(err) {
		r.report(err)
	}
}

func isOverrun(err error) bool {
	fault, ok := errors.AsType[*sandbox.Error](err)
	return ok && fault.Limit != sandbox.NoLimit
}

// traceback returns the log's attribute for an error that has one.
func traceback(err error) []any {
	if fault, ok := errors.AsType[*sandbox.Error](err); ok && fault.Traceback != "" {
		return []any{"traceback", fault.Traceback}
	}
	return nil
}

// show tells those who develop a resource about its error.
func (h *Host) show(name string, err error) {
	if h.options.Dev {
		h.core.TellAll(protocol.ToneError, err.Error())
	}
	if h.options.OnError != nil {
		h.options.OnError(name, err)
	}
}

// log writes a line, unless the resource is over its rate.
func (r *instance) log(to *slog.Logger, level slog.Level, line string, details ...any) (written bool) {
	if !r.logRate.AllowN(time.Unix(0, int64(r.host.core.Now())), 1) {
		r.unlogged++
		return false
	}
	details = append([]any{"resource", r.name}, details...)
	if r.unlogged > 0 {
		details, r.unlogged = append(details, "lines_dropped_before", r.unlogged), 0
	}
	to.Log(context.Background(), level, protocol.Line(line, maxLogLine), details...) //nolint:sloglint // the script chooses the message
	return true
}
