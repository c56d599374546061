package app_test

import (
	"testing"

	"dlmp/web/browsertest"
)

func TestAViewReachesNothingOutsideItself(t *testing.T) {
	s := startServer(t, files{
		"resources/login/resource.toml": `scripts = ["server.lua"]
			views.one.template = "view.html"
			views.two.template = "view.html"`,
		"resources/login/view.html": `<p>Hello</p>`,
		"resources/login/server.lua": `dlmp.events.on("session_started", function(player)
				dlmp.views.open(player, "one", {})
				dlmp.views.open(player, "two", {})
				dlmp.auth.request_login(player)
			end)`,
	})
	p := openPlay(t, s)
	p.Frame("/login/game").Wait("document.querySelector('[name=password]')")
	p.Frame("/views/login/two").WaitText("p", "Hello")
	view := p.Frame("/views/login/one")
	view.WaitText("p", "Hello")

	refused := func(d *browsertest.Document, attempts ...string) {
		t.Helper()
		for _, attempt := range attempts {
			var failure string
			d.Eval("(async () => void await "+attempt+")().then(() => 'nothing', error => error.name)", &failure)
			if failure != "SecurityError" && failure != "TypeError" {
				t.Errorf("%s threw %s", attempt, failure)
			}
		}
	}
	own := []string{"document.cookie", "localStorage", "indexedDB.open('dlmp')", "fetch('/server.json', {mode: 'no-cors'})"}
	refused(view, own...)
	refused(view, "parent.document", "(top.location.href = '/server.json')")
	view.Wait("parent.length === 3")
	// Of the three frames, which are the form and the two views, it can read only itself.
	view.Wait("[0, 1, 2].filter(i => { try { return parent[i].document; } catch {} }).length === 1")

	var address string
	view.Eval("location.href", &address)
	p.Goto(address)
	refused(p.Document, own...)
}
