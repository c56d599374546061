package app

import (
	"context"
	"fmt"
	"net/http"
	"net/netip"
	"path/filepath"
	"time"

	"dlmp/authsite"
	"dlmp/authsite/database"
	"dlmp/authsite/steam"
	"dlmp/cmd/app/config"
	"dlmp/cmd/app/control"
	"dlmp/cmd/app/datadir"
	"dlmp/cmd/app/proxy"
	"dlmp/gameserver/gateway"
	"dlmp/web"
)

// siteDatabase is the site's SQLite file in data/.
const siteDatabase = "site.db"

// open makes this process's halves and starts to serve them. failed hears of a listener that stops.
func (s *server) open(ctx context.Context, failed chan<- error) error {
	opening := context.WithoutCancel(ctx) // an interrupt that cut it short would look like a fault
	s.web.suspects = proxy.NewSuspects(s.cfg.Web.Proxies(), s.log)
	mux := http.NewServeMux()
	if s.hasSite {
		if err := s.openSite(opening); err != nil {
			return err
		}
		mux.Handle("/", s.site)
	}
	if s.hasGame {
		if err := s.openGame(opening); err != nil {
			return err
		}
		s.routeGame(mux)
	}
	s.serveHTTP(s.web, s.web.suspects.Watch(proxy.Handler(s.cfg.Web.Proxies(), s.lease.Mark(mux))), failed)
	if s.hasSite {
		s.closers = append(s.closers, func() { _ = s.site.Close() }) // its event streams would hold up the shutdown above
	}
	if err := s.openConsole(failed); err != nil || !s.dev {
		return err
	}
	return s.watch(ctx)
}

// warnings says what is wrong with this process's set-up. Any goroutine may call it once open has begun.
func (s *server) warnings() []string {
	return s.web.suspects.Warnings(time.Now())
}

func (s *server) exempts(address netip.Addr) bool {
	return s.lease.Exempts(address) || s.cfg.Limits.Exempts(address)
}

// siteSource says where the site of a directory keeps its data.
func siteSource(dir string, cfg config.Config) database.Source {
	return database.Source{Path: datadir.Path(dir, siteDatabase), PostgresURL: cfg.Site.PostgresURL}
}

func (s *server) openSite(ctx context.Context) (err error) {
	cfg := s.cfg
	s.site, err = authsite.Open(ctx, authsite.Options{
		Database: s.source, PublicURL: s.web.origins[0], Name: cfg.Server.Name,
		HSTS: cfg.TLS.Mode == config.TLSFiles, Log: s.log, Exempt: s.exempts, Warnings: s.warnings,
		Steam:  steam.Options{URL: cfg.Steam.URL, Key: cfg.Steam.APIKey, AppID: uint32(cfg.Steam.AppID), Identity: cfg.Steam.Identity},
		Limits: authsite.Limits{RegistrationsPerHour: cfg.Limits.RegistrationsPerHour, FailedLoginsPerMinute: cfg.Limits.FailedLoginsPerMinute},
	})
	if err == nil {
		s.closers = append(s.closers, func() { _ = s.site.Close() })
	}
	return err
}

// routeGame adds the game's paths and, when the site is elsewhere, leads the site's there.
func (s *server) routeGame(mux *http.ServeMux) {
	for _, path := range gateway.Paths {
		mux.Handle(path, s.game)
	}
	if s.hasSite {
		return
	}
	mux.Handle(web.Prefix, s.game)
	mux.Handle("GET /{$}", http.RedirectHandler("/play", http.StatusFound))
	mux.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprintln(w, "ok") })
	for _, path := range []string{"/login", "/account", "/admin"} {
		mux.Handle("GET "+path, http.RedirectHandler(s.cfg.Site.URL+path, http.StatusFound))
	}
}

func (s *server) openConsole(failed chan<- error) error {
	botsKey, err := s.dir.Key("bots.key")
	if err != nil {
		return err
	}
	listener, err := s.dir.ListenConsole()
	if err != nil {
		return err
	}
	handler := control.NoGame()
	if s.hasGame {
		endpoint := s.web.endpoint(botsKey.Seed())
		endpoint.Site, endpoint.SiteCAFile = s.cfg.Site.URL, s.cfg.Site.CAFile
		if endpoint.SiteCAFile != "" {
			endpoint.SiteCAFile, _ = filepath.Abs(endpoint.SiteCAFile) // the file has been read, so this cannot fail
		}
		handler = control.Handler(s.game, s.lease, endpoint)
	}
	s.serveHTTP(listener, handler, failed)
	s.closers = append(s.closers, s.lease.Close)
	return nil
}
