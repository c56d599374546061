package transport

import (
	"errors"
	"time"

	"dlmp/gameserver/protocol"
	"dlmp/gameserver/transport/udp"
)

// line is one socket's service to a [Conn]. Once the session has another line, this one no longer touches it.
//
// A [sender] writes it. A tunnel's packets are handed to it by the goroutine that reads the UDP socket;
// a WebSocket's are read by a goroutine of its own.
type line struct {
	number uint64 // in the order in which the handshakes began
	conn   *Conn
	socket socket
	tunnel *udp.Tunnel // the socket, unless that is a WebSocket
	sender *sender
	done   func() // called when the socket has closed

	arrivedAt func() time.Time // of what a WebSocket has read last

	// The session's mutex guards these.
	queued      bool   // it waits for a sender, or one is at it
	welcome     []byte // for a client that has missed it
	owesWelcome bool
}

// wakeWriter has what is pending written. The caller holds the session's mutex.
func (l *line) wakeWriter() {
	if !l.queued {
		l.queued = true
		l.sender.add(l)
	}
}

// start begins to read, and does not wait.
func (l *line) start() {
	if l.tunnel != nil {
		l.tunnel.Divert(l)
	} else {
		go l.read() // a new goroutine has a smaller stack than one that has checked signatures
	}
}

// Receive is for a tunnel.
func (l *line) Receive(packet []byte, at time.Time) {
	l.conn.traffic.In.count(packet)
	l.receive(packet, at)
}

// Closed is for a tunnel.
func (l *line) Closed() {
	l.conn.detach(l, nil)
	l.done()
}

// read returns when the socket is closed: by the client, the network, the linger or a newer line.
func (l *line) read() {
	defer l.done()
	defer l.socket.close()
	for {
		data, err := l.socket.read()
		switch {
		case err == nil:
			l.receive(data, l.arrivedAt())
		case errors.Is(err, errMalformedFrame):
			l.conn.Close(malformed(err))
		default:
			l.conn.detach(l, err)
			return
		}
	}
}

func (l *line) receive(data []byte, now time.Time) {
	c := l.conn
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.line != l || (c.ended != nil && !c.end.lossy()) {
		return
	}
	if now.Before(c.intake.heardAt) { // it was stamped before a packet that was read earlier, and must not overtake that
		now = c.intake.heardAt
	}
	if !c.intake.allow(len(data), c.end.lossy(), now) {
		c.closeLocked(flooding)
		return
	}
	waiting := c.end.lossy() && len(c.end.out.buf) > 0 && !c.end.out.due(now)
	var room [4]protocol.Message
	messages, err := c.end.receive(room[:0], data, now)
	if errors.Is(err, errHandshakeRepeated) {
		l.owesWelcome = true
		l.wakeWriter()
	} else if err != nil {
		c.closeLocked(malformed(err))
	}
	for i := 0; i < len(messages) && c.ended == nil; i++ {
		if _, leaving := messages[i].(*protocol.Disconnect); leaving {
			c.closeLocked(quit) // a client does not get to say that it was kicked, or to put its own words in the log
		} else if !c.intake.deliver(Arrival{now, messages[i]}, &c.end.decoder) {
			c.closeLocked(flooding)
		}
	}
	if waiting && c.end.out.due(now) { // the window has opened, or a loss has shown
		l.wakeWriter()
	}
}

// write sends all that is pending. While a WebSocket blocks, newer direct messages replace older ones
// and the lane grows to its limit, so a client that stops reading costs the step nothing.
func (l *line) write(d *desk) {
	for l.nextPacket(d) {
		var err error
		if l.tunnel == nil {
			err = l.socket.write(d.packet)
		} else if err = d.batch.Write(l.tunnel, d.packet); err == nil {
			l.conn.traffic.Out.count(d.packet)
		}
		if err != nil {
			l.socket.close()
			return // and stays queued, so that nobody tries again
		}
	}
}

// nextPacket puts a packet on the desk, or else gives the line up until it is woken.
func (l *line) nextPacket(d *desk) bool {
	c, now := l.conn, time.Now()
	c.mu.Lock()
	defer c.mu.Unlock()
	switch {
	case c.line != l:
		return false
	case l.owesWelcome:
		d.packet, l.owesWelcome = append(d.packet[:0], l.welcome...), false
		return true
	case !c.end.pending(now):
		l.queued = false
		return false
	}
	var carried cargo
	if d.packet, carried = c.end.appendPacket(d.packet[:0], now); carried != noChunk {
		c.intake.expectAnswer()
	}
	if carried == resentChunk {
		c.traffic.Resent.Add(1)
	}
	return true
}

// insist keeps writing to a tunnel whose session has ended, which no step flushes any more.
func (l *line) insist() {
	l.conn.mu.Lock()
	defer l.conn.mu.Unlock()
	if l.conn.line == l {
		l.wakeWriter()
		time.AfterFunc(farewellInterval/2, l.insist)
	}
}
