// Package agones is the life of a match server: it is healthy and ready, is allocated, gets its manifest,
// registers, reports its result and shuts down. It speaks REST to the Agones sidecar and to the matchmaking API.
//
// The game is handed in as a [Game]. Of ours the package imports only link and token.
package agones

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"sync"
	"time"

	"dlmp/authsite/link"
	"dlmp/authsite/token"
)

// Game is the simulation of one match. Only Run waits.
type Game interface {
	// Run plays until the match is over or ctx ends, which makes an undecided match unsound.
	Run(ctx context.Context) (restart bool)
	// Ready is closed once the mode runs.
	Ready() <-chan struct{}
	// MatchResult delivers one value, at the latest before Run returns.
	MatchResult() <-chan link.MatchResult
	OpenMatch()
	Eject(link.Ejection)
	VoidMatch(reason string)
}

// Options configure [Run].
type Options struct {
	Sidecar *Sidecar
	Site    *Site
	Log     *slog.Logger
	// Host makes the game of a manifest, serves it, and says how players reach it.
	Host func(context.Context, token.Manifest, GameServer) (Game, link.Route, error)
	// BindTimeout is how long an allocated server may take to register.
	BindTimeout time.Duration
	// Pace is [DefaultPace] if it is zero.
	Pace Pace
}

// Pace holds a match server's intervals.
type Pace struct {
	// Health is how often the sidecar is pinged and polled, and Heartbeat how often the API is.
	Health, Heartbeat time.Duration
	// A call that fails is repeated after a pause that doubles from FirstRetry to LastRetry.
	FirstRetry, LastRetry time.Duration
	// Sidecar is how long the sidecar may be away before an idle server gives up, and how long it may take to apply a write.
	Sidecar time.Duration
	// Drain is how long a server that must stop keeps trying to deliver its result.
	Drain time.Duration
}

// DefaultPace suits Agones' default health checks, and a Pod's default 30 s of grace.
var DefaultPace = Pace{
	Health: 2 * time.Second, Heartbeat: link.MatchHeartbeat, FirstRetry: 50 * time.Millisecond, LastRetry: 2 * time.Second,
	Sidecar: 30 * time.Second, Drain: 20 * time.Second,
}

var errTakenAway = errors.New("the GameServer is being deleted")

type life struct {
	Options
	stop context.CancelCauseFunc // has the server drain and go

	mu      sync.Mutex
	latest  GameServer
	heard   time.Time
	changed chan struct{} // closed at the next news
}

// Run lives one match server's life. The end of ctx is a request to drain and go. The error is nil unless the sidecar
// failed a server that had no match: whatever befalls a match is reported to the API instead.
func Run(ctx context.Context, o Options) error {
	o.Pace = cmp.Or(o.Pace, DefaultPace)
	lasting, end := context.WithCancel(context.WithoutCancel(ctx))
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	l := &life{Options: o, stop: stop, heard: time.Now(), changed: make(chan struct{})}
	var helpers sync.WaitGroup
	defer o.Sidecar.http.CloseIdleConnections()
	defer helpers.Wait()
	defer end()
	helpers.Go(func() { l.keepHealthy(lasting) })
	helpers.Go(func() { l.keepWatching(lasting) })

	allocated, err := l.awaitAllocation(ctx)
	switch {
	case err == nil:
		l.host(ctx, allocated)
	case ctx.Err() != nil:
		l.Log.Info("stopping with no match", "cause", context.Cause(ctx).Error())
		err = nil
	}
	leaving, cancel := context.WithTimeout(lasting, min(callTimeout, l.Pace.Sidecar))
	defer cancel()
	if failed := l.retry(leaving, "shutdown", func() error { return l.Sidecar.post(leaving, "/shutdown") }); failed != nil {
		l.Log.Warn("the sidecar did not hear of the shutdown", "error", failed.Error())
	}
	return err
}

// retry repeats a call until it succeeds, is refused for good or ctx ends. An outage is worth one line of the log.
func (l *life) retry(ctx context.Context, name string, call func() error) error {
	const quietAttempts = 3 // the sidecar starts, and the allocator binds, a moment after the first
	var last error
	for attempt, pause := 1, l.Pace.FirstRetry; ; attempt, pause = attempt+1, min(2*pause, l.Pace.LastRetry) {
		err := call()
		if _, final := errors.AsType[*refusal](err); err == nil || final {
			return err
		}
		if ctx.Err() == nil || last == nil {
			last = err
		}
		if attempt == quietAttempts+1 {
			l.Log.Warn("a call keeps failing, and will be repeated", "call", name, "error", err.Error())
		}
		if !sleep(ctx, pause/2+rand.N(pause/2)) {
			return fmt.Errorf("%s: %w", name, last)
		}
	}
}

// sleep reports whether the time passed before ctx ended.
func sleep(ctx context.Context, d time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(d):
		return true
	}
}
