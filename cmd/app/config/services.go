package config

import (
	"net"
	"strings"
	"unicode"

	"github.com/jackc/pgx/v5/pgconn"
)

// checkPostgres never repeats a URL, nor what its parser says of it, since either may hold the password.
func (c *Config) checkPostgres() error {
	for _, k := range []struct{ section, url string }{{"site", c.Site.PostgresURL}, {"storage", c.Storage.PostgresURL}} {
		if k.url == "" {
			continue
		}
		scheme, rest, _ := strings.Cut(k.url, "://")
		rest, _, _ = strings.Cut(rest, "?")
		_, database, _ := strings.Cut(rest, "/")
		_, err := pgconn.ParseConfig(k.url)
		if err != nil || (scheme != "postgres" && scheme != "postgresql") || strings.Contains(database, "@") {
			return c.Errorf([]string{k.section, "postgres_url"}, "the PostgreSQL URL is not valid: write postgres://USER:PASSWORD@HOST/DATABASE, "+
				"percent-encode signs in the password, and check its options and the files that they name")
		}
	}
	if c.Site.PostgresURL != "" && c.Site.URL != "" && c.Matchmaking.APIURL == "" { // dlmp match needs both
		return c.Errorf([]string{"site", "postgres_url"}, "with site.url the site's data is elsewhere; for resources' data, set storage.postgres_url, and for dlmp match, matchmaking.api_url")
	}
	return nil
}

func (c *Config) checkSteam() (err error) {
	switch key := c.Steam.APIKey; {
	case key != "" && c.Steam.AppID == 0:
		return c.Errorf([]string{"steam", "api_key"}, "Steam sign-in needs steam.app_id too")
	case key == "" && c.Steam.AppID != 0:
		return c.Errorf([]string{"steam", "app_id"}, "Steam sign-in needs steam.api_key too, or DLMP_STEAM_API_KEY")
	case strings.ContainsFunc(key, func(r rune) bool { return r <= ' ' || r > unicode.MaxASCII }):
		return c.Errorf([]string{"steam", "api_key"}, "it holds a space or a character that no key has; copy it again")
	case strings.ContainsFunc(c.Steam.Identity, func(r rune) bool { return r < ' ' || r >= unicode.MaxASCII }):
		return c.Errorf([]string{"steam", "identity"}, "expected printable ASCII, got %q", c.Steam.Identity)
	}
	if c.Steam.URL, err = secureOrigin(c.Steam.URL); err != nil {
		return c.Errorf([]string{"steam", "url"}, "%w", err)
	}
	return nil
}

// checkListeners checks the further TCP listeners, after checkWeb has checked the first.
func (c *Config) checkListeners() error {
	if c.Metrics.Profiles && c.Metrics.Listen == "" {
		return c.Errorf([]string{"metrics", "profiles"}, "profiles are served on metrics.listen, which is empty; set it, such as to \"127.0.0.1:9443\"")
	}
	listeners := []struct{ key, address string }{{"web.listen", c.Web.Listen}, {"tls.http_listen", c.TLS.HTTPListen}, {"metrics.listen", c.Metrics.Listen}}
	for i, l := range listeners {
		if l.address == "" {
			continue
		}
		if _, err := listenHost(l.address); err != nil {
			return c.Errorf(strings.Split(l.key, "."), "%w", err)
		}
		for _, earlier := range listeners[:i] {
			if collide(l.address, earlier.address) {
				return c.Errorf(strings.Split(l.key, "."), "%s has that port; choose another", earlier.key)
			}
		}
	}
	return nil
}

func collide(a, b string) bool {
	hostA, portA, _ := net.SplitHostPort(a)
	hostB, portB, _ := net.SplitHostPort(b)
	return portA == portB && portA != "0" && (hostA == hostB || isEverywhere(hostA) || isEverywhere(hostB))
}

func isEverywhere(host string) bool { return host == "" || net.ParseIP(host).IsUnspecified() }
