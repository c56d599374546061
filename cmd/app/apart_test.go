package app_test

import (
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"dlmp/gameserver/client"
)

// startSite runs dlmp site, with no limits for this machine.
func startSite(t *testing.T) *testServer {
	t.Helper()
	return runServer(t, "site", files{"server.toml": "[limits]\nexempt = ['127.0.0.0/8']"}.writeTo(t, t.TempDir()))
}

// startGame enrols a game server at the site and runs it. Its HTTP client trusts both.
func (s *testServer) startGame(name string, options ...string) *testServer {
	s.t.Helper()
	var enrolment struct {
		Token string `json:"enrolment_token"`
	}
	if err := json.Unmarshal([]byte(succeed(s.t, "admin", "enrol", "--json", "--dir", s.Dir)), &enrolment); err != nil {
		s.t.Fatal(err)
	}
	certificate := must(os.ReadFile(filepath.Join(s.Dir, "data", "tls.crt")))
	game := runServer(s.t, "game", files{
		"site.crt":    string(certificate),
		"server.toml": fmt.Sprintf("[server]\nname = %q\n[site]\nurl = %q\nenrolment_token = %q\nca_file = 'site.crt'", name, s.URL, enrolment.Token),
	}.writeTo(s.t, s.t.TempDir()), options...)
	game.HTTP.Transport.(*http.Transport).TLSClientConfig.RootCAs.AppendCertsFromPEM(certificate)
	return game
}

// poll asks again until holds is true, for what no client is told of.
func poll(t *testing.T, what string, holds func() bool) {
	t.Helper()
	ctx := patience(t)
	// Asking can cost a whole command, so a long wait asks less often.
	for pause := 50 * time.Millisecond; !holds(); pause = min(pause*3/2, 500*time.Millisecond) {
		select {
		case <-time.After(pause):
		case <-ctx.Done():
			t.Fatalf("gave up waiting for %s", what)
		}
	}
}

func TestOneAccountPlaysOnEveryServerOfASiteAndATokenOnOne(t *testing.T) {
	site := startSite(t)
	if page := site.get("/play"); !strings.Contains(page, "No game server is online") {
		t.Error(page)
	}
	north := site.startGame("North")
	if response, _ := north.fetch("/admin"); !strings.HasPrefix(response.Request.URL.String(), site.URL+"/login") || north.get("/healthz") != "ok\n" {
		t.Errorf("the game's /admin led to %s", response.Request.URL)
	}
	if response := must(north.HTTP.Head(site.PlayURL)); response.Request.URL.String() != north.PlayURL {
		t.Errorf("the site's /play led to %s", response.Request.URL)
	}
	south := site.startGame("<South>")
	if page := site.get("/play"); !containsAll(page, north.PlayURL, south.PlayURL, "&lt;South&gt;") {
		t.Error(page)
	}

	north.Join("Ada", overUDP(""))
	ada := client.Credentials{Name: "Ada", Password: password}
	wantDisconnect(t, south.Dial().SubmitToken(patience(t), must(north.Dial().FetchToken(patience(t), ada))), "refused", "")
	if err := south.Dial().Login(patience(t), ada); err != nil {
		t.Error(err)
	}
}

func TestPlayersPlayOnWhileTheSiteIsAwayAndNobodyNewGetsIn(t *testing.T) {
	site := startSite(t)
	game := site.startGame("North")
	if got := succeed(t, "bots", "--dir", game.Dir, "--count", "20", "--duration", "100ms", "--json"); !strings.Contains(got, `"spawned":20`) {
		t.Error(got)
	}
	ada, bo := game.Join("Ada"), game.Join("Bo")

	site.Stop()
	poll(t, "the link to drop", func() bool { return strings.Contains(game.Log(), "the link to the site is down") })
	late := game.Dial()
	<-late.Done()
	wantDisconnect(t, late.Err(), "refused", "cannot reach its login site")
	_ = ada.Chat("still here")
	awaitLine(t, bo, "still here")

	runServer(t, "site", site.Dir, "DLMP_WEB_LISTEN=127.0.0.1:"+site.URL[strings.LastIndexByte(site.URL, ':')+1:])
	poll(t, "a login", func() bool {
		c := game.Dial()
		defer c.Close()
		return c.Login(patience(t), client.Credentials{Name: "Cy", Password: password, Register: true}) == nil
	})
	if ada.Err() != nil || bo.Err() != nil {
		t.Errorf("players were dropped: %v, %v", ada.Err(), bo.Err())
	}
}

func TestAMistakeAboutTheHalvesGetsOneClearMessage(t *testing.T) {
	in := func(content files) string { return content.writeTo(t, t.TempDir()) }
	const linked = "[site]\nurl = 'https://localhost:1'\n"
	site := startSite(t).Dir
	for want, args := range map[string][]string{
		"dlmp game needs the URL of its site":     {"game", "--dir", in(nil)},
		"server.toml:2: site.url: this names":     {"serve", "--dir", in(files{"server.toml": linked})},
		"server.toml:2: site.url:":                {"game", "--dir", in(files{"server.toml": "[site]\nurl = 'http://accounts.invalid'"})},
		"server.toml holds no certificate in PEM": {"game", "--dir", in(files{"server.toml": linked + "ca_file = 'server.toml'"})},
		"there is no site in":                     {"admin", "enrol", "--dir", in(nil)},
		"only the site runs in this directory;":   {"console", "players", "--dir", site},
		"use a game server's":                     {"bots", "--dir", site},
	} {
		if _, stderr, code := dlmp(t, []string{"DLMP_WEB_LISTEN=127.0.0.1:0"}, args...); code != 1 || !strings.Contains(stderr, want) || strings.Count(stderr, "\n") != 1 {
			t.Errorf("%v: exit %d: %s", args, code, stderr)
		}
	}
}

func TestAPlayerLogsInThroughASiteOnAnotherOrigin(t *testing.T) {
	site := startSite(t)
	// A different host, and not only a different port, makes the form a third party to the page.
	port := freePort(t)
	game := site.startGame("North", "DLMP_WEB_LISTEN=127.0.0.1:"+port, "DLMP_WEB_PUBLIC_URL=https://127.0.0.1:"+port)
	site.startGame("South")
	p := openPlay(t, site)
	p.WaitText(".server-choice", "North")
	p.Screenshot("servers")
	p.Click("a[aria-label='Play on North']")
	p.WaitText("#login-origin", site.URL)
	p.register("Ada")
	p.waitInGame()
	if players := game.Console("players"); !strings.Contains(players, "Ada") {
		t.Error(players)
	}
}

func freePort(t *testing.T) string {
	t.Helper()
	listener := must(net.Listen("tcp", "127.0.0.1:0"))
	defer listener.Close()
	return strconv.Itoa(listener.Addr().(*net.TCPAddr).Port)
}
