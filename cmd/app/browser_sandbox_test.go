package app_test

import (
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"

	"dlmp/web"
	"dlmp/web/browsertest"
)

// probeScript is a view's script that tries each way out. A read says whether it worked, and the rest aim at a URL.
// It takes orders by message too, for a frame in a process that the test is not attached to.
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
		webrtc: urls => new Promise(done => {
			const peer = new RTCPeerConnection({iceServers: [{urls}]});
			peer.onicegatheringstatechange = () => peer.iceGatheringState === "complete" && done();
			peer.createDataChannel("");
			peer.setLocalDescription();
		}),
		// A frame made from text has globals of its own, and no policy forbids it.
		nested: url => new Promise(done => {
			const frame = Object.assign(document.createElement("iframe"), {srcdoc: '<script type="module" src="' + import.meta.url + '"></' + 'script>'});
			frame.onload = () => order(frame, "frames").then(() => done(void order(frame, "webrtc", url)));
			document.body.append(frame);
		}),
	};
	const orders = {
		ready: () => navigator.userActivation.hasBeenActive,
		frames: () => parent.length,
		readable: async () => {
			const names = [];
			for (const [name, read] of Object.entries(reads)) if (await works(read)) names.push(name);
			return names;
		},
	};
	window.obey = async (probe, url) => orders[probe]?.() ?? works(() => sends[probe](url));
	addEventListener("message", async ({data: {probe, url}, ports}) => probe && ports[0].postMessage(await obey(probe, url)));` + orderScript

// orderScript has the probes in a frame do one thing, and gives their answer.
const orderScript = `
	window.order = (frame, probe, url) => new Promise(done => {
		const {port1, port2} = new MessageChannel();
		port1.onmessage = ({data}) => done(data);
		frame.contentWindow.postMessage({probe, url}, "*", [port2]);
	});`

var (
	probeReads = []string{"cookies", "localStorage", "sessionStorage", "indexedDB", "caches", "parent", "frames"}
	probeSends = []string{"fetch", "xhr", "socket", "beacon", "image", "module", "open", "sibling", "top"}
	probePeers = []string{"webrtc", "nested"}
	probeExits = []string{"form", "self"} // each leaves the frame on the browser's error page
)

// outside is a second server, which notes each request under /hit/. It also has a page that runs the probes in no sandbox.
type outside struct {
	*httptest.Server

	t    *testing.T
	mu   sync.Mutex
	hits []string
}

func startOutside(t *testing.T) *outside {
	o := &outside{t: t}
	mux := http.NewServeMux()
	page := func(pattern, html string) {
		mux.HandleFunc(pattern, func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "<!DOCTYPE html>"+html) })
	}
	page("/control", `<iframe src="/probe"></iframe><iframe></iframe>`)
	page("/probe", `<p>Probe</p><script type="module" src="/probe.js"></script>`)
	mux.Handle("/probe.js", web.NewFile("probe.js", []byte(probeScript)))
	mux.HandleFunc("/hit/", func(w http.ResponseWriter, r *http.Request) {
		o.note(strings.TrimPrefix(r.URL.Path, "/hit/"))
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

func (o *outside) note(hit string) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.hits = append(o.hits, hit)
}

// target returns a URL at which a request is noted as from/probe. For WebRTC it is a UDP socket, which never answers.
func (o *outside) target(from, probe string) string {
	if !slices.Contains(probePeers, probe) {
		return o.URL + "/hit/" + from + "/" + probe
	}
	socket := must(net.ListenPacket("udp", "127.0.0.1:0"))
	o.t.Cleanup(func() { socket.Close() })
	go func() {
		if _, _, err := socket.ReadFrom(make([]byte, 1500)); err == nil {
			o.note(from + "/" + probe)
		}
	}()
	return "stun:" + socket.LocalAddr().String()
}

// probed is a frame that runs the probes.
type probed struct {
	*browsertest.Browser
	selector string
}

// probe waits for a frame's script and clicks in it, since a browser allows more after a click.
func probe(t *testing.T, b *browsertest.Browser, selector string) probed {
	f := probed{b, selector}
	b.Eval(orderScript+"0", nil)
	poll(t, "a click in "+selector, func() (clicked bool) {
		b.Click(selector)
		b.Eval("Promise.race(["+f.order("ready", "")+", new Promise(done => setTimeout(done, 200, false))])", &clicked)
		return clicked
	})
	return f
}

func (f probed) order(probe, url string) string {
	return fmt.Sprintf("order(document.querySelector(%q), %q, %q)", f.selector, probe, url)
}

func (f probed) readable() (names []string) {
	f.Eval(f.order("readable", ""), &names)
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
	p := browsertest.NewIsolated(t)
	p.SlowFrames()
	p.Goto(s.PlayURL)
	var chromium int
	p.Eval(`Number(navigator.userAgent.match(/Chrome\/(\d+)/)[1])`, &chromium)
	login := p.Frame("/login/game")
	for _, last := range probeExits {
		login.Wait("document.querySelector('[name=password]')")
		p.Eval(`window.refusals = 0; addEventListener("securitypolicyviolation", () => refusals++)`, nil)
		for i, kind := range []string{"template", "bundle"} {
			view := probe(t, p, "iframe[src*='/views/login/"+kind+"']")
			if p.HasFrame("/views/login/" + kind) {
				t.Errorf("the %s shares the game's process", kind)
			}
			p.Wait(view.order("frames", "") + ".then(count => count === 3)")
			if names := view.readable(); len(names) > 0 {
				t.Errorf("the %s reads %v", kind, names)
			}
			for _, probe := range probeSends {
				p.Eval(view.order(probe, o.target(kind, probe)), nil)
			}
			p.Eval("void "+view.order(last, o.target(kind, last)), nil)
			p.Wait(fmt.Sprintf("refusals > %d", i))
		}
		login.Wait("document.querySelector('[name=password]')")
		p.Reload()
	}

	// These stay under way while the same probes reach their sockets from the other tab.
	if chromium < 152 {
		t.Logf("Chromium %d cannot stop WebRTC", chromium)
	} else {
		template, bundle := probe(t, p, "iframe[src*='/login/template']"), probe(t, p, "iframe[src*='/login/bundle']")
		p.Eval(template.order("webrtc", o.target("template", "webrtc")), nil)
		p.Eval(bundle.order("webrtc", o.target("bundle", "webrtc")), nil)
		p.Eval(bundle.order("nested", o.target("bundle", "nested")), nil) // last, since the views' process does not outlive it
	}
	p = p.NewTab()

	// A top-level document may always navigate itself, so none of a view's may run as one.
	for _, path := range []string{"template/", "bundle/", "bundle/index.html"} {
		p.Goto(s.URL + "/views/login/" + path)
		p.WaitText("body", "A view shows only in the game")
		p.Wait("!window.obey && origin === 'null'")
	}

	p.Goto(o.URL + "/control")
	control := probe(t, p, "iframe[src]")
	if names := control.readable(); !slices.Equal(names, probeReads) {
		t.Errorf("with no sandbox, the probes read only %v", names)
	}
	for _, probe := range slices.Concat(probePeers, probeSends, probeExits) {
		p.Eval("void "+control.order(probe, o.target("control", probe)), nil)
		p.Wait(fmt.Sprintf("fetch('/hits').then(r => r.text()).then(hits => hits.includes('control/%s'))", probe))
	}
	for _, hit := range o.seen() {
		if !strings.HasPrefix(hit, "control/") {
			t.Errorf("%s reached the other server", hit)
		}
	}
}
