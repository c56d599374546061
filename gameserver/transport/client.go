package transport

import (
	"context"
	"crypto/ed25519"
	"errors"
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
	began    time.Time
	waitedAt atomic.Int64 // since began, when Receive began to wait; 0 while it does not
	clock    *time.Timer  // calls tick
	lent     []protocol.Message

	writing sync.Mutex // keeps packets in the order of their numbers
	packet  []byte     // belongs to whoever is writing
	mu      sync.Mutex
	socket  socket // nil while resuming
	end     endpoint
	sentAt  time.Time
	tickAt  time.Time // when the clock is set for
	over    bool      // either side has said Disconnect
}

func (c *ClientConn) start(x *exchange) {
	c.life, c.stop = context.WithCancel(context.Background())
	c.mu.Lock()
	defer c.mu.Unlock()
	c.socket, c.began, c.sentAt = x.socket, time.Now(), time.Now()
	c.end.attach(x)
	c.clock, c.tickAt = time.AfterFunc(keepAlive, c.tick), c.began.Add(keepAlive)
}

// tick gives up a socket that has been silent for too long, and sends what has come due.
// The clock is set ahead only here, so a steady flow of packets touches no timer.
func (c *ClientConn) tick() {
	now, patience := time.Now(), silenceBeforeLoss
	if c.Welcome.Grace > 0 {
		patience = silenceBeforeResume
	}
	if since := time.Duration(c.waitedAt.Load()); since > 0 {
		if patience -= now.Sub(c.began) - since; patience <= 0 {
			c.Interrupt()
			patience = keepAlive
		}
	}
	c.mu.Lock()
	c.tickAt = time.Time{}
	c.tickBy(now.Add(patience))
	lossy := c.end.lossy()
	c.mu.Unlock()
	if lossy {
		_ = c.Send() // a failure ends Receive too
	}
}

// tickBy sees to it that the clock strikes no later than at. The caller holds c.mu.
func (c *ClientConn) tickBy(at time.Time) {
	if (c.tickAt.IsZero() || at.Before(c.tickAt)) && c.life.Err() == nil {
		c.tickAt = at
		c.clock.Reset(time.Until(at))
	}
}

// Send writes the messages at once, as far as the window allows. With none, it writes only an acknowledgement that is owed.
// While the session is being resumed, reliable messages wait and direct ones are lost.
func (c *ClientConn) Send(messages ...protocol.Message) error {
	c.writing.Lock()
	defer c.writing.Unlock()
	for now := time.Now(); ; messages = nil {
		s, more, err := c.pack(messages, now)
		if s == nil {
			return err
		}
		if err := s.write(c.packet); err != nil {
			if s.close(); c.Welcome.Grace > 0 && c.life.Err() == nil {
				return nil // Receive resumes, and the lane has kept what matters
			}
			return err
		}
		if !more {
			return nil
		}
	}
}

// pack queues the messages. If a packet is due, it puts that in c.packet and returns the socket for it.
func (c *ClientConn) pack(messages []protocol.Message, now time.Time) (s socket, more bool, _ error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, m := range messages {
		if err := c.end.queue(m); err != nil {
			return nil, false, err
		}
	}
	if c.over = c.over || c.end.farewell != nil; c.socket == nil {
		return nil, false, c.life.Err()
	}
	if c.end.pending(now) || c.end.lossy() && now.Sub(c.sentAt) >= keepAlive {
		c.packet, _ = c.end.appendPacket(c.packet[:0], now)
		s, more, c.sentAt = c.socket, c.end.pending(now), now
	}
	switch {
	case !c.end.lossy():
	case len(c.end.out.buf) > 0 || c.end.farewell != nil:
		c.tickBy(now.Add(resendTick))
	default:
		c.tickBy(c.sentAt.Add(keepAlive))
	}
	return s, more, nil
}

// Receive waits for a packet and returns its messages. When the socket fails it resumes the session, and fails itself
// only when the grace is over. A server's refusal to resume is returned as its Disconnect message.
// The list, and a [protocol.Snapshot] in it, are valid until the next call.
func (c *ClientConn) Receive() (_ []protocol.Message, err error) {
	for _, m := range c.lent {
		c.end.decoder.Recycle(m) // only the goroutine that receives uses the decoder
	}
	clear(c.lent)
	c.lent, err = c.receive(c.lent[:0])
	return c.lent, err
}

func (c *ClientConn) receive(into []protocol.Message) ([]protocol.Message, error) {
	for {
		data, err := c.read()
		if err == nil {
			messages, err := c.take(into, data)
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
	c.waitedAt.Store(int64(max(time.Since(c.began), 1)))
	defer c.waitedAt.Store(0)
	return s.read()
}

func (c *ClientConn) take(into []protocol.Message, data []byte) ([]protocol.Message, error) {
	c.received.Add(int64(len(data)))
	c.mu.Lock()
	defer c.mu.Unlock()
	messages, err := c.end.receive(into, data, time.Now())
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
	c.clock.Stop()
	c.Interrupt()
}
