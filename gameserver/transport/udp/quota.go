package udp

import (
	"hash/maphash"
	"net/netip"
	"time"

	"golang.org/x/time/rate"
)

// A handshake costs about 0.2 ms, so these keep handshakes to a tenth of one core.
const (
	handshakesPerSecond, handshakeBurst               = 500, 2000
	networkHandshakesPerSecond, networkHandshakeBurst = 20, 100

	maxTunnels = 1 << 15
)

// quota limits the handshakes and tunnels of addresses that have returned a cookie.
type quota struct {
	perNetwork int
	tunnels    map[netip.Prefix]int
	handshakes *rate.Limiter

	// Networks share these by a secret hash, so that a failed handshake leaves nothing behind.
	seed    maphash.Seed
	buckets [256]*rate.Limiter
}

func newQuota(perNetwork int) quota {
	q := quota{perNetwork: perNetwork, tunnels: map[netip.Prefix]int{}, handshakes: rate.NewLimiter(handshakesPerSecond, handshakeBurst), seed: maphash.MakeSeed()}
	for i := range q.buckets {
		q.buckets[i] = rate.NewLimiter(networkHandshakesPerSecond, networkHandshakeBurst)
	}
	return q
}

func (q *quota) admits(address netip.Addr, exempt bool, now time.Time) bool {
	network := Network(address)
	bucket := q.buckets[uint8(maphash.Comparable(q.seed, network.Addr().As16()))]
	return (exempt || (q.hasRoom(address) && bucket.AllowN(now, 1))) && q.handshakes.AllowN(now, 1)
}

func (q *quota) hasRoom(address netip.Addr) bool { return q.tunnels[Network(address)] < q.perNetwork }

func (q *quota) count(address netip.Addr, change int) {
	network := Network(address)
	if q.tunnels[network] += change; q.tunnels[network] == 0 {
		delete(q.tunnels, network)
	}
}

// Network is what one subscriber has: an IPv4 address, or an IPv6 /64.
func Network(address netip.Addr) netip.Prefix {
	prefix, _ := address.Prefix(min(address.BitLen(), 64))
	return prefix
}
