// Package binding offers Go functions to Lua from one description each. The description gives the binding,
// the argument errors, the LuaLS stub and the reference entry. It imports the sandbox and knows nothing of the game.
package binding

import (
	"errors"
	"fmt"
	"strings"

	lua "github.com/yuin/gopher-lua"

	"dlmp/gameserver/script/sandbox"
)

// baseCost is what a call costs in instructions, unless its description says more.
const baseCost = 20

// Module is a table of functions under the global dlmp. One with no name is that global itself.
// R is what the functions act on: one for each Lua state.
type Module[R any] struct {
	Name, Doc string
	Functions []Function[R]
}

// Function describes a function.
type Function[R any] struct {
	Name, Doc       string
	Params, Results []Field
	Overloads       [][]Field // narrower forms of Params, for editors
	Waits           bool      // it may return a [Wait]
	Cost            int64     // in instructions

	// Run returns one value, or [Values], or a [Wait]. Its error is raised in Lua.
	Run func(R, Args) (any, error)
}

// Field is a parameter, a result, or a key of a record. A parameter named "..." takes all that are left.
type Field struct {
	Name     string
	Type     Type
	Optional bool
	Doc      string
}

// Args holds the arguments of a call, each as its [Type] reads it. An absent one is nil.
type Args []any

// Get returns an argument, or the zero value of an absent one.
func Get[T any](args Args, i int) T {
	value, _ := args[i].(T)
	return value
}

// Values are several results.
type Values []any

// Wait is a result that comes later. The script is suspended until resume is called, once, on the step's goroutine.
// Where a script may not wait, it gets an error and the function is never called.
type Wait func(resume func(result any, err error))

// Thrown is the result of a [Wait] that raises a Lua value as it is.
type Thrown struct{ Value lua.LValue }

// ErrDrop is the error of a [Wait] whose script must not go on, not even in a pcall.
var ErrDrop = errors.New("the waiting script is dropped")

// VM is a Lua state with the values that bindings share.
type VM struct {
	*sandbox.State

	// Suspended is called as a script begins to wait. What it returns wraps the script's resumption,
	// so that the owner can account for it and restore what belongs to it. It must be set if any function waits.
	Suspended func() (around func(resume func()))

	// PCall is Lua's pcall, whatever the script has done with that global.
	PCall *lua.LFunction

	null      *lua.LUserData
	int64Meta *lua.LTable
	listMeta  *lua.LTable // marks a table that is a list even when it is empty

	copying [maxDepth]*lua.LTable // room for the tables that a copy has open; no Lua runs during one
}

// NewVM gives a state the global dlmp, empty but for dlmp.null.
func NewVM(state *sandbox.State) *VM {
	vm := &VM{State: state}
	vm.PCall, _ = state.Lua().GetGlobal("pcall").(*lua.LFunction)
	vm.openSpecials()
	root := state.Lua().CreateTable(0, 24)
	root.RawSetString("null", vm.null)
	state.Lua().SetGlobal("dlmp", root)
	return vm
}

// Install adds modules to the global dlmp.
func Install[R any](vm *VM, receiver R, modules []Module[R]) {
	root, _ := vm.Lua().GetGlobal("dlmp").(*lua.LTable)
	for _, module := range modules {
		table := root
		if module.Name != "" {
			table = vm.Lua().CreateTable(0, len(module.Functions))
			root.RawSetString(module.Name, table)
		}
		for _, f := range module.Functions {
			table.RawSetString(f.Name, Bind(vm, receiver, module.path(f), f))
		}
	}
}

func (m Module[R]) path(f Function[R]) string {
	return strings.TrimSuffix("dlmp."+m.Name, ".") + "." + f.Name
}

// Bind makes a Lua function of f. Its errors start with name.
func Bind[R any](vm *VM, receiver R, name string, f Function[R]) *lua.LFunction {
	return vm.Lua().NewFunction(func(state *lua.LState) int {
		vm.Charge(state, max(f.Cost, baseCost), 0)
		args, err := vm.readArgs(state, f.Params)
		var result any
		if err == nil {
			result, err = f.Run(receiver, args)
		}
		if err != nil {
			state.RaiseError("%s: %s", name, err.Error())
		}
		if wait, ok := result.(Wait); ok {
			return vm.Wait(state, func(task *sandbox.Task) {
				around := vm.Suspended()
				wait(func(result any, err error) { around(func() { vm.resume(task, name, result, err) }) })
			})
		}
		values, several := result.(Values)
		if !several {
			return push(state, vm.Value(result))
		}
		for _, value := range vm.Values(values...) {
			state.Push(value)
		}
		return len(values)
	})
}

func (vm *VM) resume(task *sandbox.Task, name string, result any, err error) {
	thrown, isThrown := result.(Thrown)
	switch {
	case errors.Is(err, ErrDrop):
		task.Cancel()
	case err != nil:
		task.Fail(name + ": " + err.Error())
	case isThrown:
		task.Raise(thrown.Value)
	default:
		task.Resume(vm.results(result)...)
	}
}

func (vm *VM) results(result any) []lua.LValue {
	if values, ok := result.(Values); ok {
		return vm.Values(values...)
	}
	return vm.Values(result)
}

func (vm *VM) readArgs(state *lua.LState, params []Field) (Args, error) {
	count := state.GetTop()
	if len(params) == 0 || params[len(params)-1].Name != "..." {
		if count > len(params) {
			return nil, fmt.Errorf("takes at most %d arguments, and got %d", len(params), count)
		}
		count = len(params)
	}
	args := make(Args, max(count, len(params)-1))
	for i := range args {
		param := params[min(i, len(params)-1)]
		var err error
		if args[i], err = vm.readField(param, state.Get(i+1)); err != nil {
			return nil, fmt.Errorf("argument %d (%s): %w", i+1, param.Name, err)
		}
	}
	return args, nil
}

func (vm *VM) readField(field Field, value lua.LValue) (any, error) {
	if value == lua.LNil && field.Optional {
		return nil, nil
	}
	return field.Type.Read(vm, value)
}
