package agones_test

import (
	"context"
	"crypto/ed25519"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"
	"testing/fstest"
	"time"

	"go.uber.org/goleak"

	"dlmp/authsite/link"
	"dlmp/authsite/matchmaking/localcluster"
	"dlmp/authsite/matchmaking/localcluster/clustertest"
	"dlmp/authsite/token"
	"dlmp/gameserver"
	"dlmp/gameserver/agones"
	"dlmp/gameserver/agones/agonestest"
	"dlmp/gameserver/facade"
	"dlmp/gameserver/script"
	"dlmp/gameserver/script/resource"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

var brisk = agones.Pace{
	Health: 20 * time.Millisecond, Heartbeat: 10 * time.Millisecond, FirstRetry: 2 * time.Millisecond, LastRetry: 20 * time.Millisecond,
	Sidecar: time.Minute, Drain: time.Minute,
}

// pod is one match server with a real game and no sockets, under the local cluster's sidecar.
type pod struct {
	t       *testing.T
	api     *agonestest.API
	cluster *clustertest.Cluster
	options agones.Options
	// intercept stands between the server and its sidecar.
	intercept func(w http.ResponseWriter, r *http.Request, sidecar http.Handler)

	terminate context.CancelFunc
	exited    chan error
	shutdowns atomic.Int32
}

// newPod takes the Lua of the mode.
func newPod(t *testing.T, mode string) *pod {
	t.Parallel()
	p := &pod{t: t, api: agonestest.Start(t, "mode"), exited: make(chan error, 1)}
	p.intercept = func(w http.ResponseWriter, r *http.Request, sidecar http.Handler) { sidecar.ServeHTTP(w, r) }
	_, key, _ := ed25519.GenerateKey(nil)
	transport, log := &http.Transport{}, slog.New(slog.NewTextHandler(t.Output(), nil))
	t.Cleanup(transport.CloseIdleConnections)
	site := agones.NewSite(agonestest.Issuer, p.api.URL, &http.Client{Transport: transport}, key)
	catalog := &resource.Catalog{Dir: t.TempDir(), Bundled: fstest.MapFS{
		"mode/resource.toml": {Data: []byte(`scripts = ["server.lua"]`)}, "mode/server.lua": {Data: []byte(mode)},
	}}
	p.options = agones.Options{Site: site, Log: log, BindTimeout: time.Minute, Pace: brisk}
	p.options.Host = func(_ context.Context, m token.Manifest, g agones.GameServer) (agones.Game, link.Route, error) {
		return gameserver.New(gameserver.Options{Key: key, StepRate: 100, Resources: []string{m.Mode}, Rules: gameserver.Rules{
			ViewDistance: 1, Log: log, Scripts: script.Options{Catalog: catalog},
			Match: &gameserver.MatchRules{MatchTerms: facade.MatchTerms{Manifest: m, AbsenceLimit: time.Minute}, Site: site},
		}}), link.Route{Relay: g.Meta.Name}, nil
	}
	return p
}

// start launches the server once before has run. Its replacements do nothing.
func (p *pod) start(before ...func()) {
	var first sync.Once
	terminated, terminate := context.WithCancel(context.Background())
	prepared := make(chan struct{})
	p.terminate = terminate
	p.cluster = clustertest.Start(p.t, localcluster.Options{Buffer: 1, MaxServers: 1, Grace: time.Minute, Launch: func(ctx context.Context, at localcluster.Pod) error {
		ran := false
		first.Do(func() {
			<-prepared
			ran = true
			p.exited <- p.live(terminated, at.SidecarPort)
		})
		if !ran {
			<-ctx.Done()
		}
		return nil
	}})
	p.t.Cleanup(func() {
		p.api.Change(func(s *agonestest.State) { clear(s.Faults) })
		terminate()
	})
	for _, step := range before {
		step()
	}
	close(prepared)
}

// live never hears the cluster's SIGTERM, so a deletion must be seen on the GameServer.
func (p *pod) live(ctx context.Context, sidecarPort int) (err error) {
	transport := &http.Transport{}
	defer transport.CloseIdleConnections()
	sidecar := httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: "127.0.0.1:" + strconv.Itoa(sidecarPort)})
	sidecar.Transport, sidecar.ErrorLog = transport, slog.NewLogLogger(slog.DiscardHandler, slog.LevelInfo)
	front := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/shutdown" {
			p.shutdowns.Add(1)
		}
		p.intercept(w, r, sidecar)
	}))
	defer front.Close()
	at, _ := url.Parse(front.URL)
	if p.options.Sidecar, err = agones.NewSidecar(at.Port()); err != nil {
		return err
	}
	return agones.Run(ctx, p.options)
}

// allocate returns the server's name and its published key.
func (p *pod) allocate() (name, key string) {
	p.t.Helper()
	name = p.cluster.UntilExactly(1, localcluster.Ready)[0].Name
	server, err := p.cluster.Client(clustertest.Fleet).Allocate(p.t.Context(), agonestest.Match, false)
	if err != nil {
		p.t.Fatal(err)
	}
	return name, server.Key
}

func (p *pod) fail(call link.MatchCall, status int, code string) {
	p.api.Change(func(s *agonestest.State) { s.Faults[call] = agonestest.Fault{Status: status, Code: code} })
}

func (p *pod) mend(call link.MatchCall) {
	p.api.Change(func(s *agonestest.State) { delete(s.Faults, call) })
}

// awaitMore returns once a call has been made three more times.
func (p *pod) awaitMore(call link.MatchCall) {
	p.t.Helper()
	goal := p.calls(call) + 3
	p.api.Until("repeats of "+string(call), func(s agonestest.State) bool { return s.Calls[call] >= goal })
}

func (p *pod) calls(call link.MatchCall) (count int) {
	p.api.Change(func(s *agonestest.State) { count = s.Calls[call] })
	return count
}

func (p *pod) exit() error {
	p.t.Helper()
	select {
	case err := <-p.exited:
		return err
	case <-time.After(time.Minute):
		p.t.Fatal("the server did not end itself")
		return nil
	}
}

func (p *pod) wantShutdown() {
	p.t.Helper()
	if err := p.exit(); err != nil || p.shutdowns.Load() == 0 {
		p.t.Errorf("the server ended with %v, after %d calls of /shutdown", err, p.shutdowns.Load())
	}
}
