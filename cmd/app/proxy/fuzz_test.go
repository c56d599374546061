package proxy_test

import (
	"net/http"
	"net/netip"
	"testing"

	"dlmp/cmd/app/proxy"
)

func FuzzNoHeaderLetsAClientChooseItsAddress(f *testing.F) {
	for _, seed := range []string{"198.51.100.1", "[2001:db8::1]:80, 10.0.0.2", "unknown,,", "::ffff:10.0.0.3, fe80::1%eth0"} {
		f.Add(seed)
	}
	seenAs := func(peer string, headers ...string) (seen string) {
		next := http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { seen = r.RemoteAddr })
		proxy.Handler([]netip.Prefix{netip.MustParsePrefix("10.0.0.0/8")}, next).ServeHTTP(nil, &http.Request{RemoteAddr: peer, Header: http.Header{"X-Forwarded-For": headers}})
		return seen
	}
	f.Fuzz(func(t *testing.T, claim string) {
		for _, seen := range []string{seenAs("203.0.113.9:0", claim), seenAs("10.0.0.1:1", claim+", 203.0.113.9"), seenAs("10.0.0.1:1", claim, "203.0.113.9")} {
			if seen != "203.0.113.9:0" {
				t.Fatalf("with %q the client is seen as %s", claim, seen)
			}
		}
		if seen, err := netip.ParseAddrPort(seenAs("10.0.0.1:1", claim)); err != nil || seen.Addr().Is4In6() || seen.Addr().Zone() != "" {
			t.Fatalf("a proxy's %q gives %v, %v", claim, seen, err)
		}
	})
}
