package app_test

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"dlmp/cmd/app"
	"dlmp/cmd/app/control"
	"dlmp/gameserver/client"
)

func (s *testServer) Log() string { return s.log.String() }

func (s *testServer) fetch(path string) (*http.Response, string) {
	response := must(s.HTTP.Get(s.URL + path))
	defer response.Body.Close()
	return response, string(must(io.ReadAll(response.Body)))
}

func (s *testServer) get(path string) string {
	s.t.Helper()
	response, body := s.fetch(path)
	if response.StatusCode != http.StatusOK {
		s.t.Fatalf("%s: %s", path, response.Status)
	}
	return body
}

func await(t *testing.T, c *client.Client, what string, holds func(*client.State) bool) {
	t.Helper()
	if err := c.Wait(patience(t), holds); err != nil {
		t.Fatalf("waiting for %s: %v; the client knows %+v", what, err, c.State())
	}
}

func awaitLine(t *testing.T, c *client.Client, part string) {
	t.Helper()
	await(t, c, part, func(s *client.State) bool {
		return slices.ContainsFunc(s.Lines, func(l client.Line) bool { return strings.Contains(l.Text, part) })
	})
}

func awaitView(t *testing.T, c *client.Client, view, part string) {
	t.Helper()
	await(t, c, part, func(s *client.State) bool { return strings.Contains(s.Views[view].Content, part) })
}

func containsAll(text string, parts ...string) bool {
	return !slices.ContainsFunc(parts, func(part string) bool { return !strings.Contains(text, part) })
}

func TestTwoGoClientsPlayAndOneIsKicked(t *testing.T) {
	const hostile = "<script>alert(1)</script>"
	s := startServer(t, nil)
	ada, bo := s.Join("Ada"), s.Join(hostile)
	if town := must(ada.Map(patience(t))); !strings.Contains(string(town), `"spawn_points"`) {
		t.Errorf("the map is %.80s", town)
	}
	_ = bo.Move(func(p client.Pose) client.Pose { p.Position[2] = 3; return p })
	id := bo.State().Player
	await(t, ada, "the move", func(s *client.State) bool { return s.Others[id].Pose.Position[2] == 3 })
	_ = bo.Chat("hello")
	awaitLine(t, ada, "hello")
	_ = ada.Command("help")
	awaitLine(t, ada, "/where")
	_ = ada.Action("scoreboard.show", true)
	awaitView(t, ada, "scoreboard.board", "&lt;script&gt;alert(1)&lt;/script&gt;")

	var players []struct{ Name string }
	if err := json.Unmarshal([]byte(s.Console("--json", "players")), &players); err != nil || len(players) != 2 || players[1].Name != hostile {
		t.Errorf("players: %v, %v", players, err)
	}
	s.Console("say", "-5", "degrees", "--json")
	awaitLine(t, ada, "-5 degrees")
	s.Console("kick", hostile, "Be", "kind.")
	<-bo.Done()
	wantDisconnect(t, bo.Err(), "kicked", "Be kind.")
	await(t, ada, "the leaving", func(s *client.State) bool { return len(s.Others) == 0 })
}

func TestServeFillsAnEmptyDirectoryAndAnswersItsRoutes(t *testing.T) {
	s := serveDir(t, filepath.Join(t.TempDir(), "my sérver"))
	if _, stderr, code := dlmp(t, nil, "check", "--dir", s.Dir); code != 0 {
		t.Errorf("the new directory does not pass its check: %s", stderr)
	}
	for _, name := range []string{"server.toml", "resources", "data/site.db"} {
		if _, err := os.Stat(filepath.Join(s.Dir, name)); err != nil {
			t.Error(err)
		}
	}
	for path, want := range map[string]string{
		"/play": "/assets/client/main.js", "/login": "password", "/admin": "password", "/account": "password", "/healthz": "ok",
		"/server.json": `"max_players":128`, "/.well-known/jwks.json": "Ed25519", strings.TrimPrefix(s.OwnerURL, s.URL): "owner",
	} {
		if body := s.get(path); !strings.Contains(body, want) {
			t.Errorf("%s lacks %q", path, want)
		}
	}
	if got := s.Console("--json", "players"); got != "[]\n" {
		t.Errorf("with nobody online, players is %q", got)
	}
	if response, _ := s.fetch("/play"); response.Header.Get("Strict-Transport-Security") != "" {
		t.Error("a generated certificate came with HSTS")
	}
}

