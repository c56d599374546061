package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"dlmp/authsite"
	"dlmp/cmd/app/config"
	"dlmp/cmd/app/control"
	"dlmp/cmd/app/datadir"
	"dlmp/gameserver"
	"dlmp/gameserver/script/resource"
)

// shutdownGrace is how long HTTP requests under way have to finish.
const shutdownGrace = 3 * time.Second

type devFlag struct {
	Dev bool `help:"Reload resources as their files are saved, and show their errors in the game."`
}

type (
	serveCommand struct{ devFlag }
	gameCommand  struct{ devFlag }
	siteCommand  struct{}
)

func (c serveCommand) Run(ctx context.Context, in *invocation) error {
	return (&server{hasGame: true, hasSite: true, dev: c.Dev}).run(ctx, in)
}

func (c gameCommand) Run(ctx context.Context, in *invocation) error {
	return (&server{hasGame: true, dev: c.Dev}).run(ctx, in)
}

func (siteCommand) Run(ctx context.Context, in *invocation) error {
	return (&server{hasSite: true}).run(ctx, in)
}

// server is a process that runs the game, the site or both. What it has opened closes in reverse.
type server struct {
	hasGame, hasSite, dev bool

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

func (s *server) run(ctx context.Context, in *invocation) error {
	ctx, stop := context.WithCancel(ctx)
	var running sync.WaitGroup
	defer func() {
		stop()
		running.Wait()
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
	failed := make(chan error, 1)
	if err := s.open(ctx, failed); err != nil {
		return err
	}

	now := make(chan struct{})
	close(now)
	var ready <-chan struct{} = now
	if s.hasGame {
		ready = s.game.Ready()
		running.Go(func() { s.game.Run(ctx) })
	}
	for ; ; ready = nil {
		select {
		case <-ready:
			if err := s.announce(ctx, in); err != nil {
				return err
			}
			if screen != nil && s.hasGame {
				running.Go(func() {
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
	path := filepath.Join(in.dir, config.FileName)
	if _, err := os.Lstat(path); errors.Is(err, fs.ErrNotExist) {
		if err := datadir.WriteFile(path, config.Template(), 0o644); err != nil {
			return err
		}
	}
	switch key := []string{"site", "url"}; {
	case s.hasSite && s.cfg.Site.URL != "":
		return s.cfg.Errorf(key, "this names another site; run dlmp game to use it, or remove it")
	case !s.hasSite && s.cfg.Site.URL == "":
		return s.cfg.Errorf(key, "dlmp game needs the URL of its site; dlmp serve runs both in one process")
	}
	s.catalog, s.lease = in.catalog(s.cfg), control.NewLease()
	if err := checkNames(s.cfg, s.catalog); err != nil {
		return err
	}
	if s.web, err = listenWeb(s.cfg, s.dir, s.lease); err != nil {
		return err
	}
	s.closers = append(s.closers, func() { _ = s.web.Close() })
	return nil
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
	here := s.web.origins[0].String()
	links := map[string]string{"url": here, "play_url": here + "/play", "admin_url": cmp.Or(s.cfg.Site.URL, here) + "/admin"}
	text := fmt.Sprintf("\n%s is running.\n\n  Play    %s\n  Admin   %s\n", s.cfg.Server.Name, links["play_url"], links["admin_url"])
	if s.hasSite {
		owner, err := s.site.OwnerLink(context.WithoutCancel(ctx))
		if err != nil {
			return err
		}
		if owner != "" {
			text += fmt.Sprintf("  Owner   %s\n          This link works once. Open it to create the owner's account.\n", owner)
			links["owner_url"] = owner
		}
	}
	if !s.hasGame {
		text += "\nTo add a game server, run dlmp admin enrol in this directory.\n"
	} else if err := checkAuthResource(s.cfg, s.catalog); err != nil {
		s.log.Error("the auth resource is not started", "error", err.Error())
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
