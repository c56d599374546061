package login_test

import (
	"encoding/json"
	"net/http"
	"testing"
	"time"

	"dlmp/authsite"
	"dlmp/authsite/sitetest"
)

func TestTheSecondStepBelongsToOneSessionOutlastsAWrongCodeAndWorksOnce(t *testing.T) {
	s := sitetest.New(t)
	s.Member("Ada")
	secret, codes := s.EnableTOTP("Ada")
	g := s.Game()
	d := newDevice(s, g)
	pending := d.withPassword("Ada", "remember", "1").Expect(http.StatusUnauthorized, refusal("second_factor_required")).Without(`"token"`).JSON("pending")
	d.post("/resume").Expect(http.StatusUnauthorized, refusal("not_remembered"))

	for _, other := range []device{d.again(), newDevice(s, g)} {
		other.post("/second-factor", "pending", pending, "code", codes[0]).Expect(http.StatusUnauthorized, refusal("login_expired"))
	}
	s.Client().Post("/login/second-factor", sitetest.With(nil, "pending", pending, "code", codes[0])).Expect(http.StatusUnauthorized, `name="password"`)
	d.post("/continue", "pending", pending).Expect(http.StatusUnauthorized, refusal("login_expired"))

	d.inFrame("/second-factor", "pending", pending, "code", "wrong").Expect(http.StatusUnauthorized, pending, "That code is wrong").Without(`name="password"`)
	if got := race(3, func(i int) sitetest.Reply { return d.post("/second-factor", "pending", pending, "code", codes[i]) }); got[http.StatusOK] != 1 {
		t.Errorf("statuses: %v", got)
	}
	d.playsAs("Ada", d.post("/resume"))

	c := s.Client()
	form := sitetest.HiddenFields(c.Post("/login", sitetest.Account("Ada", "next", "/play")).Expect(http.StatusOK, "Enter your code").Text)
	c.Get("/account").Expect(http.StatusSeeOther)
	r := c.Post("/login/second-factor", sitetest.With(form, "code", sitetest.TOTPCode(secret, time.Now()))).Expect(http.StatusSeeOther)
	if r.Header.Get("Location") != "/play" {
		t.Errorf("the login leads to %s", r.Header.Get("Location"))
	}
	c.Get("/account").Expect(http.StatusOK, "Ada")

	pending = d.withPassword("Ada").JSON("pending")
	exec(s, `UPDATE pending_logins SET expires_at = $1`, time.Now().UnixMilli())
	d.post("/second-factor", "pending", pending, "code", codes[5]).Expect(http.StatusUnauthorized, refusal("login_expired"))
}

func TestAPasskeyRegistersInTheGameAndTheTokenWaitsForTheSavedCodes(t *testing.T) {
	s := sitetest.New(t, sitetest.OnLocalhost)
	g, key := s.Game(), s.Authenticator()
	d, framed := newDevice(s, g), []string{"origin", sitetest.GameOrigin}
	key.TopOrigin = sitetest.GameOrigin

	d.inFrame("/register/passkey/options", "name", "").Expect(http.StatusBadRequest, "field-name-note")
	options := d.inFrame("/register/passkey/options", "name", "Ada").Expect(http.StatusOK).Text
	r := d.post("/register/passkey", append(framed, "credential", key.Create(options))...).Expect(http.StatusOK).Without(`"token"`)
	var saved struct {
		Codes []string `json:"recovery_codes"`
	}
	if err := json.Unmarshal([]byte(r.Text), &saved); err != nil || len(saved.Codes) == 0 {
		t.Fatalf("%v in %s", err, r.Text)
	}
	d.playsAs("Ada", d.post("/continue", "pending", r.JSON("pending")))
	d.post("/continue", "pending", r.JSON("pending")).Expect(http.StatusUnauthorized, refusal("login_expired"))

	answer := func() []string { return append(framed, "credential", key.Get(d.inFrame("/passkey/options").Text)) }
	newDevice(s, g).post("/passkey", answer()...).Expect(http.StatusUnauthorized, refusal("passkey_expired"))
	d.playsAs("Ada", d.post("/passkey", answer()...))
	key.TopOrigin = "https://other.example"
	d.post("/passkey", answer()...).Expect(http.StatusUnauthorized, refusal("passkey_rejected"))

	c := s.Client()
	logIn := func() sitetest.Reply {
		return c.Post("/login/passkey", sitetest.With(nil, "credential", key.Get(c.Post("/login/passkey/options", nil).Text)))
	}
	logIn().Expect(http.StatusUnauthorized) // The site's own form is never in a frame.
	key.TopOrigin = ""
	logIn().Expect(http.StatusSeeOther)

	d.playsAs("Ada", d.post("/recover", "name", "ada", "code", saved.Codes[0]))
	s.Client().Post("/login/recover", sitetest.With(nil, "name", "Ada", "code", saved.Codes[0])).Expect(http.StatusUnauthorized, "field-code-note", `value="Ada"`)
	s.Client().Post("/login/recover", sitetest.With(nil, "name", "Ada", "code", saved.Codes[1])).Expect(http.StatusSeeOther)

	// A login that waits for the saved codes ends when the account logs the others out.
	options = d.post("/register/passkey/options", "name", "Bob").Text
	pending := d.post("/register/passkey", "credential", key.Create(options)).Expect(http.StatusOK).JSON("pending")
	logIn().Expect(http.StatusSeeOther)
	c.Act("/account/devices/revoke-all").Expect(http.StatusOK)
	d.post("/continue", "pending", pending).Expect(http.StatusUnauthorized, refusal("login_expired"))
}

func TestABareIPSaysWhyPasskeysAreOffAndOffersTheCode(t *testing.T) {
	s := sitetest.New(t)
	d := newDevice(s, s.Game())
	d.inFrame("/start").Expect(http.StatusOK, "bare IP", "/login/game/code").Without("data-passkey=", "data-no-passkeys hidden")
	s.Client().Get("/register").Expect(http.StatusOK, "bare IP").Without("data-passkey=")
	d.post("/passkey/options").Expect(http.StatusConflict, refusal("passkeys_off"))
}

func TestEveryKindOfWrongGuessDrawsOnOneAllowance(t *testing.T) {
	s := sitetest.New(t, sitetest.OnLocalhost, func(o *authsite.Options) { o.Limits.FailedLoginsPerMinute = 4 })
	c := s.Member("Ada")
	s.EnableTOTP("Ada")
	d := newDevice(s, s.Game())
	d.post("/second-factor", "pending", d.withPassword("Ada").JSON("pending"), "code", "wrong").Expect(http.StatusUnauthorized)
	d.post("/recover", "name", "Ada", "code", "wrong").Expect(http.StatusUnauthorized)
	d.post("/passkey", "credential", "{}").Expect(http.StatusUnauthorized)
	c.Get("/code/BBBB-BBBB").Expect(http.StatusNotFound)
	for _, r := range []sitetest.Reply{d.withPassword("Ada"), c.Get("/code/BBBB-BBBB"), c.Act("/code", "code", "BBBB-BBBB")} {
		if r.Expect(http.StatusTooManyRequests).Header.Get("Retry-After") == "" {
			t.Error("no time to retry")
		}
	}
}
