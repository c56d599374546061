package authsite

import (
	"cmp"
	"context"
	"fmt"
	"net/http"

	"github.com/labstack/echo/v4"
	"github.com/labstack/echo/v4/middleware"

	"dlmp/authsite/admin"
	"dlmp/authsite/admin/auditlog"
	"dlmp/authsite/admin/backup"
	"dlmp/authsite/admin/live"
	"dlmp/authsite/admin/manage"
	"dlmp/authsite/admin/mapfiles"
	"dlmp/authsite/admin/matches"
	"dlmp/authsite/admin/players"
	"dlmp/authsite/admin/resourcepages"
	"dlmp/authsite/admin/staff"
	"dlmp/authsite/link"
	"dlmp/authsite/login"
	"dlmp/authsite/moderation"
	"dlmp/authsite/pages"
	"dlmp/authsite/profile"
	"dlmp/authsite/ranked"
	"dlmp/authsite/ranked/ingame"
	"dlmp/web"
)

const assetsRoute = web.Prefix + "*"

func (s *Site) routes(o Options) *echo.Echo {
	e := echo.New()
	e.HTTPErrorHandler = s.kit.HandleError
	e.Use(s.meters.count, middleware.RecoverWithConfig(middleware.RecoverConfig{
		DisableStackAll: true,
		LogErrorFunc:    func(_ echo.Context, err error, stack []byte) error { return fmt.Errorf("panic: %w\n%s", err, stack) },
	}))
	e.Use(securityHeaders, s.refuseWhenClosed, s.refuseCrossSite(), readForm, refuseNonText)

	pages.Get(e, "/", s.home, s.kit.Identify)
	pages.Get(e, "/play", s.chooseServer, s.kit.Identify) // a game server on this port takes the path for itself
	pages.Get(e, "/.well-known/jwks.json", s.publicKeys)
	pages.Get(e, "/healthz", s.health)
	pages.Get(e, assetsRoute, echo.WrapHandler(web.Handler()))
	e.GET(link.Path, s.acceptLink)

	login.Mount(e, login.Options{
		Kit: s.kit, Registry: s.registry, Keys: s.keys, Steam: o.Steam, Ranked: o.Ranked != nil,
		RegistrationsPerHour:  cmp.Or(o.Limits.RegistrationsPerHour, defaultLimit),
		FailedLoginsPerMinute: cmp.Or(o.Limits.FailedLoginsPerMinute, defaultLimit),
	})

	exports := map[string]profile.Export{
		"moderation": func(ctx context.Context, id string) (any, error) { return moderation.ExportOf(ctx, s.kit.DB, id) },
	}
	if r := o.Ranked; r != nil {
		ranked.Mount(e, ranked.Options{Kit: s.kit, Keys: s.keys, Store: r.Store, APIURL: r.APIURL})
		ingame.Mount(e, ingame.Options{Kit: s.kit, Registry: s.registry, Hub: s.hub, Keys: s.keys, Store: r.Store, APIURL: r.APIURL})
		exports["ranked"] = func(ctx context.Context, id string) (any, error) { return ranked.ExportOf(ctx, r.Store, id) }
	}
	profile.Mount(e, profile.Options{Kit: s.kit, Exports: exports})

	// The panel's sections, in the order of its menu.
	s.panel = admin.New(e, s.kit, s.hub)
	live.MountDashboard(s.panel, o.Warnings)
	players.Mount(s.panel)
	if o.Ranked != nil {
		matches.Mount(s.panel, o.Ranked.Store)
	}
	live.MountTools(s.panel)
	mapfiles.Mount(s.panel)
	resourcepages.Mount(s.panel)
	resourcepages.MountFiles(e, s.panel)
	staff.Mount(s.panel)
	auditlog.Mount(s.panel)
	manage.Mount(s.panel, s.registry, s.keys, o.OwnServer)
	backup.Mount(s.panel, o.Backup)

	return e
}

func (s *Site) publicKeys(c echo.Context) error {
	c.Response().Header().Set("Access-Control-Allow-Origin", "*")
	c.Response().Header().Set("Cache-Control", "max-age=60")
	return c.JSON(http.StatusOK, s.keys.Published())
}

func (s *Site) health(c echo.Context) error {
	if err := s.kit.DB.PingContext(c.Request().Context()); err != nil {
		return fmt.Errorf("reach the database: %w", err)
	}
	return c.String(http.StatusOK, "ok\n")
}
