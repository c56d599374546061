//go:build linux

package main

import (
	"io"
	"maps"
	"slices"
	"testing"
	"time"
)

func healthy() record {
	r := record{bots: 200, duration: 10 * time.Minute, done: map[string]int{races: 4, reloads: 70}, faults: map[string]int{}}
	r.before = sample{heap: 9 * mebibyte, goroutines: 40, openFiles: 30, running: float64(len(resources))}
	for _, name := range resources {
		r.before[luaMemory+`{resource="`+name+`"}`] = 100 * kibibyte
	}
	r.after = maps.Clone(r.before)
	for _, d := range duties {
		r.done[d.name], r.after[d.metric] = 20_000, 20_000
	}
	for i := range samples {
		r.playing = append(r.playing, sample{
			heap: float64(30+i%4*20) * mebibyte, goroutines: 300, openFiles: 200,
			players: 200, `dlmp_carrier_players{carrier="ws"}`: 100, `dlmp_carrier_players{carrier="udp"}`: 100,
		})
	}
	return r
}

func TestTheVerdictFailsOnGrowthIdlenessOrAFaultAndOnNothingElse(t *testing.T) {
	for name, c := range map[string]struct {
		change func(*record)
		failed string
	}{
		"flat, with bursts":    {func(*record) {}, ""},
		"within the tolerance": {func(r *record) { r.after[heap] += 100 * kibibyte; r.after[goroutines] += 4 }, ""},
		"shrunk":               {func(r *record) { r.after[heap] /= 2 }, ""},
		"two kilobytes a join": {func(r *record) { r.after[heap] += 3000 * kibibyte }, "heap in KiB, empty"},
		"a Lua entry a join":   {func(r *record) { r.after[luaMemory+`{resource="shop"}`] += 40 * kibibyte }, "Lua of shop in KiB"},
		"goroutines kept":      {func(r *record) { r.after[goroutines] += 5 }, "goroutines, empty"},
		"files kept":           {func(r *record) { r.after[openFiles] += 5 }, "open files, empty"},
		"nothing measured":     {func(r *record) { delete(r.before, openFiles); delete(r.after, openFiles) }, "open files, empty"},
		"sessions that swell": {func(r *record) {
			for i, s := range r.playing {
				s[heap] += float64(i) * mebibyte / 3
			}
		}, "heap in KiB, playing"},
		"no race":             {func(r *record) { r.done[races] = 0 }, races},
		"few reloads":         {func(r *record) { r.done[reloads] = 10 }, reloads},
		"no churn":            {func(r *record) { r.done[joins] = 200 }, joins},
		"old resumes":         {func(r *record) { r.before["dlmp_resumes_total"] = 20_000 }, "resumes"},
		"half empty for once": {func(r *record) { r.playing[15][players] = 100 }, "fewest players"},
		"one carrier":         {func(r *record) { delete(r.playing[15], `dlmp_carrier_players{carrier="udp"}`) }, "fewest on UDP"},
		"a stopped resource":  {func(r *record) { r.after[running]-- }, "resources running"},
		"a dropped bot":       {func(r *record) { r.faults["playing: too slow"] = 1 }, "faults that bots met"},
		"a logged error":      {func(r *record) { r.logged = []string{"level=ERROR"} }, "errors in the log"},
		"a Lua error":         {func(r *record) { r.after[luaErrors+`{resource="shop"}`] = 1 }, "errors in resources"},
	} {
		r := healthy()
		c.change(&r)
		checks := r.judge()
		if err := report(io.Discard, checks); (err != nil) != (c.failed != "") {
			t.Errorf("%s: the run ends with %v", name, err)
		}
		for _, wrong := range slices.DeleteFunc(checks, func(k check) bool { return k.holds == (k.name != c.failed) }) {
			t.Errorf("%s: %+v", name, wrong)
		}
	}
}
