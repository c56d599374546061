package app

import (
	"context"
	"crypto/tls"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"net/http"
	"os"
	"slices"
	"sync"
	"time"

	"dlmp/cmd/app/certs"
	"dlmp/cmd/app/config"
	"dlmp/cmd/app/datadir"
	"dlmp/cmd/app/savedmaps"
	"dlmp/cmd/app/watch"
	"dlmp/gameserver"
	"dlmp/gameserver/script"
	"dlmp/gameserver/script/resource"
	"dlmp/gameserver/script/sandbox"
	"dlmp/gameserver/storage"
)

func (s *server) openGame(ctx context.Context) (err error) {
	cfg := s.cfg
	o := gameserver.Options{
		Rules: rules(cfg, s.catalog, s.log), StepRate: cfg.Game.TickRate, Resources: cfg.Game.Resources,
		Origins: s.web.origins, Aliases: s.web.aliases(), ConnectionsPerAddress: cfg.Limits.ConnectionsPerAddress, Exempt: s.exemptsPlayer,
		UDP: s.udp.conn, UDPAddress: s.udp.public, ResumeGrace: time.Duration(cfg.Game.ResumeGrace),
		Files: dataFiles{s.dir}, Journal: s.process.journal, Warnings: s.warnings, CheckRestart: s.checkRestart, RestartProblem: s.restartProblem,
	}
	o.Scripts.Dev, o.Config = s.dev, configFile{s.process.in, cfg}
	saved := savedmaps.In(s.dir.Root())
	saved.Sweep()
	o.Maps, o.KeptMaps = saved, saved
	if o.Key, err = s.dir.Key("game.key"); err != nil {
		return err
	}
	if err := s.findSite(ctx, &o); err != nil {
		return err
	}
	if o.Scripts.Storage, err = s.openStorage(ctx); err != nil {
		return err
	}
	s.game = gameserver.New(o)
	return nil
}

// findSite says how the game dials its link. A site in this process is reached through a listener in memory.
func (s *server) findSite(ctx context.Context, o *gameserver.Options) (err error) {
	if !s.hasSite {
		transport, err := siteTransport(s.cfg)
		if err != nil {
			return err
		}
		s.closers = append(s.closers, transport.CloseIdleConnections)
		o.SiteURL, o.SiteClient, o.EnrolmentToken = s.cfg.Site.URL, &http.Client{Transport: transport}, s.cfg.Site.EnrolmentToken
		return nil
	}
	inside := newPipeListener()
	s.serveHTTP(inside, s.site, nil)
	o.SiteURL, o.SiteClient = "http://site.internal", &http.Client{Transport: &http.Transport{DialContext: inside.dial}}
	o.EnrolmentToken, err = s.site.EnrolmentToken(ctx)
	return err
}

// siteTransport reaches a site in another process. With site.ca_file it trusts that alone.
func siteTransport(cfg config.Config) (*http.Transport, error) {
	transport := &http.Transport{Proxy: http.ProxyFromEnvironment, TLSClientConfig: &tls.Config{MinVersion: tls.VersionTLS12}}
	if cfg.Site.CAFile == "" {
		return transport, nil
	}
	roots, err := certs.Roots(cfg.Site.CAFile)
	if err != nil {
		return nil, cfg.Errorf([]string{"site", "ca_file"}, "%w", err)
	}
	transport.TLSClientConfig.RootCAs = roots
	return transport, nil
}

func (s *server) openStorage(ctx context.Context) (*storage.Store, error) {
	// The key names this server's namespaces in PostgreSQL, and gives their roles' passwords.
	key, err := s.dir.Key(datadir.StorageKey)
	if err != nil {
		return nil, err
	}
	folder := s.dir.Path("storage")
	if s.cfg.Storage.PostgresURL == "" { // SQLite syncs the folder, but not its entry in data/.
		if err := datadir.MakeFolder(folder); err != nil {
			return nil, fmt.Errorf("cannot make the folder for resources' data: %w", err)
		}
	}
	store, err := storage.Open(ctx, storage.Options{
		Dir: folder, PostgresURL: s.cfg.Storage.PostgresURL, Timeout: time.Duration(s.cfg.Storage.Timeout),
	}.WithKey(key))
	if err != nil {
		s.failedDatabase = s.cfg.Storage.PostgresURL
		return nil, s.cfg.Errorf([]string{"storage", "postgres_url"}, "%w", err)
	}
	s.closers = append(s.closers, func() { _ = store.Close() })
	s.store = store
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

func rules(cfg config.Config, catalog *resource.Catalog, log *slog.Logger) gameserver.Rules {
	if !cfg.Voice.Enabled {
		cfg.Voice.Range = 0
	}
	return gameserver.Rules{
		Name: cfg.Server.Name, MOTD: cfg.Server.MOTD, MaxPlayers: cfg.Game.MaxPlayers, ViewDistance: cfg.Game.ViewDistance,
		MaxPreAuth: cfg.Game.MaxPreAuth, PreAuthTimeout: time.Duration(cfg.Game.PreAuthTimeout), Seed: rand.Uint64(), Log: log,
		VoiceRange: cfg.Voice.Range, PoseBudget: cfg.Game.PoseBandwidth * 1000 / cfg.Game.TickRate,
		Scripts: script.Options{Catalog: catalog, AuthResource: cfg.Game.AuthResource, Limits: luaLimits(cfg)},
	}
}

func luaLimits(cfg config.Config) sandbox.Limits {
	return sandbox.Limits{Instructions: int64(cfg.Limits.LuaInstructions), Memory: int64(cfg.Limits.LuaMemoryMB) << 20}
}

// dataFiles are the files in data/.
type dataFiles struct{ dir *datadir.Dir }

func (f dataFiles) Read(name string) ([]byte, error) { return os.ReadFile(f.dir.Path(name)) }

func (f dataFiles) Write(name string, data []byte) error {
	return datadir.WriteFile(f.dir.Path(name), data, 0o600)
}
