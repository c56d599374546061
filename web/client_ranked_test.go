package web_test

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"dlmp/authsite/token"
	"dlmp/gameserver/protocol"
	"dlmp/web/browsertest"
)

// queueStandIn takes the place of the site's frame. It keeps what it is told in told, and the keys that reach it in keys.
const queueStandIn = `<!DOCTYPE html><button>Accept</button><script>
	const told = [], keys = [], tell = (type, more) => parent.postMessage({type: "dlmp." + type, ...more}, "*");
	onmessage = ({data}) => told.push(data);
	onkeydown = ({key}) => key === "Escape" ? tell("escape") : keys.push(key);
	tell("ready");
</script>`

func TestABrowserQueuesWhileItPlaysAndGivesItsAuthorisationOnlyToItsMatch(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	site := strings.Replace(r.url, "127.0.0.1", "localhost", 1)
	var description atomic.Value
	description.Store("")
	r.mux.HandleFunc("GET 127.0.0.1/server.json", func(w http.ResponseWriter, _ *http.Request) {
		_, _ = fmt.Fprintf(w, `{%s "websocket": "/socket"}`, description.Load())
	})
	r.mux.HandleFunc("GET localhost/ranked/", func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, queueStandIn) })
	key := token.ServerID(r.key)
	link := func(key, back string) string {
		return r.url + "/play#" + url.Values{"join": {"a.b.c"}, "key": {key}, "back": {back}}.Encode()
	}
	accept := func() {
		t.Helper()
		select {
		case r.conn = <-r.accepted:
			r.inbox, r.ended = nil, nil
		case <-time.After(r.Timeout):
			t.Fatalf("the client did not connect: %q %q", r.Text("body"), r.Errors())
		}
	}
	expectEnding := func(screen, button string) {
		t.Helper()
		r.WaitText("[data-screen="+screen+"] #retry", button)
		expectValue(t, r.Document, `[location.hash, document.querySelectorAll("iframe").length]`, `["", 0]`)
		if len(r.accepted) > 0 {
			t.Fatalf("the page shook hands before it showed %s", screen)
		}
	}

	frame := r.queuesWhilePlaying(site)

	// The frame sends the player off. The address is this page's own, with another fragment.
	description.Store(`"match": "m", "queue": "` + site + `/ranked",`)
	r.Eval(`localStorage["dlmp.sensitivity"] = 2; addEventListener("pagehide", () => localStorage.clear())`, nil)
	frame.Eval(`tell("assignment", {comeback: "", url: `+browsertest.Quote(link(key, site+"/ranked/back?to=game"))+`})`, nil)
	accept()
	r.send(&protocol.LoginRequest{URL: site + "/ranked"})
	if got := next[*protocol.Login](r).Token; got != "a.b.c" {
		t.Errorf("the page logged in with %q", got)
	}
	expectValue(t, r.Document, `[sensitivity.value, login.hidden, JSON.stringify([localStorage, sessionStorage, location.href]).includes("a.b.c")]`, `["2", true, false]`)
	r.conn.Close(protocol.Disconnect{Cause: protocol.CauseFinished, Reason: "You won."})
	expectEnding("finished", "Continue")

	r.Reload()
	expectEnding("uninvited", "Back to the queue")
	r.Screenshot("match-reloaded")
	r.Click("#retry")
	r.Wait("location.href === " + browsertest.Quote(site+"/ranked/back?to=game"))

	r.Goto(link(strings.Repeat("A", len(key)), "javascript:alert(1)"))
	expectEnding("wrong_server", "Back to the queue")
	r.Eval(`import("/assets/client/match.js").then(m => void Object.assign(window, m))`, nil)
	strangers, _ := json.Marshal([]string{
		"", "javascript:alert(1)", "data:text/html,x", "/ranked/x", "//evil.example/ranked/", "https://evil.example/ranked/", "https://site.example.evil.example/ranked/",
		"https://site.example@evil.example/ranked/", "https://site.example/logout", "https://site.example/ranked/../logout", "https://site.example/ranked/%2e%2e/logout",
		"https://site.example/ranked-x", "http://site.example/ranked/back", "blob:https://site.example/ranked/x",
	})
	expectValue(t, r.Document, `[...new Set(`+string(strangers)+`.map(back => wayBack(back, "https://site.example/ranked")))]`, `["https://site.example/ranked"]`)
	expectValue(t, r.Document, `wayBack("javascript:alert(1)//x", "javascript:alert(1)/")`, `""`)
	r.Click("#retry")
	r.Wait("location.host.startsWith('localhost') && location.pathname.startsWith('/ranked')")

	// A server with the right key that asks for a login is no match's, and neither is one that does not say so.
	r.Goto(link(key, ""))
	accept()
	r.send(&protocol.LoginRequest{URL: site + "/login/game", Nonce: "n"})
	expectEnding("wrong_server", "Back to the queue")
	r.until("the end", func() bool { return r.ended != nil })
	for _, arrival := range r.inbox {
		if login, is := arrival.Message.(*protocol.Login); is {
			t.Errorf("a community server was sent %v", login)
		}
	}
	description.Store("")
	r.Goto(r.url + "/blank.html")
	r.Goto(link(key, ""))
	expectEnding("wrong_server", "Go back")
}

