package stdlib

import (
	"math"
	"slices"
	"strings"

	lua "github.com/yuin/gopher-lua"
)

func (l *Library) stringFunctions() map[string]lua.LGFunction {
	return map[string]lua.LGFunction{
		"len":     func(ls *lua.LState) int { return give(ls, lua.LNumber(len(l.CheckString(ls, 1)))) },
		"lower":   l.transform(func(text []byte) { swapCase(text, 'A', 'Z') }),
		"upper":   l.transform(func(text []byte) { swapCase(text, 'a', 'z') }),
		"reverse": l.transform(slices.Reverse[[]byte]),
		"find":    func(ls *lua.LState) int { return l.search(ls, true) },
		"match":   func(ls *lua.LState) int { return l.search(ls, false) },
		"gmatch":  l.gmatch,
		"gsub":    l.gsub,
		"format":  l.format,
		"byte":    l.bytes,
		"char":    l.char,
		"rep":     l.repeat,
		"sub": func(ls *lua.LState) int {
			return give(ls, l.copyOf(slice(l.CheckString(ls, 1), l.checkInt(ls, 2), l.OptInt(ls, 3, -1))))
		},
	}
}

// fromStart turns a position that may count from the end into one that counts from 1.
func fromStart(position, length int) int {
	if position < 0 {
		return position + length + 1
	}
	return position
}

func slice(text string, first, last int) string {
	first, last = max(fromStart(first, len(text)), 1), min(fromStart(last, len(text)), len(text))
	if first > last {
		return ""
	}
	return text[first-1 : last]
}

func (l *Library) transform(change func([]byte)) lua.LGFunction {
	return func(ls *lua.LState) int {
		text := l.CheckString(ls, 1)
		l.meter.Allocate(int64(stringBytes + len(text)))
		l.spend(2 + len(text)/8)
		changed := []byte(text)
		change(changed)
		return give(ls, lua.LString(changed))
	}
}

func swapCase(text []byte, first, last byte) {
	for i, c := range text {
		if first <= c && c <= last {
			text[i] = c ^ ('a' - 'A')
		}
	}
}

func (l *Library) bytes(ls *lua.LState) int {
	text, first := l.CheckString(ls, 1), l.OptInt(ls, 2, 1)
	text = slice(text, first, l.OptInt(ls, 3, first))
	for i := range l.makeRoom(ls, len(text), "string slice too long") {
		ls.Push(lua.LNumber(text[i]))
	}
	return len(text)
}

func (l *Library) char(ls *lua.LState) int {
	l.meter.Allocate(int64(stringBytes + ls.GetTop()))
	text := make([]byte, ls.GetTop())
	for i := range text {
		code := l.checkInt(ls, i+1)
		if code < 0 || code > math.MaxUint8 {
			ls.ArgError(i+1, "invalid value")
		}
		text[i] = byte(code)
	}
	return give(ls, lua.LString(text))
}

func (l *Library) repeat(ls *lua.LState) int {
	text, count := l.CheckString(ls, 1), max(l.checkInt(ls, 2), 0)
	l.meter.Allocate(stringBytes + int64(min(float64(len(text))*float64(count), 1<<62)))
	return give(ls, lua.LString(strings.Repeat(text, count)))
}
