package app

import (
	"cmp"
	"fmt"
	"net"
	"net/netip"

	"dlmp/cmd/app/config"
)

const udpStaysLocal = `native clients are offered no UDP, because its socket is on loopback; set game.udp_listen to an address that players reach, such as ":8443", or to "off"`

// udpSocket is the port of the UDP carrier.
type udpSocket struct {
	conn    *net.UDPConn // nil without one
	public  string       // what /server.json offers, if anything
	problem string       // why there is none, although nobody turned it off
}

// listenUDP opens game.udp_listen. A port that the operator named must be free; the lack of the default one stops no server.
func listenUDP(cfg config.Config, web *webListener) (u udpSocket, err error) {
	switch address := web.Addr().String(); cfg.Game.UDPListen {
	case config.UDPOff:
		return u, nil
	case "":
		if u.conn, err = openUDP(address); err != nil && portOf(cfg.Web.Listen) == "0" {
			host, _, _ := net.SplitHostPort(address)
			u.conn, err = openUDP(net.JoinHostPort(host, "0"))
		}
		if err != nil {
			u.problem = fmt.Sprintf("UDP is off, because the server cannot listen on %s: %s (the key is game.udp_listen).", address, explainListen(err))
			return u, nil
		}
	default:
		if u.conn, err = openNamedUDP(cfg); err != nil {
			return u, err
		}
	}
	if !cfg.UDPStaysLocal() {
		host := web.origins[0].Hostname()
		if host == "localhost" { // which may resolve to the other family
			host = u.local().Addr().String()
		}
		u.public = cmp.Or(cfg.Game.UDPAddress, net.JoinHostPort(host, u.port()))
	}
	return u, nil
}

func openUDP(address string) (*net.UDPConn, error) {
	resolved, err := net.ResolveUDPAddr("udp", address)
	if err != nil {
		return nil, err
	}
	return net.ListenUDP("udp", resolved)
}

func openNamedUDP(cfg config.Config) (*net.UDPConn, error) {
	conn, err := openUDP(cfg.Game.UDPListen)
	if err != nil {
		return nil, cfg.Errorf([]string{"game", "udp_listen"}, "cannot listen on %s for UDP: %s", cfg.Game.UDPListen, explainListen(err))
	}
	return conn, nil
}

// bound is the socket's address, or "" without one.
func (u udpSocket) bound() string {
	if u.conn == nil {
		return ""
	}
	return u.conn.LocalAddr().String()
}

func (u udpSocket) port() string { return portOf(u.bound()) }

// local returns where a process on this machine reaches the socket. It is not valid without one.
func (u udpSocket) local() netip.AddrPort { return reachedAt(u.bound()) }

func (u udpSocket) close() {
	if u.conn != nil {
		_ = u.conn.Close() // a game that ran has closed it
	}
}

// banner is the socket's line among the links that a start prints.
func (u udpSocket) banner() string {
	switch {
	case u.public != "":
		return "  UDP     " + u.public + ", for native clients\n"
	case u.conn != nil:
		return "  UDP     " + u.bound() + ", on this machine only. To offer it to native clients, set game.udp_listen.\n"
	}
	return ""
}

// exemptsPlayer lifts the game's limits for an address. A datagram cannot carry the lease's pass,
// so while bots run over UDP the address that they send from stands in for it.
func (s *server) exemptsPlayer(address netip.Addr) bool {
	return s.exempts(address) || s.lease.HeldForUDP() && address == s.udp.local().Addr()
}

// checkUDPPort says whether the next server could open the UDP port that its configuration names.
func (s *server) checkUDPPort(next config.Config) error {
	if port := portOf(next.Game.UDPListen); port == "" || port == s.udp.port() {
		return nil
	}
	trial, err := openNamedUDP(next)
	if err == nil {
		_ = trial.Close()
	}
	return err
}
