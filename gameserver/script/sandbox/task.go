package sandbox

import (
	"cmp"
	"maps"
	"slices"

	lua "github.com/yuin/gopher-lua"
)

// MaxWaiting is how many tasks of one State may wait at once.
const MaxWaiting = 4096

// Task is a call made by Start that has waited at least once.
type Task struct {
	state  *State
	root   *thread
	order  uint64
	phase  phase
	answer answer
}

type phase uint8

const (
	active    phase = iota // running Lua
	beginning              // inside the begin function of Wait
	suspended
	answered // has its answer, and goes on as soon as it can
	cancelled
	ended
)

// answer is how a suspended Go function ends: with values, or by raising a message.
type answer struct {
	values  []lua.LValue
	message string
	fails   bool
	thrown  lua.LValue // raised as it is, when not nil
}

// Wait suspends the running Task, through any pcall and coroutine, until it is resumed. A Go function ends with
// `return s.Wait(ls, begin)`. Where waiting is impossible, Wait raises an error and does not call begin.
//
// If begin itself answers the Task, the script never waits and keeps its present budget, so that a loop of such
// calls still ends.
func (s *State) Wait(ls *lua.LState, begin func(*Task)) int {
	s.checkCanWait(ls)
	task := s.root.task
	if task == nil {
		s.started++
		task = &Task{state: s, root: s.root, order: s.started}
		s.root.task = task
	}
	task.begin(begin)
	s.checkAbort()
	if task.phase == answered {
		return s.running.accept(task.takeAnswer())
	}
	task.phase = suspended
	s.waiting[task] = struct{}{}
	s.transfer = toHost
	panic(unwinding{})
}

func (s *State) checkCanWait(ls *lua.LState) {
	s.checkAbort()
	if s.root == nil || s.running.lua != ls {
		ls.RaiseError("cannot wait outside a task")
	}
	if s.root.done == nil {
		const text = "cannot wait here: this function must answer at once"
		if s.refusal == nil {
			s.refusal = s.running.newError(text, NoLimit)
		}
		s.running.raise(text)
	}
	for t := s.running; t != nil; t = t.parent {
		if place := t.barrier(); place != "" {
			s.running.raise("cannot wait inside " + place)
		}
	}
	if len(s.waiting) >= MaxWaiting {
		ls.RaiseError("cannot wait: %d calls of this script are waiting already", MaxWaiting)
	}
}

func (t *Task) begin(begin func(*Task)) {
	returned := false
	defer func() {
		if !returned {
			t.takeAnswer()
		}
	}()
	t.phase = beginning
	begin(t)
	returned = true
}

func (t *Task) takeAnswer() answer {
	a := t.answer
	t.phase, t.answer = active, answer{}
	return a
}

// Resume makes the waiting Go function return values, with a fresh instruction budget. If the State is running
// another call, the task goes on when that run ends. On a task that is not waiting it does nothing.
func (t *Task) Resume(values ...lua.LValue) {
	t.give(answer{values: slices.Clone(values)})
}

// Fail is like Resume, but raises a Lua error, with file and line, at the waiting call.
func (t *Task) Fail(message string) {
	t.give(answer{message: message, fails: true})
}

// Raise is like Fail, but raises any value, and adds no file and line.
func (t *Task) Raise(value lua.LValue) {
	t.give(answer{thrown: value})
}

func (t *Task) give(a answer) {
	switch t.phase {
	case beginning:
		t.phase, t.answer = answered, a
	case suspended:
		t.phase, t.answer = answered, a
		t.state.whenIdle(t.proceed)
	case active, answered, cancelled, ended:
	}
}

func (t *Task) proceed() {
	if t.phase != answered {
		return
	}
	s, root, a := t.state, t.root, t.takeAnswer()
	delete(s.waiting, t)
	s.beginRun(root, a.values)
	s.settle(root, root.proceed(a))
}

// Cancel drops the task, whose done gets ErrCancelled. On an ended task it does nothing.
func (t *Task) Cancel() {
	s := t.state
	switch {
	case t.phase == ended || t.phase == cancelled:
	case t.root == s.root:
		s.stop(ErrCancelled)
	default:
		t.phase = cancelled
		delete(s.waiting, t)
		s.whenIdle(func() {
			done := t.root.done
			s.recycle(t.root)
			done(nil, ErrCancelled)
		})
	}
}

// Waiting returns how many tasks are suspended, at most MaxWaiting.
func (s *State) Waiting() int { return len(s.waiting) }

func (s *State) waitingTasks() []*Task {
	return slices.SortedFunc(maps.Keys(s.waiting), func(a, b *Task) int { return cmp.Compare(a.order, b.order) })
}
