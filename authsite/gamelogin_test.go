package authsite_test

import (
	"errors"
	"html"
	"net/http"
	"strings"
	"testing"

	"dlmp/authsite/token"
	"dlmp/gameserver/admission"
)

func TestAClientWithoutABrowserRegistersAndLogsIn(t *testing.T) {
	s := newSite(t)
	g, c := s.game(), s.client()
	if address, up := g.LoginURL(); !up || address != s.server.URL+"/login/game" {
		t.Fatalf("login URL %q, up %v", address, up)
	}
	first, second := g.session(), g.session()
	r := c.post("/login/game/register", first.form("Bot 1", "bot", "1", "owner", "1"), asJSON...).expect(http.StatusOK)
	registered, err := first.verify(r.json("token"))
	if err != nil || registered.Name != "Bot 1" || !registered.Bot || registered.Owner || len(r.Cookies()) > 0 {
		t.Fatalf("got %+v, %v, cookies %v", registered, err, r.Cookies())
	}
	if _, err := first.verify(r.json("token")); !errors.Is(err, token.ErrReplayed) {
		t.Errorf("a second use: %v", err)
	}
	again, err := second.verify(c.post("/login/game", second.form("BOT 1"), asJSON...).json("token"))
	if err != nil || again.Account != registered.Account || again.Name != "Bot 1" {
		t.Errorf("got %+v, %v", again, err)
	}
}

func TestTheOwnersLoginSaysSoAndIsGoodForOneServer(t *testing.T) {
	s := newSite(t)
	s.owner()
	session := s.game().session()
	raw := s.client().post("/login/game", session.form("owner"), asJSON...).json("token")
	elsewhere := session
	elsewhere.game = s.game()
	if _, err := elsewhere.verify(raw); !errors.Is(err, token.ErrWrongServer) {
		t.Errorf("at another server: %v", err)
	}
	if login, err := session.verify(raw); err != nil || !login.Owner || login.Bot {
		t.Errorf("got %+v, %v", login, err)
	}
}

func TestEachRefusalOfAGameLoginHasItsCode(t *testing.T) {
	s := newSite(t)
	c, session := s.member("Ada"), s.game().session()
	other := s.game(func(o *admission.LinkOptions) { o.Origins = []string{"https://second.example"} })
	for _, want := range []struct {
		path, field, value string
		status             int
		code, at           string
	}{
		{"", "password", "wrong password", 401, "wrong_credentials", "password"},
		{"", "name", "Nobody", 401, "wrong_credentials", "password"},
		{"/register", "name", "ADA", 409, "name_taken", "name"},
		{"/register", "password", "tiny", 400, "invalid", "password"},
		{"", "audience", "unheard-of", 404, "unknown_server", "audience"},
		{"", "audience", other.id, 403, "bad_signature", "signature"},
		{"", "origin", "https://second.example", 403, "unregistered_origin", "origin"},
		{"", "origin", "null", 403, "unregistered_origin", "origin"},
		{"", "nonce", "another", 403, "bad_signature", "signature"},
		{"", "nonce", "a\nb", 400, "invalid", "nonce"},
		{"", "device", "AAAA", 400, "invalid", "device"},
		{"", "device", other.id, 403, "bad_signature", "signature"},
		{"/register", "signature", "", 403, "bad_signature", "signature"},
	} {
		r := c.post("/login/game"+want.path, session.form("Ada", want.field, want.value), asJSON...)
		if r.StatusCode != want.status || r.json("error") != want.code || r.json("field") != want.at || r.json("message") == "" || r.json("token") != "" {
			t.Errorf("%+v: got %d %s", want, r.StatusCode, r.body)
		}
	}
}

func TestOnlyRegisteredOriginsMayFrameTheForm(t *testing.T) {
	s := newSite(t)
	c := s.member("Ada")
	session := s.game(func(o *admission.LinkOptions) {
		o.Name, o.Origins = markup, []string{gameOrigin, "http://localhost:8080"}
	}).session()
	request := with(session.request, "origin", gameOrigin)

	form := c.get("/login/game?"+request.Encode()).expect(http.StatusOK, html.EscapeString(markup))
	answer := c.post("/login/game", with(hiddenFields(form.body), "name", "Ada", "password", password)).expect(http.StatusOK, "data-token")
	for _, r := range []reply{form, answer} {
		policy := r.Header.Get("Content-Security-Policy")
		if !strings.HasSuffix(policy, "frame-ancestors "+gameOrigin+" http://localhost:8080") || r.Header.Get("X-Frame-Options") != "" {
			t.Errorf("headers: %v", r.Header)
		}
	}

	for _, r := range []reply{
		c.get("/login/game?" + with(request, "origin", "https://other.example").Encode()),
		c.get("/login/game?" + session.request.Encode()),
		c.post("/login/game", session.form("Ada")),
	} {
		r.expect(http.StatusForbidden, "registered addresses")
		for _, part := range []string{"<form", "<script", "data-token"} {
			if strings.Contains(r.body, part) {
				t.Errorf("a refusal that anyone may frame holds %s", part)
			}
		}
	}
}
