package authsite

import (
	"fmt"
	"net/http"
	"slices"

	"github.com/labstack/echo/v4"

	"dlmp/authsite/pages"
	"dlmp/authsite/servers"
)

func (s *Site) home(c echo.Context) error {
	return pages.Render(c, http.StatusOK, homePage(s.kit.Page(c, ""), pages.VisitorOf(c)))
}

// chooseServer goes straight to the one game server that is up, or else lists them.
func (s *Site) chooseServer(c echo.Context) error {
	all, err := s.hub.Statuses(c.Request().Context())
	if err != nil {
		return fmt.Errorf("list the game servers: %w", err)
	}
	// One that ran inside this process, with the site's own origin, would lead back here.
	up := slices.DeleteFunc(all, func(server servers.Status) bool {
		return !server.Up || len(server.Origins) == 0 || server.Origins[0] == s.kit.Origin
	})
	if len(up) == 1 {
		return c.Redirect(http.StatusFound, playURL(up[0]))
	}
	return pages.Render(c, http.StatusOK, serversPage(s.kit.Page(c, "Play"), up))
}

func playURL(server servers.Status) string { return server.Origins[0] + "/play" }
