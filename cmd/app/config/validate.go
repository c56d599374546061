package config

import (
	"fmt"
	"maps"
	"net/netip"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// validate checks the values, and respells origins as browsers spell them.
func (c *Config) validate() error {
	for _, k := range c.keys() {
		if err := k.check(); err != nil {
			return c.Errorf(k.path(), "%w", err)
		}
	}
	for _, check := range []func() error{
		c.checkName, c.checkWeb, c.checkGameAddresses, c.checkUDP, c.checkTLS, c.checkListeners, c.checkSite, c.checkPostgres, c.checkSteam, c.checkResources,
		c.checkMatchmaking, c.checkMatch,
	} {
		if err := check(); err != nil {
			return err
		}
	}
	return nil
}

func (c *Config) checkMatch() error {
	if key, err := c.Match.check(); err != nil {
		return c.Errorf([]string{"match", key}, "%w", err)
	}
	return nil
}

func (c *Config) checkName() error {
	if err := checkLine(c.Server.Name); err != nil {
		return c.Errorf([]string{"server", "name"}, "%w", err)
	}
	return nil
}

func checkLine(text string) error {
	if strings.TrimSpace(text) == "" || strings.ContainsFunc(text, unicode.IsControl) {
		return fmt.Errorf("expected one line of visible text, got %q", text)
	}
	return nil
}

func (c *Config) checkWeb() error {
	host, err := listenHost(c.Web.Listen)
	if err != nil {
		return c.Errorf([]string{"web", "listen"}, "%w", err)
	}
	off, proxied := c.TLS.Mode == TLSOff, len(c.Web.TrustedProxies) > 0
	if off && !proxied && !isLoopback(host) {
		return c.Errorf([]string{"tls", "mode"},
			`"off" would carry passwords unencrypted to %q; listen on %s, or name your HTTPS proxy in web.trusted_proxies`,
			c.Web.Listen, defaultHost)
	}

	key := []string{"web", "public_url"}
	if c.Web.PublicURL == "" {
		if off && !isLoopback(c.PublicURL(nil).Hostname()) {
			return c.Errorf(key, "set it to the https origin of your proxy, since TLS is off")
		}
		return nil
	}
	if c.Web.PublicURL, err = secureOrigin(c.Web.PublicURL); err != nil {
		return c.Errorf(key, "%w", err)
	}
	if !off && !proxied && strings.HasPrefix(c.Web.PublicURL, "http:") {
		return c.Errorf(key, `the server speaks https, not http; change this URL, or set tls.mode to "off"`)
	}
	return nil
}

func (c *Config) checkGameAddresses() error {
	for i, address := range c.Game.Addresses {
		origin, err := secureOrigin(address)
		if err != nil {
			return c.Errorf([]string{"game", "addresses", strconv.Itoa(i)}, "%w", err)
		}
		c.Game.Addresses[i] = origin
	}
	return nil
}

func (c *Config) checkSite() (err error) {
	if c.Site.URL == "" {
		return nil
	}
	if c.Site.URL, err = secureOrigin(c.Site.URL); err != nil {
		return c.Errorf([]string{"site", "url"}, "%w", err)
	}
	return nil
}

// Exempts reports whether limits.exempt lifts the per-address limits for an address.
func (l Limits) Exempts(address netip.Addr) bool {
	return slices.ContainsFunc(l.Exempt, func(p Prefix) bool { return p.Contains(address) })
}

// checkResources checks the form of names. Whether a resource exists is known
// only to whoever loads them.
func (c *Config) checkResources() error {
	for i, name := range c.Game.Resources {
		key := []string{"game", "resources", strconv.Itoa(i)}
		if err := checkResourceName(name); err != nil && name != "*" {
			return c.Errorf(key, "%w", err)
		}
		if slices.Contains(c.Game.Resources[:i], name) {
			return c.Errorf(key, "%q is listed twice", name)
		}
	}
	if err := checkResourceName(c.Game.AuthResource); err != nil {
		return c.Errorf([]string{"game", "auth_resource"}, "%w", err)
	}
	for _, name := range slices.Sorted(maps.Keys(c.Settings)) {
		if err := checkResourceName(name); err != nil {
			return c.Errorf([]string{"settings", name}, "%w", err)
		}
	}
	return nil
}

var resourceName = regexp.MustCompile(`^[\w-]+$`)

func checkResourceName(name string) error {
	if !resourceName.MatchString(name) {
		return fmt.Errorf("expected a resource's name, made of letters, digits, - and _, got %q", name)
	}
	return nil
}
