package link

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/coder/websocket"
)

// Limits of a connection. A peer that passes one is disconnected.
const (
	// MaxHandshakeSize bounds a message from a peer that has not been accepted yet.
	MaxHandshakeSize = 16 << 10
	// MaxMessageSize bounds every later message. It fits a roster of 8,000 players.
	MaxMessageSize = 4 << 20
	// HeartbeatInterval is the time between two pings.
	HeartbeatInterval = 5 * time.Second
	// Timeout bounds the handshake, each write, and the silence between two messages.
	Timeout = 15 * time.Second
)

// ErrTooLarge is returned by [Conn.Send] for a message that the peer would refuse. The connection stays usable.
var ErrTooLarge = errors.New("the message is too large for the link")

// Conn carries messages. Any goroutine may send or close; one at a time may receive.
type Conn struct {
	socket *websocket.Conn
}

// NewConn takes over a socket. Until [Conn.Trust] is called it reads only small messages.
func NewConn(socket *websocket.Conn) *Conn {
	socket.SetReadLimit(MaxHandshakeSize)
	return &Conn{socket: socket}
}

// Trust raises the size limit to [MaxMessageSize], once the handshake has succeeded.
func (c *Conn) Trust() {
	c.socket.SetReadLimit(MaxMessageSize)
}

// Send writes one message. If ctx ends during the write, the connection is closed.
func (c *Conn) Send(ctx context.Context, m Message) error {
	data, err := json.Marshal(m)
	if err != nil {
		return fmt.Errorf("encode link message: %w", err)
	}
	if len(data) > MaxMessageSize {
		return ErrTooLarge
	}
	ctx, cancel := context.WithTimeout(ctx, Timeout)
	defer cancel()
	return c.socket.Write(ctx, websocket.MessageText, data)
}

// Receive waits for the next message. After an error the connection must be closed.
func (c *Conn) Receive(ctx context.Context) (Message, error) {
	ctx, cancel := context.WithTimeout(ctx, Timeout)
	defer cancel()
	_, data, err := c.socket.Read(ctx)
	if err != nil {
		if errors.Is(ctx.Err(), context.DeadlineExceeded) {
			return Message{}, fmt.Errorf("the other end was silent for %v", Timeout)
		}
		return Message{}, err
	}
	var m Message
	if err := json.Unmarshal(data, &m); err != nil {
		return Message{}, fmt.Errorf("malformed link message: %w", err)
	}
	return m, nil
}

// Exchange sends a message and waits for the next one, as each step of the handshake does.
func (c *Conn) Exchange(ctx context.Context, m Message) (Message, error) {
	if err := c.Send(ctx, m); err != nil {
		return Message{}, err
	}
	return c.Receive(ctx)
}

// Close ends the connection at once, without waiting for the peer.
func (c *Conn) Close() {
	_ = c.socket.CloseNow() // It fails only when the connection is closed already.
}
