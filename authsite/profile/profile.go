// Package profile serves /account, where people look after their own accounts.
// Of ours it imports pages and the packages beneath that.
package profile

import (
	"context"
	"net/http"

	"github.com/labstack/echo/v4"

	"dlmp/authsite/pages"
	"dlmp/authsite/passkeys"
)

// Options is what the routes need.
type Options struct {
	*pages.Kit
	// Exports are other packages' parts of an account's export, by the name of their JSON member.
	Exports map[string]Export
}

// Export returns what a package holds about an account, without secrets or staff notes, as a value for JSON.
type Export func(ctx context.Context, accountID string) (any, error)

// Mount adds the routes.
func Mount(e *echo.Echo, o Options) {
	translate(o.Kit, passkeys.New(o.DB, o.Origin, o.Name))
	pages.Get(e, "/account", func(c echo.Context) error {
		return pages.Render(c, http.StatusOK, accountPage(o.Page(c, "Account"), pages.VisitorOf(c)))
	}, o.RequireLogin)
}
