//go:build linux

package main

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"time"
)

// samples is how many are taken during play.
const samples = 30

// record is all that a verdict goes by.
type record struct {
	bots          int
	duration      time.Duration
	before, after sample // of the empty server
	playing       []sample
	done          map[string]int // by deed
	faults        map[string]int // what the bots did not expect, with how often
	logged        []string       // the server's errors
}

type check struct {
	name, figures string
	holds         bool
}

// gauges are what must not grow. The empty server may gain so many units, and the one in play a share more.
var gauges = []struct {
	name, metric    string
	unit, tolerance float64
}{
	{"heap in KiB", heap, kibibyte, 1024},
	{"goroutines", goroutines, 1, 4},
	{"open files", openFiles, 1, 4},
}

const (
	playingShare = 0.15
	// luaTolerance is what the Lua of one resource may gain on the empty server, in KiB.
	luaTolerance = 32
)

// duties are the work that must have happened: the least for each 100 bots in a minute, about a third of what they do.
// A name with no metric is a deed that the bots count.
var duties = []struct {
	name, metric string
	least        float64
}{
	{joins, "", 20},
	{newAccounts, "", 5},
	{"quits", `dlmp_disconnects_total{cause="quit"}`, 5},
	{"kicks", `dlmp_disconnects_total{cause="kicked"}`, 4},
	{"sessions lost", `dlmp_disconnects_total{cause="lost"}`, 2},
	{"sessions replaced", `dlmp_disconnects_total{cause="replaced"}`, 2},
	{"resumes", "dlmp_resumes_total", 15},
	{"voice frames heard", `dlmp_voice_frames_total{direction="out"}`, 500},
	{chatLines, "", 15},
	{viewsOpened, "", 50},
	{viewActions, "", 20},
	{kills, "", 5},
	{metresDriven, "", 500},
}

func (r record) judge() []check {
	return slices.Concat(r.judgeGrowth(), r.judgeWork(), r.judgeFaults())
}

// judgeGrowth compares the empty server after with before, which shows what outlives a session, and the last third of play with
// the first, which shows what a session gathers. A third counts by its lowest sample, since a leak lifts that and a burst does not.
func (r record) judgeGrowth() (checks []check) {
	third := len(r.playing) / 3
	for _, g := range gauges {
		first, last := lowest(r.playing[:third], g.metric)/g.unit, lowest(r.playing[len(r.playing)-third:], g.metric)/g.unit
		checks = append(checks,
			flat(g.name+", empty", r.before[g.metric]/g.unit, r.after[g.metric]/g.unit, g.tolerance),
			flat(g.name+", playing", first, last, g.tolerance+playingShare*first))
	}
	lua := func(s sample, resource string) float64 {
		return s[fmt.Sprintf("%s{resource=%q}", luaMemory, resource)] / kibibyte
	}
	worst := slices.MaxFunc(resources, func(a, b string) int {
		return cmp.Compare(lua(r.after, a)-lua(r.before, a), lua(r.after, b)-lua(r.before, b))
	})
	return append(checks, flat("Lua of "+worst+" in KiB", lua(r.before, worst), lua(r.after, worst), luaTolerance))
}

// flat also fails for a figure that was never there.
func flat(name string, from, to, tolerance float64) check {
	return check{name, fmt.Sprintf("%.0f → %.0f, and may gain %.0f", from, to, tolerance), from > 0 && to-from <= tolerance}
}

// lowest is 0 for no samples.
func lowest(among []sample, metric string) (least float64) {
	for i, s := range among {
		if value := s.total(metric); i == 0 || value < least {
			least = value
		}
	}
	return least
}

func (r record) judgeWork() []check {
	bots, minutes := float64(r.bots), r.duration.Minutes()
	checks := []check{
		atLeast("fewest players", lowest(r.playing, players), 0.8*bots),
		atLeast("fewest on WebSocket", lowest(r.playing, `dlmp_carrier_players{carrier="ws"}`), 0.3*bots),
		atLeast("fewest on UDP", lowest(r.playing, `dlmp_carrier_players{carrier="udp"}`), 0.3*bots),
		atLeast(races, float64(r.done[races]), minutes/5),
		atLeast(reloads, float64(r.done[reloads]), minutes/2/reloadInterval.Minutes()/3),
		atLeast("resources running", r.after.total(running), float64(len(resources))),
	}
	for _, d := range duties {
		done := float64(r.done[d.name])
		if d.metric != "" {
			done = r.after[d.metric] - r.before[d.metric]
		}
		checks = append(checks, atLeast(d.name, done, d.least*bots/100*minutes))
	}
	return checks
}

func atLeast(name string, got, least float64) check {
	return check{name, fmt.Sprintf("%.0f, and needs %.0f", got, math.Ceil(least)), got >= least}
}

func (r record) judgeFaults() []check {
	none := func(name string, count int, examples []string) check {
		figures := fmt.Append(nil, count)
		for _, example := range examples[:min(len(examples), 5)] {
			figures = fmt.Appendf(figures, "\n        %.300s", example)
		}
		return check{name, string(figures), count == 0}
	}
	met := 0
	for _, count := range r.faults {
		met += count
	}
	return []check{
		none("faults that bots met", met, slices.Sorted(maps.Keys(r.faults))),
		none("errors in the log", len(r.logged), r.logged),
		none("errors in resources", int(r.after.total(luaErrors)), nil),
	}
}
