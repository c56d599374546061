package api

import (
	"encoding/binary"
	"hash/maphash"
	"net/netip"
	"time"

	"dlmp/authsite/throttle"
)

// The limits that clients meet. Those of rates and sockets are for each process.
const (
	// SessionLifetime is how long a session lasts. An account may have MaxSessions, and one more ends the oldest.
	SessionLifetime, MaxSessions = 12 * time.Hour, 10

	// MaxBody is the most bytes of a request's body, and MaxMessage of a client's message on a socket.
	MaxBody, MaxMessage = 32 << 10, 1 << 10

	// CallerRate is how many requests and messages an account or a match server may send in a minute.
	// AddressRate is how many an address may send that are nobody's.
	CallerRate, AddressRate = 120, 600

	// MaxSockets is how many may be open, and the next two how many of them for one address and one account.
	MaxSockets, MaxAddressSockets, MaxAccountSockets = 20_000, 128, 8
)

const (
	// workTimeout bounds the work behind one request.
	workTimeout = 10 * time.Second
	// retryPause is between attempts while PostgreSQL is away, and is what clients are asked to wait.
	retryPause = time.Second
)

// pace has the intervals that run on the real clock, so that tests can shorten them.
type pace struct {
	// patience is how long a client may take to send a body, a hello or a pong, or to take a message.
	patience time.Duration
	// beat is between a socket's pings, presence between calls to Redis, and review between checks of the sockets' sessions.
	beat, presence, review time.Duration
}

var usualPace = pace{patience: 10 * time.Second, beat: 30 * time.Second, presence: 10 * time.Second, review: 30 * time.Second}

// rates charges each request to its address first, and moves that to the caller once there is one.
// So a school's players, or a cluster's match servers, do not share one allowance.
type rates struct {
	addresses, callers *throttle.Limiter
	seed               maphash.Seed
}

func newRates(exempt func(netip.Addr) bool) rates {
	return rates{throttle.New(AddressRate, time.Minute, exempt), throttle.New(CallerRate, time.Minute, nil), maphash.MakeSeed()}
}

func (r rates) chargeAddress(address netip.Addr, now time.Time) (refund func(), err error) {
	refund, wait := r.addresses.Take(address, now)
	if refund == nil {
		return nil, errRateLimited.retry(wait)
	}
	return refund, nil
}

// chargeCaller takes an account's id or a server's key.
func (r rates) chargeCaller(caller string, now time.Time) error {
	var key [16]byte // A limiter tells IPv6 addresses apart by their first 64 bits.
	binary.BigEndian.PutUint64(key[:], maphash.String(r.seed, caller))
	if refund, wait := r.callers.Take(netip.AddrFrom16(key), now); refund == nil {
		return errRateLimited.retry(wait)
	}
	return nil
}
