package tables

import (
	lua "github.com/yuin/gopher-lua"

	"dlmp/gameserver/script/sandbox/internal/vm"
)

// What Go allocates for the parts of a table, in bytes.
const (
	headerBytes   = 96
	slotBytes     = 16
	smallMapBytes = 336 // a map of up to 8 entries
	mapEntryBytes = 56  // beyond that, at the average load
)

// Size returns the bytes of t itself, without those of its keys and values.
func Size(table *lua.LTable) int64 {
	t := vm.OpenTable(table)
	size := headerBytes + slotBytes*(cap(t.Array)+cap(t.Keys))
	if t.Keys != nil {
		// The maps of values never shrink, so they are as large as their deleted keys made them.
		size += mapBytes(len(t.Keys))
	}
	if t.K2I != nil {
		size += mapBytes(len(t.Keys))
	}
	if t.Dict != nil && t.StrDict != nil {
		size += smallMapBytes
	}
	return int64(size)
}

func mapBytes(entries int) int {
	if entries <= smallTable {
		return smallMapBytes
	}
	return entries * mapEntryBytes
}
