package transport

import (
	"errors"
	"fmt"
	"slices"

	"dlmp/gameserver/protocol"
)

// receiveLane turns chunks of the incoming stream into messages, in whatever order they come.
type receiveLane struct {
	partial []byte // the start of a message; ReadMessage bounds its size
	offset  uint32 // of the next byte wanted

	// What has come beyond a gap: the stream from offset on, and which parts of that are there, in order and apart.
	ahead []byte
	spans []protocol.Span
}

// accept skips what it already has, and returns the bytes by which the stream has grown.
func (l *receiveLane) accept(offset uint32, chunk []byte) []byte {
	if after(offset, l.offset) {
		l.keep(offset, chunk)
		return nil
	}
	known := l.offset - offset
	if int64(known) >= int64(len(chunk)) {
		return nil
	}
	return l.advance(chunk[known:])
}

// keep stores a chunk that lies beyond a gap, unless it is past the window or would make one span too many.
func (l *receiveLane) keep(offset uint32, chunk []byte) {
	at := int64(offset - l.offset)
	if at+int64(len(chunk)) > protocol.Window {
		return
	}
	first, stop := offset, offset+uint32(len(chunk))
	i := 0
	for i < len(l.spans) && after(first, end(l.spans[i])) {
		i++
	}
	j := i
	for ; j < len(l.spans) && !after(l.spans[j].Offset, stop); j++ {
		if after(first, l.spans[j].Offset) {
			first = l.spans[j].Offset
		}
		if after(end(l.spans[j]), stop) {
			stop = end(l.spans[j])
		}
	}
	if i == j && len(l.spans) == protocol.MaxSpans {
		return
	}
	l.spans = slices.Replace(l.spans, i, j, protocol.Span{Offset: first, Length: stop - first})
	l.ahead = append(l.ahead, make([]byte, max(int(at)+len(chunk)-len(l.ahead), 0))...)
	copy(l.ahead[at:], chunk)
}

// advance moves past fresh, and past what was kept and now joins it. It returns all of that.
func (l *receiveLane) advance(fresh []byte) []byte {
	reached := l.offset + uint32(len(fresh))
	for ; len(l.spans) > 0 && !after(l.spans[0].Offset, reached); l.spans = l.spans[1:] {
		if stop := end(l.spans[0]); after(stop, reached) {
			fresh, reached = slices.Concat(fresh, l.ahead[len(fresh):stop-l.offset]), stop
		}
	}
	if l.offset = reached; len(l.spans) == 0 {
		l.ahead, l.spans = nil, nil
	} else {
		l.ahead = l.ahead[len(fresh):]
	}
	return fresh
}

// parse appends the messages that the stream's next bytes complete.
func (l *receiveLane) parse(messages []protocol.Message, rest []byte, decoder *protocol.Decoder, sender protocol.Side) ([]protocol.Message, error) {
	if len(l.partial) > 0 {
		l.partial = append(l.partial, rest...)
		rest = l.partial
	}
	before := len(messages)
	for {
		m, after, err := decoder.Message(rest, sender)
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
	if len(messages) > before || len(l.partial) == 0 {
		l.partial = append([]byte(nil), rest...)
	}
	return messages, nil
}
