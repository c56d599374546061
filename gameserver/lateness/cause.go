package lateness

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"dlmp/gameserver/facade"
)

// account says where one step's time went.
type account struct {
	waited  time.Duration // after it was due, for a processor
	between time.Duration // after it was due, for work between steps to end
	phases  [facade.Phases]time.Duration
	logged  bool
	busiest spent // the resource with most Lua, whose time lies within the others

	window time.Duration // from the end of the step before to its own
	used   Usage         // by the process in that time
}

var phaseAdvice = [facade.Phases]string{
	facade.PhaseInputs:      "many messages, joins or commands came at once; if it goes on, lower game.max_players or game.tick_rate",
	facade.PhaseTimers:      "resources' timers took the time together; the console's profile command shows each one's share",
	facade.PhaseWorld:       "the world holds more than this machine can step; lower game.tick_rate, or use fewer players, vehicles and pickups",
	facade.PhaseViews:       "resources updated many views at once; have them update less often, or with less state",
	facade.PhaseReplication: "too many players see each other; lower game.view_distance or game.max_players",
	facade.PhaseSending:     "there were more connections than this machine can write to in a step; lower game.max_players or game.tick_rate",
}

// lost is the time from when the step could have begun until it ended.
func (a account) lost() time.Duration {
	sum := a.waited + a.between
	for _, took := range a.phases {
		sum += took
	}
	return sum
}

// cause names what took most of the time. A stopwatch also runs while the process does not,
// so a part of the step is blamed only if the process had a processor for at least half as long.
func (a account) cause() (cause, advice string) {
	longest := slices.Max(a.phases[:])
	phase := facade.StepPhase(slices.Index(a.phases[:], longest))
	work := a.lost() - a.waited
	switch {
	case a.used.Collector >= a.lost()/2:
		return "garbage collector", "the process is short of memory or makes much garbage; raise GOMEMLIMIT if it is set, and see the resources' memory on the dashboard"
	case a.waited > work && a.used.CPU >= a.window*3/4:
		return "busy process", "other work in this process, such as a rush of logins, had the processors; give it more cores, or run the site apart with dlmp site"
	case a.waited > work || a.used.CPU < work/2:
		return "not scheduled", "the machine did not run the process; look for other busy programs, a CPU quota, swapping or a paused virtual machine"
	case a.busiest.time >= work/2:
		return "resource " + a.busiest.resource, fmt.Sprintf("its Lua ran for %v; spread that work over several steps, or stop the resource", round(a.busiest.time))
	case a.between > longest:
		return "work between steps", "handlers that went on after their queries took the time; the console's profile command shows whose"
	}
	return phase.String(), phaseAdvice[phase]
}

// explain returns the fields of a log line. It leaves out the parts that took under a millisecond.
func (a account) explain() []any {
	var parts []string
	add := func(name string, took time.Duration) {
		if took >= time.Millisecond {
			parts = append(parts, fmt.Sprint(name, " ", round(took)))
		}
	}
	add("waiting to start", a.waited)
	add("between steps", a.between)
	for phase, took := range a.phases {
		add(facade.StepPhase(phase).String(), took)
	}
	cause, advice := a.cause()
	return []any{"cause", cause, "took", round(a.lost()).String(), "parts", strings.Join(parts, ", "), "advice", advice}
}

func round(d time.Duration) time.Duration { return d.Round(time.Millisecond) }
