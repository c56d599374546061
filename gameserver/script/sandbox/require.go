package sandbox

import (
	"slices"
	"strings"

	lua "github.com/yuin/gopher-lua"
)

// requireCost is the price in instructions of asking the host for a module.
const requireCost = 2000

// modules backs require. A module cannot wait or yield while it loads, so loads nest and never interleave.
type modules struct {
	state   *State
	find    func(name string) (*Chunk, error)
	loaded  *lua.LTable
	loading []string
}

func (m *modules) require(L *lua.LState) int {
	name := m.state.library.CheckString(L, 1)
	m.state.spend(int64(len(name) / 8))
	if m.loaded.RawGetString(name) == lua.LNil {
		m.state.library.Set(L, m.loaded, lua.LString(name), m.load(L, name))
	}
	L.Push(m.loaded.RawGetString(name))
	return 1
}

func (m *modules) load(L *lua.LState, name string) lua.LValue {
	if at := slices.Index(m.loading, name); at >= 0 {
		L.RaiseError("modules require each other: %s -> %s", strings.Join(m.loading[at:], " -> "), name)
	}
	m.state.spend(requireCost)
	chunk, err := m.find(name)
	if err != nil {
		L.RaiseError("cannot require '%s': %v", name, err)
	}
	m.loading = append(m.loading, name)
	defer func() { m.loading = m.loading[:len(m.loading)-1] }()
	L.Push(m.state.Function(chunk))
	L.Push(lua.LString(name))
	L.Call(1, 1)
	if result := L.Get(-1); result != lua.LNil {
		return result
	}
	return lua.LTrue
}
