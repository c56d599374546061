// Package admin is the frame of the admin panel: the one guard of its routes, the menu, live regions, and the way
// to a game server. The packages beneath it are its sections. Of ours it imports pages, servers, moderation and what is beneath those.
//
// A section adds routes only through a [Panel], and names a permission for each, so none can go unguarded.
package admin

import (
	"errors"
	"net/http"
	"slices"
	"time"

	"github.com/labstack/echo/v4"

	"dlmp/authsite/audit"
	"dlmp/authsite/database"
	"dlmp/authsite/link"
	"dlmp/authsite/moderation"
	"dlmp/authsite/pages"
	"dlmp/authsite/roles"
	"dlmp/authsite/servers"
)

// What a route can ask for in place of a permission.
const (
	AnyStaff = "(staff)"
	Owners   = "(owner)"
)

var (
	errNotStaff = pages.Refuse(http.StatusForbidden, "forbidden", "Staff only",
		"This page is for the server's staff, and you are logged in to another account.")
	errNotOwner = pages.Refuse(http.StatusForbidden, "forbidden", "Owners only", "Only an owner can do this.")
	errWithheld = pages.Refuse(http.StatusForbidden, "second_factor_required", "Add a second factor",
		"Staff of this server need a second factor. On your account page, turn on an authenticator app, or add a passkey and remove your password.")
)

// Route is one address of the panel.
type Route struct {
	Method, Path, Permission string
}

// RecordLink is shown to holders of its permission. The account's id follows its path.
type RecordLink struct {
	Label, Path, Permission string
}

// Panel is set up before the first request, and then safe for concurrent use.
type Panel struct {
	*pages.Kit
	Hub *servers.Hub
	// Permissions are those that this site's own pages check. A section that only some sites have adds its own.
	Permissions []link.Permission
	// RecordLinks lead from a player's record to other sections.
	RecordLinks []RecordLink

	router  *echo.Echo
	routes  []Route
	menu    []menuItem
	streams chan struct{} // one value for each open event stream
}

// New returns a panel with no sections.
func New(router *echo.Echo, kit *pages.Kit, hub *servers.Hub) *Panel {
	kit.Translate(roles.ErrOutranked, pages.Refuse(http.StatusForbidden, "outranked", "Not allowed",
		"You can act only on an account whose permissions are fewer than yours, and all among yours."))
	kit.Translate(servers.ErrUnknown, pages.Refuse(http.StatusNotFound, "unknown_server", "No such server",
		"That game server is not enrolled at this site."))
	kit.Translate(servers.ErrLinkDown, pages.Refuse(http.StatusConflict, "link_down", "Link down",
		"The link to the game server is down, so nothing was done."))
	kit.Translate(servers.ErrNoAnswer, pages.Refuse(http.StatusGatewayTimeout, "no_answer", "No answer",
		"The game server did not answer. Check whether it acted before you try again."))
	kit.Translate(servers.ErrTooLong, pages.Invalid("", "That is too long to send to the game server."))
	return &Panel{Kit: kit, Hub: hub, Permissions: slices.Clone(link.Permissions), router: router, streams: make(chan struct{}, maxStreams)}
}

// Get adds a route that changes nothing.
func (p *Panel) Get(path, permission string, h echo.HandlerFunc) {
	p.routes = append(p.routes, Route{http.MethodGet, path, permission})
	pages.Get(p.router, path, h, p.RequireLogin, p.require(permission))
}

// Post adds a route for a [Form]. Its handler records the act in the audit log, and ends with [Done].
func (p *Panel) Post(path, permission string, h echo.HandlerFunc) {
	p.routes = append(p.routes, Route{http.MethodPost, path, permission})
	p.router.POST(path, h, p.RequireLogin, p.require(permission))
}

// Routes lists what has been added.
func (p *Panel) Routes() []Route { return slices.Clone(p.routes) }

func (p *Panel) require(permission string) echo.MiddlewareFunc {
	return func(next echo.HandlerFunc) echo.HandlerFunc {
		return func(c echo.Context) error {
			if isForeignRead(c.Request()) {
				return pages.ErrCrossSite
			}
			c.Set(banWatchKey, &banWatch{db: p.DB})
			if err := Check(c, permission); err != nil {
				return err
			}
			return next(c)
		}
	}
}

// isForeignRead finds a fetch, frame or stream that another origin's page has started. Only its links may lead here.
// A sibling host or port gets the cookie sent along, and could learn from how long an answer takes.
func isForeignRead(r *http.Request) bool {
	from := r.Header.Get("Sec-Fetch-Site")
	return (from == "cross-site" || from == "same-site") && r.Header.Get("Sec-Fetch-Dest") != "document"
}

const banWatchKey = "admin.ban"

// banWatch asks once for each reading of the visitor: once for a page, and at each turn of a stream.
type banWatch struct {
	db      *database.DB
	visitor *pages.Visitor
	refusal error
}

// checkBan refuses staff whose account is banned. An owner keeps the panel, so that someone can always lift a ban.
func checkBan(c echo.Context, v *pages.Visitor) error {
	w, guarded := c.Get(banWatchKey).(*banWatch)
	if !guarded || v.Authority.Owner {
		return nil
	}
	if w.visitor != v {
		w.visitor, w.refusal = v, moderation.CheckAccount(c.Request().Context(), w.db, v.ID, time.Now())
		if banned, ok := errors.AsType[*moderation.RefusedError](w.refusal); ok {
			w.refusal = pages.Refuse(http.StatusForbidden, banned.Code, "Panel suspended", banned.Message)
		}
	}
	return w.refusal
}

// Check refuses a visitor who lacks a permission, or is banned.
func Check(c echo.Context, permission string) error {
	v := pages.VisitorOf(c)
	if v == nil {
		return pages.ErrNotLoggedIn
	}
	if !v.IsStaff() {
		return errNotStaff
	}
	if err := checkBan(c, v); err != nil {
		return err
	}
	switch {
	case v.Authority.Withheld:
		return errWithheld
	case permission == AnyStaff, v.Authority.Owner:
		return nil
	case permission == Owners:
		return errNotOwner
	case !v.Authority.May(permission):
		return pages.Refuse(http.StatusForbidden, "forbidden", "Not allowed", "You lack the permission "+permission+". Ask an owner for it.")
	}
	return nil
}

// May reports whether the visitor holds a permission, for choosing what to show.
func May(c echo.Context, permission string) bool { return Check(c, permission) == nil }

// Actor returns the visitor as the audit log names them.
func Actor(c echo.Context) audit.Actor {
	v := pages.VisitorOf(c)
	actor := audit.Actor{ID: v.ID, Name: v.Name}
	if address := pages.ClientAddress(c); address.IsValid() {
		actor.Address = address.String()
	}
	return actor
}
