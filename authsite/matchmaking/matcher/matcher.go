// Package matcher turns waiting tickets into proposals. Of ours it imports matchmaking and cache.
package matcher

import (
	"context"
	"log/slog"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"dlmp/authsite/matchmaking"
	"dlmp/authsite/matchmaking/cache"
)

// Options are what a matcher needs.
type Options struct {
	Store *matchmaking.Store
	Cache *cache.Cache
	Log   *slog.Logger
	// Now is the clock. Nil means the real one.
	Now func() time.Time
}

// Matcher is the role. Any number may run.
type Matcher struct{ Options }

// New returns a matcher that has not started.
func New(o Options) *Matcher { return &Matcher{o} }

// Run matches until ctx ends.
func (m *Matcher) Run(ctx context.Context) error { <-ctx.Done(); return nil }

// Collector returns the role's Prometheus metrics.
func (m *Matcher) Collector() prometheus.Collector {
	return prometheus.CollectorFunc(func(chan<- prometheus.Metric) {})
}
