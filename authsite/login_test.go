package authsite_test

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
)

// race runs count requests at once and returns how many got each status.
func race(count int, request func(i int) reply) map[int]int {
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
	s := newSite(t)
	c := s.client()
	cookie := c.post("/register", account(markup)).expect(http.StatusSeeOther).Cookies()[0]
	if !strings.HasPrefix(cookie.Name, "__Host-") || !cookie.Secure || !cookie.HttpOnly || cookie.SameSite != http.SameSiteLaxMode {
		t.Errorf("cookie: %v", cookie)
	}
	page := c.get("/account").expect(http.StatusOK, html.EscapeString(markup))
	c.get("/").expect(http.StatusOK, html.EscapeString(markup))

	c.get("/logout").expect(http.StatusOK)
	c.post("/logout", nil).expect(http.StatusForbidden)
	c.get("/account").expect(http.StatusOK)
	c.post("/logout", hiddenFields(page.body)).expect(http.StatusSeeOther)
	s.client().get("/account", "Cookie", cookie.Name+"="+cookie.Value).expect(http.StatusSeeOther)

	c.post("/login", account(strings.ToUpper(markup))).expect(http.StatusSeeOther)
	c.get("/account").expect(http.StatusOK, html.EscapeString(markup))
}

func TestAccountsSurviveARestartAndNoSecretIsStoredOrLogged(t *testing.T) {
	s := newSite(t)
	setup, enrolment := s.setupToken(), must(s.EnrolmentToken(t.Context()))
	s.client().get("/setup?token=" + setup).expect(http.StatusOK)
	cookie := s.client().post("/register", account("Ada")).Cookies()[0]
	s.Close()
	kept := append(must(os.ReadFile(s.options.Database)), s.log.String()...)
	for _, secret := range []string{password, cookie.Value, setup, enrolment} {
		if bytes.Contains(kept, []byte(secret)) {
			t.Errorf("%q is in the database or the log", secret)
		}
	}

	again := newSite(t, func(o *authsite.Options) { o.Database = s.options.Database })
	again.client().get("/account", "Cookie", cookie.Name+"="+cookie.Value).expect(http.StatusOK, "Ada")
	again.client().post("/login", account("Ada")).expect(http.StatusSeeOther)
}

func TestARefusedFormShowsTheErrorAtItsFieldAndKeepsTheName(t *testing.T) {
	s := newSite(t)
	s.member("Zoë")
	for _, c := range []struct {
		path, name, password string
		status               int
		field                string
	}{
		{"/register", "ＺＯＥ\u0308", password, http.StatusConflict, "name"},
		{"/register", "a\u202eb", password, http.StatusBadRequest, "name"},
		{"/register", `">` + markup, "tiny", http.StatusBadRequest, "password"},
		{"/register", "Bo", strings.Repeat("z", 257), http.StatusBadRequest, "password"},
		{"/login", "Zoë", "not the password", http.StatusUnauthorized, "password"},
		{"/login", "Nobody", password, http.StatusUnauthorized, "password"},
	} {
		r := s.client().post(c.path, account(c.name, "password", c.password))
		r.expect(c.status, `class="error" id="field-`+c.field+`-note"`, `value="`+html.EscapeString(c.name)+`"`)
		if strings.Contains(r.body, c.password) || len(r.Cookies()) > 0 {
			t.Errorf("%+v: the answer holds the password or a cookie", c)
		}
	}
}

func TestAPasswordWorksInAnyUnicodeFormButOnlyInItsOwnCase(t *testing.T) {
	c := newSite(t).client()
	c.post("/register", account("李明", "password", "Ｃafe\u0301 密码 ❤️ पासवर्ड")).expect(http.StatusSeeOther)
	c.post("/login", account("李明", "password", "Café 密码 ❤️ पासवर्ड")).expect(http.StatusSeeOther)
	c.post("/login", account("李明", "password", "café 密码 ❤️ पासवर्ड")).expect(http.StatusUnauthorized)
}

func TestOneNameGoesToOneOfThoseWhoRaceForIt(t *testing.T) {
	s := newSite(t)
	names := []string{"Straße", "STRASSE", "strasse", "Ｓtraße"}
	got := race(len(names), func(i int) reply { return s.client().post("/register", account(names[i])) })
	if got[http.StatusSeeOther] != 1 || got[http.StatusConflict] != len(names)-1 {
		t.Errorf("statuses: %v", got)
	}
}

