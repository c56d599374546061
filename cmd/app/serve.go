package app

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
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
	"dlmp/gameserver"
	"dlmp/gameserver/gateway"
	"dlmp/gameserver/script/resource"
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
