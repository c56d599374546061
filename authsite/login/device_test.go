package login_test

import (
	"encoding/json"
	"net/http"
	"net/netip"
	"slices"
	"strings"
	"testing"
	"time"

	"dlmp/authsite"
	"dlmp/authsite/accounts"
	"dlmp/authsite/database"
	"dlmp/authsite/settings"
	"dlmp/authsite/sitetest"
	"dlmp/authsite/steam/steamtest"
)

func turn(s *sitetest.Site, which settings.Switch, on bool) {
	if err := which.Set(s.T.Context(), s.DB(), on); err != nil {
		s.T.Fatal(err)
	}
}

func TestARememberedDeviceLogsInByItsKeyUntilItIsForgottenOrRevoked(t *testing.T) {
	s := sitetest.New(t)
	s.Member(sitetest.Markup)
	s.Member("Bo")
	g := s.Game()
	d := newDevice(s, g)
	d.admitted(d.withPassword(sitetest.Markup))
	d.post("/resume").Expect(http.StatusUnauthorized, refusal("not_remembered"))
	first := d.admitted(d.withPassword(sitetest.Markup, "remember", "1"))

	d = d.again()
	d.inFrame("/start").Expect(http.StatusOK, "Welcome back", "alert(1)").Without("data-token", "Manage")
	d.inFrame("/start", "resume", "1").Expect(http.StatusOK, "data-token")
	if got := d.admitted(d.post("/resume")); got.Account != first.Account || got.Grant != first.Grant {
		t.Errorf("got %+v after %+v", got, first)
	}
	d.post("/manage").Expect(http.StatusForbidden, refusal("has_credential"))
	newDevice(s, g).post("/resume").Expect(http.StatusUnauthorized)

	// Nothing in a URL logs in, or even names the account.
	query := "?" + sitetest.With(d.Request, "origin", sitetest.GameOrigin, "resume", "1").Encode()
	d.client.Get("/login/game"+query).Expect(http.StatusOK).Without("alert(1)", "data-token", d.Request.Get("signature"))
	d.client.Get("/login/game/resume" + query).Expect(http.StatusMethodNotAllowed)
	for _, step := range []string{"/start", "/resume", "/forget", "/manage", "/guest", "/code", "/code/poll"} {
		d.client.Post("/login/game"+step+query, sitetest.With(d.Request, "signature", ""), sitetest.AsJSON...).Expect(http.StatusForbidden, refusal("bad_signature"))
	}

	d.admitted(d.withPassword("Bo", "remember", "1"))
	d.playsAs("Bo", d.post("/resume"))
	d.post("/forget").Expect(http.StatusOK)
	d.inFrame("/start", "resume", "1").Expect(http.StatusOK, `name="password"`)

	bo := d.admitted(d.withPassword("Bo", "remember", "1"))
	if err := accounts.NewStore(s.DB()).RevokeDevice(t.Context(), bo.Account, bo.Grant, time.Now()); err != nil {
		t.Fatal(err)
	}
	d.post("/resume").Expect(http.StatusUnauthorized, refusal("not_remembered"))
}

func TestGuestsPlayWhileTheyAreAllowedAndCountAsRegistrations(t *testing.T) {
	s := sitetest.New(t, func(o *authsite.Options) { o.Limits.RegistrationsPerHour = 1 })
	g := s.Game()
	d := newDevice(s, g)
	d.inFrame("/start").Without("/guest")
	d.post("/guest").Expect(http.StatusForbidden, refusal("guests_off"))

	turn(s, settings.Guests, true)
	d.inFrame("/start").Expect(http.StatusOK, "/guest")
	d.inFrame("/guest/offer", "name", "Autofilled").Expect(http.StatusOK, "optional").Without("Autofilled")
	guest := d.admitted(d.post("/guest"))
	if again := d.admitted(d.post("/guest", "name", "Other")); !guest.Guest || again.Account != guest.Account || !strings.HasPrefix(again.Name, "Guest") {
		t.Errorf("got %+v, then %+v", guest, again)
	}
	newDevice(s, g).post("/guest").Expect(http.StatusTooManyRequests)

	turn(s, settings.Guests, false)
	d.post("/resume").Expect(http.StatusForbidden, refusal("guests_off"))
	d.inFrame("/start", "resume", "1").Expect(http.StatusForbidden, "does not take guests", "Manage this account")
}

func TestTheLinkToAGuestsAccountWorksOnceAndOnlyWhileItIsTheOnlyWayIn(t *testing.T) {
	s := sitetest.New(t)
	turn(s, settings.Guests, true)
	d := newDevice(s, s.Game())
	d.post("/manage").Expect(http.StatusUnauthorized, refusal("not_remembered"))
	guest := d.admitted(d.post("/guest", "name", "Gus"))
	newLink := func() string { return pathOf(d.post("/manage").Expect(http.StatusOK).JSON("url")) }
	replaced, link := newLink(), newLink()
	s.Client().Get(replaced).Expect(http.StatusGone)

	browsers := []sitetest.Client{s.Client(), s.Client(), s.Client()}
	form := sitetest.HiddenFields(browsers[0].Get(link).Expect(http.StatusOK, "Gus").Text)
	race(len(browsers), func(i int) sitetest.Reply { return browsers[i].Post("/login/manage", form) })
	if got := race(len(browsers), func(i int) sitetest.Reply { return browsers[i].Get("/account") }); got[http.StatusOK] != 1 {
		t.Errorf("the account page answers %v", got)
	}

	link = newLink()
	exec(s, `INSERT INTO account_roles (account_id, role_id) VALUES ($1, 'moderator')`, guest.Account)
	s.Client().Get(link).Expect(http.StatusForbidden, "Staff")
	d.post("/manage").Expect(http.StatusForbidden, refusal("has_authority"))
}

