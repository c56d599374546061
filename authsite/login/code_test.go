package login_test

import (
	"errors"
	"net/http"
	"strconv"
	"strings"
	"testing"
	"time"

	"dlmp/authsite"
	"dlmp/authsite/login/shortcode"
	"dlmp/authsite/sitetest"
)

func TestACodeIsConfirmedAtAnotherProcessAndCollectedOnceByItsOwnSession(t *testing.T) {
	s := sitetest.New(t)
	s.Member("Ada")
	g := s.Game()
	d, phone := newDevice(s, g), s.Twin().Client()
	issued := d.client.Post("/login/game/code", sitetest.With(d.Request, "remember", "1"),
		"Accept", "application/json", "User-Agent", "Mozilla/5.0 (X11; Linux x86_64; rv:140.0) Gecko/20100101 Firefox/140.0")
	code, link := issued.JSON("code"), pathOf(issued.JSON("link"))
	d.post("/code/poll").Expect(http.StatusAccepted)

	login := phone.Get(link).Expect(http.StatusSeeOther).Header.Get("Location")
	back := phone.Post("/login", sitetest.With(sitetest.HiddenFields(phone.Get(login).Text), "name", "Ada", "password", sitetest.Password))
	phone.Get(back.Header.Get("Location")).Expect(http.StatusOK, code, "Harbour Town", "Firefox on Linux", "127.0.0.1", "If someone sent you", "remember")
	phone.Get("/code?code=+"+strings.ToLower(strings.Replace(code, "-", "+", 1))).Expect(http.StatusOK, code)
	phone.Get("/code?code=12").Expect(http.StatusBadRequest, "eight letters", `value="12"`)
	phone.Post("/code", sitetest.With(nil, "code", code, "answer", "confirm")).Expect(http.StatusForbidden)
	d.post("/code/poll").Expect(http.StatusAccepted)

	if got := race(3, func(int) sitetest.Reply {
		return phone.Act("/code", "code", code, "answer", "confirm", "remember", "1")
	}); got[http.StatusOK] != 1 {
		t.Errorf("confirmations: %v", got)
	}
	for _, other := range []device{d.again(), newDevice(s, g)} {
		other.post("/code/poll", "code", code).Expect(http.StatusGone, refusal("code_expired"))
	}
	if got := race(4, func(int) sitetest.Reply { return d.post("/code/poll") }); got[http.StatusOK] != 1 || got[http.StatusGone] != 3 {
		t.Errorf("polls: %v", got)
	}
	d.playsAs("Ada", d.post("/resume"))
}

func TestACodeEndsByDenialReplacementExpiryOrALogout(t *testing.T) {
	s := sitetest.New(t)
	phone, d := s.Member("Ada"), newDevice(s, s.Game())
	confirm := func(code string, more ...string) sitetest.Reply {
		return phone.Act("/code", append([]string{"code", code, "answer", "confirm"}, more...)...)
	}

	// Either end alone cannot have the device remembered.
	for asks, agrees := range map[string]string{"1": "", "": "1"} {
		confirm(d.post("/code", "remember", asks).JSON("code"), "remember", agrees).Expect(http.StatusOK)
		d.playsAs("Ada", d.post("/code/poll"))
		d.post("/resume").Expect(http.StatusUnauthorized)
	}

	replaced, denied := d.post("/code").JSON("code"), d.post("/code").JSON("code")
	confirm(replaced).Expect(http.StatusNotFound)
	phone.Act("/code", "code", denied, "answer", "deny").Expect(http.StatusOK, "Denied")
	confirm(denied).Expect(http.StatusNotFound)
	d.inFrame("/code/poll").Expect(http.StatusForbidden, "was denied", `name="password"`)

	expired := d.post("/code").JSON("code")
	exec(s, `UPDATE login_codes SET expires_at = $1`, time.Now().UnixMilli())
	confirm(expired).Expect(http.StatusNotFound)
	d.post("/code/poll").Expect(http.StatusGone)

	for _, logout := range []string{"/account/devices/revoke-all", "/logout"} {
		confirm(d.post("/code").JSON("code")).Expect(http.StatusOK)
		phone.Act(logout)
		d.post("/code/poll").Expect(http.StatusGone)
	}
}

func TestCodesAreBoundedForEachAddressAndInAll(t *testing.T) {
	s := sitetest.New(t, func(o *authsite.Options) { o.Limits.FailedLoginsPerMinute = 1 })
	g := s.Game()
	exec(s, `WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < `+strconv.Itoa(shortcode.Capacity)+`)
		INSERT INTO login_codes (code_hash, server_id, device, nonce, browser, address, remember, state, expires_at)
		SELECT `+bytesOf(s, "i")+`, $1, `+bytesOf(s, "i")+`, '', '', '', FALSE, 'waiting', $2 FROM n`, g.ID, time.Now().Add(shortcode.Lifetime).UnixMilli())
	if r := newDevice(s, g).post("/code").Expect(http.StatusServiceUnavailable, refusal("busy")); r.Header.Get("Retry-After") == "" {
		t.Error("no time to retry")
	}
	asker, later := shortcode.Asker{ServerID: g.ID, Device: []byte("a device")}, time.Now().Add(shortcode.Lifetime)
	if _, err := shortcode.Issue(t.Context(), s.DB(), asker, "", "", false, later); errors.Is(err, shortcode.ErrFull) || count(s, "login_codes") != 1 {
		t.Errorf("once they have expired: %v, %d rows", err, count(s, "login_codes"))
	}
	if got := race(4, func(int) sitetest.Reply { return newDevice(s, g).post("/code") }); got[http.StatusOK] != 2 || got[http.StatusTooManyRequests] != 2 {
		t.Errorf("statuses: %v", got)
	}
}

func bytesOf(s *sitetest.Site, number string) string {
	if s.DB().Shared() {
		return "int4send(" + number + ")"
	}
	return "CAST(" + number + " AS BLOB)"
}
