package ranked

import (
	"net/url"
	"strings"

	"github.com/labstack/echo/v4"

	"dlmp/authsite/matchmaking"
	"dlmp/authsite/pages"
)

// AllowQueue lets a page that runs the queue reach the API and the regions' probes, and lets pages that match
// the CSP sources in ancestors frame it. With no ancestors, none may.
func AllowQueue(c echo.Context, apiURL string, rules matchmaking.Rules, ancestors string) {
	api := source(apiURL)
	sources := []string{"connect-src 'self'", api, strings.Replace(api, "http", "ws", 1)}
	for _, region := range rules.Regions {
		sources = append(sources, source(region.ProbeURL))
	}
	if ancestors != "" {
		pages.AllowFraming(c, ancestors)
	}
	h := c.Response().Header()
	connect := strings.Join(strings.Fields(strings.Join(sources, " ")), " ")
	h.Set("Content-Security-Policy", strings.Replace(h.Get("Content-Security-Policy"), sources[0], connect, 1))
}

// source returns the CSP source of a URL's origin, or "" for what is not one.
func source(address string) string {
	u, err := url.Parse(address)
	switch {
	case err != nil || u.Host == "" || strings.ContainsAny(u.Host, ";,'*"):
		return ""
	case strings.HasPrefix(u.Host, "["): // CSP has no way to write an IPv6 address.
		return u.Scheme + "://*:*"
	}
	return u.Scheme + "://" + u.Host
}
