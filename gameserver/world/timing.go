package world

import "time"

// maxLateness is the most by which a pose is taken to be older than its arrival.
const maxLateness = 150 * time.Millisecond

// clientClock takes the jitter out of the times of a client's poses. It spaces them as the client's stamps say,
// as late as the quickest of them allows. No limit depends on it, so a client that lies only blurs its own track.
type clientClock struct {
	known           bool
	stamp           uint32
	moment, arrived time.Duration
}

// place returns the moment at which a pose was true.
func (c *clientClock) place(stamp uint32, arrived time.Duration) time.Duration {
	const creep = 100 // the estimate drifts later by one part in this many, and so follows a slow clock or a longer route
	// Poses are at most this many times closer than their arrivals. Two with one moment would be drawn as one and rewound as the other.
	const crowding = 4
	moment := arrived
	if gap := arrived - c.arrived; c.known {
		moment = c.moment + max(time.Duration(int32(stamp-c.stamp))*time.Millisecond+gap/creep, gap/crowding)
	}
	*c = clientClock{true, stamp, min(max(moment, arrived-maxLateness), arrived), arrived}
	return c.moment
}

// reading returns what the client's clock read at a moment.
func (c *clientClock) reading(moment time.Duration) uint32 {
	return c.stamp + uint32((moment - c.moment).Milliseconds())
}

// silence remembers a gap in a client's messages while the burst that follows a stalled connection may be arriving.
type silence struct {
	heard         time.Duration
	length, ended time.Duration
}

// burst is the least time that the messages held up by a stall are given to arrive.
const burst = time.Second

// drain returns how long they are given: as long as the stall itself.
func (s *silence) drain() time.Duration { return max(burst, min(s.length, maxStall)) }

func (s *silence) hear(at, drain time.Duration) {
	switch gap := at - s.heard; {
	case gap > burst: // it may have cut the burst of the last one short
		s.length, s.ended = max(gap, min(s.length+gap, maxStall)), at
	case gap >= s.length || at-s.ended > drain:
		s.length, s.ended = max(gap, 0), at
	}
	s.heard = max(s.heard, at)
}

// Hear notes that a message of any kind has arrived from a player, before it is applied, and for how long
// its client has shown no sign of hearing the server. What a stalled connection explains raises no suspicion.
func (p *Player) Hear(at, deaf time.Duration) {
	if gap := at - p.silence.heard; gap > maxStall {
		p.comeBack(at, gap)
	}
	p.silence.hear(at, p.silence.drain())
	p.deaf = deaf
}

// HearLane notes a reliable message that came by datagrams, before it is applied. One that was lost holds up
// the lane while poses go on arriving, and nothing here can tell that from a lane that had nothing to carry.
func (p *Player) HearLane(at time.Duration) { p.lane.hear(at, p.lane.drain()) }

// heldUp returns how late the reliable messages that are now arriving may be.
func (p *Player) heldUp() time.Duration {
	if p.silence.heard-p.lane.heard > burst { // the lane is no longer on datagrams, or never was
		return p.unheard()
	}
	return max(p.unheard(), min(p.lane.length, maxStall))
}

// unheard returns the length of the stall or drop from which the client has just come back.
func (p *Player) unheard() time.Duration { return max(p.silence.length, p.dropped()) }

// outOfTouch returns by how long a stall, in either direction, may have put a client's claim behind the world.
func (p *Player) outOfTouch() time.Duration { return max(p.heldUp(), p.deaf) }
