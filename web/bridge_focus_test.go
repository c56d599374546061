package web_test

import (
	"strings"
	"testing"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"dlmp/gameserver/protocol"
	"dlmp/resources/chat"
	"dlmp/web/browsertest"
)

func (r *rig) rawKey(event input.DispatchKeyEventParams) {
	r.t.Helper()
	event.Type = kb.KeyDown
	if _, err := chromedp.Call(r.Context(), input.DispatchKeyEvent, event); err != nil {
		r.t.Fatal(err)
	}
}

// compose shows text as an input method or a dead key does before it is committed.
func (r *rig) compose(text string) {
	r.t.Helper()
	if _, err := chromedp.Call(r.Context(), input.ImeSetComposition, input.ImeSetCompositionParams{Text: text, SelectionStart: 1, SelectionEnd: 1}); err != nil {
		r.t.Fatal(err)
	}
}

func (r *rig) commit(text string) {
	r.t.Helper()
	if _, err := chromedp.Call(r.Context(), input.InsertText, input.InsertTextParams{Text: text}); err != nil {
		r.t.Fatal(err)
	}
}

func (r *rig) waitForControls() {
	r.t.Helper()
	r.Wait("document.querySelector('[data-controls]') && document.activeElement.id === 'world'")
}

func (r *rig) expectDismiss(view uint32) {
	r.t.Helper()
	if got := next[*protocol.ViewDismiss](r).View; got != view {
		r.t.Fatalf("view %d was dismissed, want %d", got, view)
	}
}

// expectChat expects the press of T, and then a line.
func (r *rig) expectChat(text string) {
	r.t.Helper()
	r.expectAction("chat.say", true)
	r.expectAction("chat.say", false)
	if got := next[*protocol.Chat](r).Text; got != text {
		r.t.Fatalf("the client said %q, want %q", got, text)
	}
	r.waitForControls()
}

func joinWithChat(t *testing.T) (*rig, *browsertest.Document) {
	t.Helper()
	r := newRig(t)
	r.join(waveAction, sayAction, protocol.ActionInfo{Name: "chat.command", Context: "play", Key: "Slash", Focuses: "chat.box", Prefill: "/"})
	var html strings.Builder
	if err := chat.Box(chat.State{MaxLength: 200}).Render(t.Context(), &html); err != nil {
		t.Fatal(err)
	}
	return r, r.openView(protocol.ViewOpen{View: 1, Name: "chat.box", Place: "bottom-left", Width: 440, Height: 280, Chat: true}, html.String())
}

func TestModalViewsStackAndAlwaysLetThePlayerOut(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.join(waveAction)
	r.KeyDown("KeyW")
	r.KeyDown("KeyG")
	r.expectAction("test.wave", true)

	shop := r.openView(shopView, `<input name="first"><input name="count" autofocus>`)
	r.expectAction("test.wave", false)
	r.Wait("stage.controls.forward === 0")
	r.WaitText("[data-view=shop] h2", "<b>Shop")
	shop.Wait("document.activeElement.name === 'count'")
	r.rawKey(input.DispatchKeyEventParams{Key: "g", Code: "KeyG", Text: "g", AutoRepeat: new(true)})
	r.KeyUp("KeyG")
	r.KeyUp("KeyW")
	shop.Type("go")

	confirm := r.openView(protocol.ViewOpen{View: 2, Name: "confirm", Focus: true}, `<button autofocus>Yes</button>`)
	confirm.Wait("document.hasFocus()")
	r.Press("Escape")
	r.expectDismiss(2)
	shop.Type("!")
	shop.Wait("document.activeElement.value === 'go!'")
	r.Click("[data-view=shop] .view-close")
	r.expectDismiss(1)
	r.waitForControls()

	r.send(&protocol.ViewOpen{View: 3, Name: "dead", URL: "/blank.html", Focus: true})
	r.Wait("document.querySelector('[data-view=dead]')")
	r.Press("Escape")
	r.expectDismiss(3)
	r.waitForControls()
	expectValue(t, r.Document, "[menu.open, frames.length]", "[false, 0]")
	r.expectNoErrors()
}

func TestAViewWithoutFocusGetsNeitherPointerNorKeyboard(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.join(waveAction)
	view := r.openView(protocol.ViewOpen{View: 5, Name: "greedy", Place: "full"}, "<input>")
	expectValue(t, r.Document, "document.elementFromPoint(400, 300).id", `"world"`)

	view.Eval("window.focus(); document.querySelector('input').focus()", nil)
	view.Wait("!document.hasFocus()")
	r.Press("KeyG")
	r.expectAction("test.wave", true)

	shop := r.openView(shopView, "<input autofocus>")
	shop.Type("a")
	shop.Wait("document.activeElement.value === 'a'")
	view.Eval("document.querySelector('input').focus()", nil)
	shop.Type("b")
	shop.Wait("document.activeElement.value === 'ab'")
	r.Press("Escape")

	view.Eval("setInterval(() => window.focus(), 20)", nil)
	r.Wait("frames.length === 0")
	r.waitForControls()
}

