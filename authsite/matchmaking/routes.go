package matchmaking

import (
	"context"
	"fmt"
	"net"
	"net/netip"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/jackc/pgx/v5"

	"dlmp/authsite/link"
)

// RouteKind names a field of a [link.Route].
type RouteKind string

// The kinds.
const (
	DirectRoute    RouteKind = "direct"
	WebSocketRoute RouteKind = "websocket"
	RelayRoute     RouteKind = "relay"
)

// RouteKinds returns them all.
func RouteKinds() []RouteKind { return []RouteKind{DirectRoute, WebSocketRoute, RelayRoute} }

func kindsOf(r link.Route) []RouteKind {
	has := map[RouteKind]bool{DirectRoute: r.Direct != nil, WebSocketRoute: r.WebSocket != "", RelayRoute: r.Relay != ""}
	return slices.DeleteFunc(RouteKinds(), func(kind RouteKind) bool { return !has[kind] })
}

// validKinds wants at least one, and each once.
func validKinds(kinds []RouteKind) bool {
	known := slices.DeleteFunc(RouteKinds(), func(kind RouteKind) bool { return !slices.Contains(kinds, kind) })
	return len(known) > 0 && len(known) == len(kinds)
}

// checkReach fails the match, with [ErrUnreachable], if a player's client can follow none of the server's routes.
// Those players' tickets leave the region, and so do the tickets like theirs that come in the next [RouteMemory].
// Only what a server has registered is held against a region, so no client's claim can close one to other players.
func (c *change) checkReach(ctx context.Context, offered []RouteKind) error {
	rows, _ := c.tx.Query(ctx, `SELECT to_json(t) FROM tickets t WHERE id = ANY (`+opaque("$1")+`) AND NOT routes && $2 ORDER BY array_position($1, id)`, c.tickets(), offered)
	stranded, err := pgx.CollectRows(rows, pgx.RowTo[Ticket])
	if err != nil {
		return err
	}
	if len(stranded) == 0 {
		c.touch() // so that the players' locks come before the region's, as they do below
		c.writes.Queue(`DELETE FROM route_gaps WHERE region = $1 AND NOT offered @> $2`, c.Region, offered)
		return nil
	}
	fault := fmt.Sprintf("the server %s has the routes %v, and the client in slot %d needs one of %v",
		c.ServerName, offered, c.Participant(stranded[0].Account).Slot, stranded[0].Routes)
	if err := c.become(Failed, line(fault), 0); err != nil {
		return err
	}
	bar := Setback{Fault: NoRoute, Until: c.now.Add(RouteMemory)}
	c.writes.Queue(`INSERT INTO route_gaps (region, offered, until) VALUES ($1, $2, $3) ON CONFLICT (region) DO UPDATE SET offered = $2, until = $3`, c.Region, offered, bar.Until)
	for _, t := range stranded {
		c.writes.Queue(`UPDATE tickets SET setbacks = setbacks || $2 WHERE id = $1`, t.ID, map[string]Setback{c.Region: bar})
		if !slices.ContainsFunc(t.Reachable(c.now), func(region string) bool { return region != c.Region }) {
			c.release(*c.Participant(t.Account), TicketNoRoute)
		}
	}
	for _, p := range c.Participants {
		c.requeue(p) // which leaves a ticket that has ended
	}
	return kept{ErrUnreachable}
}

// validRoute matters because pages lead players to these addresses.
func validRoute(r link.Route) bool {
	const maxRelay = 4096
	if r.Direct != nil {
		host, port, err := net.SplitHostPort(r.Direct.UDP)
		number, badPort := strconv.ParseUint(port, 10, 16)
		if err != nil || host == "" || badPort != nil || number == 0 || line(r.Direct.UDP) != r.Direct.UDP || !isOrigin(r.Direct.Origin, "http", "https") {
			return false
		}
	}
	if r.WebSocket != "" && !isOrigin(r.WebSocket, "wss") && (!isOrigin(r.WebSocket, "ws") || !onLoopback(r.WebSocket)) {
		return false
	}
	return r != link.Route{} && len(r.Relay) <= maxRelay && !strings.ContainsFunc(r.Relay, unicode.IsControl)
}

func isOrigin(text string, schemes ...string) bool {
	u, err := url.Parse(text)
	return err == nil && line(text) == text && slices.Contains(schemes, u.Scheme) && u.Hostname() != "" && text == u.Scheme+"://"+u.Host
}

func onLoopback(origin string) bool {
	u, _ := url.Parse(origin) // isOrigin has
	address, _ := netip.ParseAddr(u.Hostname())
	return address.IsLoopback() || u.Hostname() == "localhost"
}
