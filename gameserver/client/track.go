package client

import "time"

// Playback of what others move follows the browser's (web/client/track.js).
const (
	// maxDelay leaves room for a shot's journey within the second that the server rewinds.
	maxDelay    = 400 * time.Millisecond
	delayMargin = 10 * time.Millisecond
	// restGap between two poses means a mover who stood still, and says nothing about the network.
	restGap = 600 * time.Millisecond
	// The delay that a late pose called for is forgotten at a 50th of real time. While the delay changes,
	// playback runs at most a quarter slow or a 20th fast.
	recovery, slowDown, speedUp = 50, 4, 20
	maxSamples                  = 64
	// watchSpan is how long poses are kept for playback after anybody last asked for them. A client that only
	// walks about never asks, and so keeps one pose for each player.
	watchSpan = 5 * time.Second
)

// serverClock relates the server's time, which the wire wraps at 32 bits of milliseconds, to the game's.
type serverClock struct {
	known bool
	// lead is the server's time minus ours, less the quickest recent journey of a snapshot.
	lead time.Duration
}

// observe takes the time of a snapshot that arrived now, and returns it unwrapped.
func (c *serverClock) observe(wire uint32, now time.Duration) time.Duration {
	if !c.known {
		c.known, c.lead = true, fromMillis(wire)-now
	}
	expected := (now + c.lead).Truncate(time.Millisecond)
	stamp := expected + fromMillis(int32(wire-millis(expected)))
	c.lead = max(stamp-now, c.lead-50*time.Microsecond) // giving way slowly follows clocks that drift apart
	return stamp
}

type blender[P any] interface {
	blend(to P, share float64) P
}

// sample is a pose with the moment at which it was true by the server's clock, which all times here are.
type sample[P any] struct {
	at    time.Duration
	epoch uint8
	pose  P
}

// track plays poses back a little in the past, so that there are two to move between. It never guesses ahead:
// a shot is judged against where its target really was.
type track[P blender[P]] struct {
	samples                []sample[P]
	interval               time.Duration
	delay, needed, drawnAt time.Duration
}

func newTrack[P blender[P]](first sample[P], interval, now time.Duration) *track[P] {
	return &track[P]{samples: []sample[P]{first}, interval: interval, delay: 2 * interval, needed: 2 * interval, drawnAt: now}
}

func (t *track[P]) add(s sample[P], now time.Duration) {
	last := t.samples[len(t.samples)-1]
	gap := s.at - last.at
	if gap <= 0 {
		s.at = last.at
		t.samples[len(t.samples)-1] = s
		return
	}
	if gap > restGap {
		last.at = s.at - t.interval
		t.samples = append(t.samples, last)
	}
	// Until now, playback could go no further than the previous pose.
	t.needed = min(maxDelay, max(now-last.at+delayMargin, t.needed-gap/recovery))
	t.samples = append(t.samples[max(0, len(t.samples)+1-maxSamples):], s)
}

// at returns the pose to draw now, and the moment at which it was true.
func (t *track[P]) at(now time.Duration) (P, time.Duration) {
	elapsed := max(0, now-t.drawnAt)
	t.drawnAt = now
	t.delay += max(-elapsed/speedUp, min(elapsed/slowDown, t.needed-t.delay))
	moment := now - t.delay
	for len(t.samples) > 1 && t.samples[1].at <= moment {
		t.samples = t.samples[1:]
	}
	from := t.samples[0]
	since := moment - from.at
	if len(t.samples) == 1 || t.samples[1].epoch != from.epoch || since <= 0 {
		// A pose that is held for want of the next keeps its own moment, until it is clear that the mover is at rest.
		return from.pose, from.at + max(0, since-restGap)
	}
	to := t.samples[1]
	return from.pose.blend(to.pose, float64(since)/float64(to.at-from.at)), moment
}

func (g *Game) serverNow() time.Duration { return g.now + g.clock.lead }
