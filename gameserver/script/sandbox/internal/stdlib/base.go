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

func (l *Library) baseFunctions(ls *lua.LState) map[string]lua.LGFunction {
	next, nextItem := ls.NewFunction(l.next), ls.NewFunction(l.nextItem)
	return map[string]lua.LGFunction{
		"next":         l.next,
		"pairs":        func(ls *lua.LState) int { return give(ls, next, ls.CheckTable(1), lua.LNil) },
		"ipairs":       func(ls *lua.LState) int { return give(ls, nextItem, ls.CheckTable(1), lua.LNumber(0)) },
		"type":         func(ls *lua.LState) int { return give(ls, typeNames[ls.CheckAny(1).Type()]) },
		"tostring":     func(ls *lua.LState) int { return give(ls, l.display(ls, ls.CheckAny(1))) },
		"getmetatable": func(ls *lua.LState) int { return give(ls, ls.GetMetatable(ls.CheckAny(1))) },
		"setmetatable": setMetatable,
		"tonumber":     l.toNumber,
		"select":       l.selectValues,
		"unpack":       l.unpack,
		"rawequal": func(ls *lua.LState) int {
			l.meter.Spend(tables.KeyCost(ls.Get(1)))
			return give(ls, lua.LBool(ls.RawEqual(ls.CheckAny(1), ls.CheckAny(2))))
		},
		"rawget": func(ls *lua.LState) int {
			l.meter.Spend(tables.KeyCost(ls.Get(2)))
			return give(ls, tables.Get(ls.CheckTable(1), ls.CheckAny(2)))
		},
		"rawset": func(ls *lua.LState) int {
			l.Set(ls, ls.CheckTable(1), ls.CheckAny(2), ls.CheckAny(3))
			return give(ls, ls.Get(1))
		},
	}
}

func (l *Library) next(ls *lua.LState) int {
	entry, known := tables.Next(ls.CheckTable(1), ls.Get(2))
	if !known {
		ls.RaiseError("invalid key to 'next'")
	}
	l.meter.Spend(5 + entry.Instructions)
	if entry.Key == lua.LNil {
		return give(ls, lua.LNil)
	}
	return give(ls, entry.Key, entry.Value)
}

func (l *Library) nextItem(ls *lua.LState) int {
	l.spend(2)
	i := l.checkInt(ls, 2) + 1
	value := tables.At(ls.CheckTable(1), i)
	if value == lua.LNil {
		return 0
	}
	return give(ls, lua.LNumber(i), value)
}

func setMetatable(ls *lua.LState) int {
	table, meta := ls.CheckTable(1), ls.Get(2)
	if ls.GetTop() < 2 || meta != lua.LNil && meta.Type() != lua.LTTable {
		ls.ArgError(2, "nil or table expected")
	}
	if ls.GetMetaField(table, "__metatable") != lua.LNil {
		ls.RaiseError("cannot change a protected metatable")
	}
	table.Metatable = meta
	return give(ls, table)
}

// display is tostring.
func (l *Library) display(ls *lua.LState, value lua.LValue) lua.LValue {
	if method := ls.GetMetaField(value, "__tostring"); method != lua.LNil {
		return l.call(ls, method, value)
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

func (l *Library) displayText(ls *lua.LState, value lua.LValue) string {
	text, ok := l.Text(l.display(ls, value))
	if !ok {
		ls.RaiseError("'__tostring' must return a string")
	}
	return text
}

// Line returns the arguments of the current call as print shows them.
func (l *Library) Line(ls *lua.LState) string {
	out := builder{meter: l.meter}
	for i := 1; i <= ls.GetTop(); i++ {
		if i > 1 {
			out.write("\t")
		}
		l.spend(2)
		out.write(l.displayText(ls, ls.Get(i)))
	}
	return string(out.value())
}

// call returns the first result of a function.
func (l *Library) call(ls *lua.LState, fn lua.LValue, args ...lua.LValue) lua.LValue {
	l.spend(3)
	ls.Push(fn)
	ls.Call(give(ls, args...), 1)
	result := ls.Get(-1)
	ls.Pop(1)
	return result
}

func (l *Library) toNumber(ls *lua.LState) int {
	var (
		n  float64
		ok bool
	)
	if base := l.OptInt(ls, 2, 10); base == 10 {
		n, ok = l.Number(ls.CheckAny(1))
	} else {
		text := l.CheckString(ls, 1)
		if base < 2 || base > 36 {
			ls.ArgError(2, "base out of range")
		}
		l.spend(conversionCost + len(text)/2)
		n, ok = number.ParseBase(text, base)
	}
	if !ok {
		return give(ls, lua.LNil)
	}
	return give(ls, lua.LNumber(n))
}

func (l *Library) selectValues(ls *lua.LState) int {
	count := ls.GetTop() - 1
	if text, ok := ls.Get(1).(lua.LString); ok && text == "#" {
		return give(ls, lua.LNumber(count))
	}
	n := l.checkInt(ls, 1)
	if n < 0 {
		n += count + 1
	}
	if n < 1 {
		ls.ArgError(1, "index out of range")
	}
	return max(count-n+1, 0)
}

func (l *Library) unpack(ls *lua.LState) int {
	table := ls.CheckTable(1)
	first, last := l.OptInt(ls, 2, 1), l.OptInt(ls, 3, len(tables.Items(table)))
	count := l.makeRoom(ls, last-first+1, "too many results to unpack")
	for i := range count {
		ls.Push(tables.At(table, first+i))
	}
	return count
}

// makeRoom pays for a number of results, and lets the stack grow to them in one step.
func (l *Library) makeRoom(ls *lua.LState, count int, tooMany string) int {
	if count > maxResults {
		ls.RaiseError("%s", tooMany)
	}
	count = max(count, 0)
	l.spend(count)
	reg := vm.OpenThread(ls).Reg
	reg.GrowBy = max(reg.GrowBy, count)
	return count
}
