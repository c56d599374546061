package transport

import (
	"errors"
	"time"

	"dlmp/gameserver/protocol"
)

// MaxLaneBacklog is how many bytes of a reliable lane may wait for acknowledgement. Past it the session ends.
const MaxLaneBacklog = 2 << 20

// keptBuffer is the largest buffer that a session uses again, for its lane or for reading. An idle one holds no more.
const keptBuffer = 512

var errLaneFull = errors.New("the other side does not keep up with reliable messages")

// sendLane holds the outgoing stream from the first unacknowledged byte on.
type sendLane struct {
	buf    []byte
	offset uint32  // of buf[0] in the stream
	sent   int     // how much of buf has left
	flight *flight // nil on a carrier that loses nothing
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

// due reports whether next would return anything.
func (l *sendLane) due(now time.Time) bool {
	if l.flight == nil || len(l.buf) == 0 {
		return l.unsent() > 0
	}
	l.flight.findLosses(now)
	return l.flight.hasRoom() && (l.flight.firstLost() >= 0 || l.fresh() > 0)
}

// fresh is how many bytes that were never sent may leave on a carrier that loses packets.
func (l *sendLane) fresh() int {
	if len(l.flight.segments) >= maxSegments {
		return 0
	}
	return min(l.unsent(), protocol.Window-l.sent)
}

// next returns up to limit bytes to send, lost ones first, and counts them as sent.
// On a carrier that loses packets the limit must not shrink from call to call.
func (l *sendLane) next(limit int, now time.Time) (offset uint32, chunk []byte, again bool) {
	offset, size := l.offset+uint32(l.sent), min(limit, l.unsent())
	if l.flight != nil {
		if !l.due(now) {
			return offset, nil, false
		}
		if lost, found := l.flight.resend(limit, now); found {
			return lost.Offset, l.buf[lost.Offset-l.offset:][:lost.Length], true
		}
		size = min(limit, l.fresh())
		l.flight.add(protocol.Span{Offset: offset, Length: uint32(size)}, now)
	}
	l.sent += size
	return offset, l.buf[l.sent-size : l.sent], false
}

// discard drops the first n bytes. It moves the rest only when that is little.
func (l *sendLane) discard(n int) {
	switch rest := l.buf[n:]; {
	case cap(l.buf) <= keptBuffer:
		l.buf = l.buf[:copy(l.buf, rest)]
	case len(rest) <= keptBuffer:
		l.buf = append([]byte(nil), rest...)
	default:
		l.buf = rest
	}
}

// acknowledge takes the other side's word that it has everything before offset, and the spans beyond.
func (l *sendLane) acknowledge(offset uint32, ahead []protocol.Span, now time.Time) error {
	if len(l.buf) == 0 && !after(offset, l.offset) {
		return nil // nothing is on its way
	}
	if after(offset, l.offset) {
		// After a resume it may rightly have more than this socket has carried.
		n := int(offset - l.offset)
		if n > len(l.buf) {
			return errors.New("a packet acknowledges bytes that were never sent")
		}
		l.discard(n)
		l.offset, l.sent = offset, max(l.sent-n, 0)
	}
	if l.flight != nil {
		l.flight.settle(l.offset, ahead, now)
	}
	return nil
}
