package telemetry

import "time"

// Schedule gives each step its moment: one every Interval, however long the steps before it took.
// Times are readings of one stopwatch. It belongs to the step's goroutine.
type Schedule struct {
	Interval time.Duration
	// Next is the moment of the next step.
	Next time.Duration
}

// Turn is a step's place in a [Schedule].
type Turn struct {
	Due time.Duration
	// Skipped is how many steps just before it never ran, because their whole interval had passed.
	Skipped int
}

// Begin returns the turn of a step that begins now, which is not before Next. A server that has fallen behind
// does not catch up: steps in quick succession would only send poses that are stale already.
func (s *Schedule) Begin(now time.Duration) Turn {
	missed := max(now-s.Next, 0).Truncate(s.Interval)
	turn := Turn{Due: s.Next + missed, Skipped: int(missed / s.Interval)}
	s.Next = turn.Due + s.Interval
	return turn
}
