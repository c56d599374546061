package transport

import (
	"context"
	"crypto/ed25519"
	"crypto/rand"
	"fmt"
	"iter"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/coder/websocket"

	"dlmp/gameserver/protocol"
	"dlmp/gameserver/transport/kernel"
	"dlmp/gameserver/transport/udp"
)

const (
	handshakeTimeout = 15 * time.Second

	// maxHandshakes bounds the sockets that serve no session yet. Past it a request gets 503.
	maxHandshakes = 1024

	// spareSockets is how many handshakes an address may have past its limit, to resume a session or to be told of the limit.
	// Further ones get 429.
	spareSockets = 4
)

// Options configure a [Listener].
type Options struct {
	Key      ed25519.PrivateKey
	Origins  []*url.URL // what the server answers to
	StepRate uint8

	// ResumeGrace is how long a session waits for a client whose socket has closed. With 0 it ends at once.
	ResumeGrace time.Duration

	ConnectionsPerAddress int                   // sessions and handshakes on both carriers; IPv6 addresses count by their /64
	Exempt                func(netip.Addr) bool // lifts that limit; may be nil

	// Accept takes each new session whose handshake has succeeded, and must not wait. It owes the session a [Conn.Close].
	Accept func(*Conn)
}

// Listener accepts sessions, and hands new sockets to those that resume.
type Listener struct {
	options   Options
	addresses []string
	closing   context.Context //nolint:containedctx // it is the listener's lifetime, not a request's
	stop      context.CancelFunc
	sockets   sync.WaitGroup
	lines     atomic.Uint64
	traffic   Traffic
	sessions  sessions

	streams, tunnels sender
	pump             kernel.Pump

	mu         sync.Mutex
	handshakes int
	byNetwork  map[netip.Prefix]int
}

// NewListener returns a listener to mount on an HTTP server, and to hand tunnels to.
func NewListener(o Options) *Listener {
	l := &Listener{options: o, byNetwork: map[netip.Prefix]int{}, sessions: newSessions(), streams: sender{mayBlock: true}}
	l.closing, l.stop = context.WithCancel(context.Background())
	for _, origin := range o.Origins {
		l.addresses = append(l.addresses, Address(origin))
	}
	return l
}

// Close ends the handshakes under way and waits for every socket to close. Sessions are the acceptor's to end.
func (l *Listener) Close() {
	l.mu.Lock()
	l.stop()
	l.mu.Unlock()
	l.sockets.Wait()
	l.pump.Close()
}

// Tap lets a [Listener] read the WebSockets that come through l at its own pace, which on Linux costs far less.
// It goes around the TCP listener itself, beneath TLS.
func Tap(l net.Listener) net.Listener { return kernel.Tap(l) }

// Drain delivers now what has reached the WebSockets: under load they are read only every few milliseconds.
// It waits for no client, and takes 2 ms at most.
func (l *Listener) Drain() { l.pump.Drain() }

// Flush is [Conn.Flush] for many sessions, whose packets then leave together.
func (l *Listener) Flush(conns iter.Seq[*Conn]) {
	l.streams.hold(+1)
	defer l.streams.hold(-1)
	l.tunnels.hold(+1)
	defer l.tunnels.hold(-1)
	now := time.Now()
	for c := range conns {
		c.flush(now)
	}
}

// ServeHTTP takes a WebSocket.
func (l *Listener) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if origin := r.Header.Get("Origin"); origin != "" {
		if u, err := url.Parse(origin); err != nil || !slices.Contains(l.addresses, Address(u)) {
			http.Error(w, "Pages of this origin may not connect to this server.", http.StatusForbidden)
			return
		}
	}
	remote, _ := netip.ParseAddrPort(r.RemoteAddr)
	address := remote.Addr().Unmap()
	crowded, status := l.enter(address)
	if status != http.StatusOK {
		w.Header().Set("Retry-After", "5")
		http.Error(w, "There are too many connections. Try again shortly.", status)
		return
	}
	wire, pings := &wire{bytes: new(bucket)}, new(bucket)
	ws, err := websocket.Accept(wiredWriter{w, wire}, r, &websocket.AcceptOptions{
		InsecureSkipVerify: true, // the origin was checked above
		OnPingReceived:     func(context.Context, []byte) bool { return pings.take(packetQuota, 1, time.Now()) },
	})
	if err != nil {
		l.handshakeEnded()
		l.leave(address)
		l.sockets.Done()
		return
	}
	socket := newWebSocket(ws, protocol.MaxClientPacket)
	socket.wire = wire
	// Returning frees the request, and the stack that the HTTP server has grown.
	go l.serve(socket, &line{sender: &l.streams, arrivedAt: l.pump.Adopt(wire)}, address, crowded, wire)
}

