package sandbox_test

import (
	"fmt"
	"strings"
	"testing"

	lua "github.com/yuin/gopher-lua"

	"dlmp/gameserver/script/sandbox"
)

func TestAssignmentReadsEverythingBeforeItWrites(t *testing.T) {
	scripts{
		"rotation":     {`local p, q, r = 1, 2, 3; p, q, r = q, r, p; return p, q, r`, "2 3 1"},
		"euclid":       {`local m, n = 1071, 462; while n > 0 do m, n = n, m % n end; return m`, "21"},
		"key":          {`local i, t = 1, {}; t[i], i = "old", 2; i, t[i] = 3, "new"; return t[1], t[2], i`, "old new 3"},
		"table":        {`local t = {}; local was = t; t.v, t = 1, {}; return was.v, t.v`, "1 nil"},
		"parameter":    {`return (function(n) n = tostring(n) return n end)(4)`, "4"},
		"logic":        {`local v, no = 5, false; v = no or v and v + 1; return v`, "6"},
		"own name":     {`local f = 3; local f = function() return f end; return f()`, "3"},
		"surplus list": {`for k, v in next, { 8 }, nil, 0 do return k, v end`, "1 8"},
	}.check(t)
}

func TestClosuresKeepTheirVariables(t *testing.T) {
	scripts{
		"after a caught error": {`
			local total = 10
			local function add(n) total = total + n end
			pcall(function() local _ = {} .. 1 end) add(5) xpcall(error, type) add(1)
			return total`, "16"},
		"of a function that failed": {`
			local get
			pcall(function() local v = "kept" get = function() return v end error() end)
			local a, b, c = 1, 2, 3
			return get()`, "kept"},
		"after break": {`
			local get
			while true do do local v = "kept" get = function() return v end break end end
			local other = "overwritten"
			return get()`, "kept"},
	}.check(t)
}

func TestCoroutines(t *testing.T) {
	scripts{
		"yield through pcall and xpcall": {`
			local step = coroutine.wrap(function()
				return pcall(xpcall, function() return coroutine.yield("asked") * 2 end, error)
			end)
			return step(), step(8)`, "asked true true 16"},
		"an error after a yield reaches its pcall": {`
			local step = coroutine.wrap(function()
				local _, problem = pcall(function() coroutine.yield() error("late", 0) end)
				return problem, select(2, xpcall(function() coroutine.yield() error("later", 0) end, string.upper))
			end)
			step() step()
			return step()`, "late LATER"},
		"statuses": {`
			local outer
			outer = coroutine.create(function()
				return coroutine.status(outer), coroutine.wrap(coroutine.status)(outer), coroutine.resume(outer)
			end)
			return coroutine.status(outer), select(2, coroutine.resume(outer))`,
			"suspended running normal false cannot resume running coroutine"},
		"a Go function as the body": {`local f = coroutine.wrap(coroutine.yield) return f(1), f(2), pcall(f)`,
			"1 2 false cannot resume dead coroutine"},
		"a task is no coroutine": {`return coroutine.running(), pcall(coroutine.yield)`,
			"nil false test.lua:1: attempt to yield from outside a coroutine"},
		"no yield in a metamethod": {
			`coroutine.wrap(function() return setmetatable({}, { __index = coroutine.yield }).x end)()`,
			"error: test.lua:1: test.lua:1: attempt to yield inside a metamethod"},
	}.check(t)
}

func TestStringsAreBytes(t *testing.T) {
	scripts{
		"case":     {`return ("Ärger ñ"):upper(), ("ÉA"):lower(), ("\255a"):upper():byte(1, -1)`, "ÄRGER ñ Éa 255 65"},
		"frontier": {`return ("one two-three"):gsub("%f[%a].", string.upper)`, "One Two-Three 3"},
		"balance":  {`return ("f(a(b))c)"):match("%b()"), ("say 'hi' now"):match("(['\"])(.-)%1")`, "(a(b)) ' hi"},
		"format":   {`return ("%5.1f|%-3d|%x|%s|%3s"):format(2.25, 7, 255, nil, "é")`, "  2.2|7  |ff|nil| é"},
		"comments": {"--[==== title\n\f\vreturn '--', [[--\f]] == '--\\f' --[[ ' ]] --[=", "-- true"},
	}.check(t)
}

func TestNumbersAsText(t *testing.T) {
	scripts{
		"reading":                  {`return tonumber("2.5e1"), tonumber("0xff"), tonumber("\t017\n"), "010" + 0, 0010`, "25 255 17 10 10"},
		"refusing":                 {`return tonumber("2_5"), tonumber("0b1"), tonumber("inf"), tonumber("nan"), tonumber("")`, "nil nil nil nil nil"},
		"digits":                   {`return 0.1 + 0.2 .. "", table.concat({ 1 / 3, 1e100 }, " ")`, "0.3 0.33333333333333 1e+100"},
		"whole":                    {`return tostring(2 ^ 53), tostring(2 ^ 54)`, "9007199254740992 1.8014398509482e+16"},
		"infinite":                 {`return math.huge == 1 / 0, tostring(-math.huge), tostring(0 / 0), tostring(1 / -0)`, "true -inf nan -inf"},
		"digits of a power of ten": {`return math.log10(1e15) == 15, math.log10(1000) == 3`, "true true"},
	}.check(t)
}

