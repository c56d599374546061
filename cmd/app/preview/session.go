package preview

import (
	"context"
	"net/http"
	"time"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"

	"dlmp/gameserver/bridge"
	"dlmp/gameserver/protocol"
)

// maxRequest bounds a message from the page, and with it the state. A larger one closes the socket.
const maxRequest = 4 << 20

// request is a message from the page. web/preview/main.js is the other end.
type request struct {
	Type string `json:"type"`

	// "show"
	Resource string  `json:"resource"`
	View     string  `json:"view"`
	State    *string `json:"state"` // nil for the sample

	// "act"
	ID     string `json:"id"`
	Name   string `json:"name"`
	Fields string `json:"fields"`
}

type message = map[string]any

// session stands where the game server would: its page is the one player of a bridge of its own.
type session struct {
	library *library
	bridge  *bridge.Bridge
	viewer  *bridge.Viewer
	started time.Time
	write   func(message)

	openID uint32
	fault  error // of the newest render
}

// socket refuses a page of any other origin, a view included.
func (h *Handler) socket(w http.ResponseWriter, r *http.Request) {
	conn, err := websocket.Accept(w, r, nil)
	if err != nil {
		return
	}
	defer func() { _ = conn.CloseNow() }()
	conn.SetReadLimit(maxRequest)
	ctx, stop := context.WithCancel(r.Context())
	defer stop()

	s := &session{library: h.library, started: time.Now(), write: func(m message) {
		if wsjson.Write(ctx, conn, m) != nil {
			stop()
		}
	}}
	s.bridge = bridge.New(func(work func() func()) { work()() }, func(_ *bridge.View, err error) { s.fault = err })
	s.viewer = s.bridge.NewViewer(1, s)

	requests := make(chan request)
	go func() {
		defer close(requests)
		for {
			var next request
			if wsjson.Read(ctx, conn, &next) != nil {
				return
			}
			requests <- next
		}
	}()
	s.run(requests)
}

func (s *session) run(requests <-chan request) {
	for changed := s.list(); ; {
		select {
		case <-changed:
			changed = s.list()
		case r, open := <-requests:
			switch {
			case !open:
				return
			case r.Type == "show":
				s.show(r)
			case r.Type == "act":
				s.act(r)
			}
		}
	}
}

func (s *session) list() <-chan struct{} {
	entries, changed := s.library.list()
	s.write(message{"type": "resources", "resources": entries})
	return changed
}

// show renders a view. After a fault, the page keeps what it last showed of that view.
func (s *session) show(r request) {
	view := s.library.view(r.Resource, r.View)
	for _, open := range s.viewer.All() {
		if view != nil && open.View().Frame.Name == view.Frame.Name {
			open.Replace(view.View)
		} else {
			open.Close()
		}
	}
	reply := message{"type": "shown", "sample": "", "error": ""}
	defer s.write(reply)
	if view == nil {
		return
	}
	sample, err := sampleText(view)
	text := sample
	if r.State != nil {
		text, err = *r.State, nil
	}
	var state map[string]any
	if err == nil {
		state, err = parseState(text)
	}
	if err == nil {
		err = s.viewer.Open(view.View, state)
	}
	s.fault = nil
	s.bridge.Flush()
	if err == nil {
		err = s.fault
	}
	if reply["sample"] = sample; err != nil {
		reply["error"] = err.Error()
	}
}

func (s *session) act(r request) {
	submission := s.viewer.Submit(&protocol.ViewAction{View: s.openID, ID: r.ID, Name: r.Name, Fields: r.Fields}, "", time.Since(s.started))
	if submission != nil {
		s.write(message{"type": "accepted", "id": r.ID, "form": submission.Form})
		submission.Answer(nil)
	}
}

// Backlog is zero, since Send has written its message when it returns.
func (*session) Backlog() int { return 0 }

// Send passes the bridge's messages on to the page.
func (s *session) Send(m protocol.Message) {
	switch m := m.(type) {
	case *protocol.ViewOpen:
		s.openID = m.View
		s.write(message{"type": "open", "spec": message{
			"name": m.Name, "title": m.Title, "url": m.URL, "styles": m.Styles, "place": m.Place, "width": m.Width, "height": m.Height,
			"focus": m.Focus, "chat": m.Chat, "static": m.Static,
		}})
	case *protocol.ViewState:
		s.write(message{"type": "state", "content": m.Content})
	case *protocol.ViewClose:
		s.write(message{"type": "close"})
	case *protocol.ViewResult:
		problems := []message{}
		for _, problem := range m.Errors {
			problems = append(problems, message{"field": problem.Field, "message": problem.Message})
		}
		s.write(message{"type": "result", "id": m.ID, "errors": problems})
	}
}
