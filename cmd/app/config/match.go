package config

import (
	"errors"
	"fmt"
	"net"
	"net/url"
	"strconv"
	"strings"
	"time"

	"dlmp/authsite/link"
)

// Match sets up `dlmp game --agones`. [Load] joins a relative path to the server's directory.
type Match struct {
	DirectHost   string   `toml:"direct_host" doc:"For dlmp game --agones: the host at which native clients reach the server. {address} and {name} stand for the GameServer's. Empty offers no direct route."`
	WebSocketURL string   `toml:"websocket_url" doc:"The origin at which browsers reach the server, such as \"wss://{name}.eu.example.com\" or \"wss://{dashed_address}.eu.example.com:{port}\". Empty offers browsers no route. Only a loopback host may use ws."`
	RelayRoute   string   `toml:"relay_route" range:"0 to 4096" doc:"A Steam Datagram Relay route, which is handed to players unread. Empty means none."`
	RelayFile    string   `toml:"relay_file" doc:"A file that holds the relay route instead. It is read when the server is allocated."`
	PortName     string   `toml:"port_name" range:"1 to 59" doc:"The name of the GameServer's port. Its -tcp and -udp forms are found too."`
	Resources    []string `toml:"resources" range:"0 to 1024" doc:"The resources that a match server starts beside the playlist's mode, in place of game.resources."`
	AbsenceLimit Duration `toml:"absence_limit" range:"1s to 10m" doc:"How long a player may stay away from a match before that counts as abandoning it."`
	BindTimeout  Duration `toml:"bind_timeout" range:"1s to 10m" doc:"How long an allocated server may take to get its manifest and register before it ends itself."`
}

func defaultMatch() Match {
	return Match{
		DirectHost: "{address}", PortName: "game", Resources: []string{"chat", "voice", "hud"},
		AbsenceLimit: Duration(time.Minute), BindTimeout: Duration(time.Minute),
	}
}

// Place is where Agones has put a match server.
type Place struct {
	Name, Address string
	Port          int // for TCP
}

func (p Place) fill(template, address string) (string, error) {
	filled := strings.NewReplacer("{name}", p.Name, "{address}", address, "{port}", strconv.Itoa(p.Port),
		"{dashed_address}", strings.NewReplacer(".", "-", ":", "-").Replace(p.Address)).Replace(template)
	if strings.ContainsAny(filled, "{}") {
		return "", fmt.Errorf("%q may hold {name}, {address}, {dashed_address} and {port}, and no other braces", template)
	}
	return filled, nil
}

// Host returns DirectHost for a place, or "" if there is no direct route.
func (m Match) Host(p Place) (string, error) {
	host, err := p.fill(m.DirectHost, p.Address)
	if err != nil || host == "" {
		return "", err
	}
	if _, err := listenHost("[" + host + "]:1"); err != nil || isEverywhere(host) {
		return "", fmt.Errorf("expected a host name or an IP address with no port, got %q", host)
	}
	return host, nil
}

// Page returns the https or http twin of WebSocketURL for a place, or nil if browsers have no route.
func (m Match) Page(p Place) (*url.URL, error) {
	address := p.Address
	if strings.Contains(address, ":") {
		address = "[" + address + "]"
	}
	filled, err := p.fill(m.WebSocketURL, address)
	if err != nil || filled == "" {
		return nil, err
	}
	rest, isSocket := strings.CutPrefix(filled, "ws")
	origin, err := link.Origin("http" + rest)
	if !isSocket || err != nil {
		return nil, fmt.Errorf(`expected an origin such as "wss://{name}.eu.example.com", with no path, got %q`, filled)
	}
	if _, err := secureOrigin(origin); err != nil {
		return nil, fmt.Errorf("%q would carry join authorisations unencrypted; use wss (ws is only for localhost)", filled)
	}
	return url.Parse(origin)
}

// OriginAt returns the origin of the web listener at a host and port, or nil if players would get no answer there.
func (c Config) OriginAt(host string, port int) *url.URL {
	scheme := "https://"
	if c.TLS.Mode == TLSOff {
		scheme = "http://"
	}
	origin, err := secureOrigin(scheme + net.JoinHostPort(host, strconv.Itoa(port)))
	if err != nil || port == 0 {
		return nil
	}
	parsed, _ := url.Parse(origin) // it has been checked
	return parsed
}

// check returns the key that is wrong, and why. What depends on the real place is checked again when that is known.
func (m Match) check() (key string, err error) {
	example := Place{Name: "name", Address: defaultHost, Port: 7000}
	if _, err := m.Host(example); err != nil {
		return "direct_host", err
	}
	if _, err := m.Page(example); err != nil {
		return "websocket_url", err
	}
	if m.RelayRoute != "" && m.RelayFile != "" {
		return "relay_file", errors.New("match.relay_route is set too; remove one of the two")
	}
	for _, name := range m.Resources {
		if err := checkResourceName(name); err != nil && name != "*" {
			return "resources", err
		}
	}
	return "", nil
}
