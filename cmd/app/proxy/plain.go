package proxy

import (
	"fmt"
	"net/http"
	"net/netip"
	"time"
)

// GuardPlain is for a listener without TLS. It passes to next the requests from loopback, from a trusted proxy,
// for /healthz, and those that are exempt. It refuses the rest, and notes their peers. It goes before [Suspects.Watch].
func (s *Suspects) GuardPlain(exempt func(*http.Request) bool, next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		peer := parse(r.RemoteAddr)
		if peer.IsLoopback() || isTrusted(peer, s.trusted) || r.URL.Path == "/healthz" || exempt(r) {
			next.ServeHTTP(w, r)
			return
		}
		s.add(suspect{peer: peer, refused: true}, time.Now())
		w.Header().Set("Connection", "close")
		http.Error(w, fmt.Sprintf("This port is not encrypted, so it serves only the server's own proxy. Open the server's https address.\n"+
			"If %s is that proxy, add it to web.trusted_proxies.", peer), http.StatusForbidden)
	})
}

// CheckRanges has a warning for each trusted range that covers every address of its family.
func CheckRanges(trusted []netip.Prefix) (warnings []string) {
	for _, prefix := range trusted {
		if prefix.Bits() == 0 {
			warnings = append(warnings, fmt.Sprintf("web.trusted_proxies has %s, which covers every address. So any client can name its own address "+
				"to escape limits and bans, and is served in plain HTTP if TLS is off. List only your proxies.", prefix))
		}
	}
	return warnings
}
