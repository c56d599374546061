package transport

import (
	"math"
	"sync/atomic"
	"time"
)

// quota is a rate and a burst, as the time that one unit takes to earn and the most that can be saved up.
type quota struct{ each, saved time.Duration }

func quotaOf(perSecond, burst int64) quota {
	each := int64(time.Second) / perSecond
	return quota{time.Duration(each), time.Duration(burst * each)}
}

// bucket is a token bucket in one word, so that it lies inside its session: fetching a rate.Limiter from elsewhere in memory
// costs more than decrypting the packet that it counts. Its zero value is full, and any goroutine may use it.
type bucket struct {
	fullAt atomic.Int64
}

// A bucket counts time on the steady clock, from so long before the process began that no time is negative.
var began = time.Now()

const longAgo = math.MaxInt64 / 2

// take reports whether there were n units, and takes them if so.
func (b *bucket) take(q quota, n int, now time.Time) bool {
	for at := longAgo + now.Sub(began); ; {
		old := b.fullAt.Load()
		fullAt := max(time.Duration(old), at) + time.Duration(n)*q.each
		if fullAt-at > q.saved {
			return false
		}
		if b.fullAt.CompareAndSwap(old, int64(fullAt)) {
			return true
		}
	}
}
