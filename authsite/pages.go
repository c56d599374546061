package authsite

import (
	"fmt"
	"net/http"
	"slices"

	"github.com/labstack/echo/v4"

	"dlmp/authsite/servers"
	"dlmp/views"
)

// page returns the shell of a page, with the links that this visitor can use.
func (s *Site) page(c echo.Context, title string, scripts ...string) views.SitePage {
	page := views.SitePage{Site: s.name, Title: title, Scripts: scripts}
	add := func(label, path string) {
		page.Nav = append(page.Nav, views.NavLink{Label: label, URL: path, Current: path == c.Path()})
	}
	add("Play", "/play")
	switch v := visitorOf(c); {
	case v == nil:
		add("Log in", "/login")
	case v.Owner:
		add("Admin", "/admin")
		fallthrough
	default:
		add("Account", "/account")
	}
	return page
}

func (s *Site) formPage(c echo.Context, form credentialForm) views.SitePage {
	return s.page(c, form.title, "page.js")
}

func (s *Site) home(c echo.Context) error {
	return render(c, http.StatusOK, homePage(s.page(c, ""), visitorOf(c)))
}

// chooseServer goes straight to the one game server that is up, or else lists them.
func (s *Site) chooseServer(c echo.Context) error {
	all, err := s.hub.Statuses(c.Request().Context())
	if err != nil {
		return fmt.Errorf("list the game servers: %w", err)
	}
	// One that ran inside this process, with the site's own origin, would lead back here.
	up := slices.DeleteFunc(all, func(server servers.Status) bool {
		return !server.Up || len(server.Origins) == 0 || server.Origins[0] == s.origin
	})
	if len(up) == 1 {
		return c.Redirect(http.StatusFound, playURL(up[0]))
	}
	return render(c, http.StatusOK, serversPage(s.page(c, "Play"), up))
}

func playURL(server servers.Status) string { return server.Origins[0] + "/play" }

func (s *Site) account(c echo.Context) error {
	return render(c, http.StatusOK, accountPage(s.page(c, "Account"), visitorOf(c)))
}
