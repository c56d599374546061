package binding

import (
	"fmt"
	"reflect"
	"slices"

	lua "github.com/yuin/gopher-lua"

	"dlmp/gameserver/script/sandbox"
)

// What a new table and each of its entries take, in bytes. They only tell the sandbox when to measure again.
const tableBytes, entryBytes = 128, 64

// Values converts each value with [VM.Value].
func (vm *VM) Values(values ...any) []lua.LValue {
	converted := make([]lua.LValue, len(values))
	for i, value := range values {
		converted[i] = vm.Value(value)
	}
	return converted
}

// Value makes a Lua value of what [VM.Copy], [VM.Data], JSON, TOML or SQL gave, of any integer, or of a slice of those.
// A whole number too large for a Lua number becomes a 64-bit integer.
func (vm *VM) Value(value any) lua.LValue {
	switch v := value.(type) {
	case nil:
		return lua.LNil
	case lua.LValue:
		return v
	case bool:
		return lua.LBool(v)
	case float64:
		return lua.LNumber(v)
	case int64:
		return vm.integer(v)
	case string:
		vm.Charge(nil, 0, int64(len(v)))
		return lua.LString(v)
	case []byte:
		return vm.Value(string(v))
	case Bytes:
		return vm.bytes(v)
	case Null:
		return vm.null
	case Pairs:
		table := vm.newTable(0, len(v))
		for _, pair := range v {
			sandbox.RawSet(table, vm.Value(pair[0]), vm.Value(pair[1]))
		}
		return table
	case map[string]any:
		table := vm.newTable(0, len(v))
		keys := make([]string, 0, 8)
		for key := range v {
			keys = append(keys, key)
		}
		slices.Sort(keys) // so that pairs gives the same order every time
		for _, key := range keys {
			sandbox.RawSet(table, lua.LString(key), vm.Value(v[key]))
		}
		return table
	}
	return vm.reflected(reflect.ValueOf(value))
}

func (vm *VM) reflected(v reflect.Value) lua.LValue {
	switch {
	case v.CanInt():
		return vm.integer(v.Int())
	case v.CanUint():
		return lua.LNumber(v.Uint())
	case v.Kind() == reflect.Slice:
		table := vm.newTable(v.Len(), 0)
		if v.Len() == 0 {
			vm.MarkList(table)
		}
		for i := range v.Len() {
			sandbox.RawSet(table, lua.LNumber(i+1), vm.Value(v.Index(i).Interface()))
		}
		return table
	}
	return lua.LString(fmt.Sprint(v.Interface())) // such as a date in a setting
}

func (vm *VM) newTable(items, keys int) *lua.LTable {
	vm.Charge(nil, int64((items+keys)*valueCost), int64(tableBytes+(items+keys)*entryBytes))
	return vm.Lua().CreateTable(items, keys)
}