func TestPlayMovesToThePublicURLFromAnotherName(t *testing.T) {
	s := startServer(t, nil, "DLMP_TLS_MODE=off")
	alias := strings.Replace(s.URL, "localhost", "127.0.0.1", 1)
	response := must(s.HTTP.Get(alias + "/play"))
	defer response.Body.Close()
	if got := response.Request.URL.String(); !strings.HasPrefix(got, s.PlayURL) || !strings.HasPrefix(got, "http://") {
		t.Errorf("ended at %s", got)
	}
	must(client.Dial(patience(t), alias, client.Options{HTTPClient: s.HTTP})).Close()
}

func TestOnlyDeclaredViewFilesAreServedAndEachInASandbox(t *testing.T) {
	s := startServer(t, nil)
	for _, path := range []string{"/views/chat/box/", "/views/chat/box/views/box.css"} {
		response, _ := s.fetch(path)
		if policy := response.Header.Get("Content-Security-Policy"); response.StatusCode != http.StatusOK ||
			!containsAll(policy, "sandbox allow-scripts allow-forms;", "connect-src 'none'", "form-action 'none'") {
			t.Errorf("%s: %s with %q", path, response.Status, policy)
		}
	}
	for _, path := range []string{
		"/views/chat/box/server.lua", "/views/chat/box/resource.toml", "/views/chat/box/%2e%2e/%2e%2e/data/game.key",
		"/views/chat/nothing/", "/views/chat/box/views/", "/maps/town.json", "/run", "/lease",
	} {
		if response, _ := s.fetch(path); response.StatusCode != http.StatusNotFound {
			t.Errorf("%s: %s", path, response.Status)
		}
	}
}

func TestEachMistakeOfAnOperatorGetsOneClearMessage(t *testing.T) {
	taken := must(net.Listen("tcp", "127.0.0.1:0"))
	defer taken.Close()
	running := startServer(t, nil)
	in := func(content files) string { return content.writeTo(t, t.TempDir()) }
	for name, c := range map[string]struct {
		dir, variable string
		args          []string
		want          string
	}{
		"a misspelt key":     {dir: in(files{"server.toml": "\ufeff[game]\r\nmax_player = 3\r\n"}), want: "server.toml:2: unknown key game.max_player (did you mean max_players?)"},
		"a misspelt section": {dir: in(nil), variable: "DLMP_GAEM_MAX_PLAYERS=3", want: "did you mean DLMP_GAME_MAX_PLAYERS?"},
		"a bad variable":     {dir: in(nil), variable: "DLMP_GAME_MAX_PLAYERS=many", want: "DLMP_GAME_MAX_PLAYERS"},
		"a misspelt resource": {
			dir:  in(files{"server.toml": "[game]\nresources = ['login', 'freerom']"}),
			want: `server.toml:2: game.resources: there is no resource "freerom" (did you mean freeroam?)`,
		},
		"a misspelt setting":       {dir: in(files{"server.toml": "[settings.chat]\nanounce = false"}), want: "server.toml:2: settings.chat.anounce: bad setting: chat does not declare it (did you mean announce?)"},
		"an unknown setting":       {dir: in(files{"server.toml": "[settings.shop]\ntax = 1"}), want: "shop does not declare it, only catalog, kill_reward, max_held"},
		"a port in use":            {dir: in(nil), variable: "DLMP_WEB_LISTEN=" + taken.Addr().String(), want: "the port is in use"},
		"an unwritable directory":  {dir: filepath.Join(in(files{"file": ""}), "file", "server"), want: "file"},
		"a second server":          {dir: running.Dir, want: "another server is running"},
		"a console with no server": {dir: in(nil), args: []string{"console", "players"}, want: "no server is running"},
		"bots with no server":      {dir: in(nil), args: []string{"bots"}, want: "no server is running"},
		"a misspelt command":       {dir: running.Dir, args: []string{"console", "playrs"}, want: "did you mean players?"},
		"no bots":                  {dir: running.Dir, args: []string{"bots", "--count", "0"}, want: "--count must be from 1"},
	} {
		t.Run(name, func(t *testing.T) {
			if c.args == nil {
				c.args = []string{"serve"}
			}
			stdout, stderr, code := dlmp(t, []string{cmp.Or(c.variable, "DLMP_WEB_LISTEN=127.0.0.1:0")}, append(c.args, "--json", "--dir", c.dir)...)
			var printed struct{ Error string }
			if err := json.Unmarshal([]byte(stdout), &printed); err != nil || code == 0 ||
				!strings.Contains(printed.Error, c.want) || stderr != "dlmp: "+printed.Error+"\n" || strings.Count(stderr, "\n") != 1 {
				t.Errorf("exit %d\nstdout: %s\nstderr: %s\nwant %q", code, stdout, stderr, c.want)
			}
		})
	}
}

