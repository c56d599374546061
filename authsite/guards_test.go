package authsite_test

import (
	"encoding/json"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"dlmp/authsite"
	"dlmp/authsite/token"
)

func TestEveryFormRefusesAnotherOriginsPage(t *testing.T) {
	s := newSite(t)
	c := s.owner()
	form := with(hiddenFields(c.get("/account").body), "name", "Owner", "password", password)
	for _, path := range []string{"/login", "/register", "/setup", "/logout", "/login/game", "/login/game/register", "/admin/kick"} {
		for _, headers := range [][]string{
			{"Origin", "null"},
			{"Origin", "null", "Sec-Fetch-Site", "same-origin"},
			{"Origin", "https://other.example"},
			{"Origin", "https://127.0.0.1:1", "Sec-Fetch-Site", "same-site"},
			{"Sec-Fetch-Site", "cross-site"},
		} {
			c.post(path, form, append(headers, asJSON...)...).expect(http.StatusForbidden, "cross_site")
		}
	}
	c.get("/admin/events", "Origin", "null").expect(http.StatusForbidden)
	c.get("/link", "Origin", s.server.URL).expect(http.StatusForbidden)
	c.get("/assets/css/base.css", "Origin", "null").expect(http.StatusOK)
	c.post("/login", form, "Origin", s.server.URL, "Sec-Fetch-Site", "same-origin").expect(http.StatusSeeOther)
}

func TestEveryPageHasTheSecurityHeaders(t *testing.T) {
	s := newSite(t)
	c := s.client()
	for path, status := range map[string]int{"/": 200, "/login": 200, "/register": 200, "/setup?token=" + s.setupToken(): 200, "/missing": 404} {
		h := c.get(path).expect(status, "<!doctype html>").Header
		policy := h.Get("Content-Security-Policy")
		if !strings.HasPrefix(policy, "default-src 'none'") || !strings.HasSuffix(policy, "frame-ancestors 'none'") || strings.Contains(policy, "unsafe") {
			t.Errorf("%s: policy %q", path, policy)
		}
		for name, want := range map[string]string{
			"X-Content-Type-Options": "nosniff", "Referrer-Policy": "strict-origin", "Cache-Control": "no-store", "Strict-Transport-Security": "",
		} {
			if h.Get(name) != want {
				t.Errorf("%s: %s is %q", path, name, h.Get(name))
			}
		}
	}
	strict := newSite(t, func(o *authsite.Options) { o.HSTS = true })
	if strict.client().get("/healthz").expect(http.StatusOK).Header.Get("Strict-Transport-Security") == "" {
		t.Error("no HSTS although it is on")
	}
}

func TestABadRequestGetsAClearRefusal(t *testing.T) {
	c := newSite(t).member("Ada")
	c.post("/login", account(strings.Repeat("x", 17<<10))).expect(http.StatusRequestEntityTooLarge, "16 KiB")
	c.do(http.MethodPost, "/login", "name=%zz").expect(http.StatusBadRequest, "damaged")
	c.do(http.MethodPost, "/login", "{}", "Content-Type", "application/json").expect(http.StatusUnsupportedMediaType, "x-www-form-urlencoded")
	c.post("/login?"+account("Ada").Encode(), nil).expect(http.StatusBadRequest, "Enter a name")
	c.do(http.MethodDelete, "/account", "").expect(http.StatusMethodNotAllowed)
	c.get("/missing", asJSON...).expect(http.StatusNotFound, "not_found")
}

func TestAFailureIsLoggedWithoutSecretsAndShownWithoutDetails(t *testing.T) {
	s := newSite(t)
	secret := s.setupToken()
	must(s.db().Exec(`DROP TABLE one_time_tokens`))
	r := s.client().get("/setup?token="+secret).expect(http.StatusInternalServerError, "Something went wrong")
	if log := s.log.String(); strings.Contains(r.body, "one_time_tokens") || !strings.Contains(log, "one_time_tokens") || strings.Contains(log, secret) {
		t.Errorf("page: %s\nlog: %s", r.body, log)
	}
}

func TestThePublishedKeysAreTheSigningKeys(t *testing.T) {
	s := newSite(t)
	var keys token.KeySet
	err := json.Unmarshal([]byte(s.client().get("/.well-known/jwks.json").expect(http.StatusOK).body), &keys)
	for id, want := range token.NewSigner("", s.options.SigningKey).Keys() {
		if err != nil || len(keys) != 1 || !want.Equal(keys[id]) {
			t.Errorf("got %v, %v", keys, err)
		}
	}
}

func TestBadOptionsAreNamed(t *testing.T) {
	good := newSite(t).options
	for want, change := range map[string]func(*authsite.Options){
		"database":      func(o *authsite.Options) { o.Database = "" },
		"public URL":    func(o *authsite.Options) { o.PublicURL = nil },
		"not an origin": func(o *authsite.Options) { o.PublicURL = must(url.Parse("https://example.com/site")) },
		"signing key":   func(o *authsite.Options) { o.SigningKey = nil },
		"negative":      func(o *authsite.Options) { o.Limits.RegistrationsPerHour = -1 },
	} {
		options := good
		change(&options)
		if _, err := authsite.Open(t.Context(), options); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
