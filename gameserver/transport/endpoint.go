// Package transport moves protocol messages between a client and the server: the envelope, the reliable lane,
// the handshake, resuming, and the two carriers. It imports only protocol, udp and kernel of ours and knows nothing of the game.
//
// A carrier is a [socket], and a session outlives its sockets. Everything above that interface is the same for
// every carrier, but for one question: whether it loses packets.
package transport

import (
	"crypto/subtle"
	"errors"
	"math/bits"
	"time"

	"dlmp/gameserver/protocol"
	"dlmp/gameserver/transport/udp"
)

const (
	// envelopeRoom is enough for a packet's envelope.
	envelopeRoom = 33

	// streamChunk keeps a WebSocket's packets so small that a slow link is not taken for a silent one.
	streamChunk = 32 << 10

	// Over datagrams a [protocol.Disconnect] waits a while for the lane to drain, and is then repeated.
	farewellWait, farewellInterval = 500 * time.Millisecond, 100 * time.Millisecond
)

var (
	errWrongToken = errors.New("a packet has the wrong session token")
	// errHandshakeRepeated is no fault: over datagrams, a packet of the handshake may come after its end.
	errHandshakeRepeated = errors.New("a packet of the handshake came again")
)

// endpoint is one side's state of a session: messages in and packets out, and the reverse.
// It does no I/O, reads no clock and is not safe for concurrent use.
type endpoint struct {
	side     protocol.Side
	token    protocol.Token
	sent     uint32 // sequence of the last packet each way
	received uint32
	out      sendLane
	in       receiveLane
	decoder  protocol.Decoder
	direct   [16][]byte // by kind, encoded, perhaps in parts; a newer message replaces an unsent one
	waiting  uint16     // a bit for each kind of which direct holds something
	owesAck  bool

	farewell   []byte    // the encoded Disconnect
	farewellAt time.Time // when it is due, once it has been considered
	saidIt     bool
}

func (e *endpoint) lossy() bool { return e.out.flight != nil }

// attach goes on over the socket whose handshake has just ended, from the first byte that was not acknowledged.
func (e *endpoint) attach(x *exchange) {
	e.token, e.sent, e.received = x.token, x.sent, x.received
	e.out.sent, e.out.flight = 0, nil
	if x.socket.lossy() {
		e.out.flight = newFlight()
	}
	e.direct, e.waiting, e.farewellAt, e.saidIt = [16][]byte{}, 0, time.Time{}, false
	e.owesAck = e.in.offset != 0
}

// queue encodes m at once, so the caller may reuse it.
func (e *endpoint) queue(m protocol.Message) (err error) {
	_, last := m.(*protocol.Disconnect)
	kind := protocol.KindOf(m)
	switch {
	case kind.Reliable():
		return e.out.push(m, e.side)
	case last:
		e.farewell, err = protocol.AppendMessage(nil, m, e.side)
		return err
	case e.lossy():
		e.direct[kind], err = protocol.AppendParts(e.direct[kind][:0], m, e.side, udp.MaxPayload-envelopeRoom)
	default:
		e.direct[kind], err = protocol.AppendMessage(e.direct[kind][:0], m, e.side)
	}
	e.noteDirect(int(kind))
	return err
}

func (e *endpoint) noteDirect(kind int) {
	if e.waiting &^= 1 << kind; len(e.direct[kind]) > 0 {
		e.waiting |= 1 << kind
	}
}

// pending reports whether a packet would say anything new.
func (e *endpoint) pending(now time.Time) bool {
	return e.owesAck || e.out.due(now) || e.farewellDue(now) || e.waiting != 0
}

func (e *endpoint) farewellDue(now time.Time) bool {
	if e.farewell == nil {
		return false
	}
	if e.farewellAt.IsZero() {
		e.farewellAt = now.Add(farewellWait)
	}
	if !e.lossy() {
		return !e.saidIt && (e.out.unsent() == 0 || !now.Before(e.farewellAt))
	}
	return (!e.saidIt && len(e.out.buf) == 0) || !now.Before(e.farewellAt)
}

// cargo is what a packet has of the lane.
type cargo uint8

const (
	noChunk cargo = iota
	newChunk
	resentChunk
)

// appendPacket appends the next packet: a chunk of the lane, and the direct messages that fit beside it.
func (e *endpoint) appendPacket(buf []byte, now time.Time) ([]byte, cargo) {
	limit, chunkLimit := len(buf)+e.side.MaxPacket(), min(streamChunk, e.side.MaxPacket()-envelopeRoom)
	if e.lossy() {
		limit, chunkLimit = len(buf)+udp.MaxPayload, segmentSize
		if len(e.in.spans) > 0 {
			_ = e.queue(&protocol.Ahead{Spans: e.in.spans}) // the lane keeps no more than the message takes
		}
	}
	e.sent++
	e.owesAck = false
	offset, chunk, again := e.out.next(chunkLimit, now)
	buf = protocol.AppendEnvelope(buf, protocol.Header{Token: e.token, Sequence: e.sent, Ack: e.in.offset, Offset: offset}, chunk)
	if e.farewellDue(now) && len(buf)+len(e.farewell) <= limit {
		buf = append(buf, e.farewell...)
		e.saidIt, e.farewellAt = true, now.Add(farewellInterval)
	}
	for kinds := e.waiting; kinds != 0; kinds &= kinds - 1 {
		kind := bits.TrailingZeros16(kinds)
		parts := e.direct[kind]
		if part := protocol.FirstMessage(parts); len(buf)+len(part) <= limit {
			buf = append(buf, part...)
			e.direct[kind] = parts[:copy(parts, parts[len(part):])]
			e.noteDirect(kind)
		}
	}
	switch {
	case again:
		return buf, resentChunk
	case len(chunk) > 0:
		return buf, newChunk
	}
	return buf, noChunk
}

// receive appends the messages that a packet completes, reliable ones first.
// Of a packet that was overtaken only the chunk counts, and of a replayed one nothing is new.
func (e *endpoint) receive(messages []protocol.Message, data []byte, now time.Time) ([]protocol.Message, error) {
	p, err := e.decoder.Packet(data, e.side.Other())
	if err != nil {
		return nil, err
	}
	if e.lossy() && p.Token == (protocol.Token{}) {
		return nil, errHandshakeRepeated
	}
	if subtle.ConstantTimeCompare(p.Token[:], e.token[:]) != 1 {
		return nil, errWrongToken
	}
	if len(p.Chunk) > 0 {
		e.owesAck = true
		if messages, err = e.in.parse(messages, e.in.accept(p.Offset, p.Chunk), &e.decoder, e.side.Other()); err != nil {
			return nil, err
		}
	}
	if !after(p.Sequence, e.received) {
		return messages, nil
	}
	e.received = p.Sequence
	var spans []protocol.Span
	for _, m := range p.Direct {
		if ahead, ok := m.(*protocol.Ahead); ok {
			spans = ahead.Spans
		} else {
			messages = append(messages, m)
		}
	}
	if err := e.out.acknowledge(p.Ack, spans, now); err != nil {
		return nil, err
	}
	return messages, nil
}

// after compares counters that wrap around.
func after(a, b uint32) bool { return int32(a-b) > 0 }
