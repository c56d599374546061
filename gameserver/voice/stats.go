package voice

import (
	"sync/atomic"

	"dlmp/gameserver/protocol"
)

type dropReason uint8

const (
	dropMalformed dropReason = iota // or oversize
	dropRate
	dropSilenced // the speaker is muted, has left, or cannot speak in that way
	dropCrowded  // the listener has too many speakers
	dropSlow     // the listener's queue is full
)

var dropNames = [...]string{"malformed", "rate", "silenced", "crowded", "slow"}

type counters struct {
	connections                            atomic.Int64
	framesIn, framesOut, bytesIn, bytesOut atomic.Uint64
	drops                                  [len(dropNames)]atomic.Uint64
	ends                                   [protocol.VoiceTimeout + 1]atomic.Uint64
}

func (c *counters) drop(why dropReason) { c.drops[why].Add(1) }

// Stats are a relay's figures. Counts run from its start.
type Stats struct {
	Connections         int
	FramesIn, FramesOut uint64            // accepted from speakers, and sent to listeners
	BytesIn, BytesOut   uint64            // of all packets, without the carrier's framing
	Dropped             map[string]uint64 // frames, by reason
	Closed              map[string]uint64 // connections that the server refused or ended, by cause
}

// Stats takes no lock.
func (c *counters) Stats() Stats {
	s := Stats{
		Connections: int(c.connections.Load()), FramesIn: c.framesIn.Load(), FramesOut: c.framesOut.Load(),
		BytesIn: c.bytesIn.Load(), BytesOut: c.bytesOut.Load(), Dropped: map[string]uint64{}, Closed: map[string]uint64{},
	}
	for why, name := range dropNames {
		s.Dropped[name] = c.drops[why].Load()
	}
	for cause := range c.ends {
		s.Closed[protocol.VoiceCause(cause).String()] = c.ends[cause].Load()
	}
	return s
}
