package kube_test

import (
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"dlmp/authsite/matchmaking/allocator/kube"
)

func file(t *testing.T, text string) string {
	path := filepath.Join(t.TempDir(), "file")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func config(t *testing.T, url string) kube.Config {
	return kube.Config{URL: url, Namespace: "games", Fleet: "arena", TokenFile: file(t, "first\r\n"), Timeout: time.Minute}
}

func open(t *testing.T, c kube.Config) *kube.Client {
	t.Helper()
	client, err := kube.New(c)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(client.Close)
	return client
}

func serve(t *testing.T, handler http.HandlerFunc) kube.Config {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return config(t, server.URL)
}

func answer(status int, body string, header ...string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		if header != nil {
			w.Header().Set(header[0], header[1])
		}
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
	}
}

// verdict says what a caller may conclude from an error.
func verdict(err error) string {
	switch failed, ok := errors.AsType[*kube.Error](err); {
	case !ok:
		return fmt.Sprint(err)
	case failed.Final:
		return "final: " + err.Error()
	case failed.InDoubt:
		return "in doubt: " + err.Error()
	default:
		return fmt.Sprintf("again after %v: %v", failed.RetryAfter, err)
	}
}

func TestEachReplySaysWhetherToRetryAndWhetherAServerMayBeTaken(t *testing.T) {
	for want, handler := range map[string]http.HandlerFunc{
		"<nil>":                    answer(201, `{"new":1,"status":{"state":"Allocated","gameServerName":"arena-1"}}`),
		kube.ErrNoCapacity.Error(): answer(201, `{"status":{"state":"UnAllocated"}}`),
		kube.ErrContention.Error(): answer(201, `{"status":{"state":"Contention"}}`),

		"final: Kubernetes answered 401: who":             answer(401, `{"message":"who"}`),
		"final: Kubernetes answered 403: no right":        answer(403, `{"message":"no\nright"}`),
		"final: Kubernetes answered 422: bad label":       answer(422, `{"message":"bad label"}`),
		"again after 0s: Kubernetes answered 503: down":   answer(503, "down\n"),
		"again after 0s: Kubernetes answered 404: ?":      answer(404, "\xff"),
		"again after 2s: Kubernetes answered 429":         answer(429, "", "Retry-After", "2"),
		"again after 0s: Kubernetes answered 307":         answer(307, "", "Location", "/elsewhere"),
		"in doubt: Kubernetes answered 500: xxx":          answer(500, strings.Repeat("x", 1<<20)),
		"in doubt: Kubernetes answered 504":               answer(504, "{}"),
		`in doubt: Kubernetes: its allocation has the st`: answer(201, `{"status":{"state":"Allocated","gameServerName":"../x"}}`),
		`in doubt: Kubernetes: its allocation has`:        answer(201, `{}`),
		"in doubt: Kubernetes: EOF":                       func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) },

		"in doubt: Kubernetes: its reply is unreadable: invalid":        answer(201, "<html>"),
		"in doubt: Kubernetes: its reply is unreadable: unexpected EOF": answer(201, "{", "Content-Length", "9"),
		"in doubt: Kubernetes: its reply is unreadable: it is over 8":   answer(201, strings.Repeat(" ", 9<<20)),
	} {
		var requests atomic.Int32
		_, err := open(t, serve(t, func(w http.ResponseWriter, r *http.Request) {
			requests.Add(1)
			_, _ = io.Copy(io.Discard, r.Body)
			handler(w, r)
		})).Allocate(t.Context(), "m1", true)
		if got := verdict(err); !strings.HasPrefix(got, want) || len(got) > 500 || requests.Load() != 1 {
			t.Errorf("after %d requests got %.600q, want %q", requests.Load(), got, want)
		}
	}
}

func TestAReplyThatNeverEndsTimesOutInDoubt(t *testing.T) {
	var reached atomic.Bool
	c := serve(t, func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		reached.Store(true)
		w.WriteHeader(http.StatusCreated)
		_ = http.NewResponseController(w).Flush()
		<-r.Context().Done()
	})
	for c.Timeout = 50 * time.Millisecond; ; c.Timeout *= 2 { // until the machine is quick enough to send it
		_, err := open(t, c).Allocate(t.Context(), "m1", true)
		if got := verdict(err); reached.Load() {
			if !strings.HasPrefix(got, "in doubt") || !strings.Contains(got, "deadline") {
				t.Error(got)
			}
			return
		}
	}
}

