package authsite

import (
	"github.com/labstack/echo/v4"

	"dlmp/authsite/keyring"
)

// AllRoutes lists what the router serves, however it was added.
func (s *Site) AllRoutes() []*echo.Route { return s.router.Routes() }

// RefreshKeys does at once what the site does every few seconds.
func (s *Site) RefreshKeys() { s.kit.DB.Signal(s.lifetime, keyring.Changed) }
