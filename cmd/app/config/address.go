package config

import (
	"fmt"
	"net"
	"net/netip"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"dlmp/authsite/link"
)

const defaultHost = "127.0.0.1"

// Prefix is a range of IP addresses, written in CIDR form or as one address.
type Prefix struct{ netip.Prefix }

// UnmarshalText implements [encoding.TextUnmarshaler].
func (p *Prefix) UnmarshalText(text []byte) error {
	if addr, err := netip.ParseAddr(string(text)); err == nil {
		addr = addr.Unmap()
		p.Prefix = netip.PrefixFrom(addr, addr.BitLen())
		return nil
	}
	prefix, err := netip.ParsePrefix(string(text))
	if err != nil {
		return fmt.Errorf(`expected an IP address or a range such as "10.0.0.0/8", got %q`, text)
	}
	p.Prefix = prefix.Masked()
	return nil
}

// Proxies returns TrustedProxies as plain prefixes.
func (w Web) Proxies() []netip.Prefix {
	prefixes := make([]netip.Prefix, len(w.TrustedProxies))
	for i, p := range w.TrustedProxies {
		prefixes[i] = p.Prefix
	}
	return prefixes
}

// PublicURL returns the origin that players open, spelled as browsers spell it.
// bound is the web listener's address; nil stands for the configured one.
func (c Config) PublicURL(bound net.Addr) *url.URL {
	origin := c.Web.PublicURL
	if origin == "" {
		origin = c.listenerURL(bound)
	}
	if canonical, err := link.Origin(origin); err == nil {
		origin = canonical
	}
	scheme, host, _ := strings.Cut(origin, "://")
	return &url.URL{Scheme: scheme, Host: host}
}

// Origins returns the public URL, and then the further origins that the server answers to. bound is as for [Config.PublicURL].
func (c Config) Origins(bound net.Addr) []*url.URL {
	origins := []*url.URL{c.PublicURL(bound)}
	for _, address := range c.Game.Addresses {
		origin, _ := url.Parse(address) // Load has checked it
		origins = append(origins, origin)
	}
	for i := range c.lan {
		at := Config{Web: Web{Listen: c.Web.Listen}, lan: c.lan[i:]}.PublicURL(bound)
		if !slices.ContainsFunc(origins, func(origin *url.URL) bool { return *origin == *at }) {
			origins = append(origins, at)
		}
	}
	return origins
}

// OnLAN returns the configuration for --lan, which listens on host and answers to the addresses.
// The first of them becomes the public URL, unless that is set to something that friends can open.
func (c Config) OnLAN(host string, addresses []netip.Addr) (Config, error) {
	if c.TLS.Mode != TLSGenerated {
		return c, c.Errorf([]string{"tls", "mode"}, `--lan needs "generated", since it names this machine's addresses in the certificate; leave out one of the two`)
	}
	if isLoopback(c.PublicURL(nil).Hostname()) {
		c.Web.PublicURL = ""
	}
	_, port, _ := net.SplitHostPort(c.Web.Listen)
	c.Web.Listen, c.lan = net.JoinHostPort(host, port), addresses
	return c, nil
}

func (c Config) listenerURL(bound net.Addr) string {
	host, port, _ := net.SplitHostPort(c.Web.Listen) // Load has checked it
	if bound != nil {
		_, port, _ = net.SplitHostPort(bound.String())
	}
	if len(c.lan) > 0 {
		host = c.lan[0].String()
	} else if host == defaultHost || isEverywhere(host) {
		host = "localhost"
	}
	scheme := "https"
	if c.TLS.Mode == TLSOff {
		scheme = "http"
	}
	return scheme + "://" + net.JoinHostPort(host, port)
}

var hostName = regexp.MustCompile(`^([\w-]+\.)*[A-Za-z][\w-]*$`)

// listenHost checks an address to listen on, and returns its host.
func listenHost(address string) (string, error) {
	host, port, err := net.SplitHostPort(address)
	if err != nil {
		return "", fmt.Errorf(`expected a host and port such as "127.0.0.1:8443" or ":8443", got %q`, address)
	}
	if _, err := strconv.ParseUint(port, 10, 16); err != nil {
		return "", fmt.Errorf("expected a port from 0 to 65535, got %q", port)
	}
	if _, err := netip.ParseAddr(host); err != nil && host != "" && !hostName.MatchString(host) {
		return "", fmt.Errorf("%q is neither an IP address nor a host name", host)
	}
	return host, nil
}

// secureOrigin checks an origin that players will send passwords to, and returns
// it as browsers spell it.
func secureOrigin(raw string) (string, error) {
	origin, err := link.Origin(raw)
	if err != nil {
		return "", err
	}
	if host, plain := strings.CutPrefix(origin, "http://"); plain && !isLoopback((&url.URL{Host: host}).Hostname()) {
		return "", fmt.Errorf("%q would carry passwords unencrypted; use https (http is only for localhost)", raw)
	}
	return origin, nil
}

func isLoopback(host string) bool {
	host = strings.ToLower(host)
	return host == "localhost" || strings.HasSuffix(host, ".localhost") || net.ParseIP(host).IsLoopback()
}
