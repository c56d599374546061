package login_test

import (
	"errors"
	"html"
	"net/http"
	"strings"
	"testing"

	"dlmp/authsite/sitetest"
	"dlmp/authsite/token"
	"dlmp/gameserver/admission"
)

func TestAClientWithoutABrowserRegistersAndLogsIn(t *testing.T) {
	s := sitetest.New(t)
	g, c := s.Game(), s.Client()
	if address, up := g.LoginURL(); !up || address != s.Server.URL+"/login/game" {
		t.Fatalf("login URL %q, up %v", address, up)
	}
	first, second := g.Session(), g.Session()
	r := c.Post("/login/game/register", first.Form("Bot 1", "bot", "1", "owner", "1"), sitetest.AsJSON...).Expect(http.StatusOK)
	registered, err := first.Verify(r.JSON("token"))
	if err != nil || registered.Name != "Bot 1" || !registered.Bot || registered.Owner || len(r.Cookies()) > 0 {
		t.Fatalf("got %+v, %v, cookies %v", registered, err, r.Cookies())
	}
	if _, err := first.Verify(r.JSON("token")); !errors.Is(err, token.ErrReplayed) {
		t.Errorf("a second use: %v", err)
	}
	again, err := second.Verify(c.Post("/login/game", second.Form("BOT 1"), sitetest.AsJSON...).JSON("token"))
	if err != nil || again.Account != registered.Account || again.Name != "Bot 1" {
		t.Errorf("got %+v, %v", again, err)
	}
}

func TestTheOwnersLoginSaysSoAndIsGoodForOneServer(t *testing.T) {
	s := sitetest.New(t)
	s.Owner()
	session := s.Game().Session()
	raw := s.Client().Post("/login/game", session.Form("owner"), sitetest.AsJSON...).JSON("token")
	elsewhere := session
	elsewhere.Game = s.Game()
	if _, err := elsewhere.Verify(raw); !errors.Is(err, token.ErrWrongServer) {
		t.Errorf("at another server: %v", err)
	}
	if login, err := session.Verify(raw); err != nil || !login.Owner || login.Bot {
		t.Errorf("got %+v, %v", login, err)
	}
}

func TestEachRefusalOfAGameLoginHasItsCode(t *testing.T) {
	s := sitetest.New(t)
	c, session := s.Member("Ada"), s.Game().Session()
	other := s.Game(func(o *admission.LinkOptions) { o.Origins = []string{"https://second.example"} })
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
		{"", "audience", other.ID, 403, "bad_signature", "signature"},
		{"", "origin", "https://second.example", 403, "unregistered_origin", "origin"},
		{"", "origin", "null", 403, "unregistered_origin", "origin"},
		{"", "nonce", "another", 403, "bad_signature", "signature"},
		{"", "nonce", "a\nb", 400, "invalid", "nonce"},
		{"", "device", "AAAA", 400, "invalid", "device"},
		{"", "device", other.ID, 403, "bad_signature", "signature"},
		{"/steam", "ticket", "ab", 404, "steam_off", ""},
		{"/register", "signature", "", 403, "bad_signature", "signature"},
	} {
		r := c.Post("/login/game"+want.path, session.Form("Ada", want.field, want.value), sitetest.AsJSON...)
		if r.StatusCode != want.status || r.JSON("error") != want.code || r.JSON("field") != want.at || r.JSON("message") == "" || r.JSON("token") != "" {
			t.Errorf("%+v: got %d %s", want, r.StatusCode, r.Text)
		}
	}
}

func TestOnlyRegisteredOriginsMayFrameTheForm(t *testing.T) {
	s := sitetest.New(t)
	c := s.Member("Ada")
	session := s.Game(func(o *admission.LinkOptions) {
		o.Name, o.Origins = sitetest.Markup, []string{sitetest.GameOrigin, "http://localhost:8080"}
	}).Session()
	request := sitetest.With(session.Request, "origin", sitetest.GameOrigin)

	form := c.Get("/login/game?"+request.Encode()).Expect(http.StatusOK, html.EscapeString(sitetest.Markup))
	answer := c.Post("/login/game", session.Form("Ada", "origin", sitetest.HiddenFields(form.Text).Get("origin"))).Expect(http.StatusOK, "data-token")
	for _, r := range []sitetest.Reply{form, answer} {
		policy := r.Header.Get("Content-Security-Policy")
		if !strings.HasSuffix(policy, "frame-ancestors "+sitetest.GameOrigin+" http://localhost:8080") || r.Header.Get("X-Frame-Options") != "" {
			t.Errorf("headers: %v", r.Header)
		}
	}

	for _, r := range []sitetest.Reply{
		c.Get("/login/game?" + sitetest.With(request, "origin", "https://other.example").Encode()),
		c.Get("/login/game?" + session.Request.Encode()),
		c.Post("/login/game", session.Form("Ada")),
	} {
		r.Expect(http.StatusForbidden, "registered addresses")
		for _, part := range []string{"<form", "<script", "data-token"} {
			if strings.Contains(r.Text, part) {
				t.Errorf("a refusal that anyone may frame holds %s", part)
			}
		}
	}
}
