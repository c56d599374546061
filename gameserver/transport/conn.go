package transport

import (
	"crypto/ed25519"
	"errors"
	"net/netip"
	"sync"
	"time"

	"dlmp/gameserver/protocol"
)

const (
	// linger is how long a closing connection stays open for the client to read why. Closing a TCP socket
	// with unread input resets it, and the client might lose the reason; a datagram may need repeating.
	linger = 2 * time.Second

	// laneTimeout ends a session that answers pings and acknowledges nothing. It is longer than any drop that can be resumed.
	laneTimeout = 40 * time.Second
)

var (
	connectionLost = protocol.Disconnect{Cause: protocol.CauseLost, Reason: "The connection was lost."}
	tooSlow        = protocol.Disconnect{Cause: protocol.CauseTooSlow, Reason: "Your connection did not keep up with the server."}
	quit           = protocol.Disconnect{Cause: protocol.CauseQuit, Reason: "You left the server."}
)

// Conn is the server's end of an accepted session, which outlives its sockets. Its methods never wait for the network.
type Conn struct {
	Device  ed25519.PublicKey
	Address netip.Addr // where the session began

	capabilities protocol.Capabilities
	grace        time.Duration
	traffic      *Traffic
	release      func(protocol.Disconnect) // called once, with mu held, when the session has ended and has no socket

	mu      sync.Mutex
	line    *line  // nil while the client is away
	newest  uint64 // the highest number of a line that it has had
	end     endpoint
	intake  intake
	acked   uint32               // the lane's offset at the last flush
	ackedAt time.Time            // when that last moved, or nothing waited
	ended   *protocol.Disconnect // set once; nothing is queued or delivered after it
	timer   *time.Timer          // ends the grace or the linger
}

// Send encodes m for the next [Conn.Flush]. A client that is too far behind to take it is disconnected.
func (c *Conn) Send(m protocol.Message) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.ended != nil {
		return
	}
	switch err := c.end.queue(m); {
	case errors.Is(err, errLaneFull):
		c.closeLocked(tooSlow)
	case err != nil:
		c.closeLocked(protocol.Disconnect{Cause: protocol.CauseMalformed, Reason: "The server could not encode a message: " + err.Error()})
	}
}

// Backlog returns how many bytes of the reliable lane the client has yet to acknowledge.
func (c *Conn) Backlog() int {
	c.mu.Lock()
	defer c.mu.Unlock()
	return len(c.end.out.buf)
}

// Capabilities returns those that both sides have.
func (c *Conn) Capabilities() protocol.Capabilities { return c.capabilities }

// Carrier is "ws" or "udp", or "" while the session waits to be resumed.
func (c *Conn) Carrier() string {
	c.mu.Lock()
	defer c.mu.Unlock()
	switch {
	case c.line == nil:
		return ""
	case c.end.lossy():
		return "udp"
	}
	return "ws"
}

// Flush has all that was sent since the last call written, in as few packets as hold it, and with it whatever was lost.
// Call it, or [Listener.Flush], every step: a session has no other clock.
func (c *Conn) Flush() { c.flush(time.Now()) }

func (c *Conn) flush(now time.Time) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if lane := &c.end.out; len(lane.buf) == 0 || lane.offset != c.acked || c.ackedAt.IsZero() {
		c.acked, c.ackedAt = lane.offset, now
	} else if now.Sub(c.ackedAt) >= laneTimeout {
		c.closeLocked(tooSlow)
	}
	if c.grace > 0 && now.Sub(c.intake.heardAt) >= silenceBeforeResume+c.grace { // its client has stopped trying
		c.closeLocked(connectionLost)
	}
	if c.line != nil && c.end.pending(now) {
		c.line.wakeWriter()
	}
}

// Drain appends what has arrived. Once the session has ended, for whatever cause, it also says why.
// A [protocol.Move] or [protocol.Drive] is only lent, until the next call: whoever wants it for longer copies it.
func (c *Conn) Drain(into []Arrival) ([]Arrival, *protocol.Disconnect) {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.intake.drain(into, &c.end.decoder), c.ended
}

// Close ends the session and tells the client why. Only the first call counts.
func (c *Conn) Close(why protocol.Disconnect) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.closeLocked(why)
}

func (c *Conn) closeLocked(why protocol.Disconnect) {
	if c.ended != nil {
		return
	}
	why.Reason = protocol.Line(why.Reason, protocol.MaxText)
	c.ended = &why
	if c.line == nil {
		c.stopTimer()
		c.release(why)
		return
	}
	_ = c.end.queue(&why) // Line has made the reason valid
	c.timer = time.AfterFunc(linger, c.line.socket.close)
	if c.line.wakeWriter(); c.end.lossy() {
		time.AfterFunc(farewellInterval/2, c.line.insist)
	}
}

func (c *Conn) stopTimer() {
	if c.timer != nil {
		c.timer.Stop()
		c.timer = nil
	}
}

// attach gives the session the socket on which its client has just been welcomed, and closes any other.
// It fails with the reason if the session has ended.
// A welcomed client may drop and resume before this runs. Then it is this socket that is closed.
func (c *Conn) attach(x *exchange, l *line) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if l.conn, l.socket, l.welcome = c, x.socket, x.last; l.number < c.newest {
		go l.socket.close()
		return nil
	}
	if c.ended != nil {
		return c.ended
	}
	if c.line != nil {
		go c.line.socket.close() // closing may wait for the socket's reader, which may wait for mu
	}
	c.stopTimer()
	c.end.attach(x)
	c.intake.excuse(time.Now())
	c.line, c.newest = l, l.number
	return nil
}

// detach starts the grace, when a socket has closed for the given cause.
func (c *Conn) detach(l *line, cause error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.line != l {
		return
	}
	c.line = nil
	c.stopTimer()
	switch {
	case c.ended != nil:
		c.release(*c.ended)
	case errors.Is(cause, errGoneAway):
		c.closeLocked(quit)
	case c.grace == 0:
		c.closeLocked(connectionLost)
	default:
		var timer *time.Timer
		timer = time.AfterFunc(c.grace, func() {
			c.mu.Lock()
			defer c.mu.Unlock()
			if c.timer == timer {
				c.closeLocked(connectionLost)
			}
		})
		c.timer = timer
	}
}

func malformed(err error) protocol.Disconnect {
	return protocol.Disconnect{Cause: protocol.CauseMalformed, Reason: "Your client broke the protocol: " + err.Error() + "."}
}
