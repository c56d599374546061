package app

import (
	"context"
	"errors"
	"log/slog"
	"net"
	"net/http"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"dlmp/authsite"
	"dlmp/authsite/database"
	"dlmp/cmd/app/config"
	"dlmp/cmd/app/control"
	"dlmp/cmd/app/datadir"
	"dlmp/gameserver"
	"dlmp/gameserver/script/resource"
	"dlmp/gameserver/storage"
	"dlmp/gameserver/telemetry"
)

// shutdownGrace is how long HTTP requests under way have to finish.
const shutdownGrace = 3 * time.Second

// server runs the game, the site or both, until a restart. What it has opened closes in reverse.
type server struct {
	mode

	process        *process
	restarted      bool                          // it follows another in this process, and cfg was handed in
	restartProblem string                        // why it has the settings of the one before
	opened         bool                          // nothing kept it from starting
	failedDatabase string                        // the URL of the PostgreSQL that did, if one did
	next           atomic.Pointer[config.Config] // for its successor
	metricsAddress string

	cfg     config.Config
	source  database.Source
	catalog *resource.Catalog
	dir     *datadir.Dir
	log     *slog.Logger
	web     *webListener
	udp     udpSocket
	disk    *diskWatch // nil on a match server, which keeps nothing
	lease   *control.Lease
	site    *authsite.Site
	game    *gameserver.Server
	store   *storage.Store // nil without a game
	closers []func()
}

// process is what outlasts a restart of the server.
type process struct {
	in      *invocation
	journal *telemetry.Journal
	// greet prints the links and opens the prompt. It is nil once it has run: a new owner link would end the one printed.
	greet func(*server) error
}

// serve runs one server after another, for as long as each ends in a restart.
func serve(ctx context.Context, in *invocation, m mode) error {
	ctx, stop := context.WithCancel(ctx)
	var prompt sync.WaitGroup
	defer prompt.Wait()
	defer stop()
	screen := findTerminal(in)
	greet := func(s *server) error {
		err := s.announce(ctx, in)
		if err == nil && screen != nil && s.hasGame {
			prompt.Go(func() {
				if screen.converse(ctx, control.NewClient(in.dir)) {
					stop()
				}
			})
		}
		return err
	}

	dir, err := datadir.Open(in.dir) // held through restarts, so that no other server or restore slips in
	if err != nil {
		return err
	}
	defer dir.Close()
	s := &server{mode: m, dir: dir, process: &process{in: in, journal: telemetry.NewJournal(time.Now()), greet: greet}}
	restart, err := s.run(ctx)
	for restart && ctx.Err() == nil {
		s, restart, err = s.runSuccessor(ctx)
	}
	return err
}

// run serves until ctx ends, something fails, or the game has stopped for a restart.
func (s *server) run(ctx context.Context) (restart bool, err error) {
	ctx, stop := context.WithCancel(ctx)
	var running sync.WaitGroup
	defer func() {
		stop()
		running.Wait()
		s.close()
	}()
	failed := make(chan error, 1)
	if err := s.begin(ctx, failed); err != nil {
		return false, err
	}

	running.Go(func() { trimMemory(ctx) })
	running.Go(func() { s.disk.run(ctx) })
	now, restarting := make(chan struct{}), make(chan struct{})
	close(now)
	var ready <-chan struct{} = now
	if s.hasGame {
		ready = s.game.Ready()
		running.Go(func() {
			if s.game.Run(ctx) {
				close(restarting)
			}
		})
	}
	for ; ; ready = nil {
		select {
		case <-ready:
			if err := s.sayReady(); err != nil {
				return false, err
			}
		case err := <-failed:
			return false, err
		case <-restarting:
			return true, nil
		case <-ctx.Done():
			s.log.Info("shutting down")
			return false, nil
		}
	}
}

// begin opens the log, the halves and their listeners.
func (s *server) begin(ctx context.Context, failed chan<- error) error {
	if err := s.prepare(s.process.in); err != nil {
		return err
	}
	s.openLog()
	s.openDiskWatch()
	if err := s.open(ctx, failed); err != nil {
		return err
	}
	if err := s.openMetrics(failed); err != nil {
		return err
	}
	if s.opened = true; s.restartProblem != "" {
		s.log.Error(s.restartProblem)
	}
	return nil
}

func (s *server) openLog() {
	log, flush := newLog(s.cfg.Log, s.process.in.Stderr)
	s.log = slog.New(slog.NewMultiHandler(log.Handler(), s.process.journal.Handler(levelOf(s.cfg.Log))))
	s.closers = append(s.closers, flush)
}

func (s *server) close() {
	for _, closer := range slices.Backward(s.closers) {
		closer()
	}
}

func (s *server) sayReady() error {
	if greet := s.process.greet; greet != nil {
		s.process.greet = nil
		return greet(s)
	}
	s.log.Info("the server has restarted", "url", s.web.origins[0].String())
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