func TestABanAlsoStopsAPasskeyARecoveryCodeSteamAndTheSecondStep(t *testing.T) {
	valve := steamtest.New(t)
	s := sitetest.New(t, sitetest.OnLocalhost, func(o *authsite.Options) { o.Steam = valve.Options })
	d, key := newDevice(s, s.Game()), s.Authenticator()
	s.Member("Ada")
	_, adasCodes := s.EnableTOTP("Ada")
	d.playsAs("Bo", d.post("/steam", "ticket", valve.Ticket(boOnSteam), "name", "Bo"))
	var cy struct {
		Codes   []string `json:"recovery_codes"`
		Pending string
	}
	created := d.post("/register/passkey", "credential", key.Create(d.post("/register/passkey/options", "name", "Cy").Text))
	sitetest.Must(0, json.Unmarshal([]byte(created.Expect(http.StatusOK).Text), &cy))

	ban(s, nil, time.Time{})
	for _, r := range []sitetest.Reply{
		d.post("/second-factor", "pending", d.withPassword("Ada").JSON("pending"), "code", adasCodes[0]),
		d.post("/steam", "ticket", valve.Ticket(boOnSteam)),
		d.post("/continue", "pending", cy.Pending),
		d.post("/passkey", "credential", key.Get(d.post("/passkey/options").Text)),
		d.post("/recover", "name", "Cy", "code", cy.Codes[0]),
	} {
		r.Expect(http.StatusForbidden, refusal("banned")).Without(`"token"`)
	}
}

func TestEveryWayInPassesTheGate(t *testing.T) {
	s := sitetest.New(t)
	turn(s, settings.Guests, true)
	c, g := s.Staff("Ada", "players.kick"), s.Game()
	d, id, until := newDevice(s, g), s.AccountID("Ada"), time.Date(2099, 1, 2, 3, 4, 0, 0, time.UTC)
	if got := d.admitted(d.withPassword("Ada", "remember", "1")); !slices.Equal(got.Permissions, []string{"players.kick"}) || got.Mute != nil {
		t.Errorf("got %+v", got)
	}
	turn(s, settings.StaffSecondFactor, true)
	mute(s, id, "spam")
	if got := d.admitted(d.post("/resume")); got.Permissions != nil || got.Mute == nil || got.Mute.Reason != "spam" ||
		got.Withheld == nil || !slices.Equal(got.Withheld.Permissions, []string{"players.kick"}) {
		t.Errorf("withheld and muted: %+v", got)
	}

	turn(s, settings.AllowList, true)
	newDevice(s, g).post("/guest").Expect(http.StatusForbidden, refusal("not_allowed"))
	turn(s, settings.AllowList, false)

	ban(s, id, until)
	c.Act("/code", "answer", "confirm", "code", d.post("/code").JSON("code")).Expect(http.StatusOK)
	for _, r := range []sitetest.Reply{d.withPassword("Ada"), d.post("/resume"), d.post("/code/poll")} {
		if r.Expect(http.StatusForbidden, refusal("banned")); r.JSON("reason") != sitetest.Markup || r.JSON("until") != until.Format(time.RFC3339) {
			t.Errorf("got %s", r.Text)
		}
	}
	d.inFrame("/resume").Expect(http.StatusForbidden, "alert(1)", "2099", "Use another account")

	ban(s, nil, time.Time{})
	before := count(s, "accounts")
	newDevice(s, g).post("/guest").Expect(http.StatusForbidden, refusal("banned")).Without(`"until"`)
	newDevice(s, g).post("/register", "name", "Bo", "password", sitetest.Password).Expect(http.StatusForbidden, refusal("banned"))
	if count(s, "accounts") != before {
		t.Error("a banned address made an account")
	}
	c = s.Client()
	c.Post("/login", sitetest.Account("Ada")).Expect(http.StatusSeeOther)
	c.Get("/account").Expect(http.StatusOK)
}

func mute(s *sitetest.Site, accountID, reason string) {
	exec(s, `INSERT INTO player_entries (account_id, kind, text, actor_id, actor_name, created_at) VALUES ($1, 'mute', $2, '', '', 1)`, accountID, reason)
}

// ban bans an account, or with nil the test's own address.
func ban(s *sitetest.Site, accountID any, until time.Time) {
	var address any
	addresses := ""
	if accountID == nil {
		key := netip.MustParseAddr("127.0.0.1").As16()
		address, addresses = key[:], "127.0.0.1/32"
	}
	exec(s, `INSERT INTO bans (id, account_id, account_name, address_range, range_first, range_last, reason, actor_name, created_at, ends_at, words)
		VALUES ($1, $2, '', $3, $4, $4, $5, '', 1, $6, '')`, accounts.NewID(), accountID, addresses, address, sitetest.Markup, database.Millis(until))
}
