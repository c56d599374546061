package voice

import (
	"sync"
	"time"
)

const (
	// maxSpeakers is how many voices a listener is sent at once.
	maxSpeakers = 8

	// BurstGap is the silence that ends a burst whose last frame has not come.
	BurstGap = 300 * time.Millisecond

	// frameTime is how long a frame sounds. A burst's last one keeps its place for so long, or bursts of one frame would need none.
	frameTime = 20 * time.Millisecond

	// nearer is how much less remote a speaker must be to take another's place, so that two at one distance do not take turns.
	nearer = 0.75

	// maxQueued is how many frames wait for a listener's socket. Past it the oldest is dropped, since late speech is worth little.
	maxQueued = 64
)

// queue is the frames on their way to one listener.
type queue struct {
	mu          sync.Mutex
	places      [maxSpeakers]place
	frames      [maxQueued]Frame
	first, size int
}

// place is held by a speaker until its burst ends.
type place struct {
	speaker    *Line
	remoteness float64
	until      time.Time
}

// push reports whether the speaker has a place, and whether an older frame made way.
func (q *queue) push(f Frame, now time.Time) (placed, overflowed bool) {
	q.mu.Lock()
	defer q.mu.Unlock()
	p := q.placeFor(f, now)
	if p == nil {
		return false, false
	}
	if *p = (place{f.From, f.Remoteness, now.Add(BurstGap)}); f.Last {
		p.until = now.Add(frameTime)
	}
	if overflowed = q.size == maxQueued; overflowed {
		q.first, q.size = (q.first+1)%maxQueued, q.size-1
	}
	q.frames[(q.first+q.size)%maxQueued] = f
	q.size++
	return true, overflowed
}

func (q *queue) placeFor(f Frame, now time.Time) *place {
	var free *place
	farthest := &q.places[0]
	for i := range q.places {
		switch p := &q.places[i]; {
		case p.speaker == f.From:
			return p
		case !now.Before(p.until):
			free = p
		case p.remoteness > farthest.remoteness:
			farthest = p
		}
	}
	if free == nil && f.Remoteness < nearer*farthest.remoteness {
		return farthest
	}
	return free
}

func (q *queue) pop() (f Frame, ok bool) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.size == 0 {
		return f, false
	}
	f, q.frames[q.first] = q.frames[q.first], Frame{}
	q.first, q.size = (q.first+1)%maxQueued, q.size-1
	return f, true
}
