package telemetry

import (
	"slices"
	"sync"
	"time"
)

// StepBounds are the upper bounds of the histogram of step times.
var StepBounds = [...]time.Duration{
	100 * time.Microsecond, 250 * time.Microsecond, 500 * time.Microsecond,
	time.Millisecond, 2500 * time.Microsecond, 5 * time.Millisecond, 10 * time.Millisecond, 25 * time.Millisecond,
	50 * time.Millisecond, 100 * time.Millisecond, 250 * time.Millisecond, time.Second,
}

// StepTotals count from the server's start.
type StepTotals struct {
	// Count is the steps that ran, and Scheduled those too that were skipped. Late is how many of the scheduled were not on time.
	Count, Scheduled, Late uint64
	Time                   time.Duration
	// Within counts the steps that took no longer than each of [StepBounds].
	Within [len(StepBounds)]uint64
}

// Steps times the steps. It is safe for concurrent use, and allocates nothing.
type Steps struct {
	// Budget is the time between two steps.
	Budget time.Duration

	mu     sync.Mutex
	totals StepTotals
	recent [256]time.Duration // more than two seconds at the highest rate
	n      int                // steps since Take
	worst  time.Duration
}

// Record notes a step. It is on time if it ended within one budget of its moment, and one that was skipped is late.
// Record returns how many were late.
func (s *Steps) Record(turn Turn, ended, took time.Duration) (late int) {
	late = turn.Skipped
	if ended-turn.Due > s.Budget {
		late++
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.totals.Late += uint64(late)
	s.totals.Scheduled += uint64(turn.Skipped) + 1
	s.totals.Count++
	s.totals.Time += took
	for i, bound := range StepBounds {
		if took <= bound {
			s.totals.Within[i]++
		}
	}
	s.recent[s.n%len(s.recent)] = took
	s.n++
	s.worst = max(s.worst, took)
	return late
}

// Take returns the median and the longest of the steps since the last call, or zeros if there were none.
func (s *Steps) Take() (median, worst time.Duration) {
	s.mu.Lock()
	recent, n, worst := s.recent, min(s.n, len(s.recent)), s.worst
	s.n, s.worst = 0, 0
	s.mu.Unlock()
	if n == 0 {
		return 0, 0
	}
	slices.Sort(recent[:n])
	return recent[n/2], worst
}

// Totals returns the counts so far.
func (s *Steps) Totals() StepTotals {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.totals
}