func TestTables(t *testing.T) {
	scripts{
		"long concat":      {`local t = {} for i = 1, 50000 do t[i] = "ab" end return #table.concat(t, ",")`, "149999"},
		"long constructor": {"local t = {" + strings.Repeat("1, 2, ", 20000) + "unpack({ 3, 4 })} return #t, t[40001]", "40002 3"},
		"filled backwards": {`local t = {} for i = 500, 1, -1 do t[i] = i end return #t`, "500"},
		"order of pairs": {`
			local t, keys = { "a", z = 1, y = 1 }, ""
			t[90] = 1 t.b = 1
			for k in pairs(t) do keys = keys .. k .. " " end
			return keys`, "1 z y 90 b "},
		"stable sort": {`
			local t = { "bb", "a", "aa", "c", "cc" }
			table.sort(t, function(a, b) return #a < #b end)
			return unpack(t)`, "a c bb aa cc"},
		"failed sort": {`local t = { 3, 2, {}, 1 } return pcall(table.sort, t), t[1], #t`, "false 3 4"},
	}.check(t)
}

func TestManyConstantsInOneFunction(t *testing.T) {
	var source strings.Builder
	source.WriteString("local t = {}\n")
	for i := range 3000 {
		fmt.Fprintf(&source, "t.k%d = %d.5\n", i, i)
	}
	source.WriteString("function t:last() return self.k2999 end G = t return G:last() + 0.25, t.k300 == 300.5")
	expect(t, newWorld(t, sandbox.Options{}).call(source.String()), "2999.75 true")
}

func TestGlobalsAreOnlyTheSafeOnes(t *testing.T) {
	w := newWorld(t, sandbox.Options{})
	expect(t, w.call(`local names = {} for name in pairs(_G) do names[#names + 1] = name end
		table.sort(names) return table.concat(names, " "), string.dump`),
		"_G _VERSION assert collectgarbage coroutine error getmetatable ipairs loadstring math next pairs pcall print "+
			"rawequal rawget rawset select setmetatable string table tonumber tostring type unpack wait xpcall nil")
}

func TestPrintHandsOverOneLine(t *testing.T) {
	w := newWorld(t, sandbox.Options{})
	w.call(`print(1 / 4, nil, setmetatable({}, { __tostring = function() return "shown" end })) print()`)
	expect(t, strings.Join(w.printed, "|"), "0.25\tnil\tshown|")
}

func TestRandomNumbersFollowTheSeed(t *testing.T) {
	draw := func(seed uint64) string {
		return newWorld(t, sandbox.Options{Seed: seed}).call(`return math.random(), math.random(1e9), math.random(-9, -1)`)
	}
	expect(t, draw(1), draw(1))
	expect(t, draw(1) == draw(2), false)
}

func TestGoSeesTheSparseTablesOfLua(t *testing.T) {
	w := newWorld(t, sandbox.Options{})
	results, err := w.Call(w.load(`return { [7] = "a", [5e7] = "b", name = "c" }`))
	expect(t, err, nil)
	table, _ := results[0].(*lua.LTable)
	duplicate, seen, bytes := w.Lua().CreateTable(0, 0), "", int64(0)
	entries := sandbox.Walk(table)
	for key, value, ok := entries.Next(); ok; key, value, ok = entries.Next() {
		bytes += sandbox.RawSet(duplicate, key, value)
	}
	entries = sandbox.Walk(duplicate)
	for key, value, ok := entries.Next(); ok; key, value, ok = entries.Next() {
		seen += key.String() + value.String() + " "
	}
	expect(t, seen, "7a 50000000b namec ")
	expect(t, bytes < 2000, true)
}

func TestRequire(t *testing.T) {
	files := map[string]string{
		"counter": `loads = (loads or 0) + 1 return { name = ... }`,
		"silent":  ``,
		"egg":     `require("hen")`,
		"hen":     `require("egg")`,
		"flaky":   `if not mended then error("not yet") end return "fine"`,
		"slow":    `wait()`,
	}
	w := newWorld(t, sandbox.Options{Module: func(name string) (*sandbox.Chunk, error) {
		source, found := files[name]
		if !found {
			return nil, fmt.Errorf("there is no %s.lua", name)
		}
		return sandbox.Compile(name+".lua", []byte(source))
	}})
	for _, c := range [][2]string{
		{`return require("counter") == require("counter"), loads, require("counter").name`, "true 1 counter"},
		{`return require("silent")`, "true"},
		{`require("egg")`, "error: hen.lua:1: modules require each other: egg -> hen -> egg"},
		{`require("gone")`, "error: test.lua:1: cannot require 'gone': there is no gone.lua"},
		{`require("flaky")`, "error: flaky.lua:1: not yet"},
		{`mended = true return require("flaky")`, "fine"},
		{`require("slow")`, "error: slow.lua:1: cannot wait inside a function called by 'require'"},
	} {
		expect(t, w.finish(c[0]).result, c[1])
	}
}
