package app

import (
	"context"
	"errors"
	"log/slog"
	"net"
	"net/http"
	"slices"
	"sync"
	"time"

	"dlmp/authsite"
	"dlmp/authsite/database"
	"dlmp/cmd/app/config"
	"dlmp/cmd/app/control"
	"dlmp/cmd/app/datadir"
	"dlmp/gameserver"
	"dlmp/gameserver/script/resource"
)

// shutdownGrace is how long HTTP requests under way have to finish.
const shutdownGrace = 3 * time.Second

// server is a process that runs the game, the site or both. What it has opened closes in reverse.
type server struct {
	mode

	restarted bool // it follows another in this process, and cfg was handed in

	cfg     config.Config
	source  database.Source
	catalog *resource.Catalog
	dir     *datadir.Dir
	log     *slog.Logger
	web     *webListener
	lease   *control.Lease
	site    *authsite.Site
	game    *gameserver.Server
	closers []func()
}

func serve(ctx context.Context, in *invocation, m mode) error {
	return (&server{mode: m}).run(ctx, in)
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
