package transport

import (
	"errors"
	"sync"
	"time"

	"dlmp/gameserver/protocol"
)

// line is one socket's service to a [Conn]: a goroutine that reads and one that writes.
// Once the session has another line, this one no longer touches it.
type line struct {
	conn    *Conn
	socket  socket
	welcome []byte        // for a client that has missed it
	wake    chan struct{} // tells the writer that there may be a packet to send
}

func (l *line) wakeWriter() {
	select {
	case l.wake <- struct{}{}:
	default:
	}
}

// run returns when the socket is closed: by the client, the network, the linger or a newer line.
func (l *line) run() {
	var writer sync.WaitGroup
	writer.Go(l.write)
	l.conn.detach(l, l.read())
	l.socket.close()
	close(l.wake) // only the session's current line is woken
	writer.Wait()
}

func (l *line) read() error {
	for {
		data, err := l.socket.read()
		switch {
		case errors.Is(err, errMalformedFrame):
			l.conn.Close(malformed(err))
		case err != nil:
			return err
		default:
			if repeated := l.receive(data, time.Now()); repeated {
				_ = l.socket.write(l.welcome) // a closed socket ends the next read
			}
		}
	}
}

// receive reports whether the packet was a repeat of the handshake.
func (l *line) receive(data []byte, now time.Time) (repeated bool) {
	c := l.conn
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.line != l || (c.ended != nil && !c.end.lossy()) {
		return false
	}
	if !c.intake.allow(len(data), c.end.lossy(), now) {
		c.closeLocked(flooding)
		return false
	}
	waiting := c.end.lossy() && len(c.end.out.buf) > 0 && !c.end.out.due(now)
	messages, err := c.end.receive(data, now)
	if errors.Is(err, errHandshakeRepeated) {
		return true
	} else if err != nil {
		c.closeLocked(malformed(err))
	}
	for i := 0; i < len(messages) && c.ended == nil; i++ {
		if _, leaving := messages[i].(*protocol.Disconnect); leaving {
			c.closeLocked(quit) // a client does not get to say that it was kicked, or to put its own words in the log
		} else if !c.intake.deliver(Arrival{now, messages[i]}) {
			c.closeLocked(flooding)
		}
	}
	if waiting && c.end.out.due(now) { // the window has opened, or a loss has shown
		l.wakeWriter()
	}
	return false
}

// write sends what is pending at each wake-up. While the socket blocks, newer direct messages replace older ones
// and the lane grows to its limit, so a client that stops reading costs the step nothing.
func (l *line) write() {
	var again <-chan time.Time // no step flushes a session that has ended
	for {
		select {
		case _, open := <-l.wake:
			if !open {
				return
			}
		case <-again:
		}
		more, ended := true, false
		for more {
			more, ended = l.writePacket()
		}
		if ended && l.socket.lossy() {
			again = time.After(farewellInterval / 2)
		}
	}
}

var packetBuffers = sync.Pool{New: func() any { return new([]byte) }}

func (l *line) writePacket() (more, ended bool) {
	c, now := l.conn, time.Now()
	c.mu.Lock()
	if ended = c.ended != nil; c.line != l || !c.end.pending(now) {
		c.mu.Unlock()
		return false, ended
	}
	buf, _ := packetBuffers.Get().(*[]byte)
	defer packetBuffers.Put(buf)
	var carried cargo
	if *buf, carried = c.end.appendPacket((*buf)[:0], now); carried != noChunk {
		c.intake.expectAnswer()
	}
	more = c.end.pending(now)
	c.mu.Unlock()
	if carried == resentChunk {
		c.traffic.Resent.Add(1)
	}
	if l.socket.write(*buf) != nil {
		l.socket.close()
		return false, false
	}
	return more, ended
}
