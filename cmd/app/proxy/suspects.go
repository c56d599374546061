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
	lastSeen map[netip.Addr]time.Time
}

// NewSuspects returns an empty list, which logs each address as it is added.
func NewSuspects(trusted []netip.Prefix, log *slog.Logger) *Suspects {
	return &Suspects{trusted: trusted, log: log, lastSeen: map[netip.Addr]time.Time{}}
}

// Watch notes the requests that it passes to next. It goes before [Handler], which changes their address.
func (s *Suspects) Watch(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.Note(r, time.Now())
		next.ServeHTTP(w, r)
	})
}

// Note adds a request's peer if the request names a client and is not believed. A full list takes no more.
func (s *Suspects) Note(r *http.Request, now time.Time) {
	if !slices.ContainsFunc([]string{"X-Forwarded-For", "Forwarded", "X-Real-Ip"}, func(name string) bool { return r.Header[name] != nil }) {
		return
	}
	peer := parse(r.RemoteAddr)
	if _, believed := forwardedFor(r, s.trusted); believed || !peer.IsValid() {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.expire(now)
	if _, known := s.lastSeen[peer]; !known {
		if len(s.lastSeen) >= maxSuspects {
			return
		}
		s.log.Warn(s.describe(peer))
	}
	s.lastSeen[peer] = now
}

// Warnings has a text for each address that was seen in the last hour.
func (s *Suspects) Warnings(now time.Time) (warnings []string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.expire(now)
	for _, peer := range slices.SortedFunc(maps.Keys(s.lastSeen), netip.Addr.Compare) {
		warnings = append(warnings, s.describe(peer))
	}
	return warnings
}

func (s *Suspects) expire(now time.Time) {
	maps.DeleteFunc(s.lastSeen, func(_ netip.Addr, seen time.Time) bool { return now.Sub(seen) > suspectFor })
}

func (s *Suspects) describe(peer netip.Addr) string {
	if isTrusted(peer, s.trusted) {
		return fmt.Sprintf("The proxy at %s names its clients in no form that is read, so they share its address for limits and bans. "+
			"Have it append each client's address to X-Forwarded-For.", peer)
	}
	return fmt.Sprintf("%s sends forwarding headers, which are ignored because web.trusted_proxies does not list it. "+
		"If it is your reverse proxy, add it there: until then its players share one address for limits and bans. If it is not yours, do nothing.", peer)
}
