package app_test

import (
	"encoding/json"
	"io"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"dlmp/authsite/sitetest"
	"dlmp/gameserver/client"
	"dlmp/gameserver/storage/pgtest"
)

// tally is a resource that counts its own starts.
var tally = files{
	"resources/tally/resource.toml":               `scripts = ["server.lua"]`,
	"resources/tally/migrations/sqlite/001.sql":   "CREATE TABLE starts (n BIGINT)",
	"resources/tally/migrations/postgres/001.sql": "CREATE TABLE starts (n BIGINT)",
	"resources/tally/server.lua": `dlmp.timers.after(0, function()
		dlmp.db.exec("INSERT INTO starts VALUES (1)")
		print("start number " .. dlmp.db.one("SELECT count(*) AS n FROM starts").n)
	end)`,
}

// recoveryLink runs dlmp admin recover.
func recoveryLink(t *testing.T, dir string) (link struct{ Kind, URL, Path string }) {
	t.Helper()
	must(0, json.Unmarshal([]byte(succeed(t, "admin", "recover", "--json", "--dir", dir)), &link))
	return link
}

// useLink posts a setup or reset link's form, and keeps the session.
func (s *testServer) useLink(link string) {
	s.t.Helper()
	s.HTTP.Jar = must(cookiejar.New(nil))
	form := url.Values{"token": {must(url.Parse(link)).Query().Get("token")}, "name": {"Owner"}, "password": {password}}
	response := must(s.HTTP.PostForm(strings.Split(link, "?")[0], form))
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		s.t.Fatalf("%s: %s", link, response.Status)
	}
}

// refuses runs a command that must fail for the reason wanted.
func refuses(t *testing.T, want string, args ...string) {
	t.Helper()
	if _, stderr, code := dlmp(t, nil, args...); code != 1 || !strings.Contains(stderr, want) {
		t.Errorf("%v: exit %d, and no %q in: %s", args, code, want, stderr)
	}
}

func TestALiveServersBackupBecomesTheSameServerElsewhere(t *testing.T) {
	for _, backend := range []string{"sqlite", "postgres"} {
		t.Run(backend, func(t *testing.T) {
			databases := func() []string {
				if backend == "sqlite" {
					return nil
				}
				address := pgtest.URL(t)
				return []string{"DLMP_SITE_POSTGRES_URL=" + address, "DLMP_STORAGE_POSTGRES_URL=" + address}
			}
			s := startServer(t, tally, databases()...)
			s.awaitLogged("start number 1", 1)
			ada, file := s.Join("Ada"), filepath.Join(t.TempDir(), "backup.tar.gz")
			// Neither command has the variables with which the server was started.
			if got := succeed(t, "backup", file, "--json", "--dir", s.Dir); !containsAll(got, `"site":"`+backend, `"resources":["anticheat","deathmatch","missions","tally"]`) || strings.Contains(got, "audit") {
				t.Error(got)
			}
			if got := succeed(t, "admin", "promote", "ada", "--dir", s.Dir) + succeed(t, "admin", "owners", "--json", "--dir", s.Dir); !containsAll(got, "Ada is an owner", `"name":"Ada","credentials":["password"]`) {
				t.Error(got)
			}
			if mode := must(os.Stat(file)).Mode(); mode != 0o600 || ada.Err() != nil {
				t.Errorf("the mode is %v, and the player has %v", mode, ada.Err())
			}

			dir, target := filepath.Join(t.TempDir(), "new"), databases()
			if _, stderr, code := dlmp(t, target, "restore", file, "--dir", dir); code != 0 {
				t.Fatal(stderr)
			}
			again := serveDir(t, dir, target...)
			again.awaitLogged("start number 2", 1)
			if err := again.Dial().Login(patience(t), client.Credentials{Name: "Ada", Password: password}); err != nil {
				t.Error(err)
			}
			key := func(s *testServer) string { return string(must(os.ReadFile(filepath.Join(s.Dir, "data", "game.key")))) }
			if again.get("/.well-known/jwks.json") != s.get("/.well-known/jwks.json") || key(again) != key(s) {
				t.Error("the keys differ")
			}

			if s.Stop(); backend == "postgres" {
				files{"data/site.db": ""}.writeTo(t, s.Dir) // as from before the move to PostgreSQL
				refuses(t, "set that or DLMP_SITE_POSTGRES_URL", "backup", file, "--dir", s.Dir)
				refuses(t, "set that or DLMP_SITE_POSTGRES_URL", "admin", "owners", "--dir", s.Dir)
			}
		})
	}
}

func TestAnOwnerRecoveredFromTheShellDownloadsABackup(t *testing.T) {
	s := runServer(t, "site", t.TempDir())
	for _, kind := range []string{"setup", "reset"} {
		link := recoveryLink(t, s.Dir)
		if link.Kind != kind || link.URL != s.URL+link.Path {
			t.Fatalf("got %+v for a site at %s", link, s.URL)
		}
		s.useLink(link.URL)
	}
	forwarded := must(http.NewRequest(http.MethodHead, s.URL, nil))
	forwarded.Header.Set("X-Forwarded-For", "192.0.2.1")
	if must(s.HTTP.Do(forwarded)); !strings.Contains(s.get("/admin"), "127.0.0.1 sends forwarding headers") {
		t.Error("the dashboard does not warn of the unlisted proxy")
	}
	response := must(s.HTTP.PostForm(s.URL+"/admin/backup", sitetest.HiddenFields(s.get("/admin/backup"))))
	defer response.Body.Close()
	file := filepath.Join(files{"download": string(must(io.ReadAll(response.Body)))}.writeTo(t, t.TempDir()), "download")
	if got := succeed(t, "restore", "--verify", file); !containsAll(got, "Found no fault", "no game server runs") {
		t.Error(got)
	}

	s.Stop()
	if stdout, _, _ := dlmp(t, []string{"DLMP_WEB_LISTEN=:0"}, "admin", "recover", "--json", "--dir", s.Dir); !strings.Contains(stdout, "/reset") || strings.Contains(stdout, `"url"`) {
		t.Errorf("with the port unknown: %s", stdout)
	}
	if link := recoveryLink(t, s.Dir); link.URL != "https://localhost:8443"+link.Path {
		t.Errorf("got %+v for a stopped site", link)
	}
	succeed(t, "backup", file, "--dir", s.Dir)
}

