package proxy_test

import (
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"strings"
	"testing"
	"time"

	"dlmp/cmd/app/proxy"
)

func TestOnlyTrustedProxiesNameTheClient(t *testing.T) {
	trusted := []netip.Prefix{netip.MustParsePrefix("10.0.0.0/8"), netip.MustParsePrefix("::1/128")}
	for name, c := range map[string]struct {
		peer    string
		headers []string
		want    string
	}{
		"a stranger's header":        {"192.0.2.1:5", []string{"192.0.2.9"}, "192.0.2.1:5"},
		"loopback that is unlisted":  {"127.0.0.1:5", []string{"192.0.2.9"}, "127.0.0.1:5"},
		"no header":                  {"10.0.0.1:5", nil, "10.0.0.1:5"},
		"one proxy":                  {"10.0.0.1:5", []string{"192.0.2.1"}, "192.0.2.1:0"},
		"a forged start":             {"10.0.0.1:5", []string{"192.0.2.9, 10.0.0.3, 192.0.2.1"}, "192.0.2.1:0"},
		"two proxies, several lines": {"[::1]:5", []string{"192.0.2.9", "192.0.2.1", "10.0.0.2"}, "192.0.2.1:0"},
		"a client among the proxies": {"10.0.0.1:5", []string{"10.0.0.3,10.0.0.2"}, "10.0.0.3:0"},
		"junk ends the trust":        {"10.0.0.1:5", []string{"192.0.2.9, unknown, 10.0.0.2"}, "10.0.0.2:0"},
		"IPv6 with a port":           {"10.0.0.1:5", []string{"[2001:db8::1]:443"}, "[2001:db8::1]:0"},
		"IPv4 inside IPv6":           {"[::ffff:10.0.0.1]:5", []string{"::ffff:192.0.2.1"}, "192.0.2.1:0"},
	} {
		request := httptest.NewRequest(http.MethodGet, "/", nil)
		request.RemoteAddr = c.peer
		request.Header["X-Forwarded-For"] = c.headers
		var got string
		next := http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { got = r.RemoteAddr })
		proxy.Handler(trusted, next).ServeHTTP(httptest.NewRecorder(), request)
		if got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}

func TestUnbelievedForwardingRaisesABoundedWarningThatExpires(t *testing.T) {
	var log strings.Builder
	suspects := proxy.NewSuspects([]netip.Prefix{netip.MustParsePrefix("10.0.0.0/8")}, slog.New(slog.NewTextHandler(&log, nil)))
	now := time.Now()
	note := func(peer, header, value string) {
		request := httptest.NewRequest(http.MethodGet, "/", nil)
		request.RemoteAddr = peer + ":5"
		request.Header.Set(header, value)
		suspects.Note(request, now)
	}
	note("10.0.0.1", "X-Forwarded-For", "192.0.2.1")
	note("192.0.2.1", "Accept", "*/*")
	if got := suspects.Warnings(now); got != nil {
		t.Fatalf("sound requests raised %q", got)
	}

	note("10.0.0.1", "X-Real-IP", "chosen text")
	for range 3 {
		note("192.0.2.1", "X-Forwarded-For", "chosen text")
		note("192.0.2.2", "Forwarded", "chosen text")
	}
	for i := range 100 {
		note(fmt.Sprint("198.51.100.", i), "X-Real-IP", "chosen text")
	}
	got := suspects.Warnings(now)
	if len(got) != 4 || !strings.Contains(got[0], "The proxy at 10.0.0.1") || !strings.HasPrefix(got[2], "192.0.2.2 ") || !strings.Contains(got[2], "web.trusted_proxies") {
		t.Errorf("got %q", got)
	}
	if strings.Count(log.String(), "\n") != 4 || strings.Contains(fmt.Sprint(got, log.String()), "chosen") {
		t.Errorf("logged %s", log.String())
	}
	if got := suspects.Warnings(now.Add(61 * time.Minute)); got != nil {
		t.Errorf("an hour later: %q", got)
	}
}

func TestARangeOfEveryAddressIsAStandingWarning(t *testing.T) {
	var log strings.Builder
	got := proxy.NewSuspects([]netip.Prefix{netip.MustParsePrefix("::/0")}, slog.New(slog.NewTextHandler(&log, nil))).Warnings(time.Now())
	if len(got) != 1 || !strings.Contains(got[0], "covers every address") || !strings.Contains(log.String(), got[0]) {
		t.Errorf("warned of %q, and logged %s", got, log.String())
	}
}
