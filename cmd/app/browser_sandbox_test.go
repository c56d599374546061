package app_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"

	"dlmp/web/browsertest"
)

// probeScript is a view's script that tries each way out. A read says whether it worked, and the rest aim at a URL.
const probeScript = `
	const settled = (target, start) => new Promise(done => { target.onload = target.onerror = done; start(); });
	const others = () => Array.from({length: parent.length}, (_, i) => parent[i]).filter(frame => frame !== window);
	const works = async attempt => { try { await attempt(); return true; } catch { return false; } };
	const reads = {
		cookies: () => document.cookie,
		localStorage: () => localStorage.length,
		sessionStorage: () => sessionStorage.length,
		indexedDB: () => indexedDB.open("dlmp"),
		caches: () => caches.keys(),
		parent: () => parent.document,
		frames: () => Promise.any(others().map(async frame => frame.document)),
	};
	const sends = {
		fetch: url => fetch(url, {mode: "no-cors"}),
		xhr: url => { const r = new XMLHttpRequest(); return settled(r, () => { r.open("GET", url); r.send(); }); },
		socket: url => settled(new WebSocket(url.replace("http", "ws")), () => {}),
		beacon: url => navigator.sendBeacon(url, "x"),
		image: url => { const image = new Image(); return settled(image, () => { image.src = url; }); },
		module: url => import(url),
		form: url => document.body.appendChild(Object.assign(document.createElement("form"), {action: url, method: "post"})).submit(),
		open: url => window.open(url),
		sibling: url => others().map(frame => { try { frame.location = url; } catch {} }),
		top: url => { top.location = url; },
		self: url => { location = url; },
	};
	window.readable = async () => {
		const names = [];
		for (const [name, read] of Object.entries(reads)) if (await works(read)) names.push(name);
		return names;
	};
	window.aim = (name, url) => works(() => sends[name](url));`

var (
	probeReads = []string{"cookies", "localStorage", "sessionStorage", "indexedDB", "caches", "parent", "frames"}
	probeSends = []string{"fetch", "xhr", "socket", "beacon", "image", "module", "open", "sibling", "top"}
	probeExits = []string{"form", "self"} // each leaves the frame on the browser's error page
)

// outside is a second server, which notes each request under /hit/. It also has a page that runs the probes in no sandbox.
type outside struct {
	*httptest.Server

	mu   sync.Mutex
	hits []string
}

func startOutside(t *testing.T) *outside {
	o := &outside{}
	mux := http.NewServeMux()
	page := func(pattern, html string) {
		mux.HandleFunc(pattern, func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "<!DOCTYPE html>"+html) })
	}
	page("/control", `<iframe src="/probe"></iframe><iframe></iframe>`)
	page("/probe", `<p>Probe</p><script type="module">`+probeScript+`</script>`)
	mux.HandleFunc("/hit/", func(w http.ResponseWriter, r *http.Request) {
		o.mu.Lock()
		defer o.mu.Unlock()
		o.hits = append(o.hits, strings.TrimPrefix(r.URL.Path, "/hit/"))
		w.WriteHeader(http.StatusNoContent) // so a navigation leaves its page in place
	})
	mux.HandleFunc("/hits", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, o.seen()) })
	o.Server = httptest.NewTLSServer(mux)
	t.Cleanup(o.Close)
	return o
}

func (o *outside) seen() []string {
	o.mu.Lock()
	defer o.mu.Unlock()
	return slices.Clone(o.hits)
}

func (o *outside) aim(d *browsertest.Document, from, probe string) {
	d.Eval(fmt.Sprintf("aim(%q, %q)", probe, o.URL+"/hit/"+from+"/"+probe), nil)
}

func readable(d *browsertest.Document) (names []string) {
	d.Wait("window.readable")
	d.Eval("readable()", &names)
	return names
}

func TestAViewReachesNothingOutsideItself(t *testing.T) {
	o := startOutside(t)
	s := startServer(t, files{
		"resources/login/resource.toml": `scripts = ["server.lua"]
			views.template = { template = "view.html", scripts = ["dist/probe.js"] }
			views.bundle.bundle = "dist"`,
		"resources/login/view.html":       `<p>Probe</p>`,
		"resources/login/dist/probe.js":   `import "/assets/bridge/bridge.js";` + probeScript,
		"resources/login/dist/index.html": `<!DOCTYPE html><p>Probe</p><script type="module" src="./probe.js"></script>`,
		"resources/login/server.lua": `dlmp.events.on("session_started", function(player)
				dlmp.views.open(player, "template", {})
				dlmp.views.open(player, "bundle", {})
				dlmp.auth.request_login(player)
			end)`,
	})
	p := openPlay(t, s)
	login := p.Frame("/login/game")
	for _, last := range probeExits {
		login.Wait("document.querySelector('[name=password]')")
		p.Eval(`window.refusals = 0; addEventListener("securitypolicyviolation", () => refusals++)`, nil)
		for i, kind := range []string{"template", "bundle"} {
			view := p.Frame("/views/login/" + kind)
			view.Click("p") // a browser allows more after a click
			view.Wait("parent.length === 3")
			if names := readable(view); len(names) > 0 {
				t.Errorf("the %s reads %v", kind, names)
			}
			for _, probe := range probeSends {
				o.aim(view, kind, probe)
			}
			o.aim(view, kind, last)
			p.Wait(fmt.Sprintf("refusals > %d", i))
		}
		login.Wait("document.querySelector('[name=password]')")
		p.Reload()
	}

	// A top-level document may always navigate itself, so none of a view's may run as one.
	for _, path := range []string{"template/", "bundle/", "bundle/index.html"} {
		p.Goto(s.URL + "/views/login/" + path)
		p.WaitText("body", "A view shows only in the game")
		p.Wait("!window.aim && origin === 'null'")
	}

	p.Goto(o.URL + "/control")
	control := p.Frame("/probe")
	control.Click("p")
	if names := readable(control); !slices.Equal(names, probeReads) {
		t.Errorf("with no sandbox, the probes read only %v", names)
	}
	for _, probe := range slices.Concat(probeSends, probeExits) {
		o.aim(control, "control", probe)
		p.Wait(fmt.Sprintf("fetch('/hits').then(r => r.text()).then(hits => hits.includes('control/%s'))", probe))
	}
	for _, hit := range o.seen() {
		if !strings.HasPrefix(hit, "control/") {
			t.Errorf("%s reached the other server", hit)
		}
	}
}
