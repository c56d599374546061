package transport

import (
	"context"
	"crypto/ed25519"
	"errors"
	"math"
	"net"
	"sync"
	"sync/atomic"
	"time"

	"dlmp/gameserver/protocol"
)

const (
	// A server pings every second. A client gives up a silent socket soon if it can resume, and otherwise when the server would.
	silenceBeforeResume, silenceBeforeLoss = 5 * time.Second, 30 * time.Second

	// resendTick is how often a client looks for losses, while something of its own is not acknowledged.
	resendTick = 20 * time.Millisecond

	// keepAlive is the longest that a client sends no datagram. Only a datagram can show the server a new address.
	keepAlive = 1500 * time.Millisecond
)

// ClientConn is a client's end of a session, which it resumes when its socket fails.
// One goroutine may receive while any number send.
type ClientConn struct {
	Welcome protocol.Welcome

	route    Route
	device   ed25519.PrivateKey
	life     context.Context //nolint:containedctx // it is the session's lifetime
	stop     context.CancelFunc
	received atomic.Int64
	resumes  atomic.Int64
	watchdog *time.Timer // gives up the socket that Receive waits on
	resender *time.Timer

	writing sync.Mutex // keeps packets in the order of their numbers
	mu      sync.Mutex
	socket  socket // nil while resuming
	end     endpoint
	sentAt  time.Time
	over    bool // either side has said Disconnect
}

func (c *ClientConn) start(x *exchange) {
	c.life, c.stop = context.WithCancel(context.Background())
	c.watchdog = time.AfterFunc(math.MaxInt64, c.Interrupt)
	c.resender = time.AfterFunc(math.MaxInt64, func() { _ = c.Send() }) // a failure ends Receive too
	c.socket, c.sentAt = x.socket, time.Now()
	if c.end.attach(x); c.end.lossy() {
		c.resender.Reset(keepAlive)
	}
}

// Send writes the messages at once, as far as the window allows. With none, it writes only an acknowledgement that is owed.
// While the session is being resumed, reliable messages wait and direct ones are lost.
func (c *ClientConn) Send(messages ...protocol.Message) error {
	c.writing.Lock()
	defer c.writing.Unlock()
	s, packets, err := c.pack(messages, time.Now())
	for _, packet := range packets {
		if err := s.write(packet); err != nil {
			if s.close(); c.Welcome.Grace > 0 && c.life.Err() == nil {
				return nil // Receive resumes, and the lane has kept what matters
			}
			return err
		}
	}
	return err
}

func (c *ClientConn) pack(messages []protocol.Message, now time.Time) (s socket, packets [][]byte, err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, m := range messages {
		if err := c.end.queue(m); err != nil {
			return nil, nil, err
		}
	}
	if c.over = c.over || c.end.farewell != nil; c.socket == nil {
		return nil, nil, c.life.Err()
	}
	for idle := c.end.lossy() && now.Sub(c.sentAt) >= keepAlive; idle || c.end.pending(now); idle = false {
		packet, _ := c.end.appendPacket(nil, now)
		packets, c.sentAt = append(packets, packet), now
	}
	switch {
	case !c.end.lossy() || c.life.Err() != nil:
	case len(c.end.out.buf) > 0 || c.end.farewell != nil:
		c.resender.Reset(resendTick)
	default:
		c.resender.Reset(c.sentAt.Add(keepAlive).Sub(now))
	}
	return c.socket, packets, nil
}

// Receive waits for a packet and returns its messages. When the socket fails it resumes the session, and fails itself
// only when the grace is over. A server's refusal to resume is returned as its Disconnect message.
func (c *ClientConn) Receive() ([]protocol.Message, error) {
	for {
		data, err := c.read()
		if err == nil {
			messages, err := c.take(data)
			if !errors.Is(err, errHandshakeRepeated) {
				return messages, err
			}
		} else if err = c.resume(err); err != nil {
			if refusal, ok := errors.AsType[*protocol.Disconnect](err); ok {
				return []protocol.Message{refusal}, nil
			}
			return nil, err
		}
	}
}

func (c *ClientConn) read() ([]byte, error) {
	c.mu.Lock()
	s := c.socket
	c.mu.Unlock()
	if s == nil {
		return nil, net.ErrClosed
	}
	if c.Welcome.Grace > 0 {
		c.watchdog.Reset(silenceBeforeResume)
	} else {
		c.watchdog.Reset(silenceBeforeLoss)
	}
	defer c.watchdog.Stop()
	return s.read()
}

func (c *ClientConn) take(data []byte) ([]protocol.Message, error) {
	c.received.Add(int64(len(data)))
	c.mu.Lock()
	defer c.mu.Unlock()
	messages, err := c.end.receive(data, time.Now())
	for _, m := range messages {
		if _, last := m.(*protocol.Disconnect); last {
			c.over = true
		}
	}
	return messages, err
}

// resume replaces the socket that has failed with cause, or says why not.
func (c *ClientConn) resume(cause error) error {
	c.Interrupt()
	c.mu.Lock()
	token, over := c.end.token, c.over
	c.socket = nil
	c.mu.Unlock()
	if over || c.Welcome.Grace == 0 || c.life.Err() != nil || errors.Is(cause, errMalformedFrame) {
		c.Close()
		return cause
	}
	x, err := c.redial(token)
	if err != nil {
		c.Close()
		return err
	}
	c.mu.Lock()
	c.socket = x.socket
	c.end.attach(x)
	c.mu.Unlock()
	if c.resumes.Add(1); c.life.Err() != nil { // Close has come meanwhile, and found no socket
		x.socket.close()
	}
	return c.Send()
}

// Resuming reports whether the session is without a socket, and not yet given up.
func (c *ClientConn) Resuming() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.socket == nil && c.life.Err() == nil
}

// Resumes counts the times that the session has gone on over a new socket.
func (c *ClientConn) Resumes() int { return int(c.resumes.Load()) }

// BytesReceived counts the packets' bytes since the handshake, without the carrier's framing.
func (c *ClientConn) BytesReceived() int64 { return c.received.Load() }

// Interrupt closes the socket and keeps the session, which Receive then resumes.
func (c *ClientConn) Interrupt() {
	c.mu.Lock()
	s := c.socket
	c.mu.Unlock()
	if s != nil {
		s.close()
	}
}

// Close closes the socket at once, for good. Unless a Disconnect was sent, the server waits out the grace.
func (c *ClientConn) Close() {
	c.stop()
	c.Interrupt()
}
