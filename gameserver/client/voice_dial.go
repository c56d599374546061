package client

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/coder/websocket"

	"dlmp/gameserver/protocol"
	"dlmp/gameserver/transport/udp"
	"dlmp/gameserver/voice"
)

const (
	voiceAliveInterval = time.Second
	voiceSilence       = 10 * time.Second
	voiceRetry         = time.Second
)

// checkVoice says why asking for a ticket would get no answer.
func (c *Client) checkVoice(ctx context.Context) error {
	if s := c.State(); s.Voice.Available {
		return nil
	} else if s.Player == 0 {
		return cmp.Or(c.Err(), errors.New("voice opens only after logging in"))
	}
	data, err := c.get(ctx, protocol.ServerInfoPath, 1<<16) // the first VoiceState may still be on its way
	if err != nil {
		return err
	}
	var info protocol.ServerInfo
	if json.Unmarshal(data, &info) != nil || info.Voice == nil {
		return ErrNoVoice
	}
	return nil
}

func (c *Client) voiceTicket(ctx context.Context) (ticket *protocol.VoiceTicket, err error) {
	c.mu.Lock()
	old := c.hidden.ticket
	c.mu.Unlock()
	if err := c.send(&protocol.VoiceRequest{}); err != nil {
		return nil, err
	}
	err = c.await(ctx, func() bool {
		ticket = c.hidden.ticket
		return ticket != old
	})
	return ticket, err
}

// dialVoice returns a connection that the server has said is ready.
func (c *Client) dialVoice(ctx context.Context) (voice.Socket, error) {
	ticket, err := c.voiceTicket(ctx)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, time.Duration(ticket.Valid)*time.Millisecond)
	defer cancel()
	socket, err := c.voiceSocket(ctx, ticket.Path)
	if err != nil {
		return nil, fmt.Errorf("opening voice: %w", err)
	}
	defer repeatVoice(ctx, socket, &protocol.VoiceOpen{Ticket: ticket.Ticket}, udp.Repeat)()
	for {
		p, err := readVoice(socket)
		if err != nil {
			socket.Close()
			return nil, fmt.Errorf("opening voice: %w", cmp.Or(ctx.Err(), err))
		}
		if _, ready := p.(*protocol.VoiceReady); ready {
			return socket, nil
		}
	}
}

func (c *Client) voiceSocket(ctx context.Context, path string) (voice.Socket, error) {
	if c.route.UDP != "" {
		return udp.Dial(ctx, c.route.UDP, c.serverKey, udp.Voice)
	}
	ws, _, err := websocket.Dial(ctx, c.resolve(path).String(), &websocket.DialOptions{HTTPClient: c.http}) //nolint:bodyclose // the library closes it
	if err != nil {
		return nil, err
	}
	return voice.WebSocket(ws), nil
}

// repeatVoice sends a packet now and at each interval, until stop is called. If ctx ends first, it closes the socket.
func repeatVoice(ctx context.Context, socket voice.Socket, p protocol.VoicePacket, interval time.Duration) (stop func()) {
	packet, _ := protocol.AppendVoice(nil, p) // its callers' packets have no field that could be wrong
	stopped, keepOpen := make(chan struct{}), context.AfterFunc(ctx, socket.Close)
	go func() {
		for socket.Write(packet) == nil {
			select {
			case <-stopped:
				return
			case <-time.After(interval):
			}
		}
	}()
	return func() {
		keepOpen()
		close(stopped)
	}
}

// readVoice returns a [*protocol.VoiceClosed] as an error.
func readVoice(socket voice.Socket) (protocol.VoicePacket, error) {
	data, err := socket.Read()
	if err != nil {
		return nil, err
	}
	p, err := protocol.DecodeVoice(data, protocol.Server)
	if why, closed := p.(*protocol.VoiceClosed); closed {
		return nil, why
	}
	return p, err
}
