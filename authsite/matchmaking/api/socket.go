package api

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"net/http"
	"net/netip"
	"strings"
	"sync"
	"time"

	"github.com/coder/websocket"
	"golang.org/x/net/http/httpguts"

	"dlmp/authsite/onetime"
)

// socket is one client's WebSocket. Its handler's goroutine writes, and another reads.
// It holds one state and no queue, so a client that reads slowly skips to the latest.
type socket struct {
	conn    *websocket.Conn
	address netip.Addr
	// These are set by the hello.
	account string
	session []byte

	// end closes the socket, and tells the client why if the cause is a [refusal].
	end  context.CancelCauseFunc
	wake signal

	mu      sync.Mutex
	offered *State // and not yet looked at
	has     *int64 // the client's revision, if it has any
	asked   bool   // whether the client waits for an answer
}

func (s *socket) offer(state *State) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.offered = state
	s.wake.raise()
}

func (s *socket) ask(has *int64) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.has, s.asked = has, true
}

// next returns what the client is owed, if anything. At a beat, that is at least word that it is up to date.
func (s *socket) next(beat bool) *ServerMessage {
	s.mu.Lock()
	defer s.mu.Unlock()
	state := s.offered
	switch s.offered = nil; {
	case state != nil && (s.has == nil || *s.has != state.Revision):
		s.has, s.asked = &state.Revision, false
		return &ServerMessage{Type: StateMessage, State: state}
	case state != nil && s.asked, beat && !s.asked && s.has != nil:
		s.asked = false
		return &ServerMessage{Type: CurrentMessage, Revision: s.has}
	}
	return nil
}

// isHandshake makes the library's own checks first, since that refuses in plain text.
func isHandshake(r *http.Request) bool {
	const keySize = 16
	key, err := base64.StdEncoding.DecodeString(strings.Join(r.Header.Values("Sec-WebSocket-Key"), ","))
	return err == nil && len(key) == keySize && r.Method == http.MethodGet && r.ProtoAtLeast(1, 1) && r.Header.Get("Sec-WebSocket-Version") == "13" &&
		httpguts.HeaderValuesContainsToken(r.Header["Connection"], "upgrade") && httpguts.HeaderValuesContainsToken(r.Header["Upgrade"], "websocket")
}

func (a *API) serveSocket(c *call) (any, error) {
	if !isHandshake(c.r) {
		return nil, errNotWebSocket
	}
	leave, err := a.hub.enter(c.address, a.o.Exempt(c.address))
	if err != nil {
		return nil, err
	}
	defer leave()
	// Any origin will do, since no cookie counts.
	conn, err := websocket.Accept(c.w, c.r, &websocket.AcceptOptions{InsecureSkipVerify: true})
	if err != nil {
		c.status = http.StatusBadRequest
		return nil, nil // Accept has answered.
	}
	c.status = http.StatusSwitchingProtocols
	conn.SetReadLimit(MaxMessage)
	ctx, end := context.WithCancelCause(context.WithoutCancel(c.r.Context()))
	s := &socket{conn: conn, address: c.address, end: end, wake: make(signal, 1)}
	var reading sync.WaitGroup
	reading.Go(func() { end(a.read(ctx, s)) })
	end(a.write(ctx, s))
	a.hangUp(s, context.Cause(ctx))
	reading.Wait()
	return nil, nil
}

// read returns why the socket must end.
func (a *API) read(ctx context.Context, s *socket) error {
	late := time.AfterFunc(a.pace.patience, func() { s.end(errTimeout) })
	hello, err := s.receive(ctx, HelloMessage)
	if late.Stop(); err != nil {
		return err
	}
	if err := a.greet(ctx, s, hello); err != nil {
		return err
	}
	defer a.hub.detach(s)
	for {
		resync, err := s.receive(ctx, ResyncMessage)
		if err == nil {
			err = a.rates.chargeCaller(s.account, a.o.Now())
		}
		if err != nil {
			return err
		}
		s.ask(resync.Revision)
		a.hub.mark(a.hub.stale, s.account)
	}
}

// receive waits until the connection closes, since a cancelled read would cut it before the client is told why.
func (s *socket) receive(ctx context.Context, expected MessageType) (ClientMessage, error) {
	kind, data, err := s.conn.Read(context.WithoutCancel(ctx))
	if err != nil {
		return ClientMessage{}, err
	}
	if kind != websocket.MessageText {
		return ClientMessage{}, malformed("Send JSON in text messages.")
	}
	return parseMessage(data, expected)
}

func parseMessage(data []byte, expected MessageType) (m ClientMessage, err error) {
	switch err := decode(data, &m, "type"); {
	case err != nil:
		return m, err
	case m.Type != expected:
		return m, malformed("The first message must be a hello, and every later one a resync.")
	case m.Type != HelloMessage && m.Session != "":
		return m, unknownField("session")
	case m.Revision != nil && *m.Revision < 0:
		return m, malformed("A revision cannot be negative.")
	}
	return m, nil
}

func (a *API) greet(ctx context.Context, s *socket, hello ClientMessage) error {
	ctx, cancel := a.bounded(ctx)
	defer cancel()
	s.session = onetime.Hash(hello.Session)
	doubts := a.hub.doubts.Load()
	p, err := a.authenticate(ctx, a.findPlayer, s.session, s.address, a.o.Now())
	if err == nil {
		err = a.rates.chargeCaller(p.account, a.o.Now())
	}
	if err != nil {
		return a.explain(ctx, err)
	}
	a.present(ctx, p.account)
	s.account = p.account
	s.ask(hello.Revision)
	return a.hub.attach(s, doubts)
}

// write returns why the socket must end, or nil if that is known already.
func (a *API) write(ctx context.Context, s *socket) (err error) {
	beats := time.NewTicker(a.pace.beat)
	defer beats.Stop()
	for err == nil {
		beat := false
		select {
		case <-ctx.Done():
			return nil
		case <-a.hub.closing:
			return errUnavailable
		case <-s.wake:
		case <-beats.C:
			beat = true
		}
		if m := s.next(beat); m != nil {
			a.meters.messages.WithLabelValues(string(m.Type)).Inc()
			err = s.send(m, a.pace.patience)
		}
		if beat && err == nil {
			pinging, cancel := context.WithTimeout(ctx, a.pace.patience)
			err = s.conn.Ping(pinging)
			cancel()
		}
	}
	return err
}

func (s *socket) send(m *ServerMessage, patience time.Duration) error {
	data, err := json.Marshal(m)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	return s.conn.Write(ctx, websocket.MessageText, data)
}

// hangUp closes with 1013 if the client should come back as it is, and with 1008 if not.
func (a *API) hangUp(s *socket, cause error) {
	defer func() { _ = s.conn.CloseNow() }()
	refused, ok := errors.AsType[refusal](cause)
	if !ok || s.send(&ServerMessage{Type: ErrorMessage, Error: &refused.Refusal}, a.pace.patience) != nil {
		return
	}
	a.meters.messages.WithLabelValues(string(ErrorMessage)).Inc()
	status := websocket.StatusPolicyViolation
	if refused.wait > 0 || refused.status >= http.StatusInternalServerError {
		status = websocket.StatusTryAgainLater
	}
	_ = s.conn.Close(status, refused.Code)
}
