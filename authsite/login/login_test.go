package login_test

import (
	"bytes"
	"html"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"os"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"dlmp/authsite"
	"dlmp/authsite/database/dbtest"
	"dlmp/authsite/sitetest"
)

// race runs count requests at once and returns how many got each status.
func race(count int, request func(i int) sitetest.Reply) map[int]int {
	var (
		mu       sync.Mutex
		group    sync.WaitGroup
		statuses = map[int]int{}
	)
	for i := range count {
		group.Go(func() {
			status := request(i).StatusCode
			mu.Lock()
			defer mu.Unlock()
			statuses[status]++
		})
	}
	group.Wait()
	return statuses
}

func TestRegisterLogOutAndLogInAgain(t *testing.T) {
	s := sitetest.New(t)
	c := s.Client()
	cookie := c.Post("/register", sitetest.Account(sitetest.Markup)).Expect(http.StatusSeeOther).Cookies()[0]
	if !strings.HasPrefix(cookie.Name, "__Host-") || !cookie.Secure || !cookie.HttpOnly || cookie.SameSite != http.SameSiteLaxMode {
		t.Errorf("cookie: %v", cookie)
	}
	page := c.Get("/account").Expect(http.StatusOK, html.EscapeString(sitetest.Markup))
	c.Get("/").Expect(http.StatusOK, html.EscapeString(sitetest.Markup))

	c.Get("/logout").Expect(http.StatusOK)
	c.Post("/logout", nil).Expect(http.StatusForbidden)
	c.Get("/account").Expect(http.StatusOK)
	c.Post("/logout", sitetest.HiddenFields(page.Text)).Expect(http.StatusSeeOther)
	s.Client().Get("/account", "Cookie", cookie.Name+"="+cookie.Value).Expect(http.StatusSeeOther)

	c.Post("/login", sitetest.Account(strings.ToUpper(sitetest.Markup))).Expect(http.StatusSeeOther)
	c.Get("/account").Expect(http.StatusOK, html.EscapeString(sitetest.Markup))
}

func TestAccountsSurviveARestartAndNoSecretIsStoredOrLogged(t *testing.T) {
	dbtest.Once(t) // It reads the file.
	s := sitetest.New(t)
	setup, enrolment := s.SetupToken(), sitetest.Must(s.EnrolmentToken(t.Context()))
	s.Client().Get("/setup?token=" + setup).Expect(http.StatusOK)
	cookie := s.Client().Post("/register", sitetest.Account("Ada")).Cookies()[0]
	s.Close()
	kept := append(sitetest.Must(os.ReadFile(s.Options.Database.Path)), s.Log.String()...)
	for _, secret := range []string{sitetest.Password, cookie.Value, setup, enrolment} {
		if bytes.Contains(kept, []byte(secret)) {
			t.Errorf("%q is in the database or the log", secret)
		}
	}

	again := sitetest.New(t, func(o *authsite.Options) { o.Database = s.Options.Database })
	again.Client().Get("/account", "Cookie", cookie.Name+"="+cookie.Value).Expect(http.StatusOK, "Ada")
	again.Client().Post("/login", sitetest.Account("Ada")).Expect(http.StatusSeeOther)
}

func TestARefusedFormShowsTheErrorAtItsFieldAndKeepsTheName(t *testing.T) {
	s := sitetest.New(t)
	s.Member("Zoë")
	for _, c := range []struct {
		path, name, password string
		status               int
		field                string
	}{
		{"/register", "ＺＯＥ\u0308", sitetest.Password, http.StatusConflict, "name"},
		{"/register", "a\u202eb", sitetest.Password, http.StatusBadRequest, "name"},
		{"/register", `">` + sitetest.Markup, "tiny", http.StatusBadRequest, "password"},
		{"/register", "Bo", strings.Repeat("z", 257), http.StatusBadRequest, "password"},
		{"/login", "Zoë", "not the password", http.StatusUnauthorized, "password"},
		{"/login", "Nobody", sitetest.Password, http.StatusUnauthorized, "password"},
	} {
		r := s.Client().Post(c.path, sitetest.Account(c.name, "password", c.password))
		r.Expect(c.status, `class="error" id="field-`+c.field+`-note"`, `value="`+html.EscapeString(c.name)+`"`)
		if strings.Contains(r.Text, c.password) || len(r.Cookies()) > 0 {
			t.Errorf("%+v: the answer holds the password or a cookie", c)
		}
	}
}

func TestAPasswordWorksInAnyUnicodeFormButOnlyInItsOwnCase(t *testing.T) {
	c := sitetest.New(t).Client()
	c.Post("/register", sitetest.Account("李明", "password", "Ｃafe\u0301 密码 ❤️ पासवर्ड")).Expect(http.StatusSeeOther)
	c.Post("/login", sitetest.Account("李明", "password", "Café 密码 ❤️ पासवर्ड")).Expect(http.StatusSeeOther)
	c.Post("/login", sitetest.Account("李明", "password", "café 密码 ❤️ पासवर्ड")).Expect(http.StatusUnauthorized)
}

func TestOneNameGoesToOneOfThoseWhoRaceForIt(t *testing.T) {
	s := sitetest.New(t)
	names := []string{"Straße", "STRASSE", "strasse", "Ｓtraße"}
	got := race(len(names), func(i int) sitetest.Reply { return s.Client().Post("/register", sitetest.Account(names[i])) })
	if got[http.StatusSeeOther] != 1 || got[http.StatusConflict] != len(names)-1 {
		t.Errorf("statuses: %v", got)
	}
}

