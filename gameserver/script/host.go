// Package script runs resources: it starts and stops them in order, gives each a sandbox with the dlmp SDK,
// and hands them the core's events.
//
// A [Host] belongs to the step's goroutine and knows only the step's time and seed. It imports console and facade.
package script

import (
	"cmp"
	"log/slog"
	"slices"
	"time"

	"dlmp/gameserver/bridge"
	"dlmp/gameserver/console"
	"dlmp/gameserver/facade"
	"dlmp/gameserver/script/resource"
	"dlmp/gameserver/script/sandbox"
	"dlmp/gameserver/storage"
	"dlmp/gameserver/world"
)

// Options configure a [Host].
type Options struct {
	Catalog      *resource.Catalog
	AuthResource string
	Limits       sandbox.Limits
	Offload      bridge.Offload
	Log          *slog.Logger

	// Storage holds the resources' databases. It may be nil if none has migrations.
	Storage *storage.Store
	// Expect is called before work begins whose end comes on another goroutine. That goroutine calls
	// deliver once, and then runs in a later step.
	Expect func() (deliver func(then func()))

	// Epoch is the date at step time zero.
	Epoch time.Time
	// Stopwatch measures how long scripts take, for the profile alone. It may be nil.
	Stopwatch func() time.Duration
	// Dev shows resources' errors to the players.
	Dev bool
	// LuaLog takes the lines of dlmp.log. Nil means Log.
	LuaLog *slog.Logger
	// Print takes the lines of print as they are, in place of the log. It may be nil.
	Print func(line string)
	// OnError hears of each error in a resource. It may be nil.
	OnError func(resource string, err error)
}

// Host is the core's listener.
type Host struct {
	options Options
	core    *facade.Core
	console *console.Console
	shelf   Shelf

	instances   []*instance // in the order in which they started
	failures    map[string]error
	wanted      map[string]bool          // true once asked to run, whether or not it does; false once an operator has stopped it
	dbClosed    map[string]chan struct{} // closed when the database of a resource's last run is
	known       []string                 // the catalog's names, as of the last look
	jobs        []job                    // the first is under way
	timers      timers
	commands    map[string]*command
	pages       pages
	mapWarnings []string                    // those that have been logged and still hold
	verdicts    map[world.PlayerID]*verdict // of sessions whose login_verified is being handled
	closing     bool                        // the server is shutting down, so nothing starts any more
	unguarded   map[string]bool             // refusable events that lost a handler in the job under way

	depth     int    // how many resources are running Lua: more than one inside an export
	messages  uint64 // counts players' messages
	inMessage bool
}

// New returns a host with no resource running. It listens to the core and adds its commands to the console.
func New(core *facade.Core, con *console.Console, o Options) *Host {
	defaults := sandbox.DefaultLimits()
	o.Limits = sandbox.Limits{Instructions: cmp.Or(o.Limits.Instructions, defaults.Instructions), Memory: cmp.Or(o.Limits.Memory, defaults.Memory)}
	o.LuaLog = cmp.Or(o.LuaLog, o.Log)
	h := &Host{
		options: o, core: core, console: con,
		failures: map[string]error{}, wanted: map[string]bool{}, commands: map[string]*command{},
		dbClosed: map[string]chan struct{}{}, verdicts: map[world.PlayerID]*verdict{}, unguarded: map[string]bool{},
	}
	h.pages.bridge = bridge.New(o.Offload, func(view *bridge.View, err error) { core.Post(facade.RenderFailed{View: view, Err: err}) })
	core.Listen(h)
	core.OfferMaps(h.shelf.maps.offer)
	for _, c := range append(h.consoleCommands(), h.mapCommands()...) {
		if err := con.Add(c); err != nil {
			panic(err) // two built-in commands share a name
		}
	}
	return h
}

// Shelf returns what the running resources offer over HTTP.
func (h *Host) Shelf() *Shelf { return &h.shelf }

// Tick runs the timers that are due, each followed by the events that it causes, and then renders the admins' pages.
func (h *Host) Tick() {
	for _, t := range h.timers.due(h.core.Now()) {
		h.timers.fire(t, h.core.Now())
		h.core.Settle()
	}
	h.pages.bridge.Flush()
}

// Busy reports whether any timer is set, which includes a handler that sleeps.
func (h *Host) Busy() bool { return len(h.timers.byID) > 0 }

// Runs reports whether a resource has started, and is not stopping.
func (h *Host) Runs(name string) bool { return h.running(name) != nil }

// later runs f behind the events that are waiting, outside any script.
func (h *Host) later(f func()) { h.core.Post(f) }

// find returns a resource that is starting, running or stopping, or nil.
func (h *Host) find(name string) *instance {
	if i := slices.IndexFunc(h.instances, func(r *instance) bool { return r.name == name }); i >= 0 {
		return h.instances[i]
	}
	return nil
}

// running returns a resource that takes events, or nil.
func (h *Host) running(name string) *instance {
	if r := h.find(name); r != nil && r.phase == running {
		return r
	}
	return nil
}
