package transport

import (
	"slices"
	"time"

	"dlmp/gameserver/protocol"
)

const (
	// segmentSize leaves room in a datagram for the envelope and a pose.
	segmentSize = 1080
	maxSegments = 256

	// The congestion window, in bytes on their way. Its floor keeps a game going on a link that loses packets by chance.
	minWindow, firstWindow = 8 * segmentSize, 16 * segmentSize

	firstTimeout, maxTimeout = 400 * time.Millisecond, 3 * time.Second
	// ackDelay is the least margin over the round trip: a server holds an acknowledgement until its next step.
	ackDelay = 60 * time.Millisecond
)

// flight follows the pieces of a lane across a carrier that loses packets. It decides which are lost,
// by the round trips that it measures, and how much may be on its way.
type flight struct {
	segments []segment // in the order of the stream, with no gaps
	sendings uint64
	settled  uint64 // the latest sending that is known to have arrived

	trip, variation time.Duration // smoothed; zero until the first measurement
	backoff         int           // doublings of the timeout since the last measurement
	overdue         protocol.Span // what was out at the last timeout

	window, threshold int
	calmFrom          uint64 // losses of earlier sendings have already shrunk the window
}

type fate uint8

const (
	underway fate = iota
	lost
	arrived // beyond a gap
)

type segment struct {
	protocol.Span
	fate    fate
	resent  bool
	sending uint64
	sentAt  time.Time
}

func end(s protocol.Span) uint32 { return s.Offset + s.Length }

func newFlight() *flight { return &flight{window: firstWindow, threshold: protocol.Window} }

func (f *flight) add(span protocol.Span, now time.Time) {
	f.sendings++
	f.segments = append(f.segments, segment{Span: span, sending: f.sendings, sentAt: now})
}

func (f *flight) hasRoom() bool {
	size := 0
	for _, s := range f.segments {
		if s.fate == underway {
			size += int(s.Length)
		}
	}
	return size < f.window
}

func (f *flight) firstLost() int {
	return slices.IndexFunc(f.segments, func(s segment) bool { return s.fate == lost })
}

// resend joins the first run of lost segments that fits in limit, and counts it as sent.
func (f *flight) resend(limit int, now time.Time) (span protocol.Span, found bool) {
	first := f.firstLost()
	if first < 0 {
		return span, false
	}
	span = f.segments[first].Span
	next := first + 1
	for ; next < len(f.segments) && f.segments[next].fate == lost && int(span.Length+f.segments[next].Length) <= limit; next++ {
		span.Length += f.segments[next].Length
	}
	f.sendings++
	f.segments = slices.Replace(f.segments, first, next, segment{Span: span, resent: true, sending: f.sendings, sentAt: now})
	return span, true
}

func (f *flight) timeout() time.Duration {
	timeout := firstTimeout
	if f.trip > 0 {
		timeout = f.trip + max(4*f.variation, ackDelay)
	}
	return min(timeout<<f.backoff, maxTimeout)
}

// findLosses gives up on a segment at the timeout, or sooner if a later one has overtaken it by more than jitter explains.
func (f *flight) findLosses(now time.Time) {
	timeout := f.timeout()
	for i := range f.segments {
		s := &f.segments[i]
		age := now.Sub(s.sentAt)
		overtaken := s.sending < f.settled && f.trip > 0 && age >= f.trip+max(f.trip/4, f.variation)
		if s.fate != underway || (!overtaken && age < timeout) {
			continue
		}
		s.fate = lost
		if i == 0 && !overtaken {
			f.timedOut(timeout)
		}
		if s.sending >= f.calmFrom {
			f.window = max(f.window/2, minWindow)
			f.threshold, f.calmFrom = f.window, f.sendings+1
		}
	}
}

// timedOut backs off, unless some of what was out at the last timeout has been acknowledged since, and not all.
// Then the other side answers and the rest is lost. A round trip that has grown would have brought all of it, or none.
func (f *flight) timedOut(timeout time.Duration) {
	oldest := f.segments[0].Offset
	if after(oldest, f.overdue.Offset) && after(end(f.overdue), oldest) {
		f.backoff = max(f.backoff-1, 0)
	} else if timeout < maxTimeout {
		f.backoff++
	}
	f.overdue = protocol.Span{Offset: oldest, Length: end(f.segments[len(f.segments)-1].Span) - oldest}
}

// settle takes an acknowledgement. A segment that was sent twice measures no round trip, since either copy
// may have arrived; nor do those acknowledged with it, which may have waited behind it.
func (f *flight) settle(offset uint32, ahead []protocol.Span, now time.Time) {
	var (
		newest    time.Time
		ambiguous bool
		done      int
	)
	for i := range f.segments {
		s := &f.segments[i]
		whole := !after(end(s.Span), offset)
		if whole {
			done++
		} else if after(offset, s.Offset) {
			s.Span = protocol.Span{Offset: offset, Length: end(s.Span) - offset}
		}
		covers := func(span protocol.Span) bool { return !after(span.Offset, s.Offset) && !after(end(s.Span), end(span)) }
		if s.fate == arrived || (!whole && !slices.ContainsFunc(ahead, covers)) {
			continue
		}
		s.fate, f.settled = arrived, max(f.settled, s.sending)
		newest, ambiguous = s.sentAt, ambiguous || s.resent
		f.grow(int(s.Length))
	}
	if f.segments = slices.Delete(f.segments, 0, done); !newest.IsZero() && !ambiguous {
		f.measure(max(now.Sub(newest), time.Microsecond))
	}
}

// grow doubles the window each round trip up to the threshold, and then adds a segment each round trip.
func (f *flight) grow(arrived int) {
	if f.window >= f.threshold {
		arrived = arrived * segmentSize / f.window
	}
	f.window = min(f.window+arrived, protocol.Window)
}

// measure smooths round trips with the gains of RFC 6298.
func (f *flight) measure(trip time.Duration) {
	if f.backoff = 0; f.trip == 0 {
		f.trip, f.variation = trip, trip/2
		return
	}
	f.variation += ((f.trip - trip).Abs() - f.variation) / 4
	f.trip += (trip - f.trip) / 8
}
