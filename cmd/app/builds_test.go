package app_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/a-h/templ"

	"dlmp/cmd/app"
	"dlmp/resources"
	"dlmp/views"
)

// bundledIn is a release whose resources say which release they are from, and how often the server has started.
func bundledIn(t *testing.T, release string, names ...string) app.Options {
	dir := t.TempDir()
	must(0, os.CopyFS(dir, resources.Files()))
	for _, name := range names {
		for path, content := range tally {
			files{strings.Replace(path, "resources/tally", name, 1): strings.Replace(content, "start number", name+" of "+release+", start", 1)}.writeTo(t, dir)
		}
	}
	return app.Bundling(os.DirFS(dir))
}

func TestANewerBinaryUpdatesTheBundledResourcesAndLeavesTheOperatorsOwn(t *testing.T) {
	own := files{
		"server.toml":                    "# mine\n[game]\nresources = ['login', 'plain', 'copied', 'later']\n",
		"resources/copied/resource.toml": "scripts = ['s.lua']", "resources/copied/s.lua": "print('my copy')",
		"resources/later/resource.toml": "scripts = ['s.lua']", "resources/later/s.lua": "print('my namesake')",
	}
	dir := own.writeTo(t, t.TempDir())
	older := runProgram(t, bundledIn(t, "v1", "plain", "copied"), "serve", dir)
	older.awaitLogged("plain of v1, start 1", 1)
	older.Stop()

	newer := runProgram(t, bundledIn(t, "v2", "plain", "copied", "later"), "serve", dir)
	newer.awaitLogged("plain of v2, start 2", 1)
	newer.Stop()
	if log := newer.Log(); !containsAll(log, "my copy", "my namesake") || strings.Count(log, " of v") != 1 {
		t.Errorf("the newer server logged %s", log)
	}
	for path, content := range own {
		if got := string(must(os.ReadFile(filepath.Join(dir, path)))); got != content {
			t.Errorf("%s now holds %q", path, got)
		}
	}
	if written := must(filepath.Glob(filepath.Join(dir, "resources", "*", "*"))); len(written) != 4 {
		t.Errorf("resources/ holds %q", written)
	}
}

func TestCheckNamesTheBundledResourcesThatAnUpgradeWillNotReach(t *testing.T) {
	dir := t.TempDir()
	succeed(t, "new", "mine", "--dir", dir)
	if got := succeed(t, "check", "--json", "--dir", dir); !strings.Contains(got, `"replaced":[]`) {
		t.Error(got)
	}
	succeed(t, "new", "chat", "--from", "chat", "--dir", dir)
	if got := succeed(t, "check", "--dir", dir); !strings.Contains(got, "an upgrade leaves them as they are: chat.") {
		t.Error(got)
	}
	refuses(t, "there is no directory", "check", "--dir", filepath.Join(dir, ".luarc.json"))
}

func TestAnAuthorsOwnBinaryShowsItsCompiledViewBesideTheBundledOnes(t *testing.T) {
	board := func(state struct{ Leader string }) templ.Component { return templ.Raw("<b>" + state.Leader + "</b>") }
	s := runProgram(t, app.Options{Components: views.Components{"arena.Board": views.Typed(board)}}, "serve", files{
		"resources/arena/resource.toml": "scripts = ['s.lua']\n[views.board]\ncomponent = 'arena.Board'",
		"resources/arena/s.lua":         "dlmp.events.on('player_spawned', function(p) dlmp.views.open(p, 'board', { leader = 'Grace' }) end)",
	}.writeTo(t, t.TempDir()))
	ada := s.Join("Ada")
	awaitView(t, ada, "arena.board", "<b>Grace</b>")
	_ = ada.Action("scoreboard.show", true)
	awaitView(t, ada, "scoreboard.board", "Ada")
}
