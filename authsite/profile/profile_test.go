package profile_test

import (
	"encoding/json"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"dlmp/authsite"
	"dlmp/authsite/accounts"
	"dlmp/authsite/database/dbtest"
	"dlmp/authsite/settings"
	"dlmp/authsite/sitetest"
)

func TestEveryChangeNeedsALoginTheFormTokenAndARecentProof(t *testing.T) {
	dbtest.Once(t)
	s := newSite(t)
	c := s.Member("Ada")
	token := url.Values{"csrf": {c.FormToken()}}
	s.AgeProofs()
	for _, path := range []string{"password", "passkeys", "totp", "recovery-codes", "steam", "data", "export"} {
		path = "/account/" + path
		if got := c.Get(path).Expect(http.StatusSeeOther).Header.Get("Location"); got != "/account/confirm?next="+url.QueryEscape(path) {
			t.Errorf("%s leads to %s", path, got)
		}
	}
	for path, needsProof := range map[string]bool{
		"password": true, "password/remove": true, "passkeys/options": true, "passkeys/rename": true, "passkeys/remove": true,
		"totp": true, "totp/remove": true, "recovery-codes": true, "steam/remove": true, "data/delete": true,
		"passkeys": false, "devices/revoke": false, "devices/end-session": false, "devices/revoke-all": false,
		"confirm": false, "confirm/passkey": false, "confirm/passkey/options": false,
	} {
		path = "/account/" + path
		s.Client().Post(path, token, sitetest.AsJSON...).Expect(http.StatusUnauthorized, "not_logged_in")
		c.Post(path, nil, sitetest.AsJSON...).Expect(http.StatusForbidden, "cross_site")
		if needsProof {
			c.Post(path, token, sitetest.AsJSON...).Expect(http.StatusForbidden, "confirm_required")
			c.Post(path, token).Expect(http.StatusSeeOther)
		}
	}
	c.Post("/account/passkeys", token).Expect(http.StatusForbidden).Without("Your passkeys")

	for next, want := range map[string]string{
		"/admin/backup/site.tar.gz?a=b%20c": "/admin/backup/site.tar.gz?a=b%20c", "//other.example": "/account", `/\other.example`: "/account",
		"/.//other.example": "/account", "https://other.example": "/account", "/play\n": "/account",
	} {
		if got := c.Act("/account/confirm", "password", sitetest.Password, "next", next).Expect(http.StatusOK).JSON("next"); got != want {
			t.Errorf("%q leads to %q", next, got)
		}
	}
	c.Post("/account/password", sitetest.With(token, "password", "short")).Expect(http.StatusBadRequest, "<form", "Use at least 8 characters.")
}

func TestAChangeIsRefusedIfItsSessionEndsAfterTheRequestHasBeenAdmitted(t *testing.T) {
	dbtest.Once(t) // The trigger is SQLite's.
	s := newSite(t)
	first := s.Member("Ada")
	s.EnableTOTP("Ada")
	addPasskey(first, "Laptop")
	s.linkSteam("Ada")
	id := sitetest.HiddenFields(first.Get("/account/passkeys").Text).Get("id")
	exec := func(statement string, args ...any) {
		sitetest.Must(s.DB().ExecContext(t.Context(), statement, args...))
	}
	// A stale session is noted as seen just after it has been looked up.
	exec(`CREATE TRIGGER ending AFTER UPDATE ON sessions WHEN old.last_seen_at = 0 BEGIN DELETE FROM sessions WHERE id = old.id; END`)
	for _, path := range []string{
		"passkeys", "passkeys/remove", "recovery-codes", "totp/remove", "steam/remove", "password", "password/remove", "devices/revoke-all", "data/delete",
	} {
		c := s.arrive(s.account("Ada"))
		exec(`UPDATE sessions SET proved_at = $1`, time.Now().UnixMilli())
		answer := s.Authenticator().Create(c.Act("/account/passkeys/options", "label", "Key").Text)
		form := sitetest.With(nil, "csrf", c.FormToken(), "credential", answer, "label", "Key", "id", id, "name", "Ada", "password", "a better one")
		exec(`UPDATE sessions SET last_seen_at = 0`)
		c.Post("/account/"+path, form, sitetest.AsJSON...).Expect(http.StatusUnauthorized, "not_logged_in")
	}
}

