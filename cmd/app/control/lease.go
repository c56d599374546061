package control

import (
	"crypto/rand"
	"crypto/subtle"
	"net/http"
	"net/netip"
	"sync/atomic"
)

// PassHeader carries [Endpoint.Pass].
const PassHeader = "Dlmp-Pass"

// passAddress is where requests with the pass seem to come from. No real client can have it.
var passAddress = netip.IPv4Unspecified()

// Lease lifts the per-address limits for requests with its pass, while a command holds it open.
// It goes by a secret and not by address, since a proxy makes everyone loopback.
type Lease struct {
	pass       string
	holders    atomic.Int64
	udpHolders atomic.Int64
	closed     chan struct{}
}

// NewLease returns a lease that nobody holds.
func NewLease() *Lease { return &Lease{pass: rand.Text(), closed: make(chan struct{})} }

// Held reports whether any command holds the lease.
func (l *Lease) Held() bool { return l.holders.Load() > 0 }

// HeldForUDP reports whether a command holds the lease by [Client.LeaseForUDP].
func (l *Lease) HeldForUDP() bool { return l.udpHolders.Load() > 0 }

// Exempts reports whether the limits are lifted for a request's address, as [Lease.Mark] has left it.
func (l *Lease) Exempts(address netip.Addr) bool { return address == passAddress && l.Held() }

// Passes reports whether a request has the pass, while the lease is held.
func (l *Lease) Passes(r *http.Request) bool {
	return l.Held() && subtle.ConstantTimeCompare([]byte(r.Header.Get(PassHeader)), []byte(l.pass)) == 1
}

// Mark gives requests that have the pass an address of their own.
func (l *Lease) Mark(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if l.Passes(r) {
			r = r.WithContext(r.Context()) // a copy, which a handler may change
			r.RemoteAddr = netip.AddrPortFrom(passAddress, 0).String()
		}
		next.ServeHTTP(w, r)
	})
}

// Close ends the requests that hold the lease.
func (l *Lease) Close() { close(l.closed) }
