// Package tables reads and writes gopher-lua's tables so that their memory stays
// in proportion to their contents.
//
// The library keeps every positive whole key in an array, however sparse, and
// never forgets a deleted key. Here the array grows only at its end, any other
// whole key goes into the map until the array reaches it, and deleted keys are
// swept when a new one is added, which is when Lua lets a traversal break.
// A table with few keys has no index of them, which halves its size, so the
// library's own Next and RawSet must not be used on a table of a script.
// The package imports gopher-lua and vm.
package tables

import (
	"slices"

	lua "github.com/yuin/gopher-lua"

	"dlmp/gameserver/script/sandbox/internal/vm"
)

// Cost is what an operation took beyond one instruction.
type Cost struct {
	Instructions, Bytes int64
}

const (
	smallTable  = 8  // keys that are not worth sweeping or indexing
	largeArray  = 64 // slots from which an array is worth shrinking
	newKeyCost  = 12 // instructions
	hashedBytes = 64 // of a string key, per instruction
)

// New returns a table with room for a number of items, and its size in bytes.
func New(items int) (*lua.LTable, int64) {
	table := &lua.LTable{Metatable: lua.LNil}
	if items > 0 {
		vm.OpenTable(table).Array = make([]lua.LValue, 0, items)
	}
	return table, int64(headerBytes + items*slotBytes)
}

// KeyCost returns the instructions that hashing a key takes.
func KeyCost(key lua.LValue) int64 {
	text, _ := key.(lua.LString)
	return int64(len(text) / hashedBytes)
}

// position returns a key that is a positive whole number, or else 0.
func position(key lua.LValue) int {
	if n, ok := key.(lua.LNumber); ok && n >= 1 && n < 1<<31 && lua.LNumber(int(n)) == n {
		return int(n)
	}
	return 0
}

// Get returns table[key], without metamethods.
func Get(table *lua.LTable, key lua.LValue) lua.LValue {
	if i, items := position(key), vm.OpenTable(table).Array; i > 0 && i <= len(items) {
		return items[i-1]
	}
	return table.RawGetH(key)
}

// At is Get for a whole number.
func At(table *lua.LTable, i int) lua.LValue {
	if items := vm.OpenTable(table).Array; i > 0 && i <= len(items) {
		return items[i-1]
	}
	return table.RawGetH(lua.LNumber(i))
}

// Items returns the table's own storage for the keys from 1 to its length. It is valid until the table changes.
func Items(table *lua.LTable) []lua.LValue {
	t := vm.OpenTable(table)
	trim(t)
	return t.Array
}

// Set assigns to table[key], without metamethods. The key is neither nil nor NaN.
func Set(table *lua.LTable, key, value lua.LValue) Cost {
	t, i := vm.OpenTable(table), position(key)
	if i > 0 && i <= len(t.Array) {
		if t.Array[i-1] = value; value == lua.LNil {
			trim(t)
		}
		return Cost{}
	}
	if value == lua.LNil {
		remove(t, key)
		return Cost{Instructions: KeyCost(key)}
	}
	before, work := Size(table), KeyCost(key)
	if i == len(t.Array)+1 {
		work += thin(t)
	}
	if i == len(t.Array)+1 {
		work += extend(t, value) + absorb(t)
	} else {
		work += put(t, key, value)
	}
	return Cost{work, max(Size(table)-before, 0)}
}

// SetList stores values, nil ones too, after the first offset positions.
func SetList(table *lua.LTable, offset int, values []lua.LValue) Cost {
	t, before := vm.OpenTable(table), Size(table)
	work := int64(len(values) / 2)
	t.Array = slices.Grow(t.Array, max(offset+len(values)-len(t.Array), 0))
	for len(t.Array) < offset+len(values) {
		work += extend(t, table.RawGetH(lua.LNumber(len(t.Array)+1)))
	}
	copy(t.Array[offset:], values)
	work += absorb(t)
	return Cost{work, max(Size(table)-before, 0)}
}

// extend appends to the array, and takes that key out of the map.
func extend(t *vm.Table, value lua.LValue) (work int64) {
	t.Array = append(t.Array, value)
	if t.Dict == nil {
		return 0
	}
	key := lua.LNumber(len(t.Array))
	if at := listed(t, key); at >= 0 {
		t.Keys[at] = lua.LNil
		delete(t.K2I, key)
		remove(t, key)
	}
	return 2
}

