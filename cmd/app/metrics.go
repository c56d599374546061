package app

import (
	"net/http"
	"net/http/pprof"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"
)

// maxScrapes is how many requests for the metrics are served at once. One more gets 503.
const maxScrapes = 4

// openMetrics serves /metrics on a listener of its own, if the configuration names one.
func (s *server) openMetrics(failed chan<- error) error {
	if s.cfg.Metrics.Listen == "" {
		return nil
	}
	registry := newRegistry()
	if s.disk != nil {
		registry.MustRegister(s.disk)
	}
	if s.hasSite {
		registry.MustRegister(s.site.Collector())
	}
	if s.hasGame {
		registry.MustRegister(gameCollector{s.game})
	}
	return s.serveMetrics(registry, http.NewServeMux(), failed)
}

func newRegistry() *prometheus.Registry {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	return registry
}

// serveMetrics adds /metrics and any profiles to mux, and serves that on metrics.listen.
func (s *server) serveMetrics(registry *prometheus.Registry, mux *http.ServeMux, failed chan<- error) error {
	listener, err := listenTCP(s.cfg, "metrics.listen", s.cfg.Metrics.Listen)
	if err != nil {
		return err
	}
	mux.Handle("GET /metrics", promhttp.HandlerFor(registry, promhttp.HandlerOpts{MaxRequestsInFlight: maxScrapes}))
	if s.cfg.Metrics.Profiles {
		mux.HandleFunc("GET /debug/pprof/", pprof.Index)
		mux.HandleFunc("GET /debug/pprof/profile", pprof.Profile)
		mux.HandleFunc("GET /debug/pprof/trace", pprof.Trace)
	}
	s.metricsAddress = listener.Addr().String()
	s.serveHTTP(listener, mux, failed)
	s.log.Info("serving metrics", "url", "http://"+s.metricsAddress+"/metrics")
	return nil
}