// queuesWhilePlaying leaves the player in a game with the queue's frame loaded, and returns that.
func (r *rig) queuesWhilePlaying(site string) *browsertest.Document {
	const inGame = `document.body.matches("[data-controls]") && document.activeElement.id === "world"`
	r.join(protocol.ActionInfo{Name: "ranked.open", Context: protocol.PlayContext, Key: "KeyK"}, protocol.ActionInfo{Name: "a.wave", Context: protocol.PlayContext, Key: "KeyJ"})
	offer := protocol.Ranked{URL: site + "/ranked/game", Visit: "1-2-ada", Action: "ranked.open", Open: true}
	r.send(&offer)
	frame := r.Frame("/ranked/game")
	frame.Wait("document.hasFocus() && told[0].visit === '1-2-ada' && told[0].routes.join() === 'websocket' && !location.href.includes(told[0].signature)")
	r.Wait(`!document.body.matches("[data-controls]")`)

	// A modal view goes over it, and gives the keyboard back.
	shop := r.openView(protocol.ViewOpen{View: 1, Name: "a.shop", Place: "center", Focus: true}, "<input autofocus>")
	shop.Wait("document.hasFocus()")
	r.Press("Escape")
	next[*protocol.ViewDismiss](r)
	frame.Wait("document.hasFocus()")
	frame.Eval(`tell("state", {phase: "queued", waited: 61000})`, nil)
	r.Press("Escape")
	r.Wait(inGame + ` && !ranked.checkVisibility({visibilityProperty: true})`)
	r.WaitText("#ranked-badge", "1:0")

	// A proposal shows, and takes no key. Nor does a view speak for the frame, or the frame keep a keyboard that it takes.
	hud := r.openView(protocol.ViewOpen{View: 2, Name: "a.hud", Place: "top"}, "HUD")
	hud.Eval(`parent.postMessage({type: "dlmp.assignment", url: "`+site+`/ranked/forged#"}, "*")`, nil)
	frame.Eval(`tell("state", {phase: "proposed", waited: 0, asks: true})`, nil)
	r.WaitText(".ranked-answer", "Press K to answer")
	frame.Eval("new Promise(lost => { onblur = () => lost(); focus(); document.hasFocus() || lost() })", nil)
	r.Wait(inGame + ` && document.title.startsWith("Match found")`)
	r.Press("KeyJ")
	r.expectAction("a.wave", true)
	r.expectAction("a.wave", false)
	r.Click("#ranked")
	frame.Wait("document.hasFocus() && keys.length === 0")
	r.Click("#ranked .view-close")
	r.Wait(inGame)
	return frame
}
