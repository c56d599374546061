package app

import (
	"context"
	"crypto/ed25519"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"math/rand/v2"
	"net"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"dlmp/authsite"
	"dlmp/cmd/app/config"
	"dlmp/cmd/app/control"
	"dlmp/cmd/app/datadir"
	"dlmp/cmd/app/proxy"
	"dlmp/cmd/app/watch"
	"dlmp/gameserver"
	"dlmp/gameserver/gateway"
	"dlmp/gameserver/script"
	"dlmp/gameserver/script/resource"
	"dlmp/gameserver/script/sandbox"
	"dlmp/gameserver/storage"
)

// shutdownGrace is how long HTTP requests under way have to finish.
const shutdownGrace = 3 * time.Second

type serveCommand struct {
	Dev bool `help:"Reload resources as their files are saved, and show their errors in the game."`
}

// server is a running `dlmp serve`. What it has opened closes in reverse.
type server struct {
	dev     bool
	cfg     config.Config
	catalog *resource.Catalog
	dir     *datadir.Dir
	log     *slog.Logger
	web     *webListener
	lease   *control.Lease
	site    *authsite.Site
	game    *gameserver.Server
	closers []func()
}

func (c serveCommand) Run(ctx context.Context, in *invocation) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	s := &server{dev: c.Dev, lease: control.NewLease()}
	defer func() {
		for _, closer := range slices.Backward(s.closers) {
			closer()
		}
	}()
	if err := s.prepare(in); err != nil {
		return err
	}
	screen := findTerminal(in)
	var flush func()
	s.log, flush = newLog(s.cfg.Log, in.Stderr)
	s.closers = append(s.closers, flush)
	// Opening is not cut short by an interrupt, which would look like a fault.
	if err := s.open(context.WithoutCancel(ctx)); err != nil {
		return err
	}

	failed := make(chan error, 1)
	mux := http.NewServeMux()
	mux.Handle("/", s.site)
	for _, path := range gateway.Paths {
		mux.Handle(path, s.game)
	}
	s.serveHTTP(s.web, proxy.Handler(s.cfg.Web.Proxies(), s.lease.Mark(mux)), failed)
	s.closers = append(s.closers, func() { _ = s.site.Close() }) // its event streams would hold up the shutdown above
	if err := s.openConsole(failed); err != nil {
		return err
	}
	if s.dev {
		if err := s.watch(ctx); err != nil {
			return err
		}
	}

	var game sync.WaitGroup
	game.Go(func() { s.game.Run(ctx) })
	defer game.Wait()
	defer stop()
	for ready := s.game.Ready(); ; ready = nil {
		select {
		case <-ready:
			if err := s.announce(ctx, in); err != nil {
				return err
			}
			if screen != nil {
				game.Go(func() {
					if screen.converse(ctx, control.NewClient(in.dir)) {
						stop()
					}
				})
			}
		case err := <-failed:
			return err
		case <-ctx.Done():
			s.log.Info("shutting down")
			return nil
		}
	}
}

// prepare does all that can fail for a mistake of the operator's, before anything is logged.
func (s *server) prepare(in *invocation) (err error) {
	if s.dir, err = datadir.Open(in.dir); err != nil {
		return err
	}
	s.closers = append(s.closers, func() { _ = s.dir.Close() })
	if s.cfg, err = config.Load(in.dir, in.Environ); err != nil {
		return err
	}
	s.catalog = in.catalog(s.cfg)
	if err := checkNames(s.cfg, s.catalog); err != nil {
		return err
	}
	path := filepath.Join(in.dir, config.FileName)
	if _, err := os.Lstat(path); errors.Is(err, fs.ErrNotExist) {
		if err := datadir.WriteFile(path, config.Template(), 0o644); err != nil {
			return err
		}
	}
	if s.web, err = listenWeb(s.cfg, s.dir, s.lease); err != nil {
		return err
	}
	s.closers = append(s.closers, func() { _ = s.web.Close() })
	return nil
}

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

// serveHTTP serves a listener until the server closes. failed, which may be nil, hears if it stops before that.
func (s *server) serveHTTP(listener net.Listener, handler http.Handler, failed chan<- error) {
	server := &http.Server{
		Handler: handler, ReadHeaderTimeout: 10 * time.Second, IdleTimeout: 2 * time.Minute, MaxHeaderBytes: 32 << 10,
		ErrorLog: slog.NewLogLogger(s.log.Handler(), slog.LevelDebug), // mostly browsers that do not trust the certificate yet
	}
	var serving sync.WaitGroup
	serving.Go(func() {
		if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
			select {
			case failed <- err:
			default:
			}
		}
	})
	s.closers = append(s.closers, func() {
		ctx, cancel := context.WithTimeout(context.Background(), shutdownGrace)
		defer cancel()
		if server.Shutdown(ctx) != nil {
			_ = server.Close()
		}
		serving.Wait()
	})
}

// announce prints the links with which to begin.
func (s *server) announce(ctx context.Context, in *invocation) error {
	if err := checkAuthResource(s.cfg, s.catalog); err != nil {
		s.log.Error("the auth resource is not started", "error", err.Error())
	}
	owner, err := s.site.OwnerLink(context.WithoutCancel(ctx))
	if err != nil {
		return err
	}
	at := func(path string) string { return s.web.origins[0].ResolveReference(&url.URL{Path: path}).String() }
	text := fmt.Sprintf("\n%s is running.\n\n  Play    %s\n  Admin   %s\n", s.cfg.Server.Name, at("/play"), at("/admin"))
	links := map[string]string{"url": at(""), "play_url": at("/play"), "admin_url": at("/admin")}
	if owner != "" {
		text += fmt.Sprintf("  Owner   %s\n          This link works once. Open it to create the owner's account.\n", owner)
		links["owner_url"] = owner
	}
	if s.dev {
		text += "\nSaved files in " + s.catalog.Dir + " go live at once.\n"
	}
	if s.cfg.TLS.Mode == config.TLSGenerated {
		text += "\nThe certificate is self-signed, so a browser warns the first time. Choose to go on.\n"
	}
	in.print(text, links)
	return nil
}
