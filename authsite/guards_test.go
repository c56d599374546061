package authsite_test

import (
	"net/http"
	"net/url"
	"strings"
	"testing"

	"dlmp/authsite"
	"dlmp/authsite/database"
	"dlmp/authsite/sitetest"
)

func TestEveryFormRefusesAnotherOriginsPage(t *testing.T) {
	s := sitetest.New(t)
	c := s.Owner()
	form := sitetest.With(sitetest.HiddenFields(c.Get("/account").Text), "name", "Owner", "password", sitetest.Password)
	for _, path := range []string{"/login", "/register", "/setup", "/logout", "/login/game", "/login/game/register", "/admin/players/kick"} {
		for _, headers := range [][]string{
			{"Origin", "null"},
			{"Origin", "null", "Sec-Fetch-Site", "same-origin"},
			{"Origin", "https://other.example"},
			{"Origin", "https://127.0.0.1:1", "Sec-Fetch-Site", "same-site"},
			{"Sec-Fetch-Site", "cross-site"},
		} {
			c.Post(path, form, append(headers, sitetest.AsJSON...)...).Expect(http.StatusForbidden, "cross_site")
		}
	}
	c.Get("/admin/players/events", "Origin", "null").Expect(http.StatusForbidden)
	c.Get("/link", "Origin", s.Server.URL).Expect(http.StatusForbidden)
	c.Get("/assets/css/base.css", "Origin", "null").Expect(http.StatusOK)
	c.Post("/login", form, "Origin", s.Server.URL, "Sec-Fetch-Site", "same-origin").Expect(http.StatusSeeOther)
}

func TestEveryPageHasTheSecurityHeaders(t *testing.T) {
	s := sitetest.New(t)
	c := s.Client()
	for path, status := range map[string]int{"/": 200, "/login": 200, "/register": 200, "/setup?token=" + s.SetupToken(): 200, "/missing": 404} {
		h := c.Get(path).Expect(status, "<!doctype html>").Header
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
}

func TestABadRequestGetsAClearRefusal(t *testing.T) {
	c := sitetest.New(t).Member("Ada")
	c.Post("/login", sitetest.Account(strings.Repeat("x", 17<<10))).Expect(http.StatusRequestEntityTooLarge, "16 KiB")
	c.Do(http.MethodPost, "/login", "name=%zz").Expect(http.StatusBadRequest, "damaged")
	c.Do(http.MethodPost, "/login", "{}", "Content-Type", "application/json").Expect(http.StatusUnsupportedMediaType, "x-www-form-urlencoded")
	c.Post("/login?"+sitetest.Account("Ada").Encode(), nil).Expect(http.StatusBadRequest, "Enter a name")
	c.Do(http.MethodDelete, "/account", "").Expect(http.StatusMethodNotAllowed)
	c.Get("/login/game?audience=%00").Expect(http.StatusBadRequest, "NUL")
	c.Post("/login", sitetest.Account("\xff"), sitetest.AsJSON...).Expect(http.StatusBadRequest, `"field":"name"`, "UTF-8")
	c.Get("/missing", sitetest.AsJSON...).Expect(http.StatusNotFound, "not_found")
}

func TestAFailureIsLoggedWithoutSecretsAndShownWithoutDetails(t *testing.T) {
	s := sitetest.New(t)
	secret := s.SetupToken()
	sitetest.Must(s.DB().Exec(`DROP TABLE one_time_tokens`))
	r := s.Client().Get("/setup?token="+secret).Expect(http.StatusInternalServerError, "Something went wrong")
	if log := s.Log.String(); strings.Contains(r.Text, "one_time_tokens") || !strings.Contains(log, "one_time_tokens") || strings.Contains(log, secret) {
		t.Errorf("page: %s\nlog: %s", r.Text, log)
	}
}

func TestBadOptionsAreNamed(t *testing.T) {
	good := sitetest.New(t).Options
	for want, change := range map[string]func(*authsite.Options){
		"database":      func(o *authsite.Options) { o.Database = database.Source{} },
		"public URL":    func(o *authsite.Options) { o.PublicURL = nil },
		"not an origin": func(o *authsite.Options) { o.PublicURL = sitetest.Must(url.Parse("https://example.com/site")) },
		"negative":      func(o *authsite.Options) { o.Limits.RegistrationsPerHour = -1 },
	} {
		options := good
		change(&options)
		if _, err := authsite.Open(t.Context(), options); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
