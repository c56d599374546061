package sandbox_test

import (
	"fmt"
	"runtime"
	"strings"
	"testing"

	lua "github.com/yuin/gopher-lua"

	"dlmp/gameserver/script/sandbox"
)

// spinners never end by themselves, and keep little.
var spinners = map[string]string{
	"loop":           `repeat until false`,
	"arithmetic":     `local x = 0.5 while true do x = x * 1.5 % 1000 + 1 end`,
	"tail calls":     `local function f() return f() end f()`,
	"under pcall":    `local function spin() for _ = 1, math.huge do end end repeat pcall(spin) until false`,
	"in a handler":   `xpcall(error, function() repeat until false end)`,
	"in a coroutine": `repeat coroutine.resume(coroutine.create(function() repeat until false end)) until false`,
	"in __tostring":  `error(setmetatable({}, { __tostring = function() repeat until false end }))`,
	"in loadstring":  `pcall(loadstring("repeat until false", "test.lua"))`,
	"errors":         `repeat pcall(function() return nil + 1 end) until false`,
	"overflows":      `local function f() pcall(f) pcall(f) end f()`,
	"yields":         `local f = coroutine.wrap(function() repeat coroutine.yield() until false end) repeat f() until false`,
	"coroutines":     `repeat coroutine.wrap(type)(1) until false`,
	"garbage":        `repeat local _ = { x = 1, y = {} } until false`,
	"closures":       `repeat local v local _ = function() return v end until false`,
	"backtracking":   `string.match(("x"):rep(60), ("x*"):rep(12) .. "y")`,
	"gsub":           `local s = ("word "):rep(2e4) repeat s:gsub("%w+", "%0") until false`,
	"plain find":     `local s, p = ("a"):rep(1e5), ("a"):rep(30) .. "b" repeat s:find(p, 1, true) until false`,
	"comparison":     `local a, b = ("x"):rep(1e5), ("x"):rep(1e5) repeat local _ = a < b until false`,
	"long keys":      `local t, k = {}, ("x"):rep(1e5) for i = 1, 20 do t[i .. ""] = i end repeat t[k] = t[k] until false`,
	"numerals":       `local s = ("1"):rep(1e4) repeat local _ = s + 1 until false`,
	"format":         `repeat ("%.99f %s"):format(1e308, 0.1) until false`,
	"joining":        `local n = 0.1 repeat local _ = "n" .. n until false`,
	"sort":           `local t = {} for i = 1, 5e3 do t[i] = -i end repeat table.sort(t) until false`,
	"insert":         `local t = {} repeat table.insert(t, 1, true) until false`,
	"pairs":          `local t = { 1, 2, a = 1, b = 2 } repeat for _ in pairs(t) do end until false`,
	"delegates":      `local t = {} for _ = 1, 98 do t = setmetatable({}, { __index = t }) end repeat until t.x`,
	"varargs":        `local function f(...) return f(...) end f(unpack({}, 1, 5e3))`,
	"fmod":           `repeat math.fmod(1e308, 3) until false`,
	"compiling":      `local s = ("f(function() end)"):rep(50) repeat loadstring(s) until false`,
	"collecting":     `repeat collectgarbage() until false`,
}

func TestEndlessScriptsOverrunTheInstructionLimit(t *testing.T) {
	for name, source := range spinners {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, limits(100_000, 0))
			err := scriptError(t, w.start(source).err)
			expect(t, err.Message, "test.lua:1: instruction limit exceeded (100000 without waiting)")
			expect(t, err.Limit, sandbox.InstructionLimit)
			expect(t, w.Usage().Instructions, 100_000)
			expect(t, w.call("return 'usable'"), "usable")
		})
	}
}