func TestAGameServerApartIsBackedUpAndRejoinsItsSite(t *testing.T) {
	site := startSite(t)
	game, file, dir := site.startGame("North"), filepath.Join(t.TempDir(), "game.tar.gz"), t.TempDir()
	if _, stderr, _ := dlmp(t, nil, "admin", "owners", "--dir", game.Dir); !strings.Contains(stderr, "only a game server runs") {
		t.Error(stderr)
	}
	game.Stop()
	if got := succeed(t, "backup", file, "--dir", game.Dir); !strings.Contains(got, "none: it runs in another directory") {
		t.Error(got)
	}
	succeed(t, "restore", file, "--dir", dir)
	runServer(t, "game", dir) // It announces itself only once the site has accepted its key.

	site.Stop()
	refuses(t, `start one with "dlmp game"`, "console", "status", "--dir", game.Dir)
	refuses(t, `only a site, which "dlmp site" starts`, "bots", "--dir", site.Dir)
	refuses(t, "the backup has no site", "restore", file, "--replace", "--dir", site.Dir)
	succeed(t, "backup", file, "--dir", site.Dir)
	refuses(t, "the backup has no game server", "restore", file, "--replace", "--dir", game.Dir)

	// Now only a variable names the site, its certificate is outside, and a database is left from a time as dlmp serve.
	outside := must(filepath.Rel(game.Dir, filepath.Join(site.Dir, "data", "tls.crt")))
	stale := string(must(os.ReadFile(filepath.Join(site.Dir, "data", "site.db"))))
	files{"server.toml": "site.ca_file = '" + outside + "'", "data/site.db": stale}.writeTo(t, game.Dir)
	refuses(t, "set DLMP_SITE_URL", "backup", file, "--dir", game.Dir)
	refuses(t, "last ran as dlmp game", "admin", "owners", "--dir", game.Dir)
	refuses(t, `start one with "dlmp game"`, "console", "status", "--dir", game.Dir)
	if stdout, stderr, _ := dlmp(t, []string{"DLMP_SITE_URL=" + site.URL}, "backup", file, "--dir", game.Dir); !strings.Contains(stdout, `["`+outside+`"]`) {
		t.Error(stdout, stderr)
	}
	if got := succeed(t, "restore", file, "--replace", "--dir", game.Dir); strings.Contains(got, "Mend this") {
		t.Error(got)
	}
	if got := succeed(t, "restore", file, "--dir", filepath.Join(t.TempDir(), "far")); !strings.Contains(got, "Mend this before you start the server: server.toml:1: site.ca_file") {
		t.Error(got)
	}
}

func TestAMistakeAboutBackupsOrTheDatabaseGetsOneClearMessage(t *testing.T) {
	in := func(content files) string { return content.writeTo(t, t.TempDir()) }
	dir, out := in(files{"server.toml": "# mine", "data/site.db": "", "data/storage.key": "", "data/storage-on-postgres": ""}), filepath.Join(t.TempDir(), "out")
	unreachable := in(files{"data/x": "", "server.toml": "[site]\npostgres_url = 'postgres://dlmp:hunter2@127.0.0.1:" + freePort(t) + "/db'"})
	for _, c := range [][]string{
		{"there is no server in", "backup", out, "--dir", in(nil)},
		{"exists and is not a backup", "backup", filepath.Join(dir, "server.toml"), "--dir", dir},
		{"is inside data/", "backup", filepath.Join(dir, "data", "b.tar.gz"), "--dir", dir},
		{"there is no folder", "backup", filepath.Join(out, "b"), "--dir", dir},
		{"set that or DLMP_STORAGE_POSTGRES_URL", "backup", out, "--dir", dir},
		{"cannot read the backup", "restore", out, "--dir", dir},
		{"did not finish; run dlmp restore", "serve", "--dir", in(files{"data/.restore-unfinished": ""})},
		{"server.toml:2: site.postgres_url: no connection", "site", "--dir", unreachable},
		{"server.toml:2: site.postgres_url: no connection", "admin", "owners", "--dir", unreachable},
		{"server.toml:2: site.postgres_url: no connection", "backup", out, "--dir", unreachable},
	} {
		_, stderr, code := dlmp(t, []string{"DLMP_WEB_LISTEN=127.0.0.1:0"}, c[1:]...)
		if code != 1 || !strings.Contains(stderr, c[0]) || strings.Count(stderr, "\n") != 1 || strings.Contains(stderr, "hunter2") {
			t.Errorf("%v: exit %d: %s", c[1:], code, stderr)
		}
	}
	if _, err := os.Stat(out); err == nil {
		t.Error("a failed backup left a file")
	}
}
