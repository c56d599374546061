package config

import (
	"net/mail"
	"net/netip"
	"net/url"
	"strconv"
	"strings"
)

func (c *Config) checkTLS() error {
	for _, k := range []struct{ name, value, mode string }{
		{"cert_file", c.TLS.CertFile, TLSFiles},
		{"key_file", c.TLS.KeyFile, TLSFiles},
		{"acme_email", c.TLS.ACMEEmail, TLSACME},
		{"acme_ca_file", c.TLS.ACMECAFile, TLSACME},
	} {
		if c.TLS.Mode == TLSFiles && k.mode == TLSFiles && k.value == "" {
			return c.Errorf([]string{"tls", "mode"}, `"files" needs tls.%s`, k.name)
		}
		if k.value != "" && !c.isSet("tls", "mode") {
			return c.Errorf([]string{"tls", k.name}, `it has no effect until tls.mode is %q`, k.mode)
		}
	}
	if c.TLS.ACMEAcceptTerms && !c.isSet("tls", "mode") {
		return c.Errorf([]string{"tls", "acme_accept_terms"}, `it has no effect until tls.mode is "acme"`)
	}
	if c.TLS.HTTPListen != "" && c.TLS.Mode == TLSOff {
		return c.Errorf([]string{"tls", "http_listen"}, `with tls.mode "off" there is no HTTPS to redirect to; remove it`)
	}
	if c.TLS.Mode != TLSACME {
		return nil
	}
	if err := c.checkACMENames(); err != nil {
		return err
	}
	return c.checkACMEAccount()
}

func (c *Config) checkACMENames() error {
	if c.Web.PublicURL == "" {
		return c.Errorf([]string{"tls", "mode"}, `"acme" needs web.public_url, such as "https://play.example.com", for the name to certify`)
	}
	for i, origin := range c.Origins(nil) {
		key := []string{"web", "public_url"}
		if i > 0 {
			key = []string{"game", "addresses", strconv.Itoa(i - 1)}
		}
		host := origin.Hostname()
		if _, err := netip.ParseAddr(host); err == nil {
			return c.Errorf(key, `tls.mode "acme" needs a domain name, and %s is an IP address; point a name at it, or use "generated"`, host)
		}
		if isLoopback(host) || !strings.Contains(host, ".") || strings.HasSuffix(host, ".local") {
			return c.Errorf(key, `no certificate authority can reach %s; use a public domain name, or tls.mode "generated"`, host)
		}
	}
	return nil
}

func (c *Config) checkACMEAccount() error {
	if u, err := url.Parse(c.TLS.ACMEDirectory); err != nil || u.Host == "" || u.Scheme != "https" {
		return c.Errorf([]string{"tls", "acme_directory"}, "expected an https URL such as %q, got %q", letsEncrypt, c.TLS.ACMEDirectory)
	}
	if email := c.TLS.ACMEEmail; email != "" {
		if parsed, err := mail.ParseAddress(email); err != nil || parsed.Address != email {
			return c.Errorf([]string{"tls", "acme_email"}, `expected one address such as "ops@example.com", got %q`, email)
		}
	}
	if !c.TLS.ACMEAcceptTerms {
		return c.Errorf([]string{"tls", "mode"}, `"acme" opens an account at the certificate authority of tls.acme_directory; `+
			"read its terms of service, and set tls.acme_accept_terms = true to accept them")
	}
	return nil
}
