package protocol

import "slices"

const (
	// Window is how far past the last acknowledged byte a lane may be sent on a carrier that loses packets,
	// and so how much a receiver keeps beyond a gap.
	Window = 128 << 10

	// MaxSpans bounds [Ahead].
	MaxSpans = 32
)

// Ahead lists the parts of the other side's lane that the sender has beyond a gap, and will keep. They need not be sent again.
type Ahead struct {
	Spans []Span
}

// Span is a run of a lane's bytes.
type Span struct {
	Offset, Length uint32
}

func (m *Ahead) code(c *coder) {
	list(c, &m.Spans, MaxSpans, func(s *Span, c *coder) {
		c.u32(&s.Offset)
		c.varint(&s.Length)
	})
}

// AppendParts is [AppendMessage] for a carrier with small packets: it appends the direct message m as messages of
// at most limit bytes each. A [Snapshot] or [Gunfire] becomes several. [Missions] keeps the sessions that fit, the viewer's own first.
// Any other direct message fits a limit of 1,100 as it is.
func AppendParts(buf []byte, m Message, sender Side, limit int) (_ []byte, err error) {
	const framing = 16 // length, kind, counts, and a snapshot's step and time
	switch m := m.(type) {
	case *Snapshot:
		return m.appendParts(buf, limit-framing)
	case *Gunfire:
		for rest := m.Shots; ; {
			shots := cut(&rest, new(limit-framing), sizeBy((*Tracer).code))
			if buf, err = AppendMessage(buf, &Gunfire{shots}, sender); err != nil || len(rest) == 0 {
				return buf, err
			}
		}
	case *Missions:
		return AppendMessage(buf, m.within(limit-framing), sender)
	}
	return AppendMessage(buf, m, sender)
}

func (m *Missions) within(room int) *Missions {
	size := sizeBy((*Missions).code)
	if size(m) <= room {
		return m
	}
	short := &Missions{Ring: m.Ring, Own: m.Own}
	rank := func(s Mission) int {
		return slices.Index([]bool{s.Session == m.Own.Session, s.Game == m.Ring, true}, true)
	}
	sessions := slices.SortedStableFunc(slices.Values(m.Sessions), func(a, b Mission) int { return rank(a) - rank(b) })
	short.Sessions = cut(&sessions, new(room-size(short)), sizeBy((*Mission).code))
	return short
}

// cut takes from the front of items as many as fit in room.
func cut[T any](items *[]T, room *int, size func(*T) int) (taken []T) {
	n := 0
	for ; n < len(*items); n++ {
		need := size(&(*items)[n])
		if need > *room {
			break
		}
		*room -= need
	}
	taken, *items = (*items)[:n], (*items)[n:]
	return taken
}

func sizeBy[T any](code func(*T, *coder)) func(*T) int {
	var c coder
	return func(item *T) int {
		c = coder{buf: c.buf[:0]}
		code(item, &c)
		return len(c.buf)
	}
}
