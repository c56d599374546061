// Package live is the panel's sections on a running game server.
package live

import (
	"net/http"

	"github.com/labstack/echo/v4"

	"dlmp/authsite/admin"
)

// MountDashboard adds /admin. Warnings says what is wrong with the site's own process, and may be nil.
func MountDashboard(p *admin.Panel, _ func() []string) {
	p.Get("/admin", admin.AnyStaff, func(c echo.Context) error { return c.Redirect(http.StatusSeeOther, "/admin/players") })
}

// MountTools adds the map, the resources and the console.
func MountTools(*admin.Panel) {}
