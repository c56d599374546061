package proxy

import (
	"fmt"
	"log/slog"
	"maps"
	"net/http"
	"net/netip"
	"slices"
	"sync"
	"time"
)

// Anyone can send a forwarding header, so what it costs in memory, log and panel is bounded.
const (
	maxSuspects = 4
	suspectFor  = time.Hour
)

// Suspects remembers the addresses that behave like a proxy which is not set up right. Any goroutine may use it.
// Its warnings hold the peer's address, and nothing that a request says.
type Suspects struct {
	trusted []netip.Prefix
	log     *slog.Logger

	mu       sync.Mutex
	lastSeen map[netip.Addr]sighting
}

type suspect struct {
	peer    netip.Addr
	refused bool // by [Suspects.GuardPlain]
}

type sighting struct {
	suspect
	at time.Time
}

// NewSuspects returns an empty list, which logs each address as it is added. It logs [CheckRanges] at once.
func NewSuspects(trusted []netip.Prefix, log *slog.Logger) *Suspects {
	for _, warning := range CheckRanges(trusted) {
		log.Warn(warning)
	}
	return &Suspects{trusted: trusted, log: log, lastSeen: map[netip.Addr]sighting{}}
}

// Watch notes the requests that it passes to next. It goes before [Handler], which changes their address.
func (s *Suspects) Watch(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.Note(r, time.Now())
		next.ServeHTTP(w, r)
	})
}

// Note adds a request's peer if the request names a client and is not believed.
func (s *Suspects) Note(r *http.Request, now time.Time) {
	if !slices.ContainsFunc([]string{"X-Forwarded-For", "Forwarded", "X-Real-Ip"}, func(name string) bool { return r.Header[name] != nil }) {
		return
	}
	peer := parse(r.RemoteAddr)
	if _, believed := forwardedFor(r, s.trusted); !believed && peer.IsValid() {
		s.add(suspect{peer: peer}, now)
	}
}

// add lists a peer, unless the list is full. A refusal is the graver news, so it replaces the other.
func (s *Suspects) add(who suspect, now time.Time) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.expire(now)
	before, known := s.lastSeen[who.peer]
	if !known && len(s.lastSeen) >= maxSuspects {
		return
	}
	if who.refused = who.refused || before.refused; who != before.suspect {
		s.log.Warn(s.describe(who))
	}
	s.lastSeen[who.peer] = sighting{who, now}
}

// Warnings has those of [CheckRanges], and a text for each address that was seen in the last hour.
func (s *Suspects) Warnings(now time.Time) []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.expire(now)
	warnings := CheckRanges(s.trusted)
	for _, peer := range slices.SortedFunc(maps.Keys(s.lastSeen), netip.Addr.Compare) {
		warnings = append(warnings, s.describe(s.lastSeen[peer].suspect))
	}
	return warnings
}

func (s *Suspects) expire(now time.Time) {
	maps.DeleteFunc(s.lastSeen, func(_ netip.Addr, seen sighting) bool { return now.Sub(seen.at) > suspectFor })
}

func (s *Suspects) describe(who suspect) string {
	peer := who.peer
	if who.refused {
		return fmt.Sprintf("%s was refused, because TLS is off and web.trusted_proxies does not list it. "+
			"If it is your reverse proxy, add it there. If it is not yours, close web.listen to all but your proxy.", peer)
	}
	if isTrusted(peer, s.trusted) {
		return fmt.Sprintf("The proxy at %s names its clients in no form that is read, so they share its address for limits and bans. "+
			"Have it append each client's address to X-Forwarded-For.", peer)
	}
	return fmt.Sprintf("%s sends forwarding headers, which are ignored because web.trusted_proxies does not list it. "+
		"If it is your reverse proxy, add it there: until then its players share one address for limits and bans. If it is not yours, do nothing.", peer)
}
