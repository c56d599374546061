package sandbox_test

import (
	"maps"
	"slices"
	"testing"

	lua "github.com/yuin/gopher-lua"

	"dlmp/gameserver/script/sandbox"
)

func BenchmarkCall(b *testing.B) {
	w := newWorld(b, sandbox.Options{})
	w.call("seen = {}")
	fn, args := w.load("local id = ... seen[id] = not seen[id]"), []lua.LValue{lua.LNumber(1)}
	b.ReportAllocs()
	for b.Loop() {
		if _, err := w.Call(fn, args...); err != nil {
			b.Fatal(err)
		}
	}
}

func BenchmarkWaitInsidePcall(b *testing.B) {
	w := newWorld(b, sandbox.Options{})
	fn := w.load("pcall(wait)")
	b.ReportAllocs()
	for b.Loop() {
		w.Start(fn, nil)
		w.next().Resume()
	}
}

func BenchmarkNew(b *testing.B) {
	b.ReportAllocs()
	for b.Loop() {
		sandbox.New(sandbox.Options{}).Close()
	}
}

// BenchmarkOverrun shows how long each kind of endless script takes to use up the default budget.
func BenchmarkOverrun(b *testing.B) {
	for _, name := range slices.Sorted(maps.Keys(spinners)) {
		b.Run(name, func(b *testing.B) {
			w := newWorld(b, sandbox.Options{})
			fn := w.load(spinners[name])
			for b.Loop() {
				w.Start(fn, nil)
			}
		})
	}
}

// BenchmarkEstimate walks 30 MiB of small tables.
func BenchmarkEstimate(b *testing.B) {
	w := newWorld(b, limits(1e9, 0))
	w.call("all = {} for i = 1, 33000 do all[i] = { id = i, name = 'n' .. i } end")
	fn := w.load("collectgarbage()")
	for b.Loop() {
		w.Start(fn, nil)
	}
	b.ReportMetric(float64(w.Usage().Memory>>20), "MiB")
}
