// Package redistest gives each test a real Redis of its own, started from the installed binary.
//
// The server listens only on a private socket and saves nothing by itself. It is stopped and deleted when its test ends,
// or when the test binary does, however that ends. Of ours it imports cache and testtool, and only tests import it.
package redistest

import (
	"context"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"

	"dlmp/authsite/matchmaking/cache"
	"dlmp/gameserver/testtool"
)

// keeper runs in the server's folder. A line of input makes it kill the server. So does the end of its input,
// which comes when the test binary dies, and then it deletes the folder too.
const keeper = `
trap '' HUP INT TERM PIPE
"$1" --port 0 --unixsocket "$2/socket" --save '' --appendonly no --dir "$2" </dev/null >log 2>&1 &
server=$!
read -r _ || orphaned=1
kill -9 $server; wait $server
[ -z "$orphaned" ] || { cd / && rm -rf "$2"; }
`

// Server is one test's Redis. Its methods end the test on an error, so only the test's goroutine may call them.
type Server struct {
	// URL is for [cache.Open]. It stays the same across [Server.Stop] and [Server.Start].
	URL string

	t              testing.TB
	binary, folder string
	keeper         *exec.Cmd // nil while it is stopped
	lifeline       io.Writer
}

// New starts a server. Without Redis the test is skipped, or fails if CI=true.
func New(t testing.TB) *Server {
	t.Helper()
	binary, err := exec.LookPath("redis-server")
	if err != nil {
		testtool.Missing(t, "this test needs Redis, 7 or later, on Linux or macOS: apt-get install redis-server, or put redis-server on PATH")
	}
	s := &Server{t: t, binary: binary}
	s.folder, err = os.MkdirTemp("/tmp", "dlmp-redistest-") //nolint:usetesting // A test's own folder may be too long for a socket's path.
	s.must(err)
	s.URL = "unix://" + s.socket()
	t.Cleanup(func() {
		s.Stop()
		s.must(os.RemoveAll(s.folder))
	})
	s.Start()
	return s
}

// Start brings a stopped server back, and waits until it listens. It is empty, unless the test has had it SAVE.
func (s *Server) Start() {
	s.t.Helper()
	if s.keeper != nil {
		return
	}
	cmd := exec.Command("/bin/sh", "-c", keeper, "keeper", s.binary, s.folder) //nolint:gosec,noctx // The script is ours, and Stop ends it.
	cmd.Dir = s.folder
	var err error
	s.lifeline, err = cmd.StdinPipe()
	s.must(err)
	s.must(cmd.Start())
	s.keeper = cmd
	for giveUp := time.Now().Add(time.Minute); time.Now().Before(giveUp); time.Sleep(2 * time.Millisecond) {
		if conn, err := new(net.Dialer).DialContext(context.Background(), "unix", s.socket()); err == nil {
			_ = conn.Close()
			return
		}
	}
	log, _ := os.ReadFile(filepath.Join(s.folder, "log"))
	s.t.Fatalf("Redis did not start:\n%s", log)
}

// Stop kills the server, as a crash would.
func (s *Server) Stop() {
	s.t.Helper()
	if s.keeper != nil {
		_, _ = io.WriteString(s.lifeline, "\n")
		_ = s.keeper.Wait() // It is gone, whatever it says.
		s.keeper = nil
	}
}

// Flush empties the server.
func (s *Server) Flush() {
	s.t.Helper()
	s.Do("FLUSHALL")
}

// Cache returns a new client, which is closed when the test ends.
func (s *Server) Cache() *cache.Cache {
	s.t.Helper()
	c, err := cache.Open(s.URL)
	s.must(err)
	s.t.Cleanup(func() { _ = c.Close() })
	return c
}

// Lapse stands in for waiting out [cache.PresenceLifetime] with the roles in touch:
// afterwards Redis counts as whole, and everybody as absent until they are present again.
func (s *Server) Lapse() {
	s.t.Helper()
	_, err := s.Cache().Absent(context.Background(), []string{"anybody"}) // A first contact would start the wait anew.
	s.must(err)
	s.Do("EVAL", `for _, key in ipairs(redis.call('KEYS', ARGV[1])) do redis.call('DEL', key) end return 0`, 0, "dlmp:presence:*")
}

// Do runs a command, and returns its reply.
func (s *Server) Do(command ...any) any {
	s.t.Helper()
	client := redis.NewClient(&redis.Options{Network: "unix", Addr: s.socket(), ReadTimeout: time.Minute})
	defer func() { _ = client.Close() }()
	reply, err := client.Do(context.Background(), command...).Result()
	s.must(err)
	return reply
}

func (s *Server) socket() string { return filepath.Join(s.folder, "socket") }

func (s *Server) must(err error) {
	s.t.Helper()
	if err != nil {
		s.t.Fatalf("Redis: %v", err)
	}
}