// absorb moves into the array the keys that follow its end.
func absorb(t *vm.Table) (work int64) {
	for len(t.Dict) > 0 {
		value, found := t.Dict[lua.LNumber(len(t.Array)+1)]
		if !found {
			break
		}
		work += newKeyCost + extend(t, value)
	}
	return work
}

// trim drops the nils at the end of the array, which makes its length a border.
func trim(t *vm.Table) {
	n := len(t.Array)
	for n > 0 && t.Array[n-1] == lua.LNil {
		n--
	}
	t.Array = t.Array[:n]
	if cap(t.Array) > largeArray && n < cap(t.Array)/4 {
		t.Array = append(make([]lua.LValue, 0, 2*n), t.Array...)
	}
}

// thin moves a full array that is mostly holes, such as that of a queue, into the map instead of letting it grow.
func thin(t *vm.Table) (work int64) {
	items := t.Array
	if len(items) < largeArray || len(items) < cap(items) {
		return 0
	}
	live := 0
	for _, v := range items {
		if v != lua.LNil {
			live++
		}
	}
	if live >= len(items)/8 {
		return 0
	}
	hole := slices.Index(items, lua.LNil)
	t.Array = append([]lua.LValue{}, items[:hole]...)
	for i := hole; i < len(items); i++ {
		if items[i] != lua.LNil {
			work += put(t, lua.LNumber(i+1), items[i])
		}
	}
	return work
}

func put(t *vm.Table, key, value lua.LValue) (work int64) {
	live := len(t.StrDict) + len(t.Dict)
	if store(t, key, value); len(t.StrDict)+len(t.Dict) == live {
		return 1
	}
	if listed(t, key) < 0 {
		list(t, key)
	}
	if len(t.Keys) > 2*live+smallTable {
		work = sweep(t)
	}
	return work + newKeyCost
}

func store(t *vm.Table, key, value lua.LValue) {
	if text, ok := key.(lua.LString); ok {
		if t.StrDict == nil {
			t.StrDict = map[string]lua.LValue{}
		}
		t.StrDict[string(text)] = value
		return
	}
	if t.Dict == nil {
		t.Dict = map[lua.LValue]lua.LValue{}
	}
	if t.Array == nil {
		t.Array = []lua.LValue{} // Without one, the library's Next never gets past a whole key in the map.
	}
	t.Dict[key] = value
}

func list(t *vm.Table, key lua.LValue) {
	if t.Keys == nil {
		t.Keys = make([]lua.LValue, 0, 4)
	}
	if t.K2I == nil && (len(t.Keys) >= smallTable || KeyCost(key) > 0) { // a long key is priced for one pass over it
		t.K2I = make(map[lua.LValue]int, len(t.Keys)+1)
		for at, earlier := range t.Keys {
			if earlier != lua.LNil {
				t.K2I[earlier] = at
			}
		}
	}
	if t.K2I != nil {
		t.K2I[key] = len(t.Keys)
	}
	t.Keys = append(t.Keys, key)
}

// listed returns where a key is in the order of insertion, or -1.
func listed(t *vm.Table, key lua.LValue) int {
	if t.K2I == nil {
		return slices.Index(t.Keys, key)
	}
	if at, found := t.K2I[key]; found {
		return at
	}
	return -1
}

func lookup(t *vm.Table, key lua.LValue) (value lua.LValue, found bool) {
	if text, ok := key.(lua.LString); ok {
		value, found = t.StrDict[string(text)]
	} else {
		value, found = t.Dict[key]
	}
	return value, found
}

func remove(t *vm.Table, key lua.LValue) {
	if text, ok := key.(lua.LString); ok {
		delete(t.StrDict, string(text))
	} else {
		delete(t.Dict, key)
	}
	if len(t.StrDict)+len(t.Dict) == 0 && len(t.Keys) > smallTable {
		t.Dict, t.StrDict, t.Keys, t.K2I = nil, nil, nil, nil
	}
}

// sweep rebuilds the maps without the deleted keys, in the same order.
func sweep(t *vm.Table) (work int64) {
	old := *t
	t.Dict, t.StrDict, t.Keys, t.K2I = nil, nil, nil, nil
	for _, key := range old.Keys {
		work += 1 + KeyCost(key)
		if value, found := lookup(&old, key); found {
			store(t, key, value)
			list(t, key)
			work += newKeyCost
		}
	}
	return work
}
