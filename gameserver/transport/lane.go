package transport

import (
	"errors"
	"fmt"

	"dlmp/gameserver/protocol"
)

// MaxLaneBacklog is how many bytes of a reliable lane may wait for acknowledgement. Past it the session ends.
const MaxLaneBacklog = 2 << 20

var errLaneFull = errors.New("the other side does not keep up with reliable messages")

// sendLane holds the outgoing stream from the first unacknowledged byte on.
type sendLane struct {
	buf    []byte
	offset uint32 // of buf[0] in the stream
	sent   int    // how much of buf has left
}

func (l *sendLane) push(m protocol.Message, sender protocol.Side) error {
	grown, err := protocol.AppendMessage(l.buf, m, sender)
	if err != nil {
		return err
	}
	if len(grown) > MaxLaneBacklog {
		return errLaneFull
	}
	l.buf = grown
	return nil
}

func (l *sendLane) unsent() int { return len(l.buf) - l.sent }

// next returns up to limit unsent bytes and counts them as sent.
func (l *sendLane) next(limit int) (offset uint32, chunk []byte) {
	offset, chunk = l.offset+uint32(l.sent), l.buf[l.sent:][:min(limit, l.unsent())]
	l.sent += len(chunk)
	return offset, chunk
}

func (l *sendLane) acknowledge(offset uint32) error {
	if !after(offset, l.offset) {
		return nil
	}
	n := int(offset - l.offset)
	if n > len(l.buf) {
		return errors.New("a packet acknowledges bytes that were never sent")
	}
	l.buf, l.offset, l.sent = l.buf[n:], offset, max(l.sent-n, 0)
	if len(l.buf) == 0 {
		l.buf = nil // an idle session keeps no buffer
	}
	return nil
}

// receiveLane turns chunks of the incoming stream into messages.
type receiveLane struct {
	partial []byte // the start of a message; ReadMessage bounds its size
	offset  uint32 // of the next byte wanted
}

// accept skips what it already has, and ignores a chunk that lies beyond a gap.
func (l *receiveLane) accept(offset uint32, chunk []byte, sender protocol.Side) ([]protocol.Message, error) {
	known := l.offset - offset
	if int64(known) >= int64(len(chunk)) {
		return nil, nil
	}
	l.offset += uint32(len(chunk)) - known
	rest := chunk[known:]
	if len(l.partial) > 0 {
		l.partial = append(l.partial, rest...)
		rest = l.partial
	}
	var messages []protocol.Message
	for {
		m, after, err := protocol.ReadMessage(rest, sender)
		if errors.Is(err, protocol.ErrIncomplete) {
			break
		}
		if err != nil {
			return nil, err
		}
		if kind := protocol.KindOf(m); !kind.Reliable() {
			return nil, fmt.Errorf("%v does not belong on the reliable lane", kind)
		}
		messages, rest = append(messages, m), after
	}
	if len(messages) > 0 || len(l.partial) == 0 {
		l.partial = append([]byte(nil), rest...)
	}
	return messages, nil
}
