package lateness_test

import (
	"log/slog"
	"runtime"
	"strings"
	"testing"
	"time"

	"dlmp/gameserver/facade"
	"dlmp/gameserver/lateness"
	"dlmp/gameserver/telemetry"
)

const ms = time.Millisecond

// step says how one step's time passes.
type step struct {
	between, wait, work time.Duration
	phase               facade.StepPhase
	lua                 time.Duration // of the work, in the resource shop
	stopped, collecting time.Duration // of the wait and the work
}

// loop is a server's loop on a stopwatch that moves only when it is told to.
type loop struct {
	now, shop time.Duration
	usage     lateness.Usage
	schedule  telemetry.Schedule
	steps     telemetry.Steps
	watch     *lateness.Watch
	log       strings.Builder
}

func newLoop() *loop {
	l := &loop{schedule: telemetry.Schedule{Interval: 50 * ms}, steps: telemetry.Steps{Budget: 50 * ms}, shop: time.Hour}
	l.watch = lateness.New(lateness.Options{
		Stopwatch: func() time.Duration { return l.now }, Usage: func() lateness.Usage { return l.usage }, Log: slog.New(slog.NewTextHandler(&l.log, nil)),
		Lua: func(yield func(string, time.Duration) bool) { _ = yield("chat", 2*time.Hour) && yield("shop", l.shop) },
	})
	l.run(step{})
	return l
}

func (l *loop) run(s step) {
	l.now = max(l.now, l.schedule.Next) + s.between + s.wait
	turn := l.schedule.Begin(l.watch.Begin(l.schedule.Next, s.between))
	l.now, l.shop = l.now+s.work, l.shop+s.lua
	l.usage.CPU += s.between + s.wait + s.work - s.stopped
	l.usage.Collector += s.collecting
	l.watch.Lap(s.phase)
	l.watch.End(l.steps.Record(turn, l.now, s.work))
}

func TestALateStepIsLoggedWithWhatTookTheTime(t *testing.T) {
	for want, s := range map[string]step{
		`cause=replication took=70ms parts="waiting to start 10ms, replication 60ms"`: {wait: 10 * ms, work: 60 * ms, phase: facade.PhaseReplication},
		`cause=inputs`: {work: 60 * ms, lua: 20 * ms},
		`cause="resource shop" took=90ms parts="timers 90ms" advice="its Lua ran for 80ms;`: {work: 90 * ms, lua: 80 * ms, phase: facade.PhaseTimers},
		`cause="work between steps"`:         {between: 70 * ms, work: ms},
		`cause="resource shop" took=71ms`:    {between: 70 * ms, lua: 70 * ms, work: ms},
		`cause="not scheduled" took=301ms`:   {wait: 300 * ms, stopped: 300 * ms, work: ms},
		`cause="not scheduled" took=200ms`:   {work: 200 * ms, lua: 200 * ms, stopped: 190 * ms},
		`cause="busy process"`:               {wait: 300 * ms, work: ms},
		`cause="garbage collector" took=1s `: {wait: 500 * ms, work: 500 * ms, collecting: 700 * ms},
	} {
		l := newLoop()
		if l.run(s); !strings.Contains(l.log.String(), want) {
			t.Errorf("want %s in: %s", want, &l.log)
		}
	}
}

func TestAfterALineTheWorstOfTheNextLateStepsIsLoggedWithTheirCount(t *testing.T) {
	l := newLoop()
	for _, s := range []step{{work: 60 * ms}, {}, {work: 70 * ms, phase: facade.PhaseViews}, {}, {work: 160 * ms, phase: facade.PhaseWorld}, {}, {work: 60 * ms}} {
		l.run(s)
	}
	if n := strings.Count(l.log.String(), "\n"); n != 1 {
		t.Fatalf("%d lines at once", n)
	}
	for l.now < 3*lateness.LogInterval {
		l.run(step{work: 30 * ms})
	}
	lines := strings.Split(strings.TrimSpace(l.log.String()), "\n")
	if late := l.steps.Totals().Late; len(lines) != 2 || !strings.Contains(lines[1], "cause=world") || !strings.HasSuffix(lines[1], "other_late_steps=4") || late != 6 {
		t.Errorf("%d late steps, and the log has:\n%s", late, &l.log)
	}
}

func TestStepsThatALongOneCrowdedOutHaveItsCause(t *testing.T) {
	l := newLoop()
	l.run(step{work: 500 * ms, lua: 500 * ms})
	for l.now < 2*lateness.LogInterval {
		l.run(step{work: ms, phase: facade.PhaseWorld})
	}
	if log := l.log.String(); strings.Count(log, `cause="resource shop"`) != 2 || !strings.HasSuffix(log, "other_late_steps=8\n") {
		t.Errorf("the log has:\n%s", log)
	}
}

func TestALoggedStepDoesNotHideALesserOne(t *testing.T) {
	l := newLoop()
	for _, s := range []step{{work: 500 * ms}, {}, {work: 60 * ms, phase: facade.PhaseViews}} {
		l.run(s)
	}
	for l.now < 2*lateness.LogInterval {
		l.run(step{})
	}
	if !strings.Contains(l.log.String(), "cause=views") {
		t.Errorf("the log has:\n%s", &l.log)
	}
}

func TestAStepOnTimeAllocatesNothing(t *testing.T) {
	l, usage := newLoop(), lateness.ProcessUsage()
	if n := testing.AllocsPerRun(100, func() { l.run(step{work: ms}); usage() }); n != 0 || l.log.Len() != 0 {
		t.Errorf("%v allocations, and the log has %q", n, &l.log)
	}
}

func TestTheProcessCountsItsProcessorAndItsCollector(t *testing.T) {
	usage := lateness.ProcessUsage()
	before := usage()
	for range 10_000 { // some systems count in ticks of 16 ms
		if runtime.GC(); usage().CPU > before.CPU && usage().Collector > before.Collector {
			return
		}
	}
	t.Errorf("from %+v to %+v", before, usage())
}
