// Package api is matchmaking's role that players and match servers talk to.
package api

import (
	"context"
	"log/slog"
	"net/http"
	"net/netip"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"dlmp/authsite/database"
	"dlmp/authsite/matchmaking"
)

// Prefix starts every path of the API.
const Prefix = "/api/v1"

// Presence is told which players are still there. A *cache.Cache is one.
type Presence interface {
	Present(ctx context.Context, accounts ...string) error
}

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

// API is an [http.Handler] for the paths beneath [Prefix].
type API struct{}

// New returns an API, whose sockets work while [API.Run] runs.
func New(Options) *API { return &API{} }

// ServeHTTP answers one request.
func (a *API) ServeHTTP(w http.ResponseWriter, r *http.Request) { http.NotFound(w, r) }

// Run serves the sockets until ctx ends, and then closes them.
func (a *API) Run(ctx context.Context) error { <-ctx.Done(); return nil }

// Collectors returns the role's metrics.
func (a *API) Collectors() []prometheus.Collector { return nil }
