package stdlib

import (
	"math"
	"slices"
	"strings"

	lua "github.com/yuin/gopher-lua"
)

func (l *Library) stringFunctions() map[string]lua.LGFunction {
	return map[string]lua.LGFunction{
		"len":     func(L *lua.LState) int { return give(L, lua.LNumber(len(l.CheckString(L, 1)))) },
		"lower":   l.transform(func(text []byte) { swapCase(text, 'A', 'Z') }),
		"upper":   l.transform(func(text []byte) { swapCase(text, 'a', 'z') }),
		"reverse": l.transform(slices.Reverse[[]byte]),
		"find":    func(L *lua.LState) int { return l.search(L, true) },
		"match":   func(L *lua.LState) int { return l.search(L, false) },
		"gmatch":  l.gmatch,
		"gsub":    l.gsub,
		"format":  l.format,
		"byte":    l.bytes,
		"char":    l.char,
		"rep":     l.repeat,
		"sub": func(L *lua.LState) int {
			return give(L, l.copyOf(slice(l.CheckString(L, 1), l.checkInt(L, 2), l.OptInt(L, 3, -1))))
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
	return func(L *lua.LState) int {
		text := l.CheckString(L, 1)
		l.meter.Allocate(int64(stringBytes + len(text)))
		l.spend(2 + len(text)/8)
		changed := []byte(text)
		change(changed)
		return give(L, lua.LString(changed))
	}
}

func swapCase(text []byte, first, last byte) {
	for i, c := range text {
		if first <= c && c <= last {
			text[i] = c ^ ('a' - 'A')
		}
	}
}

func (l *Library) bytes(L *lua.LState) int {
	text, first := l.CheckString(L, 1), l.OptInt(L, 2, 1)
	text = slice(text, first, l.OptInt(L, 3, first))
	for i := range l.makeRoom(L, len(text), "string slice too long") {
		L.Push(lua.LNumber(text[i]))
	}
	return len(text)
}

func (l *Library) char(L *lua.LState) int {
	l.meter.Allocate(int64(stringBytes + L.GetTop()))
	text := make([]byte, L.GetTop())
	for i := range text {
		code := l.checkInt(L, i+1)
		if code < 0 || code > math.MaxUint8 {
			L.ArgError(i+1, "invalid value")
		}
		text[i] = byte(code) //nolint:gosec // ArgError does not return.
	}
	return give(L, lua.LString(text))
}

func (l *Library) repeat(L *lua.LState) int {
	text, count := l.CheckString(L, 1), max(l.checkInt(L, 2), 0)
	l.meter.Allocate(stringBytes + int64(min(float64(len(text))*float64(count), 1<<62)))
	return give(L, lua.LString(strings.Repeat(text, count)))
}
