package transport

import (
	"testing"
	"time"

	"golang.org/x/time/rate"
	"pgregory.net/rapid"
)

func TestABucketAgreesWithTheLibrarysLimiter(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		const perSecond, burst = 8, 20 // and steps of 1/8 s, which floating point holds exactly
		var b bucket
		limiter, now := rate.NewLimiter(perSecond, burst), time.Now()
		for range 100 {
			now = now.Add(time.Duration(rapid.IntRange(0, 30).Draw(t, "steps")) * time.Second / perSecond)
			n := rapid.IntRange(0, burst+2).Draw(t, "units")
			if want := limiter.AllowN(now, n); b.take(quotaOf(perSecond, burst), n, now) != want {
				t.Fatalf("for %d units the library says %v", n, want)
			}
		}
	})
}