func TestChatTakesEveryKindOfTypingAndTriggersNoAction(t *testing.T) {
	t.Parallel()
	r, box := joinWithChat(t)

	r.Press("KeyT")
	box.Type("g t/")
	r.rawKey(input.DispatchKeyEventParams{Key: "AltGraph", Code: "AltRight"})
	r.rawKey(input.DispatchKeyEventParams{Key: "@", Code: "KeyG", Text: "@"})
	r.rawKey(input.DispatchKeyEventParams{Key: "Dead", Code: "Equal"})
	r.compose("´")
	r.commit("é")
	r.compose("に")
	r.rawKey(input.DispatchKeyEventParams{Key: "Escape", Code: "Escape", WindowsVirtualKeyCode: 229})
	r.commit("日本")
	r.Press("Enter")
	r.expectChat("g t/@é日本")

	// All of these reach the page before the view has heard of the first. Windows reports AltGr as Control and Alt.
	r.Eval(`for (const init of [{key: "t", code: "KeyT"}, {key: "g", code: "KeyG"}, {key: "x"}, {key: "Backspace"},
		{key: "€", ctrlKey: true, altKey: true}, {key: "c", ctrlKey: true}, {key: "Enter"}]) {
		world.dispatchEvent(new KeyboardEvent("keydown", {...init, bubbles: true, cancelable: true}));
	}`, nil)
	r.expectChat("g€")

	r.Press("KeyT")
	box.Wait("document.hasFocus()")
	r.Press("ArrowUp")
	r.Press("ArrowUp")
	r.Press("Enter")
	r.expectChat("g t/@é日本")

	r.Press("Slash")
	box.Type("help me\n")
	r.expectAction("chat.command", true)
	r.expectAction("chat.command", false)
	if got := next[*protocol.Command](r).Line; got != "help me" {
		t.Errorf("the command is %q", got)
	}
	r.expectNoErrors()
}

func TestAnInputMethodDoesNotOvertakeKeysThatAreOnTheirWay(t *testing.T) {
	t.Parallel()
	r, box := joinWithChat(t)
	// The page is slow to pass on the key that follows T, until deliver is called.
	r.Eval(`const post = MessagePort.prototype.postMessage, late = [];
		MessagePort.prototype.postMessage = function (message) {
			if (["typed", "handed"].includes(message.type)) late.push([this, message]);
			else post.call(this, message);
		};
		window.deliver = () => { for (const [port, message] of late.splice(0)) post.call(port, message); };
		window.handed = () => late.at(-1)?.[1].type === "handed";
		window.typeAhead = () => {
			for (const init of [{key: "t", code: "KeyT"}, {key: "a"}]) world.dispatchEvent(new KeyboardEvent("keydown", {...init, bubbles: true}));
		};`, nil)
	box.Eval(`import("/assets/bridge/channel.js").then(m => void m.listen(({type}) => { window.last = type }))`, nil)

	r.Eval("typeAhead()", nil)
	r.Wait("handed()")
	box.Type("b")
	r.compose("に")
	r.commit("日本")
	box.Type("c")
	r.compose("ご")
	r.Eval("deliver()", nil)
	box.Wait("last === 'handed'")
	r.commit("語")
	box.Type("d\n")
	r.expectChat("ab日本c語d")
	r.expectNoErrors()
}

func TestAFullViewThatSwallowsEscapeStillHasAWayOut(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.serve("/map.html", `<!DOCTYPE html><script>addEventListener("keydown", e => e.stopImmediatePropagation(), true)</script>
		<script type="module" src="/assets/bridge/bridge.js"></script><body style="background: #567">`)
	r.join(protocol.ActionInfo{Name: "map.show", Context: "play", Key: "KeyM", Focuses: "map.sheet"})
	r.send(&protocol.ViewOpen{View: 1, Name: "map.sheet", URL: "/map.html", Place: "full", Static: true}, &protocol.ViewState{View: 1, Content: "{}"})
	r.Wait("document.querySelector('.view[data-shown]') && !document.querySelector('.view-close').checkVisibility()")

	r.Press("KeyM")
	r.Frame("/map.html").Wait("document.hasFocus()")
	r.Press("Escape")
	r.Screenshot("view-lent")
	r.Click(".view[data-focused] .view-close")
	r.waitForControls()
	expectValue(t, r.Document, "frames.length", "1")
	r.expectNoErrors()
}

func TestChatShowsLinesAsTextAndOnlyLosesFocus(t *testing.T) {
	t.Parallel()
	r, box := joinWithChat(t)
	for range 120 {
		r.conn.Send(&protocol.Notice{Text: "filler"})
	}
	r.send(&protocol.ChatLine{Player: 1, Name: "<i>Ada", Text: "<img src=x>"})
	box.WaitText("li[data-own]", "<i>Ada <img src=x>")
	expectValue(t, box, "document.querySelectorAll('li').length", "100")
	expectValue(t, r.Document, "toasts.childElementCount", "0")

	r.Press("KeyT")
	box.Type("never mind")
	r.Press("Escape")
	r.waitForControls()
	r.Press("KeyT")
	box.Wait("document.hasFocus() && document.activeElement.value === ''")
	r.ClickAt(600, 200)
	r.Wait("document.pointerLockElement")

	r.Press("KeyT")
	r.Wait("!document.pointerLockElement")
	box.Type("\n")
	r.Wait("document.pointerLockElement")
	for range 3 {
		r.expectAction("chat.say", true)
		r.expectAction("chat.say", false)
	}
	r.Press("KeyG") // with no dismissal and no line before it
	r.expectAction("test.wave", true)
	expectValue(t, r.Document, "[menu.open, frames.length]", "[false, 1]")
	r.expectNoErrors()
}
