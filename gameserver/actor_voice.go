package gameserver

import (
	"errors"
	"fmt"

	"dlmp/gameserver/protocol"
	"dlmp/gameserver/voice"
	"dlmp/gameserver/world"
)

// switchboard stands in for the relay's sockets and limits. The routing is the real one.
type switchboard struct {
	table *voice.Table
	lines map[world.PlayerID]*voice.Line
}

func (b *switchboard) Publish(t *voice.Table)  { b.table = t }
func (b *switchboard) Forget(line *voice.Line) { delete(b.lines, line.Player) }

func (b *switchboard) Ticket(line *voice.Line) protocol.Token {
	b.lines[line.Player] = line
	return protocol.Token{}
}

// ActorVoice is an actor's voice.
type ActorVoice struct {
	State  *protocol.VoiceState // as last told, or nil
	Heard  []*protocol.VoiceHeard
	Closed *protocol.VoiceClosed

	mouth    *voice.Mouth
	sequence uint16
}

// Hear takes a frame from the server.
func (v *ActorVoice) Hear(f voice.Frame) {
	p, err := protocol.DecodeVoice(f.Packet, protocol.Server)
	heard, is := p.(*protocol.VoiceHeard)
	if !is {
		panic(fmt.Errorf("the server sent a frame that no client could read: %w", err))
	}
	v.Heard = append(v.Heard, heard)
}

// End is the server ending the voice connection.
func (v *ActorVoice) End(cause protocol.VoiceCause) { v.Closed = &protocol.VoiceClosed{Cause: cause} }

// Capabilities returns every one.
func (a *Actor) Capabilities() protocol.Capabilities { return protocol.Supported }

func (a *Actor) takeVoiceMessage(m protocol.Message) {
	switch m := m.(type) {
	case *protocol.VoiceState:
		a.Voice.State = m
	case *protocol.VoiceTicket:
		if a.Voice.mouth == nil {
			a.Voice.mouth = a.rehearsal.board.lines[a.ID].Attach(&a.Voice)
		}
	}
}

// OpenVoice has the actor connect its voice in the next step, unless it has.
func (a *Actor) OpenVoice() {
	if a.Voice.mouth == nil && a.Voice.State != nil {
		a.Queue(&protocol.VoiceRequest{})
	}
}

// Speak says one frame, which those with voice open hear at once. No time passes.
func (a *Actor) Speak(onChannel bool) error {
	if a.Voice.mouth == nil {
		return errors.New("the player has no voice connection")
	}
	a.Voice.sequence++
	silence := []byte{0xf8, 0xff, 0xfe}
	a.Voice.mouth.Speak(a.rehearsal.board.table, &protocol.VoiceSpoken{Sequence: a.Voice.sequence, OnChannel: onChannel, Opus: silence})
	return nil
}
