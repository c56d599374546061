//go:build linux

package main

import (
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

	"dlmp/cmd/bench/rig"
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
	folder           rig.Folder
	dlmp             string
	postgresURL, api string
	programs         []*rig.Program
	// cluster has no servers. Maintenance looks for orphans there, and the allocator has nothing to ask.
	cluster *httptest.Server
}

// start starts PostgreSQL, Redis and every role but the matcher.
func (s *stack) start(ctx context.Context) (err error) {
	postgres, found := pgprograms.Find()
	redis, err := exec.LookPath("redis-server")
	if !found || err != nil {
		return errors.New("this needs the programs of PostgreSQL and Redis: apt-get install postgresql redis-server")
	}
	if s.folder, err = rig.NewFolder(); err != nil {
		return err
	}
	if err := s.startPostgres(ctx, postgres); err != nil {
		return err
	}
	socket := s.folder.Path("redis")
	if err := s.launch(ctx, "redis", syscall.SIGTERM, s.folder.Command(redis, "--port", "0", "--unixsocket", socket, "--save", ""), "[Rr]eady to accept"); err != nil {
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
		os.WriteFile(s.folder.Path("server.toml"), config, 0o600), os.WriteFile(s.folder.Path("token"), []byte("unused"), 0o600))
	for _, role := range []string{"api", "allocator", "maintenance"} {
		if err == nil {
			err = s.startRole(ctx, role)
		}
	}
	return err
}

// startPostgres leaves every setting as initdb makes it, so each commit is flushed. The folder, which only its owner can enter, guards the socket.
func (s *stack) startPostgres(ctx context.Context, programs string) error {
	credential, err := pgprograms.Unprivileged(string(s.folder))
	if err != nil {
		return err
	}
	initdb := s.folder.Command(filepath.Join(programs, "initdb"), "-D", "postgres", "-U", "dlmp", "--auth=trust", "--encoding=UTF8", "--locale=C")
	server := s.folder.Command(filepath.Join(programs, "postgres"), "-D", "postgres", "-k", string(s.folder), "-c", "listen_addresses=")
	initdb.SysProcAttr.Credential, server.SysProcAttr.Credential = credential, credential
	if said, err := initdb.CombinedOutput(); err != nil {
		return fmt.Errorf("initdb: %w\n%s", err, said)
	}
	s.postgresURL = "postgres://dlmp@/postgres?sslmode=disable&port=5432&host=" + string(s.folder)
	return s.launch(ctx, "postgres", syscall.SIGQUIT, server, "ready to accept")
}

func (s *stack) startRole(ctx context.Context, role string) error {
	return s.launch(ctx, role, syscall.SIGTERM, s.folder.Command(s.dlmp, "match", role), "Matchmaking is running")
}

func (s *stack) launch(ctx context.Context, name string, quit syscall.Signal, cmd *exec.Cmd, ready string) error {
	p, err := s.folder.Launch(ctx, name, quit, cmd, ready)
	if err == nil {
		s.programs = append(s.programs, p)
	}
	return err
}

// logs gives the end of what each program has said.
func (s *stack) logs() string {
	var text strings.Builder
	for _, p := range s.programs {
		text.WriteString(p.Log())
	}
	return text.String()
}

func (s *stack) stop() {
	for _, p := range slices.Backward(s.programs) {
		p.Stop()
	}
	if s.cluster != nil {
		s.cluster.Close()
	}
	s.folder.Remove()
}
