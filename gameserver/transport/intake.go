package transport

import (
	"slices"
	"time"

	"dlmp/gameserver/protocol"
)

// What one client may send. The bursts leave room for all that an honest client piles up in a network stall.
const (
	packetsPerSecond, packetBurst   = 200, 1500
	bytesPerSecond, byteBurst       = 128 << 10, 512 << 10
	messagesPerSecond, messageBurst = 120, 360 // on the reliable lane, where a fight takes up to 20 shots and 80 answers a second

	// maxInbox is how many messages may wait for the step. The rates keep a client below it unless the step stalls.
	maxInbox   = 1024
	maxArrears = 600
)

var packetQuota, byteQuota, messageQuota = quotaOf(packetsPerSecond, packetBurst), quotaOf(bytesPerSecond, byteBurst), quotaOf(messagesPerSecond, messageBurst)

var flooding = protocol.Disconnect{Cause: protocol.CauseFlooding, Reason: "Your client sent too much, too fast."}

// Arrival is a message with the time at which it reached the machine.
type Arrival struct {
	At      time.Time
	Message protocol.Message
}

// intake holds a client to its rates, and its messages for the step.
type intake struct {
	packets, bytes, messages bucket
	answers                  int // datagrams that the server has asked for by sending chunks, and that cost nothing
	arrears                  int // messages that a resumed client may send beyond its burst
	heardAt                  time.Time
	inbox                    []Arrival
	lent                     []protocol.Message // the direct messages of the last drain
}

func newIntake(now time.Time) intake { return intake{heardAt: now} }

// excuse lets a client that is back send what its rate allowed while it was away, up to maxArrears. Dropping gains nothing.
func (in *intake) excuse(now time.Time) {
	in.arrears = min(max(int(now.Sub(in.heardAt).Seconds()*messagesPerSecond)-messageBurst, in.arrears), maxArrears)
	in.heardAt = now
}

func (in *intake) expectAnswer() { in.answers = min(in.answers+1, maxSegments) }

// allow counts a packet. A WebSocket's bytes are counted by its [wire].
func (in *intake) allow(size int, datagram bool, now time.Time) bool {
	if in.heardAt = now; datagram && in.answers > 0 {
		in.answers--
		return true
	}
	return in.packets.take(packetQuota, 1, now) && (!datagram || in.bytes.take(byteQuota, size, now))
}

// deliver puts a message in the inbox, and reports whether the limits allowed that.
// It recycles an older direct message that this one replaces.
func (in *intake) deliver(a Arrival, decoder *protocol.Decoder) bool {
	kind := protocol.KindOf(a.Message)
	switch {
	case !kind.Reliable():
		if i := slices.IndexFunc(in.inbox, func(older Arrival) bool { return protocol.KindOf(older.Message) == kind }); i >= 0 {
			decoder.Recycle(in.inbox[i].Message)
			in.inbox = slices.Delete(in.inbox, i, i+1)
		}
	case in.arrears > 0:
		in.arrears--
	case !in.messages.take(messageQuota, 1, a.At):
		return false
	}
	in.inbox = append(in.inbox, a)
	return len(in.inbox) <= maxInbox
}

// drain recycles the poses of the last drain.
func (in *intake) drain(into []Arrival, decoder *protocol.Decoder) []Arrival {
	for _, m := range in.lent {
		decoder.Recycle(m)
	}
	in.lent = in.lent[:0]
	for _, a := range in.inbox {
		if !protocol.KindOf(a.Message).Reliable() {
			in.lent = append(in.lent, a.Message)
		}
	}
	into = append(into, in.inbox...)
	clear(in.inbox)
	in.inbox = in.inbox[:0]
	return into
}