// ServeTunnel takes a tunnel of [udp.Game], and does not wait.
func (l *Listener) ServeTunnel(t *udp.Tunnel) {
	if crowded, status := l.enter(t.Address()); status == http.StatusOK {
		go l.serve(tunnel{t}, &line{sender: &l.tunnels, tunnel: t}, t.Address(), crowded, nil)
	} else {
		t.Close()
	}
}

// serve runs the handshake, and then starts the line. The wire is a WebSocket's.
func (l *Listener) serve(s socket, line *line, address netip.Addr, crowded bool, w *wire) {
	line.number, line.done = l.lines.Add(1), l.sockets.Done
	x := &exchange{socket: countedSocket{s, &l.traffic}, side: protocol.Server}
	resumed, err := l.handshake(x, line, address, crowded)
	if err != nil {
		x.refuse(err)
	}
	if l.handshakeEnded(); err != nil || resumed { // a new session keeps its handshake's place
		l.leave(address)
	}
	if err != nil {
		line.done()
		return
	}
	if w != nil {
		w.bytes = &line.conn.intake.bytes // the session's, so that a new socket brings no new burst
		w.flooded = func() { line.conn.Close(flooding) }
	}
	if resumed {
		l.traffic.Resumes.Add(1)
	} else {
		l.options.Accept(line.conn)
	}
	line.start()
}

func (l *Listener) handshake(x *exchange, line *line, address netip.Addr, crowded bool) (resumed bool, _ error) {
	ctx, cancel := context.WithTimeout(l.closing, handshakeTimeout)
	defer cancel()
	defer context.AfterFunc(ctx, x.socket.close)()
	hello, err := expect[*protocol.Hello](x)
	if err != nil {
		return false, err
	}
	if resumed = hello.Resume != (protocol.Token{}); crowded && !resumed {
		return false, &protocol.Disconnect{Cause: protocol.CauseRefused, Reason: fmt.Sprintf(
			"There are already %d connections from your address.", l.options.ConnectionsPerAddress)}
	}
	device, err := x.challenge(hello, l.options.Key, l.addresses)
	if err != nil {
		return false, err
	}
	var conn *Conn
	if resumed {
		if conn, err = l.sessions.find(hello.Resume, device, time.Now()); err != nil {
			return false, err
		}
		x.token = hello.Resume
	} else {
		_, _ = rand.Read(x.token[:])
		conn = l.newConn(x.token, device, address, hello.Capabilities&protocol.Supported)
	}
	// If this does not arrive, the line finds its socket closed.
	_ = x.send(&protocol.Welcome{Capabilities: conn.capabilities, StepRate: l.options.StepRate, Grace: uint8(conn.grace / time.Second)})
	return resumed, conn.attach(x, line)
}

// newConn starts a session, which counts for its address until it has ended: also while its client is away.
func (l *Listener) newConn(token protocol.Token, device ed25519.PublicKey, address netip.Addr, capabilities protocol.Capabilities) *Conn {
	c := &Conn{
		Device: device, Address: address, capabilities: capabilities,
		grace: l.options.ResumeGrace, traffic: &l.traffic, end: endpoint{side: protocol.Server}, intake: newIntake(time.Now()),
		release: func(why protocol.Disconnect) {
			l.sessions.remove(token, why, time.Now())
			l.leave(address)
		},
	}
	l.sessions.add(token, c)
	return c
}

// enter counts a new socket, unless it returns another status than 200.
func (l *Listener) enter(address netip.Addr) (crowded bool, status int) {
	exempt := l.options.Exempt != nil && l.options.Exempt(address)
	l.mu.Lock()
	defer l.mu.Unlock()
	excess := l.byNetwork[Network(address)] + 1 - l.options.ConnectionsPerAddress
	switch {
	case l.closing.Err() != nil || l.handshakes >= maxHandshakes:
		return false, http.StatusServiceUnavailable
	case !exempt && excess > spareSockets:
		return false, http.StatusTooManyRequests
	}
	l.handshakes++
	l.byNetwork[Network(address)]++
	l.sockets.Add(1)
	return !exempt && excess > 0, http.StatusOK
}

func (l *Listener) handshakeEnded() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.handshakes--
}

func (l *Listener) leave(address netip.Addr) {
	l.mu.Lock()
	defer l.mu.Unlock()
	key := Network(address)
	if l.byNetwork[key]--; l.byNetwork[key] == 0 {
		delete(l.byNetwork, key)
	}
}

// Network is what one subscriber has: an IPv4 address, or an IPv6 /64.
func Network(address netip.Addr) netip.Prefix { return udp.Network(address) }
