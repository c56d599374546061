package browsertest_test

import (
	"fmt"
	"image/png"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"dlmp/web/browsertest"
)

const form = `<form action="/done"><input name="who" value="old"><button>Send</button></form>`

// serve starts a site with a strict CSP, and returns two origins of it that
// count as different sites.
func serve(t *testing.T) (origin, foreign string) {
	t.Helper()
	server := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Security-Policy", "default-src 'none'; script-src 'nonce-n'; style-src 'nonce-n'; frame-src https:")
		fmt.Fprint(w, "<!doctype html><meta charset=utf-8>")
		switch r.URL.Path {
		case "/outer":
			fmt.Fprintf(w, `<style nonce=n>iframe { margin: 900px 0 0 120px; scale: .8 }</style><iframe %s></iframe>`, r.FormValue("frame"))
		case "/form":
			fmt.Fprint(w, form)
		case "/done":
			fmt.Fprintf(w, `<h1>Hello %s</h1>`, r.FormValue("who"))
		case "/broken":
			fmt.Fprint(w, `<script nonce=n>console.error("said", 1); throw new Error("thrown")</script><script>1</script>`)
		}
	}))
	t.Cleanup(server.Close)
	return server.URL, strings.Replace(server.URL, "127.0.0.1", "localhost", 1)
}

func expect[T comparable](t *testing.T, d *browsertest.Document, script string, want T) {
	t.Helper()
	var got T
	if d.Eval(script, &got); got != want {
		t.Errorf("%s = %v, want %v", script, got, want)
	}
}

func TestAClickWaitsForTheStylesThatWillMoveItsTarget(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/late.css":
			time.Sleep(500 * time.Millisecond)
			w.Header().Set("Content-Type", "text/css")
			fmt.Fprint(w, "button { margin-left: 300px }")
		case "/page":
			fmt.Fprint(w, `<!doctype html><link rel=stylesheet href=/late.css><button onclick="window.clickedAt = event.clientX">Go</button>`)
		}
	}))
	t.Cleanup(server.Close)
	b := browsertest.New(t)
	b.Goto(server.URL)
	b.Eval(`location.href = "/page"; 0`, nil)
	b.Click("button")
	expect(t, b.Document, "window.clickedAt > 300", true)
}

func TestFramesOfEveryOriginAreDrivenAcrossNavigations(t *testing.T) {
	origin, foreign := serve(t)
	b := browsertest.New(t)
	const sandbox = ` sandbox="allow-scripts allow-forms"`
	for _, c := range []struct {
		site, attributes, origin string
	}{
		{origin, "", origin},
		{foreign, "", foreign},
		{origin, sandbox, "null"},
		{foreign, sandbox, "null"},
	} {
		b.Goto(origin + "/outer?frame=src=" + c.site + "/form" + c.attributes)
		frame := b.Frame(c.site)
		frame.Fill("input", "Zoë & 東京!")
		expect(t, frame, "Promise.resolve(origin)", c.origin)
		expect(t, frame, "try { Boolean(parent.document) } catch { false }", c.origin == origin)
		frame.Click("button")
		frame.WaitText("h1", "Hello Zoë & 東京!")
		if !b.HasFrame("/done") || b.HasFrame("/form") {
			t.Errorf("%+v: HasFrame does not follow the navigation", c)
		}

		b.Eval("document.querySelector('iframe').src = '"+foreign+"/form?again'", nil)
		b.Frame("again").Fill("input", "Ann\n")
		if got := b.Frame("/done").Text("h1"); got != "Hello Ann" {
			t.Errorf("%+v: Enter led to %q", c, got)
		}
	}
	if errs := b.Errors(); len(errs) > 0 {
		t.Errorf("driving the pages caused errors: %q", errs)
	}
}

func TestErrorsOfASandboxedFrameAreCollectedFromItsFirstScript(t *testing.T) {
	origin, foreign := serve(t)
	b := browsertest.New(t)
	b.Goto(origin + "/outer?frame=sandbox=allow-scripts src=" + foreign + "/broken")
	b.Eval("alert('injected')", nil)
	errs := b.Errors()
	for _, want := range []string{"console.error: said 1", "uncaught Error: thrown", "Content Security Policy", "alert: injected"} {
		if !slices.ContainsFunc(errs, func(e string) bool { return strings.Contains(e, want) }) {
			t.Errorf("no %q in %q", want, errs)
		}
	}
}

