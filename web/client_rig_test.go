package web_test

import (
	"crypto/ed25519"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"testing"
	"time"

	"github.com/a-h/templ"

	"dlmp/gameserver/protocol"
	"dlmp/gameserver/transport"
	"dlmp/views"
	"dlmp/web"
	"dlmp/web/browsertest"
)

// recordingStage is the real stage, and keeps what it is given.
const recordingStage = `import { Stage as Real } from "./real-stage.js";
export class Stage extends Real {
	constructor(canvas, tags) { super(canvas, tags); window.stage = this; this.looked = 0; }
	get player() { return this.pose(); }
	loadMap(map) { this.map = map; super.loadMap(map && {spawn_points: [], ...map}); }
	setQuality(quality) { this.quality = quality; }
	frame(seconds, controls, others, scene) {
		Object.assign(this, {controls, others});
		this.looked += controls.lookX;
		super.frame(seconds, controls, others, scene);
	}
}`

// blankDisplay draws nothing, since that is slow in software.
const blankDisplay = `export class Display {
	quality = {observe() {}};
	size = {width: innerWidth, height: innerHeight};
	load() {}
	draw() {}
}`

const viewPolicy = "sandbox allow-scripts allow-forms; default-src 'self'; style-src 'self' 'unsafe-inline'; connect-src 'none'; form-action 'none'"

// A rig is the real client in a browser, connected through the real transport to a server that the test plays.
type rig struct {
	*browsertest.Browser

	t        *testing.T
	mux      *http.ServeMux
	url      string
	key      ed25519.PublicKey
	accepted chan *transport.Conn
	conn     *transport.Conn
	inbox    []transport.Arrival
	ended    *protocol.Disconnect
}

// newRig starts the server and the browser, and opens no page.
func newRig(t *testing.T) *rig {
	t.Helper()
	r := &rig{t: t, mux: http.NewServeMux(), accepted: make(chan *transport.Conn, 8)}
	server := httptest.NewServer(r.mux)
	t.Cleanup(server.Close)
	r.url = server.URL
	origin, err := url.Parse(server.URL)
	if err != nil {
		t.Fatal(err)
	}
	public, private, err := ed25519.GenerateKey(nil)
	if err != nil {
		t.Fatal(err)
	}
	r.key = public
	listener := transport.NewListener(transport.Options{
		Key: private, Origins: []*url.URL{origin}, StepRate: 20, ConnectionsPerAddress: 8,
		Accept: func(c *transport.Conn) { r.accepted <- c },
	})
	t.Cleanup(listener.Close)

	r.mux.Handle("/socket", listener)
	r.mux.Handle(web.Prefix, web.Handler())
	r.mux.Handle("/play", templ.Handler(views.Play("Test Town")))
	stage, err := os.ReadFile("scene/stage.js")
	if err != nil {
		t.Fatal(err)
	}
	r.serve("/assets/scene/real-stage.js", string(stage))
	r.serve("/assets/scene/stage.js", recordingStage)
	r.serve("/assets/scene/display.js", blankDisplay)
	r.serve("/server.json", `{"websocket": "/socket"}`)
	r.serve("/blank.html", "<!DOCTYPE html>")
	r.mux.HandleFunc("/view.css", func(w http.ResponseWriter, req *http.Request) {
		w.Header().Set("Content-Type", "text/css")
		if req.FormValue("styles") == "wide" {
			_, _ = io.WriteString(w, "#view { letter-spacing: 3px }")
		}
	})
	r.mux.HandleFunc("/views/", func(w http.ResponseWriter, req *http.Request) {
		w.Header().Set("Content-Security-Policy", viewPolicy)
		templ.Handler(views.Frame("View", []string{"/view.css"}, nil)).ServeHTTP(w, req)
	})
	r.Browser = browsertest.New(t)
	return r
}

func (r *rig) serve(path, content string) {
	r.mux.Handle("GET "+path, web.NewFile(path, []byte(content)))
}

