package protocol

import (
	"encoding/binary"
	"errors"
	"fmt"
)

// Token is the secret that names a session. It is zero until the server's [Welcome].
type Token [16]byte

// Header is the envelope of a packet. Its numbers wrap around.
type Header struct {
	Token    Token
	Sequence uint32 // counts the sender's packets from 1
	Ack      uint32 // how many bytes of the other side's reliable lane the sender has
	Offset   uint32 // where in the sender's reliable lane this packet's chunk starts
}

func (h *Header) code(c *coder) {
	c.fixed(h.Token[:])
	c.u32(&h.Sequence)
	c.u32(&h.Ack)
	c.u32(&h.Offset)
}

// Packet is what a carrier moves.
//
// The reliable lane is a stream of bytes, so a message may span packets of any size,
// and a sender can go back to the last acknowledged byte after a loss.
type Packet struct {
	Header
	Chunk  []byte    // a piece of the sender's reliable lane
	Direct []Message // at most one of each kind
}

// AppendEnvelope appends all of a packet but its direct messages, which follow by [AppendMessage].
func AppendEnvelope(buf []byte, h Header, chunk []byte) []byte {
	c := coder{buf: binary.LittleEndian.AppendUint16(buf, Revision)}
	h.code(&c)
	return append(binary.AppendUvarint(c.buf, uint64(len(chunk))), chunk...)
}

// DecodePacket decodes a whole packet. The chunk points into data. A packet of a revision that this source
// does not speak, and the server's answer to one, both give a [*RevisionError].
func DecodePacket(data []byte, sender Side) (Packet, error) { return new(Decoder).Packet(data, sender) }

// Packet is [DecodePacket]. The list of direct messages is valid until the next call, and the messages until they are recycled.
func (d *Decoder) Packet(data []byte, sender Side) (Packet, error) {
	if len(data) > sender.MaxPacket() {
		return Packet{}, fmt.Errorf("a packet has %d bytes, over the limit of %d", len(data), sender.MaxPacket())
	}
	var (
		p        Packet
		revision uint16
	)
	c := coder{buf: data, reading: true}
	if c.u16(&revision); c.err == nil && (revision < OldestRevision || revision > Revision) {
		return Packet{}, wrongRevision(data, sender)
	}
	p.code(&c)
	p.Chunk = c.take(c.length(0, sender.MaxPacket()))
	if c.err != nil {
		return Packet{}, fmt.Errorf("a packet %w", c.err)
	}
	var seen [firstReliable]bool
	p.Direct = d.direct[:0]
	for rest := c.buf; len(rest) > 0; {
		m, after, err := d.Message(rest, sender)
		if err != nil {
			return Packet{}, err
		}
		kind := KindOf(m)
		if kind.Reliable() {
			return Packet{}, fmt.Errorf("%v belongs on the reliable lane", kind)
		}
		if seen[kind] {
			return Packet{}, fmt.Errorf("a packet has %v twice", kind)
		}
		seen[kind] = true
		p.Direct, rest = append(p.Direct, m), after
	}
	d.direct = p.Direct
	return p, nil
}

// RevisionError says that the client speaks a revision that the server does not.
type RevisionError struct {
	Client, Oldest, Newest uint16
}

func (e *RevisionError) Error() string {
	speaks := fmt.Sprintf("revision %d", e.Newest)
	if e.Oldest != e.Newest {
		speaks = fmt.Sprintf("revisions %d to %d", e.Oldest, e.Newest)
	}
	return fmt.Sprintf("the client speaks protocol revision %d and the server %s", e.Client, speaks)
}

// Packet returns the server's answer. It has the same form in every revision, so that any client can read it.
func (e *RevisionError) Packet() []byte {
	var c coder
	e.code(&c)
	return c.buf
}

func (e *RevisionError) code(c *coder) {
	c.u16(new(uint16)) // revision 0 marks this answer
	c.u16(&e.Client)
	c.u16(&e.Oldest)
	c.u16(&e.Newest)
}

func wrongRevision(data []byte, sender Side) error {
	revision := binary.LittleEndian.Uint16(data)
	if sender == Client {
		return &RevisionError{Client: revision, Oldest: OldestRevision, Newest: Revision}
	}
	var answer RevisionError
	c := coder{buf: data, reading: true}
	if answer.code(&c); revision != 0 || c.err != nil || len(c.buf) > 0 {
		return errors.New("the server answered in another revision than it was asked in")
	}
	return &answer
}
