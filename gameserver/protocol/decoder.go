package protocol

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
)

// ErrIncomplete means that the bytes end inside a message. On the reliable lane the rest may still come.
var ErrIncomplete = errors.New("a message is cut short")

// Decoder decodes one connection's packets, and allocates nothing for poses as long as they are handed back to it.
// Its zero value is ready, and one goroutine at a time may use it.
type Decoder struct {
	coder  coder
	direct []Message
	spare  []Message
}

// maxSpare covers a pose in use, one that waits and one that replaces it, on foot or not.
const maxSpare = 4

// Recycle takes back a [Move], [Drive] or [Snapshot] that nobody will look at again, and ignores other messages.
func (d *Decoder) Recycle(m Message) {
	switch m.(type) {
	case *Move, *Drive, *Snapshot:
		if len(d.spare) == maxSpare {
			d.spare = slices.Delete(d.spare, 0, 1)
		}
		d.spare = append(d.spare, m)
	}
}

// blank returns a message to decode into.
func (d *Decoder) blank(typ reflect.Type) Message {
	for i, m := range d.spare {
		if value := reflect.ValueOf(m).Elem(); value.Type() == typ {
			d.spare = slices.Delete(d.spare, i, i+1)
			if s, ok := m.(*Snapshot); ok {
				*s = Snapshot{Players: s.Players[:0], Vehicles: s.Vehicles[:0]}
			} else {
				value.SetZero()
			}
			return m
		}
	}
	m, _ := reflect.TypeAssert[Message](reflect.New(typ))
	return m
}

// ReadMessage decodes the message at the start of buf and returns what follows it.
// The message shares no memory with buf.
func ReadMessage(buf []byte, sender Side) (m Message, rest []byte, err error) {
	return new(Decoder).Message(buf, sender)
}

// Message is [ReadMessage].
func (d *Decoder) Message(buf []byte, sender Side) (m Message, rest []byte, err error) {
	size, n, err := readVarint(buf)
	switch {
	case errors.Is(err, errTruncated):
		return nil, buf, ErrIncomplete
	case err != nil:
		return nil, buf, fmt.Errorf("a message %w", err)
	case size == 0 || int64(size) > int64(sender.MaxMessage()):
		return nil, buf, fmt.Errorf("a message has %d bytes, outside 1 to %d", size, sender.MaxMessage())
	case len(buf)-n < int(size):
		return nil, buf, ErrIncomplete
	}
	body, rest := buf[n:n+int(size)], buf[n+int(size):]
	kind := Kind(body[0])
	if described[kind].sentBy&sender == 0 {
		return nil, buf, fmt.Errorf("%v is not a message that this side may send", kind)
	}
	m, d.coder = d.blank(described[kind].typ), coder{buf: body[1:], reading: true}
	c := &d.coder
	if m.code(c); len(c.buf) > 0 {
		c.fail(errors.New("has trailing bytes"))
	}
	if c.buf = nil; c.err != nil {
		return nil, buf, fmt.Errorf("%v %w", kind, c.err)
	}
	return m, rest, nil
}
