// Package proxy finds the client's address behind trusted reverse proxies, and keeps plain HTTP to them.
// It imports nothing else of Downlink.
package proxy

import (
	"net/http"
	"net/netip"
	"slices"
	"strings"
)

// Handler passes requests to next with RemoteAddr set to the client's address.
//
// Each proxy appends its own peer to X-Forwarded-For, and anything further left
// is the client's say-so. So the header is read from the right, for only as long
// as the hop that wrote an entry is trusted. A forwarded address has port 0.
func Handler(trusted []netip.Prefix, next http.Handler) http.Handler {
	if len(trusted) == 0 {
		return next
	}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if client, ok := forwardedFor(r, trusted); ok {
			forwarded := *r
			forwarded.RemoteAddr = netip.AddrPortFrom(client, 0).String()
			r = &forwarded
		}
		next.ServeHTTP(w, r)
	})
}

// forwardedFor returns the furthest address that a trusted proxy vouches for.
func forwardedFor(r *http.Request, trusted []netip.Prefix) (client netip.Addr, ok bool) {
	client = parse(r.RemoteAddr)
	entries := strings.Join(r.Header.Values("X-Forwarded-For"), ",")
	for isTrusted(client, trusted) {
		comma := strings.LastIndexByte(entries, ',')
		hop := parse(strings.TrimSpace(entries[comma+1:]))
		if !hop.IsValid() {
			break
		}
		client, ok, entries = hop, true, entries[:max(comma, 0)]
	}
	return client, ok
}

func isTrusted(peer netip.Addr, trusted []netip.Prefix) bool {
	return slices.ContainsFunc(trusted, func(p netip.Prefix) bool { return p.Contains(peer) })
}

// parse reads an address with or without a port, in the one form that limits
// are counted by. It returns the zero address for anything else.
func parse(text string) netip.Addr {
	addr, err := netip.ParseAddr(strings.Trim(text, "[]"))
	if err != nil {
		withPort, _ := netip.ParseAddrPort(text)
		addr = withPort.Addr()
	}
	return addr.Unmap().WithZone("")
}
