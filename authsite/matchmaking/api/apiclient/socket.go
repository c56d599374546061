package apiclient

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"sync"

	"github.com/coder/websocket"

	"dlmp/authsite/matchmaking/api"
)

// Socket follows a player's state, and keeps the player present until it is closed. It keeps only the latest state,
// so nobody need read it. It does not reconnect.
type Socket struct {
	conn *websocket.Conn

	mu      sync.Mutex
	state   *api.State
	err     error
	changed chan struct{} // is closed, and replaced, at each change of those
}

// Watch opens a socket, and returns once it has the state. The context bounds only that.
func (c *Client) Watch(ctx context.Context) (*Socket, error) {
	conn, response, err := websocket.Dial(ctx, c.Origin+api.Prefix+"/socket", &websocket.DialOptions{HTTPClient: c.HTTP}) //nolint:bodyclose // Dial does
	if err != nil {
		if response != nil && response.StatusCode >= http.StatusBadRequest {
			return nil, refusalIn(response)
		}
		return nil, err
	}
	conn.SetReadLimit(maxAnswer)
	s := &Socket{conn: conn, changed: make(chan struct{})}
	go s.read(context.WithoutCancel(ctx))
	hello, err := json.Marshal(api.ClientMessage{Type: api.HelloMessage, Session: c.Session.Token})
	if err == nil {
		err = conn.Write(ctx, websocket.MessageText, hello)
	}
	if err == nil {
		_, err = s.Until(ctx, func(api.State) bool { return true })
	}
	if err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

func (s *Socket) read(ctx context.Context) {
	for {
		var m api.ServerMessage
		_, data, err := s.conn.Read(ctx)
		if err == nil {
			err = json.Unmarshal(data, &m)
		}
		s.mu.Lock()
		switch {
		case m.State != nil:
			s.state = m.State
		case m.Error != nil:
			s.err = &Error{Refusal: *m.Error}
		case s.err == nil:
			s.err = err
		}
		close(s.changed)
		s.changed = make(chan struct{})
		s.mu.Unlock()
		if err != nil {
			return
		}
	}
}

// Until returns the latest state as soon as it is wanted, or why the socket ended first.
func (s *Socket) Until(ctx context.Context, wanted func(api.State) bool) (api.State, error) {
	for {
		s.mu.Lock()
		state, err, changed := s.state, s.err, s.changed
		s.mu.Unlock()
		if state != nil && wanted(*state) {
			return *state, nil
		}
		if err != nil {
			return api.State{}, err
		}
		select {
		case <-changed:
		case <-ctx.Done():
			if state == nil {
				return api.State{}, ctx.Err()
			}
			return *state, fmt.Errorf("the player is still %s at revision %d: %w", state.Phase, state.Revision, ctx.Err())
		}
	}
}

// Await is [Socket.Until] for a phase. One that has passed does not count.
func (s *Socket) Await(ctx context.Context, phase api.Phase) (api.State, error) {
	return s.Until(ctx, func(state api.State) bool { return state.Phase == phase })
}

// Close ends the socket at once.
func (s *Socket) Close() { _ = s.conn.CloseNow() }
