package web_test

import (
	"crypto/ed25519"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/coder/websocket"

	"dlmp/gameserver/protocol"
	"dlmp/web/browsertest"
)

var (
	waveAction = protocol.ActionInfo{Name: "test.wave", Label: "Wave", Context: "play", Key: "KeyG"}
	sayAction  = protocol.ActionInfo{Name: "chat.say", Label: "Chat", Context: "play", Key: "KeyT", Focuses: "chat.box"}
)

func TestLoginTakesATokenOnlyFromTheSitesFrame(t *testing.T) {
	t.Parallel()
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		_, _ = io.WriteString(w, "<!DOCTYPE html><input name=password>")
	}))
	defer site.Close()
	r := newRig(t)
	r.connect()
	device := r.conn.Device
	r.connect()
	if !device.Equal(r.conn.Device) {
		t.Error("a reload changed the device key")
	}

	r.send(&protocol.LoginRequest{URL: site.URL + "/form", Nonce: "n&1"})
	welcome := r.openView(protocol.ViewOpen{View: 1, Name: "welcome", Place: "left", Width: 300}, `<button data-action="rules">Rules</button>`)
	r.WaitText("#login-origin", site.URL)
	form := r.Frame("/form")
	var search string
	var request struct{ Nonce, Device, Signature string }
	form.Eval("location.search.slice(1)", &search)
	form.Eval(`new Promise((got) => { onmessage = (e) => got(e.data); parent.postMessage({type: "dlmp.ready"}, "*") })`, &request)
	encode := base64.RawURLEncoding.EncodeToString
	signature, _ := base64.RawURLEncoding.DecodeString(request.Signature)
	if search != (url.Values{"audience": {encode(r.key)}, "origin": {r.url}}).Encode() || request.Device != encode(device) ||
		request.Nonce != "n&1" || !ed25519.Verify(device, []byte("dlmp login v1\n"+encode(r.key)+"\nn&1"), signature) {
		t.Errorf("the form was asked for with %s and given %+v", search, request)
	}

	welcome.Eval(`parent.postMessage({type: "dlmp.login", token: "from.a.view"}, "*")`, nil)
	r.Eval(`postMessage({type: "dlmp.login", token: "from.the.page"}, "*")`, nil)
	form.Click("input")
	r.Wait("document.activeElement.parentElement.id === 'login'")
	welcome.Eval("window.focus()", nil)
	welcome.Wait("!document.hasFocus()")
	welcome.Click("button")
	next[*protocol.ViewAction](r)
	form.Eval(`parent.postMessage({type: "dlmp.height", height: 222}, "*"); parent.postMessage({type: "dlmp.login", token: "a.b.c"}, "*")`, nil)
	if got := next[*protocol.Login](r).Token; got != "a.b.c" {
		t.Errorf("the client sent the token %q", got)
	}
	expectValue(t, r.Document, "document.querySelector('#login iframe').offsetHeight", "222")
	r.expectNoErrors()
}

func TestTheClientPlaysInTheWorldThatItIsGiven(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	const document = `{"objects":[]}`
	hash := fmt.Sprintf("%x", sha256.Sum256([]byte(document)))
	r.serve("/maps/"+hash+".json", document)
	r.join()

	placement := protocol.Placement{Life: 1, Epoch: 3, Pose: protocol.Pose{Position: [3]float32{1, 2, 3}, Yaw: 60000}}
	r.send(&protocol.World{Map: hash}, &protocol.Teleport{Placement: placement, Frozen: true}, &protocol.Enter{Player: 2, Name: "Bo"},
		&protocol.Snapshot{Step: 9, Players: []protocol.PlayerPose{{Player: 2}}}, &protocol.Ping{Time: 77})
	r.Wait("stage.map.objects && stage.others[0].name === 'Bo'")
	if echo := next[*protocol.Pong](r).Echo; echo != 77 {
		t.Errorf("the pong echoes %d", echo)
	}
	move := next[*protocol.Move](r)
	for move.Seen != 9 {
		move = next[*protocol.Move](r)
	}
	if move.Placement != placement {
		t.Errorf("the client claims %+v, want %+v", move.Placement, placement)
	}
	r.WaitText("#ping", " ms")

	r.send(&protocol.ChatLine{Player: 2, Name: "<i>Bo", Text: "<b>hi"}, &protocol.Notice{Tone: protocol.ToneAnnouncement, Text: "<u>Soon"})
	r.WaitText("#toasts", "<i>Bo <b>hi")
	r.WaitText("#banner", "<u>Soon")
	r.expectNoErrors()

	other := fmt.Sprintf("%x", sha256.Sum256(nil))
	r.serve("/maps/"+other+".json", document)
	r.send(&protocol.World{Map: other})
	r.WaitText("[data-screen=failed] #screen-reason", "The map could not be loaded: it was damaged on the way")
}