// connect opens /play and waits for the handshake.
func (r *rig) connect() {
	r.t.Helper()
	r.Goto(r.url + "/play")
	select {
	case r.conn = <-r.accepted:
		r.inbox, r.ended = nil, nil
	case <-time.After(r.Timeout):
		r.t.Fatalf("the client did not connect: %q %q", r.Text("body"), r.Errors())
	}
}

// join connects, and admits and spawns the player with these actions.
func (r *rig) join(actions ...protocol.ActionInfo) {
	r.t.Helper()
	r.connect()
	r.send(&protocol.Admitted{Player: 1, Name: "Ada"}, &protocol.Actions{List: actions}, &protocol.World{})
	next[*protocol.SpawnRequest](r)
	r.send(&protocol.Spawn{Placement: protocol.Placement{Life: 1}})
	r.Wait("stage.player")
}

func (r *rig) send(messages ...protocol.Message) {
	for _, m := range messages {
		r.conn.Send(m)
	}
	r.conn.Flush()
}

// until drains the connection, and answers pings, until done is true.
func (r *rig) until(what string, done func() bool) {
	r.t.Helper()
	poll := time.NewTicker(5 * time.Millisecond)
	defer poll.Stop()
	for deadline := time.Now().Add(r.Timeout); !done(); <-poll.C {
		if r.ended != nil || time.Now().After(deadline) {
			r.t.Fatalf("%s did not come (session: %v; page: %q)", what, r.ended, r.Errors())
		}
		known := len(r.inbox)
		r.inbox, r.ended = r.conn.Drain(r.inbox)
		for i, arrival := range r.inbox[known:] {
			switch m := arrival.Message.(type) {
			case *protocol.Ping:
				r.send(&protocol.Pong{Echo: m.Time, Time: m.Time})
			case *protocol.Move: // poses are only lent
				r.inbox[known+i].Message = new(*m)
			case *protocol.Drive:
				r.inbox[known+i].Message = new(*m)
			}
		}
	}
}

// next returns the client's next message of type M. It fails if another reliable message comes before a reliable M.
func next[M protocol.Message](r *rig) (found M) {
	r.t.Helper()
	r.until(fmt.Sprintf("%T", found), func() bool {
		for i, arrival := range r.inbox {
			if m, ok := arrival.Message.(M); ok {
				found, r.inbox = m, append(r.inbox[:i], r.inbox[i+1:]...)
				return true
			}
			if protocol.KindOf(found).Reliable() && protocol.KindOf(arrival.Message).Reliable() {
				r.t.Fatalf("got %#v, want a %T", arrival.Message, found)
			}
		}
		return false
	})
	return found
}

func (r *rig) expectAction(name string, pressed bool) {
	r.t.Helper()
	if got, want := *next[*protocol.Action](r), (protocol.Action{Name: name, Pressed: pressed}); got != want {
		r.t.Fatalf("got %+v, want %+v", got, want)
	}
}

// openView opens a view whose URL ends in its name, and waits until it shows html.
func (r *rig) openView(open protocol.ViewOpen, html string) *browsertest.Document {
	r.t.Helper()
	open.URL = "/views/" + open.Name
	r.send(&open, &protocol.ViewState{View: open.View, Content: html})
	r.Wait(fmt.Sprintf("document.querySelector('[data-view=%q][data-shown]')", open.Name))
	return r.Frame(open.URL)
}

// expectValue fails unless a JavaScript expression has the value that is written in JSON.
func expectValue(t *testing.T, d *browsertest.Document, expression, want string) {
	t.Helper()
	var got [2]string
	d.Eval(fmt.Sprintf("(async () => [JSON.stringify(await (%s)), JSON.stringify(%s)])()", expression, want), &got)
	if got[0] != got[1] {
		t.Errorf("%s\n got %s\nwant %s", expression, got[0], got[1])
	}
}

func (r *rig) expectNoErrors() {
	r.t.Helper()
	if problems := r.Errors(); len(problems) > 0 {
		r.t.Errorf("the page reported %q", problems)
	}
}
