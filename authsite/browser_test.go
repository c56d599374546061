package authsite_test

import (
	"fmt"
	"html"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"dlmp/authsite/token"
	"dlmp/gameserver/admission"
	"dlmp/web/browsertest"
)

// look checks that the page fits a phone, and takes its pictures.
func look(t *testing.T, b *browsertest.Browser, name string) {
	t.Helper()
	b.Resize(360, 700)
	b.ColorScheme("light")
	var overflows bool
	if b.Eval("document.documentElement.scrollWidth > innerWidth", &overflows); overflows {
		t.Errorf("%s is wider than a phone", name)
	}
	b.Screenshot("site-" + name + "-phone")
	b.Resize(1100, 700)
	b.ColorScheme("dark")
	b.Screenshot("site-" + name)
}

// expectOnlyRefusals fails on any error in the browser but the refusals that a test provokes.
func expectOnlyRefusals(t *testing.T, b *browsertest.Browser) {
	t.Helper()
	for _, problem := range b.Errors() {
		if !strings.Contains(problem, "status of 4") {
			t.Error(problem)
		}
	}
}

func TestInABrowserTheOwnerSetsUpWatchesAndKicks(t *testing.T) {
	t.Parallel()
	s, commands := newSite(t), make(chan token.Command, 1)
	g, b := s.game(recording(commands)), browsertest.New(t)
	for name, path := range map[string]string{"home": "/", "register": "/register", "missing": "/missing"} {
		b.Goto(s.server.URL + path)
		look(t, b, name)
	}

	b.Goto(must(s.OwnerLink(t.Context())))
	b.Wait("document.activeElement.name === 'name'")
	b.Type("Ada")
	b.Fill("[name=password]", "tiny\n")
	b.WaitText(".error", "at least 8")
	b.Wait("document.activeElement.value === 'tiny'")
	look(t, b, "setup")
	b.Type(password + "\n")
	b.WaitText("#stream", "Live")
	b.Wait("!document.referrer.includes('token')")
	look(t, b, "admin-empty")

	first, target, bot := player(1, "प्रियंका"), player(2, markup), player(3, strings.Repeat("W", 32))
	bot.Bot, bot.Spawned, bot.Address = true, false, "2001:db8:85a3:8d3:1319:8a2e:370:7348"
	first.JoinedAt = first.JoinedAt.Add(-75 * time.Minute)
	g.Publish(roster(first, target, bot))
	b.WaitText("[data-player='2']", markup)
	b.Click("[data-player='2'] button")
	b.WaitText("[data-player='2'] .error", "Give a reason")
	look(t, b, "admin")
	b.Type("half")
	target.PingMS = 321
	g.Publish(roster(target, bot, player(4, "李明")))
	b.WaitText("[data-player='2']", "321 ms")
	b.Wait("[...document.querySelectorAll('[data-player]')].map((row) => row.dataset.player).join() === '2,3,4'")
	b.Type(" typed\n")
	b.WaitText("#toast", markup)
	if c := <-commands; c.Args[0] != "2" || c.Args[1] != "half typed" {
		t.Errorf("command: %+v", c)
	}
	g.stop()
	b.WaitText(".server", "Link down")
	look(t, b, "admin-down")

	b.Click("a[href='/account']")
	b.WaitText(".facts", "Ada")
	look(t, b, "account")
	b.Click("form[action='/logout'] button")
	b.WaitText("nav", "Log in")
	b.Goto(s.server.URL + "/admin")
	b.Fill("[name=name]", "ada")
	look(t, b, "login")
	b.Fill("[name=password]", password+"\n")
	b.WaitText("h1", "Players")
	expectOnlyRefusals(t, b)
}

// framingPage stands in for a game client on another site. It frames the address in its query.
const framingPage = `<!doctype html><link rel=icon href=data:,><body style="background: #0c111b">
<script>
  addEventListener("message", ({ data }) => {
    if (data.type === "dlmp.height") document.querySelector("iframe").height = data.height;
    if (data.type === "dlmp.login") window.token = data.token;
  });
</script>
<iframe src="%s" width=380 height=200 style="border: 0"></iframe>`

func TestInABrowserAPlayerRegistersInsideAnotherOriginsPage(t *testing.T) {
	t.Parallel()
	client := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprintf(w, framingPage, html.EscapeString(r.FormValue("src")))
	}))
	t.Cleanup(client.Close)
	origin := strings.Replace(client.URL, "127.0.0.1", "localhost", 1)
	s := newSite(t)
	s.member("Taken")
	session := s.game(func(o *admission.LinkOptions) { o.Origins = []string{origin} }).session()
	b := browsertest.New(t)
	b.Resize(400, 480)
	open := func(parent string) *browsertest.Document {
		b.Goto(parent + "/?" + with(nil, "src", s.server.URL+"/login/game?"+with(session.request, "origin", parent).Encode()).Encode())
		return b.Frame("/login/game")
	}

	open(client.URL).WaitText(".notice", "registered addresses")
	b.Screenshot("site-frame-refused")

	frame := open(origin)
	frame.Wait("document.activeElement.name === 'name' && document.documentElement.scrollHeight === innerHeight")
	b.Screenshot("site-frame-login")
	frame.Click(".tabs a:not([aria-current])")
	frame.WaitText("button", "Register")
	frame.Fill("[name=name]", "taken")
	frame.Fill("[name=password]", password+"\n")
	frame.WaitText(".error", "That name is taken")
	frame.Wait("document.documentElement.scrollHeight === innerHeight")
	b.Screenshot("site-frame-register")
	frame.Type(markup + "\n") // The name is selected, and the password is still there.
	frame.WaitText("main", "Welcome, "+markup)

	var raw string
	b.Wait("window.token")
	b.Eval("window.token", &raw)
	if login, err := session.verify(raw); err != nil || login.Name != markup {
		t.Errorf("got %+v, %v", login, err)
	}
	expectOnlyRefusals(t, b)
}
