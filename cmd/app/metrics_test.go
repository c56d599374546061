package app_test

import (
	"net/http"
	"regexp"
	"strings"
	"testing"
)

// tooLittleDisk asks for a petabyte.
const tooLittleDisk = "DLMP_LIMITS_LOW_DISK_MB=1000000000"

func TestMetricsFollowThePlayOnAListenerOfTheirOwn(t *testing.T) {
	t.Parallel()
	s := startServer(t, files{
		"resources/faulty/resource.toml": "scripts = ['server.lua']",
		"resources/faulty/server.lua":    "dlmp.events.on('player_spawned', function() error('no') end)",
	}, "DLMP_METRICS_LISTEN=127.0.0.1:0", "DLMP_METRICS_PROFILES=true", tooLittleDisk)
	s.Join("Ada")
	s.Join("Bea")
	s.Dial()
	s.Console("kick", "Bea")
	const some = ` (0\.0*)?[1-9]`
	for _, line := range []string{
		`dlmp_players 1$`, `dlmp_preauth_sessions 1$`, `dlmp_link_up 1$`, `dlmp_step_budget_seconds 0.05$`, `dlmp_late_steps_total \d`,
		`dlmp_scheduled_steps_total` + some,
		`dlmp_disconnects_total{cause="kicked"} 1$`, `dlmp_disconnects_total{cause="banned"} 0$`,
		`dlmp_step_duration_seconds_bucket{le="1"}` + some,
		`dlmp_network_bytes_total{direction="in"}` + some, `dlmp_network_packets_total{direction="out"}` + some,
		`dlmp_resource_errors_total{resource="faulty"} 2$`, `dlmp_resource_running{resource="shop"} 0$`,
		`dlmp_resource_cpu_seconds_total{resource="chat"}` + some, `dlmp_resource_memory_bytes{resource="chat"}` + some,
		`dlmp_site_game_servers{link="up"} 1$`, `go_goroutines` + some, `dlmp_disk_free_bytes` + some, `dlmp_disk_low 1$`,
	} {
		poll(t, line, func() bool { return regexp.MustCompile("(?m)^" + line).MatchString(s.scrape()) })
	}
	s.awaitLogged("the disk of the data directory is nearly full", 1)
	if page := must(s.visitAsNewOwner().get(s, "/admin")); strings.Count(page, "disk is down to 1000000000 MB") != 1 {
		t.Errorf("the dashboard does not warn of the disk once:\n%s", page)
	}
	for _, path := range []string{"/metrics", "/debug/pprof/heap"} {
		if response, _ := s.fetch(path); response.StatusCode != http.StatusNotFound {
			t.Errorf("the public port answers %s with %s", path, response.Status)
		}
	}
	if status, profile := s.goroutineProfile(); status != http.StatusOK || !strings.Contains(profile, "gameserver.(*Server).Run") {
		t.Errorf("the profile of goroutines is %d:\n%s", status, profile)
	}
}

func (s *testServer) goroutineProfile() (status int, text string) {
	beside := &testServer{t: s.t, HTTP: s.HTTP, URL: strings.TrimSuffix(metricsURL.FindString(s.Log()), "/metrics")}
	response, text := beside.fetch("/debug/pprof/goroutine?debug=1")
	return response.StatusCode, text
}

func TestASiteAloneServesMetricsOrSaysThatThePortIsInUse(t *testing.T) {
	t.Parallel()
	site := runServer(t, "site", t.TempDir(), "DLMP_METRICS_LISTEN=127.0.0.1:0")
	if metrics := site.scrape(); !strings.Contains(metrics, "dlmp_site_game_servers") ||
		strings.Contains(metrics, "dlmp_players") {
		t.Errorf("the site's metrics are\n%s", metrics)
	}
	if status, _ := site.goroutineProfile(); status != http.StatusNotFound {
		t.Errorf("profiles that nobody turned on are answered with %d", status)
	}
	_, stderr, code := dlmp(t, []string{"DLMP_WEB_LISTEN=127.0.0.1:0", "DLMP_METRICS_LISTEN=" + takenPort(t)}, "site", "--dir", t.TempDir())
	if code != 1 || !containsAll(stderr, "DLMP_METRICS_LISTEN", "the port is in use") || strings.Contains(stderr, "web.listen") {
		t.Errorf("exit %d: %s", code, stderr)
	}
}
