package app

import (
	"context"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"time"
)

const (
	trimCheck = 2 * time.Second
	// burstBytes, allocated between two checks, is a burst. One password hash takes more.
	burstBytes = 16 << 20
	// trimPause is the least number of checks from one trim to the next.
	trimPause = 15
)

// trimmer decides when to give memory back to the system. Left alone, Go keeps what a rush of logins took for minutes,
// since a calm server makes too little garbage to start a collection.
type trimmer struct {
	allocated uint64
	burst     bool // since the last trim
	pause     int
}

// due takes the bytes allocated so far, once each [trimCheck]. It reports whether a burst has ended.
func (t *trimmer) due(allocated uint64) bool {
	calm := allocated-t.allocated < burstBytes
	t.allocated, t.burst, t.pause = allocated, t.burst || !calm, max(t.pause-1, 0)
	if !calm || !t.burst || t.pause > 0 {
		return false
	}
	t.burst, t.pause = false, trimPause
	return true
}

// trimMemory runs until ctx ends.
func trimMemory(ctx context.Context) {
	var t trimmer
	ticker, allocated := time.NewTicker(trimCheck), []metrics.Sample{{Name: "/gc/heap/allocs:bytes"}}
	defer ticker.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
		if metrics.Read(allocated); t.due(allocated[0].Value.Uint64()) {
			runtime.GC() // pools outlast one collection
			debug.FreeOSMemory()
		}
	}
}
