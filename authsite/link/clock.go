package link

import (
	"sync/atomic"
	"time"
)

// SiteClock is the site's time as a game server last heard it. It runs on while the site is away, whatever is done to this
// machine's clock. It is behind by the time that a message takes, which tokens have leeway for. Any goroutine may use it.
type SiteClock struct{ last atomic.Pointer[clockReading] }

type clockReading struct {
	site  time.Time
	heard time.Time // only its monotonic reading is used
}

// Set takes what the site's clock reads now.
func (c *SiteClock) Set(site time.Time) { c.last.Store(&clockReading{site, time.Now()}) }

// Now is this machine's time until the first Set.
func (c *SiteClock) Now() time.Time {
	if r := c.last.Load(); r != nil {
		return r.site.Add(time.Since(r.heard)).Round(0)
	}
	return time.Now().Round(0)
}
