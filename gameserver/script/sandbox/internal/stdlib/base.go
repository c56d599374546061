package stdlib

import (
	lua "github.com/yuin/gopher-lua"

	"dlmp/gameserver/script/sandbox/internal/number"
	"dlmp/gameserver/script/sandbox/internal/tables"
	"dlmp/gameserver/script/sandbox/internal/vm"
)

var typeNames = [...]lua.LValue{
	lua.LTNil: lua.LString("nil"), lua.LTBool: lua.LString("boolean"), lua.LTNumber: lua.LString("number"),
	lua.LTString: lua.LString("string"), lua.LTFunction: lua.LString("function"), lua.LTTable: lua.LString("table"),
	lua.LTUserData: lua.LString("userdata"), lua.LTThread: lua.LString("thread"), lua.LTChannel: lua.LString("userdata"),
}

func (l *Library) baseFunctions(L *lua.LState) map[string]lua.LGFunction {
	next, nextItem := L.NewFunction(l.next), L.NewFunction(l.nextItem)
	return map[string]lua.LGFunction{
		"next":         l.next,
		"pairs":        func(L *lua.LState) int { return give(L, next, L.CheckTable(1), lua.LNil) },
		"ipairs":       func(L *lua.LState) int { return give(L, nextItem, L.CheckTable(1), lua.LNumber(0)) },
		"type":         func(L *lua.LState) int { return give(L, typeNames[L.CheckAny(1).Type()]) },
		"tostring":     func(L *lua.LState) int { return give(L, l.display(L, L.CheckAny(1))) },
		"getmetatable": func(L *lua.LState) int { return give(L, L.GetMetatable(L.CheckAny(1))) },
		"setmetatable": setMetatable,
		"tonumber":     l.toNumber,
		"select":       l.selectValues,
		"unpack":       l.unpack,
		"rawequal": func(L *lua.LState) int {
			l.meter.Spend(tables.KeyCost(L.Get(1)))
			return give(L, lua.LBool(L.RawEqual(L.CheckAny(1), L.CheckAny(2))))
		},
		"rawget": func(L *lua.LState) int {
			l.meter.Spend(tables.KeyCost(L.Get(2)))
			return give(L, tables.Get(L.CheckTable(1), L.CheckAny(2)))
		},
		"rawset": func(L *lua.LState) int {
			l.Set(L, L.CheckTable(1), L.CheckAny(2), L.CheckAny(3))
			return give(L, L.Get(1))
		},
	}
}

func (l *Library) next(L *lua.LState) int {
	entry, known := tables.Next(L.CheckTable(1), L.Get(2))
	if !known {
		L.RaiseError("invalid key to 'next'")
	}
	l.meter.Spend(2 + entry.Instructions)
	if entry.Key == lua.LNil {
		return give(L, lua.LNil)
	}
	return give(L, entry.Key, entry.Value)
}

func (l *Library) nextItem(L *lua.LState) int {
	i := l.checkInt(L, 2) + 1
	value := tables.At(L.CheckTable(1), i)
	if value == lua.LNil {
		return 0
	}
	return give(L, lua.LNumber(i), value)
}

func setMetatable(L *lua.LState) int {
	table, meta := L.CheckTable(1), L.Get(2)
	if L.GetTop() < 2 || meta != lua.LNil && meta.Type() != lua.LTTable {
		L.ArgError(2, "nil or table expected")
	}
	if L.GetMetaField(table, "__metatable") != lua.LNil {
		L.RaiseError("cannot change a protected metatable")
	}
	table.Metatable = meta
	return give(L, table)
}

// display is tostring.
func (l *Library) display(L *lua.LState, value lua.LValue) lua.LValue {
	if method := L.GetMetaField(value, "__tostring"); method != lua.LNil {
		return l.call(L, method, value)
	}
	if value.Type() == lua.LTString {
		return value
	}
	text, ok := l.Text(value)
	if !ok {
		l.spend(2 * conversionCost)
		text = value.String()
	}
	l.meter.Allocate(int64(stringBytes + len(text)))
	return lua.LString(text)
}

func (l *Library) displayText(L *lua.LState, value lua.LValue) string {
	text, ok := l.Text(l.display(L, value))
	if !ok {
		L.RaiseError("'__tostring' must return a string")
	}
	return text
}

// Line returns the arguments of the current call as print shows them.
func (l *Library) Line(L *lua.LState) string {
	out := builder{meter: l.meter}
	for i := 1; i <= L.GetTop(); i++ {
		if i > 1 {
			out.write("\t")
		}
		l.spend(2)
		out.write(l.displayText(L, L.Get(i)))
	}
	return string(out.value())
}

// call returns the first result of a function.
func (l *Library) call(L *lua.LState, fn lua.LValue, args ...lua.LValue) lua.LValue {
	l.spend(3)
	L.Push(fn)
	L.Call(give(L, args...), 1)
	result := L.Get(-1)
	L.Pop(1)
	return result
}

func (l *Library) toNumber(L *lua.LState) int {
	var (
		n  float64
		ok bool
	)
	if base := l.OptInt(L, 2, 10); base == 10 {
		n, ok = l.Number(L.CheckAny(1))
	} else {
		text := l.CheckString(L, 1)
		if base < 2 || base > 36 {
			L.ArgError(2, "base out of range")
		}
		l.spend(conversionCost + len(text)/2)
		n, ok = number.ParseBase(text, base)
	}
	if !ok {
		return give(L, lua.LNil)
	}
	return give(L, lua.LNumber(n))
}

func (l *Library) selectValues(L *lua.LState) int {
	count := L.GetTop() - 1
	if text, ok := L.Get(1).(lua.LString); ok && text == "#" {
		return give(L, lua.LNumber(count))
	}
	n := l.checkInt(L, 1)
	if n < 0 {
		n += count + 1
	}
	if n < 1 {
		L.ArgError(1, "index out of range")
	}
	return max(count-n+1, 0)
}

func (l *Library) unpack(L *lua.LState) int {
	table := L.CheckTable(1)
	first, last := l.OptInt(L, 2, 1), l.OptInt(L, 3, len(tables.Items(table)))
	count := l.makeRoom(L, last-first+1, "too many results to unpack")
	for i := range count {
		L.Push(tables.At(table, first+i))
	}
	return count
}

// makeRoom pays for a number of results, and lets the stack grow to them in one step.
func (l *Library) makeRoom(L *lua.LState, count int, tooMany string) int {
	if count > maxResults {
		L.RaiseError("%s", tooMany)
	}
	count = max(count, 0)
	l.spend(count)
	reg := vm.OpenThread(L).Reg
	reg.GrowBy = max(reg.GrowBy, count)
	return count
}
