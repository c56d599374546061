package app_test

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"

	"dlmp/authsite/sitetest"
	"dlmp/cmd/app"
	"dlmp/gameserver/client/bots"
	"dlmp/gameserver/storage/pgtest"
	"dlmp/web/browsertest"
)

// asProgram makes the test binary be dlmp, for a test that needs a process to kill.
const asProgram = "TEST_BINARY_IS_DLMP"

func TestMain(m *testing.M) {
	if os.Getenv(asProgram) != "" {
		if os.Getenv("AGONES_SDK_HTTP_PORT") == "" { // A match server ends with its cluster.
			go func() {
				// The test holds the other end, so this process cannot outlive it.
				_, _ = io.Copy(io.Discard, os.Stdin)
				os.Exit(1)
			}()
		}
		ctx, _ := signal.NotifyContext(context.Background(), syscall.SIGTERM)
		os.Exit(app.Run(ctx, app.Options{}, app.Process{Args: os.Args[1:], Environ: os.Environ(), Stdout: os.Stdout, Stderr: os.Stderr}))
	}
	defer browsertest.Reuse()()
	m.Run()
}

// child is a server in a process of its own, whose Stop is SIGKILL.
type child struct {
	*testServer
	process *exec.Cmd
}

// spawn is runServer in a process of its own.
func spawn(t *testing.T, command, dir string, environ ...string) child {
	t.Helper()
	c, err := launch(t, []string{must(os.Executable()), command}, dir, environ...)
	if err != nil {
		t.Fatal(err)
	}
	return c
}

// launch runs a command line that ends in serve, game or site. If that does not start, the error is what it said.
func launch(t *testing.T, line []string, dir string, environ ...string) (child, error) {
	s := &testServer{Dir: dir, t: t, log: &lockedBuffer{}}
	process := exec.Command(line[0], append(line[1:], "--json", "--dir", dir)...)
	process.Env, process.Stderr = append([]string{asProgram + "=1"}, environ...), s.log
	out, lifeline := must(process.StdoutPipe()), must(process.StdinPipe())
	must(0, process.Start())
	s.Stop = sync.OnceFunc(func() {
		_ = process.Process.Kill()
		_ = process.Wait()
		_ = lifeline.Close()
	})
	t.Cleanup(func() {
		if s.Stop(); t.Failed() || strings.Contains(s.Log(), "DATA RACE") {
			t.Errorf("the log of dlmp %s:\n%s", line[len(line)-1], s.log)
		}
	})
	if err := json.NewDecoder(out).Decode(s); err != nil || s.URL == "" {
		return child{}, errors.Join(process.Wait(), errors.New(s.Log()))
	}
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM(must(os.ReadFile(filepath.Join(dir, "data", "tls.crt"))))
	s.HTTP = &http.Client{Transport: &http.Transport{TLSClientConfig: &tls.Config{RootCAs: roots}}}
	t.Cleanup(s.HTTP.CloseIdleConnections)
	return child{s, process}, nil
}

func TestTheSiteIsKilledUnder50BotsAndABanMadeMeanwhileTakesEffectOnItsReturn(t *testing.T) {
	for backend, setting := range map[string]func(*testing.T) string{
		"SQLite":     func(*testing.T) string { return "" },
		"PostgreSQL": func(t *testing.T) string { return fmt.Sprintf("[site]\npostgres_url = %q\n", pgtest.URL(t)) },
	} {
		t.Run(backend, func(t *testing.T) {
			port := freePort(t)
			dir := files{"server.toml": fmt.Sprintf(
				"[web]\nlisten = '127.0.0.1:%s'\npublic_url = 'https://localhost:%[1]s'\n[limits]\nexempt = ['127.0.0.0/8']\n%s", port, setting(t)),
			}.writeTo(t, t.TempDir())
			killTheSiteUnderBots(t, dir)
		})
	}
}

func killTheSiteUnderBots(t *testing.T, dir string) {
	site := spawn(t, "site", dir)
	game := site.startGame("North")
	ada, bo := game.Join("Ada"), game.Join("Bo")
	online := func() (players []struct {
		Name, Account string
		Spawned       bool
	}) {
		must(0, json.Unmarshal([]byte(game.Console("--json", "players")), &players))
		return players
	}
	cheat := online()[1].Account

	ctx, interrupt := context.WithCancel(t.Context())
	var (
		playing sync.WaitGroup
		printed lockedBuffer
	)
	playing.Go(func() {
		app.Run(ctx, app.Options{}, app.Process{Args: []string{"bots", "--json", "--dir", game.Dir, "--count", "50", "--duration", "1h"}, Stdout: &printed, Stderr: io.Discard})
	})
	defer playing.Wait()
	defer interrupt()
	poll(t, "the bots", func() bool { return strings.Count(game.Console("--json", "players"), `"spawned":true`) == 52 })

	site.Stop()
	poll(t, "the link to drop", func() bool { return strings.Contains(game.Log(), "the link to the site is down") })

	// On another port, the owner can reach the site and the game server cannot.
	port := freePort(t)
	aside, at := spawn(t, "site", dir, "DLMP_WEB_LISTEN=127.0.0.1:"+port), "https://localhost:"+port
	aside.HTTP.Jar = must(cookiejar.New(nil))
	post := func(path string, form url.Values) string {
		response := must(aside.HTTP.PostForm(at+path, form))
		defer response.Body.Close()
		page := string(must(io.ReadAll(response.Body)))
		if response.StatusCode != http.StatusOK {
			t.Fatalf("%s: %s\n%s", path, response.Status, page)
		}
		return page
	}
	post("/setup", url.Values{"token": {must(url.Parse(aside.OwnerURL)).Query().Get("token")}, "name": {"Owner"}, "password": {password}})
	csrf := sitetest.HiddenFields(post("/login", url.Values{"name": {"Owner"}, "password": {password}, "next": {"/logout"}})).Get("csrf")
	post("/admin/players/ban", url.Values{"csrf": {csrf}, "account": {cheat}, "reason": {"aimbot"}, "duration": {"permanent"}})
	aside.Stop()
	_ = bo.Chat("still here")
	awaitLine(t, ada, "still here")

	spawn(t, "site", dir)
	select {
	case <-bo.Done():
		wantDisconnect(t, bo.Err(), "banned", "aimbot")
	case <-patience(t).Done():
		t.Fatal("the ban did not take effect")
	}
	game.Join("Cy")
	if got := len(online()); got != 52 || ada.Err() != nil {
		t.Errorf("%d players are online; Ada: %v", got, ada.Err())
	}

	interrupt()
	playing.Wait()
	var report bots.Report
	if err := json.Unmarshal([]byte(printed.String()), &report); err != nil || report.Spawned != 50 || report.Dropped != 0 {
		t.Errorf("the bots reported %s", printed.String())
	}
}