func TestCheckNamesEachFaultAndWritesNothing(t *testing.T) {
	dir := files{
		"server.toml":               "[game]\nauth_resource = 'gate'",
		"resources/a/resource.toml": "script = ['x.lua']",
		"resources/b/resource.toml": "scripts = ['b.lua']", "resources/b/b.lua": "\nlocal = 1",
		"resources/c/resource.toml": "[views.v]\ntemplate = 'v.html'", "resources/c/v.html": "<p>\n{{if}}",
		"resources/e/resource.toml": "[settings]\nscripts = []\n[views.v]\ntemplate = 'v.html'\nactions.buy = {}", "resources/e/v.html": "\n<form data-action=\"byu\"></form>",
		"resources/d/resource.toml": "map = 'm.json'", "resources/d/m.json": "{\"version\": 1,\n\"objcts\": []}",
	}.writeTo(t, t.TempDir())
	_, stderr, code := dlmp(t, nil, "check", "--dir", dir)
	for _, want := range []string{
		`server.toml:2: game.auth_resource: game.resources does not start "gate"`,
		"a/resource.toml:1: unknown key script (did you mean scripts?)", "b/b.lua:2:", "c/v.html:2:", "d/m.json:2:",
		"e/resource.toml:2: settings.scripts: this is a setting", `e/v.html:2: the view v declares no action "byu" (did you mean buy?)`,
	} {
		if code != 1 || !strings.Contains(stderr, want) {
			t.Errorf("exit %d, and no %q in\n%s", code, want, stderr)
		}
	}
	if _, err := os.Stat(filepath.Join(dir, "data")); !errors.Is(err, os.ErrNotExist) {
		t.Error("check made data/")
	}
}

func TestCheckReportsInOneShapeAndKeepsItsWarningsWhateverTheFault(t *testing.T) {
	for name, content := range map[string]string{"server.toml": "[gmae]", "resources/a/resource.toml": "script = 1"} {
		dir := files{name: content, "resources/b/resource.toml.txt": ""}.writeTo(t, t.TempDir())
		stdout, _, code := dlmp(t, nil, "check", "--json", "--dir", dir)
		if code != 1 || !containsAll(stdout, `"ok":false`, `"problems":["`, filepath.Base(name)+":1:", `"warnings":["`, `"resources":[`, `"replaced":[]`) {
			t.Errorf("a fault in %s: exit %d: %s", name, code, stdout)
		}
		if stdout, _, _ = dlmp(t, nil, "check", "--dir", dir); !containsAll(stdout, "Warning: ", "resource.toml.txt") {
			t.Errorf("a fault in %s hides the warning: %q", name, stdout)
		}
	}
}

func TestTheExamplesInANewServersConfigurationAreValid(t *testing.T) {
	s := startServer(t, nil)
	written := string(must(os.ReadFile(filepath.Join(s.Dir, "server.toml"))))
	examples := strings.ReplaceAll(written, "\n#   ", "\n")
	if !strings.Contains(examples, "\n[settings.") {
		t.Fatal("no example was found in", written)
	}
	succeed(t, "check", "--dir", files{"server.toml": examples}.writeTo(t, t.TempDir()))
}

func TestTheConsoleRunsAScriptFromAPipe(t *testing.T) {
	s := startServer(t, nil)
	ada := s.Join("Ada")
	var out, errs lockedBuffer
	code := app.Run(patience(t), app.Options{}, app.Process{
		Args: []string{"console", "--dir", s.Dir}, Stdout: &out, Stderr: &errs,
		Stdin: strings.NewReader("# a comment\r\nsay it's \"late\"\r\nkick Nobody\r\nkick Ada\r\n"),
	})
	awaitLine(t, ada, `it's "late"`)
	if code != 1 || !strings.Contains(errs.String(), `line 3: no player named "Nobody"`) || ada.Err() != nil {
		t.Errorf("exit %d: %s", code, errs.String())
	}
}