func TestHoardersOverrunTheMemoryLimit(t *testing.T) {
	for name, source := range map[string]string{
		"doubling":     `local s = "ab" repeat pcall(function() s = s .. s end) until false`,
		"rep":          `pcall(string.rep, "abc", 2 ^ 60)`,
		"records":      `local list = {} repeat list[#list + 1] = { id = #list } until false`,
		"numbers":      `local list = {} repeat list[#list + 1] = 0.5 until false`,
		"chain":        `local link repeat link = { link } until false`,
		"closures":     `local f repeat local g = f f = function() return g end until false`,
		"coroutines":   `local list = {} repeat list[#list + 1] = coroutine.wrap(print) until false`,
		"gsub":         `local s = ("x"):rep(1e4) s:gsub(".", s)`,
		"table.concat": `local s, t = ("x"):rep(1e4), {} for i = 1, 1e4 do t[i] = s end table.concat(t)`,
		"gmatch":       `local list = {} repeat list[#list + 1] = ("x"):rep(1e5):gmatch(".") until false`,
		"error texts":  `local s, list = ("x"):rep(1e5), {} repeat list[#list + 1] = select(2, pcall(assert, nil, s .. 1)) until false`,
		"many waits":   `local list = {} repeat list[#list + 1] = ("x"):rep(1e4) wait() until false`,
		"on the stack": `local function f(s) f(s:upper()) end f(("x"):rep(1e4))`,
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, limits(0, 2<<20))
			err := scriptError(t, w.finish(source).err)
			expect(t, err.Message, "test.lua:1: memory limit exceeded (2 MiB)")
			expect(t, err.Limit, sandbox.MemoryLimit)
			expect(t, w.call("return #('x'):rep(1e5)"), "100000")
		})
	}
}

func TestThriftyScriptsStayWithinASmallMemory(t *testing.T) {
	for name, source := range map[string]string{
		"sparse keys":   `local t = {} t[3e7] = 1 rawset(t, 6e7, 1) table.insert(t, 5e7, 1) t = { [4e7] = 1 }`,
		"deleted keys":  `local t = { stays = 1 } for i = 1, 5e4 do t["k" .. i] = i t["k" .. i - 5] = nil end`,
		"queue":         `local q = {} for i = 1, 1e5 do q[i] = i q[i - 10] = nil end`,
		"garbage":       `for _ = 1, 300 do local _ = ("x"):rep(1e5) end`,
		"shared string": `local s, t = ("x"):rep(1e5), {} for i = 1, 1e3 do t[i] = s end collectgarbage()`,
	} {
		t.Run(name, func(t *testing.T) { expect(t, newWorld(t, limits(1e7, 1<<20)).call(source), "") })
	}
}

func TestRecursionEndsInACatchableError(t *testing.T) {
	for _, source := range []string{
		`local function f() f() end f()`,
		`local function f(...) f(1, 2, 3, 4, 5, 6, 7, 8, ...) end f()`,
		`local function f() assert(pcall(f)) end f()`,
		`local function f() coroutine.wrap(f)() end f()`,
		`return setmetatable({}, { __index = function(t, k) return t[k] + 1 end }).x`,
		`local t = setmetatable({}, { __tostring = tostring }) tostring(t)`,
		`local function f() ("x"):gsub(".", f) end f()`,
	} {
		w := newWorld(t, limits(1e8, 0))
		got := w.call("local ok, problem = pcall(function() " + source + " end) return ok, problem:sub(-14)")
		expect(t, got, "false stack overflow")
		expect(t, w.call(`local function sum(n) return n > 0 and n + sum(n - 1) or 0 end return sum(4000)`), "8002000")
	}
}

func TestEachRunHasItsOwnBudget(t *testing.T) {
	w := newWorld(t, limits(10_000, 0))
	expect(t, w.finish(`
		step = coroutine.wrap(function() repeat for _ = 1, 3000 do end coroutine.yield("fed") until false end)
		for _ = 1, 5 do step() wait() end`).result, "")
	expect(t, w.call("return step()"), "fed")
	expect(t, scriptError(t, w.start("step() step()").err).Limit, sandbox.InstructionLimit)
}

func TestChargeStopsAGoFunction(t *testing.T) {
	w, worked := newWorld(t, sandbox.Options{}), 0
	w.Lua().Register("work", func(ls *lua.LState) int {
		w.Charge(ls, ls.CheckInt64(1), ls.CheckInt64(2))
		worked++
		return 0
	})
	expect(t, scriptError(t, w.start("work(5, 5) pcall(work, 2 ^ 62, 0)").err).Limit, sandbox.InstructionLimit)
	expect(t, scriptError(t, w.start("pcall(work, 0, 2 ^ 62)").err).Limit, sandbox.MemoryLimit)
	expect(t, worked, 1)
}

