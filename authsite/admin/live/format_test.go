package live

import (
	"testing"
	"time"
)

func TestUptimeHasOneUnit(t *testing.T) {
	for d, want := range map[time.Duration]string{
		0: "0 s", 81 * time.Second: "1 min", time.Hour - 1: "59 min", 90 * time.Minute: "1.5 h", 36 * time.Hour: "1.5 d", 9600 * time.Hour: "400.0 d",
	} {
		if got := uptime(d); got != want {
			t.Errorf("%v is %q, want %q", d, got, want)
		}
	}
}
