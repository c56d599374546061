package app_test

import (
	"encoding/json"
	"io"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"strings"
	"testing"

	"dlmp/authsite/sitetest"
	"dlmp/gameserver/client"
	"dlmp/web/browsertest"
)

func TestInABrowserAPlayerIsWarnedBannedRefusedAndUnbanned(t *testing.T) {
	const warning, reason = "<b>Last</b> chance.", "<i>Griefing</i> 你好"
	site, port := startSite(t), freePort(t)
	game := site.startGame("North", "DLMP_WEB_LISTEN=127.0.0.1:"+port, "DLMP_WEB_PUBLIC_URL=https://127.0.0.1:"+port)
	p, owner := openPlay(t, game), browsertest.New(t)
	p.register("Ada")
	p.waitInGame()

	owner.Goto(site.OwnerURL)
	owner.Fill("[name=name]", "Owner")
	owner.Fill("[name=password]", password+"\n")
	owner.Click(".admin-menu a[href='/admin/players']")
	owner.Click("tr[data-player='1'] th a")
	owner.Wait("document.querySelector('#acts') && document.readyState === 'complete'")
	owner.Click("#act-warn summary")
	owner.Fill("#warn-reason", warning+"\n")
	p.WaitText("#warning[open]", warning)
	p.Press("Space")
	p.Press("Escape")
	p.Press("Escape")
	p.Wait("document.querySelector('#warning').open && !document.querySelector('[data-controls]')")
	p.Screenshot("warning")
	p.Click("#warning button")
	p.Wait("document.querySelector('[data-controls]') && !document.querySelector('dialog[open]')")
	owner.WaitText("[data-kind=warning]", "Acknowledged")

	owner.Click("#act-ban summary")
	owner.Fill("#ban-reason", reason+"\n")
	p.waitEnding("banned", "You are banned", reason)
	id := owner.Text("[data-kind=ban] code")
	p.WaitText("#screen-reason", "quote ban "+id)

	p.Click("#retry")
	form := p.Frame("/login/game")
	p.submitLogin(form, "Ada")
	form.WaitText(".notice", "Your account is banned from this server: “"+reason+"”. It ends in 1 day")
	p.Screenshot("banned-form")
	p.register("Ada Again")
	form.WaitText(".notice", "This device is banned")

	owner.Goto(site.URL + "/admin/bans")
	owner.Click("[data-ban='" + id + "'] button")
	owner.Click("dialog .danger")
	owner.WaitText("#bans", "Nobody is banned")
	p.Reload()
	p.submitLogin(form, "Ada")
	p.waitInGame()
	sitetest.ExpectOnlyRefusals(t, p.Browser)
	sitetest.ExpectOnlyRefusals(t, owner)
}

// asNewOwner creates the site's owner, and returns what posts pairs of name and value to the panel as them.
func (s *testServer) asNewOwner() (act func(path string, pairs ...string)) {
	browser := &http.Client{Transport: s.HTTP.Transport, Jar: must(cookiejar.New(nil))}
	read := func(response *http.Response, err error) string {
		s.t.Helper()
		defer must(response, err).Body.Close()
		body := string(must(io.ReadAll(response.Body)))
		if response.StatusCode != http.StatusOK {
			s.t.Fatalf("%s: %s\n%s", response.Request.URL.Path, response.Status, body)
		}
		return body
	}
	read(browser.PostForm(s.URL+"/setup", url.Values{"name": {"Owner"}, "password": {password}, "token": must(url.Parse(s.OwnerURL)).Query()["token"]}))
	csrf := sitetest.HiddenFields(read(browser.Get(s.URL + "/logout")))
	return func(path string, pairs ...string) {
		s.t.Helper()
		read(browser.PostForm(s.URL+path, sitetest.With(csrf, pairs...)))
	}
}

