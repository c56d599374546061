package allocator

import (
	"context"
	"errors"

	"github.com/prometheus/client_golang/prometheus"

	"dlmp/authsite/matchmaking/allocator/kube"
)

type metrics struct {
	requests, attempts, deleted *prometheus.CounterVec
	seconds                     *prometheus.HistogramVec
}

func newMetrics() metrics {
	counter := func(name, help, label string) *prometheus.CounterVec {
		return prometheus.NewCounterVec(prometheus.CounterOpts{Name: "dlmp_allocator_" + name, Help: help}, []string{"region", label})
	}
	return metrics{
		requests: counter("requests_total", "Allocation requests: allocated, no_capacity, contention, refused, unavailable or in_doubt.", "outcome"),
		attempts: counter("attempts_total", "Attempts to get a match a server: bound, failed or stale.", "outcome"),
		deleted:  counter("deleted_servers_total", "Servers that the allocator deleted: bad_key, used_key or unwanted.", "reason"),
		seconds: prometheus.NewHistogramVec(prometheus.HistogramOpts{
			Name: "dlmp_allocator_bind_seconds", Help: "From the start of an attempt until its server is bound.", Buckets: prometheus.DefBuckets,
		}, []string{"region"}),
	}
}

// Collectors are for the process's Prometheus registry.
func (a *Allocator) Collectors() []prometheus.Collector {
	return []prometheus.Collector{a.metrics.requests, a.metrics.attempts, a.metrics.deleted, a.metrics.seconds}
}

// noteRequest counts an allocation request, and logs the start or end of an outage.
func (t *attempt) noteRequest(ctx context.Context, err error) {
	outcome, failure := "allocated", error(nil)
	switch {
	case err == nil:
		_ = t.region.capacity.Note(ctx, nil)
	case errors.Is(err, kube.ErrNoCapacity):
		outcome, _ = "no_capacity", t.region.capacity.Note(ctx, err)
	case errors.Is(err, kube.ErrContention):
		outcome = "contention"
	case requestError(err).Final:
		outcome, failure = "refused", err
	case requestError(err).InDoubt:
		outcome, failure = "in_doubt", err
	default:
		outcome, failure = "unavailable", err
	}
	_ = t.region.api.Note(ctx, failure)
	t.metrics.requests.WithLabelValues(t.region.id, outcome).Inc()
}
