package stdlib

import (
	"strings"

	lua "github.com/yuin/gopher-lua"

	"dlmp/gameserver/script/sandbox/internal/pattern"
	"dlmp/gameserver/script/sandbox/internal/tables"
)

const (
	stepsPerInstruction   = 3
	scannedPerInstruction = 16 // bytes of a plain search
	delegateCost          = 50 // a lookup that the library may follow through 100 tables
	searchBytes           = 640
)

// search is a pattern being matched for a Lua call.
type search struct {
	pattern.Matcher
	library    *Library
	lua        *lua.LState
	anchored   bool
	start, end int // of the last match
}

func (l *Library) newSearch(ls *lua.LState, subject, expression string) *search {
	l.spend(8)
	s := &search{library: l, lua: ls}
	s.Host, s.Subject = s, subject
	s.Pattern, s.anchored = strings.CutPrefix(expression, "^")
	return s
}

func (s *search) Work(steps int)      { s.library.spend(1 + steps/stepsPerInstruction) }
func (s *search) Fail(message string) { s.lua.RaiseError("%s", message) }

func (s *search) next(from int) (found bool) {
	s.start, s.end, found = s.Find(from, s.anchored)
	return found
}

// capture returns one capture, counted from 0. Without any, the whole match is the first.
func (s *search) capture(index int) lua.LValue {
	captures := s.Captures()
	if index >= max(len(captures), 1) {
		s.Fail("invalid capture index")
	}
	if len(captures) == 0 {
		return s.library.copyOf(s.Subject[s.start:s.end])
	}
	c := captures[index]
	if c.Length == pattern.Unclosed {
		s.Fail("unfinished capture")
	}
	if c.Length == pattern.Position {
		return lua.LNumber(c.Start + 1)
	}
	return s.library.copyOf(s.Subject[c.Start : c.Start+c.Length])
}

func (s *search) pushCaptures(least int) int {
	count := max(len(s.Captures()), least)
	for i := range count {
		s.lua.Push(s.capture(i))
	}
	return count
}

// search is string.find, or string.match.
func (l *Library) search(ls *lua.LState, find bool) int {
	subject, expression := l.CheckString(ls, 1), l.CheckString(ls, 2)
	from := max(0, min(fromStart(l.OptInt(ls, 3, 1), len(subject))-1, len(subject)))
	l.spend(len(expression) / scannedPerInstruction)
	if find && (ls.ToBool(4) || !strings.ContainsAny(expression, "^$*+?.([%-")) {
		at := strings.Index(subject[from:], expression)
		if at < 0 {
			l.spend((len(subject) - from) / scannedPerInstruction)
			return give(ls, lua.LNil)
		}
		l.spend(at / scannedPerInstruction)
		return give(ls, lua.LNumber(from+at+1), lua.LNumber(from+at+len(expression)))
	}
	s := l.newSearch(ls, subject, expression)
	switch {
	case !s.next(from):
		return give(ls, lua.LNil)
	case find:
		return give(ls, lua.LNumber(s.start+1), lua.LNumber(s.end)) + s.pushCaptures(0)
	}
	return s.pushCaptures(1)
}

func (l *Library) gmatch(ls *lua.LState) int {
	subject, expression := l.CheckString(ls, 1), l.CheckString(ls, 2)
	l.meter.Allocate(searchBytes)
	s, from := l.newSearch(ls, subject, ""), 0
	s.Pattern, s.lua = expression, nil // Here '^' is no anchor.
	// The upvalues show the strings to the memory estimate.
	return give(ls, ls.NewClosure(func(ls *lua.LState) int {
		s.lua = ls
		defer func() { s.lua = nil }()
		if !s.next(from) {
			return 0
		}
		from = max(s.end, s.start+1)
		return s.pushCaptures(1)
	}, lua.LString(subject), lua.LString(expression)))
}

func (l *Library) gsub(ls *lua.LState) int {
	subject := l.CheckString(ls, 1)
	s, replacement := l.newSearch(ls, subject, l.CheckString(ls, 2)), ls.Get(3)
	limit := l.OptInt(ls, 4, len(subject)+1)
	if text, ok := l.Text(replacement); ok {
		replacement = lua.LString(text)
	} else if replacement.Type() != lua.LTFunction && replacement.Type() != lua.LTTable {
		ls.ArgError(3, "string/function/table expected")
	}
	out, copied, count := builder{meter: l.meter}, 0, 0
	for from := 0; count < limit && s.next(from); from = max(s.end, s.start+1) {
		out.write(subject[copied:s.start])
		s.replace(&out, replacement)
		copied = s.end
		if count++; s.anchored {
			break
		}
	}
	if count == 0 {
		return give(ls, lua.LString(subject), lua.LNumber(0))
	}
	out.write(subject[copied:])
	return give(ls, out.value(), lua.LNumber(count))
}

func (s *search) replace(out *builder, replacement lua.LValue) {
	var value lua.LValue
	switch r := replacement.(type) {
	case lua.LString:
		s.expand(out, string(r))
		return
	case *lua.LTable:
		key := s.capture(0)
		if value = tables.Get(r, key); value == lua.LNil && r.Metatable != lua.LNil {
			s.library.spend(delegateCost)
			value = s.lua.GetTable(r, key)
		}
	default:
		s.library.spend(3)
		s.lua.Push(r)
		s.lua.Call(s.pushCaptures(1), 1)
		value = s.lua.Get(-1)
		s.lua.Pop(1)
	}
	text, ok := s.library.Text(value)
	if lua.LVIsFalse(value) {
		text = s.Subject[s.start:s.end]
	} else if !ok {
		s.Fail("invalid replacement value (a " + value.Type().String() + ")")
	}
	out.write(text)
}

// expand writes a replacement string, in which %0 to %9 stand for captures.
func (s *search) expand(out *builder, template string) {
	for {
		s.library.spend(1)
		plain, rest, escaped := strings.Cut(template, "%")
		out.write(plain)
		switch {
		case !escaped:
			return
		case rest == "":
			s.Fail("invalid use of '%' in replacement string")
		case rest[0] == '0':
			out.write(s.Subject[s.start:s.end])
		case rest[0] >= '1' && rest[0] <= '9':
			text, _ := s.library.Text(s.capture(int(rest[0] - '1')))
			out.write(text)
		default:
			out.write(rest[:1])
		}
		template = rest[1:]
	}
}
