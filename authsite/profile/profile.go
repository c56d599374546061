// Package profile serves /account, where people look after their own accounts.
// Of ours it imports pages and the packages beneath that.
package profile

import (
	"net/http"

	"github.com/labstack/echo/v4"

	"dlmp/authsite/pages"
)

// Options is what the routes need.
type Options struct {
	*pages.Kit
}

// Mount adds the routes.
func Mount(e *echo.Echo, o Options) {
	pages.Get(e, "/account", func(c echo.Context) error {
		return pages.Render(c, http.StatusOK, accountPage(o.Page(c, "Account"), pages.VisitorOf(c)))
	}, o.RequireLogin)
}
