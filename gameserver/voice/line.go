// Package voice relays Opus frames between players, undecoded and off the step's goroutine.
//
// The step owns the rules. It keeps a [Line] for each player, and publishes a [Table] of where they are and what they hear.
// A [Relay] owns the sockets, and carries each frame by the newest table. The two share no queue, and the step takes no lock that a frame takes.
//
// It imports protocol, world for its types, and transport for what an address is.
package voice

import (
	"sync/atomic"

	"dlmp/gameserver/protocol"
	"dlmp/gameserver/world"
)

// Ear is where a line's frames go. Neither method waits, and any goroutine may call them.
type Ear interface {
	Hear(Frame)
	End(protocol.VoiceCause)
}

// Frame is an encoded [protocol.VoiceHeard]. Its listeners share the packet, so none may change it.
type Frame struct {
	From   *Line
	Packet []byte
	Last   bool
	// Remoteness ranks speakers for a listener who has too many: 0 on a channel, and otherwise 1 plus the distance.
	Remoteness float64
}

// Line is one admitted player's voice, through any number of connections. Any goroutine may use it, and no method waits.
type Line struct {
	Player world.PlayerID
	name   string

	muted, ended atomic.Bool
	frames       atomic.Uint64
	mouth        atomic.Pointer[Mouth]
}

// NewLine returns a line with no connection.
func NewLine(player world.PlayerID, name string) *Line { return &Line{Player: player, name: name} }

// SetMuted holds from the moment of the call, also for frames that wait in a listener's queue.
func (l *Line) SetMuted(muted bool) { l.muted.Store(muted) }

func (l *Line) silent() bool { return l.muted.Load() || l.ended.Load() }

// End silences the line for good, and ends its connection.
func (l *Line) End() {
	l.ended.Store(true)
	if m := l.mouth.Swap(nil); m != nil {
		m.ear.End(protocol.VoiceLeft)
	}
}

// Connected reports whether the line has a connection.
func (l *Line) Connected() bool { return l.mouth.Load() != nil }

// Frames counts what the player has been allowed to say, whether or not anyone heard.
func (l *Line) Frames() uint64 { return l.frames.Load() }

// Attach gives the line a connection, and ends the one that it had.
func (l *Line) Attach(ear Ear) *Mouth {
	m := &Mouth{line: l, ear: ear}
	if old := l.mouth.Swap(m); old != nil {
		old.ear.End(protocol.VoiceReplaced)
	}
	if l.ended.Load() {
		l.End()
	}
	return m
}

// Mouth is how a connection speaks on its line. One goroutine may use it.
type Mouth struct {
	line *Line
	ear  Ear

	// The audience is worked out once for each table, and not for each frame.
	table     *Table
	onChannel bool
	speaker   *Route
	audience  []listener
}

// Detach leaves the line without a connection, unless it has a newer one.
func (m *Mouth) Detach() { m.line.mouth.CompareAndSwap(m, nil) }

// Speak hands a frame to each who hears it by the table, and reports whether the player may say it.
func (m *Mouth) Speak(t *Table, spoken *protocol.VoiceSpoken) (allowed bool) {
	if t == nil || m.line.silent() || m.line.mouth.Load() != m {
		return false
	}
	if t != m.table || spoken.OnChannel != m.onChannel {
		m.table, m.onChannel = t, spoken.OnChannel
		clear(m.audience)
		m.speaker, m.audience = t.audience(m.line, spoken.OnChannel, m.audience[:0])
	}
	if m.speaker == nil {
		return false
	}
	m.line.frames.Add(1)
	var near, far []byte
	for _, l := range m.audience {
		packet := &near
		if l.remoteness == 0 {
			packet = &far
		}
		if *packet == nil {
			*packet = m.encode(spoken, l.remoteness == 0)
		}
		if to := l.line.mouth.Load(); to != nil && *packet != nil {
			to.ear.Hear(Frame{From: m.line, Packet: *packet, Last: spoken.Last, Remoteness: l.remoteness})
		}
	}
	return true
}

// encode returns nil for a frame that the wire would not have carried here.
func (m *Mouth) encode(spoken *protocol.VoiceSpoken, onChannel bool) []byte {
	heard := &protocol.VoiceHeard{Speaker: uint32(m.line.Player), Sequence: spoken.Sequence, Last: spoken.Last, Opus: spoken.Opus}
	if onChannel {
		heard.Channel, heard.Name = uint32(m.speaker.Talk), m.line.name
	} else {
		heard.Range = float32(m.speaker.Range)
	}
	packet, _ := protocol.AppendVoice(nil, heard)
	return packet
}
