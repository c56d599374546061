package script

import (
	"fmt"
	"log/slog"
	"time"

	lua "github.com/yuin/gopher-lua"
	"golang.org/x/time/rate"

	"dlmp/gameserver/bridge"
	"dlmp/gameserver/script/binding"
	"dlmp/gameserver/script/resource"
	"dlmp/gameserver/script/sandbox"
	"dlmp/gameserver/storage"
	"dlmp/gameserver/world"
)

const maxHandlers = 4096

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

	db   *storage.Namespace // nil when it has no migrations
	task *task              // the one that is running, or nil

	handlers        map[topic][]*lua.LFunction
	held            int // handlers of every kind
	timers          int
	consoleCommands []string
	closers         map[closerKey]*timer    // of the views that close by themselves
	adminRates      map[string]bridge.Rates // by account
	deletions       deletions

	logRate  *rate.Limiter
	unlogged int

	budget    budget
	lastEntry entry
	overruns  []time.Duration // when the recent ones happened
	profile   profile
	abort     func(error) // ends its start, while that lasts
	onIdle    func()      // called once when no handler waits any more
}

// task is what belongs to one run of a handler, across its waits.
type task struct {
	tx       *storage.Tx      // when it is the body of a transaction
	caller   string           // the resource that called it, when it is an export
	stopping bool             // it handles the event stop
	admits   []world.PlayerID // sessions to let in if it ends well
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
	pageTopic // the opening or closing of one
)

func (h *Host) newInstance(def *resource.Resource) *instance {
	r := &instance{
		host: h, name: def.Name, def: def,
		handlers:   map[topic][]*lua.LFunction{},
		closers:    map[closerKey]*timer{},
		adminRates: map[string]bridge.Rates{},
		logRate:    rate.NewLimiter(logLinesPerSecond, logBurst),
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
		t := r.task
		return func(resume func()) { r.enter(t, resume) }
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

// outcome takes a handler's results, or its error.
type outcome func(results []lua.LValue, err error)

// run starts a handler that may wait, and reports its error. done may be nil.
func (r *instance) run(fn *lua.LFunction, done outcome, args ...any) {
	r.start(&task{stopping: r.phase == stopping}, fn, func(results []lua.LValue, err error) {
		if err != nil {
			r.report(err)
		}
		if done != nil {
			done(results, err)
		}
	}, args...)
}

// start is run without the report. It calls done exactly once.
func (r *instance) start(t *task, fn *lua.LFunction, done outcome, args ...any) {
	if r.phase == stopped {
		done(nil, sandbox.ErrCancelled)
		return
	}
	r.noteEntry(fn)
	r.enter(t, func() {
		r.vm.Start(fn, func(results []lua.LValue, err error) {
			r.conclude(t, err)
			done(results, err)
		}, r.vm.Values(args...)...)
	})
}

// ask calls a handler that may not wait.
func (r *instance) ask(fn *lua.LFunction, args ...any) (results []lua.LValue, err error) {
	err = sandbox.ErrCancelled
	r.noteEntry(fn)
	t := &task{}
	r.enter(t, func() { results, err = r.vm.Call(fn, r.vm.Values(args...)...) })
	if r.conclude(t, err); err != nil {
		r.report(err)
	}
	return results, err
}

// noteEntry keeps the place to blame when no single call has overrun. An SDK function used as a handler has none.
func (r *instance) noteEntry(fn *lua.LFunction) {
	if fn.Proto != nil {
		r.lastEntry = entry{fn}
	}
}

// entry is a handler, which prints as the place where it is defined.
type entry struct{ fn *lua.LFunction }

func (e entry) String() string {
	if e.fn == nil || e.fn.Proto == nil {
		return "an SDK function"
	}
	return fmt.Sprintf("%s:%d", e.fn.Proto.SourceName, max(e.fn.Proto.LineDefined, 1))
}
