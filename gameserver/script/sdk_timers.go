package script

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"dlmp/gameserver/script/binding"
	"dlmp/gameserver/world"
)

const (
	maxTimers  = 20_000
	maxSeconds = 366 * 24 * 3600
)

var secondsParam = binding.Field{Name: "seconds", Type: binding.Number}

func timersModule() module {
	params := fields{secondsParam, {Name: "handler", Type: binding.Callback("fun()")},
		{Name: "player", Type: playerType, Optional: true, Doc: "The timer ends when this player leaves."}}
	return module{Name: "timers", Doc: "Timers run in the first step at or after their time, and end when their resource stops.", Functions: []function{{
		Name: "after", Doc: "Runs a handler once.", Params: params, Results: returns("timer", integerType), Cost: 50,
		Run: func(r *instance, a args) (any, error) { return r.schedule(a, false) },
	}, {
		Name: "every", Doc: "Runs a handler again and again, at most once a step.", Params: params, Results: returns("timer", integerType), Cost: 50,
		Run: func(r *instance, a args) (any, error) { return r.schedule(a, true) },
	}, {
		Name: "cancel", Doc: "Ends a timer. One that has ended already, or nil, is no error.", Params: maybe("timer", integerType),
		Run: func(r *instance, a args) (any, error) {
			if t := r.host.timers.byID[binding.Get[int64](a, 0)]; t != nil && t.owner == r && t.release != nil {
				r.host.timers.cancel(t)
			}
			return nil, nil
		},
	}, {
		Name: "sleep", Doc: "Pauses the handler that calls it. Like any timer it ends when the resource stops, and the handler with it, " +
			"unless that is the handler of `stop`. A script cannot sleep while it starts.", Params: fields{secondsParam}, Waits: true,
		Run: func(r *instance, a args) (any, error) {
			if r.phase == starting {
				return nil, errors.New("a script cannot sleep while it starts; put the loop in dlmp.timers.after(0, function() … end)")
			}
			delay, err := seconds(a)
			return binding.Wait(func(resume func(any, error)) { r.sleep(delay, resume) }), err
		},
	}}}
}

func (r *instance) sleep(delay time.Duration, resume func(any, error)) {
	spared := r.task.stopping
	t := r.host.timers.add(&timer{owner: r, due: r.host.core.Now() + delay, run: func() { resume(nil, nil) }})
	if !spared {
		t.drop = func() { resume(nil, binding.ErrDrop) }
		if r.phase == stopping {
			r.host.later(r.dropSleepers)
		}
	}
}

// dropSleepers keeps a loop that sleeps from holding up every stop until the deadline.
func (r *instance) dropSleepers() {
	for _, id := range slices.Sorted(maps.Keys(r.host.timers.byID)) {
		if t := r.host.timers.byID[id]; t != nil && t.owner == r && t.drop != nil {
			r.host.timers.cancel(t)
			t.drop()
		}
	}
}

func seconds(a args) (time.Duration, error) {
	s := binding.Get[float64](a, 0)
	if s < 0 || s > maxSeconds {
		return 0, fmt.Errorf("seconds must be from 0 to %d, not %v", maxSeconds, s)
	}
	return time.Duration(s * float64(time.Second)), nil
}

func (r *instance) schedule(a args, repeats bool) (any, error) {
	delay, err := seconds(a)
	if err != nil {
		return nil, err
	}
	if r.timers >= maxTimers {
		return nil, fmt.Errorf("a resource may have at most %d timers", maxTimers)
	}
	fn := callback(a, 1)
	t := &timer{owner: r, due: r.host.core.Now() + delay, player: binding.Get[world.PlayerID](a, 2), run: func() {
		if r.phase != stopping {
			r.run(fn, nil)
		}
	}}
	if t.player != 0 {
		if _, err := r.host.core.Viewer(t.player, r.isAuth()); err != nil {
			return nil, err
		}
	}
	if repeats {
		t.interval = max(delay, time.Millisecond)
	}
	release := r.vm.Hold(fn)
	r.timers++
	t.release = func() {
		release()
		r.timers--
	}
	return r.host.timers.add(t).id, nil
}

func timeModule() module {
	return module{Name: "time", Doc: "A step has one time, which stands still while its handlers run.", Functions: []function{{
		Name: "now", Doc: "Returns the seconds since the server started.", Results: returns("seconds", binding.Number),
		Run: func(r *instance, _ args) (any, error) { return r.host.core.Now().Seconds(), nil },
	}, {
		Name: "unix", Doc: "Returns the whole seconds since 1970, for storing.", Results: returns("seconds", integerType),
		Run: func(r *instance, _ args) (any, error) { return r.host.options.Epoch.Add(r.host.core.Now()).Unix(), nil },
	}}}
}
