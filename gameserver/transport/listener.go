package transport

import (
	"context"
	"crypto/ed25519"
	"errors"
	"fmt"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"sync"
	"time"

	"github.com/coder/websocket"
	"golang.org/x/time/rate"

	"dlmp/gameserver/protocol"
)

const (
	handshakeTimeout = 15 * time.Second

	// maxHandshakes bounds the sockets that are not sessions yet. Past it a request gets 503.
	maxHandshakes = 1024

	// refusalsPerAddress is how many sockets past an address's limit are opened just to be told so. Further ones get 429.
	refusalsPerAddress = 4
)

// Options configure a [Listener].
type Options struct {
	Key      ed25519.PrivateKey
	Origins  []*url.URL // what the server answers to
	StepRate uint8

	ConnectionsPerAddress int                   // IPv6 addresses count by their /64
	Exempt                func(netip.Addr) bool // lifts that limit; may be nil

	// Accept takes each session whose handshake has succeeded, and must not wait. It owes the session a [Conn.Close].
	Accept func(*Conn)
}

// Listener accepts sessions over WebSocket.
type Listener struct {
	options   Options
	addresses []string
	closing   context.Context //nolint:containedctx // it is the listener's lifetime, not a request's
	stop      context.CancelFunc
	sockets   sync.WaitGroup
	traffic   Traffic

	mu         sync.Mutex
	handshakes int
	byNetwork  map[netip.Prefix]int
}

// NewListener returns a listener to mount on an HTTP server.
func NewListener(o Options) *Listener {
	l := &Listener{options: o, byNetwork: map[netip.Prefix]int{}}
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
}

func (l *Listener) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if origin := r.Header.Get("Origin"); origin != "" {
		if u, err := url.Parse(origin); err != nil || !slices.Contains(l.addresses, Address(u)) {
			http.Error(w, "Pages of this origin may not connect to this server.", http.StatusForbidden)
			return
		}
	}
	remote, _ := netip.ParseAddrPort(r.RemoteAddr)
	conn := newConn(remote.Addr().Unmap())
	crowded, status := l.enter(conn.Address)
	if status != http.StatusOK {
		w.Header().Set("Retry-After", "5")
		http.Error(w, "There are too many connections. Try again shortly.", status)
		return
	}
	meter := &meter{bytes: rate.NewLimiter(bytesPerSecond, byteBurst)}
	ws, err := websocket.Accept(meteredWriter{w, meter}, r, &websocket.AcceptOptions{
		InsecureSkipVerify: true, // the origin was checked above
		OnPingReceived:     func(context.Context, []byte) bool { return conn.packets.Allow() },
	})
	if err != nil {
		l.handshakeEnded()
		l.leave(conn.Address)
		return
	}
	conn.socket = countedSocket{newWebSocket(ws, protocol.MaxClientPacket), &l.traffic}
	// Returning frees the request, and the stack that the HTTP server has grown.
	go func() {
		defer l.leave(conn.Address)
		err := l.handshake(conn, crowded)
		if err != nil {
			conn.refuse(err)
		}
		l.handshakeEnded()
		if err == nil {
			meter.flooded = func() { conn.Close(flooding) }
			l.options.Accept(conn)
			conn.run()
		}
	}()
}

func (l *Listener) handshake(c *Conn, crowded bool) (err error) {
	ctx, cancel := context.WithTimeout(l.closing, handshakeTimeout)
	defer cancel()
	defer context.AfterFunc(ctx, c.socket.close)()
	if crowded {
		return &protocol.Disconnect{Cause: protocol.CauseRefused, Reason: fmt.Sprintf(
			"There are already %d connections from your address.", l.options.ConnectionsPerAddress)}
	}
	c.Device, err = exchange{c.socket, &c.end}.answer(l.options.Key, l.addresses, l.options.StepRate)
	return err
}

// refuse tells the client why its handshake failed, and returns when the socket is closed.
func (c *Conn) refuse(err error) {
	if why, ok := errors.AsType[*protocol.Disconnect](err); ok {
		c.Close(*why)
	} else {
		c.Close(malformed(err))
	}
	if revision, ok := errors.AsType[*protocol.RevisionError](err); ok {
		_ = c.socket.write(revision.Packet())
	} else {
		c.write()
	}
	c.read()
	c.socket.close()
	c.timer.Stop()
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
	case !exempt && excess > refusalsPerAddress:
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
	l.sockets.Done()
}

// Network is what one subscriber has: an IPv4 address, or an IPv6 /64.
func Network(address netip.Addr) netip.Prefix {
	prefix, _ := address.Prefix(min(address.BitLen(), 64))
	return prefix
}
