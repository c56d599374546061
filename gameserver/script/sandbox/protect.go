package sandbox

import (
	"fmt"

	lua "github.com/yuin/gopher-lua"

	"dlmp/gameserver/script/sandbox/internal/vm"
)

// catchCost is the price in instructions of a Go panic and its recovery.
const catchCost = 60

// try runs f and says how it ended, leaving the Lua frames as they were at that moment. At the bottom of a thread
// it stops every panic; elsewhere only errors that a script may catch.
func (t *thread) try(bottom bool, f func()) (out outcome) {
	s, finished := t.state, false
	defer func() {
		if finished || !bottom && (s.abort != nil || s.transfer != noTransfer) {
			return
		}
		s.left -= catchCost
		cause := recover()
		switch {
		case s.abort != nil:
			out = outcome{kind: failed, problem: lua.LNil}
		case s.transfer == toResumer:
			s.transfer, out.kind = noTransfer, yielded
		case s.transfer == toHost:
			out.kind = waited
		default:
			out = outcome{kind: failed, problem: t.problemOf(cause)}
		}
	}()
	f()
	finished = true
	return out
}

func (t *thread) problemOf(cause any) lua.LValue {
	if err, ok := cause.(*lua.ApiError); ok {
		return err.Object
	}
	if cause == "lua callstack overflow" {
		return lua.LString(t.position(0) + "stack overflow")
	}
	return lua.LString(fmt.Sprintf("%sinternal error: %v", t.position(0), cause))
}

// The first register of a protecting frame holds its handler, or nil, and the function and its arguments follow.

func (s *State) basePcall(ls *lua.LState) int {
	ls.CheckAny(1)
	ls.Insert(lua.LNil, 1)
	return s.running.protectedCall()
}

func (s *State) baseXpcall(ls *lua.LState) int {
	fn, handler := ls.Get(1), ls.CheckFunction(2)
	ls.Replace(1, handler)
	ls.Replace(2, fn)
	return s.running.protectedCall()
}

func (t *thread) protectedCall() int {
	frame := t.vm.CurrentFrame
	t.state.spend(int64(4 + t.lua.GetTop()/2))
	out := t.try(false, func() { t.lua.Call(t.lua.GetTop()-2, lua.MultRet) })
	if out.kind == failed {
		return t.catch(frame, out.problem)
	}
	return protectedResults(t.lua)
}

func protectedResults(ls *lua.LState) int {
	ls.Replace(1, lua.LTrue)
	return ls.GetTop()
}

// catch unwinds to a protecting frame and pushes its results.
func (t *thread) catch(frame *vm.Frame, problem lua.LValue) int {
	handler := t.vm.Reg.Array[frame.LocalBase]
	t.unwindTo(frame)
	if handler != lua.LNil {
		problem = t.handle(frame, handler, problem)
	}
	if text, ok := problem.(lua.LString); ok {
		t.state.allocate(int64(len(text)))
	}
	t.lua.Push(lua.LFalse)
	t.lua.Push(problem)
	return 2
}

func (t *thread) unwindTo(frame *vm.Frame) {
	t.state.spend(t.openUpvalues() / 4)
	t.vm.CloseUpvalues(frame.LocalBase)
	t.popTo(frame)
	t.vm.Reg.Truncate(frame.LocalBase)
}

// handle calls an xpcall handler. With no debug library it cannot see the frames that failed, so they are gone by
// now, which leaves it room to run after a stack overflow.
func (t *thread) handle(frame *vm.Frame, handler, problem lua.LValue) lua.LValue {
	t.handlers++
	out := t.try(false, func() {
		t.lua.Push(handler)
		t.lua.Push(problem)
		t.lua.Call(1, 1)
	})
	t.handlers--
	if out.kind == failed {
		problem = out.problem
	} else {
		problem = t.lua.Get(-1)
	}
	t.unwindTo(frame)
	return problem
}

func (s *State) protects(frame *vm.Frame) bool {
	return frame.Fn == s.pcall || frame.Fn == s.xpcall
}

// innermostProtection finds the pcall that must catch an error. One that is the current frame with a bad argument
// is the source of the error and has not called anything.
func (t *thread) innermostProtection() *vm.Frame {
	for frame := t.vm.CurrentFrame; frame != nil; frame = frame.Parent {
		if frame != t.vm.CurrentFrame && t.state.protects(frame) {
			return frame
		}
	}
	return nil
}
