package app_test

import (
	"bufio"
	"net"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"

	"dlmp/gameserver/client"
	"dlmp/gameserver/storage/pgtest"
)

var metricsURL = regexp.MustCompile(`http://[\d.:]+/metrics`)

// scrape fetches the metrics from where the process first served them.
func (s *testServer) scrape() string {
	s.t.Helper()
	poll(s.t, "the metrics' address", func() bool { return metricsURL.MatchString(s.Log()) })
	return (&testServer{t: s.t, HTTP: s.HTTP, URL: metricsURL.FindString(s.Log())}).get("")
}

func (s *testServer) awaitLogged(text string, times int) {
	s.t.Helper()
	poll(s.t, text, func() bool { return strings.Count(s.Log(), text) >= times })
}

// useOwnerLink creates the owner, and keeps the server's HTTP client logged in to it.
func (s *testServer) useOwnerLink() {
	s.t.Helper()
	s.HTTP.Jar = must(cookiejar.New(nil))
	form := url.Values{"name": {"Owner"}, "password": {password}, "token": {must(url.Parse(s.OwnerURL)).Query().Get("token")}}
	response := must(s.HTTP.PostForm(s.URL+"/setup", form))
	if response.Body.Close(); response.StatusCode != http.StatusOK {
		s.t.Fatalf("the owner link gave %s", response.Status)
	}
}

func TestARestartReadsTheConfigurationAgainAndKeepsPortsLinksAndSchedule(t *testing.T) {
	t.Parallel()
	s := startServer(t, nil, "DLMP_METRICS_LISTEN=127.0.0.1:0")
	ada := s.Join("Ada")
	abe := s.Join("Abe", overUDP(""))
	s.Console("restart-daily", "04:00", "Asia/Tokyo")
	files{
		"server.toml":                   "[server]\nname = 'First Life' # ours\n",
		"resources/arena/resource.toml": "depends = ['chat']", "resources/race/resource.toml": "",
		"resources/town/resource.toml": "map = 'map.json'", "resources/town/map.json": `{"version": 1, "name": "Town", "objects": []}`,
	}.writeTo(t, s.Dir)
	s.configure()

	s.Console("restart-server", "now", "New name")
	awaitLine(t, ada, "seconds. Reason: New name")
	wantDisconnect(t, ada.Wait(patience(t), func(*client.State) bool { return false }), "restart", "Reason: New name")
	<-abe.Done()
	wantDisconnect(t, abe.Err(), "restart", "Reason: New name")
	s.awaitLogged("the server has restarted", 1)

	s.useOwnerLink()
	s.Join("Bea", overUDP(s.UDP))
	if states := s.Console("resources"); !regexp.MustCompile(`(?s)arena +running.*race +running.*scoreboard +stopped.*town +stopped`).MatchString(states) {
		t.Errorf("the new server has\n%s", states)
	}
	if !containsAll(s.get("/server.json"), "Second Life", `"max_players":7`, `"ready":true`) || !strings.Contains(s.scrape(), "dlmp_link_up 1") {
		t.Error("the new server is not at the old ports")
	}
	if page := s.get("/admin/settings"); !strings.Contains(page, "servers/invite") || strings.Contains(page, "servers/remove") {
		t.Errorf("the panel offers to remove the process's own game server: %s", page)
	}
	if plan := s.Console("restart-plan"); !strings.Contains(plan, "daily at 04:00 (Asia/Tokyo)") {
		t.Errorf("the plan is now %q", plan)
	}
	if !regexp.MustCompile(`(?s)stopped" resource=freeroam.*stopped" resource=login.*started" resource=login`).MatchString(s.Log()) {
		t.Error("the resources did not stop in reverse")
	}
	history := must(s.HTTP.Get(s.URL + "/admin/events?period=24h"))
	defer history.Body.Close()
	lines := bufio.NewScanner(history.Body)
	for lines.Scan() && !strings.Contains(lines.Text(), `"samples"`) {
		continue
	}
	if !strings.Contains(lines.Text(), `"players":2`) { // the new server has had only one
		t.Errorf("the day's history is %s", lines.Text())
	}
}

// configure changes the next server through the console, which refuses what would spoil it.
func (s *testServer) configure() {
	s.t.Helper()
	if said := s.Console("autostart", "town", "off"); !strings.Contains(said, `in place of "*"`) {
		s.t.Errorf("the end of the wildcard went unmentioned: %s", said)
	}
	s.Console("autostart", "scoreboard", "off")
	s.Console("config-set", "server.name", "Second", "Life")
	s.Console("config-set", "game.max_players", "7")
	for line, want := range map[string]string{
		"autostart login off":                  "needed to admit players",
		"autostart chat off":                   "needed by arena",
		"autostart town on":                    "freeroam (which deathmatch depends on) and town each have a map, and only one may run",
		"autostart towm on":                    "did you mean town?",
		"config-set game.resources chat":       "nobody could get in",
		"config-set game.resources login,caht": "did you mean chat?",
		"config-set game.auth_resource chat":   "only in server.toml",
	} {
		if _, stderr, code := dlmp(s.t, nil, append([]string{"console", "--dir", s.Dir}, strings.Fields(line)...)...); code == 0 || !strings.Contains(stderr, want) {
			s.t.Errorf("%s: %q", line, stderr)
		}
	}
	const want = "[server]\nname = \"Second Life\" # ours\n\n[game]\n" +
		`resources = ["login", "chat", "voice", "ranked", "arsenal", "hud", "freeroam", "deathmatch", "missions", "editor", "anticheat", "arena", "race"]` + "\nmax_players = 7\n"
	if got := string(must(os.ReadFile(filepath.Join(s.Dir, "server.toml")))); got != want {
		s.t.Errorf("the file is\n%s", got)
	}
	if shown := s.Console("config"); !containsAll(shown, "Second Life", `"128" until a restart`) {
		s.t.Errorf("config shows\n%s", shown)
	}
}

