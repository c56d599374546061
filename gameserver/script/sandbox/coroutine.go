package sandbox

import (
	lua "github.com/yuin/gopher-lua"
)

// resumeDepth is how many nested calls a resume counts as, for the Go stack that it takes.
const resumeDepth = 20

func (s *State) coroutineLibrary() map[string]lua.LGFunction {
	return map[string]lua.LGFunction{
		"create": func(ls *lua.LState) int {
			ls.Push(s.newCoroutine(ls).lua)
			return 1
		},
		"wrap": func(ls *lua.LState) int {
			co := s.newCoroutine(ls)
			// The upvalue shows the coroutine to the memory estimate.
			ls.Push(ls.NewClosure(func(*lua.LState) int { return s.running.resume(co, true, 0) }, co.lua))
			return 1
		},
		"resume": func(ls *lua.LState) int {
			return s.running.resume(checkCoroutine(ls), false, 1)
		},
		"yield":   s.coroutineYield,
		"status":  s.coroutineStatus,
		"running": s.coroutineRunning,
	}
}

func (s *State) newCoroutine(ls *lua.LState) *thread {
	body := ls.CheckFunction(1)
	s.Charge(ls, 400, threadBytes)
	co := s.newThread()
	co.body = body
	return co
}

func checkCoroutine(ls *lua.LState) *thread {
	co, ok := ls.Get(1).(*lua.LState)
	if !ok || threadOf(co) == nil {
		ls.ArgError(1, "coroutine expected")
	}
	return threadOf(co)
}

func (s *State) status(co *thread) string {
	switch {
	case co.lua.Dead:
		return "dead"
	case co == s.running:
		return "running"
	case co.parent != nil:
		return "normal"
	}
	return "suspended"
}

// resume runs co with the arguments of the current Go call, less the first skip, and pushes that call's results.
func (t *thread) resume(co *thread, wrapped bool, skip int) int {
	if status := t.state.status(co); status != "suspended" {
		return t.resumeFailed(wrapped, lua.LString("cannot resume "+status+" coroutine"))
	}
	if t.vm.CurrentFrame.Idx+resumeDepth >= t.depthLimit {
		return t.resumeFailed(wrapped, lua.LString("stack overflow"))
	}
	args := t.values()[skip:]
	t.state.spend(int64(8 + len(args)))
	co.wrapped = wrapped
	t.enter(co)
	if body := co.body; body != nil {
		co.body = nil
		return t.leave(co.start(body, args))
	}
	return t.leave(co.proceed(answer{values: args}))
}

func (t *thread) enter(co *thread) {
	t.child, co.parent, t.state.running = co, t, co
	co.depthLimit = t.depthLimit - t.vm.CurrentFrame.Idx - resumeDepth
}

// leave takes control back from the child of t, and pushes the results of the call that resumed it.
func (t *thread) leave(out outcome) int {
	s, co := t.state, t.child
	if out.kind == waited || s.abort != nil {
		panic(unwinding{})
	}
	t.child, co.parent, s.running = nil, nil, t
	if out.kind != yielded {
		co.lua.Dead = true
		defer co.reset()
	}
	if out.kind == failed {
		return t.resumeFailed(co.wrapped, out.problem)
	}
	t.lua.SetTop(0)
	if !co.wrapped {
		t.lua.Push(lua.LTrue)
	}
	s.spend(int64(t.push(co.values())))
	return t.lua.GetTop()
}

func (t *thread) resumeFailed(wrapped bool, problem lua.LValue) int {
	text, isText := problem.(lua.LString)
	t.state.allocate(int64(len(text)))
	if wrapped {
		if isText {
			problem = lua.LString(t.position(1)) + text
		}
		throw(problem)
	}
	t.lua.Push(lua.LFalse)
	t.lua.Push(problem)
	return 2
}

func (s *State) coroutineYield(*lua.LState) int {
	if s.running == s.root {
		s.running.raise("attempt to yield from outside a coroutine")
	}
	if place := s.running.barrier(); place != "" {
		s.running.raise("attempt to yield inside " + place)
	}
	s.transfer = toResumer
	panic(unwinding{})
}

func (s *State) coroutineStatus(ls *lua.LState) int {
	ls.Push(lua.LString(s.status(checkCoroutine(ls))))
	return 1
}

// coroutineRunning never shows a root thread, which will be reused for other calls.
func (s *State) coroutineRunning(ls *lua.LState) int {
	if s.running == s.root {
		ls.Push(lua.LNil)
	} else {
		ls.Push(ls)
	}
	return 1
}
