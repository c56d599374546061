package gameserver

import (
	"context"
	"time"
)

// TryStart starts resources as a server would, and returns why each that failed did so, or nil if ctx ends first.
// Unlike [Rehearsal.Start] it needs no game that comes to rest: the clock keeps up with the real one, and skips ahead while nothing is owed.
func (r *Rehearsal) TryStart(ctx context.Context, names []string) (failures map[string]error) {
	r.Queue(func() { r.Host.Start(names, func(error) { failures = r.Host.Failures() }) })
	for ticked := time.Now(); failures == nil && ctx.Err() == nil; {
		r.StepOnce()
		if elapsed := time.Since(ticked); elapsed >= r.interval || (len(r.inputs) == 0 && r.expected == 0) {
			r.now, ticked = r.now+max(elapsed, r.interval), time.Now()
		}
	}
	return failures
}
