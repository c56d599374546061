package transport

import (
	"context"
	"crypto/ed25519"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/url"
	"time"

	"github.com/coder/websocket"

	"dlmp/gameserver/protocol"
	"dlmp/gameserver/transport/udp"
)

// Attempts to resume are spaced by a pause that doubles, and one that hangs is given up.
const (
	firstPause, maxPause = 100 * time.Millisecond, time.Second
	attemptTimeout       = 4 * time.Second
)

var errOtherKey = errors.New("the server has another key than the one expected")

// Route is a way to a server.
type Route struct {
	URL  *url.URL // the WebSocket's. On both carriers it names the address that the handshake signs.
	HTTP *http.Client

	UDP string            // "host:port", to go over datagrams instead
	Key ed25519.PublicKey // the server's. UDP needs it; any other is refused.
}

func (r Route) open(ctx context.Context) (socket, error) {
	if r.UDP != "" {
		t, err := udp.Dial(ctx, r.UDP, r.Key, udp.Game)
		return tunnel{t}, err
	}
	ws, _, err := websocket.Dial(ctx, r.URL.String(), &websocket.DialOptions{HTTPClient: r.HTTP}) //nolint:bodyclose // the library closes it
	if err != nil {
		return nil, err
	}
	return newWebSocket(ws, protocol.MaxServerPacket), nil
}

// shakeHands opens a socket, for a new session or for the one that resume names.
func (r Route) shakeHands(ctx context.Context, resume protocol.Token, keys DeviceKeys) (*exchange, *protocol.Welcome, error) {
	s, err := r.open(ctx)
	if err != nil {
		return nil, nil, err
	}
	stop := context.AfterFunc(ctx, s.close)
	x := &exchange{socket: s, side: protocol.Client}
	welcome, err := x.ask(Address(r.URL), resume, func(server ed25519.PublicKey) (ed25519.PrivateKey, error) {
		if r.Key != nil && !r.Key.Equal(server) {
			return nil, errOtherKey
		}
		return keys(server)
	})
	if !stop() {
		err = context.Cause(ctx)
	}
	if err == nil && resume != (protocol.Token{}) && x.token != resume {
		err = &sessionUnknown
	}
	if err != nil {
		s.close()
		return nil, nil, err
	}
	return x, welcome, nil
}

// Dial connects and runs the handshake. A refusal is a [*protocol.Disconnect].
func Dial(ctx context.Context, route Route, keys DeviceKeys) (*ClientConn, error) {
	c := &ClientConn{route: route, end: endpoint{side: protocol.Client}}
	x, welcome, err := route.shakeHands(ctx, protocol.Token{}, func(server ed25519.PublicKey) (_ ed25519.PrivateKey, err error) {
		c.route.Key = server
		c.device, err = keys(server)
		return c.device, err
	})
	if err != nil {
		return nil, err
	}
	c.Welcome = *welcome
	c.start(x)
	return c, nil
}

// redial tries to resume until the server answers or the grace is over.
func (c *ClientConn) redial(token protocol.Token) (*exchange, error) {
	ctx, cancel := context.WithTimeout(c.life, time.Duration(c.Welcome.Grace)*time.Second)
	defer cancel()
	for pause := firstPause; ; pause = min(2*pause, maxPause) {
		attempt, stop := context.WithTimeout(ctx, attemptTimeout)
		x, _, err := c.route.shakeHands(attempt, token, func(ed25519.PublicKey) (ed25519.PrivateKey, error) { return c.device, nil })
		stop()
		if _, refused := errors.AsType[*protocol.Disconnect](err); err == nil || refused || errors.Is(err, errOtherKey) {
			return x, err
		}
		select {
		case <-ctx.Done():
			return nil, fmt.Errorf("the server was not reached again within %d s: %w", c.Welcome.Grace, err)
		case <-time.After(pause/2 + rand.N(pause)):
		}
	}
}