func TestAnAddressSendsOnlySoManyFormsUnlessItIsExempt(t *testing.T) {
	dbtest.Once(t)
	var exempt atomic.Bool
	c := sitetest.New(t, func(o *authsite.Options) { o.Exempt = func(netip.Addr) bool { return exempt.Load() } }).Client()
	for _, path := range []string{"/reset", "/account/password"} {
		sent, wait := 0, ""
		for ; wait == "" && sent < 1000; sent++ {
			wait = c.Post(path, nil, sitetest.AsJSON...).Header.Get("Retry-After")
		}
		if wait == "" || (path == "/reset" && sent <= 120) {
			t.Errorf("after %d forms to %s the wait is %q", sent, path, wait)
		}
	}
	exempt.Store(true)
	for range 5 {
		c.Post("/reset", nil).Expect(http.StatusGone)
	}
}

func TestGuessesAtTheConfirmPageAreThrottledButNotAPasskey(t *testing.T) {
	s := newSite(t)
	c, other := s.Member("Ada"), s.Member("Bob")
	key, _ := addPasskey(c, "Laptop")
	foreign, _ := addPasskey(other, "Laptop")
	s.AgeProofs()
	for range 10 {
		c.Act("/account/confirm", "password", "a guess").Expect(http.StatusUnauthorized, "Wrong password.")
	}
	if c.Act("/account/confirm", "password", sitetest.Password).Expect(http.StatusTooManyRequests, "Try again in").Header.Get("Retry-After") == "" {
		t.Error("no time to retry")
	}
	options := c.Act("/account/confirm/passkey/options").Expect(http.StatusOK).Text
	c.Act("/account/confirm/passkey", "credential", foreign.Get(options)).Expect(http.StatusUnauthorized, "unknown_passkey")
	other.Act("/account/confirm/passkey", "credential", key.Get(options)).Expect(http.StatusUnauthorized, "passkey_expired")
	c.Get("/account/password").Expect(http.StatusSeeOther)
	c.Act("/account/confirm/passkey", "credential", key.Get(options)).Expect(http.StatusOK)
	c.Get("/account/password").Expect(http.StatusOK)
}

func TestDevicesAndSessionsEndOneByOneOrWithThePassword(t *testing.T) {
	s := newSite(t)
	c, stranger := s.Member("Ada"), s.Member("Bob")
	second := s.arrive(s.account("Ada"))
	secondID := sitetest.HiddenFields(c.Get("/account/devices").Expect(http.StatusOK, "No devices", "This browser").Text).Get("id")
	first, kept := s.play("Ada", 1), s.play("Ada", 2)
	c.Get("/account/devices").Expect(http.StatusOK, "Firefox on Windows", "Harbour &lt;Docks&gt;", "192.0.2.1", "Remembered", "Used last", first)

	stranger.Act("/account/devices/revoke", "id", kept)
	stranger.Act("/account/devices/end-session", "id", secondID)
	second.Get("/account").Expect(http.StatusOK)
	c.Act("/account/devices/revoke", "id", first).Expect(http.StatusOK)
	c.Act("/account/devices/end-session", "id", secondID).Expect(http.StatusOK)
	second.Get("/account").Expect(http.StatusSeeOther)
	if got := s.grants(); !slices.Equal(got, []string{kept}) {
		t.Errorf("the grants left are %v", got)
	}

	for _, path := range []string{"/account/devices/revoke-all", "/account/password"} {
		s.play("Ada", 1)
		third := s.arrive(s.account("Ada"))
		c.Get(c.Act(path, "password", "a better one").JSON("next")).Expect(http.StatusOK, "but this browser is logged out")
		third.Get("/account").Expect(http.StatusSeeOther)
		if got := s.grants(); len(got) > 0 {
			t.Errorf("after %s the grants left are %v", path, got)
		}
	}
	c.Act("/account/confirm", "password", sitetest.Password).Expect(http.StatusUnauthorized)
	c.Act("/account/confirm", "password", "a better one").Expect(http.StatusOK)
}

