//go:build linux

package main

import (
	"context"
	"crypto/x509"
	"errors"
	"fmt"
	"os"
	"regexp"
	"strconv"
	"strings"
	"time"

	"dlmp/cmd/app/control"
	"dlmp/cmd/app/datadir"
	"dlmp/cmd/app/savedmaps"
	"dlmp/cmd/bench/rig"
)

// settings are the defaults with the shop, and with room for many from one address and for those who have vanished.
const settings = `
[web]
listen = "127.0.0.1:0"
[game]
max_players = %d
resources = ["%s"]
[limits]
exempt = ["127.0.0.0/8"]
[metrics]
listen = "127.0.0.1:0"
profiles = true
`

const authResource = "login"

var resources = []string{
	authResource, "chat", "voice", "scoreboard", "ranked", "arsenal", "hud", "freeroam", "deathmatch", "missions", "editor", "anticheat", "economy", "shop",
}

const (
	// emptyTimeout is how long the server may keep a session after the last bot has gone. One that vanished has 20 s to resume.
	emptyTimeout = time.Minute
	// settling lets timers run out, and the step measure each resource's Lua, which it does for one in a second.
	settling = 20 * time.Second
)

// server is the real binary, as a child process.
type server struct {
	*rig.Program
	folder  rig.Folder
	origin  string
	monitor rig.Monitor
	console *control.Client
	trust   *x509.CertPool
}

func furnish(folder rig.Folder, bots int) error {
	town, err := shortTown()
	maps := datadir.Path(string(folder), savedmaps.Folder)
	return errors.Join(err, os.MkdirAll(maps, 0o700), os.WriteFile(maps+"/freeroam.json", town, 0o600),
		os.WriteFile(folder.Path("server.toml"), fmt.Appendf(nil, settings, 2*bots, strings.Join(resources, `", "`)), 0o600))
}

func startServer(ctx context.Context, folder rig.Folder, o options) (*server, error) {
	s := &server{folder: folder, console: control.NewClient(string(folder)), trust: x509.NewCertPool()}
	err := furnish(folder, o.bots)
	if err != nil {
		return nil, err
	}
	// The heap's profile usually has a sample for each 512 KiB, which is too coarse to say what has grown by one or two MiB.
	if s.Program, s.origin, s.monitor, err = folder.Serve(ctx, o.dlmp, "GODEBUG=memprofilerate=16384"); err != nil {
		return nil, err
	}
	certificate, err := os.ReadFile(datadir.Path(string(folder), "tls.crt"))
	if err != nil {
		s.Stop()
		return nil, err
	}
	s.trust.AppendCertsFromPEM(certificate)
	return s, nil
}

// liveHeap is in the heap's profile. The metric would count what has been allocated since the collection too.
var liveHeap = regexp.MustCompile(`\n# HeapAlloc = (\d+)\n`)

func (s *server) sample(ctx context.Context) (sample, error) {
	profile, err := s.monitor.Collect(ctx)
	if err != nil {
		return nil, fmt.Errorf("%w%s", err, s.Log())
	}
	m, err := s.monitor.Scrape(ctx, goroutines, openFiles, resident, players)
	if err != nil {
		return nil, err
	}
	found := liveHeap.FindSubmatch(profile)
	if found == nil {
		return nil, errors.New("the heap's profile does not say how large the heap is")
	}
	m[heap], err = strconv.ParseFloat(string(found[1]), 64)
	return m, err
}

// rest waits until the server is empty and calm, and samples it. It saves its profiles as NAME.heap and NAME.goroutine.
func (s *server) rest(ctx context.Context, name string) (sample, error) {
	for deadline := time.Now().Add(emptyTimeout); ; {
		m, err := s.monitor.Scrape(ctx, players, preAuth, voices)
		if err != nil {
			return nil, err
		}
		if m[players]+m[preAuth]+m[voices] == 0 {
			break
		}
		if time.Now().After(deadline) {
			return nil, fmt.Errorf("%v after the last bot left, the server has %.0f players, %.0f in PreAuth and %.0f voices", emptyTimeout, m[players], m[preAuth], m[voices])
		}
		if err := rig.Sleep(ctx, time.Second); err != nil {
			return nil, err
		}
	}
	if err := rig.Sleep(ctx, settling); err != nil {
		return nil, err
	}
	m, err := s.sample(ctx)
	return m, errors.Join(err, s.saveProfile(ctx, name, "heap"), s.saveProfile(ctx, name, "goroutine"))
}

func (s *server) saveProfile(ctx context.Context, name, kind string) error {
	profile, err := s.monitor.Fetch(ctx, "/debug/pprof/"+kind+"?debug=1")
	if err != nil {
		return err
	}
	return os.WriteFile(s.folder.Path(name+"."+kind), profile, 0o600)
}

var errorLine = regexp.MustCompile(`level=ERROR .*`)

func (s *server) loggedErrors() ([]string, error) {
	log, err := os.ReadFile(s.folder.Path(s.Name + ".log"))
	return errorLine.FindAllString(string(log), -1), err
}
