package app

import (
	"context"
	"crypto/ed25519"
	"crypto/tls"
	"errors"
	"net/http"
	"net/netip"
	"path/filepath"
	"time"

	"dlmp/authsite"
	"dlmp/authsite/database"
	"dlmp/authsite/steam"
	"dlmp/authsite/token"
	"dlmp/cmd/app/config"
	"dlmp/cmd/app/control"
	"dlmp/cmd/app/datadir"
	"dlmp/cmd/app/lan"
	"dlmp/cmd/app/proxy"
	"dlmp/gameserver/gateway"
	"dlmp/gameserver/storage"
	"dlmp/web"
)

// open makes this process's halves and starts to serve them. failed hears of a listener that stops.
func (s *server) open(ctx context.Context, failed chan<- error) error {
	if err := s.checkMarks(); err != nil {
		return err
	}
	opening := context.WithoutCancel(ctx) // an interrupt that cut it short would look like a fault
	s.web.suspects = proxy.NewSuspects(s.cfg.Web.Proxies(), s.log)
	backups := &backups{server: s}
	s.closers = append(s.closers, backups.close)
	mux := http.NewServeMux()
	if s.hasSite {
		if err := s.openSite(opening, backups); err != nil {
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
	if err := s.markDirectory(); err != nil {
		return err
	}
	if s.lan {
		lan.Mount(mux, s.cfg.Server.Name, func() *tls.Certificate { return s.web.keeper.Certificate("") })
	}
	s.serveHTTP(s.web, s.web.guard(s.cfg.Web.Proxies(), s.lease, mux), failed)
	if s.hasSite {
		s.closers = append(s.closers, func() { _ = s.site.Close() }) // its event streams would hold up the shutdown above
	}
	if err := s.secure(ctx, failed); err != nil {
		return err
	}
	if err := s.openConsole(backups, failed); err != nil || !s.dev {
		return err
	}
	return s.watch(ctx)
}

// checkMarks keeps a start that has lost a variable or a file from making empty databases, which would pass for the server's data.
func (s *server) checkMarks() (err error) {
	if s.restartProblem != "" {
		return nil // It is going back to the settings that the data was written with, whatever the failed start has marked.
	}
	if s.hasSite && s.cfg.Site.PostgresURL == "" {
		err = datadir.CheckSiteKept(s.dir.Root())
	}
	if err == nil && s.hasGame && s.cfg.Storage.PostgresURL == "" {
		err = datadir.CheckStorageInFiles(s.dir.Root())
	}
	return err
}

// markDirectory notes where the data is, for later starts and commands that may lack this one's variables.
func (s *server) markDirectory() error {
	onPostgres := s.cfg.Site.PostgresURL != ""
	err := errors.Join(s.dir.Mark(datadir.SiteElsewhereFile, !s.hasSite), s.dir.Mark(datadir.SiteOnPostgresFile, onPostgres),
		s.dir.Mark(datadir.SiteOnSQLiteFile, s.hasSite && !onPostgres))
	if err != nil || !s.hasGame {
		return err
	}
	return s.dir.Mark(datadir.StorageOnPostgresFile, s.cfg.Storage.PostgresURL != "")
}

// warnings says what is wrong with this process's set-up. Any goroutine may call it once open has begun.
func (s *server) warnings() []string {
	now := time.Now()
	warnings := s.web.suspects.Warnings(now)
	if s.web.keeper != nil {
		warnings = append(s.web.keeper.Warnings(now), warnings...)
	}
	if s.udp.problem != "" {
		warnings = append(warnings, s.udp.problem)
	}
	return append(s.disk.warnings(), warnings...)
}

func (s *server) exempts(address netip.Addr) bool {
	return s.lease.Exempts(address) || s.cfg.Limits.Exempts(address)
}

// siteSource says where the site of a directory keeps its data.
func siteSource(dir string, cfg config.Config) database.Source {
	return database.Source{Path: datadir.Path(dir, datadir.SiteDatabase), PostgresURL: cfg.Site.PostgresURL}
}

// passwordMemoryKiB is zero, for the recommended size. Only this package's tests can change it.
var passwordMemoryKiB uint32

func (s *server) openSite(ctx context.Context, backups *backups) (err error) {
	cfg, ownServer := s.cfg, ""
	if s.hasGame {
		key, err := s.dir.Key("game.key")
		if err != nil {
			return err
		}
		ownServer = token.ServerID(ed25519.PublicKey(key[ed25519.SeedSize:]))
	}
	ranked, err := s.openRanked(ctx)
	if err != nil {
		s.failedDatabase = cfg.Site.PostgresURL
		return err
	}
	s.site, err = authsite.Open(ctx, authsite.Options{
		Database: s.source, PublicURL: s.web.origins[0], Name: cfg.Server.Name,
		Log: s.log, Exempt: s.exempts, Warnings: s.warnings, Backup: backups, OwnServer: ownServer, Ranked: ranked,
		Steam:             steam.Options{URL: cfg.Steam.URL, Key: cfg.Steam.APIKey, AppID: uint32(cfg.Steam.AppID), Identity: cfg.Steam.Identity},
		Limits:            authsite.Limits{RegistrationsPerHour: cfg.Limits.RegistrationsPerHour, FailedLoginsPerMinute: cfg.Limits.FailedLoginsPerMinute},
		PasswordMemoryKiB: passwordMemoryKiB,
	})
	if err != nil {
		s.failedDatabase = cfg.Site.PostgresURL
		return siteError(cfg, err)
	}
	s.closers = append(s.closers, func() { _ = s.site.Close() })
	return nil
}

// siteError points a failure to open the site's PostgreSQL at the key that names it.
func siteError(cfg config.Config, err error) error {
	if cfg.Site.PostgresURL == "" {
		return err
	}
	return cfg.Errorf([]string{"site", "postgres_url"}, "%w", storage.WithoutURL(err))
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
	mux.HandleFunc("GET /healthz", healthy)
	for _, path := range []string{"/login", "/account", "/admin"} {
		mux.Handle("GET "+path, http.RedirectHandler(s.cfg.Site.URL+path, http.StatusFound))
	}
}

func (s *server) openConsole(backups *backups, failed chan<- error) error {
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
		handler = control.Handler(s.game, s.lease, func() control.Endpoint {
			endpoint := s.web.endpoint(botsKey.Seed())
			endpoint.Site, endpoint.SiteCAFile = s.cfg.Site.URL, s.cfg.Site.CAFile
			if s.udp.conn != nil {
				endpoint.UDP = s.udp.local().String()
			}
			if endpoint.SiteCAFile != "" {
				endpoint.SiteCAFile, _ = filepath.Abs(endpoint.SiteCAFile) // the file has been read, so this cannot fail
			}
			return endpoint
		})
	}
	s.serveHTTP(listener, control.WithDirectory(handler, s.about(), backups.Make), failed)
	s.closers = append(s.closers, s.lease.Close)
	return nil
}

func (s *server) about() control.About {
	return control.About{Origin: s.web.origins[0].String(), HasSite: s.hasSite, SitePostgresURL: s.source.PostgresURL}
}
