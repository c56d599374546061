package gameserver_test

import (
	"log/slog"
	"slices"
	"strings"
	"testing"
	"time"

	"dlmp/gameserver"
	"dlmp/gameserver/facade"
	"dlmp/gameserver/lateness"
)

func TestALateStepNamesTheResourceAndThePhaseThatTookTheTime(t *testing.T) {
	var (
		now    time.Duration // only a script's print moves it
		log    strings.Builder
		phases []facade.StepPhase
		lap    = func(facade.StepPhase) {}
	)
	stopwatch := func() time.Duration { return now }
	g := play(t, files{
		"brisk/server.lua": `dlmp.timers.every(0.05, function() print("1ms") end)`,
		"slow/server.lua":  `dlmp.events.on("player_joined", function() print("80ms") end)`,
	}, func(r *gameserver.Rules) {
		r.Lap, r.Scripts.Stopwatch = func(ended facade.StepPhase) { lap(ended) }, stopwatch
		r.Scripts.Print = func(line string) {
			took, _ := time.ParseDuration(line)
			now += took
		}
	})
	watch := lateness.New(lateness.Options{
		Stopwatch: stopwatch, Usage: func() lateness.Usage { return lateness.Usage{CPU: now} }, Lua: g.Host.Times, Log: slog.New(slog.NewTextHandler(&log, nil)),
	})
	began := watch.Begin(now, 0)
	lap = func(ended facade.StepPhase) {
		phases = append(phases, ended)
		if watch.Lap(ended); ended == facade.PhaseReplication {
			watch.End(int((now - began) / (50 * time.Millisecond)))
			began = watch.Begin(now, 0)
		}
	}
	g.join("Ada")
	if want := `cause="resource slow" took=81ms parts="inputs 80ms, timers 1ms"`; !strings.Contains(log.String(), want) {
		t.Errorf("want %s in: %s", want, &log)
	}
	if want := []facade.StepPhase{facade.PhaseInputs, facade.PhaseTimers, facade.PhaseWorld, facade.PhaseViews, facade.PhaseReplication}; !slices.Equal(phases[:5], want) {
		t.Errorf("a step has the phases %v", phases[:5])
	}
}
