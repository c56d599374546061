package client

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"dlmp/gameserver/protocol"
)

// Revision is the revision of the wire protocol that this client speaks. A request to join a ranked match names it.
const Revision = protocol.Revision

// ErrNoRoute is the error of [Join] for an assignment that this client cannot follow, such as one with only a relay route.
var ErrNoRoute = errors.New("the match has no route for this transport")

// Assignment is a player's way into a ranked match. The assignment that the matchmaking API answers with decodes into it.
type Assignment struct {
	// Token is the join authorisation. It works once, within a minute.
	Token     string `json:"token"`
	ServerKey string `json:"server_key"`
	Route     Route  `json:"route"`
}

// Route is how a match server is reached, as the matchmaking API spells it. Each way may be absent.
type Route struct {
	Direct *DirectRoute `json:"direct,omitempty"`
	// WebSocket is a wss:// origin.
	WebSocket string `json:"websocket,omitempty"`
	// Relay is a Steam Datagram Relay route. This client cannot use it.
	Relay string `json:"relay,omitempty"`
}

// DirectRoute has the "host:port" of a match server's UDP carrier, and the origin that serves its map.
type DirectRoute struct {
	UDP    string `json:"udp"`
	Origin string `json:"origin"`
}

// Routes names those that [Join] can follow with this transport, as a ticket of the matchmaking API wants them.
func (t Transport) Routes() []string {
	if t == UDP {
		return []string{"direct"}
	}
	return []string{"direct", "websocket"}
}

// Join is [Dial] and [Client.Login] for a ranked match. It shows the token only to a server that has proved the
// assignment's key. Of the options it takes HTTPClient, Transport, UDPAddress and DeviceKey.
// The session ends with the cause "finished" when the match does; to come back after any other end, ask the API for a new assignment.
func Join(ctx context.Context, a Assignment, o Options) (*Client, error) {
	if !isKey(a.ServerKey) || a.Token == "" {
		return nil, errors.New("an assignment needs a token and the server's key")
	}
	o.ServerKey, o.KeyDir = a.ServerKey, "" // a match server's key is never met again
	var origin string
	switch direct := a.Route.Direct; {
	case o.Transport != UDP && a.Route.WebSocket != "":
		origin = "http" + strings.TrimPrefix(a.Route.WebSocket, "ws")
	case direct != nil:
		origin, o.UDPAddress = direct.Origin, cmp.Or(o.UDPAddress, direct.UDP)
	case a.Route.Relay != "":
		return nil, fmt.Errorf("%w: its relay route needs Valve's SDK", ErrNoRoute)
	default:
		return nil, ErrNoRoute
	}
	c, err := Dial(ctx, origin, o)
	if err != nil {
		return nil, err
	}
	if err := c.SubmitToken(ctx, a.Token); err != nil {
		c.Close()
		return nil, cmp.Or(refusalOf(c), err)
	}
	return c, nil
}

// refusalOf returns the server's reason for ending a session, or nil if the client ended it.
func refusalOf(c *Client) error {
	if why, _ := errors.AsType[*DisconnectError](c.Err()); why != nil && why.Cause != protocol.CauseQuit.String() {
		return why
	}
	return nil
}
