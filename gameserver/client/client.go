// Package client is a Downlink client without a screen, for bots, tests and tools.
//
// A session goes [Dial], [Client.Login], [Client.Spawn], and then [Client.Play] once a step. The client answers
// the server's pings and confirms the shots that hit it by itself, as they arrive, and keeps a [State] that any
// goroutine may read or wait on. The rules of play are in [Game]; the rest is the socket and the site.
//
// The package is public, and its API names no type of another package of this module. It imports none of the server's rules.
package client

import (
	"cmp"
	"context"
	"crypto/ed25519"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"net/http"
	"net/url"
	"sync"
	"time"

	"dlmp/gameserver/protocol"
	"dlmp/gameserver/transport"
)

// Options configure a client. The zero value works for a server with a trusted certificate.
type Options struct {
	// HTTPClient reaches the server and its site. Nil means http.DefaultClient.
	HTTPClient *http.Client

	// Transport carries the game. Empty means [WebSocket]. Maps and the login go over HTTP with either.
	Transport Transport

	// UDPAddress is the "host:port" to dial for [UDP], in place of the one that the server offers.
	UDPAddress string

	// KeyDir is a private folder, made when needed, that keeps this device's key for each server and the key that each
	// origin proved at the first visit. An origin that later proves another fails with a [*ServerKeyError].
	KeyDir string

	// ServerKey pins the server's key, spelt as in /server.json. Any other fails with a [*ServerKeyError].
	// It replaces the one that KeyDir holds for the origin.
	ServerKey string

	// DeviceKey returns this device's key for the server that has proved serverKey, in place of the one in KeyDir. Keep a
	// separate one for each server. An error ends the handshake. With neither, each connection has a new key.
	DeviceKey func(serverKey ed25519.PublicKey) (ed25519.PrivateKey, error)

	// Site is the origin to which passwords and other proofs may go, such as "https://accounts.example.com". Empty means the server's own.
	// A server that names any other gets no login.
	Site string

	// OnPose, if set, gets each pose of a player in view as it arrives. It must be quick, and must not call the client.
	OnPose func(player uint32, pose Pose)
}

// DisconnectError is the server's reason for ending or refusing a session.
type DisconnectError struct {
	Cause  string // "quit", "refused", "kicked", "banned", "timeout", "shutdown", "full", "malformed", "flooding", "too_slow", "lost", "replaced", "revoked", "restart", "finished" or "unknown"
	Reason string // for the player to read
}

func (e *DisconnectError) Error() string { return "disconnected (" + e.Cause + "): " + e.Reason }

func public(err error) error {
	if d, ok := errors.AsType[*protocol.Disconnect](err); ok {
		return &DisconnectError{Cause: d.Cause.String(), Reason: d.Reason}
	}
	return err
}

// Client is one session. Any goroutine may call its methods.
type Client struct {
	base      *url.URL
	site      *url.URL
	http      *http.Client
	carrier   Transport
	route     transport.Route
	conn      *transport.ClientConn
	serverKey ed25519.PublicKey
	device    ed25519.PrivateKey
	began     time.Time
	done      chan struct{}

	loaders sync.WaitGroup
	ticker  *time.Timer // finishes the game's reloads and projectiles when nobody plays

	sending sync.Mutex // keeps the game's messages in order; taken before mu
	mu      sync.Mutex
	game    *Game
	state   State // without the game's part
	hidden  hidden
	changed chan struct{} // closed at the next change; nil while nobody waits
	err     error
}

