package login_test

import (
	"fmt"
	"html"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"dlmp/authsite/sitetest"
	"dlmp/gameserver/admission"
	"dlmp/web/browsertest"
)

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
	s := sitetest.New(t)
	s.Member("Taken")
	session := s.Game(func(o *admission.LinkOptions) { o.Origins = []string{origin} }).Session()
	b := sitetest.Browser(t)
	b.Resize(400, 480)
	open := func(parent string) *browsertest.Document {
		b.Goto(parent + "/?" + sitetest.With(nil, "src", s.Server.URL+"/login/game?"+sitetest.With(session.Request, "origin", parent).Encode()).Encode())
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
	frame.Fill("[name=password]", sitetest.Password+"\n")
	frame.WaitText(".error", "That name is taken")
	frame.Wait("document.documentElement.scrollHeight === innerHeight")
	b.Screenshot("site-frame-register")
	frame.Type(sitetest.Markup + "\n") // The name is selected, and the password is still there.
	frame.WaitText("main", "Welcome, "+sitetest.Markup)

	var raw string
	b.Wait("window.token")
	b.Eval("window.token", &raw)
	if login, err := session.Verify(raw); err != nil || login.Name != sitetest.Markup {
		t.Errorf("got %+v, %v", login, err)
	}
	sitetest.ExpectOnlyRefusals(t, b)
}
