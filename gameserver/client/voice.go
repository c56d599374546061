package client

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"dlmp/gameserver/protocol"
	"dlmp/gameserver/voice"
)

// maxUnheard is how many frames wait for [Voice.Hear]. Past it the oldest is dropped.
const maxUnheard = 256

// VoiceFrameDuration is how much sound one frame holds. Each is one Opus packet, mono, at 48 kHz.
const VoiceFrameDuration = 20 * time.Millisecond

// Why there is no voice, or no longer.
var (
	ErrNoVoice       = errors.New("the server has no voice")
	ErrVoiceClosed   = errors.New("voice has been closed")
	ErrVoiceReplaced = errors.New("voice has been opened again for this player")
)

// SpokenFrame is a frame of this player's voice.
type SpokenFrame struct {
	Opus      []byte // at most 400 bytes; may be empty in the last frame
	Last      bool   // of its burst
	OnChannel bool   // for [VoiceState.TalksOn], and not for those nearby
}

// HeardFrame is a frame of another player's voice.
type HeardFrame struct {
	Speaker  uint32
	Name     string
	Sequence uint16 // counts the speaker's frames, and wraps. Some may be missing, or out of order.
	Last     bool   // of its burst
	// Channel is 0 for a voice that comes from where the speaker stands, and fades out at Range metres.
	Channel uint32
	Range   float64
	Opus    []byte
}

// Voice speaks and hears for a [Client], which leaves encoding and playing to its user. Any goroutine may call its methods.
// When its connection drops, it opens another for as long as the session lasts.
type Voice struct {
	client *Client
	heard  chan HeardFrame
	stop   context.CancelCauseFunc
	done   chan struct{}
	err    error // set before done is closed

	mu       sync.Mutex
	socket   voice.Socket // nil while it reconnects
	sequence uint16
}

// OpenVoice connects the voice of a client that has logged in, over the client's own carrier. ctx bounds only the opening.
// An earlier [Voice] of the client ends with [ErrVoiceReplaced].
func (c *Client) OpenVoice(ctx context.Context) (*Voice, error) {
	if err := c.checkVoice(ctx); err != nil {
		return nil, err
	}
	socket, err := c.dialVoice(ctx)
	if err != nil {
		return nil, err
	}
	v := &Voice{client: c, heard: make(chan HeardFrame, maxUnheard), done: make(chan struct{}), socket: socket}
	life, stop := context.WithCancelCause(context.WithoutCancel(ctx))
	v.stop = stop
	c.mu.Lock()
	earlier := c.hidden.voice
	c.hidden.voice = v
	c.mu.Unlock()
	if earlier != nil { // the server says so too, but a datagram may be lost
		earlier.stop(ErrVoiceReplaced)
	}
	go func() {
		select {
		case <-c.done:
			stop(c.Err())
		case <-life.Done():
		}
	}()
	go v.run(life, socket)
	return v, nil
}

func (v *Voice) run(ctx context.Context, socket voice.Socket) {
	defer close(v.done)
	for {
		if socket != nil {
			v.use(socket)
			if why := v.listen(ctx, socket); why != nil && why.Cause == protocol.VoiceReplaced {
				v.stop(ErrVoiceReplaced)
			}
			v.use(nil)
		}
		select {
		case <-ctx.Done():
			v.err = context.Cause(ctx)
			return
		case <-time.After(voiceRetry):
			socket, _ = v.client.dialVoice(ctx)
		}
	}
}

func (v *Voice) use(socket voice.Socket) {
	v.mu.Lock()
	defer v.mu.Unlock()
	v.socket = socket
}

// listen returns when the socket has ended, with the server's cause if it gave one.
func (v *Voice) listen(ctx context.Context, socket voice.Socket) *protocol.VoiceClosed {
	defer repeatVoice(ctx, socket, &protocol.VoiceAlive{}, voiceAliveInterval)()
	defer socket.Close()
	silence := time.AfterFunc(voiceSilence, socket.Close)
	defer silence.Stop()
	for {
		p, err := readVoice(socket)
		if err != nil {
			why, _ := errors.AsType[*protocol.VoiceClosed](err)
			return why
		}
		silence.Reset(voiceSilence)
		if heard, is := p.(*protocol.VoiceHeard); is {
			v.keep(heard)
		}
	}
}

func (v *Voice) keep(m *protocol.VoiceHeard) {
	f := HeardFrame{Speaker: m.Speaker, Name: m.Name, Sequence: m.Sequence, Last: m.Last, Channel: m.Channel, Range: float64(m.Range), Opus: m.Opus}
	if f.Channel == 0 {
		f.Name = v.client.nameOf(m.Speaker)
	}
	for {
		select {
		case v.heard <- f:
			return
		default:
		}
		select {
		case <-v.heard:
		default:
		}
	}
}

// Speak sends a frame. Send one each [VoiceFrameDuration], since the server drops what comes much faster.
// A frame that is spoken while the player is muted, or while voice reconnects, is lost without an error.
func (v *Voice) Speak(f SpokenFrame) error {
	if err := v.Err(); err != nil {
		return err
	}
	v.mu.Lock()
	packet, err := protocol.AppendVoice(nil, &protocol.VoiceSpoken{Sequence: v.sequence + 1, Last: f.Last, OnChannel: f.OnChannel, Opus: f.Opus})
	if err != nil {
		v.mu.Unlock()
		return fmt.Errorf("a frame holds 1 to %d bytes of Opus, or none if it is the last: %w", protocol.MaxVoiceFrame, err)
	}
	v.sequence++
	socket := v.socket
	v.mu.Unlock()
	if socket != nil {
		_ = socket.Write(packet) // if the socket has failed, its next read says so
	}
	return nil
}

// Hear waits for the next frame of any speaker. It fails when ctx ends, or when voice has and no frame is left.
func (v *Voice) Hear(ctx context.Context) (HeardFrame, error) {
	select {
	case f := <-v.heard:
		return f, nil
	case <-ctx.Done():
		return HeardFrame{}, ctx.Err()
	case <-v.done:
	}
	select {
	case f := <-v.heard:
		return f, nil
	default:
		return HeardFrame{}, v.err
	}
}

// Connected is false while voice reconnects, and once it has ended.
func (v *Voice) Connected() bool {
	v.mu.Lock()
	defer v.mu.Unlock()
	return v.socket != nil
}

// Done is closed when voice has ended for good.
func (v *Voice) Done() <-chan struct{} { return v.done }

// Err is nil until then, and afterwards [ErrVoiceClosed], [ErrVoiceReplaced] or the session's [*DisconnectError].
func (v *Voice) Err() error {
	select {
	case <-v.done:
		return v.err
	default:
		return nil
	}
}

// Close ends voice, and leaves the session as it is.
func (v *Voice) Close() {
	v.stop(ErrVoiceClosed)
	<-v.done
}
