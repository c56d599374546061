package app

import (
	"errors"
	"fmt"
	"io"
	"net"
	"net/url"
	"os"
	"strconv"
	"strings"

	"dlmp/authsite/link"
	"dlmp/cmd/app/config"
	"dlmp/gameserver/agones"
	"dlmp/gameserver/textfile"
)

// maxRelayRoute is the most that the API takes.
const maxRelayRoute = 4096

func (s *matchServer) offersDirect() bool {
	return s.cfg.Match.DirectHost != "" && s.cfg.Game.UDPListen != config.UDPOff
}

// route says how players reach the server where Agones has put it, and has the server answer to those addresses.
func (s *matchServer) route(g agones.GameServer) (route link.Route, err error) {
	m := s.cfg.Match
	tcp, udp := g.Port(m.PortName, "tcp"), g.Port(m.PortName, "udp")
	if portOf(s.cfg.Web.Listen) == "0" { // which no Pod can have mapped
		tcp, udp = int(s.web.local().Port()), int(s.udp.local().Port())
	}
	if (tcp == 0 && strings.Contains(m.WebSocketURL, "{port}")) || (udp == 0 && s.offersDirect()) {
		return route, s.cfg.Errorf([]string{"match", "port_name"}, "the GameServer has no port named %q for both TCP and UDP", m.PortName)
	}
	place := config.Place{Name: g.Meta.Name, Address: g.Status.Address, Port: tcp}
	var origins []*url.URL
	page, err := m.Page(place)
	if err != nil {
		return route, s.cfg.Errorf([]string{"match", "websocket_url"}, "%w", err)
	}
	if page != nil {
		origins, route.WebSocket = append(origins, page), "ws"+strings.TrimPrefix(page.String(), "http")
	}
	if s.offersDirect() {
		host, origin, err := s.directOrigin(place, page)
		if err != nil {
			return route, s.cfg.Errorf([]string{"match", "direct_host"}, "%w", err)
		}
		origins, route.Direct = append(origins, origin), &link.DirectRoute{UDP: net.JoinHostPort(host, strconv.Itoa(udp)), Origin: origin.String()}
	}
	if route.Relay, err = relayRoute(m); err != nil {
		return route, s.cfg.Errorf([]string{"match", "relay_file"}, "%w", err)
	}
	if len(origins) > 0 { // behind a relay alone, it answers to its own listener's address
		s.web.origins = origins
	}
	return route, nil
}

// directOrigin is where a native client fetches the map: at the direct host, or where browsers do if that serves no HTTP to players.
func (s *matchServer) directOrigin(place config.Place, page *url.URL) (host string, origin *url.URL, err error) {
	if host, err = s.cfg.Match.Host(place); err != nil {
		return "", nil, err
	}
	if origin = s.cfg.OriginAt(host, place.Port); origin == nil {
		origin = page
	}
	if host == "" || origin == nil {
		err = errors.New("the GameServer has no address, or no port that serves HTTPS; give it one, or set match.websocket_url to its proxy")
	}
	return host, origin, err
}

func relayRoute(m config.Match) (string, error) {
	if m.RelayFile == "" {
		return m.RelayRoute, nil
	}
	file, err := os.Open(m.RelayFile)
	if err != nil {
		return "", err
	}
	defer file.Close()
	text, err := io.ReadAll(io.LimitReader(file, 4*maxRelayRoute))
	if err == nil {
		text, err = textfile.Decode(m.RelayFile, text)
	}
	route := strings.TrimSpace(string(text))
	if err == nil && (route == "" || len(route) > maxRelayRoute || strings.ContainsAny(route, "\r\n")) {
		err = fmt.Errorf("%s should hold one line of 1 to %d bytes", m.RelayFile, maxRelayRoute)
	}
	return route, err
}
