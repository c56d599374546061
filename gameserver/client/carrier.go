package client

import (
	"cmp"
	"crypto/ed25519"
	"encoding/base64"
	"errors"
	"fmt"

	"dlmp/gameserver/protocol"
	"dlmp/gameserver/transport"
)

// Transport is what carries a session's messages. The game is the same on each.
type Transport string

// The transports.
const (
	WebSocket Transport = "ws"
	UDP       Transport = "udp"
)

// ErrNoUDP is the error of [Dial] over [UDP] to a server that offers none. [WebSocket] works with every server.
var ErrNoUDP = errors.New("the server offers no UDP")

func (c *Client) routeTo(info protocol.ServerInfo, o Options) (transport.Route, error) {
	route := transport.Route{URL: c.resolve(info.WebSocket), HTTP: c.http}
	switch cmp.Or(o.Transport, WebSocket) {
	case WebSocket:
		return route, nil
	case UDP:
		if route.UDP = cmp.Or(o.UDPAddress, info.UDP); route.UDP == "" {
			return route, ErrNoUDP
		}
		key, err := base64.RawURLEncoding.DecodeString(info.Key)
		if route.Key = key; err != nil || len(key) != ed25519.PublicKeySize {
			return route, fmt.Errorf("%s names no valid key", c.resolve(protocol.ServerInfoPath))
		}
		return route, nil
	}
	return route, fmt.Errorf("the transport must be %q or %q, not %q", WebSocket, UDP, o.Transport)
}

// Reconnecting reports whether the connection has dropped and the client is trying to resume its session.
// Reliable messages, such as chat, wait meanwhile. If it cannot resume, the session ends.
func (c *Client) Reconnecting() bool { return c.conn.Resuming() }

// Resumes counts the times that the session has gone on after a drop.
func (c *Client) Resumes() int { return c.conn.Resumes() }

// Interrupt drops the connection as a network would, and the client then resumes. It is for trying how a game bears that.
func (c *Client) Interrupt() { c.conn.Interrupt() }

// Abandon ends the session without a word to the server, as a crash would. The server keeps the player until its grace is over.
func (c *Client) Abandon() {
	c.end(&protocol.Disconnect{Cause: protocol.CauseLost, Reason: "The session was abandoned."})
	c.conn.Close()
	<-c.done
}
