package tables

import (
	lua "github.com/yuin/gopher-lua"

	"dlmp/gameserver/script/sandbox/internal/vm"
)

// Entry is one step of a traversal. After the last, Key is nil.
type Entry struct {
	Key, Value lua.LValue
	// Instructions is the cost of the deleted entries that were passed.
	Instructions int64
}

// Next returns the entry after key: first those of the array, then the rest in the order of insertion. It
// reports false for a key that the table never had.
func Next(table *lua.LTable, key lua.LValue) (Entry, bool) {
	t, i := vm.OpenTable(table), position(key)
	entry, from := Entry{Key: lua.LNil, Value: lua.LNil, Instructions: KeyCost(key)}, 0
	if key == lua.LNil || i > 0 && i <= len(t.Array) {
		for holes, value := range t.Array[i:] {
			if value != lua.LNil {
				return Entry{lua.LNumber(i + holes + 1), value, int64(holes / 8)}, true
			}
		}
		entry.Instructions += int64(len(t.Array)-i) / 8
	} else if at, listed := t.K2I[key]; listed {
		from = at + 1
	} else if i == 0 { // An unlisted position was trimmed from the array during this traversal.
		return entry, len(t.StrDict)+len(t.Dict) == 0
	}
	for _, k := range t.Keys[from:] {
		entry.Instructions += 1 + KeyCost(k)
		if value, found := lookup(t, k); found {
			entry.Key, entry.Value = k, value
			break
		}
	}
	return entry, true
}
