package stdlib

import (
	"slices"

	lua "github.com/yuin/gopher-lua"

	"dlmp/gameserver/script/sandbox/internal/tables"
)

// movedPerInstruction is how many items insert and remove shift for the price of one instruction.
const movedPerInstruction = 16

func (l *Library) tableFunctions() map[string]lua.LGFunction {
	return map[string]lua.LGFunction{
		"concat": l.concat,
		"insert": l.insert,
		"remove": l.remove,
		"sort":   l.sort,
		"maxn":   l.maxn,
		"unpack": l.unpack,
		"getn":   func(ls *lua.LState) int { return give(ls, lua.LNumber(len(tables.Items(ls.CheckTable(1))))) },
	}
}

func (l *Library) concat(ls *lua.LState) int {
	table, separator := ls.CheckTable(1), ""
	if ls.Get(2) != lua.LNil {
		separator = l.CheckString(ls, 2)
	}
	first, last := l.OptInt(ls, 3, 1), l.OptInt(ls, 4, len(tables.Items(table)))
	out := builder{meter: l.meter}
	for i := first; i <= last; i++ {
		l.spend(1)
		item := tables.At(table, i)
		text, ok := l.Text(item)
		if !ok {
			ls.RaiseError("invalid value (%s) at index %d in table for 'concat'", item.Type(), i)
		}
		if i > first {
			out.write(separator)
		}
		out.write(text)
	}
	return give(ls, out.value())
}

func (l *Library) insert(ls *lua.LState) int {
	table := ls.CheckTable(1)
	length := len(tables.Items(table))
	at, value := length+1, ls.Get(ls.GetTop())
	if ls.GetTop() == 3 {
		at = l.checkInt(ls, 2)
	} else if ls.GetTop() != 2 {
		ls.RaiseError("wrong number of arguments to 'insert'")
	}
	if at < 1 {
		ls.ArgError(2, "position out of bounds")
	}
	if at <= length {
		l.spend((length - at) / movedPerInstruction)
		items := tables.Items(table)
		last := items[length-1]
		copy(items[at:], items[at-1:])
		items[at-1] = value
		at, value = length+1, last
	}
	l.Set(ls, table, lua.LNumber(at), value)
	return 0
}

func (l *Library) remove(ls *lua.LState) int {
	table := ls.CheckTable(1)
	items := tables.Items(table)
	at := l.OptInt(ls, 2, len(items))
	if at < 1 || at > len(items) {
		return 0
	}
	l.spend((len(items) - at) / movedPerInstruction)
	removed := items[at-1]
	copy(items[at-1:], items[at:])
	l.Set(ls, table, lua.LNumber(len(items)), lua.LNil)
	return give(ls, removed)
}

func (l *Library) maxn(ls *lua.LState) int {
	table, highest := ls.CheckTable(1), lua.LNumber(0)
	for key := lua.LNil; ; {
		entry, _ := tables.Next(table, key)
		l.meter.Spend(2 + entry.Instructions)
		if key = entry.Key; key == lua.LNil {
			return give(ls, highest)
		}
		if n, ok := key.(lua.LNumber); ok {
			highest = max(highest, n)
		}
	}
}

// sort works on a copy, so that a comparison that fails, or changes the table, leaves it whole.
func (l *Library) sort(ls *lua.LState) int {
	table := ls.CheckTable(1)
	less := func(a, b lua.LValue) bool {
		text, _ := a.(lua.LString)
		l.spend(1 + len(text)/8)
		return ls.LessThan(a, b)
	}
	if ls.Get(2) != lua.LNil {
		compare := ls.CheckFunction(2)
		less = func(a, b lua.LValue) bool { return lua.LVAsBool(l.call(ls, compare, a, b)) }
	}
	l.meter.Allocate(24 * int64(len(tables.Items(table))))
	items := slices.Clone(tables.Items(table))
	mergeSort(items, make([]lua.LValue, len(items)/2), less)
	cost := tables.SetList(table, 0, items)
	l.meter.Allocate(cost.Bytes)
	l.meter.Spend(cost.Instructions)
	return 0
}

// mergeSort is stable and ends whatever less answers. The standard library's stable sort would move items
// O(n log² n) times without calling less, which is where the work is paid for.
func mergeSort(items, spare []lua.LValue, less func(a, b lua.LValue) bool) {
	if len(items) < 2 {
		return
	}
	half := len(items) / 2
	mergeSort(items[:half], spare, less)
	mergeSort(items[half:], spare, less)
	left, right := spare[:copy(spare, items[:half])], items[half:]
	for to := 0; len(left) > 0; to++ {
		if len(right) > 0 && less(right[0], left[0]) {
			items[to], right = right[0], right[1:]
		} else {
			items[to], left = left[0], left[1:]
		}
	}
}
