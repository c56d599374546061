// Package pages is what all the site's handlers share: who is asking, what they sent, how a refusal is told,
// and the shell around a page. Of ours it imports accounts, roles, database, throttle and views.
package pages

import (
	"context"
	"fmt"
	"log/slog"
	"net/http"
	"net/netip"
	"regexp"
	"strings"

	"github.com/a-h/templ"
	"github.com/labstack/echo/v4"

	"dlmp/authsite/accounts"
	"dlmp/authsite/database"
	"dlmp/authsite/roles"
	"dlmp/authsite/throttle"
	"dlmp/views"
)

// Kit is one site, as its handlers know it. It is set up before the first request, and then safe for concurrent use.
type Kit struct {
	// Name heads every page.
	Name string
	// Origin is the site's public URL, as a browser writes it.
	Origin   string
	Log      *slog.Logger
	DB       *database.DB
	Accounts *accounts.Store
	Roles    *roles.Store
	// Exempt says that no per-address limit applies to an address. It may be nil.
	Exempt func(netip.Addr) bool
	// Closed is closed when the site shuts down.
	Closed <-chan struct{}

	translations []translation
	offered      []views.NavLink
}

// Offer adds a link to the header of every page. Call it while routes are added.
func (k *Kit) Offer(label, path string) {
	k.offered = append(k.offered, views.NavLink{Label: label, URL: path})
}

// Get routes both GET and HEAD.
func Get(e *echo.Echo, path string, h echo.HandlerFunc, m ...echo.MiddlewareFunc) {
	e.Match([]string{http.MethodGet, http.MethodHead}, path, h, m...)
}

// Page returns the shell of a page, with the links that this visitor can use.
func (k *Kit) Page(c echo.Context, title string, scripts ...string) views.SitePage {
	page := views.SitePage{Site: k.Name, Title: title, Scripts: scripts}
	add := func(label, path string) {
		page.Nav = append(page.Nav, views.NavLink{Label: label, URL: path, Current: strings.HasPrefix(c.Path()+"/", path+"/")})
	}
	add("Play", "/play")
	for _, link := range k.offered {
		add(link.Label, link.URL)
	}
	switch v := VisitorOf(c); {
	case v == nil:
		add("Log in", "/login")
	case v.IsStaff():
		add("Admin", "/admin")
		fallthrough
	default:
		add("Account", "/account")
	}
	return page
}

// Field reads the body of a POST and the query of a GET, so a password is never taken from a URL.
// The value is valid UTF-8 without NUL.
func Field(c echo.Context, name string) string {
	if r := c.Request(); r.Method == http.MethodPost {
		return r.PostForm.Get(name)
	}
	return c.QueryParam(name)
}

// localAddress matches only what every browser takes for a path on this site, with any query:
// no empty or dotted segment, backslash or white space.
var localAddress = regexp.MustCompile(`^(/[A-Za-z0-9_-][A-Za-z0-9_.-]*)+(\?[!-~]*)?$`)

// Next returns where the field next says to go afterwards, or "" unless that is a page of this site.
func Next(c echo.Context) string {
	if next := Field(c, "next"); localAddress.MatchString(next) {
		return next
	}
	return ""
}

// ClientAddress returns where a request comes from.
func ClientAddress(c echo.Context) netip.Addr { return throttle.Address(c.Request().RemoteAddr) }

// WantsJSON reports whether the client is a script or a program.
func WantsJSON(c echo.Context) bool {
	return strings.Contains(c.Request().Header.Get("Accept"), echo.MIMEApplicationJSON)
}

// Render draws the whole page before it sends any, so that a failure can still get its own status.
// It draws also for a request that the site's shutdown has cancelled, which would otherwise get an empty 200.
func Render(c echo.Context, status int, page templ.Component) error {
	html, err := templ.ToGoHTML(context.WithoutCancel(c.Request().Context()), page)
	if err != nil {
		return fmt.Errorf("draw a page: %w", err)
	}
	return c.HTML(status, string(html))
}

// ContentPolicy allows nothing inline and nothing from elsewhere. It ends where the frame ancestors go.
const ContentPolicy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
	"form-action 'self'; base-uri 'none'; frame-ancestors "

// AllowFraming lets pages that match these CSP sources frame the response.
func AllowFraming(c echo.Context, ancestors string) {
	h := c.Response().Header()
	h.Set("Content-Security-Policy", ContentPolicy+ancestors)
	h.Del("X-Frame-Options")
}
