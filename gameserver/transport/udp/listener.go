package udp

import (
	"crypto/ed25519"
	"net"
	"net/netip"
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"github.com/flynn/noise"
)

// socketBuffer is asked of the system, which may grant less. It holds what arrives while the reader is not scheduled.
const socketBuffer = 4 << 20

// Options configure a [Listener].
type Options struct {
	Key ed25519.PrivateKey

	TunnelsPerAddress int                   // IPv6 addresses count by their /64
	Exempt            func(netip.Addr) bool // lifts the limits of one address; may be nil

	// Accept takes each channel's tunnels, once their client has sent a first payload. It must not wait, and owes each a [Tunnel.Close].
	Accept map[Channel]func(*Tunnel)
}

// Listener is the server's end of every tunnel on one socket.
type Listener struct {
	options Options
	port    port
	static  noise.DHKey
	knocks  chan knock
	began   time.Time
	stop    chan struct{}
	closing sync.Once
	running sync.WaitGroup
	dropped atomic.Uint64

	// These belong to the goroutine that reads.
	cookies *cookies
	answer  [answerSize]byte
	awaited bool // somebody waits for what the last datagram causes

	mu      sync.Mutex
	tunnels map[tunnelID]*entry
	quota   quota
}

// entry stays after its tunnel has closed for as long as a copy of its opening would still have a valid cookie.
type entry struct {
	*Tunnel
	openedAt time.Duration
	heardAt  atomic.Int64

	// These belong to the goroutine that reads. Until the first payload, a repeated opening gets the same answer.
	accept           func(*Tunnel)
	opening, welcome []byte
	movedBy          uint64 // the counter of the last change of address
}

// Listen serves the socket until [Listener.Close]. Of conn only the address remains of use to the caller.
func Listen(conn *net.UDPConn, o Options) *Listener { return listen(conn, o, openPort) }

func listen(conn *net.UDPConn, o Options, open func(*net.UDPConn, taker) port) *Listener {
	_, _ = conn.SetReadBuffer(socketBuffer), conn.SetWriteBuffer(socketBuffer)
	l := newListener(o)
	l.port = open(conn, l.take)
	l.running.Go(l.port.serve)
	l.running.Go(func() {
		ticker := time.NewTicker(time.Second)
		defer ticker.Stop()
		for {
			select {
			case k := <-l.knocks:
				l.exchangeKeys(k)
				runtime.Gosched() // a burst of these yields to whatever else is ready
			case <-ticker.C:
				l.sweep(time.Since(l.began))
			case <-l.stop:
				return
			}
		}
	})
	return l
}

func newListener(o Options) *Listener {
	return &Listener{
		options: o, knocks: make(chan knock, maxKnocks), began: time.Now(), stop: make(chan struct{}),
		static: staticKey(o.Key), cookies: newCookies(), tunnels: map[tunnelID]*entry{}, quota: newQuota(o.TunnelsPerAddress),
	}
}

// Close closes every tunnel and the socket, and waits for the listener's goroutines.
func (l *Listener) Close() {
	l.closing.Do(func() {
		close(l.stop)
		l.port.stop()
		l.running.Wait()
		for _, e := range l.entries() {
			e.Close()
		}
		l.port.close()
	})
}

// Dropped counts the datagrams that were junk, forged, replayed or past a limit.
func (l *Listener) Dropped() uint64 { return l.dropped.Load() }

// Drain delivers now what has reached the socket: under load the listener reads only every few milliseconds.
// Any goroutine may call it. It waits for nothing, and gives up on a flood after 2 ms.
func (l *Listener) Drain() { l.port.drain() }

// take is called by one goroutine at a time, which the comments here call the one that reads.
// A session's payloads can wait for its next step. Handshakes and voice cannot.
func (l *Listener) take(datagram []byte, from netip.AddrPort, at time.Time) (urgent bool) {
	l.awaited = false
	if !l.handle(datagram, from, at.Sub(l.began)) {
		l.dropped.Add(1)
	}
	return l.awaited
}

// handle reports whether the datagram was of any use. Until one has a valid cookie or seal, nothing is allocated.
func (l *Listener) handle(datagram []byte, from netip.AddrPort, now time.Duration) bool {
	if len(datagram) < minSealed {
		return false
	}
	switch datagram[0] {
	case typeOpen:
		return l.open(datagram, from, now)
	case typeData, typeMoved:
		return l.receive(datagram, from, now)
	}
	return false
}

func (l *Listener) find(id tunnelID) *entry {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.tunnels[id]
}

func (l *Listener) sendCookie(id tunnelID, to netip.AddrPort, now time.Duration) {
	cookie := l.cookies.make(id, to, uint32(now/time.Second))
	l.port.answer(append(appendPrefix(l.answer[:0], typeCookie, id), cookie[:]...), to)
}

// receive takes a sealed datagram from anywhere, but sends to a new address only once that has returned a cookie.
func (l *Listener) receive(datagram []byte, from netip.AddrPort, now time.Duration) bool {
	e := l.find(idOf(datagram))
	if e == nil || e.isClosed() {
		return false
	}
	payload, counter, ok := e.in.open(datagram)
	if !ok {
		return false
	}
	e.heardAt.Store(int64(now))
	if datagram[0] == typeMoved {
		if counter < e.movedBy || !l.cookies.valid(payload, e.id, from, now) {
			return false
		}
		e.mu.Lock()
		defer e.mu.Unlock()
		e.remote, e.movedBy = from, counter
		return true
	}
	if from != e.remote { // only this goroutine changes it
		l.sendCookie(e.id, from, now)
	}
	ok, l.awaited = e.deliver(payload, l.began.Add(now))
	if accept := e.accept; accept != nil && len(payload) > 0 {
		e.accept, e.opening, e.welcome = nil, nil, nil
		accept(e.Tunnel)
	}
	return ok
}

func (l *Listener) entries() (all []*entry) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, e := range l.tunnels {
		all = append(all, e)
	}
	return all
}

// sweep closes the silent tunnels, and forgets the closed ones whose cookies have expired.
func (l *Listener) sweep(now time.Duration) {
	for _, e := range l.entries() {
		if now-time.Duration(e.heardAt.Load()) >= Silence {
			e.Close()
		}
		if e.isClosed() && now-e.openedAt >= 2*cookieLife { // the client may have been sent a newer cookie while its answer was lost
			l.mu.Lock()
			delete(l.tunnels, e.id)
			l.mu.Unlock()
		}
	}
}
