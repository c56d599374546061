// Package sandbox runs Lua 5.1 within an instruction and a memory budget.
//
// gopher-lua supplies the parser, the values and the interpreter loop. This
// package supplies what the library gets wrong or leaves unbounded: code
// generation, the instructions for indexing and arithmetic, error handling,
// coroutines and the standard library. docs/lua.md describes the dialect.
//
// One goroutine uses all States. A Go function that Lua calls may use the
// arguments, the stack and RaiseError of its LState, and Call; it must not use
// PCall, Resume or Yield. The package imports nothing else of ours, starts no
// goroutine, and reads neither the clock nor a global random source.
package sandbox

import (
	"cmp"
	"sync"

	lua "github.com/yuin/gopher-lua"

	"dlmp/gameserver/script/sandbox/internal/stdlib"
	"dlmp/gameserver/script/sandbox/internal/vm"
)

// Limits bounds one State. A zero field takes its default.
type Limits struct {
	// Instructions bounds one run: from a Call, Start or Resume until it ends or waits.
	Instructions int64
	// Memory bounds the estimated bytes that the State keeps alive.
	Memory int64
}

// DefaultLimits returns the limits that suit a resource.
func DefaultLimits() Limits {
	return Limits{Instructions: 1_000_000, Memory: 64 << 20}
}

// Options configures a State.
type Options struct {
	Limits Limits
	// Seed starts the sequence of math.random.
	Seed uint64
	// Print receives each line of print, without a newline. Nil discards them.
	Print func(line string)
	// Module finds the code for require, which runs it once per State. Nil leaves require out.
	Module func(name string) (*Chunk, error)
}

// Usage is what a State has consumed.
type Usage struct {
	// Instructions is the total over all runs.
	Instructions int64
	// Memory is the last estimate, in bytes.
	Memory int64
}

// State is one Lua world: its globals, its tasks and its budgets.
type State struct {
	limits  Limits
	main    *lua.LState // makes values and threads; never runs
	library *stdlib.Library
	closed  bool

	// The run in progress.
	root     *thread // nil between runs
	running  *thread // root, or the innermost coroutine that it resumed
	left     int64   // instructions
	abort    error   // once set, nothing catches it and no further instruction runs
	refusal  *Error  // a wait inside Call, which fails the call even when caught
	transfer transfer

	spent    int64
	memory   account
	idle     []*thread
	waiting  map[*Task]struct{}
	started  uint64   // counts Tasks, to order them
	deferred []func() // what was asked of waiting tasks during the run
	held     map[*lua.LValue]struct{}

	pcall, xpcall *lua.LFunction
}

var checkLayout = sync.OnceValue(vm.CheckLayout)

// New returns a State with the standard globals.
func New(options Options) *State {
	if err := checkLayout(); err != nil {
		panic(err)
	}
	defaults := DefaultLimits()
	s := &State{
		limits: Limits{
			Instructions: cmp.Or(options.Limits.Instructions, defaults.Instructions),
			Memory:       cmp.Or(options.Limits.Memory, defaults.Memory),
		},
		main: lua.NewState(lua.Options{
			SkipOpenLibs:        true,
			MinimizeStackMemory: true,
			CallStackSize:       maxDepth + 16,
			RegistrySize:        initialRegisters,
			RegistryMaxSize:     maxRegisters,
		}),
		waiting: map[*Task]struct{}{},
		held:    map[*lua.LValue]struct{}{},
	}
	s.main.G.MainThread = s.main
	vm.OpenThread(s.main).MainLoop = refuseToRun
	s.openGlobals(options)
	s.measure()
	return s
}

// Close cancels the waiting tasks, oldest first, and a run in progress. Later calls fail with ErrClosed.
func (s *State) Close() {
	if s.closed {
		return
	}
	s.closed = true
	if s.root != nil {
		s.stop(ErrCancelled)
	}
	for _, task := range s.waitingTasks() {
		task.Cancel()
	}
	s.idle = nil
	clear(s.held)
}

// Lua returns the LState for making tables and functions and for setting globals. Never run code on it.
func (s *State) Lua() *lua.LState { return s.main }

// Function returns a function that runs the chunk with the globals of s.
func (s *State) Function(c *Chunk) *lua.LFunction {
	return s.main.NewFunctionFromProto(c.proto)
}

// Hold makes v count towards the memory of s until release is called. It is for values that only Go keeps.
func (s *State) Hold(v lua.LValue) (release func()) {
	s.held[&v] = struct{}{}
	s.memory.allocated += holdBytes
	return func() { delete(s.held, &v) }
}

// Usage returns what s has consumed, the run in progress included.
func (s *State) Usage() Usage {
	usage := Usage{Instructions: s.spent, Memory: s.memory.live}
	if s.root != nil {
		usage.Instructions += s.used()
	}
	return usage
}
