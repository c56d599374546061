package kernel

import (
	"testing"
	"time"
)

func TestAPauseShrinksAsPacketsComeFaster(t *testing.T) {
	for rate, want := range map[float64]time.Duration{busyRate: LongPause, 8000: 16 * time.Millisecond, 100_000: briskPause} {
		if got := pause(rate, false); got != want {
			t.Errorf("at %v packets a second the pause is %v, want %v", rate, got, want)
		}
		if got := pause(rate, true); got != shortPause {
			t.Errorf("at %v packets a second the pause in a hurry is %v", rate, got)
		}
	}
}