func TestMutesRolesAndASecondServerReachAPlayerWhoIsOnline(t *testing.T) {
	site := startSite(t)
	north, south, act := site.startGame("North"), site.startGame("South"), site.asNewOwner()
	ada, bo := north.Join("Ada"), north.Join("Bo")
	var online []struct{ Account string }
	if err := json.Unmarshal([]byte(succeed(t, "console", "--dir", north.Dir, "--json", "players")), &online); err != nil {
		t.Fatal(err)
	}

	act("/admin/staff/give", "name", "Ada", "role", "moderator")
	act("/admin/players/mute", "account", online[0].Account, "reason", "Spam", "duration", "1h")
	awaitLine(t, ada, "You are muted: “Spam”. It ends in 1 hour") // The ruling that brings this has the role too.
	_ = ada.Command("kick Bo")
	await(t, ada, "the kick", func(s *client.State) bool { return s.Lines[len(s.Lines)-1].Text == "Bo was kicked." })
	<-bo.Done()

	moved := south.Dial()
	if err := moved.Login(patience(t), client.Credentials{Name: "Ada", Password: password}); err != nil {
		t.Fatal(err)
	}
	_ = moved.Chat("first words")
	awaitLine(t, moved, "You are muted")
	wantDisconnect(t, ada.Wait(patience(t), func(*client.State) bool { return false }), "replaced", "another server")

	act("/admin/players/unmute", "account", online[0].Account)
	awaitLine(t, moved, "no longer muted")
	_ = moved.Chat("second words")
	awaitLine(t, moved, "second words")
	succeed(t, "console", "--dir", south.Dir, "players") // The line is logged after it is sent, and before this is answered.
	if log := south.Log(); strings.Contains(log, "first words") || !strings.Contains(log, "second words") {
		t.Errorf("the chat's log: %s", log)
	}
}

func TestTheShellBansAPlayerWhoIsOnlineAndLiftsTheBan(t *testing.T) {
	t.Parallel() // On SQLite the shell's act waits for the site's next sweep.
	s, ctx := startServer(t, nil), patience(t)
	device := t.TempDir()
	adas := func(o *client.Options) { o.KeyDir = device }
	ada, owner := s.Join("Ada", adas), s.visitAsNewOwner()
	admin := func(words ...string) []string { return append([]string{"admin", "--dir", s.Dir}, words...) }
	for words, want := range map[string]string{
		"ban Bo Spam": `no account named "Bo"`, "ban Ada ": "one line", "ban Ada a\nb": "one line",
		"ban Ada " + strings.Repeat("é", 201): "200 characters", "unban Ada": "Ada has no ban", "unban Bo": "no ban with that id",
	} {
		refuses(t, want, admin(strings.Split(words, " ")...)...)
	}
	for _, wrong := range []string{"", "7", "0d", "1.5h", "3651d", "9223372036854775807m"} {
		if _, stderr, code := dlmp(t, nil, admin("ban", "Ada", "Spam", "--duration="+wrong)...); code != 2 || !strings.Contains(stderr, "such as 90m") {
			t.Errorf("a duration of %q: exit %d, %s", wrong, code, stderr)
		}
	}

	var ban struct{ ID string }
	must(0, json.Unmarshal([]byte(succeed(t, admin("ban", "ada", "Wall", "hacks", "--duration", "7d", "--json")...)), &ban))
	wantDisconnect(t, ada.Wait(ctx, func(*client.State) bool { return false }), "banned", "“Wall hacks”. It ends in 7 days")
	wantError(t, "her device", s.Dial(adas).Login(ctx, client.Credentials{Name: "Ada Again", Password: password, Register: true}), "device is banned")

	succeed(t, admin("ban", "Ada", "Evasion", "--no-devices")...)
	if said := succeed(t, admin("unban", strings.ToLower(ban.ID))...); !containsAll(said, "Lifted "+ban.ID, "still under") {
		t.Error(said)
	}
	login := func() error { return s.Dial(adas).Login(ctx, client.Credentials{Name: "Ada", Password: password}) }
	wantError(t, "under the second ban", login(), "Evasion")
	succeed(t, admin("unban", "Ada")...)
	must(0, login())
	if log := must(owner.get(s, "/admin/audit")); !containsAll(log, "(shell)", ban.ID+" (7 days, devices): Wall hacks", "(permanent): Evasion", "ban.lift") {
		t.Errorf("the audit log:\n%s", log)
	}
}
