package sandbox

import (
	"strings"

	lua "github.com/yuin/gopher-lua"

	"dlmp/gameserver/script/sandbox/internal/stdlib"
	"dlmp/gameserver/script/sandbox/internal/vm"
)

const (
	// What loadstring pays for each byte of source.
	compileCost  = 20
	compileBytes = 32
	// measuredBytes is how much of a state collectgarbage walks for one instruction.
	measuredBytes = 16
	// printCost is the price in instructions of handing a line to the host, besides one per 4 bytes.
	printCost = 200
)

// meter lets the standard library charge the run in progress.
type meter struct{ state *State }

func (m meter) Spend(instructions int64) { m.state.spend(instructions) }
func (m meter) Allocate(bytes int64)     { m.state.allocate(bytes) }

// openGlobals installs the standard library, and the functions that need the threads of s.
func (s *State) openGlobals(options Options) {
	ls := s.main
	s.library = stdlib.Open(ls, meter{s}, options.Seed)
	s.pcall, s.xpcall = ls.NewFunction(s.basePcall), ls.NewFunction(s.baseXpcall)
	ls.SetGlobal("pcall", s.pcall)
	ls.SetGlobal("xpcall", s.xpcall)
	ls.SetGlobal("coroutine", stdlib.Module(ls, s.coroutineLibrary()))
	ls.Register("error", s.baseError)
	ls.Register("assert", s.baseAssert)
	ls.Register("loadstring", s.baseLoadstring)
	ls.Register("collectgarbage", s.baseCollectgarbage)
	ls.Register("print", func(ls *lua.LState) int {
		line := s.library.Line(ls)
		s.spend(int64(printCost + len(line)/4))
		if options.Print != nil {
			options.Print(line)
		}
		return 0
	})
	if options.Module != nil {
		modules := &modules{state: s, find: options.Module, loaded: ls.CreateTable(0, 0)}
		ls.Register("require", modules.require)
		s.Hold(modules.loaded)
	}
}

// refuseToRun replaces the interpreter of State.Lua, which has no budget and would skip what vm.Link hides.
func refuseToRun(ls *lua.LState, _ *vm.Frame) {
	inside := vm.OpenThread(ls)
	vm.OpenCallStack(ls).SetSp(0)
	inside.CurrentFrame = nil
	inside.Reg.Truncate(0)
	panic("sandbox: State.Lua() cannot run code; use Call, Start or the LState that a Go function is given")
}

func (s *State) baseError(ls *lua.LState) int {
	problem, level := ls.Get(1), s.library.OptInt(ls, 2, 1)
	if text, ok := s.library.Text(problem); ok && level > 0 {
		s.allocate(int64(len(text)))
		s.spend(int64(min(level, maxDepth) / 4))
		problem = lua.LString(s.running.position(level) + text)
	}
	throw(problem)
	return 0
}

func (s *State) baseAssert(ls *lua.LState) int {
	if lua.LVAsBool(ls.CheckAny(1)) {
		return ls.GetTop()
	}
	if ls.Get(2) == lua.LNil {
		s.running.raise("assertion failed!")
	}
	if text, ok := s.library.Text(ls.Get(2)); ok {
		s.allocate(int64(len(text)))
		throw(lua.LString(s.running.position(1) + text))
	}
	throw(ls.Get(2))
	return 0
}

func (s *State) baseLoadstring(ls *lua.LState) int {
	source, name := s.library.CheckString(ls, 1), "[string]"
	if ls.Get(2) != lua.LNil {
		name = strings.TrimLeft(s.library.CheckString(ls, 2), "=@")
		name = strings.Clone(name[:min(len(name), 60)])
	}
	s.Charge(ls, 200+compileCost*int64(len(source)), compileBytes*int64(len(source)))
	chunk, err := Compile(name, []byte(source))
	if err != nil {
		ls.Push(lua.LNil)
		ls.Push(lua.LString(err.Error()))
		return 2
	}
	ls.Push(s.Function(chunk))
	return 1
}

// baseCollectgarbage works on the estimate of s alone. Go's collector runs by itself.
func (s *State) baseCollectgarbage(ls *lua.LState) int {
	result := 0.0
	switch ls.OptString(1, "collect") {
	case "collect":
		s.spend(min(s.memory.live/measuredBytes, s.limits.Instructions/2))
		s.measure()
	case "count":
		result = float64(s.memory.live+s.memory.allocated) / 1024
	default:
		ls.ArgError(1, `the options are "collect" and "count"`)
	}
	ls.Push(lua.LNumber(result))
	return 1
}
