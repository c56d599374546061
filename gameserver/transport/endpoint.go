// Package transport moves protocol messages between a client and the server: the envelope, the reliable lane,
// the handshake and the WebSocket carrier. It imports only protocol of ours and knows nothing of the game.
//
// A carrier is a [socket]. Everything above that interface is the same for every carrier.
package transport

import (
	"crypto/subtle"
	"errors"
	"slices"

	"dlmp/gameserver/protocol"
)

// envelopeRoom is enough for a packet's envelope.
const envelopeRoom = 40

var errWrongToken = errors.New("a packet has the wrong session token")

// endpoint is one side's state of a session: messages in and packets out, and the reverse.
// It does no I/O and is not safe for concurrent use.
type endpoint struct {
	side     protocol.Side
	token    protocol.Token
	sent     uint32 // sequence of the last packet each way
	received uint32
	out      sendLane
	in       receiveLane
	direct   [16][]byte // by kind, encoded; a newer message replaces an unsent one
	owesAck  bool
}

// queue encodes m at once, so the caller may reuse it.
func (e *endpoint) queue(m protocol.Message) (err error) {
	kind := protocol.KindOf(m)
	if kind.Reliable() {
		return e.out.push(m, e.side)
	}
	e.direct[kind], err = protocol.AppendMessage(e.direct[kind][:0], m, e.side)
	return err
}

// pending reports whether a packet would say anything new.
func (e *endpoint) pending() bool {
	return e.owesAck || e.out.unsent() > 0 || slices.ContainsFunc(e.direct[:], func(m []byte) bool { return len(m) > 0 })
}

// appendPacket appends the next packet, with as much of the lane as fits in limit bytes beside the direct messages.
func (e *endpoint) appendPacket(buf []byte, limit int) []byte {
	room := limit - envelopeRoom
	for _, m := range e.direct {
		room -= len(m)
	}
	e.sent++
	e.owesAck = false
	offset, chunk := e.out.next(max(room, 0))
	buf = protocol.AppendEnvelope(buf, protocol.Header{Token: e.token, Sequence: e.sent, Ack: e.in.offset, Offset: offset}, chunk)
	for kind, m := range e.direct {
		buf = append(buf, m...)
		e.direct[kind] = m[:0]
	}
	return buf
}

// receive returns the messages that a packet completes, reliable ones first. A stale or replayed packet has none.
func (e *endpoint) receive(data []byte) ([]protocol.Message, error) {
	p, err := protocol.DecodePacket(data, e.side.Other())
	if err != nil {
		return nil, err
	}
	if e.side == protocol.Client && e.token == (protocol.Token{}) {
		e.token = p.Token
	}
	if subtle.ConstantTimeCompare(p.Token[:], e.token[:]) != 1 {
		return nil, errWrongToken
	}
	if !after(p.Sequence, e.received) {
		return nil, nil
	}
	e.received = p.Sequence
	if err := e.out.acknowledge(p.Ack); err != nil {
		return nil, err
	}
	if len(p.Chunk) == 0 {
		return p.Direct, nil
	}
	e.owesAck = true
	messages, err := e.in.accept(p.Offset, p.Chunk, e.side.Other())
	return append(messages, p.Direct...), err
}

// after compares counters that wrap around.
func after(a, b uint32) bool { return int32(a-b) > 0 }
