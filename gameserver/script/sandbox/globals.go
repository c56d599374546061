package sandbox

import (
	"bytes"
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"

	lua "github.com/yuin/gopher-lua"
	"github.com/yuin/gopher-lua/parse"

	"dlmp/gameserver/script/sandbox/internal/vm"
)

// Chunk is compiled source. It is immutable, so any number of States may share it.
type Chunk struct{ proto *lua.FunctionProto }

// Compile compiles source.
func Compile(name string, source []byte) (*Chunk, error) {
	tree, err := parse.Parse(bytes.NewReader(source), name)
	if pe, ok := errors.AsType[*parse.Error](err); ok {
		return nil, &Error{Message: fmt.Sprintf("%s:%d: %s near '%s'", name, max(pe.Pos.Line, 1), pe.Message, pe.Token)}
	}
	proto, err := lua.Compile(tree, name)
	if err != nil {
		return nil, &Error{Message: name + ":1: " + err.Error()}
	}
	return &Chunk{proto}, nil
}

func (t *thread) Done() <-chan struct{} { t.state.checkAbort(); t.state.spend(1); return nil }
func (t *thread) onError(*lua.LState)   { throw(t.vm.Reg.Array[t.vm.Reg.Top-1]) }
func (t *thread) openUpvalues() int64   { return 0 }
func calledAs(*vm.Frame) string         { return "?" }

func (s *State) openGlobals(o Options) {
	L := s.main
	for _, open := range []lua.LGFunction{lua.OpenBase, lua.OpenString, lua.OpenTable, lua.OpenMath} {
		open(L)
	}
	L.SetTop(0)
	for _, name := range strings.Fields("dofile loadfile load loadstring setfenv getfenv newproxy module require collectgarbage _printregs") {
		L.SetGlobal(name, lua.LNil)
	}
	s.pcall, s.xpcall = L.NewFunction(s.basePcall), L.NewFunction(s.baseXpcall)
	L.SetGlobal("pcall", s.pcall)
	L.SetGlobal("xpcall", s.xpcall)
	L.SetGlobal("coroutine", L.SetFuncs(L.NewTable(), s.coroutineLibrary()))
	random := rand.New(rand.NewPCG(o.Seed, 0))
	L.SetField(L.GetGlobal("math"), "random", L.NewFunction(func(L *lua.LState) int {
		r := random.Float64()
		switch L.GetTop() {
		case 1:
			r = float64(1 + random.IntN(L.CheckInt(1)))
		case 2:
			r = float64(L.CheckInt(1) + random.IntN(L.CheckInt(2)-L.CheckInt(1)+1))
		}
		L.Push(lua.LNumber(r))
		return 1
	}))
	L.Register("print", func(L *lua.LState) int {
		var parts []string
		for i := 1; i <= L.GetTop(); i++ {
			parts = append(parts, L.ToStringMeta(L.Get(i)).String())
		}
		if o.Print != nil {
			o.Print(strings.Join(parts, "\t"))
		}
		return 0
	})
	loaded := L.G.Registry
	if o.Module != nil {
		L.Register("require", func(L *lua.LState) int {
			name := L.CheckString(1)
			if loaded.RawGetString(name) == lua.LNil {
				c, err := o.Module(name)
				if err != nil {
					L.RaiseError("%v", err)
				}
				L.Push(s.Function(c))
				L.Call(0, 1)
				loaded.RawSetString(name, L.Get(-1))
			}
			L.Push(loaded.RawGetString(name))
			return 1
		})
	}
}
