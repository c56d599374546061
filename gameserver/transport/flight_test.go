package transport

import (
	"testing"
	"time"

	"dlmp/gameserver/protocol"
)

// Such a receiver has nearly every segment sent twice, so that no round trip is measured to undo a back-off.
func TestAReceiverThatKeepsNothingBeyondAGapIsNotTakenForASilentOne(t *testing.T) {
	l := newLink(t, 1, 0)
	l.delay, l.jitter, l.forgetful = tick, 20*time.Millisecond, true
	l.queue(0, &protocol.ViewState{Content: l.text(protocol.MaxViewContent)})
	if took := l.drain(); took > time.Minute {
		t.Errorf("the largest view took %v of stepped time", took)
	}
}

func TestASenderLearnsARoundTripThatHasGrown(t *testing.T) {
	for _, size := range []int{10, 5000, 50_000} {
		for trip := 200 * time.Millisecond; trip <= 2*time.Second; trip += 150 * time.Millisecond {
			l := newLink(t, 1, 0)
			send := func(times int) (resent int) {
				before := l.chunks[resentChunk]
				for range times {
					l.queue(0, &protocol.ViewState{Content: l.text(size)})
					l.drain()
				}
				return l.chunks[resentChunk] - before
			}
			l.delay = tick
			send(3)
			l.delay = trip / 2
			send(4)
			if resent := send(2); resent > 0 {
				t.Errorf("with %d bytes at a time and a round trip of %v, %d segments are still sent again", size, trip, resent)
			}
		}
	}
}