func TestTheTokenIsReadForEachRequestAndGoesOnlyToATrustedCluster(t *testing.T) {
	var seen atomic.Value
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		seen.Store(r.Header.Get("Authorization"))
		answer(201, `{"status":{"state":"UnAllocated"}}`)(w, r)
	}))
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.StartTLS()
	defer server.Close()
	expect := func(client *kube.Client, want, token string) {
		t.Helper()
		seen.Store("")
		if _, err := client.Allocate(t.Context(), "m1", false); !strings.HasPrefix(verdict(err), want) || seen.Load() != token {
			t.Errorf("got %s with %q, want %s with %q", verdict(err), seen.Load(), want, token)
		}
	}
	c, served := config(t, server.URL), kube.ErrNoCapacity.Error()
	expect(open(t, c), "again after 0s: Kubernetes: tls", "")

	c.CAFile = file(t, string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})))
	client := open(t, c)
	expect(client, served, "Bearer first")
	_ = os.Remove(c.TokenFile)
	expect(client, "again after 0s: Kubernetes: the cluster's token file", "")
	_ = os.WriteFile(c.TokenFile, []byte("second"), 0o600)
	expect(client, served, "Bearer second")

	host, port, _ := net.SplitHostPort(server.Listener.Addr().String())
	t.Setenv("KUBERNETES_SERVICE_HOST", host)
	t.Setenv("KUBERNETES_SERVICE_PORT", port)
	c.URL = kube.InCluster
	expect(open(t, c), served, "Bearer second")
	c.URL = ""
	if _, err := kube.New(c); err == nil {
		t.Error("a Pod's cluster was used unasked")
	}
}

func TestABadConfigurationIsNamedWithoutItsSecrets(t *testing.T) {
	t.Setenv("KUBERNETES_SERVICE_HOST", "")
	for want, spoil := range map[string]func(*kube.Config){
		"loopback alone":     func(c *kube.Config) { c.URL = "http://cluster.invalid" },
		"URL must be like":   func(c *kube.Config) { c.URL = "https://me:secret@127.0.0.1" },
		"URL must be":        func(c *kube.Config) { c.URL += "?token=secret" },
		"needs a Pod":        func(c *kube.Config) { c.URL = kube.InCluster },
		"namespace":          func(c *kube.Config) { c.Namespace = "a/b" },
		"name of a fleet":    func(c *kube.Config) { c.Fleet = "a,b" },
		"needs a token file": func(c *kube.Config) { c.TokenFile = "" },
		"token file: open":   func(c *kube.Config) { c.TokenFile += "-missing" },
		"one token":          func(c *kube.Config) { c.TokenFile = file(t, "secret\nsecret") },
		"CA file: open":      func(c *kube.Config) { c.CAFile = c.TokenFile + "-missing" },
		"no PEM":             func(c *kube.Config) { c.CAFile = file(t, "secret") },
	} {
		c := config(t, "https://127.0.0.1")
		spoil(&c)
		if _, err := kube.New(c); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "secret") {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestAListIsReadPageByPageAndHoldsOnlyWhatWasAskedFor(t *testing.T) {
	item := func(name, fleet, match, more string) string {
		return fmt.Sprintf(`{"metadata":{"name":%q,"labels":{"agones.dev/fleet":%q,"dlmp/match":%q}%s},"status":{"state":"Allocated"}}`, name, fleet, match, more)
	}
	pages := map[string]string{
		"":    `{"metadata":{"continue":"a+b"},"items":[` + item("a", "arena", "m1", `,"annotations":{"agones.dev/sdk-dlmp-key":"k"}`) + "," + item("b", "other", "m1", "") + "]}",
		"a+b": `{"items":[` + item("c", "arena", "m2", `,"deletionTimestamp":"2026-01-01T00:00:00Z"`) + "," + item("d", "arena", "", "") + "]}",
	}
	client := open(t, serve(t, func(w http.ResponseWriter, r *http.Request) { answer(200, pages[r.FormValue("continue")])(w, r) }))
	if got := fmt.Sprint(client.List(t.Context())); got != "[{a m1 k Allocated false} {c m2  Allocated true}] <nil>" {
		t.Error(got)
	}
	if got := fmt.Sprint(client.Find(t.Context(), "m1")); got != "[{a m1 k Allocated false}] <nil>" {
		t.Error(got)
	}
	if _, err := open(t, serve(t, answer(200, pages[""]))).List(t.Context()); !strings.Contains(verdict(err), "over 100 pages") {
		t.Errorf("an endless list gave %v", err)
	}
}

func TestNoNameWidensADeletionOrASearch(t *testing.T) {
	client := open(t, serve(t, func(_ http.ResponseWriter, r *http.Request) { t.Errorf("%s was sent", r.URL) }))
	for _, name := range []string{"", "..", "a/b", "a?b", "a,b"} {
		_, err := client.Find(t.Context(), name)
		for _, err := range []error{err, client.Delete(t.Context(), name)} {
			if !strings.HasPrefix(verdict(err), "final") {
				t.Errorf("%q gave %v", name, err)
			}
		}
	}
}
