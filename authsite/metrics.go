package authsite

import (
	"cmp"
	"context"
	"net/http"
	"strconv"
	"time"

	"github.com/labstack/echo/v4"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
)

// scrapeTimeout bounds the query behind one scrape.
const scrapeTimeout = 2 * time.Second

// meters counts requests by route, never by URL, so that a client cannot make up labels.
type meters struct {
	requests *prometheus.CounterVec
	seconds  *prometheus.HistogramVec
}

func newMeters() meters {
	return meters{
		requests: prometheus.NewCounterVec(prometheus.CounterOpts{
			Name: "dlmp_site_requests_total", Help: "Requests that the site has answered.",
		}, []string{"route", "status"}),
		seconds: prometheus.NewHistogramVec(prometheus.HistogramOpts{
			Name: "dlmp_site_form_seconds", Help: "Time taken to answer a form, such as a login.", Buckets: []float64{.01, .05, .1, .25, 1, 5},
		}, []string{"route"}),
	}
}

func (m meters) count(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		started := time.Now()
		if err := next(c); err != nil {
			c.Error(err)
		}
		route := cmp.Or(c.Path(), "none")
		m.requests.WithLabelValues(route, strconv.Itoa(c.Response().Status)).Inc()
		if c.Request().Method == http.MethodPost {
			m.seconds.WithLabelValues(route).Observe(time.Since(started).Seconds())
		}
		return nil
	}
}

var gameServers = prometheus.NewDesc("dlmp_site_game_servers", "Enrolled game servers, by the state of their link.", []string{"link"}, nil)

// Collector returns the site's Prometheus metrics.
func (s *Site) Collector() prometheus.Collector {
	pool := collectors.NewDBStatsCollector(s.kit.DB.DB, "site")
	return prometheus.CollectorFunc(func(out chan<- prometheus.Metric) {
		s.meters.requests.Collect(out)
		s.meters.seconds.Collect(out)
		pool.Collect(out)

		ctx, cancel := context.WithTimeout(s.lifetime, scrapeTimeout)
		defer cancel()
		all, err := s.hub.Statuses(ctx)
		if err != nil {
			return // The gap in the series says it.
		}
		links := map[bool]float64{}
		for _, server := range all {
			links[server.Up]++
		}
		out <- prometheus.MustNewConstMetric(gameServers, prometheus.GaugeValue, links[true], "up")
		out <- prometheus.MustNewConstMetric(gameServers, prometheus.GaugeValue, links[false], "down")
	})
}
