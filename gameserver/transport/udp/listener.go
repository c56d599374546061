package udp

import (
	"bytes"
	"crypto/ed25519"
	"crypto/rand"
	"errors"
	"net"
	"net/netip"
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
	conn    *net.UDPConn
	send    func(datagram []byte, to netip.AddrPort)
	began   time.Time
	stop    chan struct{}
	closing sync.Once
	running sync.WaitGroup
	dropped atomic.Uint64

	// These belong to the goroutine that reads.
	static  noise.DHKey
	cookies *cookies
	answer  [answerSize]byte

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

// Listen serves conn until [Listener.Close].
func Listen(conn *net.UDPConn, o Options) *Listener {
	_, _ = conn.SetReadBuffer(socketBuffer), conn.SetWriteBuffer(socketBuffer)
	l := newListener(o, func(datagram []byte, to netip.AddrPort) { _, _ = conn.WriteToUDPAddrPort(datagram, to) })
	l.conn = conn
	l.running.Go(l.read)
	l.running.Go(func() {
		ticker := time.NewTicker(time.Second)
		defer ticker.Stop()
		for {
			select {
			case <-ticker.C:
				l.sweep(time.Since(l.began))
			case <-l.stop:
				return
			}
		}
	})
	return l
}

func newListener(o Options, send func([]byte, netip.AddrPort)) *Listener {
	return &Listener{
		options: o, send: send, began: time.Now(), stop: make(chan struct{}),
		static: staticKey(o.Key), cookies: newCookies(), tunnels: map[tunnelID]*entry{}, quota: newQuota(o.TunnelsPerAddress),
	}
}

// Close closes every tunnel and the socket, and waits for the listener's goroutines.
func (l *Listener) Close() {
	l.closing.Do(func() {
		close(l.stop)
		_ = l.conn.SetReadDeadline(l.began)
		l.running.Wait()
		for _, e := range l.entries() {
			e.Close()
		}
		_ = l.conn.Close()
	})
}

// Dropped counts the datagrams that were junk, forged, replayed or past a limit.
func (l *Listener) Dropped() uint64 { return l.dropped.Load() }

func (l *Listener) read() {
	buf := make([]byte, MaxDatagram+1) // one more, to tell a datagram that is too large
	for {
		n, from, err := l.conn.ReadFromUDPAddrPort(buf)
		select {
		case <-l.stop:
			return
		default:
		}
		if errors.Is(err, net.ErrClosed) {
			return
		}
		if err != nil || !l.handle(buf[:n], from, time.Since(l.began)) { // Windows reports an oversize datagram as an error
			l.dropped.Add(1)
		}
	}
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
	l.send(append(appendPrefix(l.answer[:0], typeCookie, id), cookie[:]...), to)
}

func (l *Listener) open(datagram []byte, from netip.AddrPort, now time.Duration) bool {
	id, channel := idOf(datagram), Channel(datagram[prefixSize])
	accept := l.options.Accept[channel]
	if len(datagram) != openSize || accept == nil {
		return false
	}
	if !l.cookies.valid(datagram[openCookieAt:openNoiseAt], id, from, now) {
		l.sendCookie(id, from, now)
		return true
	}
	opening := datagram[openNoiseAt:]
	if e := l.find(id); e != nil {
		repeated := bytes.Equal(opening, e.opening) && from == e.remote && !e.isClosed()
		if repeated {
			l.send(e.welcome, from)
		}
		return repeated
	}
	address := from.Addr().Unmap()
	if !l.admits(address, now) {
		return false
	}
	state := handshake(id, channel, l.static, rand.Reader)
	if _, _, _, err := state.ReadMessage(nil, opening); err != nil {
		return false
	}
	welcome, in, out, err := state.WriteMessage(appendPrefix(nil, typeOpened, id), nil)
	if err != nil {
		return false
	}
	e := &entry{Tunnel: newTunnel(id, from, out, in), openedAt: now, accept: accept, opening: bytes.Clone(opening), welcome: welcome}
	e.heardAt.Store(int64(now))
	e.send, e.release = l.send, func() {
		l.mu.Lock()
		defer l.mu.Unlock()
		l.quota.count(address, -1)
	}
	l.mu.Lock()
	l.tunnels[id] = e
	l.quota.count(address, +1)
	l.mu.Unlock()
	l.send(welcome, from)
	return true
}

func (l *Listener) admits(address netip.Addr, now time.Duration) bool {
	exempt := l.options.Exempt != nil && l.options.Exempt(address)
	l.mu.Lock()
	defer l.mu.Unlock()
	return len(l.tunnels) < maxTunnels && l.quota.admits(address, exempt, l.began.Add(now))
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
	ok = e.deliver(payload)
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
