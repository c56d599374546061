package binding

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	lua "github.com/yuin/gopher-lua"

	"dlmp/gameserver/script/sandbox"
)

// What may leave a Lua state in one value.
const (
	maxDepth  = 64
	maxValues = 200_000
	maxBytes  = 16 << 20

	valueCost = 4 // instructions for each value copied, either way
)

// maxExact is the largest whole number below which a Lua number holds every one.
const maxExact = 1<<53 - 1

// Pairs is a table that is not a list, in the order of its keys.
type Pairs [][2]any

// Copy takes a value out of the state, for [VM.Value] to rebuild in any other. It returns nil, bool, int64, float64,
// string, [Bytes], [Null], []any or [Pairs]. Functions, coroutines and cycles are errors; metatables stay behind.
func (vm *VM) Copy(v lua.LValue) (any, error) { return (&copier{vm: vm}).run(v) }

// Data is like Copy, for templates and JSON: a table that is not a list is a map[string]any, and so is an empty one
// that is not marked as a list, bytes are a string and dlmp.null is nil.
func (vm *VM) Data(v lua.LValue) (any, error) { return (&copier{vm: vm, plain: true}).run(v) }

// Object is like Data for a table with named keys.
func (vm *VM) Object(v lua.LValue) (map[string]any, error) {
	data, err := vm.Data(v)
	object, ok := data.(map[string]any)
	if list, isList := data.([]any); isList && len(list) == 0 {
		return map[string]any{}, nil
	} else if isList {
		return nil, errors.New("expected a table with named keys, got a list")
	}
	if err == nil && !ok {
		err = mismatch("a table", v)
	}
	return object, err
}

type copier struct {
	vm            *VM
	plain         bool
	open          []*lua.LTable // the tables being copied, outermost first
	path          []lua.LValue  // after an error, the keys that lead to it, innermost first
	values, bytes int
}

func (c *copier) run(v lua.LValue) (any, error) {
	c.open = c.vm.copying[:0]
	out, err := c.value(v)
	c.vm.Charge(nil, int64(c.values*valueCost+c.bytes/64), 0)
	if err == nil || len(c.path) == 0 {
		return out, err
	}
	var where strings.Builder
	for _, key := range slices.Backward(c.path[max(0, len(c.path)-8):]) {
		if key.Type() == lua.LTString {
			where.WriteString("." + key.String())
		} else {
			where.WriteString("[" + key.String() + "]")
		}
	}
	return nil, fmt.Errorf("at %s: %w", strings.TrimPrefix(where.String(), "."), err)
}

func (c *copier) value(v lua.LValue) (any, error) {
	if c.values++; c.values > maxValues {
		return nil, fmt.Errorf("there are more than %d values to copy", maxValues)
	}
	switch v := v.(type) {
	case *lua.LNilType:
		return nil, nil
	case lua.LBool:
		return bool(v), nil
	case lua.LNumber:
		if n := float64(v); n == math.Trunc(n) && math.Abs(n) <= maxExact {
			return int64(n), nil
		}
		return float64(v), nil
	case lua.LString:
		return string(v), c.count(len(v))
	case *lua.LTable:
		return c.table(v)
	case *lua.LUserData:
		return c.special(v)
	case *lua.LFunction:
		return nil, errors.New("a function cannot be copied")
	}
	return nil, errors.New("a coroutine cannot be copied")
}

func (c *copier) count(bytes int) error {
	if c.bytes += bytes; c.bytes > maxBytes {
		return fmt.Errorf("there is more than %d MiB of text to copy", maxBytes>>20)
	}
	return nil
}

func (c *copier) special(v *lua.LUserData) (any, error) {
	switch value := v.Value.(type) {
	case int64:
		return value, nil
	case Bytes:
		if c.plain {
			return string(value), c.count(len(value))
		}
		return value, c.count(len(value))
	case Null:
		if c.plain {
			return nil, nil
		}
		return value, nil
	}
	return nil, errors.New("this userdata cannot be copied")
}

func (c *copier) table(table *lua.LTable) (any, error) {
	if slices.Contains(c.open, table) {
		return nil, errors.New("a table that contains itself cannot be copied")
	}
	if len(c.open) >= maxDepth {
		return nil, fmt.Errorf("tables are nested more than %d deep", maxDepth)
	}
	c.open = append(c.open, table)
	defer func() { c.open = slices.Delete(c.open, len(c.open)-1, len(c.open)) }()

	switch named, items := sandbox.Shape(table); {
	case len(items) > 0:
		return c.list(items)
	case named > 0 && c.plain:
		return c.object(table, named)
	}
	return c.anyTable(table)
}

func (c *copier) list(items []lua.LValue) (any, error) {
	list := make([]any, min(len(items), maxValues)) // a longer one fails before the end
	for i, item := range items {
		value, err := c.value(item)
		if err != nil {
			c.path = append(c.path, lua.LNumber(i+1))
			return nil, err
		}
		list[i] = value
	}
	return list, nil
}

func (c *copier) object(table *lua.LTable, size int) (any, error) {
	object, entries := make(map[string]any, min(size, maxValues)), sandbox.Walk(table)
	for key, item, ok := entries.Next(); ok; key, item, ok = entries.Next() {
		name, err := c.name(key)
		if err != nil {
			return nil, err
		}
		if object[name], err = c.value(item); err != nil {
			c.path = append(c.path, key)
			return nil, err
		}
	}
	return object, nil
}

func (c *copier) name(key lua.LValue) (string, error) {
	if text, ok := key.(lua.LString); ok {
		return string(text), c.count(len(text))
	}
	copied, err := c.key(key)
	return keyText(copied), err
}

// anyTable copies a table whose keys must all be seen to know what it is.
func (c *copier) anyTable(table *lua.LTable) (any, error) {
	var pairs Pairs
	entries := sandbox.Walk(table)
	for key, item, ok := entries.Next(); ok; key, item, ok = entries.Next() {
		var pair [2]any
		var err error
		if pair[0], err = c.key(key); err != nil {
			return nil, err
		}
		if pair[1], err = c.value(item); err != nil {
			c.path = append(c.path, key)
			return nil, err
		}
		pairs = append(pairs, pair)
	}
	if list := pairs.list(); list != nil {
		return list, nil
	}
	if len(pairs) == 0 && table.Metatable == c.vm.listMeta {
		return []any{}, nil
	}
	if !c.plain {
		return pairs, nil
	}
	object := make(map[string]any, len(pairs))
	for _, pair := range pairs {
		object[keyText(pair[0])] = pair[1]
	}
	return object, nil
}

func (c *copier) key(key lua.LValue) (any, error) {
	switch key.(type) {
	case lua.LString, lua.LNumber, lua.LBool:
		c.values-- // a pair counts once
		return c.value(key)
	}
	return nil, fmt.Errorf("a table with a %s as a key cannot be copied", key.Type())
}

func keyText(key any) string {
	switch key := key.(type) {
	case string:
		return key
	case int64:
		return strconv.FormatInt(key, 10)
	}
	return fmt.Sprint(key)
}

// list returns the values when the keys are 1 to n, and otherwise nil.
func (p Pairs) list() []any {
	if len(p) == 0 || slices.ContainsFunc(p, func(pair [2]any) bool {
		index, _ := pair[0].(int64)
		return index < 1 || index > int64(len(p))
	}) {
		return nil
	}
	list := make([]any, len(p))
	for _, pair := range p {
		index, _ := pair[0].(int64)
		list[index-1] = pair[1]
	}
	return list
}
