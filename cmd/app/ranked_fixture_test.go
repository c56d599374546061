package app_test

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"log/slog"
	"maps"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"

	"dlmp/authsite/matchmaking"
	"dlmp/authsite/matchmaking/api/apiclient"
	"dlmp/authsite/matchmaking/localcluster"
	"dlmp/authsite/matchmaking/redistest"
	"dlmp/cmd/app"
	"dlmp/cmd/app/config"
	"dlmp/gameserver/storage/pgtest"
)

// rankedSetup chooses what [startRanked] starts.
type rankedSetup struct {
	// TLS puts the site, the API and every match server on generated certificates. Without it all are plain HTTP.
	TLS bool
	// Config is the server.toml of the site, the roles and the match servers. Files are in their directories too.
	Config string
	Files  files
	// Apart starts no role, and runs the local cluster in the test, where it outlives any. Without it, dlmp match all --local runs.
	Apart bool
}

// ranked is PostgreSQL, Redis, a site with its lobby server, and roles as processes of their own.
type ranked struct {
	Site *testServer
	// API is the origin of matchmaking.api_url, and Dir the directory of the roles and the match servers.
	API, Dir    string
	PostgresURL string
	Redis       *redistest.Server
	Store       *matchmaking.Store
	// HTTP trusts the site, the API and the match servers.
	HTTP *http.Client
	// All is nil with Apart, and Cluster without it. The cluster's fleets are named as the regions are.
	All     *role
	Cluster *localcluster.Cluster

	t       *testing.T
	environ []string
}

func startRanked(t *testing.T, setup rankedSetup) *ranked {
	t.Helper()
	r := &ranked{t: t, PostgresURL: pgtest.URL(t), Redis: redistest.New(t)}
	content := files{"server.toml": setup.Config}
	maps.Copy(content, setup.Files)
	port, mode := freePort(t), "off"
	if r.API = "http://localhost:" + port; setup.TLS {
		r.API, mode = "https://localhost:"+port, "generated"
	}
	shared := []string{"DLMP_TLS_MODE=" + mode, "DLMP_SITE_POSTGRES_URL=" + r.PostgresURL, "DLMP_MATCHMAKING_API_URL=" + r.API, "DLMP_LIMITS_EXEMPT=127.0.0.0/8"}
	r.Site, r.Dir = startServer(t, content, shared...), content.writeTo(t, t.TempDir())
	r.environ = append(slices.Clip(shared), asProgram+"=1", "TMPDIR="+t.TempDir(), "DLMP_SITE_URL="+r.Site.URL, "DLMP_MATCHMAKING_REDIS_URL="+r.Redis.URL,
		"DLMP_WEB_LISTEN=127.0.0.1:"+port, "DLMP_METRICS_LISTEN=127.0.0.1:0")
	cfg := must(config.Load(r.Dir, r.environ))
	r.Store = must(matchmaking.Open(t.Context(), r.PostgresURL, app.MatchRules(cfg)))
	t.Cleanup(r.Store.Close)

	if setup.Apart {
		r.runCluster(cfg.RegionIDs())
	} else {
		r.All = r.Start("all", "--local")
	}
	roots := x509.NewCertPool()
	for _, file := range []string{filepath.Join(r.Site.Dir, "data", "tls.crt"), filepath.Join(r.Dir, "data", "match", "tls.crt")} {
		if setup.TLS {
			roots.AppendCertsFromPEM(must(os.ReadFile(file)))
		}
	}
	r.HTTP = &http.Client{Transport: &http.Transport{TLSClientConfig: &tls.Config{RootCAs: roots}}}
	t.Cleanup(r.HTTP.CloseIdleConnections)
	return r
}

func (r *ranked) runCluster(regions []string) {
	var log lockedBuffer
	r.Cluster = must(localcluster.New(localcluster.Options{
		Dir: r.t.TempDir(), Fleets: regions, Buffer: 1, Launch: must(app.LocalLauncher(r.Dir, r.environ)), Log: slog.New(slog.NewTextHandler(&log, nil)),
	}))
	ctx, stop := context.WithCancel(context.Background())
	stopped := make(chan error, 1)
	go func() { stopped <- r.Cluster.Run(ctx) }()
	r.t.Cleanup(func() {
		stop()
		<-stopped
		r.showIfFailed("the cluster", log.String())
	})
	for _, id := range regions {
		at, prefix := r.Cluster.Kube(id), "DLMP_MATCHMAKING_REGIONS_"+strings.ToUpper(strings.ReplaceAll(id, "-", "_"))
		r.environ = append(r.environ, prefix+"_KUBERNETES_URL="+at.URL, prefix+"_NAMESPACE="+at.Namespace, prefix+"_FLEET="+at.Fleet, prefix+"_TOKEN_FILE="+at.TokenFile)
	}
}

func (r *ranked) showIfFailed(name, log string) {
	if r.t.Failed() || strings.Contains(log, "DATA RACE") {
		r.t.Errorf("the log of %s:\n%s", name, log)
	}
}

// role is a process of dlmp match.
type role struct {
	Roles    []string `json:"roles"`
	Listen   string   `json:"listen"`
	Metrics  string   `json:"metrics_url"`
	Warnings []string `json:"warnings"`
	Error    string   `json:"error"`

	t       *testing.T
	process *exec.Cmd
	wait    func() error
	log     lockedBuffer
}

// Start returns once the role runs. Each option is a flag or a DLMP_ variable. An API takes the port of [ranked.API] unless it is given another.
func (r *ranked) Start(name string, options ...string) *role {
	r.t.Helper()
	p := &role{t: r.t, process: exec.Command(must(os.Executable()), "match", name, "--json", "--dir", r.Dir)}
	p.process.Env, p.process.Stderr, p.wait = slices.Clone(r.environ), &p.log, sync.OnceValue(p.process.Wait)
	for _, option := range options {
		if strings.HasPrefix(option, "-") {
			p.process.Args = append(p.process.Args, option)
		} else {
			p.process.Env = append(p.process.Env, option)
		}
	}
	out := must(p.process.StdoutPipe())
	must(p.process.StdinPipe()) // its lifeline
	must(0, p.process.Start())
	r.t.Cleanup(func() {
		_ = p.process.Process.Signal(syscall.SIGCONT)
		_ = p.process.Process.Signal(syscall.SIGTERM)
		_ = p.wait()
		r.showIfFailed("dlmp match "+name, p.Log())
	})
	if err := json.NewDecoder(out).Decode(p); err != nil || p.Error != "" {
		r.t.Fatalf("dlmp match %s did not start: %v %s", name, err, p.Error)
	}
	return p
}

func (p *role) Log() string { return p.log.String() }

// Kill is SIGKILL, and waits.
func (p *role) Kill() {
	_ = p.process.Process.Kill()
	_ = p.wait()
}

// Stop is SIGTERM, and waits for a clean exit.
func (p *role) Stop() {
	p.t.Helper()
	_ = p.process.Process.Signal(syscall.SIGTERM)
	if err := p.wait(); err != nil {
		p.t.Errorf("dlmp match %v: %v", p.Roles, err)
	}
}

// Player registers an account, and returns its client of the API, which must be running.
func (r *ranked) Player(name string) *apiclient.Client {
	r.t.Helper()
	c := &apiclient.Client{Origin: r.API, HTTP: r.HTTP}
	if err := c.Register(patience(r.t), r.Site.URL, name, password); err != nil {
		r.t.Fatal(err)
	}
	return c
}
