package tables

import (
	"slices"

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
	} else if at := listed(t, key); at >= 0 {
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

// Cursor goes through a table that does not change meanwhile, in the order of [Next].
type Cursor struct {
	table *vm.Table
	at    int
}

// Walk returns a cursor before the first entry.
func Walk(table *lua.LTable) Cursor { return Cursor{table: vm.OpenTable(table)} }

// Next returns the next entry, if there is one.
func (c *Cursor) Next() (key, value lua.LValue, ok bool) {
	t := c.table
	for c.at < len(t.Array) {
		if c.at++; t.Array[c.at-1] != lua.LNil {
			return lua.LNumber(c.at), t.Array[c.at-1], true
		}
	}
	for _, key = range t.Keys[c.at-len(t.Array):] {
		c.at++
		if value, ok = lookup(t, key); ok {
			return key, value, true
		}
	}
	return nil, nil, false
}

// Shape returns how many keys of a table are strings. If it is known to have just the keys 1 to n, it returns
// their values too, in the table's own storage.
func Shape(table *lua.LTable) (named int, list []lua.LValue) {
	t := vm.OpenTable(table)
	if len(t.StrDict)+len(t.Dict) > 0 || slices.Contains(t.Array, lua.LNil) {
		return len(t.StrDict), nil
	}
	return 0, t.Array
}
