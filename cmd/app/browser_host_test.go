package app_test

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"image/png"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"

	"dlmp/gameserver/client"
	"dlmp/web/browsertest"
)

var tipJar = files{
	"resources/jar/resource.toml": `scripts = ["server.lua"]
		[actions.open]
		label = "Tip"
		suggested_key = "J"
		[views.jar]
		template = "jar.html"
		title = "Tip jar"
		focus = true
		actions.give = { amount = { type = "integer", min = 1, max = 9 } }`,
	"resources/jar/jar.html": `<div class="stack"><p>The jar holds {{.total}}. <kbd data-binding-for="open"></kbd> opens it.</p>
		<form class="row" data-action="give"><input name="amount" aria-label="Amount" autofocus><button class="primary">Give</button></form></div>`,
	"resources/jar/server.lua": `local total = 0
		dlmp.actions.on("open", function(player) dlmp.views.open(player, "jar", { total = total }) end)
		dlmp.views.on("jar", "give", function(_, form)
			total = total + form.amount
			return { state = { total = total } }
		end)
		dlmp.events.on("view_dismissed", function(player) dlmp.chat.tell(player, "You left " .. total .. " in the jar.") end)`,
}

// A webView is Chromium as a native game holds it: with a clear background, a way to run script in the main frame,
// and a function called toGame that every frame can call.
type webView struct {
	*browsertest.Browser

	t       *testing.T
	page    *client.HostPage
	refused chan error // by Handle
	told    *lockedBuffer
}

func embed(t *testing.T, host *client.HostPage) webView {
	t.Helper()
	w := webView{browsertest.New(t), t, host, make(chan error, 64), &lockedBuffer{}}
	ctx, cancel := context.WithCancel(w.Context())
	var pumps sync.WaitGroup
	t.Cleanup(func() { cancel(); pumps.Wait() })
	must(chromedp.Call(ctx, runtime.AddBinding, runtime.AddBindingParams{Name: "toGame"}))
	// The library leaves out an alpha of 0, which then means 1.
	must(chromedp.Call(ctx, emulation.SetDefaultBackgroundColorOverride, emulation.SetDefaultBackgroundColorOverrideParams{Color: &cdp.RGBA{A: 1e-9}}))
	err := chromedp.Listen(ctx, func(event any) {
		if call, is := event.(*runtime.EventBindingCalled); is {
			if err := host.Handle([]byte(call.Payload)); err != nil {
				w.refused <- err
			}
		}
	})
	if err != nil {
		t.Fatal(err)
	}
	pumps.Go(func() {
		for message, err := host.Next(ctx); err == nil; message, err = host.Next(ctx) {
			_, _ = w.told.Write(message)
			_, _ = chromedp.Call(ctx, runtime.Evaluate, runtime.EvaluateParams{Expression: host.Script(message)}) // it fails between two loads
		}
	})
	return w
}

func (w webView) load() {
	w.Goto(w.page.URL())
	w.Eval(w.page.ConnectScript("text => { toGame(text); window.last = JSON.parse(text).holder ?? window.last }"), nil)
}

// waitFocus relies on the game's having handled a message by the time that the page shows it as sent.
func (w webView) waitFocus(holder client.Holder, view string) {
	w.t.Helper()
	w.Wait(fmt.Sprintf("last === %q", holder))
	if gotHolder, gotView := w.page.Focus(); gotHolder != holder || gotView != view {
		w.t.Fatalf("the focus is with %s %q, want %s %q", gotHolder, gotView, holder, view)
	}
}

func (w webView) press(action string) {
	w.t.Helper()
	if err := errors.Join(w.page.Action(action, true), w.page.Action(action, false)); err != nil {
		w.t.Fatal(err)
	}
}

// opacityAt is in per cent.
func (w webView) opacityAt(x, y int) int {
	shot := must(chromedp.Call(w.Context(), page.CaptureScreenshot, page.CaptureScreenshotParams{}))
	_, _, _, alpha := must(png.Decode(bytes.NewReader(shot.Data))).At(x, y).RGBA()
	return int(alpha * 100 / 0xffff)
}

