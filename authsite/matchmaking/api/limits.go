package api

import (
	"encoding/binary"
	"hash/maphash"
	"net/netip"
	"time"

	"dlmp/authsite/matchmaking"
	"dlmp/authsite/throttle"
)

// The limits that clients meet. Those of rates and sockets are for each process.
const (
	SessionLifetime = 12 * time.Hour
	MaxSessions     = 10 // of an account; one more ends the oldest

	MaxBody    = 32 << 10 // bytes of a request's body
	MaxMessage = 1 << 10  // bytes of a client's message on a socket

	CallerRate  = 120 // requests and messages in a minute, of an account or a match server
	AddressRate = 600 // requests in a minute from an address that are nobody's

	MaxSockets        = 20_000
	MaxAddressSockets = 128
	MaxAccountSockets = 8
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
	// breath is the least rest between two batches of tickets or of pushes. What comes after a quiet time is done at once, and a busy one shares its queries.
	breath time.Duration
	// service is between the beats by which the process says that it is in service.
	service time.Duration
}

var usualPace = pace{
	patience: 10 * time.Second, beat: 30 * time.Second, presence: 10 * time.Second, review: 30 * time.Second, breath: 70 * time.Millisecond,
	service: matchmaking.ServiceBeat,
}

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