func TestAClientThatDrawsNoFrameStillConfirmsAndKeepsAlive(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.join()
	r.Eval("new Promise(hidden => { window.requestAnimationFrame = hidden }).then(() => {})", nil)

	r.send(&protocol.Ping{Time: 77}, &protocol.Incoming{ID: 3, Life: 1, Shooter: 2, Origin: protocol.Point{0, -9, 1}, Ends: []protocol.Point{{5, 0, 1}, {0, -0.4, 1}}})
	if got, want := *next[*protocol.Confirm](r), (protocol.Confirm{ID: 3, Life: 1, Hits: 0b10}); got != want {
		t.Errorf("the client confirmed %+v, want %+v", got, want)
	}
	if echo := next[*protocol.Pong](r).Echo; echo != 77 {
		t.Errorf("the pong echoes %d", echo)
	}
	r.expectNoErrors()
}

func TestTheClientsPagesWorkByKeyboardOnAPhoneInLightAndDark(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.Resize(360, 640)
	r.join(protocol.ActionInfo{Name: "test.wave", Label: strings.Repeat("Wave to everyone ", 5), Context: "play", Key: "KeyB"})
	look := func(name, selector string) {
		t.Helper()
		for scheme, light := range map[string]string{"light": "true", "dark": "false"} {
			r.ColorScheme(scheme)
			r.Screenshot("phone-" + name + "-" + scheme)
			expectValue(t, r.Document, `(page => {
				const box = page.getBoundingClientRect(), style = getComputedStyle(page), red = color => parseInt(color.slice(4));
				return {fits: box.left >= 0 && box.right <= innerWidth && box.top >= 0 && box.bottom <= innerHeight && page.scrollWidth === page.clientWidth,
					light: red(style.backgroundColor) > red(style.color)};
			})(document.querySelector(`+browsertest.Quote(selector)+`))`, `{fits: true, light: `+light+`}`)
		}
	}
	pressButton := func(selector string) {
		t.Helper()
		for tabs, reached := 0, false; ; tabs++ {
			if r.Eval("document.activeElement.matches("+browsertest.Quote(selector)+")", &reached); reached {
				break
			} else if tabs == 50 {
				t.Fatalf("Tab does not reach %s", selector)
			}
			r.Press("Tab")
		}
		r.send(&protocol.Ping{}) // or a slow machine's page gives up on a silent server
		r.Press("Enter")
	}

	shop := r.openView(protocol.ViewOpen{View: 1, Name: "shop", Title: strings.Repeat("Shop ", 20), Width: 900, Focus: true}, strings.Repeat("<p>Hat</p>", 50))
	shop.Wait("document.hasFocus()")
	look("view", "[data-view=shop]")
	r.Press("Escape")
	r.expectDismiss(1)
	r.waitForControls()

	r.send(&protocol.Warning{ID: 7, Text: strings.Repeat("Behave", 30)})
	r.Wait("warning.open")
	look("warning", "#warning")
	pressButton("#warning button")
	next[*protocol.Acknowledge](r)
	r.waitForControls()

	r.Press("Escape")
	r.Wait("menu.open")
	look("menu", "#menu")
	pressButton("#open-keys")
	r.KeyDown("ShiftLeft")
	r.Press("Tab")
	r.Press("Tab")
	r.KeyUp("ShiftLeft")
	pressButton(`[data-binding="test.wave"]`)
	r.Press("KeyW")
	r.WaitText(`[data-binding="test.wave"] + .conflict`, "Takes this key from")
	r.Wait(`document.querySelector("li:focus-within .conflict").getBoundingClientRect().bottom <= bindings.getBoundingClientRect().bottom`)
	look("keys", "#menu")
	r.Press("Escape")
	pressButton("#leave")
	r.WaitText("#screen-title", "You left")
	look("left", "#screen > .card")
	r.expectNoErrors()
}

