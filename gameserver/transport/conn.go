package transport

import (
	"crypto/ed25519"
	"errors"
	"net/netip"
	"slices"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"dlmp/gameserver/protocol"
)

// What one client may send. The bursts leave room for all that an honest client piles up in a network stall.
const (
	packetsPerSecond, packetBurst   = 200, 1500
	bytesPerSecond, byteBurst       = 128 << 10, 512 << 10
	messagesPerSecond, messageBurst = 120, 360 // on the reliable lane, where a fight takes up to 20 shots and 80 answers a second

	// maxInbox is how many messages may wait for the step. The rates keep a client below it unless the step stalls.
	maxInbox = 1024
)

// linger is how long a closing connection stays open for the client to read why. Closing a TCP socket
// with unread input resets it, and the client might lose the reason.
const linger = 2 * time.Second

var flooding = protocol.Disconnect{Cause: protocol.CauseFlooding, Reason: "Your client sent too much, too fast."}

// Arrival is a message with the time at which it was read.
type Arrival struct {
	At      time.Time
	Message protocol.Message
}

// Conn is the server's end of an accepted session. Its methods never wait for the network.
type Conn struct {
	Device  ed25519.PublicKey
	Address netip.Addr

	socket            socket
	wake              chan struct{} // tells the writer that there may be a packet to send
	packets, messages *rate.Limiter

	mu    sync.Mutex
	end   endpoint
	inbox []Arrival
	ended *protocol.Disconnect // set once; nothing is queued or received after it
	timer *time.Timer          // ends the linger
}

func newConn(address netip.Addr) *Conn {
	return &Conn{
		Address:  address,
		wake:     make(chan struct{}, 1),
		packets:  rate.NewLimiter(packetsPerSecond, packetBurst),
		messages: rate.NewLimiter(messagesPerSecond, messageBurst),
		end:      endpoint{side: protocol.Server},
	}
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
		c.closeLocked(protocol.Disconnect{Cause: protocol.CauseTooSlow, Reason: "Your connection did not keep up with the server."})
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

// Flush has all that was sent since the last call written as one packet.
func (c *Conn) Flush() {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.end.pending() {
		c.wakeWriter()
	}
}

// Drain appends what has arrived. Once the session has ended, for whatever cause, it also says why.
func (c *Conn) Drain(into []Arrival) ([]Arrival, *protocol.Disconnect) {
	c.mu.Lock()
	defer c.mu.Unlock()
	into = append(into, c.inbox...)
	clear(c.inbox)
	c.inbox = c.inbox[:0]
	return into, c.ended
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
	_ = c.end.queue(&why) // Line has made the reason valid
	c.timer = time.AfterFunc(linger, c.socket.close)
	c.wakeWriter()
}

func (c *Conn) wakeWriter() {
	select {
	case c.wake <- struct{}{}:
	default:
	}
}

// run serves the connection and returns when its socket is closed.
func (c *Conn) run() {
	var writer sync.WaitGroup
	writer.Go(c.write)
	c.read()
	c.Close(protocol.Disconnect{Cause: protocol.CauseLost, Reason: "The connection was lost."})
	c.socket.close()
	writer.Wait()
	c.timer.Stop()
}

// read returns when the client has closed the socket, or the linger has.
func (c *Conn) read() {
	for {
		data, err := c.socket.read()
		switch {
		case errors.Is(err, errMalformedFrame):
			c.Close(malformed(err))
		case err != nil:
			return
		default:
			c.receive(data, time.Now())
		}
	}
}

func (c *Conn) receive(data []byte, now time.Time) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.ended != nil {
		return
	}
	if !c.packets.AllowN(now, 1) {
		c.closeLocked(flooding)
		return
	}
	messages, err := c.end.receive(data)
	if err != nil {
		c.closeLocked(malformed(err))
		return
	}
	for _, m := range messages {
		if _, quit := m.(*protocol.Disconnect); quit {
			// A client does not get to say that it was kicked, or to put its own words in the log.
			c.closeLocked(protocol.Disconnect{Cause: protocol.CauseQuit, Reason: "You left the server."})
			return
		}
		if !c.deliver(Arrival{now, m}) {
			c.closeLocked(flooding)
			return
		}
	}
}

// deliver puts a message in the inbox, and reports whether the limits allowed that.
func (c *Conn) deliver(a Arrival) bool {
	kind := protocol.KindOf(a.Message)
	if kind.Reliable() {
		if !c.messages.AllowN(a.At, 1) {
			return false
		}
	} else {
		c.inbox = slices.DeleteFunc(c.inbox, func(older Arrival) bool { return protocol.KindOf(older.Message) == kind })
	}
	c.inbox = append(c.inbox, a)
	return len(c.inbox) <= maxInbox
}

// write sends a packet for each wake-up. While the socket blocks, newer direct messages replace older ones
// and the lane grows to its limit, so a client that stops reading costs the step nothing.
func (c *Conn) write() {
	for range c.wake {
		buf, _ := packetBuffers.Get().(*[]byte)
		c.mu.Lock()
		*buf = c.end.appendPacket((*buf)[:0], protocol.MaxServerPacket)
		last := c.ended != nil
		c.mu.Unlock()
		err := c.socket.write(*buf)
		packetBuffers.Put(buf)
		if err != nil {
			c.socket.close()
		}
		if err != nil || last {
			return
		}
	}
}

var packetBuffers = sync.Pool{New: func() any { return new([]byte) }}

func malformed(err error) protocol.Disconnect {
	return protocol.Disconnect{Cause: protocol.CauseMalformed, Reason: "Your client broke the protocol: " + err.Error() + "."}
}
