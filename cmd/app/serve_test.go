package app_test

import (
	"bytes"
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"dlmp/cmd/app"
	"dlmp/gameserver/client"
)

const password = "correct horse battery"

// testServer is `dlmp serve` on a free port.
type testServer struct {
	Dir      string
	URL      string       `json:"url"`
	PlayURL  string       `json:"play_url"`
	AdminURL string       `json:"admin_url"`
	OwnerURL string       `json:"owner_url"`
	UDP      string       `json:"udp"`
	Warnings []string     `json:"warnings"`
	HTTP     *http.Client // trusts the server's certificate

	// Stop shuts the server down as an interrupt would, and waits. The test's clean-up does so too.
	Stop func()

	t   *testing.T
	log *lockedBuffer
}

type lockedBuffer struct {
	mu  sync.Mutex
	buf bytes.Buffer
}

func (b *lockedBuffer) Write(p []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.buf.Write(p)
}

func (b *lockedBuffer) String() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.buf.String()
}

// files are contents by their paths in a server's directory.
type files map[string]string

func (f files) writeTo(t *testing.T, dir string) string {
	t.Helper()
	for name, content := range f {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(content), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

// startServer serves a new directory that holds the files. Each option is a flag or a DLMP_ variable.
func startServer(t *testing.T, content files, options ...string) *testServer {
	t.Helper()
	return serveDir(t, content.writeTo(t, t.TempDir()), options...)
}

func serveDir(t *testing.T, dir string, options ...string) *testServer {
	t.Helper()
	return runServer(t, "serve", dir, options...)
}

// runServer starts serve, game or site.
func runServer(t *testing.T, command, dir string, options ...string) *testServer {
	t.Helper()
	return runProgram(t, app.Options{}, command, dir, options...)
}

// runProgram is runServer for another build of dlmp.
func runProgram(t *testing.T, build app.Options, command, dir string, options ...string) *testServer {
	t.Helper()
	s := &testServer{Dir: dir, t: t, log: &lockedBuffer{}}
	out, printed := io.Pipe()
	process := app.Process{
		Args: []string{command, "--json", "--dir", dir}, Environ: []string{"DLMP_WEB_LISTEN=127.0.0.1:0"}, Stdout: printed, Stderr: s.log,
	}
	for _, option := range options {
		if name, _, isVariable := strings.Cut(option, "="); isVariable && strings.HasPrefix(name, "DLMP_") {
			process.Environ = append(slices.DeleteFunc(process.Environ, func(v string) bool { return strings.HasPrefix(v, name+"=") }), option)
		} else {
			process.Args = append(process.Args, option)
		}
	}
	ctx, cancel := context.WithCancel(context.Background())
	code := make(chan int, 1)
	go func() {
		defer printed.Close()
		code <- app.Run(ctx, build, process)
	}()
	s.Stop = sync.OnceFunc(func() {
		cancel()
		if exit := <-code; exit != 0 {
			t.Errorf("dlmp %s exited with %d", command, exit)
		}
	})
	t.Cleanup(func() {
		if s.Stop(); t.Failed() {
			t.Logf("the server's log:\n%s", s.log)
		}
	})
	if err := json.NewDecoder(out).Decode(s); err != nil || s.URL == "" {
		t.Fatalf("dlmp %s did not start: %v", command, err)
	}
	roots := x509.NewCertPool()
	if certificate, err := os.ReadFile(filepath.Join(dir, "data", "tls.crt")); err == nil {
		roots.AppendCertsFromPEM(certificate)
	}
	s.HTTP = &http.Client{Transport: &http.Transport{TLSClientConfig: &tls.Config{RootCAs: roots}}}
	t.Cleanup(s.HTTP.CloseIdleConnections)
	return s
}

// patience ends a wait that would otherwise hang the test. No test depends on how long it is.
func patience(t *testing.T) context.Context {
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	t.Cleanup(cancel)
	return ctx
}

// dlmp runs a command to its end.
func dlmp(t *testing.T, environ []string, args ...string) (stdout, stderr string, code int) {
	t.Helper()
	var out, errs lockedBuffer
	code = app.Run(patience(t), app.Options{}, app.Process{Args: args, Environ: environ, Stdout: &out, Stderr: &errs})
	return out.String(), errs.String(), code
}

// Console runs a console command that must succeed.
func (s *testServer) Console(words ...string) string {
	s.t.Helper()
	stdout, stderr, code := dlmp(s.t, nil, append([]string{"console", "--dir", s.Dir}, words...)...)
	if code != 0 {
		s.t.Fatalf("dlmp console %v: %s", words, stderr)
	}
	return stdout
}

// overUDP has a client dial the address, or with "" the one that the server offers.
func overUDP(address string) func(*client.Options) {
	return func(o *client.Options) { o.Transport, o.UDPAddress = client.UDP, address }
}

// Dial returns a Go client in PreAuth.
func (s *testServer) Dial(changes ...func(*client.Options)) *client.Client {
	s.t.Helper()
	options := client.Options{HTTPClient: s.HTTP, Site: strings.TrimSuffix(s.AdminURL, "/admin")}
	for _, change := range changes {
		change(&options)
	}
	c, err := client.Dial(patience(s.t), s.URL, options)
	if err != nil {
		s.t.Fatal(err)
	}
	s.t.Cleanup(c.Close)
	return c
}

// Join registers an account and returns its Go client, spawned.
func (s *testServer) Join(name string, changes ...func(*client.Options)) *client.Client {
	s.t.Helper()
	c := s.Dial(changes...)
	if err := c.Login(patience(s.t), client.Credentials{Name: name, Password: password, Register: true}); err != nil {
		s.t.Fatal(err)
	}
	if err := c.Spawn(patience(s.t)); err != nil {
		s.t.Fatal(err)
	}
	return c
}