func TestALoginLeadsOnlyToAPageOfTheSite(t *testing.T) {
	c := sitetest.New(t).Member("Ada")
	for next, want := range map[string]string{
		"/play": "/play", "https://other.example": "/account", "//other.example": "/account", `/\other.example`: "/account",
		"/\t/other.example": "/account", "/.//other.example": "/account", "/play\n": "/account",
	} {
		query := sitetest.With(nil, "next", next).Encode()
		if got := c.Get("/login?" + query).Header.Get("Location"); got != want {
			t.Errorf("next=%q leads to %q", next, got)
		}
	}
	if got := c.Post("/login", sitetest.Account("Ada", "next", "//other.example")).Header.Get("Location"); got != "/account" {
		t.Errorf("the form leads to %q", got)
	}
}

// Without its query, the console would be that of whichever server is up.
func TestALoginLeadsBackToThePageThatAskedForItWithItsQuery(t *testing.T) {
	s := sitetest.New(t)
	s.Owner()
	const page = "/admin/console?server=second"
	c := s.Client()
	form := c.Get(c.Get(page).Expect(http.StatusSeeOther).Header.Get("Location")).Expect(http.StatusOK)
	next := sitetest.HiddenFields(form.Text).Get("next")
	if got := c.Post("/login", sitetest.Account("Owner", "next", next)).Header.Get("Location"); got != page {
		t.Errorf("the form leads to %q", got)
	}
}

func TestTheOwnerLinkWorksOnceUnderARace(t *testing.T) {
	s := sitetest.New(t)
	replaced, secret := s.SetupToken(), s.SetupToken()
	for _, wrong := range []string{"", replaced, sitetest.Must(s.EnrolmentToken(t.Context()))} {
		s.Client().Get("/setup?token=" + wrong).Expect(http.StatusGone)
		s.Client().Post("/setup", sitetest.Account("Eve", "token", wrong)).Expect(http.StatusGone)
	}
	// A mistake in the form costs nothing.
	s.Client().Post("/setup", sitetest.Account("Ada", "token", secret, "password", "tiny")).Expect(http.StatusBadRequest, secret)

	got := race(4, func(i int) sitetest.Reply {
		return s.Client().Post("/setup", sitetest.Account("Owner "+strconv.Itoa(i), "token", secret))
	})
	var accounts, owners int
	err := s.DB().QueryRow(`SELECT COUNT(*), COUNT(*) FILTER (WHERE owner) FROM accounts`).Scan(&accounts, &owners)
	if err != nil || got[http.StatusSeeOther] != 1 || got[http.StatusGone] != 3 || accounts != 1 || owners != 1 {
		t.Errorf("statuses %v, %d accounts, %d owners, %v", got, accounts, owners, err)
	}
	if link, err := s.OwnerLink(t.Context()); link != "" || err != nil {
		t.Errorf("another link: %q, %v", link, err)
	}
}

func TestOnlyWrongGuessesAreThrottledEvenInParallel(t *testing.T) {
	s := sitetest.New(t, func(o *authsite.Options) { o.Limits.FailedLoginsPerMinute = 2 })
	c := s.Member("Ada")
	for range 3 {
		c.Post("/login", sitetest.Account("Ada")).Expect(http.StatusSeeOther)
	}
	got := race(6, func(i int) sitetest.Reply {
		return c.Post("/login", sitetest.Account("Ada", "password", "a wrong guess"), "X-Forwarded-For", "192.0.2."+strconv.Itoa(i))
	})
	if got[http.StatusUnauthorized] != 2 || got[http.StatusTooManyRequests] != 4 {
		t.Errorf("statuses: %v", got)
	}
	if r := c.Post("/login", sitetest.Account("Ada"), sitetest.AsJSON...); r.JSON("error") != "throttled" || r.Header.Get("Retry-After") == "" {
		t.Errorf("got %s, %v", r.Text, r.Header)
	}

	// The guesser has not locked the account's holder out.
	elsewhere, w := httptest.NewRequest(http.MethodPost, "/login", strings.NewReader(sitetest.Account("Ada").Encode())), httptest.NewRecorder()
	elsewhere.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	if s.ServeHTTP(w, elsewhere); w.Code != http.StatusSeeOther {
		t.Errorf("from another address: %d", w.Code)
	}
}

func TestRegistrationsAreLimitedUnlessTheAddressIsExempt(t *testing.T) {
	var exempt atomic.Bool
	s := sitetest.New(t, func(o *authsite.Options) {
		o.Limits.RegistrationsPerHour = 1
		o.Exempt = func(a netip.Addr) bool { return exempt.Load() && a.IsLoopback() }
	})
	s.Client().Post("/register", sitetest.Account("")).Expect(http.StatusBadRequest)
	s.Member("Ada")
	s.Client().Post("/register", sitetest.Account("Bo")).Expect(http.StatusTooManyRequests, "Try again in 60 minutes")
	exempt.Store(true)
	if got := race(12, func(i int) sitetest.Reply {
		return s.Client().Post("/register", sitetest.Account("bot-"+strconv.Itoa(i)))
	}); got[http.StatusSeeOther] != 12 {
		t.Errorf("statuses: %v", got)
	}
}
