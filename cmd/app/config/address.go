package config

import (
	"fmt"
	"net"
	"net/netip"
	"net/url"
	"regexp"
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

func (c Config) listenerURL(bound net.Addr) string {
	host, port, _ := net.SplitHostPort(c.Web.Listen) // Load has checked it
	if bound != nil {
		_, port, _ = net.SplitHostPort(bound.String())
	}
	if host == "" || host == defaultHost || net.ParseIP(host).IsUnspecified() {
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