func TestANativeClientLogsInAndUsesViewsThroughTheHostPage(t *testing.T) {
	s := startServer(t, tipJar)
	c := s.Dial(overUDP(""), func(o *client.Options) { o.KeyDir = filepath.Join(t.TempDir(), "keys") })
	w := embed(t, c.HostPage())
	w.Resize(900, 600)
	w.ColorScheme("dark")
	w.page.SetKeys(map[string]string{"jar.open": "Pad X"})
	w.load()

	w.waitFocus(client.HolderLogin, "")
	w.WaitText("#login-origin", s.URL)
	w.Frame("/views/login/welcome").WaitText("h1", "Downlink")
	w.Frame("/login/game").WaitText("button", "Log in")
	w.Screenshot("host-login")
	browserPlayer{Browser: w.Browser}.register("Ada")
	w.waitFocus(client.HolderGame, "")
	if err := c.Spawn(patience(t)); err != nil || c.State().Name != "Ada" {
		t.Fatalf("%q spawned: %v", c.State().Name, err)
	}

	chat, jar := w.Frame("/views/chat/box"), w.Frame("/views/jar/jar")
	w.Wait("document.querySelector(`[data-view='chat.box'][data-shown]`)")
	w.press("chat.say")
	w.waitFocus(client.HolderView, "chat.box")
	w.Type("<b>hello</b> \"there\"\n")
	chat.WaitText("li[data-own]", `Ada <b>hello</b> "there"`)
	w.waitFocus(client.HolderGame, "")
	w.press("chat.command")
	w.waitFocus(client.HolderView, "chat.box")
	w.Type("nonsense\n")
	chat.WaitText("li[data-kind=error]", "nonsense")
	w.Screenshot("host-playing")
	if got := w.opacityAt(450, 250); got != 0 {
		t.Errorf("the page covers the game by %d%%", got)
	}

	w.press("jar.open")
	w.waitFocus(client.HolderView, "jar.jar")
	jar.WaitText("p", "holds 0. Pad X opens")
	jar.Fill("[name=amount]", "10")
	jar.Click("button")
	jar.WaitText(".error", "9")
	w.Screenshot("host-view")
	jar.Fill("[name=amount]", "7")
	c.Interrupt() // the click must count once all the same
	jar.Click("button")
	jar.WaitText("p", "holds 7.")
	if told := strings.Count(w.told.String(), `{"type":"Resumed"}`); told != 1 {
		t.Errorf("the page was told of %d resumes", told)
	}

	// A view has the web view's way out, but not the secret. It has no way in.
	var reached bool
	jar.Eval(`toGame('{"type":"Command","line":"help","secret":""}');
		for (const message of [{type: "Reset"}, '{"type":"Reset"}']) parent.postMessage(message, "*");
		(() => { try { return !!parent.dlmpHost } catch { return false } })()`, &reached)
	if err := <-w.refused; !errors.Is(err, client.ErrNotFromPage) || reached {
		t.Errorf("a view's message got %v, and it reached the API: %v", err, reached)
	}
	w.expectNoScriptToRunIn(jar)
	w.page.Suspend(true)
	w.waitFocus(client.HolderGame, "")
	w.page.Suspend(false)
	w.waitFocus(client.HolderView, "jar.jar")

	w.ColorScheme("light")
	w.Resize(380, 640)
	w.load() // as after a crash of the web view
	jar.WaitText("p", "holds 7. Pad X opens")
	w.waitFocus(client.HolderView, "jar.jar")
	jar.Wait("document.activeElement.name === 'amount' && document.hasFocus()")
	w.Screenshot("host-narrow")
	w.Press("Escape")
	w.waitFocus(client.HolderGame, "")
	chat.WaitText("li", "You left 7 in the jar.")

	s.Console("kick", "Ada")
	w.Wait("!document.querySelector('iframe')")
	if problems := w.Errors(); len(problems) > 0 || len(w.refused) > 0 {
		t.Errorf("the page reported %q, and the client refused %d messages", problems, len(w.refused))
	}
	response, _ := s.fetch("/host")
	if h := response.Header; !strings.Contains(h.Get("Content-Security-Policy"), "frame-ancestors 'none'") || h.Get("Cross-Origin-Opener-Policy") != "same-origin" {
		t.Errorf("another page can hold this one: %v", h)
	}
	checkTheHostPagesAPI(w)
}