func TestAConfigurationThatWentBadNeverKillsTheServer(t *testing.T) {
	t.Parallel()
	s := startServer(t, nil)
	s.useOwnerLink()
	ada := s.Join("Ada")
	write := func(toml string) { files{"server.toml": toml}.writeTo(t, s.Dir) }

	for toml, want := range map[string]string{
		"[game]\nmax_player = 3":                     "server.toml:2: unknown key game.max_player",
		"[game]\nresources = ['chat']":               "nobody could get in",
		"[metrics]\nlisten = '" + takenPort(t) + "'": "the port is in use",
	} {
		write(toml)
		if _, stderr, code := dlmp(t, nil, "console", "--dir", s.Dir, "restart-server", "now"); code == 0 || !containsAll(stderr, "no restart was planned", want) {
			t.Errorf("with %q, the console said %q", toml, stderr)
		}
	}

	write("[game]\nmax_player = 3")
	if page := s.get("/admin/configuration"); !containsAll(page, "cannot be read", "unknown key game.max_player") {
		t.Errorf("the configuration's page does not say why: %s", page)
	}

	write("")
	s.Console("restart-server", "now")
	write("[game]\nmax_player = 3")
	awaitLine(t, ada, "The restart has been called off.")
	if page := s.get("/admin"); !containsAll(page, "was called off", "unknown key game.max_player") {
		t.Errorf("the dashboard does not say why: %s", page)
	}

	// Only opening it shows that this database is not there.
	write("[storage]\npostgres_url = 'postgres://dlmp@" + takenPort(t) + "/dlmp?sslmode=disable'")
	s.Console("restart-server", "now")
	s.awaitLogged("the server has restarted", 1)
	if page := s.get("/admin"); !containsAll(page, "runs with the settings that it had", "postgres_url") {
		t.Errorf("the dashboard does not say why: %s", page)
	}
}

func TestARestartOutlastsAnOutageOfEitherDatabase(t *testing.T) {
	t.Parallel()
	site, storage := pgtest.URL(t), pgtest.URL(t)
	s := startServer(t, nil, "DLMP_SITE_POSTGRES_URL="+site, "DLMP_STORAGE_POSTGRES_URL="+storage)
	superuser := must(pgx.Connect(t.Context(), pgtest.AsSuperuser(t, site)))
	defer superuser.Close(t.Context())
	allow := func(database, right string) {
		role := must(url.Parse(database)).User.Username()
		must(superuser.Exec(t.Context(), "ALTER ROLE "+role+" "+right))
		must(superuser.Exec(t.Context(), "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE usename = $1 AND $2", role, right == "NOLOGIN"))
	}
	rename := func(name string) { files{"server.toml": "server.name = '" + name + "'"}.writeTo(t, s.Dir) }

	rename("Second Life")
	allow(site, "NOLOGIN")
	allow(storage, "NOLOGIN")
	s.Console("restart-server", "now")
	s.awaitLogged(`keeps trying" error="DLMP_SITE_POSTGRES_URL`, 1)
	allow(site, "LOGIN")
	poll(t, "the console to say why", func() bool {
		_, stderr, _ := dlmp(t, nil, "console", "--dir", s.Dir, "status")
		return strings.Contains(stderr, "keeps trying: DLMP_STORAGE_POSTGRES_URL")
	})
	if _, stderr, _ := dlmp(t, []string{"DLMP_WEB_LISTEN=127.0.0.1:0"}, "game", "--dir", s.Dir); !strings.Contains(stderr, "another server is running") {
		t.Error(stderr)
	}
	rename("Third Life")
	tries := strings.Count(s.Log(), "keeps trying")
	s.awaitLogged("keeps trying", tries+1)
	allow(storage, "LOGIN")
	s.awaitLogged("the server has restarted", 1)
	if !strings.Contains(s.get("/server.json"), "Third Life") || strings.Contains(s.Log(), "the settings that it had") {
		t.Error("the outage was blamed on server.toml, or that was not read again")
	}

	// The clean-up's interrupt must end the waiting, with exit code 0.
	tries = strings.Count(s.Log(), "keeps trying")
	allow(storage, "NOLOGIN")
	s.Console("restart-server", "now")
	s.awaitLogged("keeps trying", tries+1)
}

// takenPort returns the address of a listener that hangs up on everyone.
func takenPort(t *testing.T) string {
	listener := must(net.Listen("tcp", "127.0.0.1:0"))
	t.Cleanup(func() { listener.Close() })
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			conn.Close()
		}
	}()
	return listener.Addr().String()
}

func TestAGameServerRestartsWhileItsSiteIsAway(t *testing.T) {
	t.Parallel()
	site := startSite(t)
	game := site.startGame("North", "DLMP_METRICS_LISTEN=127.0.0.1:0")
	game.Console("restart-server", "now")
	site.Stop()
	game.awaitLogged(`"resource started" resource=freeroam`, 2)
	if info := game.get("/server.json"); !strings.Contains(info, `"ready":false`) {
		t.Errorf("a server that can admit nobody says %s", info)
	}
	if metrics := game.scrape(); !strings.Contains(metrics, "dlmp_link_up 0") || strings.Contains(metrics, "dlmp_site_") {
		t.Errorf("the game's metrics are\n%s", metrics)
	}
}
