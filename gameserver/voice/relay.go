package voice

import (
	"errors"
	"net/netip"
	"net/url"
	"sync"
	"sync/atomic"

	"dlmp/gameserver/protocol"
	"dlmp/gameserver/transport"
)

// maxUnopened bounds the sockets that have yet to bring a good ticket.
const maxUnopened = 1024

var (
	errBusy    = errors.New("the server takes no more voice connections just now")
	errCrowded = errors.New("there are too many voice connections from your address")
)

// Options configure a [Relay].
type Options struct {
	Origins           []*url.URL            // whose pages may connect
	SocketsPerAddress int                   // IPv6 addresses count by their /64
	Exempt            func(netip.Addr) bool // lifts that limit; may be nil
}

// Relay carries frames between voice connections. Any goroutine may call its methods, and only Close waits.
type Relay struct {
	options Options
	table   atomic.Pointer[Table]
	tickets tickets
	closing chan struct{}
	sockets sync.WaitGroup
	counters

	mu        sync.Mutex
	closed    bool
	unopened  int
	byNetwork map[netip.Prefix]int
}

// NewRelay returns a relay that routes nothing until [Relay.Publish].
func NewRelay(o Options) *Relay {
	return &Relay{
		options: o, closing: make(chan struct{}), byNetwork: map[netip.Prefix]int{},
		tickets: tickets{byToken: map[protocol.Token]ticket{}, byLine: map[*Line]protocol.Token{}},
	}
}

// Publish replaces the routing. Nil routes nothing.
func (r *Relay) Publish(t *Table) { r.table.Store(t) }

// Ticket returns the secret with which one connection can take up a line. It voids the line's earlier one.
func (r *Relay) Ticket(line *Line) protocol.Token { return r.tickets.issue(line) }

// Forget voids the ticket of a line that has ended.
func (r *Relay) Forget(line *Line) { r.tickets.void(line) }

// Close ends every connection, and waits for its socket to close.
func (r *Relay) Close() {
	r.mu.Lock()
	if !r.closed {
		r.closed = true
		close(r.closing)
	}
	r.mu.Unlock()
	r.sockets.Wait()
}

// Serve takes over a socket from an address. One that is past a limit is closed unanswered.
func (r *Relay) Serve(socket Socket, from netip.Addr) {
	if r.enter(from) != nil {
		socket.Close()
		return
	}
	c := newConn(r)
	c.socket = socket
	go r.run(c, from)
}

func (r *Relay) run(c *conn, from netip.Addr) {
	opened := false
	c.run(func() {
		opened = true
		r.connections.Add(1)
		r.mu.Lock()
		defer r.mu.Unlock()
		r.unopened--
	})
	if why := c.cause.Load(); why != nil {
		r.ends[why.Cause].Add(1)
	}
	r.leave(from, opened)
}

// enter counts a new socket, which then owes a leave.
func (r *Relay) enter(from netip.Addr) error {
	exempt := r.options.Exempt != nil && r.options.Exempt(from)
	r.mu.Lock()
	defer r.mu.Unlock()
	switch {
	case r.closed || r.unopened >= maxUnopened:
		return errBusy
	case !exempt && r.byNetwork[transport.Network(from)] >= r.options.SocketsPerAddress:
		return errCrowded
	}
	r.unopened++
	r.byNetwork[transport.Network(from)]++
	r.sockets.Add(1)
	return nil
}

func (r *Relay) leave(from netip.Addr, opened bool) {
	defer r.sockets.Done()
	r.mu.Lock()
	defer r.mu.Unlock()
	if opened {
		r.connections.Add(-1)
	} else {
		r.unopened--
	}
	network := transport.Network(from)
	if r.byNetwork[network] > 1 {
		r.byNetwork[network]--
	} else {
		delete(r.byNetwork, network)
	}
}
