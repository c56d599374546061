package app

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"reflect"
	"time"

	"dlmp/cmd/app/config"
	"dlmp/cmd/app/control"
)

// The pause between attempts at a restart doubles from the first of these to the second.
const (
	firstRetryPause   = 500 * time.Millisecond
	longestRetryPause = 15 * time.Second
)

// runSuccessor runs the server that follows this one, which has stopped, and returns it with the result of its run.
// Whoever asked for the restart may have no shell, so it tries until a server opens or ctx ends.
func (s *server) runSuccessor(ctx context.Context) (next *server, restart bool, err error) {
	for pause := firstRetryPause; ctx.Err() == nil; pause = min(2*pause, longestRetryPause) {
		next = s.successor(*s.next.Load())
		if restart, err = next.run(ctx); next.opened {
			return next, restart, err
		}
		why := err.Error()
		if old := s.withPorts(s.cfg); ctx.Err() == nil && next.mightOpenWith(old) {
			next = s.successor(old)
			next.restartProblem = fmt.Sprintf("The server did not start with the new %s, so it runs with the settings that it had: %s", config.FileName, why)
			if restart, err = next.run(ctx); next.opened {
				return next, restart, err
			}
			if err.Error() != why {
				why += "; and with the settings that it had: " + err.Error()
			}
		}
		s.awaitRetry(ctx, pause, why)
		_ = s.checkRestart() // This takes in a mended server.toml. One that is broken leaves the last sound one in use.
	}
	return s, false, nil
}

// mightOpenWith reports whether other settings could help a server that did not open. An outage is no fault of its own settings.
func (s *server) mightOpenWith(other config.Config) bool {
	if url := s.failedDatabase; url != "" && (url == other.Site.PostgresURL || url == other.Storage.PostgresURL) {
		return false
	}
	return !reflect.DeepEqual(s.cfg, other)
}

// awaitRetry pauses, and tells the log and anyone who asks the console why.
func (s *server) awaitRetry(ctx context.Context, pause time.Duration, why string) {
	if ctx.Err() != nil {
		return
	}
	idle := s.successor(s.cfg)
	defer idle.close()
	idle.openLog()
	idle.log.Error("the server cannot start again yet, and keeps trying", "error", why, "next_try_in", pause.String())
	if listener, err := s.dir.ListenConsole(); err == nil { // If not, the next attempt says why.
		refusal := errors.New("the server cannot start again yet, and keeps trying: " + why)
		refuse := http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			http.Error(w, refusal.Error(), http.StatusServiceUnavailable)
		})
		noBackup := func(context.Context) (io.ReadCloser, int64, error) { return nil, 0, refusal }
		idle.serveHTTP(listener, control.WithDirectory(refuse, s.about(), noBackup), nil)
	}
	select {
	case <-time.After(pause):
	case <-ctx.Done():
		idle.log.Info("shutting down")
	}
}