// checkTheHostPagesAPI speaks to the page as an embedder in another language would.
func checkTheHostPagesAPI(w webView) {
	w.Goto(w.page.URL())
	w.Eval(`
		window.heard = [];
		window.connect = (version, secret = "0123456789abcdef") => dlmpHost.connect({version, secret, send: text => heard.push(JSON.parse(text))});
		window.tell = (...messages) => messages.forEach(dlmpHost.receive);
		window.answers = () => new Promise(setTimeout).then(() => heard.splice(0).map(({secret, ...rest}) => Object.values(rest).join(" ").trim()).join("|"));
		window.open1 = {type: "ViewOpen", view: 1, name: "a.b", title: "", url: "/views/jar/jar/", styles: "", place: "top", width: 0, height: 0, focus: true, chat: false, static: false};
		window.login = {type: "LoginRequest", url: location.origin + "/login/game", nonce: "n", audience: "A".repeat(43), device: "A".repeat(43), signature: "A".repeat(86), resume: false};`, nil)
	for _, step := range [][2]string{
		{`tell({type: "Admitted", player: 1, name: "Ada"}); for (let i = 1; i < 259; i++) tell({type: "Notice", tone: 0, text: "line " + i})`, ""},
		{`try { connect(1, "short") } catch (error) { heard.push({name: error.name}) }`, "TypeError"},
		{`connect(2)`, "Error version This page speaks versions 1 to 1 of the host API."},
		{`connect(1); heard.push({text: toasts.lastChild.innerText})`, "line 255|Ready 1|Error overflow Too much came before connect, so the last 3 were dropped.|Focus game"},
		{`tell("{", "[]", undefined)`, "Error invalid A message must be JSON.|Error invalid A message must be an object with a type.|Error invalid A message must be JSON."},
		{`tell({type: "constructor"})`, `Error invalid No message has the type "constructor".`},
		{`tell('{"type": "Reset", "__proto__": 1}')`, `Error invalid Reset has no field "__proto__".`},
		{`tell({type: "ViewClose"})`, "Error invalid ViewClose.view must be a whole number from 0 to 4294967295."},
		{`tell({type: "Warning", id: 1, text: "é".repeat(513)})`, "Error invalid Warning.text must be text of at most 1024 bytes."},
		{`tell({type: "ViewResult", view: 1, id: "", errors: [{field: 1, message: ""}]})`, "Error invalid ViewResult.errors[0].field must be text of at most 160 bytes."},
		{`tell({...open1, url: "/views/../admin"})`, "Error invalid ViewOpen.url must be a path under /views/."},
		{`tell({...login, url: "javascript:1"})`, "Error invalid LoginRequest.url must be an http or https URL."},
		{`tell({...login, signature: "AA=="})`, "Error invalid LoginRequest.signature must be 64 bytes in base64url without padding."},
		{`const {nonce, resume, ...signed} = login; tell({...signed, type: "Ranked", visit: "v", action: "a", open: false, revision: 1, routes: ["udp"]})`,
			"Error invalid Ranked.routes must be a list of one or more of direct, websocket, relay, each once."},
		{`tell(JSON.stringify(open1))`, "Focus view a.b"},
		{`tell({type: "ViewClose", view: 1}, {...open1, view: 2}, {type: "ViewState", view: 9, content: ""})`, ""},
		{`tell({type: "Suspend", suspended: true}, {type: "Warning", id: 5, text: "Behave."})`, "Focus warning"},
		{`document.querySelector("#warning[open] button").click()`, "Acknowledge 5|Focus game"},
		{`tell({type: "Suspend", suspended: false})`, "Focus view a.b"},
		{`document.querySelector(".view-close").click()`, "ViewDismiss 2|Focus game"},
		{`tell({type: "Warning", id: 6, text: "Again."}); connect(1); heard.push({left: document.querySelectorAll("dialog[open], #toasts p").length})`, "0|Ready 1|Focus game"},
		{`const real = setTimeout; window.setTimeout = run => real(run); tell({...login, url: location.origin + "/healthz"}); window.setTimeout = real`,
			"Focus login|Error login The login form at " + strings.TrimSuffix(w.page.URL(), "/host") + " has not loaded."},
		{`const blank = document.querySelector("#login iframe"); tell({type: "Resumed"}); heard.push({again: !blank.isConnected && !!document.querySelector("#login iframe")})`, "true"},
		{`tell({type: "Reset"})`, "Focus game"},
		{`delete Map.groupBy; connect(1)`, "Error unsupported This web view is too old: it lacks Map.groupBy or light-dark()."},
	} {
		var got string
		if w.Eval(step[0]+"; answers()", &got); got != step[1] {
			w.t.Errorf("%s\n got %s\nwant %s", step[0], got, step[1])
		}
	}

	w.Goto(strings.Replace(w.page.URL(), "/host", "/healthz", 1))
	w.expectNoScriptToRunIn(w.Document)
}

// expectNoScriptToRunIn fails if the client's scripts show their contents to a document that imitates the host page.
func (w webView) expectNoScriptToRunIn(d *browsertest.Document) {
	w.t.Helper()
	var told int
	d.Eval(`window.told = 0; window.dlmpHost = {connect: () => told++, receive: () => told++};`+
		w.page.Script(json.RawMessage(`{}`))+w.page.ConnectScript("0")+"told", &told)
	if told != 0 {
		w.t.Errorf("another document was told %d things", told)
	}
}
