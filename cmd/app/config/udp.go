package config

import (
	"errors"
	"fmt"
	"net"
	"strconv"
	"time"
)

// UDPOff is the value of [Game.UDPListen] that turns the carrier off.
const UDPOff = "off"

func (c *Config) checkUDP() error {
	g := c.Game
	if g.UDPListen != "" && g.UDPListen != UDPOff {
		if _, err := listenHost(g.UDPListen); err != nil {
			return c.Errorf([]string{"game", "udp_listen"}, `%w; "off" turns UDP off`, err)
		}
	}
	if err := g.checkUDPAddress(); err != nil {
		return c.Errorf([]string{"game", "udp_address"}, "%w", err)
	}
	if time.Duration(g.ResumeGrace)%time.Second != 0 {
		return c.Errorf([]string{"game", "resume_grace"}, "expected whole seconds, got %v", g.ResumeGrace)
	}
	return nil
}

func (g Game) checkUDPAddress() error {
	if g.UDPAddress == "" {
		return nil
	}
	if g.UDPListen == UDPOff {
		return errors.New(`game.udp_listen is "off", so nothing would answer there; remove one of the two`)
	}
	host, err := listenHost(g.UDPAddress)
	_, digits, _ := net.SplitHostPort(g.UDPAddress)
	if port, _ := strconv.Atoi(digits); err != nil || isEverywhere(host) || port == 0 {
		return fmt.Errorf(`expected the host and port that players reach, such as "play.example.com:8443", got %q`, g.UDPAddress)
	}
	return nil
}

// UDPStaysLocal reports whether the UDP socket is on loopback while players come from elsewhere, as behind a reverse proxy.
// The server then offers no UDP to clients.
func (c Config) UDPStaysLocal() bool {
	listen := c.Game.UDPListen
	if listen == "" {
		listen = c.Web.Listen
	}
	host, _, _ := net.SplitHostPort(listen)
	return isLoopback(host) && c.Game.UDPAddress == "" && !isLoopback(c.PublicURL(nil).Hostname())
}
