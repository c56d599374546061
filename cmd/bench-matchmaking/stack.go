//go:build linux

package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"dlmp/gameserver/storage/pgprograms"
)

// issuer is only a name in tokens. No site runs, since none has a part between queueing and proposal.
const issuer = "https://site.invalid"

// settings has the peer's window, which does not widen. No proposal is answered, and none expires during a run.
const settings = `
[site]
url = "` + issuer + `"
postgres_url = %q
[web]
listen = %q
[tls]
mode = "off"
[limits]
exempt = ["127.0.0.0/8"]
[log]
level = "warn"
[matchmaking]
api_url = %q
redis_url = %q
accept_timeout = "5m"
[matchmaking.playlists.duel]
window = 100
widen = 0
[matchmaking.regions.eu]
kubernetes_url = %[5]q
token_file = "token"
[matchmaking.regions.na]
kubernetes_url = %[5]q
token_file = "token"
`

// stack is the programs under test.
type stack struct {
	folder, dlmp     string
	postgresURL, api string
	programs         []program
	// cluster has no servers. Maintenance looks for orphans there, and the allocator has nothing to ask.
	cluster *httptest.Server
}

type program struct {
	name string
	cmd  *exec.Cmd
	// quit ends it and its children at once.
	quit syscall.Signal
}

// start starts PostgreSQL, Redis and every role but the matcher.
func (s *stack) start(ctx context.Context) (err error) {
	postgres, found := pgprograms.Find()
	redis, err := exec.LookPath("redis-server")
	if !found || err != nil {
		return errors.New("this needs the programs of PostgreSQL and Redis: apt-get install postgresql redis-server")
	}
	// Not /tmp, which may be in memory, where a commit would wait for no disk.
	if s.folder, err = os.MkdirTemp("/var/tmp", "dlmp-bench-"); err != nil {
		return err
	}
	if err := s.startPostgres(ctx, postgres); err != nil {
		return err
	}
	socket := filepath.Join(s.folder, "redis")
	if err := s.launch(ctx, "redis", syscall.SIGTERM, s.command(redis, "--port", "0", "--unixsocket", socket, "--save", ""), "Ready to accept", "ready to accept"); err != nil {
		return err
	}
	free, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	s.api = "http://" + free.Addr().String()
	s.cluster = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, `{"kind": "GameServerList", "items": []}`) }))
	config := fmt.Appendf(nil, settings, s.postgresURL, free.Addr(), s.api, "unix://"+socket, s.cluster.URL)
	err = errors.Join(free.Close(),
		os.WriteFile(filepath.Join(s.folder, "server.toml"), config, 0o600), os.WriteFile(filepath.Join(s.folder, "token"), []byte("unused"), 0o600))
	for _, role := range []string{"api", "allocator", "maintenance"} {
		if err == nil {
			err = s.startRole(ctx, role)
		}
	}
	return err
}

// startPostgres leaves every setting as initdb makes it, so each commit is flushed. The folder, which only its owner can enter, guards the socket.
func (s *stack) startPostgres(ctx context.Context, programs string) error {
	credential, err := pgprograms.Unprivileged(s.folder)
	if err != nil {
		return err
	}
	initdb := s.command(filepath.Join(programs, "initdb"), "-D", "postgres", "-U", "dlmp", "--auth=trust", "--encoding=UTF8", "--locale=C")
	server := s.command(filepath.Join(programs, "postgres"), "-D", "postgres", "-k", s.folder, "-c", "listen_addresses=")
	initdb.SysProcAttr.Credential, server.SysProcAttr.Credential = credential, credential
	if said, err := initdb.CombinedOutput(); err != nil {
		return fmt.Errorf("initdb: %w\n%s", err, said)
	}
	s.postgresURL = "postgres://dlmp@/postgres?sslmode=disable&port=5432&host=" + s.folder
	return s.launch(ctx, "postgres", syscall.SIGQUIT, server, "ready to accept")
}

func (s *stack) startRole(ctx context.Context, role string) error {
	return s.launch(ctx, role, syscall.SIGTERM, s.command(s.dlmp, "match", role), "Matchmaking is running")
}

// command passes on none of the user's variables, since they would change the settings.
func (s *stack) command(path string, args ...string) *exec.Cmd {
	cmd := exec.Command(path, args...) //nolint:gosec,noctx // The user names the programs, and stop ends them in order.
	cmd.Dir, cmd.Env = s.folder, []string{"PATH=/usr/bin:/bin", "LC_ALL=C", "TMPDIR=" + s.folder}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGINT}
	return cmd
}

// launch starts a program, and waits until it has said one of the things that mean that it is ready.
func (s *stack) launch(ctx context.Context, name string, quit syscall.Signal, cmd *exec.Cmd, ready ...string) error {
	log, err := os.Create(filepath.Join(s.folder, name+".log"))
	if err != nil {
		return err
	}
	defer log.Close()
	cmd.Stdout, cmd.Stderr = log, log
	if err := cmd.Start(); err != nil {
		return err
	}
	s.programs = append(s.programs, program{name, cmd, quit})
	for {
		said, _ := os.ReadFile(log.Name())
		if slices.ContainsFunc(ready, func(words string) bool { return strings.Contains(string(said), words) }) {
			return nil
		}
		if p, err := readProcess(cmd.Process.Pid); err != nil || p.ended || ctx.Err() != nil {
			return fmt.Errorf("%s did not start", name)
		}
		time.Sleep(20 * time.Millisecond)
	}
}

// logs gives the end of what each program has said.
func (s *stack) logs() string {
	var text strings.Builder
	for _, p := range s.programs {
		said, _ := os.ReadFile(filepath.Join(s.folder, p.name+".log"))
		fmt.Fprintf(&text, "\n--- %s\n%s", p.name, bytes.TrimSpace(said[max(0, len(said)-1000):]))
	}
	return text.String()
}

func (s *stack) stop() {
	for _, p := range slices.Backward(s.programs) {
		_ = p.cmd.Process.Signal(p.quit)
		overdue := time.AfterFunc(20*time.Second, func() { _ = p.cmd.Process.Kill() })
		_ = p.cmd.Wait() // It has been told to end.
		overdue.Stop()
	}
	if s.cluster != nil {
		s.cluster.Close()
	}
	_ = os.RemoveAll(s.folder)
}
