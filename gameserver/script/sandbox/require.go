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

func (m *modules) require(ls *lua.LState) int {
	name := m.state.library.CheckString(ls, 1)
	m.state.spend(int64(len(name) / 8))
	if m.loaded.RawGetString(name) == lua.LNil {
		m.state.library.Set(ls, m.loaded, lua.LString(name), m.load(ls, name))
	}
	ls.Push(m.loaded.RawGetString(name))
	return 1
}

func (m *modules) load(ls *lua.LState, name string) lua.LValue {
	if at := slices.Index(m.loading, name); at >= 0 {
		ls.RaiseError("modules require each other: %s -> %s", strings.Join(m.loading[at:], " -> "), name)
	}
	m.state.spend(requireCost)
	chunk, err := m.find(name)
	if err != nil {
		ls.RaiseError("cannot require '%s': %v", name, err)
	}
	m.loading = append(m.loading, name)
	defer func() { m.loading = m.loading[:len(m.loading)-1] }()
	ls.Push(m.state.Function(chunk))
	ls.Push(lua.LString(name))
	ls.Call(1, 1)
	if result := ls.Get(-1); result != lua.LNil {
		return result
	}
	return lua.LTrue
}