func TestStaffRegainTheirRightsWithASecondFactor(t *testing.T) {
	s := newSite(t)
	c := s.Owner()
	check(t, settings.StaffSecondFactor.Set(t.Context(), s.DB(), true))
	const notice = "Your staff rights are on hold."
	c.Get("/account").Expect(http.StatusOK, notice)

	secret := totpSecret.FindStringSubmatch(c.Get("/account/totp").Expect(http.StatusOK, "Harbour%20Town:Owner").Text)[1]
	old := codesIn(t, c.Act("/account/totp", "code", sitetest.TOTPCode(secret, time.Now())))
	c.Get("/account").Expect(http.StatusOK, "10 left").Without(notice)
	c.Get("/account/totp").Expect(http.StatusOK, "Turn off").Without(secret)
	codes := codesIn(t, c.Act("/account/recovery-codes"))

	s.AgeProofs()
	c.Act("/account/confirm", "password", sitetest.Password).Expect(http.StatusBadRequest, `"field":"code"`)
	c.Act("/account/confirm", "password", sitetest.Password, "code", old[0]).Expect(http.StatusUnauthorized, "wrong_code")
	c.Act("/account/confirm", "password", sitetest.Password, "code", codes[0]).Expect(http.StatusOK)
	c.Get("/account/recovery-codes").Expect(http.StatusOK, "9 of 10 left").Without(codes...)
	c.Act("/account/totp/remove").Expect(http.StatusOK)
	c.Act("/account/recovery-codes").Expect(http.StatusConflict)

	c.Act("/account/password/remove").Expect(http.StatusConflict, "last_way_in")
	addPasskey(c, "Laptop")
	c.Get("/account").Expect(http.StatusOK, notice)
	codesIn(t, c.Act("/account/password/remove"))
	c.Get("/account").Expect(http.StatusOK, "has no password").Without(notice)
}

func TestAGuestKeepsTheAccountByAddingAPasskey(t *testing.T) {
	s := newSite(t)
	guest := sitetest.Must(s.store.RegisterGuest(t.Context(), device(1), sitetest.Markup, time.Now()))
	grant := s.play(guest.Name, 1)
	c, fromGame := s.arrive(guest), s.arrive(guest)
	c.Get("/account").Expect(http.StatusOK, "guest account lives on one device")
	c.Get("/account/export").Expect(http.StatusOK, `"guest": true`)
	c.Get("/account/data").Expect(http.StatusOK, escaped)
	c.Get("/account/confirm").Expect(http.StatusOK, "has neither")

	c.Act("/account/passkeys/options", "label", " ").Expect(http.StatusBadRequest, `"field":"label"`)
	_, page := addPasskey(c, sitetest.Markup)
	codes := codesIn(t, page)
	c.Get("/account").Expect(http.StatusOK).Without("guest account")
	if !slices.Contains(s.grants(), grant) {
		t.Error("the first credential ended the game")
	}
	fromGame.Get("/account").Expect(http.StatusSeeOther)
	c.Get("/account/passkeys").Expect(http.StatusOK)
	s.AgeProofs()
	c.Act("/account/confirm", "code", codes[0]).Expect(http.StatusOK)

	id := sitetest.HiddenFields(c.Get("/account/passkeys").Expect(http.StatusOK, escaped, "Your only way in").Text).Get("id")
	c.Act("/account/passkeys/remove", "id", id).Expect(http.StatusConflict, "last_way_in")
	other := s.Member("Bob")
	other.Act("/account/passkeys/rename", "id", id, "label", "Mine").Expect(http.StatusUnauthorized)
	other.Act("/account/passkeys/remove", "id", id).Expect(http.StatusUnauthorized)
	c.Get(c.Act("/account/passkeys/rename", "id", id, "label", "Phone").JSON("next")).Expect(http.StatusOK, "Phone").Without(escaped)
	addPasskey(c, "Key")
	c.Get(c.Act("/account/passkeys/remove", "id", id).JSON("next")).Expect(http.StatusOK, "Key").Without("Phone")
}

