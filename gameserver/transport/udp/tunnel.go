package udp

import (
	"fmt"
	"net"
	"net/netip"
	"sync"

	"github.com/flynn/noise"
)

// maxWaiting is how many payloads wait for [Tunnel.Read]. Further ones are lost, as the network might have lost them.
const maxWaiting = 256

type buffer struct {
	size  int
	bytes [MaxDatagram]byte
}

var buffers = sync.Pool{New: func() any { return new(buffer) }}

func newBuffer() *buffer {
	b, _ := buffers.Get().(*buffer)
	return b
}

// Tunnel is one end of an encrypted flow of datagrams. One goroutine may read while any number write or close.
type Tunnel struct {
	id      tunnelID
	address netip.Addr
	in      opener // belongs to the goroutine that reads the socket
	waiting chan *buffer
	lent    *buffer // what Read last returned
	closed  chan struct{}
	closing sync.Once
	send    func(datagram []byte, to netip.AddrPort)
	release func()

	mu     sync.Mutex
	out    sealer
	remote netip.AddrPort
}

func newTunnel(id tunnelID, remote netip.AddrPort, out, in *noise.CipherState) *Tunnel {
	return &Tunnel{
		id: id, address: remote.Addr().Unmap(), remote: remote,
		in: opener{direction: newDirection(in)}, out: sealer{direction: newDirection(out)},
		waiting: make(chan *buffer, maxWaiting), closed: make(chan struct{}),
	}
}

// Address is where the other side was when the tunnel opened.
func (t *Tunnel) Address() netip.Addr { return t.address }

// Read returns the next payload, which is valid until the next call. It fails with [net.ErrClosed]
// once either side has closed the tunnel, or after [Silence], and all that had arrived has been read.
func (t *Tunnel) Read() ([]byte, error) {
	if t.lent != nil {
		buffers.Put(t.lent)
		t.lent = nil
	}
	select {
	case t.lent = <-t.waiting:
	case <-t.closed:
		if len(t.waiting) == 0 {
			return nil, net.ErrClosed
		}
		t.lent = <-t.waiting
	}
	return t.lent.bytes[:t.lent.size], nil
}

// Write sends one payload, and waits for no peer. What the system refuses to send counts as lost.
func (t *Tunnel) Write(payload []byte) error {
	if len(payload) == 0 || len(payload) > MaxPayload {
		return fmt.Errorf("a datagram's payload has %d bytes, outside 1 to %d", len(payload), MaxPayload)
	}
	if t.isClosed() {
		return net.ErrClosed
	}
	t.write(typeData, payload)
	return nil
}

func (t *Tunnel) write(kind byte, payload []byte) {
	b := newBuffer()
	defer buffers.Put(b)
	t.mu.Lock()
	datagram, to := t.out.seal(b.bytes[:], kind, t.id, payload), t.remote
	t.mu.Unlock()
	t.send(datagram, to)
}

// Close ends the tunnel, and tells the other side in one datagram. If that is lost, [Silence] tells it.
func (t *Tunnel) Close() { t.end(true) }

func (t *Tunnel) end(tell bool) {
	t.closing.Do(func() {
		if tell {
			t.write(typeData, nil)
		}
		close(t.closed)
		t.release()
	})
}

func (t *Tunnel) isClosed() bool {
	select {
	case <-t.closed:
		return true
	default:
		return false
	}
}

// deliver takes the payload of an authentic typeData, and reports whether there was room for it.
func (t *Tunnel) deliver(payload []byte) bool {
	if len(payload) == 0 {
		t.end(false)
		return true
	}
	if len(t.waiting) == maxWaiting { // only this goroutine adds to it
		return false
	}
	b := newBuffer()
	b.size = copy(b.bytes[:], payload)
	t.waiting <- b
	return true
}