func TestHeldValuesAndWaitingTasksCount(t *testing.T) {
	w := newWorld(t, sandbox.Options{})
	megabytes := func() int64 {
		w.call("collectgarbage()")
		return w.Usage().Memory >> 20
	}
	results, err := w.Call(w.load(`local s = ("x"):rep(2 ^ 21) return function() return s end`))
	expect(t, err, nil)
	expect(t, megabytes(), 0)
	release := w.Hold(results[0])
	expect(t, megabytes(), 2)
	w.start(`coroutine.wrap(function() local s = ("x"):rep(2 ^ 20) wait() end)()`)
	expect(t, megabytes(), 3)
	release()
	w.next().Cancel()
	expect(t, megabytes(), 0)
}

func TestTheFootprintFallsWhenABacklogOfTasksHasEnded(t *testing.T) {
	const backlog = 300
	w := newWorld(t, sandbox.Options{})
	for range backlog {
		w.start("wait()")
	}
	w.call("collectgarbage()")
	expect(t, w.Footprint() > 2<<20, true)
	for range backlog {
		w.next().Cancel()
	}
	expect(t, w.Footprint() < 1<<20, true)
}

func TestArgumentsFromGoCount(t *testing.T) {
	w := newWorld(t, limits(0, 1<<20))
	expect(t, w.call("list = {} for i = 1, 200 do list[i] = false end n = 0"), "")
	keep := w.load("n = n + 1 list[n] = ...")
	var err error
	for n := 0; n < 200 && err == nil; n++ {
		_, err = w.Call(keep, lua.LString(strings.Repeat("x", 1e4)))
	}
	expect(t, scriptError(t, err).Limit, sandbox.MemoryLimit)
}

func TestAStateOverItsLimitCanFreeMemory(t *testing.T) {
	w := newWorld(t, limits(0, 2<<20))
	expect(t, scriptError(t, w.start(`all = {} repeat all[#all + 1] = {} until false`).err).Limit, sandbox.MemoryLimit)
	expect(t, w.call(`all = nil return #("x"):rep(1e6)`), "1000000")
}

func TestALargeStateIsSeldomMeasured(t *testing.T) {
	w := newWorld(t, sandbox.Options{})
	expect(t, w.call(`data, log = ("x"):rep(30 * 2 ^ 20), {} collectgarbage()`), "")
	// Each call keeps a little more, so each new estimate differs from the last.
	fn, estimates := w.load(`log[#log + 1] = { "entry" } local _ = ("x"):rep(1e4)`), map[int64]bool{}
	for range 10_000 {
		w.Start(fn, nil)
		estimates[w.Usage().Memory] = true
	}
	if n := len(estimates); n < 2 || n > 6 {
		t.Errorf("100 MB of garbage beside 30 MiB of data caused %d estimates", n)
	}
}

func TestTheEstimateIsCloseToTheHeap(t *testing.T) {
	heap := func() int64 {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return int64(stats.HeapAlloc)
	}
	for item, count := range map[string]int{
		`i + 0.5`: 4e4, `"name " .. i`: 2e4, `{ i, i }`: 1e4, `{ x = i, y = i }`: 3e3,
		`function() return i end`: 1e4, `coroutine.create(print)`: 500,
		`nil; all["key" .. i] = true`: 1e4, `nil; all[i * 3] = true`: 1e4, `("x"):rep(2e3):sub(1, 300)`: 4e3,
	} {
		w := newWorld(t, limits(1e9, 0))
		before := heap()
		expect(t, w.call(fmt.Sprintf("all = {} for i = 1, %d do all[#all + 1] = %s end collectgarbage()", count, item)), "")
		ratio := float64(w.Usage().Memory) / float64(heap()-before)
		t.Logf("%s: the estimate is %.2f of the heap", item, ratio)
		if ratio < 0.6 || ratio > 1.6 {
			t.Fail()
		}
	}
}
