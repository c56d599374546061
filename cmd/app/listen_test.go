package app

import (
	"log/slog"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"strings"
	"testing"
	"time"

	"dlmp/cmd/app/control"
	"dlmp/cmd/app/proxy"
)

func TestWithoutTLSOnlyLoopbackAndListedProxiesAreServed(t *testing.T) {
	var log strings.Builder
	trusted := []netip.Prefix{netip.MustParsePrefix("10.0.0.0/8")}
	w := &webListener{suspects: proxy.NewSuspects(trusted, slog.New(slog.NewTextHandler(&log, nil)))}
	handler := w.guard(trusted, control.NewLease(), http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
	for _, c := range []struct {
		peer, forwardedFor, path string
		served                   bool
	}{
		{"127.0.0.1:5", "", "/login", true},
		{"[::1]:5", "", "/login", true},
		{"[::ffff:10.0.0.1]:5", "192.0.2.9", "/login", true},
		{"192.0.2.2:5", "", "/healthz", true},
		{"192.0.2.1:5", "", "/login", false},
		{"192.0.2.1:5", "127.0.0.1", "/login", false},
		{"192.0.2.1:5", "10.0.0.1", "/healthz/../login", false},
	} {
		request, answer := httptest.NewRequest(http.MethodGet, c.path, nil), httptest.NewRecorder()
		if request.RemoteAddr = c.peer; c.forwardedFor != "" {
			request.Header.Set("X-Forwarded-For", c.forwardedFor)
		}
		handler.ServeHTTP(answer, request)
		if refused := answer.Code == http.StatusForbidden && strings.Contains(answer.Body.String(), "https address"); refused == c.served {
			t.Errorf("%+v got %d: %s", c, answer.Code, answer.Body)
		}
	}
	if got := w.suspects.Warnings(time.Now()); len(got) != 1 || !strings.HasPrefix(got[0], "192.0.2.1 was refused") || strings.Count(log.String(), "\n") != 1 {
		t.Errorf("warned of %q, and logged %s", got, log.String())
	}
}
