package live

import (
	"encoding/json"
	"net/http"

	"github.com/labstack/echo/v4"

	"dlmp/authsite/admin"
	"dlmp/authsite/link"
	"dlmp/authsite/servers"
)

func (s section) followMap(c echo.Context) admin.Turn {
	return func(stream *admin.Stream) error {
		server, err := s.Choose(c)
		if err != nil {
			return err
		}
		var positions link.Positions
		answered := s.Ask(c, server.Status, &positions, link.QueryPositions)
		if err := reach(stream, server, answered); err != nil || !answered {
			return err
		}
		return stream.JSON("positions", positions)
	}
}

// level serves one page of a map. The hash names its content, so a browser asks once.
func (s section) level(c echo.Context) error {
	server, err := s.Choose(c)
	if err != nil {
		return err
	}
	if !server.Up {
		return servers.ErrLinkDown
	}
	var page json.RawMessage
	if err := s.Query(c, server.Status, &page, link.QueryLevel, c.QueryParam("hash"), c.QueryParam("page")); err != nil {
		return err
	}
	c.Response().Header().Set("Cache-Control", "private, max-age=86400, immutable")
	return c.JSONBlob(http.StatusOK, page)
}
