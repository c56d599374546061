// Package throttle limits how often one network address may do something, in bounded memory.
// It never reads the clock, and imports nothing of ours.
package throttle

import (
	"net/netip"
	"sync"
	"time"
)

const (
	// Capacity is how many addresses a limiter tracks. A new one then displaces one that owes little.
	Capacity = 1 << 15
	// evictionSample is how many addresses are compared to choose that one.
	evictionSample = 16
)

// Limiter gives each address a number of attempts, which come back evenly over a period.
// An IPv6 /64 counts as one address. It is safe for concurrent use.
//
// An attempt is taken before the work and refunded if it turns out not to count,
// so parallel requests get no more attempts than serial ones.
type Limiter struct {
	cost   time.Duration // how long one attempt takes to come back
	period time.Duration
	exempt func(netip.Addr) bool

	mu     sync.Mutex
	fullAt map[netip.Addr]time.Time // when the address has all its attempts again
}

// New returns a limiter of a positive number of attempts in each period. Exempt may be nil.
func New(attempts int, period time.Duration, exempt func(netip.Addr) bool) *Limiter {
	return &Limiter{cost: period / time.Duration(attempts), period: period, exempt: exempt, fullAt: map[netip.Addr]time.Time{}}
}

// Take uses one attempt and returns the function that gives it back, to be called at most once.
// If there is none left it returns nil and how long to wait.
func (l *Limiter) Take(address netip.Addr, now time.Time) (refund func(), wait time.Duration) {
	address = address.Unmap()
	if l.exempt != nil && address.IsValid() && l.exempt(address) {
		return func() {}, 0
	}
	if address.Is6() {
		address = netip.PrefixFrom(address, 64).Masked().Addr()
	}

	l.mu.Lock()
	defer l.mu.Unlock()
	fullAt, known := l.fullAt[address]
	if fullAt.Before(now) {
		fullAt = now
	}
	fullAt = fullAt.Add(l.cost)
	if wait := fullAt.Sub(now) - l.period; wait > 0 {
		return nil, wait
	}
	if !known && len(l.fullAt) >= Capacity {
		l.evict()
	}
	l.fullAt[address] = fullAt
	return func() { l.refund(address) }, 0
}

func (l *Limiter) refund(address netip.Addr) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if fullAt, ok := l.fullAt[address]; ok {
		l.fullAt[address] = fullAt.Add(-l.cost)
	}
}

// evict relies on the random order of a map for its sample.
func (l *Limiter) evict() {
	var (
		victim   netip.Addr
		earliest time.Time
		seen     int
	)
	for address, fullAt := range l.fullAt {
		if seen == 0 || fullAt.Before(earliest) {
			victim, earliest = address, fullAt
		}
		if seen++; seen == evictionSample {
			break
		}
	}
	delete(l.fullAt, victim)
}

// Len returns how many addresses are tracked.
func (l *Limiter) Len() int {
	l.mu.Lock()
	defer l.mu.Unlock()
	return len(l.fullAt)
}

// Address reads a request's RemoteAddr, with or without its port. If that holds none, it returns the zero address, which all such clients share.
func Address(remote string) netip.Addr {
	address, _ := netip.ParseAddr(remote)
	if withPort, err := netip.ParseAddrPort(remote); err == nil {
		address = withPort.Addr()
	}
	return address.Unmap().WithZone("")
}
