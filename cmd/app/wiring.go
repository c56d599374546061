package app

import (
	"context"
	"crypto/ed25519"
	"encoding/hex"
	"log/slog"
	"math/rand/v2"
	"net/http"
	"slices"
	"sync"
	"time"

	"dlmp/authsite"
	"dlmp/cmd/app/config"
	"dlmp/cmd/app/control"
	"dlmp/cmd/app/watch"
	"dlmp/gameserver"
	"dlmp/gameserver/script"
	"dlmp/gameserver/script/resource"
	"dlmp/gameserver/script/sandbox"
	"dlmp/gameserver/storage"
)

// open makes the site and the game server, and links them through a listener in memory.
func (s *server) open(ctx context.Context) error {
	siteKey, err := s.dir.Key("site.key")
	if err != nil {
		return err
	}
	gameKey, err := s.dir.Key("game.key")
	if err != nil {
		return err
	}
	cfg := s.cfg
	s.site, err = authsite.Open(ctx, authsite.Options{
		Database: s.dir.Path("site.db"), PublicURL: s.web.origins[0], Name: cfg.Server.Name, SigningKey: siteKey,
		HSTS: cfg.TLS.Mode == config.TLSFiles, Log: s.log, Exempt: s.lease.Exempts,
		Limits: authsite.Limits{RegistrationsPerHour: cfg.Limits.RegistrationsPerHour, FailedLoginsPerMinute: cfg.Limits.FailedLoginsPerMinute},
	})
	if err != nil {
		return err
	}
	s.closers = append(s.closers, func() { _ = s.site.Close() })
	enrolment, err := s.site.EnrolmentToken(ctx)
	if err != nil {
		return err
	}
	game := rules(cfg, s.catalog, s.log)
	game.Scripts.Dev = s.dev
	if game.Scripts.Storage, err = s.openStorage(ctx); err != nil {
		return err
	}
	inside := newPipeListener()
	s.serveHTTP(inside, s.site, nil)
	s.game = gameserver.New(gameserver.Options{
		Rules: game, StepRate: cfg.Game.TickRate, Resources: cfg.Game.Resources,
		Key: gameKey, Origins: s.web.origins, Aliases: s.web.aliases(),
		ConnectionsPerAddress: cfg.Limits.ConnectionsPerAddress, Exempt: s.lease.Exempts,
		SiteURL: "http://site.internal", SiteClient: &http.Client{Transport: &http.Transport{DialContext: inside.dial}}, EnrolmentToken: enrolment,
	})
	if cfg.Game.UDPListen != "" {
		s.log.Warn("game.udp_listen has no effect: this version has no UDP carrier")
	}
	return nil
}

func (s *server) openStorage(ctx context.Context) (*storage.Store, error) {
	// The key names this server's namespaces in PostgreSQL, and gives their roles' passwords.
	key, err := s.dir.Key("storage.key")
	if err != nil {
		return nil, err
	}
	store, err := storage.Open(ctx, storage.Options{
		Dir: s.dir.Path("storage"), PostgresURL: s.cfg.Storage.PostgresURL, Timeout: time.Duration(s.cfg.Storage.Timeout),
		Server: hex.EncodeToString(key[ed25519.SeedSize:]), Secret: key.Seed(),
	})
	if err != nil {
		return nil, s.cfg.Errorf([]string{"storage", "postgres_url"}, "%w", err)
	}
	s.closers = append(s.closers, func() { _ = store.Close() })
	return store, nil
}

// watch has the game take in each resource whose files change.
func (s *server) watch(ctx context.Context) error {
	watcher, err := watch.New(s.catalog.Dir, s.log)
	if err != nil {
		return err
	}
	var watching sync.WaitGroup
	watching.Go(func() {
		watcher.Run(ctx, func(name string) {
			_ = s.game.Reload(ctx, name, slices.Contains(s.cfg.Game.Resources, resource.Own)) // the game reports any failure
		})
	})
	s.closers = append(s.closers, watching.Wait)
	return nil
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
	s.serveHTTP(listener, control.Handler(s.game, s.lease, s.web.endpoint(botsKey.Seed())), failed)
	s.closers = append(s.closers, s.lease.Close)
	return nil
}

func rules(cfg config.Config, catalog *resource.Catalog, log *slog.Logger) gameserver.Rules {
	return gameserver.Rules{
		Name: cfg.Server.Name, MOTD: cfg.Server.MOTD, MaxPlayers: cfg.Game.MaxPlayers, ViewDistance: cfg.Game.ViewDistance,
		MaxPreAuth: cfg.Game.MaxPreAuth, PreAuthTimeout: time.Duration(cfg.Game.PreAuthTimeout), Seed: rand.Uint64(), Log: log,
		Scripts: script.Options{Catalog: catalog, AuthResource: cfg.Game.AuthResource, Limits: luaLimits(cfg)},
	}
}

func luaLimits(cfg config.Config) sandbox.Limits {
	return sandbox.Limits{Instructions: int64(cfg.Limits.LuaInstructions), Memory: int64(cfg.Limits.LuaMemoryMB) << 20}
}
