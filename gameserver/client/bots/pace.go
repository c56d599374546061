package bots

import (
	"context"
	"time"
)

// maxArrears is how many intervals a pace that was held up makes up for. It loses the rest.
const maxArrears = 1

// Pace calls step with each number below count once an interval, until ctx ends. The turns are spread evenly, as those of
// players are. One goroutine takes them all, which costs far less than a timer and a wake-up for each.
func Pace(ctx context.Context, count int, interval time.Duration, step func(i int)) {
	timer := time.NewTimer(interval)
	defer timer.Stop()
	for round := time.Now(); ctx.Err() == nil && count > 0; round = round.Add(interval) {
		if lost := time.Since(round).Truncate(interval) - maxArrears*interval; lost > 0 {
			round = round.Add(lost)
		}
		for i := range count {
			if wait := time.Until(round.Add(interval * time.Duration(i) / time.Duration(count))); wait > 0 {
				timer.Reset(wait)
				select {
				case <-timer.C:
				case <-ctx.Done():
					return
				}
			}
			step(i)
		}
	}
}
