package sandbox_test

import (
	"errors"
	"testing"

	lua "github.com/yuin/gopher-lua"

	"dlmp/gameserver/script/sandbox"
)

func TestWaitSuspendsTheWholeTask(t *testing.T) {
	scripts{
		"results are adjusted": {`local a, b = wait() wait() return a, b, (wait()), wait()`, "1 nil 3 4"},
		"tail call":            {`local function f() return wait() end local a, b = f() return a, b, f()`, "1 nil 2"},
		"pcall":                {`return pcall(pcall, xpcall, wait, print)`, "true true true 1"},
		"deep pcall": {`
			local function dive(n) if n == 0 then return wait() end return select(2, pcall(dive, n - 1)) + wait() end
			return dive(40)`, "861"},
		"coroutines never see it": {`
			local outer = coroutine.create(function()
				local inner = coroutine.wrap(function() coroutine.yield(wait()) return pcall(wait) end)
				coroutine.yield(inner())
				return inner()
			end)
			return select(2, coroutine.resume(outer)), coroutine.resume(outer)`, "1 true true 2"},
		"a coroutine fails after it": {
			`return pcall(coroutine.wrap(function() error(wait() .. "!", 0) end))`, "false 1!"},
		"a pcall that ended does not catch": {`pcall(wait) error("free", 0)`, "error: test.lua:1: free"},
		"a bad pcall does not catch itself": {`return pcall(function() wait() pcall() end)`,
			"false test.lua:1: bad argument #1 to 'pcall' (value expected)"},
		"loop bodies and __call": {`
			local sum, ask = 0, setmetatable({}, { __call = function() return wait() end })
			for _, v in ipairs({ 10, 20 }) do sum = sum + v * ask() end
			return sum`, "50"},
	}.check(t)
}

func TestWaitIsRefusedWhereGoIsOnTheStack(t *testing.T) {
	for source, place := range map[string]string{
		`table.sort({ 1, 2 }, function() return wait() end)`:        "a function called by 'sort'",
		`string.gsub("a", ".", function() assert(pcall(wait)) end)`: "a function called by 'gsub'",
		`return setmetatable({}, { __index = wait }).x`:             "a metamethod",
		`return setmetatable({}, { __add = wait }) + 1`:             "a metamethod",
		`for _ in function() wait() end do end`:                     "an iterator",
		`error(select(2, xpcall(error, function() wait() end)), 0)`: "an error handler",
		`for _ in coroutine.wrap(function() wait() end) do end`:     "an iterator",
	} {
		w := newWorld(t, sandbox.Options{})
		message := scriptError(t, w.start(source).err).Message
		want := "test.lua:1: cannot wait inside " + place
		expect(t, message[max(0, len(message)-len(want)):], want)
		expect(t, len(w.waiting), 0)
	}
}

func TestCallFailsAfterAWaitEvenIfItIsCaught(t *testing.T) {
	w := newWorld(t, sandbox.Options{})
	expect(t, w.call("\npcall(wait) return true"), "error: test.lua:2: cannot wait here: this function must answer at once")
	expect(t, len(w.waiting), 0)
	expect(t, w.call("return true"), "true")
}

func TestFailRaisesAtTheWaitingCall(t *testing.T) {
	w := newWorld(t, sandbox.Options{})
	e := w.start("print(pcall(function()\nwait() end))\nreturn wait()")
	w.next().Fail("first 100%")
	w.next().Fail("second")
	expect(t, w.printed[0], "false\ttest.lua:2: first 100%")
	expect(t, e.result, "error: test.lua:3: second")
}

func TestTasksInterleave(t *testing.T) {
	w := newWorld(t, sandbox.Options{})
	first, second := w.start(`local v = "a" return v .. wait()`), w.start(`local v = "b" return v .. wait()`)
	expect(t, w.Waiting(), 2)
	expect(t, w.call(`return "between"`), "between")
	w.waiting[1].Resume(lua.LString("2"))
	w.waiting[0].Resume(lua.LString("1"))
	expect(t, first.result+second.result, "a1b2")
	expect(t, w.Waiting(), 0)
}

func TestCancelEndsATaskOnce(t *testing.T) {
	w := newWorld(t, sandbox.Options{})
	e := w.start(`local v = "kept" get = function() return v end co = coroutine.create(wait) coroutine.resume(co)`)
	expect(t, w.call(`return coroutine.resume(co)`), "false cannot resume normal coroutine")
	task := w.next()
	task.Cancel()
	later := w.start(`local other = "other" return wait()`) // reuses the thread
	task.Resume()
	task.Fail("late")
	task.Cancel()
	expect(t, e.calls, 1)
	expect(t, errors.Is(e.err, sandbox.ErrCancelled), true)
	expect(t, later.calls, 0)
	expect(t, w.call(`return get(), coroutine.status(co)`), "kept dead")
}

