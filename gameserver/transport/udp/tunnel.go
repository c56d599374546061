package udp

import (
	"fmt"
	"net"
	"net/netip"
	"sync"
	"sync/atomic"
	"time"

	"github.com/flynn/noise"
)

// maxWaiting is how many payloads wait for [Tunnel.Read]. Further ones are lost, as the network might have lost them.
const maxWaiting = 256

type buffer struct {
	size  int
	run   [1]run
	bytes [MaxDatagram]byte
}

var buffers = sync.Pool{New: func() any { return new(buffer) }}

func newBuffer() *buffer {
	b, _ := buffers.Get().(*buffer)
	return b
}

// Receiver takes a tunnel's payloads in place of [Tunnel.Read]. Its methods are called one at a time,
// by whichever goroutine reads the socket or closes the tunnel. They must not wait, or close the tunnel.
type Receiver interface {
	// Receive is given a payload, valid during the call, with the time at which it reached the machine.
	Receive(payload []byte, at time.Time)
	// Closed is the last call.
	Closed()
}

// Tunnel is one end of an encrypted flow of datagrams. One goroutine may read while any number write or close.
type Tunnel struct {
	id      tunnelID
	address netip.Addr
	in      opener // belongs to the goroutine that reads the socket
	closed  atomic.Bool
	release func()

	// A listener's tunnel has a port, and a client's a socket of its own.
	port   port
	dialed *dialed

	delivering sync.Mutex
	receiver   Receiver
	waiting    chan *buffer // nil once there is a receiver; closed with the tunnel
	lent       *buffer      // what Read last returned

	mu     sync.Mutex
	out    sealer
	remote netip.AddrPort
}

func newTunnel(id tunnelID, remote netip.AddrPort, out, in *noise.CipherState) *Tunnel {
	return &Tunnel{
		id: id, address: remote.Addr().Unmap(), remote: remote,
		in: opener{direction: newDirection(in)}, out: sealer{direction: newDirection(out)},
	}
}

// Address is where the other side was when the tunnel opened.
func (t *Tunnel) Address() netip.Addr { return t.address }

// Read returns the next payload, which is valid until the next call. It fails with [net.ErrClosed]
// once either side has closed the tunnel, or after [Silence], and all that had arrived has been read.
// A client must keep reading in order to follow a change of its address.
func (t *Tunnel) Read() ([]byte, error) {
	if t.dialed != nil {
		return t.dialed.read(t)
	}
	if t.lent != nil {
		buffers.Put(t.lent)
	}
	if t.lent = <-t.waiting; t.lent == nil {
		return nil, net.ErrClosed
	}
	return t.lent.bytes[:t.lent.size], nil
}

// Divert hands r what waits and all that follows, so that a listener's tunnel needs no goroutine.
// It is for the goroutine that has been reading, which must read no more.
func (t *Tunnel) Divert(r Receiver) {
	t.delivering.Lock()
	defer t.delivering.Unlock()
	waiting := t.waiting
	for t.receiver, t.waiting, t.lent = r, nil, nil; ; {
		select {
		case b, open := <-waiting:
			if !open {
				r.Closed()
				return
			}
			r.Receive(b.bytes[:b.size], time.Now())
			buffers.Put(b)
		default:
			return
		}
	}
}

// Write sends one payload, and waits for no peer. What the system refuses to send counts as lost.
func (t *Tunnel) Write(payload []byte) error {
	err := t.check(payload)
	if err == nil {
		t.write(typeData, payload)
	}
	return err
}

func (t *Tunnel) check(payload []byte) error {
	if len(payload) == 0 || len(payload) > MaxPayload {
		return fmt.Errorf("a datagram's payload has %d bytes, outside 1 to %d", len(payload), MaxPayload)
	}
	if t.isClosed() {
		return net.ErrClosed
	}
	return nil
}

func (t *Tunnel) write(kind byte, payload []byte) {
	b := newBuffer()
	defer buffers.Put(b)
	datagram, to := t.seal(b.bytes[:], kind, payload)
	switch {
	case t.dialed != nil:
		_, _ = t.dialed.conn.Write(datagram)
	case len(payload) == 0: // whoever accepts a tunnel may close it at once, within a drain
		t.port.answer(datagram, to)
	default:
		b.run[0] = run{datagram, len(datagram), to}
		t.port.send(b.run[:])
	}
}

func (t *Tunnel) seal(buf []byte, kind byte, payload []byte) (datagram []byte, to netip.AddrPort) {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.out.seal(buf, kind, t.id, payload), t.remote
}

// Close ends the tunnel, and tells the other side in one datagram, which waits for no room. If that is lost, [Silence] tells it.
func (t *Tunnel) Close() { t.end(true) }

func (t *Tunnel) end(tell bool) {
	if t.closed.Swap(true) {
		return
	}
	if tell {
		t.write(typeData, nil)
	}
	t.release()
	t.delivering.Lock()
	defer t.delivering.Unlock()
	if t.receiver != nil {
		t.receiver.Closed()
		t.receiver = nil // the listener remembers a closed tunnel for a while, and need not its session
	} else if t.waiting != nil {
		close(t.waiting)
	}
}

func (t *Tunnel) isClosed() bool { return t.closed.Load() }

// deliver takes the payload of an authentic typeData for a listener's tunnel.
// It reports whether there was room for it, and whether it waits for Read.
func (t *Tunnel) deliver(payload []byte, at time.Time) (taken, queued bool) {
	if len(payload) == 0 {
		t.end(false)
		return true, false
	}
	t.delivering.Lock()
	defer t.delivering.Unlock()
	switch {
	case t.isClosed() || len(t.waiting) == maxWaiting:
		return false, false
	case t.receiver != nil:
		t.receiver.Receive(payload, at)
		return true, false
	}
	b := newBuffer()
	b.size = copy(b.bytes[:], payload)
	t.waiting <- b
	return true, true
}
