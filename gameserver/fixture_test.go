package gameserver_test

import (
	"flag"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"go.uber.org/goleak"

	"dlmp/authsite/token"
	"dlmp/gameserver"
	"dlmp/gameserver/protocol"
	"dlmp/gameserver/script"
	"dlmp/gameserver/script/resource"
	"dlmp/resources"
)

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1")
	goleak.VerifyTestMain(m)
}

// files are contents by their paths under resources/. A folder with a server.lua needs no manifest here,
// and a manifest need not list that script.
type files map[string]string

// game is a rehearsal that keeps what its resources print and what goes wrong in them.
type game struct {
	*gameserver.Rehearsal
	t      testing.TB
	dir    string
	log    strings.Builder
	errors []string
}

func newGame(t testing.TB, content files, changes ...func(*gameserver.Rules)) *game {
	g := &game{t: t, dir: t.TempDir()}
	g.write(content)
	rules := gameserver.Rules{
		Name: "Test", MaxPlayers: 8, ViewDistance: 100, MaxPreAuth: 4, PreAuthTimeout: 20 * time.Second, Seed: 1,
		Log: slog.New(slog.NewTextHandler(&g.log, nil)),
		Scripts: script.Options{
			Catalog:      &resource.Catalog{Dir: g.dir, Bundled: resources.Files(), Components: resources.Components()},
			AuthResource: "login", Epoch: time.Unix(1_800_000_000, 0),
			OnError: func(_ string, err error) { g.errors = append(g.errors, err.Error()) },
		},
	}
	for _, change := range changes {
		change(&rules)
	}
	g.Rehearsal = gameserver.NewRehearsal(rules, 20)
	t.Cleanup(func() {
		if err := g.Close(); err != nil {
			t.Error(err)
		}
		if len(g.errors) > 0 {
			t.Errorf("unexpected errors: %q", g.errors)
		}
	})
	return g
}

// play starts login, freeroam and the given resources.
func play(t testing.TB, content files, changes ...func(*gameserver.Rules)) *game {
	t.Helper()
	g := newGame(t, content, changes...)
	if err := g.Start("login", "freeroam", resource.Own); err != nil {
		t.Fatal(err)
	}
	return g
}

func (g *game) write(content files) {
	put := func(name, text string) {
		path := filepath.Join(g.dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			g.t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
			g.t.Fatal(err)
		}
	}
	for name, text := range content {
		put(name, text)
	}
	for name := range content {
		folder, _, _ := strings.Cut(name, "/")
		manifest, _ := os.ReadFile(filepath.Join(g.dir, folder, "resource.toml"))
		if _, err := os.Stat(filepath.Join(g.dir, folder, "server.lua")); err == nil && !strings.Contains(string(manifest), `"server.lua"`) {
			put(folder+"/resource.toml", `scripts = ["server.lua"]`+"\n"+string(manifest))
		}
	}
}

func (g *game) join(name string) *gameserver.Actor {
	g.t.Helper()
	a := g.Join(token.Login{Name: name})
	if a.Ended != nil {
		g.t.Fatalf("%s could not join: %v; errors: %q", name, a.Ended, g.errors)
	}
	return a
}

func (g *game) console(line string) string {
	g.t.Helper()
	result, err := g.Command(line)
	if err != nil {
		g.t.Fatalf("%s: %v", line, err)
	}
	return result.Text
}

// printed returns and forgets what scripts have printed.
func (g *game) printed() []string {
	var lines []string
	for line := range strings.Lines(g.log.String()) {
		if _, message, ok := strings.Cut(line, " level=INFO msg="); ok && strings.Contains(message, " resource=") && !strings.HasPrefix(message, `"resource st`) {
			message = message[:strings.LastIndex(message, " resource=")]
			if unquoted, err := strconv.Unquote(message); err == nil {
				message = unquoted
			}
			lines = append(lines, message)
		}
	}
	g.log.Reset()
	return lines
}

func (g *game) wantPrinted(want ...string) {
	g.t.Helper()
	if got := g.printed(); !slices.Equal(got, want) {
		g.t.Errorf("printed\n  %s\nwant\n  %s", strings.Join(got, "\n  "), strings.Join(want, "\n  "))
	}
}

// wantError takes the errors so far, of which one must hold every part.
func (g *game) wantError(parts ...string) {
	g.t.Helper()
	if !slices.ContainsFunc(g.errors, func(message string) bool { return containsAll(message, parts...) }) {
		g.t.Errorf("no error has %q among %q", parts, g.errors)
	}
	g.errors = nil
}

func containsAll(text string, parts ...string) bool {
	return !slices.ContainsFunc(parts, func(part string) bool { return !strings.Contains(text, part) })
}

func wantEnded(t testing.TB, a *gameserver.Actor, cause protocol.Cause, reason string) {
	t.Helper()
	if a.Ended == nil || a.Ended.Cause != cause || !strings.Contains(a.Ended.Reason, reason) {
		t.Errorf("the session's end is %v, want %v with %q", a.Ended, cause, reason)
	}
}

func wantLines(t testing.TB, a *gameserver.Actor, want ...string) {
	t.Helper()
	if !slices.Equal(a.Lines, want) {
		t.Errorf("player %d read %q, want %q", a.ID, a.Lines, want)
	}
	a.Lines = nil
}

func command(a *gameserver.Actor, line string) { a.Do(&protocol.Command{Line: line}) }

func say(a *gameserver.Actor, text string) { a.Do(&protocol.Chat{Text: text}) }
