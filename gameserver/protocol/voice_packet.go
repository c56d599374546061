package protocol

import (
	"errors"
	"fmt"
	"slices"
)

// VoicePacket is a pointer to one of the packets of a voice connection. Each fills one WebSocket message or one datagram.
type VoicePacket interface {
	// voice returns the packet's first byte, and who may send it.
	voice() (kind uint8, sentBy Side)
	codeVoice(*coder)
}

func newVoicePacket(kind uint8) VoicePacket {
	switch kind {
	case 1:
		return new(VoiceOpen)
	case 2:
		return new(VoiceReady)
	case 3:
		return new(VoiceClosed)
	case 4:
		return new(VoiceAlive)
	case 5:
		return new(VoiceSpoken)
	case 6:
		return new(VoiceHeard)
	}
	return nil
}

// AppendVoice appends p. On an error it returns buf as it was.
func AppendVoice(buf []byte, p VoicePacket) ([]byte, error) {
	kind, _ := p.voice()
	c := coder{buf: append(buf, kind)}
	if p.codeVoice(&c); c.err != nil {
		return buf, fmt.Errorf("voice packet %d %w", kind, c.err)
	}
	return c.buf, nil
}

// DecodeVoice decodes a whole packet. The packet shares no memory with data.
func DecodeVoice(data []byte, sender Side) (VoicePacket, error) {
	if len(data) == 0 || len(data) > MaxVoicePacket {
		return nil, fmt.Errorf("a voice packet has %d bytes, outside 1 to %d", len(data), MaxVoicePacket)
	}
	p := newVoicePacket(data[0])
	if p == nil {
		return nil, fmt.Errorf("there is no voice packet %d", data[0])
	}
	if _, sentBy := p.voice(); sentBy&sender == 0 {
		return nil, fmt.Errorf("voice packet %d is not one that this side may send", data[0])
	}
	c := coder{buf: data[1:], reading: true}
	if p.codeVoice(&c); len(c.buf) > 0 {
		c.fail(errors.New("has trailing bytes"))
	}
	if c.err != nil {
		return nil, fmt.Errorf("voice packet %d %w", data[0], c.err)
	}
	return p, nil
}

// VoiceOpen spends a ticket. Over datagrams it is repeated until it is answered.
type VoiceOpen struct {
	Ticket Token
}

func (*VoiceOpen) voice() (uint8, Side) { return 1, Client }
func (p *VoiceOpen) codeVoice(c *coder) { c.fixed(p.Ticket[:]) }

// VoiceReady answers a [VoiceOpen], and each repetition of it.
type VoiceReady struct{}

func (*VoiceReady) voice() (uint8, Side) { return 2, Server }
func (*VoiceReady) codeVoice(*coder)     {}

// VoiceCause says why a voice connection was refused or ended.
type VoiceCause uint8

// The causes.
const (
	VoiceBadTicket VoiceCause = iota // unknown, spent or expired
	VoiceReplaced                    // by a newer connection of the same player
	VoiceLeft                        // the game session is over
	VoiceMalformed
	VoiceFlooding
	VoiceTimeout
)

func (c VoiceCause) String() string {
	names := [...]string{"bad_ticket", "replaced", "left", "malformed", "flooding", "timeout"}
	if int(c) < len(names) {
		return names[c]
	}
	return "unknown"
}

// VoiceClosed is the last packet of a voice connection. It is also the error that reports that end.
type VoiceClosed struct { //nolint:errname // it is a packet first
	Cause VoiceCause
}

func (*VoiceClosed) voice() (uint8, Side) { return 3, Server }
func (p *VoiceClosed) codeVoice(c *coder) { c.u8((*uint8)(&p.Cause)) }
func (p *VoiceClosed) Error() string {
	return "the server closed the voice connection: " + p.Cause.String()
}

// VoiceAlive keeps a silent connection open. The server sends one every second, and the client answers each.
type VoiceAlive struct{}

func (*VoiceAlive) voice() (uint8, Side) { return 4, Client | Server }
func (*VoiceAlive) codeVoice(*coder)     {}

// VoiceSpoken is 20 ms of the player's voice.
type VoiceSpoken struct {
	Sequence  uint16 // one more than the frame before, also across bursts; it wraps
	Last      bool   // of its burst
	OnChannel bool   // for the channel that the player talks on, and not for those nearby
	Opus      []byte // one packet; may be empty in the last frame
}

func (*VoiceSpoken) voice() (uint8, Side) { return 5, Client }

func (p *VoiceSpoken) codeVoice(c *coder) {
	c.u16(&p.Sequence)
	c.flag(&p.Last)
	c.flag(&p.OnChannel)
	c.opus(&p.Opus, p.Last)
}

// VoiceHeard is a frame of another player's voice.
type VoiceHeard struct {
	Speaker  uint32
	Sequence uint16 // the speaker's own
	Last     bool
	Channel  uint32  // 0 for a voice that comes from where the speaker stands
	Range    float32 // at which such a voice fades out; 0 on a channel
	Name     string  // of a speaker on a channel, who may be out of view; otherwise empty
	Opus     []byte
}

func (*VoiceHeard) voice() (uint8, Side) { return 6, Server }

func (p *VoiceHeard) codeVoice(c *coder) {
	c.varint(&p.Speaker)
	c.u16(&p.Sequence)
	c.flag(&p.Last)
	c.varint(&p.Channel)
	c.coordinate(&p.Range)
	c.text(&p.Name, MaxName)
	c.opus(&p.Opus, p.Last)
}

func (c *coder) opus(v *[]byte, last bool) {
	n := c.length(len(*v), MaxVoiceFrame)
	switch {
	case n == 0 && !last:
		c.fail(errors.New("has no sound, and is not the last of its burst"))
	case !c.reading:
		c.buf = append(c.buf, (*v)[:n]...)
	case n > 0:
		*v = slices.Clone(c.take(n))
	}
}
