package gameserver_test

import (
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"weak"
)

// save writes files and reloads their resource, as the watcher would.
func (g *game) save(name string, content files) {
	g.write(content)
	_ = g.Await(func(done func(error)) { g.Host.Reload(name, true, done) })
}

func TestAChangedTemplateOrStylesheetShowsInOpenViewsWithNoRestart(t *testing.T) {
	g := play(t, formResource)
	a := g.opened("Ada")
	before := *a.Views["r.v"]

	g.save("r", files{"r/v.html": "Hello {{.name}}"})
	if now := *a.Views["r.v"]; now.Content != "Hello Ada" || now.ViewOpen != before.ViewOpen {
		t.Errorf("after a template: %+v", now)
	}
	g.save("r", files{"r/v.css": "p { color: red }"})
	if now := *a.Views["r.v"]; now.Styles == before.Styles || now.URL != before.URL || now.View != before.View {
		t.Errorf("after a stylesheet: %+v", now)
	}
	a.Received = nil
	if g.save("r", files{"r/notes.txt": "", "r/tests/a_test.lua": "broken"}); len(a.Received) > 0 {
		t.Errorf("files that the server does not use caused %v", a.Received)
	}
}

func TestAChangedScriptRestartsTheResourceAndItsDependants(t *testing.T) {
	g := play(t, files{"base/server.lua": announcing, "top/server.lua": announcing, "top/resource.toml": `depends = ["base"]`, "other/server.lua": announcing})
	g.printed()
	g.save("base", files{"base/server.lua": `print("new base")`})
	g.wantPrinted("stop top", "stop base", "new base", "start top")

	g.save("base", files{"base/server.lua": `error("at the start")`})
	g.wantError("base/server.lua:1: at the start")
	g.save("base", files{"base/server.lua": `print("mended")`})
	g.wantPrinted("stop top", "mended", "start top")
}

func TestAChangeThatDoesNotCompileLeavesTheOldVersionRunning(t *testing.T) {
	for file, want := range map[string]string{"r/server.lua": "r/server.lua:2:", "r/v.html": "r/v.html:2:", "r/resource.toml": "r/resource.toml:"} {
		g := play(t, formResource)
		a := g.opened("Ada")
		g.save("r", files{file: "\n{{"})
		g.wantError(want)
		if got := submit(a, a.Views["r.v"].View, "buy", `{"item":"a","count":1}`); got != "" || !strings.Contains(g.console("resources"), want) {
			t.Errorf("%s: the action got %q, and the console shows\n%s", file, got, g.console("resources"))
		}
		if g.save("r", maps.Clone(formResource)); strings.Contains(g.console("resources"), want) || a.Views["r.v"] == nil {
			t.Errorf("%s: undoing the change left the error, or closed the view", file)
		}
	}
}

func TestANewFolderStartsARemovedOneStopsAndAStoppedOneStaysSo(t *testing.T) {
	g := play(t, nil)
	g.save("r", files{"r/server.lua": announcing})
	g.console("stop r")
	g.save("r", files{"r/server.lua": announcing + " -- changed"})
	g.wantPrinted("start r", "stop r")

	g.console("start r")
	if err := os.RemoveAll(filepath.Join(g.dir, "r")); err != nil {
		t.Fatal(err)
	}
	g.save("r", nil)
	g.wantPrinted("start r", "stop r")
}

func TestAReplacedVersionIsNotKeptByThoseThatStartedWithIt(t *testing.T) {
	g := play(t, files{"r/resource.toml": "[views.v]\ntemplate = 'v.html'", "r/v.html": "", "other/server.lua": "", "top/resource.toml": `depends = ["r"]`})
	for range 3 {
		old := weak.Make(g.Host.Shelf().View("r", "v"))
		if old.Value() == nil {
			t.Fatal("r is not running")
		}
		g.console("restart r")
		if runtime.GC(); old.Value() != nil {
			t.Fatal("the old version is still in memory")
		}
	}
}
