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
	// printCost is the price in instructions of handing a line to the host, besides one per 4 bytes.
	printCost = 200
)

// meter lets the standard library charge the run in progress.
type meter struct{ state *State }

func (m meter) Spend(instructions int64) { m.state.spend(instructions) }
func (m meter) Allocate(bytes int64)     { m.state.allocate(bytes) }

// openGlobals installs the standard library, and the functions that need the threads of s.
func (s *State) openGlobals(options Options) {
	L := s.main
	s.library = stdlib.Open(L, meter{s}, options.Seed)
	s.pcall, s.xpcall = L.NewFunction(s.basePcall), L.NewFunction(s.baseXpcall)
	L.SetGlobal("pcall", s.pcall)
	L.SetGlobal("xpcall", s.xpcall)
	L.SetGlobal("coroutine", stdlib.Module(L, s.coroutineLibrary()))
	L.Register("error", s.baseError)
	L.Register("assert", s.baseAssert)
	L.Register("loadstring", s.baseLoadstring)
	L.Register("collectgarbage", s.baseCollectgarbage)
	L.Register("print", func(L *lua.LState) int {
		line := s.library.Line(L)
		s.spend(int64(printCost + len(line)/4))
		if options.Print != nil {
			options.Print(line)
		}
		return 0
	})
	if options.Module != nil {
		modules := &modules{state: s, find: options.Module, loaded: L.CreateTable(0, 0)}
		L.Register("require", modules.require)
		s.Hold(modules.loaded)
	}
}

// refuseToRun replaces the interpreter of State.Lua, which has no budget and would skip what vm.Link hides.
func refuseToRun(L *lua.LState, _ *vm.Frame) {
	inside := vm.OpenThread(L)
	vm.OpenCallStack(L).SetSp(0)
	inside.CurrentFrame = nil
	inside.Reg.Truncate(0)
	panic("sandbox: State.Lua() cannot run code; use Call, Start or the LState that a Go function is given")
}

func (s *State) baseError(L *lua.LState) int {
	problem, level := L.Get(1), s.library.OptInt(L, 2, 1)
	if text, ok := s.library.Text(problem); ok && level > 0 {
		s.allocate(int64(len(text)))
		s.spend(int64(min(level, maxDepth) / 4))
		problem = lua.LString(s.running.position(level) + text)
	}
	throw(problem)
	return 0
}

func (s *State) baseAssert(L *lua.LState) int {
	if lua.LVAsBool(L.CheckAny(1)) {
		return L.GetTop()
	}
	if L.Get(2) == lua.LNil {
		s.running.raise("assertion failed!")
	}
	if text, ok := s.library.Text(L.Get(2)); ok {
		s.allocate(int64(len(text)))
		throw(lua.LString(s.running.position(1) + text))
	}
	throw(L.Get(2))
	return 0
}

func (s *State) baseLoadstring(L *lua.LState) int {
	source, name := s.library.CheckString(L, 1), "[string]"
	if L.Get(2) != lua.LNil {
		name = strings.TrimLeft(s.library.CheckString(L, 2), "=@")
		name = strings.Clone(name[:min(len(name), 60)])
	}
	s.Charge(L, 200+compileCost*int64(len(source)), compileBytes*int64(len(source)))
	chunk, err := Compile(name, []byte(source))
	if err != nil {
		L.Push(lua.LNil)
		L.Push(lua.LString(err.Error()))
		return 2
	}
	L.Push(s.Function(chunk))
	return 1
}

// baseCollectgarbage works on the estimate of s alone. Go's collector runs by itself.
func (s *State) baseCollectgarbage(L *lua.LState) int {
	result := 0.0
	switch L.OptString(1, "collect") {
	case "collect":
		s.measure()
		s.spend(s.memory.live / bytesPerCharge)
	case "count":
		result = float64(s.memory.live+s.memory.allocated) / 1024
	default:
		L.ArgError(1, `the options are "collect" and "count"`)
	}
	L.Push(lua.LNumber(result))
	return 1
}