func TestSteamIsUnlinkedOnlyWhenAnotherWayInRemains(t *testing.T) {
	s := newSite(t)
	c := s.arrive(sitetest.Must(s.store.RegisterIdentity(t.Context(), accounts.Identity{Provider: accounts.Steam, Subject: steamID}, "Ada", time.Now())))
	c.Get("/account/steam").Expect(http.StatusOK, steamID, "only way to log in")
	c.Act("/account/steam/remove").Expect(http.StatusConflict, "last_way_in")
	fromGame := s.arrive(s.account("Ada"))
	c.Act("/account/password", "password", sitetest.Password).Expect(http.StatusOK)
	fromGame.Get("/account").Expect(http.StatusSeeOther)
	c.Get("/account").Expect(http.StatusOK, steamID)
	c.Get(c.Act("/account/steam/remove").JSON("next")).Expect(http.StatusOK, "Steam no longer").Without(steamID)
}

func TestABareIPExplainsWhyPasskeysAreOff(t *testing.T) {
	dbtest.Once(t)
	c := sitetest.New(t).Member("Ada")
	const why = "bare IP (127.0.0.1)"
	c.Get("/account").Expect(http.StatusOK, why)
	c.Get("/account/passkeys").Expect(http.StatusOK, why).Without("Add passkey")
	c.Act("/account/passkeys/options", "label", "Laptop").Expect(http.StatusConflict, "passkeys_off", why)
}

func TestAnAccountIsExportedWithoutSecretsAndDeleted(t *testing.T) {
	s := newSite(t)
	s.Owner().Act("/account/data/delete", "name", "Owner").Expect(http.StatusConflict, "last_owner")
	c := s.Member("Ada")
	secret, codes := s.EnableTOTP("Ada")
	addPasskey(c, "Laptop")
	s.linkSteam("Ada")
	grant, id := s.play("Ada", 1), s.AccountID("Ada")

	file := c.Get("/account/export").Expect(http.StatusOK, id, "Laptop", steamID, "192.0.2.1", "127.0.0.1", `"has_totp": true`).
		Without(secret, codes[0], grant, "argon2", "Owner")
	if !json.Valid([]byte(file.Text)) || !strings.HasPrefix(file.Header.Get("Content-Disposition"), "attachment") {
		t.Errorf("the export is no JSON download: %v", file.Header)
	}

	c.Act("/account/data/delete", "name", "Eve").Expect(http.StatusBadRequest, `"field":"name"`)
	c.Get(c.Act("/account/data/delete", "name", " ADA ").JSON("next")).Expect(http.StatusOK, "Your account is gone")
	if s.Member("Ada"); len(s.grants()) > 0 || s.AccountID("Ada") == id {
		t.Error("something of the account is left")
	}
}

func TestAResetLinkTakesTheAccountBackOnce(t *testing.T) {
	s := newSite(t)
	thief := s.Member(sitetest.Markup)
	s.EnableTOTP(sitetest.Markup)
	addPasskey(thief, "Laptop")
	s.linkSteam(sitetest.Markup)
	s.play(sitetest.Markup, 1)
	replaced, secret := s.resetLink(sitetest.Markup), s.resetLink(sitetest.Markup)

	c := s.Client()
	c.Get(accounts.ResetPath(replaced)).Expect(http.StatusGone, "Ask an admin")
	form := sitetest.HiddenFields(c.Get(accounts.ResetPath(secret)).Expect(http.StatusOK, escaped).Text)
	c.Post("/reset", sitetest.With(form, "password", "short")).Expect(http.StatusBadRequest, "at least 8", secret)
	thief.Get("/account").Expect(http.StatusOK)

	form.Set("password", "a better one")
	c.Get(c.Post("/reset", form).Expect(http.StatusSeeOther).Header.Get("Location")).Expect(http.StatusOK, "new password is set")
	thief.Get("/account").Expect(http.StatusSeeOther)
	thief.Post("/reset", form).Expect(http.StatusGone)
	c.Get("/account/export").Expect(http.StatusOK, `"has_totp": false`, `"passkeys": []`, `"recovery_codes_left": 0`).Without(steamID)
	c.Act("/account/confirm", "password", "a better one").Expect(http.StatusOK)
	if len(s.grants()) > 0 || strings.Contains(s.Log.String(), secret) {
		t.Error("a grant is left, or the secret is in the log")
	}
}
