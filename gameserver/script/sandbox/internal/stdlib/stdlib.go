// Package stdlib is the part of Lua 5.1's standard library that needs no threads:
// most of the base functions, string, table and math. Every function pays a Meter
// for its work, and for a large result before it builds it. The package imports
// gopher-lua, number, pattern, tables and vm.
package stdlib

import (
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"strings"

	lua "github.com/yuin/gopher-lua"

	"dlmp/gameserver/script/sandbox/internal/number"
	"dlmp/gameserver/script/sandbox/internal/tables"
)

const (
	// maxResults bounds unpack and string.byte.
	maxResults = 1 << 16
	// stringBytes is the size of a string besides its text.
	stringBytes = 24
	// conversionCost is the price in instructions of turning a number into text or back.
	conversionCost = 6
)

// Meter is the budget of the running script. Neither method returns if it is overrun.
type Meter interface {
	Spend(instructions int64)
	Allocate(bytes int64)
}

// Library is the standard library of one Lua state.
type Library struct {
	meter  Meter
	source *rand.PCG
	random *rand.Rand
}

// Open sets the globals of ls.
func Open(ls *lua.LState, meter Meter, seed uint64) *Library {
	source := rand.NewPCG(seed, 0)
	l := &Library{meter: meter, source: source, random: rand.New(source)}
	fill(ls, ls.G.Global, l.baseFunctions(ls))
	ls.SetGlobal("_G", ls.G.Global)
	ls.SetGlobal("_VERSION", lua.LString("Lua 5.1"))
	ls.SetGlobal("table", Module(ls, l.tableFunctions()))

	mathModule := Module(ls, l.mathFunctions())
	mathModule.RawSetString("huge", lua.LNumber(math.Inf(1)))
	mathModule.RawSetString("pi", lua.LNumber(math.Pi))
	ls.SetGlobal("math", mathModule)

	stringModule, stringMeta := Module(ls, l.stringFunctions()), ls.CreateTable(0, 1)
	stringMeta.RawSetString("__index", stringModule)
	ls.SetMetatable(lua.LString(""), stringMeta)
	ls.SetGlobal("string", stringModule)
	return l
}

// Module returns a table of functions, which pairs visits in the order of their names.
func Module(ls *lua.LState, functions map[string]lua.LGFunction) *lua.LTable {
	return fill(ls, ls.CreateTable(0, len(functions)), functions)
}

func fill(ls *lua.LState, table *lua.LTable, functions map[string]lua.LGFunction) *lua.LTable {
	for _, name := range slices.Sorted(maps.Keys(functions)) {
		table.RawSetString(name, ls.NewFunction(functions[name]))
	}
	return table
}

func (l *Library) spend(instructions int) { l.meter.Spend(int64(instructions)) }

// Number converts a number or a numeral.
func (l *Library) Number(value lua.LValue) (float64, bool) {
	switch v := value.(type) {
	case lua.LNumber:
		return float64(v), true
	case lua.LString:
		l.spend(conversionCost + len(v)/2)
		return number.Parse(string(v))
	}
	return 0, false
}

// Text converts a string or a number.
func (l *Library) Text(value lua.LValue) (string, bool) {
	switch v := value.(type) {
	case lua.LString:
		return string(v), true
	case lua.LNumber:
		l.spend(conversionCost)
		return number.Format(float64(v)), true
	}
	return "", false
}

// Set is rawset.
func (l *Library) Set(ls *lua.LState, table *lua.LTable, key, value lua.LValue) {
	if n, ok := key.(lua.LNumber); ok && math.IsNaN(float64(n)) {
		ls.RaiseError("table index is NaN")
	} else if key == lua.LNil {
		ls.RaiseError("table index is nil")
	}
	if cost := tables.Set(table, key, value); cost != (tables.Cost{}) {
		l.meter.Allocate(cost.Bytes)
		l.meter.Spend(cost.Instructions)
	}
}

// CheckString returns an argument that is a string or a number.
func (l *Library) CheckString(ls *lua.LState, n int) string {
	text, ok := l.Text(ls.Get(n))
	if !ok {
		ls.TypeError(n, lua.LTString)
	}
	return text
}

func (l *Library) checkNumber(ls *lua.LState, n int) float64 {
	value, ok := l.Number(ls.Get(n))
	if !ok {
		ls.TypeError(n, lua.LTNumber)
	}
	return value
}

// checkInt truncates an argument, and clamps it far enough inside int that sums cannot overflow.
func (l *Library) checkInt(ls *lua.LState, n int) int {
	const bound = min(1<<53, math.MaxInt>>2)
	value := l.checkNumber(ls, n)
	if math.IsNaN(value) {
		return 0
	}
	return int(max(-bound, min(value, bound)))
}

// OptInt returns an optional whole argument.
func (l *Library) OptInt(ls *lua.LState, n, fallback int) int {
	if ls.Get(n) == lua.LNil {
		return fallback
	}
	return l.checkInt(ls, n)
}

// copyOf returns a part of a string as a value that does not keep the whole alive.
func (l *Library) copyOf(text string) lua.LValue {
	l.meter.Allocate(int64(stringBytes + len(text)))
	l.spend(2)
	return lua.LString(strings.Clone(text))
}

// builder builds a string, and pays for its buffer before it grows.
type builder struct {
	meter Meter
	text  strings.Builder
}

func (b *builder) write(text string) {
	if len(text) > b.text.Cap()-b.text.Len() {
		b.meter.Allocate(int64(stringBytes + b.text.Cap() + len(text)))
		b.text.Grow(len(text))
	}
	b.text.WriteString(text)
}

// value returns the string, without much spare capacity, which the memory estimate could not see.
func (b *builder) value() lua.LString {
	if spare := b.text.Cap() - b.text.Len(); spare > 16+b.text.Len()/8 {
		return lua.LString(strings.Clone(b.text.String()))
	}
	return lua.LString(b.text.String())
}

func give(ls *lua.LState, values ...lua.LValue) int {
	for _, v := range values {
		ls.Push(v)
	}
	return len(values)
}
