package bots_test

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"dlmp/gameserver/client/bots"
)

func TestAPaceSpreadsItsTurnsAndMakesUpForOnlyAShortDelay(t *testing.T) {
	for delay, want := range map[time.Duration]string{
		0:                      "0@0 1@50 0@100 1@150 0@200 1@250",
		120 * time.Millisecond: "0@0 1@120 0@120 1@150 0@200 1@250",
		920 * time.Millisecond: "0@0 1@920 0@920 1@920 0@920 1@950",
	} {
		synctest.Test(t, func(t *testing.T) {
			ctx, stop := context.WithCancel(t.Context())
			defer stop()
			var turns []string
			began := time.Now()
			bots.Pace(ctx, 2, 100*time.Millisecond, func(i int) {
				switch turns = append(turns, fmt.Sprintf("%d@%d", i, time.Since(began).Milliseconds())); len(turns) {
				case 1:
					time.Sleep(delay)
				case 6:
					stop()
				}
			})
			if got := strings.Join(turns, " "); got != want {
				t.Errorf("held up for %v: got %s, want %s", delay, got, want)
			}
		})
	}
}
