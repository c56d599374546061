// Package api is the role of matchmaking that players and match servers talk to: REST as openapi.yaml describes it, and a
// WebSocket that pushes each player's state. It decides who is asking and whether they may play, and leaves the rest to the store.
// Beside its sockets and rate limits a process holds nothing, so any number may serve one origin.
//
// Of ours it imports matchmaking and ladder, and the site's accounts, roles, moderation, settings, keyring, throttle,
// onetime, link, token and database.
package api

import (
	"cmp"
	"context"
	"log/slog"
	"net/http"
	"net/netip"
	"sync"
	"sync/atomic"
	"time"

	"dlmp/authsite/database"
	"dlmp/authsite/keyring"
	"dlmp/authsite/matchmaking"
)

// Prefix starts every path of the API.
const Prefix = "/api/v1"

// Options configures an [API].
type Options struct {
	Store *matchmaking.Store
	// Site is the site's database, in the same PostgreSQL.
	Site *database.DB
	// Issuer is the site's origin, as its tokens have it.
	Issuer   string
	Presence Presence
	// Exempt lifts the limits of an address. It, Log and Now may be nil.
	Exempt func(netip.Addr) bool
	Log    *slog.Logger
	Now    func() time.Time
}

// API is an [http.Handler] for the paths beneath [Prefix]. It takes a request's RemoteAddr for the client's address.
type API struct {
	o      Options
	mux    *http.ServeMux
	meters meters
	rates  rates
	hub    hub
	pace   pace

	arrivals     line[credential, player]
	applications line[matchmaking.Application, matchmaking.State]

	ring            atomic.Pointer[keyring.Ring]
	postgres, redis *matchmaking.OutageLog
	// faltered says that an answer may have been kept out, and that no beat has said so yet.
	faltered atomic.Bool
	// redisRestsUntil is in Unix nanoseconds.
	redisRestsUntil atomic.Int64
}

// New returns an API, whose sockets work while [API.Run] runs.
func New(o Options) *API {
	o.Log = cmp.Or(o.Log, slog.New(slog.DiscardHandler))
	if o.Now == nil {
		o.Now = time.Now
	}
	if o.Exempt == nil {
		o.Exempt = func(netip.Addr) bool { return false }
	}
	a := &API{
		o: o, meters: newMeters(), rates: newRates(o.Exempt), hub: newHub(), pace: usualPace,
		postgres: matchmaking.NewOutageLog(o.Log, slog.LevelError, "the matchmaking API", "PostgreSQL"),
		redis:    matchmaking.NewOutageLog(o.Log, slog.LevelError, "the matchmaking API", "Redis"),
	}
	a.mux = a.newMux()
	return a
}

// Run serves the sockets and vouches for the process's service until ctx ends, and then closes them. Call it once.
func (a *API) Run(ctx context.Context) error {
	var running sync.WaitGroup
	running.Go(func() { a.o.Store.Listen(ctx, matchmaking.PlayerChannel, a.hub.heard, a.hub.missed) })
	for _, loop := range []func(context.Context){a.pushStates, a.reviewSessions, a.keepPresence, a.keepKeys, a.keepService} {
		running.Go(func() { loop(ctx) })
	}
	<-ctx.Done()
	a.hub.close()
	running.Wait()
	return nil
}

// bounded returns a context for one piece of work on PostgreSQL. It ends at once while that is away.
func (a *API) bounded(ctx context.Context) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithTimeout(ctx, workTimeout)
	ctx, stop := a.o.Site.WhileReachable(ctx)
	return ctx, func() {
		stop()
		cancel()
	}
}

// attempt does a round of a loop's work, and reports whether it succeeded.
func (a *API) attempt(ctx context.Context, work func(context.Context) error) bool {
	bounded, cancel := a.bounded(ctx)
	defer cancel()
	err := work(bounded)
	if err == nil {
		a.postgres.Over()
	} else if ctx.Err() == nil {
		_ = a.explain(bounded, err) // to the log
	}
	return err == nil
}

// keys returns the site's signing keys, which the first caller reads.
func (a *API) keys(ctx context.Context) (*keyring.Ring, error) {
	if a.ring.Load() == nil {
		ring, err := keyring.Open(ctx, a.o.Site, a.o.Issuer, a.o.Now())
		if err != nil {
			return nil, err
		}
		a.ring.CompareAndSwap(nil, ring)
	}
	return a.ring.Load(), nil
}

func (a *API) keepKeys(ctx context.Context) {
	for ctx.Err() == nil {
		changed := a.o.Site.Watch(keyring.Changed)
		a.attempt(ctx, func(ctx context.Context) error {
			ring, err := a.keys(ctx)
			if err != nil {
				return err
			}
			return ring.Refresh(ctx, a.o.Now())
		})
		database.Await(ctx, changed, keyring.RefreshInterval)
	}
}
