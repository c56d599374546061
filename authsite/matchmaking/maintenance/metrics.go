package maintenance

import "github.com/prometheus/client_golang/prometheus"

type metrics struct {
	failures, tickets, orphans, deleted *prometheus.CounterVec
	lastSuccess                         *prometheus.GaugeVec
	repairs, erased, rebuilds           prometheus.Counter
	stuck                               prometheus.Gauge
}

func newMetrics() metrics {
	const prefix = "dlmp_maintenance_"
	counter := func(name, help string) prometheus.CounterOpts {
		return prometheus.CounterOpts{Name: prefix + name + "_total", Help: help}
	}
	return metrics{
		failures: prometheus.NewCounterVec(counter("failures", "Runs of a task that failed."), []string{"task"}),
		tickets:  prometheus.NewCounterVec(counter("tickets_ended", "Waiting tickets that maintenance has ended."), []string{"reason"}),
		orphans:  prometheus.NewCounterVec(counter("orphans", "Servers deleted because their match had no use for them."), []string{"region"}),
		deleted:  prometheus.NewCounterVec(counter("rows_deleted", "Rows deleted for their age."), []string{"table"}),
		repairs:  prometheus.NewCounter(counter("repairs", "Overdue matches that this process has seen to.")),
		erased:   prometheus.NewCounter(counter("accounts_erased", "Deleted accounts whose ranked play has been erased.")),
		rebuilds: prometheus.NewCounter(counter("rebuilds", "Times that Redis was found empty and its index asked for again.")),
		lastSuccess: prometheus.NewGaugeVec(prometheus.GaugeOpts{
			Name: prefix + "last_success_timestamp_seconds", Help: "When a task last succeeded in this process.",
		}, []string{"task"}),
		stuck: prometheus.NewGauge(prometheus.GaugeOpts{Name: prefix + "stuck_matches", Help: "Overdue matches that this process has failed to move on."}),
	}
}

// Collectors are for the process's Prometheus registry.
func (m *Maintenance) Collectors() []prometheus.Collector {
	c := m.metrics
	return []prometheus.Collector{c.failures, c.tickets, c.orphans, c.deleted, c.repairs, c.erased, c.rebuilds, c.lastSuccess, c.stuck}
}