// Dial connects to the server at an origin such as "https://play.example.com". The session is then in PreAuth.
func Dial(ctx context.Context, origin string, o Options) (*Client, error) {
	base, err := parseOrigin(origin)
	if err != nil {
		return nil, err
	}
	site, err := parseOrigin(cmp.Or(o.Site, origin))
	if err != nil {
		return nil, err
	}
	c := &Client{base: base, site: site, http: cmp.Or(o.HTTPClient, http.DefaultClient), carrier: o.Transport, began: time.Now(), done: make(chan struct{})}
	c.state.Views = map[string]View{}
	c.hidden = hidden{results: map[string]*protocol.ViewResult{}, stopLoading: func() {}, stopDefinitions: func() {}}
	data, err := c.get(ctx, protocol.ServerInfoPath, 1<<16)
	if err != nil {
		return nil, err
	}
	var info protocol.ServerInfo
	if err := json.Unmarshal(data, &info); err != nil || info.WebSocket == "" {
		return nil, fmt.Errorf("%s is not a Downlink server", origin)
	}
	if c.route, err = c.routeTo(info, o); err != nil {
		return nil, err
	}
	c.conn, err = transport.Dial(ctx, c.route, func(serverKey ed25519.PublicKey) (_ ed25519.PrivateKey, err error) {
		c.serverKey = serverKey
		c.device, err = trust{origin: base, pin: o.ServerKey, dir: o.KeyDir, keys: o.DeviceKey}.deviceKey(serverKey)
		return c.device, err
	})
	if err != nil {
		return nil, public(err)
	}
	c.game = newGame(c.StepInterval(), rand.Uint64())
	c.game.onPose = o.OnPose
	c.ticker = time.AfterFunc(math.MaxInt64, func() { _ = c.Play(func(*Game) {}) })
	go c.read()
	return c, nil
}

func parseOrigin(text string) (*url.URL, error) {
	u, err := url.Parse(text)
	if err != nil || (u.Scheme != "https" && u.Scheme != "http") || u.Host == "" {
		return nil, fmt.Errorf("%q is not an origin, such as https://play.example.com", text)
	}
	return u, nil
}

func (c *Client) resolve(path string) *url.URL { return c.base.ResolveReference(&url.URL{Path: path}) }

func (c *Client) get(ctx context.Context, path string, limit int64) ([]byte, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, c.resolve(path).String(), nil)
	if err != nil {
		return nil, err
	}
	response, err := c.http.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("%s: %s", request.URL, response.Status)
	}
	return io.ReadAll(io.LimitReader(response.Body, limit))
}

// StepInterval is the time between the server's steps, and so between a client's moves.
func (c *Client) StepInterval() time.Duration {
	return time.Second / time.Duration(max(c.conn.Welcome.StepRate, 1))
}

// Done is closed when the session has ended.
func (c *Client) Done() <-chan struct{} { return c.done }

// Err is nil while the session lasts, and then a [*DisconnectError].
func (c *Client) Err() error {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.err
}

// Close leaves the server.
func (c *Client) Close() {
	quit := &protocol.Disconnect{Cause: protocol.CauseQuit, Reason: "You left the server."}
	c.end(quit)
	hangUp := time.AfterFunc(time.Second, c.conn.Close)
	defer hangUp.Stop()
	_ = c.conn.Send(quit) // the server's answer ends read, so that the socket closes with nothing unread
	<-c.done
}

func (c *Client) end(why *protocol.Disconnect) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.err == nil {
		c.err = public(why)
	}
}

func (c *Client) send(m protocol.Message) error {
	if err := c.Err(); err != nil {
		return err
	}
	return c.conn.Send(m)
}

func (c *Client) read() {
	defer close(c.done)
	defer func() {
		c.conn.Close()
		c.ticker.Stop()
		c.hidden.stopLoading() // only this goroutine sets it
		c.hidden.stopDefinitions()
		c.loaders.Wait()
	}()
	for {
		messages, err := c.conn.Receive()
		if err != nil {
			c.end(&protocol.Disconnect{Cause: protocol.CauseLost, Reason: "The connection was lost: " + err.Error()})
			return
		}
		c.take(messages)
		for _, m := range messages {
			if why, ended := m.(*protocol.Disconnect); ended {
				c.end(why)
				return
			}
		}
	}
}
