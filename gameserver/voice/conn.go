package voice

import (
	"sync/atomic"
	"time"

	"golang.org/x/time/rate"

	"dlmp/gameserver/protocol"
)

const (
	// A voice is 50 frames a second. Those past this rate are dropped.
	framesPerSecond, frameBurst = 60, 30
	// Past this rate of packets of any sort the connection ends. The burst is more than a stall piles up.
	packetsPerSecond, packetBurst = 200, 1000

	openTimeout   = 5 * time.Second
	aliveInterval = time.Second
	// silenceTimeout ends a connection that sends nothing, or takes nothing.
	silenceTimeout = 10 * time.Second
	// linger is how long a connection that has ended stays open for the client to read why.
	linger = time.Second
)

// Socket is a carrier's connection. One goroutine reads while another writes. Close unblocks both, and may be repeated.
type Socket interface {
	// Read returns the next packet, which is valid until the next Read.
	Read() ([]byte, error)
	Write(packet []byte) error
	Close()
}

// conn is one voice connection, with a goroutine that reads and one that writes.
type conn struct {
	relay   *Relay
	socket  Socket
	packets *rate.Limiter
	queue   queue

	wake   chan struct{}                        // there may be frames in the queue
	answer chan struct{}                        // a VoiceOpen is owed its answer
	cause  atomic.Pointer[protocol.VoiceClosed] // set once
	ending chan struct{}                        // closed when cause is set
	gone   chan struct{}                        // closed when nothing more will be read
}

func newConn(r *Relay) *conn {
	return &conn{
		relay: r, packets: rate.NewLimiter(packetsPerSecond, packetBurst),
		wake: make(chan struct{}, 1), answer: make(chan struct{}, 1), ending: make(chan struct{}), gone: make(chan struct{}),
	}
}

func signal(c chan<- struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}

func (c *conn) Hear(f Frame) {
	placed, overflowed := c.queue.push(f, time.Now())
	if !placed {
		c.relay.drop(dropCrowded)
		return
	}
	if overflowed {
		c.relay.drop(dropSlow)
	}
	signal(c.wake)
}

func (c *conn) End(cause protocol.VoiceCause) {
	if c.cause.CompareAndSwap(nil, &protocol.VoiceClosed{Cause: cause}) {
		close(c.ending)
	}
}

// run returns when the socket is closed and the writer has stopped. It calls opened once, if the client brings a good ticket.
func (c *conn) run(opened func()) {
	written := make(chan struct{})
	go func() {
		defer close(written)
		c.write()
	}()
	go c.closeAtEnd()
	c.read(opened)
	close(c.gone)
	c.socket.Close()
	<-written
}

// closeAtEnd does not rely on the writer, which a client that reads nothing can hold up.
func (c *conn) closeAtEnd() {
	select {
	case <-c.gone:
		return
	case <-c.relay.closing:
		c.End(protocol.VoiceLeft)
	case <-c.ending:
	}
	select {
	case <-c.gone:
	case <-time.After(linger):
		c.socket.Close()
	}
}

func (c *conn) read(opened func()) {
	silence := time.AfterFunc(openTimeout, func() { c.End(protocol.VoiceTimeout) })
	defer silence.Stop()
	frames := rate.NewLimiter(framesPerSecond, frameBurst)
	var mouth *Mouth
	for {
		data, err := c.socket.Read()
		if err != nil {
			return
		}
		c.relay.bytesIn.Add(uint64(len(data)))
		if !c.packets.Allow() {
			c.End(protocol.VoiceFlooding)
		}
		p, _ := protocol.DecodeVoice(data, protocol.Client)
		open, isOpen := p.(*protocol.VoiceOpen)
		ended := c.cause.Load() != nil
		switch {
		case ended:
		case mouth != nil:
			silence.Reset(silenceTimeout)
			c.take(p, mouth, frames)
		case !isOpen:
			c.End(protocol.VoiceMalformed)
		default:
			if mouth = c.open(open.Ticket); mouth != nil {
				defer mouth.Detach() // a connection opens once
				silence.Reset(silenceTimeout)
				opened()
			}
		}
		// A repeated one means that the answer was lost. One that has just been refused is answered by the end itself.
		if isOpen && (ended || c.cause.Load() == nil) {
			signal(c.answer)
		}
	}
}

func (c *conn) open(ticket protocol.Token) *Mouth {
	line := c.relay.tickets.spend(ticket)
	if line == nil {
		c.End(protocol.VoiceBadTicket)
		return nil
	}
	return line.Attach(c)
}

// take is given nil for a packet that is oversize or otherwise malformed.
func (c *conn) take(p protocol.VoicePacket, mouth *Mouth, frames *rate.Limiter) {
	switch spoken, isFrame := p.(*protocol.VoiceSpoken); {
	case p == nil:
		c.relay.drop(dropMalformed)
	case !isFrame:
	case !frames.Allow():
		c.relay.drop(dropRate)
	case !mouth.Speak(c.relay.table.Load(), spoken):
		c.relay.drop(dropSilenced)
	default:
		c.relay.framesIn.Add(1)
	}
}

// write sends nothing before the answer to the first VoiceOpen.
func (c *conn) write() {
	defer c.socket.Close()
	select {
	case <-c.answer:
		if c.cause.Load() == nil && (!c.send(&protocol.VoiceReady{}) || !c.writeWhileOpen()) {
			return
		}
	case <-c.ending:
	case <-c.gone:
		return
	}
	for c.send(c.cause.Load()) {
		select {
		case <-c.answer:
		case <-c.gone:
			return
		}
	}
}

// writeWhileOpen reports whether the connection has ended with a cause to tell.
func (c *conn) writeWhileOpen() bool {
	alive := time.NewTicker(aliveInterval)
	defer alive.Stop()
	stuck := time.AfterFunc(silenceTimeout, func() { c.End(protocol.VoiceTimeout) })
	defer stuck.Stop()
	for ok := true; ok; {
		select {
		case <-c.wake:
			ok = c.sendFrame()
		case <-c.answer:
			ok = c.send(&protocol.VoiceReady{})
		case <-alive.C:
			stuck.Reset(silenceTimeout)
			ok = c.send(&protocol.VoiceAlive{})
		case <-c.ending:
			return true
		case <-c.gone:
			return false
		}
	}
	return false
}

func (c *conn) sendFrame() bool {
	f, waiting := c.queue.pop()
	if !waiting || c.cause.Load() != nil {
		return true
	}
	signal(c.wake)
	if f.From.silent() {
		c.relay.drop(dropSilenced)
		return true
	}
	c.relay.framesOut.Add(1)
	return c.sendBytes(f.Packet)
}

func (c *conn) send(p protocol.VoicePacket) bool {
	packet, err := protocol.AppendVoice(nil, p)
	return err == nil && c.sendBytes(packet)
}

func (c *conn) sendBytes(packet []byte) bool {
	c.relay.bytesOut.Add(uint64(len(packet)))
	return c.socket.Write(packet) == nil
}