func TestFiftyBotsSpawnAndNoneDrops(t *testing.T) {
	s := startServer(t, nil)
	run := func(count string) (report struct {
		Spawned, Dropped int
		States           int     `json:"states_received"`
		Bytes            float64 `json:"bytes_per_client_per_second"`
	}, accounts int) {
		stdout, stderr, code := dlmp(t, nil, "bots", "--dir", s.Dir, "--count", count, "--duration", "2s", "--scenario", "crowd", "--json")
		if err := json.Unmarshal([]byte(stdout), &report); err != nil || code != 0 {
			t.Fatalf("exit %d: %s%s", code, stdout, stderr)
		}
		seen := map[string]bool{}
		for word := range strings.FieldsSeq(s.Log()) {
			if strings.HasPrefix(word, "account=") {
				seen[word] = true
			}
		}
		return report, len(seen)
	}
	if report, accounts := run("50"); report.Spawned != 50 || report.Dropped != 0 || report.States == 0 || report.Bytes == 0 || accounts != 50 {
		t.Errorf("%+v with %d accounts", report, accounts)
	}
	if report, accounts := run("3"); report.Spawned != 3 || accounts != 50 {
		t.Errorf("a second run gave %+v, and there are now %d accounts", report, accounts)
	}
}

func TestTheLimitsAreLiftedOnlyForTheBots(t *testing.T) {
	s := startServer(t, nil)
	_, release, failure := control.NewClient(s.Dir).Lease(patience(t))
	if failure != nil {
		t.Fatal(failure)
	}
	defer release()
	var err error
	for i := 0; i < 20 && err == nil; i++ {
		var c *client.Client
		if c, err = client.Dial(patience(t), s.URL, client.Options{HTTPClient: s.HTTP}); err == nil {
			defer c.Close()
		}
	}
	wantDisconnect(t, err, "refused", "already 16 connections")
}

func TestOneAddressCannotHoldEverySocket(t *testing.T) {
	s := startServer(t, nil, "DLMP_TLS_MODE=off", "DLMP_LIMITS_CONNECTIONS_PER_ADDRESS=1")
	served := 0
	for range 270 {
		conn := must(net.Dial("tcp", strings.TrimPrefix(s.URL, "http://")))
		defer conn.Close()
		_, _ = io.WriteString(conn, "GET /healthz HTTP/1.1\r\nHost: localhost\r\n\r\n")
		if _, err := conn.Read(make([]byte, 1)); err == nil {
			served++
		}
	}
	if served != 258 {
		t.Errorf("%d sockets were served", served)
	}
}

func TestBotsReportThoseThatCouldNotPlay(t *testing.T) {
	s := startServer(t, files{
		"resources/bouncer/resource.toml": "scripts = ['s.lua']",
		"resources/bouncer/s.lua": `dlmp.events.on("player_spawned", function(p)
			if dlmp.players.name(p):find("^bot1") then dlmp.timers.after(0.1, function() dlmp.players.kick(p, "Out.") end) end
		end)`,
	})
	stdout, stderr, code := dlmp(t, nil, "bots", "--dir", s.Dir, "--count", "2", "--duration", "2s", "--json")
	if code != 1 || !containsAll(stdout, `"spawned":2`, `"dropped":1`) || !strings.Contains(stderr, "1 of 2 bots: disconnected (kicked): Out.") {
		t.Errorf("exit %d: %s%s", code, stdout, stderr)
	}
}

// interrupter ends a command at the first line that it writes.
type interrupter struct {
	lockedBuffer

	interrupt func()
}

func (i *interrupter) Write(p []byte) (int, error) {
	defer i.interrupt()
	return i.lockedBuffer.Write(p)
}

func TestBotsSaySoWhileNothingSpawnsThem(t *testing.T) {
	t.Parallel()
	s := startServer(t, files{"server.toml": alone})
	ctx, interrupt := context.WithCancel(patience(t))
	defer interrupt()
	stderr := &interrupter{interrupt: interrupt}
	app.Run(ctx, app.Options{}, app.Process{Args: []string{"bots", "--dir", s.Dir, "--count", "2"}, Stdout: io.Discard, Stderr: stderr})
	if strings.Count(stderr.String(), "Bots are waiting to spawn") != 1 {
		t.Errorf("they said %q", stderr)
	}
}
