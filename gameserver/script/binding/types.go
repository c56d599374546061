package binding

import (
	"fmt"
	"math"
	"slices"
	"strings"

	lua "github.com/yuin/gopher-lua"

	"dlmp/gameserver/script/sandbox"
	"dlmp/gameserver/spelling"
)

// Type is a Lua type: its name for LuaLS, and how an argument of it becomes a Go value.
type Type struct {
	Name string
	Read func(*VM, lua.LValue) (any, error)

	// A type whose name starts with "dlmp." is declared in the stubs: a record by its fields, any other as an alias.
	Doc    string
	Alias  string
	Fields []Field
	uses   []Type
}

func mismatch(want string, got lua.LValue) error {
	if n, ok := got.(lua.LNumber); ok {
		return fmt.Errorf("expected %s, got %v", want, float64(n))
	}
	return fmt.Errorf("expected %s, got %s", want, got.Type())
}

// The plain types, each with the Go type that it reads.
var (
	// String is a string; a number is taken as its digits.
	String = Type{Name: "string", Read: func(vm *VM, v lua.LValue) (any, error) {
		switch v := v.(type) {
		case lua.LString:
			vm.Charge(nil, int64(len(v)/8), 0)
			return string(v), nil
		case lua.LNumber:
			return sandbox.FormatNumber(v), nil
		}
		return nil, mismatch("a string", v)
	}}

	// Number is a finite float64.
	Number = Type{Name: "number", Read: func(_ *VM, v lua.LValue) (any, error) {
		if n, ok := v.(lua.LNumber); ok && !math.IsNaN(float64(n)) && !math.IsInf(float64(n), 0) {
			return float64(n), nil
		}
		return nil, mismatch("a finite number", v)
	}}

	// Boolean is a bool.
	Boolean = Type{Name: "boolean", Read: func(_ *VM, v lua.LValue) (any, error) {
		if b, ok := v.(lua.LBool); ok {
			return bool(b), nil
		}
		return nil, mismatch("true or false", v)
	}}

	// Table is the *lua.LTable itself.
	Table = Type{Name: "table", Read: func(_ *VM, v lua.LValue) (any, error) {
		if table, ok := v.(*lua.LTable); ok {
			return table, nil
		}
		return nil, mismatch("a table", v)
	}}

	// Raw is the lua.LValue itself.
	Raw = Type{Name: "any", Read: func(_ *VM, v lua.LValue) (any, error) { return v, nil }}

	// Copied is anything that [VM.Copy] takes.
	Copied = Type{Name: "any", Read: func(vm *VM, v lua.LValue) (any, error) { return vm.Copy(v) }}

	// Data is anything that [VM.Data] takes.
	Data = Type{Name: "any", Read: func(vm *VM, v lua.LValue) (any, error) { return vm.Data(v) }}

	// Object is a map[string]any, as [VM.Data] makes it.
	Object = Type{Name: "table<string, any>", Read: func(vm *VM, v lua.LValue) (any, error) { return vm.Object(v) }}
)

// Whole is a whole number from low to high, read as a T.
func Whole[T ~int64 | ~uint32](low, high T) Type {
	return Type{Name: "integer", Read: func(_ *VM, v lua.LValue) (any, error) {
		if n, ok := v.(lua.LNumber); ok && float64(n) == math.Trunc(float64(n)) && n >= lua.LNumber(low) && n <= lua.LNumber(high) {
			return T(n), nil
		}
		return nil, mismatch(fmt.Sprintf("a whole number from %d to %d", low, high), v)
	}}
}

// Between is a float64 from low to high.
func Between(low, high float64) Type {
	return Type{Name: "number", Read: func(_ *VM, v lua.LValue) (any, error) {
		if n, ok := v.(lua.LNumber); ok && float64(n) >= low && float64(n) <= high {
			return float64(n), nil
		}
		return nil, mismatch("a number from "+sandbox.FormatNumber(lua.LNumber(low))+" to "+sandbox.FormatNumber(lua.LNumber(high)), v)
	}}
}

// Callback is a *lua.LFunction with a signature such as "fun(player: dlmp.Player)", which may use other types.
func Callback(signature string, uses ...Type) Type {
	return Type{Name: signature, uses: uses, Read: func(_ *VM, v lua.LValue) (any, error) {
		if fn, ok := v.(*lua.LFunction); ok {
			return fn, nil
		}
		return nil, mismatch("a function", v)
	}}
}

// OneOf is a string from a list.
func OneOf(choices ...string) Type {
	return Type{Name: `"` + strings.Join(choices, `"|"`) + `"`, Read: func(_ *VM, v lua.LValue) (any, error) {
		if s, ok := v.(lua.LString); ok && slices.Contains(choices, string(s)) {
			return string(s), nil
		}
		return nil, fmt.Errorf("expected one of %s%s", strings.Join(choices, ", "), spelling.Suggest(v.String(), choices))
	}}
}

// List is a []any of items. A table with any key but 1 to n is an error, since that value would be lost in silence.
func List(item Type) Type {
	return Type{Name: item.Name + "[]", uses: []Type{item}, Read: func(vm *VM, v lua.LValue) (any, error) {
		table, ok := v.(*lua.LTable)
		if !ok {
			return nil, mismatch("a list", v)
		}
		var items []any
		entries := sandbox.Walk(table)
		for key, entry, ok := entries.Next(); ok; key, entry, ok = entries.Next() {
			vm.Charge(nil, valueCost, 0)
			if key != lua.LNumber(len(items)+1) {
				return nil, fmt.Errorf("expected a list, got a table with the key %.40s and no item %d", key.String(), len(items)+1)
			}
			value, err := item.Read(vm, entry)
			if err != nil {
				return nil, fmt.Errorf("item %d: %w", len(items)+1, err)
			}
			items = append(items, value)
		}
		return items, nil
	}}
}

// Record is a table with known keys, read as [Args] in the order of its fields. Any other key is an error.
func Record(name, doc string, fields ...Field) Type {
	var keys []string
	for _, field := range fields {
		keys = append(keys, field.Name)
	}
	return Type{Name: name, Doc: doc, Fields: fields, Read: func(vm *VM, v lua.LValue) (any, error) {
		table, ok := v.(*lua.LTable)
		if !ok {
			return nil, mismatch("a table", v)
		}
		entries := sandbox.Walk(table)
		for key, _, ok := entries.Next(); ok; key, _, ok = entries.Next() {
			if !slices.Contains(keys, key.String()) {
				return nil, fmt.Errorf("unknown key %q%s; the keys are %s", key.String(), spelling.Suggest(key.String(), keys), strings.Join(keys, ", "))
			}
		}
		values := make(Args, len(fields))
		for i, field := range fields {
			var err error
			if values[i], err = vm.readField(field, table.RawGetString(field.Name)); err != nil {
				return nil, fmt.Errorf("%s: %w", field.Name, err)
			}
		}
		return values, nil
	}}
}

// Named gives a type a name of its own in the stubs and the reference.
func Named(name, doc string, t Type) Type {
	t.Alias, t.Name, t.Doc = t.Name, name, doc
	return t
}