func TestCloseCancelsTasksInOrderAndRefusesMore(t *testing.T) {
	w, order := newWorld(t, sandbox.Options{}), ""
	for _, name := range []string{"a", "b", "c", "d"} {
		w.Start(w.load("wait()"), func(_ []lua.LValue, err error) {
			expect(t, errors.Is(err, sandbox.ErrCancelled), true)
			order += name
		})
	}
	w.Close()
	expect(t, order, "abcd")
	expect(t, w.Waiting(), 0)
	expect(t, errors.Is(w.start("return 1").err, sandbox.ErrClosed), true)
}

func TestCloseFromInsideEndsTheRun(t *testing.T) {
	w := newWorld(t, sandbox.Options{})
	w.Lua().Register("quit", func(*lua.LState) int { w.Close(); return 0 })
	waiting, running := w.start("wait()"), w.start("pcall(quit) print('still here')")
	expect(t, errors.Is(waiting.err, sandbox.ErrCancelled), true)
	expect(t, errors.Is(running.err, sandbox.ErrCancelled), true)
	expect(t, len(w.printed), 0)
}

func TestWaitingIsCapped(t *testing.T) {
	w := newWorld(t, sandbox.Options{})
	fn := w.load("wait()")
	for range sandbox.MaxWaiting {
		w.Start(fn, nil)
	}
	expect(t, w.start("wait()").result, "error: test.lua:1: cannot wait: 4096 calls of this script are waiting already")
	expect(t, w.Waiting(), sandbox.MaxWaiting)
}

func TestATaskCallsIntoAnotherState(t *testing.T) {
	caller, provider := newWorld(t, limits(50_000, 0)), newWorld(t, sandbox.Options{})
	export := provider.load(`local n = ... if n < 0 then error("negative") end return n > 9 and wait() or n * 2`)
	caller.Lua().Register("export", func(ls *lua.LState) int {
		return caller.Wait(ls, func(task *sandbox.Task) {
			provider.Start(export, func(results []lua.LValue, err error) {
				if err != nil {
					task.Fail(err.Error())
				} else {
					task.Resume(results...)
				}
			}, ls.Get(1))
		})
	})
	e := caller.start(`return export(2), export(10), pcall(export, -1)`)
	provider.next().Resume(lua.LString("slow"))
	expect(t, e.result, "4 slow false test.lua:1: test.lua:1: negative")

	// Answers that come at once must not renew the budget.
	expect(t, scriptError(t, caller.start(`while true do export(1) end`).err).Limit, sandbox.InstructionLimit)
}

func TestAPanicInBeginLeavesTheTaskRunning(t *testing.T) {
	w := newWorld(t, sandbox.Options{})
	w.Lua().Register("broken", func(ls *lua.LState) int {
		return w.Wait(ls, func(*sandbox.Task) { ls.RaiseError("queue full") })
	})
	expect(t, w.finish(`return select(2, pcall(broken)), wait()`).result, "test.lua:1: queue full 1")
}

func TestReentryIsAnError(t *testing.T) {
	w := newWorld(t, sandbox.Options{})
	w.Lua().Register("again", func(ls *lua.LState) int {
		ls.Push(lua.LString(w.call("return 1")))
		ls.Push(lua.LString(w.start("return 1").result))
		return 2
	})
	const refusal = "error: test.lua:1: cannot call into a script that is itself in the middle of a call"
	expect(t, w.call("return again()"), refusal+" "+refusal)
}

func TestAResumeDuringAnotherRunFollowsIt(t *testing.T) {
	w := newWorld(t, sandbox.Options{})
	w.Lua().Register("wake", func(*lua.LState) int { w.next().Resume(); return 0 })
	sleeper := w.start(`wait() return order .. "sleeper"`)
	w.call(`wake() order = "waker, "`)
	expect(t, sleeper.result, "waker, sleeper")
}

func TestDoneMayStartTheNextTask(t *testing.T) {
	w, second := newWorld(t, sandbox.Options{}), ""
	w.Start(w.load(`return "first"`), func(results []lua.LValue, err error) {
		second = w.start(`return "second"`).result + " after " + show(results, err)
	})
	expect(t, second, "second after first")
}

func TestACallDoesNotAllocate(t *testing.T) {
	w := newWorld(t, sandbox.Options{})
	fn, args := w.load(`local n = ... last = n`), []lua.LValue{lua.LNumber(1000)}
	expect(t, testing.AllocsPerRun(100, func() { w.Start(fn, nil, args...) }), 0)
}
