package login_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"

	"dlmp/authsite/settings"
	"dlmp/authsite/sitetest"
	"dlmp/gameserver/admission"
)

// framingPage stands in for a game client on another site. Its query is the signed request, and src the form's address.
const framingPage = `<!doctype html><link rel=icon href=data:,><body style="background: #0c111b; margin: 0">
<iframe width=360 height=200 style="border: 0" allow="publickey-credentials-get; publickey-credentials-create"></iframe>
<script>
  const frame = document.querySelector("iframe"), query = Object.fromEntries(new URLSearchParams(location.search));
  addEventListener("message", ({ data, source, origin }) => {
    if (data.type === "dlmp.ready") source.postMessage({ type: "dlmp.request", ...query }, origin);
    if (data.type === "dlmp.height") frame.height = data.height;
    if (data.type === "dlmp.login") window.token = data.token;
  });
  frame.src = query.src;
</script>`

func TestInABrowserTheFormWorksInsideAnotherSitesPage(t *testing.T) {
	t.Parallel()
	b := sitetest.Browser(t)
	client := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, framingPage) }))
	t.Cleanup(client.Close)
	s := sitetest.New(t, sitetest.OnLocalhost)
	s.Member("Taken")
	turn(s, settings.Guests, true)
	session := s.Game(func(o *admission.LinkOptions) {
		o.Origins = []string{client.URL}
	}).Session()
	site, frame := s.Options.PublicURL.String(), b.Frame("/login/game")
	open := func(parent string) {
		b.Resize(360, 640)
		session = session.Again()
		form := site + "/login/game?" + url.Values{"audience": {session.Game.ID}, "origin": {parent}}.Encode()
		b.Goto(parent + "/?" + sitetest.With(session.Request, "src", form).Encode())
	}
	look := func(name, selector, text string) {
		frame.WaitText(selector, text)
		frame.Wait("document.documentElement.scrollHeight === innerHeight && document.documentElement.scrollWidth === innerWidth")
		b.Screenshot("frame-" + name)
	}
	playsAs := func(name string) {
		var raw string
		b.Wait("window.token")
		b.Eval("window.token", &raw)
		if login, err := session.Verify(raw); err != nil || login.Name != name {
			t.Errorf("got %+v, %v; want %s", login, err, name)
		}
	}

	open(strings.Replace(client.URL, "127.0.0.1", "localhost", 1))
	frame.WaitText(".notice", "registered addresses")

	open(client.URL)
	frame.Wait("document.activeElement.name === 'name'")
	look("login", "button", "Passkey")
	frame.Click(".tabs a:not([aria-current])")
	frame.WaitText("button", "Register")
	frame.Fill("[name=name]", "taken")
	frame.Fill("[name=password]", sitetest.Password+"\n")
	look("register", ".error", "That name is taken")
	frame.Eval("const real = fetch; window.fetch = (...request) => new Promise(go => { window.answer = go }).then(() => real(...request))", nil)
	frame.Type(sitetest.Markup + "\n") // The name is selected, and the password is still there.
	look("waiting", "[role=status]", "Waiting for the site")
	frame.Wait("!document.querySelector('.error, [aria-invalid]')")
	frame.Eval("answer()", nil)
	playsAs(sitetest.Markup)

	// A refused passkey leaves the form as it was, and says what else to try.
	authenticator := b.AddAuthenticator()
	authenticator.SetVerified(false)
	open(client.URL)
	frame.Click("a[href*='/register']")
	frame.WaitText("button", "Register")
	frame.Fill("[name=name]", "Pat")
	frame.Click("[data-passkey]")
	frame.WaitText(".notice", "Other device")
	authenticator.SetVerified(true)
	frame.Click("[data-passkey]")
	look("codes", "h1", "Save your recovery codes")
	var tooNarrow []int
	frame.Eval(`Array.from({ length: 150 }, (_, i) => 250 + i).filter((width) => {
		const list = document.querySelector(".saved-codes");
		list.style.width = width + "px";
		const broken = [...list.children].some((li) => li.scrollWidth > li.clientWidth || li.clientHeight > 1.5 * parseFloat(getComputedStyle(li).lineHeight));
		list.style.width = "";
		return broken;
	})`, &tooNarrow)
	if len(tooNarrow) > 0 {
		t.Errorf("a recovery code does not fit its line at the widths %v", tooNarrow)
	}
	code := frame.Text(".saved-codes li")
	frame.Click("form button")
	playsAs("Pat")

	open(client.URL)
	frame.Click("a[href*='/recover']")
	look("recover", "h1", "recovery code")
	frame.Fill("[name=name]", "Pat")
	frame.Fill("[name=code]", code+"\n")
	playsAs("Pat")

	open(client.URL)
	frame.Click("[formaction$='/code']")
	look("code", ".waiting", "Waiting")
	link := site + "/code/" + frame.Text(".short-code")
	b.Goto(link)
	sitetest.Look(t, b, "login")
	b.Click("[data-passkey]")
	b.WaitText("h1", "Is this you?")
	sitetest.Look(t, b, "code-question")
	b.Click("[value=deny]")
	b.WaitText("h1", "Denied")
	b.Goto(link)
	sitetest.Look(t, b, "code-entry")

	// In a web view without passkeys, a guest plays, comes back, and finds the way to the site.
	open(client.URL)
	frame.WaitText("button", "Passkey")
	frame.Eval("PublicKeyCredential = undefined; document.querySelector('.tabs a').click()", nil)
	look("no-passkeys", "[data-no-passkeys]", "Other device")
	frame.Click("[formaction$='/guest/offer']")
	look("guest", "h1", "guest")
	frame.Type("Gus\n")
	playsAs("Gus")
	open(client.URL)
	look("welcome", ".returning", "Gus")
	frame.Eval("document.querySelector('a[target]').href", &link)
	b.Press("Enter")
	playsAs("Gus")
	b.Goto(link)
	sitetest.Look(t, b, "manage")
	b.Click("main button")
	b.Wait("location.pathname === '/account' && document.body.innerText.includes('Gus')")
	sitetest.ExpectOnlyRefusals(t, b)
}