func TestATabIsLikeAPersonsScreen(t *testing.T) {
	origin, _ := serve(t)
	b := browsertest.New(t)
	b.Goto(origin + "/form")

	b.Fill("input", "")
	b.Eval(`keys = []; onkeydown = onkeyup = e => {
		if (e.isTrusted) keys.push(e.type.slice(3) + ":" + e.code + ":" + e.key);
		if (e.code === "KeyT") e.preventDefault();
	}`, nil)
	b.KeyDown("ShiftRight")
	b.Press("KeyW")
	b.KeyUp("ShiftRight")
	b.Press("KeyT")
	b.KeyDown("Space")
	expect(t, b.Document, "keys.join()",
		"down:ShiftRight:Shift,down:KeyW:W,up:KeyW:W,up:ShiftRight:Shift,down:KeyT:t,up:KeyT:t,down:Space: ")
	expect(t, b.Document, "document.querySelector('input').value", "W ")

	expect(t, b.Document, `{
		const gl = document.createElement("canvas").getContext("webgl2"), pixel = new Uint8Array(4);
		gl.clearColor(0, 1, 0, 1);
		gl.clear(gl.COLOR_BUFFER_BIT);
		gl.readPixels(0, 0, 1, 1, gl.RGBA, gl.UNSIGNED_BYTE, pixel);
		[...pixel];
	}`, [4]int{0, 255, 0, 255})

	b.ColorScheme("dark")
	expect(t, b.Document, "matchMedia('(prefers-color-scheme: dark)').matches", true)

	dir := t.TempDir()
	t.Setenv("DLMP_SCREENSHOTS", dir)
	b.Resize(375, 500)
	b.Screenshot("phone")
	file, err := os.Open(filepath.Join(dir, "phone.png"))
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	if size, err := png.DecodeConfig(file); err != nil || size.Width != 375 || size.Height != 500 {
		t.Errorf("the screenshot is %d×%d, %v", size.Width, size.Height, err)
	}
}

func TestTabsShareAProfileAndBrowsersDoNot(t *testing.T) {
	origin, _ := serve(t)
	first := browsertest.New(t)
	first.Goto(origin)
	first.Eval("document.cookie = 'who=Ann'", nil)
	for want, b := range map[string]*browsertest.Browser{"who=Ann": first.NewTab(), "": browsertest.New(t)} {
		b.Goto(origin)
		expect(t, b.Document, "document.cookie", want)
	}
	expect(t, first.Document, "new Promise(requestAnimationFrame).then(() => document.hasFocus())", true)
}

// ending stands in for a test, to see how the harness ends one.
type ending struct {
	testing.TB

	message string
}

func (e *ending) Fatal(args ...any) { e.end("failed: ", args) }
func (e *ending) Skip(args ...any)  { e.end("skipped: ", args) }

func (e *ending) end(how string, args []any) {
	e.message = how + fmt.Sprint(args...)
	runtime.Goexit()
}

func (e *ending) of(step func()) string {
	e.message = ""
	done := make(chan struct{})
	go func() {
		defer close(done)
		step()
	}()
	<-done
	return e.message
}

func TestAFailureSaysWhyAndWhatThePageShowed(t *testing.T) {
	origin, foreign := serve(t)
	browsertest.New(t) // skips or fails this test itself when there is no Chromium
	test := &ending{TB: t}
	b := browsertest.New(test)
	b.Goto(origin + "/outer?frame=src=" + foreign + "/form")
	b.Eval("document.querySelector('iframe').style.pointerEvents = 'none'", nil)
	b.Timeout = time.Second
	for want, step := range map[string]func(){
		"its frame is covered":   func() { b.Frame("/form").Click("button") },
		"there is no such frame": func() { b.Frame("/absent").Wait("true") },
		"it is false":            func() { b.Wait("Promise.resolve(0)") },
		"Error: no":              func() { b.Eval("Promise.reject(new Error('no'))", nil) },
	} {
		if got := test.of(step); !strings.Contains(got, want) || !strings.Contains(got, "frame: "+foreign+"/form") {
			t.Errorf("want a failure with %q and the frame's URL, got %q", want, got)
		}
	}
}

func TestWithoutChromiumATestIsSkippedExceptInCI(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("only on Linux does an empty PATH hide Chromium")
	}
	t.Setenv("PATH", "")
	t.Setenv("SKIPPED_TESTS", "")
	t.Setenv("CHROMIUM", "")
	for ci, want := range map[string]string{"": "skipped: ", "true": "failed: "} {
		t.Setenv("CI", ci)
		test := &ending{TB: t}
		if got := test.of(func() { browsertest.New(test) }); !strings.HasPrefix(got, want+"this test needs Chromium: install") {
			t.Errorf("CI=%s: %q", ci, got)
		}
	}
}
