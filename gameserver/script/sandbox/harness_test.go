package sandbox_test

import (
	"errors"
	"strings"
	"testing"

	lua "github.com/yuin/gopher-lua"

	"dlmp/gameserver/script/sandbox"
)

// world is a State with a global wait(), whose tasks the test answers.
type world struct {
	*sandbox.State
	tb      testing.TB
	printed []string
	waiting []*sandbox.Task
}

func newWorld(tb testing.TB, options sandbox.Options) *world {
	tb.Helper()
	w := &world{tb: tb}
	options.Print = func(line string) { w.printed = append(w.printed, line) }
	w.State = sandbox.New(options)
	tb.Cleanup(w.Close)
	w.Lua().Register("wait", func(ls *lua.LState) int {
		return w.Wait(ls, func(task *sandbox.Task) { w.waiting = append(w.waiting, task) })
	})
	return w
}

func limits(instructions, memory int64) sandbox.Options {
	return sandbox.Options{Limits: sandbox.Limits{Instructions: instructions, Memory: memory}}
}

func (w *world) load(source string) *lua.LFunction {
	w.tb.Helper()
	chunk, err := sandbox.Compile("test.lua", []byte(source))
	if err != nil {
		w.tb.Fatal(err)
	}
	return w.Function(chunk)
}

// ending records the calls of a done function.
type ending struct {
	calls  int
	result string // the values, or "error: " and the message
	err    error
}

func (e *ending) done(results []lua.LValue, err error) {
	e.calls++
	e.result, e.err = show(results, err), err
}

func show(results []lua.LValue, err error) string {
	if err != nil {
		return "error: " + err.Error()
	}
	var texts []string
	for _, v := range results {
		texts = append(texts, v.String())
	}
	return strings.Join(texts, " ")
}

func (w *world) start(source string) *ending {
	w.tb.Helper()
	e := &ending{}
	w.Start(w.load(source), e.done)
	return e
}

func (w *world) call(source string) string {
	w.tb.Helper()
	return show(w.Call(w.load(source)))
}

// next returns the task that has waited longest.
func (w *world) next() *sandbox.Task {
	w.tb.Helper()
	if len(w.waiting) == 0 {
		w.tb.Fatal("no task is waiting")
	}
	task := w.waiting[0]
	w.waiting = w.waiting[1:]
	return task
}

// finish runs source, answering its waits with 1, 2, 3 and so on.
func (w *world) finish(source string) *ending {
	w.tb.Helper()
	e := w.start(source)
	for n := 1; len(w.waiting) > 0; n++ {
		w.next().Resume(lua.LNumber(n))
	}
	if e.calls != 1 {
		w.tb.Fatalf("done was called %d times", e.calls)
	}
	return e
}

func expect[T comparable](tb testing.TB, got, want T) {
	tb.Helper()
	if got != want {
		tb.Errorf("got  %v\nwant %v", got, want)
	}
}

func scriptError(tb testing.TB, err error) *sandbox.Error {
	tb.Helper()
	problem, ok := errors.AsType[*sandbox.Error](err)
	if !ok {
		tb.Fatalf("got %v, want a *sandbox.Error", err)
	}
	return problem
}

// scripts maps a behaviour to a script and what it returns.
type scripts map[string][2]string

func (cases scripts) check(t *testing.T) {
	t.Helper()
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			expect(t, newWorld(t, sandbox.Options{}).finish(c[0]).result, c[1])
		})
	}
}
