package matcher

import "github.com/prometheus/client_golang/prometheus"

type meters struct {
	looks, conflicts, failures prometheus.Counter
	proposals                  *prometheus.CounterVec
	waits                      *prometheus.HistogramVec
}

func newMeters() meters {
	counter := func(name, help string) prometheus.CounterOpts {
		return prometheus.CounterOpts{Name: "dlmp_matcher_" + name, Help: help}
	}
	return meters{
		looks:     prometheus.NewCounter(counter("looks_total", "Looks at a waiting ticket.")),
		conflicts: prometheus.NewCounter(counter("conflicts_total", "Proposals refused because a ticket had been cancelled, or taken by another matcher.")),
		failures:  prometheus.NewCounter(counter("failures_total", "Rounds that failed for want of PostgreSQL or Redis.")),
		proposals: prometheus.NewCounterVec(counter("proposals_total", "Matches proposed."), []string{"playlist", "region"}),
		waits: prometheus.NewHistogramVec(prometheus.HistogramOpts{
			Name: "dlmp_matcher_wait_seconds", Help: "Time from a ticket's queueing to a proposal.", Buckets: []float64{.05, .25, 1, 5, 15, 30, 60, 120, 300},
		}, []string{"playlist"}),
	}
}

// Collector returns the role's Prometheus metrics.
func (m *Matcher) Collector() prometheus.Collector {
	return prometheus.CollectorFunc(func(out chan<- prometheus.Metric) {
		for _, c := range []prometheus.Collector{m.meters.looks, m.meters.conflicts, m.meters.failures, m.meters.proposals, m.meters.waits} {
			c.Collect(out)
		}
	})
}
