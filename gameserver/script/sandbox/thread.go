package sandbox

import (
	"context"

	lua "github.com/yuin/gopher-lua"

	"dlmp/gameserver/script/sandbox/internal/vm"
)

const (
	maxDepth         = 5000    // nested calls, over all coroutines of a run
	maxRegisters     = 1 << 18 // values on the stack of one thread
	initialRegisters = 128
	numbersPerBlock  = 8 // one live number keeps its whole block alive
)

// thread is the root of a call, or a coroutine.
//
// A thread is suspended by a Go panic, which drops the Go stack and leaves the Lua frames as they are. The only Go
// frames that may be dropped are those that proceed knows how to finish: pcall, xpcall and the suspending call.
type thread struct {
	context.Context // The interpreter calls Done before each instruction.

	state *State
	lua   *lua.LState
	vm    *vm.Thread
	stack vm.CallStack
	boxer vm.Boxer

	depthLimit int
	handlers   int     // xpcall handlers in progress
	registers  int     // how many have been paid for
	parent     *thread // who resumed this coroutine, while it runs or waits
	child      *thread

	// Of a coroutine.
	body    *lua.LFunction // until it starts
	wrapped bool

	// Of a root.
	done func([]lua.LValue, error) // nil under Call
	task *Task
}

// transfer says where a panic that is not an error is going.
type transfer uint8

const (
	noTransfer transfer = iota
	toResumer           // coroutine.yield
	toHost              // Wait
)

// unwinding is the value of a panic whose meaning is in State.transfer or State.abort.
type unwinding struct{}

// outcome is how a thread stopped running.
type outcome struct {
	kind    outcomeKind
	problem lua.LValue
}

type outcomeKind uint8

const (
	returned outcomeKind = iota
	yielded
	waited
	failed
)

func (s *State) newThread() *thread {
	ls, _ := s.main.NewThread()
	t := &thread{
		Context: context.Background(), state: s,
		lua: ls, vm: vm.OpenThread(ls), stack: vm.OpenCallStack(ls), boxer: vm.OpenBoxer(ls),
		registers: initialRegisters,
	}
	ls.SetContext(t)
	ls.Panic = t.onError
	t.vm.HasErrorFunc = true
	t.vm.Alloc.Size = numbersPerBlock
	return t
}

func threadOf(ls *lua.LState) *thread {
	t, _ := ls.Context().(*thread)
	return t
}

// values returns the results of a thread that returned, or the arguments of the Go function that it is in.
func (t *thread) values() []lua.LValue {
	return t.vm.Reg.Array[t.vm.Reg.Top-t.lua.GetTop() : t.vm.Reg.Top]
}

// start calls fn on an empty thread.
func (t *thread) start(fn *lua.LFunction, args []lua.LValue) outcome {
	return t.try(true, func() {
		t.lua.Push(fn)
		t.lua.Call(t.push(args), lua.MultRet)
	})
}

// proceed ends the Go call in which t, or the coroutine that it resumed, is suspended, and runs on.
func (t *thread) proceed(a answer) outcome {
	out := t.try(true, func() {
		if t.child == nil {
			t.finishGoCall(t.accept(a))
		} else {
			t.enter(t.child)
			t.finishGoCall(t.leave(t.child.proceed(a)))
		}
		t.runFrames()
	})
	// A pcall that is still on the stack has lost its Go frame, so its errors arrive here.
	for out.kind == failed && t.state.abort == nil {
		frame := t.innermostProtection()
		if frame == nil {
			break
		}
		problem := out.problem
		out = t.try(true, func() {
			t.finishGoCall(t.catch(frame, problem))
			t.runFrames()
		})
	}
	return out
}

// runFrames runs a thread that has no Go stack until its last frame returns.
func (t *thread) runFrames() {
	for t.vm.CurrentFrame != nil {
		if t.vm.CurrentFrame.Fn.IsG {
			t.finishGoCall(protectedResults(t.lua))
		} else {
			t.vm.MainLoop(t.lua, nil)
		}
	}
}

// finishGoCall pops the current Go frame, as if its function had returned count.
func (t *thread) finishGoCall(count int) {
	frame, reg := t.vm.CurrentFrame, t.vm.Reg
	to, want := frame.ReturnBase, frame.NRet
	if caller := frame.Parent; caller != nil && !caller.Fn.IsG && caller.Current().Op() == lua.OP_TAILCALL {
		to, want = frame.Base, lua.MultRet // The return that follows the tail call passes them on.
	}
	if want == lua.MultRet {
		want = count
	}
	kept := min(count, want)
	copy(reg.Array[to:to+kept], reg.Array[reg.Top-count:])
	reg.Truncate(to + kept)
	t.popTo(frame.Parent)
	for range want - kept {
		t.lua.Push(lua.LNil)
	}
}

// popTo makes frame the current one. Nil pops all.
func (t *thread) popTo(frame *vm.Frame) {
	depth := 0
	if frame != nil {
		depth = frame.Idx + 1
	}
	if depth < t.stack.Sp() {
		t.stack.SetSp(depth)
	}
	t.vm.CurrentFrame = frame
}

// reset empties t, and kills the coroutines that were running or waiting under it.
func (t *thread) reset() {
	if child := t.child; child != nil {
		child.reset()
		child.lua.Dead = true
	}
	t.parent, t.child, t.handlers = nil, nil, 0
	t.vm.CloseUpvalues(0)
	t.popTo(nil)
	t.vm.Reg.Truncate(0)
}

func (t *thread) accept(a answer) int {
	if a.thrown != nil {
		throw(a.thrown)
	}
	if a.fails {
		t.raise(a.message)
	}
	return t.push(a.values)
}

func (t *thread) push(values []lua.LValue) int {
	t.vm.Reg.GrowBy = max(t.vm.Reg.GrowBy, len(values))
	for _, v := range values {
		if v == nil {
			v = lua.LNil
		}
		t.lua.Push(v)
	}
	return len(values)
}

// barrier names the innermost call of t that cannot be suspended, or returns "".
func (t *thread) barrier() string {
	if t.handlers > 0 {
		return "an error handler"
	}
	t.state.spend(int64(t.vm.CurrentFrame.Idx / 4))
	for frame := t.vm.CurrentFrame.Parent; frame != nil; frame = frame.Parent {
		if frame.Fn.IsG {
			if !t.state.protects(frame) {
				return "a function called by '" + calledAs(frame) + "'"
			}
			continue
		}
		switch frame.Current().Op() {
		case lua.OP_CALL, lua.OP_TAILCALL:
		case lua.OP_TFORLOOP:
			return "an iterator"
		default:
			return "a metamethod"
		}
	}
	return ""
}
