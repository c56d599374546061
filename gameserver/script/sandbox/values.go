package sandbox

import (
	lua "github.com/yuin/gopher-lua"

	"dlmp/gameserver/script/sandbox/internal/number"
	"dlmp/gameserver/script/sandbox/internal/tables"
)

// RawSet assigns to table[key], without metamethods, and returns the bytes by which the table grew. The key is
// neither nil nor NaN. Use it for every number that a script or a player chose, since LTable.RawSet and RawSetInt
// allocate a slot for each whole number below the key, and for every table that a script or RawSet has written to,
// since LTable's setters need an index that those may lack.
func RawSet(table *lua.LTable, key, value lua.LValue) (bytes int64) {
	return tables.Set(table, key, value).Bytes
}

// Walk returns a cursor over a table's entries, in the order of pairs. It takes the place of LTable.Next, which
// needs the same index, and of LTable.RawGet, which misses a whole key beyond the table's length.
func Walk(table *lua.LTable) tables.Cursor { return tables.Walk(table) }

// Shape returns how many keys of a table are strings and, for most tables with just the keys 1 to n, their values.
// Those are valid until the table changes.
func Shape(table *lua.LTable) (named int, list []lua.LValue) { return tables.Shape(table) }

// FormatNumber writes a number as tostring does. LNumber.String does not.
func FormatNumber(n lua.LNumber) string { return number.Format(float64(n)) }
