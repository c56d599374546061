package sandbox

import (
	"slices"

	lua "github.com/yuin/gopher-lua"
)

// maxIdle is how many finished threads a State keeps for reuse.
const maxIdle = 8

// Call runs fn to its end. It may not wait: Wait raises an error, and the call fails even if the script catches it.
func (s *State) Call(fn *lua.LFunction, args ...lua.LValue) ([]lua.LValue, error) {
	if err := s.available(); err != nil {
		return nil, err
	}
	root := s.takeThread()
	s.beginRun(root, args)
	results, err := s.endRun(root, root.start(fn, args))
	s.runDeferred()
	return results, err
}

// Start runs fn as a Task, at once. It calls done exactly once, perhaps before it returns, and never while s runs
// Lua, unless the error is that s is running already. done may be nil.
func (s *State) Start(fn *lua.LFunction, done func(results []lua.LValue, err error), args ...lua.LValue) {
	if done == nil {
		done = func([]lua.LValue, error) {}
	}
	if err := s.available(); err != nil {
		done(nil, err)
		return
	}
	root := s.takeThread()
	root.done = done
	s.beginRun(root, args)
	s.settle(root, root.start(fn, args))
}

func (s *State) available() error {
	switch {
	case s.closed:
		return ErrClosed
	case s.root != nil:
		return &Error{Message: s.running.position(0) + "cannot call into a script that is itself in the middle of a call"}
	}
	return nil
}

func (s *State) beginRun(root *thread, inputs []lua.LValue) {
	s.root, s.running, s.left = root, root, s.limits.Instructions
	root.depthLimit = maxDepth
	for _, v := range inputs {
		s.memory.allocated += shallowSize(v)
	}
}

func (s *State) used() int64 { return s.limits.Instructions - max(s.left, 0) }

// leaveRun makes s idle and returns the error that the script could not catch, if any.
func (s *State) leaveRun() error {
	err := s.abort
	if err == nil && s.refusal != nil {
		err = s.refusal
	}
	s.spent += s.used()
	s.memory.allocated += s.used() * bytesPerInstruction
	s.root, s.running, s.abort, s.refusal, s.transfer = nil, nil, nil, nil, noTransfer
	return err
}

// endRun ends a run whose thread is finished, and recycles the thread.
func (s *State) endRun(root *thread, out outcome) (results []lua.LValue, err error) {
	if out.kind == failed && s.abort == nil {
		err = root.describe(out.problem)
	}
	if fatal := s.leaveRun(); fatal != nil {
		err = fatal
	}
	if values := root.values(); err == nil && len(values) > 0 {
		results = slices.Clone(values)
	}
	s.recycle(root)
	return results, err
}

// settle ends a run of a task, which has either finished or begun to wait.
func (s *State) settle(root *thread, out outcome) {
	if out.kind == waited {
		_ = s.leaveRun() // Wait suspends only a run that has no error.
	} else {
		done := root.done
		done(s.endRun(root, out))
	}
	s.runDeferred()
}

// whenIdle runs f now, or after the run in progress.
func (s *State) whenIdle(f func()) {
	if s.root == nil {
		f()
		return
	}
	s.deferred = append(s.deferred, f)
}

func (s *State) runDeferred() {
	for len(s.deferred) > 0 {
		next := s.deferred[0]
		s.deferred[0] = nil
		s.deferred = s.deferred[1:]
		next()
	}
}

func (s *State) takeThread() *thread {
	last := len(s.idle) - 1
	if last < 0 {
		s.memory.allocated += threadBytes
		return s.newThread()
	}
	t := s.idle[last]
	s.idle = s.idle[:last]
	return t
}

func (s *State) recycle(root *thread) {
	if task := root.task; task != nil {
		task.phase, task.root = ended, nil
		delete(s.waiting, task)
	}
	root.task, root.done = nil, nil
	root.reset()
	if !s.closed && len(s.idle) < maxIdle && len(root.vm.Reg.Array) <= 8*initialRegisters {
		s.idle = append(s.idle, root)
	}
}