func TestEveryEndingIsExplained(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	for cause, title := range map[protocol.Cause]string{
		protocol.CauseRefused: "The server refused you", protocol.CauseShutdown: "The server stopped", 200: "Disconnected",
	} {
		r.connect()
		r.conn.Close(protocol.Disconnect{Cause: cause, Reason: "<b>Because</b>"})
		r.WaitText("#screen-title", title)
		r.WaitText("#screen-reason", "<b>Because</b>")
	}

	r.join()
	r.Press("Escape")
	r.Click("#leave")
	r.until("the goodbye", func() bool { return r.ended != nil })
	if r.ended.Cause != protocol.CauseQuit {
		t.Errorf("leaving ended the session with %v", r.ended)
	}
	r.WaitText("#screen-title", "You left")

	r.mux.HandleFunc("GET /socket", func(w http.ResponseWriter, req *http.Request) {
		if socket, err := websocket.Accept(w, req, nil); err == nil {
			_, _, _ = socket.Read(req.Context())
			_ = socket.Write(req.Context(), websocket.MessageBinary, (&protocol.RevisionError{Client: 1, Oldest: 2, Newest: 3}).Packet())
			_ = socket.Close(websocket.StatusNormalClosure, "")
		}
	})
	r.Click("#retry")
	r.WaitText("[data-screen=revision] #screen-reason", "revision 1 and the server revisions 2 to 3")
	r.Screenshot("revision")

	r.serve("/assets/client/device.js", `export const generateKeys = () => Promise.reject(), deviceFor = 0, verify = 0;`)
	r.Reload()
	r.WaitText("[data-screen=unsupported] #screen-reason", "too old")
	r.Screenshot("unsupported")
}

func TestKeysAndTheMouseDriveTheGame(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.join(waveAction, protocol.ActionInfo{Name: "test.fire", Context: "play", Key: "MouseLeft"})
	r.WaitText("#click-to-play", "Click to play")
	r.WaitText("#key-hint", "Wave")

	r.KeyDown("ControlLeft")
	r.Press("KeyG") // the browser's shortcut
	r.KeyUp("ControlLeft")
	r.KeyDown("KeyW")
	r.KeyDown("KeyG")
	r.expectAction("test.wave", true)
	r.Wait("stage.controls.forward === 1")
	r.Eval("dispatchEvent(new Event('blur'))", nil)
	r.expectAction("test.wave", false)
	r.Wait("stage.controls.forward === 0")
	r.KeyUp("KeyW")
	r.KeyUp("KeyG")

	r.ClickAt(400, 300) // takes the pointer, and does not fire
	r.Wait("document.querySelector('[data-pointer=locked]')")
	r.Press("KeyG")
	r.expectAction("test.wave", true)
	r.expectAction("test.wave", false)
	r.ClickAt(400, 300)
	r.expectAction("test.fire", true)

	r.Eval("document.exitPointerLock()", nil) // as the browser does on Escape
	r.Wait("menu.open")
	r.Eval("quality.value = 'low'; quality.dispatchEvent(new Event('change'))", nil)
	expectValue(t, r.Document, `[stage.quality, localStorage["dlmp.quality"]]`, `["low", "low"]`)
	r.Eval("volume.focus()", nil)
	r.Press("Home")
	r.Wait(`localStorage["dlmp.volume"] === "0" && document.querySelector("#volume-value").value === "Off"`)
	r.Press("Escape")
	r.Wait("!menu.open")

	r.Eval("world.requestPointerLock = () => void document.dispatchEvent(new Event('pointerlockerror')); stage.looked = 0", nil)
	r.ClickAt(400, 300)
	for i, kind := range []input.DispatchMouseEventType{chromedp.MousePressed, chromedp.MouseMoved, chromedp.MouseReleased} {
		event := input.DispatchMouseEventParams{Type: kind, X: float64(400 + 50*i), Y: 300, Button: input.MouseButtonLeft}
		if _, err := chromedp.Call(r.Context(), input.DispatchMouseEvent, event); err != nil {
			t.Fatal(err)
		}
	}
	r.Wait("stage.looked > 0.1")
	r.WaitText("#drag-to-look", "Drag")
	r.expectNoErrors()
}
