package api

import (
	"strconv"

	"github.com/prometheus/client_golang/prometheus"
)

// meters counts by operation, never by URL, so that a client cannot make up labels.
type meters struct {
	requests, messages *prometheus.CounterVec
	seconds            *prometheus.HistogramVec
}

func newMeters() meters {
	return meters{
		requests: prometheus.NewCounterVec(prometheus.CounterOpts{
			Name: "dlmp_match_api_requests_total", Help: "Requests that the matchmaking API has answered.",
		}, []string{"operation", "status"}),
		messages: prometheus.NewCounterVec(prometheus.CounterOpts{
			Name: "dlmp_match_api_messages_total", Help: "Messages sent down the sockets.",
		}, []string{"type"}),
		seconds: prometheus.NewHistogramVec(prometheus.HistogramOpts{
			Name: "dlmp_match_api_request_seconds", Help: "Time taken by requests that succeeded.", Buckets: []float64{.002, .01, .05, .25, 1, 5},
		}, []string{"operation"}),
	}
}

func (m meters) answered(operation string, status int) {
	m.requests.WithLabelValues(operation, strconv.Itoa(status)).Inc()
}

// Collectors returns the role's metrics.
func (a *API) Collectors() []prometheus.Collector {
	sockets := prometheus.NewGaugeFunc(prometheus.GaugeOpts{Name: "dlmp_match_api_sockets", Help: "Open sockets."}, func() float64 {
		a.hub.mu.Lock()
		defer a.hub.mu.Unlock()
		return float64(a.hub.open)
	})
	return []prometheus.Collector{a.meters.requests, a.meters.messages, a.meters.seconds, sockets}
}
