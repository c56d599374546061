package sandbox_test

import (
	"regexp"
	"strings"
	"testing"

	lua "github.com/yuin/gopher-lua"

	"dlmp/gameserver/script/sandbox"
)

func TestErrorsNameTheLineAndTheVariable(t *testing.T) {
	for source, want := range map[string]string{
		"local t = {}\nreturn t.x.y":                "2: attempt to index a nil value (field 'x')",
		"local n = 1\nn.x = 2":                      "2: attempt to index a number value (local 'n')",
		"local u\n;(function() u[1] = 1 end)()":     "2: attempt to index a nil value (upvalue 'u')",
		"\n\nprnit()":                               "3: attempt to call a nil value (global 'prnit')",
		"local s = ''\nreturn s:trim()":             "2: attempt to call a nil value (method 'trim')",
		"return 1 +\n  price":                       "2: attempt to perform arithmetic on a nil value (global 'price')",
		"local t = {}\nreturn 'a' .. t .. 'b'":      "2: attempt to concatenate a table value (local 't')",
		"return #count":                             "1: attempt to get length of a nil value (global 'count')",
		"return {} < {}":                            "1: attempt to compare two table values",
		"for _ in {} do end":                        "1: attempt to call a table value",
		"for _ in pairs(nil) do end":                "1: bad argument #1 to 'pairs' (table expected, got nil)",
		"return ('x'):rep()":                        "1: bad argument #1 to 'rep' (number expected, got no value)",
		"local t = {}\nt[0 / 0] = 1":                "2: table index is NaN",
		"local function f() error('x', 2) end\nf()": "2: x",
		"error('100%d', 0)":                         "1: 100%d",
		"error({})":                                 "1: (error object is a table value)",
		"assert(false)":                             "1: assertion failed!",
		"local function f() return 1 + f() end f()": "1: stack overflow",
		"error(setmetatable({}, { __tostring = function() return 'mine' end }))": "1: mine",
	} {
		expect(t, newWorld(t, sandbox.Options{}).call(source), "error: test.lua:"+want)
	}
}

func TestTracebackListsTheCalls(t *testing.T) {
	w := newWorld(t, sandbox.Options{})
	err := scriptError(t, w.finish("local function inner()\nwait() error('x') end\nlocal t = { run = inner }\nt.run()").err)
	expect(t, err.Limit, sandbox.NoLimit)
	expect(t, err.Traceback, `stack traceback:
	[Go]: in function 'error'
	test.lua:2: in function 'run'
	test.lua:4: in main chunk`)

	err = scriptError(t, w.finish("local function f() f() end f()").err)
	expect(t, strings.Count(err.Traceback, "\n"), 21)
}

func TestGoPanicBecomesAnError(t *testing.T) {
	w := newWorld(t, sandbox.Options{})
	w.Lua().Register("broken", func(*lua.LState) int { panic("out of order") })
	expect(t, w.call("\nbroken()"), "error: test.lua:2: internal error: out of order")
	expect(t, w.call("return (pcall(broken)), 'alive'"), "false alive")
}

func TestTheMainStateRefusesToRunCode(t *testing.T) {
	w := newWorld(t, sandbox.Options{})
	w.Lua().Register("mistake", func(ls *lua.LState) int {
		w.Lua().Push(ls.Get(1))
		w.Lua().Call(0, 0)
		return 0
	})
	expect(t, strings.Contains(w.call("mistake(function() while true do end end)"), "cannot run code"), true)
}

func TestCompileErrors(t *testing.T) {
	for source, want := range map[string]string{
		"x = 1\ny = = 2":                  "2: syntax error near '='",
		"function f()\nif x then\nend":    "3: 'end' expected (to close 'function' at line 1) near '<eof>'",
		"on(function()\nif x then\nend)":  "3: 'end' expected (to close 'function' at line 1) near ')'",
		"x =":                             "1: unexpected end of file after '='",
		"\nx = 'open\ny = 1":              "2: unfinished string near 'open'",
		"\n--[[ open\n\n":                 "2: unfinished long comment",
		"\nprint(“a”)":                    "2: only ASCII may stand outside strings and comments (look for a curly quote, a special space or an accent in a name)",
		"if a != b then end":              "1: unexpected symbol near '!' (Lua writes 'not' and '~=')",
		"\nx = '\\300'":                   `2: escape sequence too large near '\300'`,
		"x = 1e+":                         "1: malformed number near '1e+?'",
		"\nbreak":                         "2: no loop to break",
		"goto done":                       "1: goto and labels are not part of Lua 5.1",
		"function f() return ... end":     "1: cannot use '...' outside a vararg function",
		strings.Repeat("local a\n", 201):  "201: more than 200 local variables in one function",
		"x = " + strings.Repeat("(", 1e6): "1: blocks and brackets nest more than 200 deep",
		strings.Repeat("do ", 300):        "1: blocks and brackets nest more than 200 deep",

		"x = " + strings.Repeat("not ", 1e5) + "y":          "1: expression too long (more than 2000 operators); split it",
		"x = y" + strings.Repeat(".z", 1e4):                 "1: expression too long (more than 2000 operators); split it",
		"f(" + strings.Repeat("1, ", 300) + "1)":            "1: function or expression too complex",
		strings.Repeat(" ", sandbox.MaxSource+1):            "1: the source has 1048577 bytes and the limit is 1048576; split it",
		"while x do " + strings.Repeat("f()", 7e4) + " end": "1: control structure too long",
	} {
		_, err := sandbox.Compile("bad.lua", []byte(source))
		expect(t, scriptError(t, err).Message, "bad.lua:"+want)
	}
}

func TestLongButFlatSourceCompiles(t *testing.T) {
	scripts{
		"sum":     {"local n = 1 return n" + strings.Repeat(" + n", 1500), "1501"},
		"elseif":  {"if x then " + strings.Repeat("elseif x then ", 3000) + "else return 'last' end", "last"},
		"shebang": {"#!/usr/bin/env dlmp\nerror('x')", "error: test.lua:2: x"},
	}.check(t)
}

// FuzzScript holds that any source either fails to compile, with a position, or runs within its limits and
// without a Go panic.
func FuzzScript(f *testing.F) {
	for _, seed := range []string{
		"local a, b = ... for i = 1, 3 do a, b = b, { i, [i * 9] = a } end return #b .. ''",
		"return coroutine.wrap(function(...) return pcall(wait, coroutine.yield(...)) end)(1)",
		"repeat local s = ('%5s'):format('a(b)'):gsub('%b()[^%]]-', { x = 1 }) until s --[==[ ]==]",
		"local t = setmetatable({ 2, 1 }, { __call = xpcall }) table.sort(t) table.insert(t, 1, t) t(next)",
	} {
		f.Add(seed)
	}
	position := regexp.MustCompile(`^fuzz\.lua:[1-9]\d*: `)
	f.Fuzz(func(t *testing.T, source string) {
		chunk, err := sandbox.Compile("fuzz.lua", []byte(source))
		if err != nil {
			if !position.MatchString(err.Error()) {
				t.Fatal(err)
			}
			return
		}
		w, e := newWorld(t, limits(20_000, 1<<20)), &ending{}
		w.Start(w.Function(chunk), e.done)
		for n := 0; n < 10 && len(w.waiting) > 0; n++ {
			w.next().Resume(lua.LTrue)
		}
		if strings.Contains(e.result, "internal error: runtime error") {
			t.Fatal(e.result)
		}
	})
}