func TestALoginLeadsOnlyToAPageOfTheSite(t *testing.T) {
	c := newSite(t).member("Ada")
	for next, want := range map[string]string{
		"/play": "/play", "https://other.example": "/account", "//other.example": "/account", `/\other.example`: "/account",
		"/\t/other.example": "/account", "/.//other.example": "/account", "/play\n": "/account",
	} {
		query := with(nil, "next", next).Encode()
		if got := c.get("/login?" + query).Header.Get("Location"); got != want {
			t.Errorf("next=%q leads to %q", next, got)
		}
	}
	if got := c.post("/login", account("Ada", "next", "//other.example")).Header.Get("Location"); got != "/account" {
		t.Errorf("the form leads to %q", got)
	}
}

func TestTheOwnerLinkWorksOnceUnderARace(t *testing.T) {
	s := newSite(t)
	replaced, secret := s.setupToken(), s.setupToken()
	for _, wrong := range []string{"", replaced, must(s.EnrolmentToken(t.Context()))} {
		s.client().get("/setup?token=" + wrong).expect(http.StatusGone)
		s.client().post("/setup", account("Eve", "token", wrong)).expect(http.StatusGone)
	}
	// A mistake in the form costs nothing.
	s.client().post("/setup", account("Ada", "token", secret, "password", "tiny")).expect(http.StatusBadRequest, secret)

	got := race(4, func(i int) reply {
		return s.client().post("/setup", account("Owner "+strconv.Itoa(i), "token", secret))
	})
	var accounts, owners int
	err := s.db().QueryRow(`SELECT COUNT(*), SUM(owner) FROM accounts`).Scan(&accounts, &owners)
	if err != nil || got[http.StatusSeeOther] != 1 || got[http.StatusGone] != 3 || accounts != 1 || owners != 1 {
		t.Errorf("statuses %v, %d accounts, %d owners, %v", got, accounts, owners, err)
	}
	if link, err := s.OwnerLink(t.Context()); link != "" || err != nil {
		t.Errorf("another link: %q, %v", link, err)
	}
}

func TestOnlyWrongGuessesAreThrottledEvenInParallel(t *testing.T) {
	s := newSite(t, func(o *authsite.Options) { o.Limits.FailedLoginsPerMinute = 2 })
	c := s.member("Ada")
	for range 3 {
		c.post("/login", account("Ada")).expect(http.StatusSeeOther)
	}
	got := race(6, func(i int) reply {
		return c.post("/login", account("Ada", "password", "a wrong guess"), "X-Forwarded-For", "192.0.2."+strconv.Itoa(i))
	})
	if got[http.StatusUnauthorized] != 2 || got[http.StatusTooManyRequests] != 4 {
		t.Errorf("statuses: %v", got)
	}
	if r := c.post("/login", account("Ada"), asJSON...); r.json("error") != "throttled" || r.Header.Get("Retry-After") == "" {
		t.Errorf("got %s, %v", r.body, r.Header)
	}

	// The guesser has not locked the account's holder out.
	elsewhere, w := httptest.NewRequest(http.MethodPost, "/login", strings.NewReader(account("Ada").Encode())), httptest.NewRecorder()
	elsewhere.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	if s.ServeHTTP(w, elsewhere); w.Code != http.StatusSeeOther {
		t.Errorf("from another address: %d", w.Code)
	}
}

func TestRegistrationsAreLimitedUnlessTheAddressIsExempt(t *testing.T) {
	var exempt atomic.Bool
	s := newSite(t, func(o *authsite.Options) {
		o.Limits.RegistrationsPerHour = 1
		o.Exempt = func(a netip.Addr) bool { return exempt.Load() && a.IsLoopback() }
	})
	s.client().post("/register", account("")).expect(http.StatusBadRequest)
	s.member("Ada")
	s.client().post("/register", account("Bo")).expect(http.StatusTooManyRequests, "Try again in 60 minutes")
	exempt.Store(true)
	if got := race(12, func(i int) reply { return s.client().post("/register", account("bot-"+strconv.Itoa(i))) }); got[http.StatusSeeOther] != 12 {
		t.Errorf("statuses: %v", got)
	}
}
