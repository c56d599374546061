package transport

import (
	"context"
	"net/http"
	"net/url"
	"sync"
	"sync/atomic"

	"github.com/coder/websocket"

	"dlmp/gameserver/protocol"
)

// ClientConn is a client's end of a session. One goroutine may receive while any number send.
type ClientConn struct {
	Welcome protocol.Welcome

	socket   socket
	received atomic.Int64

	writing sync.Mutex // keeps packets in the order of their numbers
	mu      sync.Mutex
	end     endpoint
}

// Dial connects to the WebSocket at target and runs the handshake. A refusal is a [*protocol.Disconnect].
func Dial(ctx context.Context, client *http.Client, target *url.URL, keys DeviceKeys) (*ClientConn, error) {
	ws, _, err := websocket.Dial(ctx, target.String(), &websocket.DialOptions{HTTPClient: client}) //nolint:bodyclose // the library closes it
	if err != nil {
		return nil, err
	}
	c := &ClientConn{socket: newWebSocket(ws, protocol.MaxServerPacket), end: endpoint{side: protocol.Client}}
	defer context.AfterFunc(ctx, c.Close)()
	welcome, err := exchange{c.socket, &c.end}.ask(Address(target), keys)
	if err != nil {
		c.Close()
		return nil, err
	}
	c.Welcome = *welcome
	return c, nil
}

// Send writes the messages at once. With none, it writes only an acknowledgement that is owed.
func (c *ClientConn) Send(messages ...protocol.Message) error {
	c.writing.Lock()
	defer c.writing.Unlock()
	packets, err := c.pack(messages)
	for _, packet := range packets {
		if err := c.socket.write(packet); err != nil {
			return err
		}
	}
	return err
}

func (c *ClientConn) pack(messages []protocol.Message) (packets [][]byte, err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, m := range messages {
		if err := c.end.queue(m); err != nil {
			return nil, err
		}
	}
	for c.end.pending() {
		packets = append(packets, c.end.appendPacket(nil, protocol.MaxClientPacket))
	}
	return packets, nil
}

// Receive waits for a packet and returns its messages.
func (c *ClientConn) Receive() ([]protocol.Message, error) {
	data, err := c.socket.read()
	if err != nil {
		return nil, err
	}
	c.received.Add(int64(len(data)))
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.end.receive(data)
}

// BytesReceived counts the packets' bytes since the handshake, without the carrier's framing.
func (c *ClientConn) BytesReceived() int64 { return c.received.Load() }

// Close closes the socket at once.
func (c *ClientConn) Close() { c.socket.close() }
