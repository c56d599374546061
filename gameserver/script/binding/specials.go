package binding

import (
	"cmp"
	"fmt"
	"math"
	"strconv"

	lua "github.com/yuin/gopher-lua"
)

// Null is dlmp.null: an explicit nothing, for where nil would leave no trace.
type Null struct{}

// Bytes is a string marked as binary data.
type Bytes string

// Int64 is an int64, from a whole number, a 64-bit integer or a string of digits.
var Int64 = Type{Name: "integer|string|dlmp.Int64", uses: []Type{BigInteger}, Read: func(_ *VM, v lua.LValue) (any, error) { return toInt64(v) }}

// BigInteger documents the userdata that holds a whole number beyond ±2^53.
var BigInteger = Type{Name: "dlmp.Int64", Alias: "userdata", Doc: "A whole number too large for a Lua number: beyond ±2^53. " +
	"It has `tostring`, `..`, `+` and `-`, and `==`, `<` and `<=` with another of its kind. A result that fits is a plain number again."}

func toInt64(v lua.LValue) (int64, error) {
	switch v := v.(type) {
	case lua.LNumber:
		if n := float64(v); n == math.Trunc(n) && math.Abs(n) <= maxExact {
			return int64(n), nil
		}
	case lua.LString:
		n, err := strconv.ParseInt(string(v), 10, 64)
		if err != nil {
			return 0, fmt.Errorf("%.40q is not a whole number that fits in 64 bits", string(v))
		}
		return n, nil
	case *lua.LUserData:
		if n, ok := v.Value.(int64); ok {
			return n, nil
		}
	}
	return 0, mismatch("an exact whole number", v)
}

func (vm *VM) integer(n int64) lua.LValue {
	if n >= -maxExact && n <= maxExact {
		return lua.LNumber(n)
	}
	vm.Charge(nil, 0, entryBytes)
	return &lua.LUserData{Value: n, Metatable: vm.int64Meta}
}

// bytes keeps the string in a table too, where the sandbox's estimate of memory finds it.
func (vm *VM) bytes(b Bytes) lua.LValue {
	meta := vm.newTable(1, 1)
	meta.RawSetInt(1, lua.LString(b))
	meta.RawSetString("__metatable", lua.LString("bytes"))
	return &lua.LUserData{Value: b, Metatable: meta}
}

func (vm *VM) metatable(name string, methods map[string]lua.LGFunction) *lua.LTable {
	meta := vm.Lua().CreateTable(0, len(methods)+1)
	meta.RawSetString("__metatable", lua.LString(name))
	for method, fn := range methods {
		meta.RawSetString(method, vm.Lua().NewFunction(fn))
	}
	return meta
}

func push(state *lua.LState, v lua.LValue) int {
	state.Push(v)
	return 1
}

// MarkList has [VM.Data] give a list for the table even when it is empty.
func (vm *VM) MarkList(table *lua.LTable) { table.Metatable = vm.listMeta }

func (vm *VM) openSpecials() {
	vm.listMeta = vm.Lua().CreateTable(0, 0)
	vm.null = &lua.LUserData{Value: Null{}, Metatable: vm.metatable("null", map[string]lua.LGFunction{
		"__tostring": func(state *lua.LState) int { return push(state, lua.LString("null")) },
	})}

	operand := func(state *lua.LState, i int) int64 {
		n, err := toInt64(state.Get(i))
		if err != nil {
			state.RaiseError("%s", err.Error())
		}
		return n
	}
	text := func(state *lua.LState, i int) string {
		if s, ok := state.Get(i).(lua.LString); ok {
			return string(s)
		}
		return strconv.FormatInt(operand(state, i), 10)
	}
	order := func(holds func(order int) bool) lua.LGFunction {
		return func(state *lua.LState) int {
			return push(state, lua.LBool(holds(cmp.Compare(operand(state, 1), operand(state, 2)))))
		}
	}
	exact := func(state *lua.LState, result int64, fits bool) int {
		if !fits {
			state.RaiseError("the result does not fit in 64 bits")
		}
		return push(state, vm.integer(result))
	}
	vm.int64Meta = vm.metatable("int64", map[string]lua.LGFunction{
		"__tostring": func(state *lua.LState) int { return push(state, lua.LString(text(state, 1))) },
		"__concat":   func(state *lua.LState) int { return push(state, vm.Value(text(state, 1)+text(state, 2))) },
		"__eq":       order(func(order int) bool { return order == 0 }),
		"__lt":       order(func(order int) bool { return order < 0 }),
		"__le":       order(func(order int) bool { return order <= 0 }),
		"__add": func(state *lua.LState) int {
			a, b := operand(state, 1), operand(state, 2)
			return exact(state, a+b, (a+b > a) == (b > 0))
		},
		"__sub": func(state *lua.LState) int {
			a, b := operand(state, 1), operand(state, 2)
			return exact(state, a-b, (a-b < a) == (b > 0))
		},
	})
}
