package login_test

import (
	"net/http"
	"strings"
	"testing"

	"dlmp/authsite"
	"dlmp/authsite/sitetest"
	"dlmp/authsite/steam"
	"dlmp/authsite/steam/steamtest"
)

const adaOnSteam, boOnSteam = "76561197960287930", "76561197960287931"

func withSteam(t *testing.T, failedLogins int) (*sitetest.Site, *steamtest.Server, device) {
	valve := steamtest.New(t)
	s := sitetest.New(t, func(o *authsite.Options) { o.Steam, o.Limits.FailedLoginsPerMinute = valve.Options, failedLogins })
	return s, valve, newDevice(s, s.Game())
}

func TestSteamsIDAloneChoosesTheAccountAndATicketWorksOnce(t *testing.T) {
	s, valve, d := withSteam(t, 20)
	s.Member("Taken")
	ticket := valve.Ticket(adaOnSteam)
	d.post("/steam", "ticket", ticket, "name", "taken").Expect(http.StatusConflict, refusal("name_taken"))
	d.playsAs("Ada", d.post("/steam", "ticket", ticket, "name", "Ada"))
	for _, replay := range []string{ticket, strings.ToUpper(ticket), ticket + "0000"} {
		d.post("/steam", "ticket", replay).Expect(http.StatusUnauthorized, refusal("bad_ticket"), "has been used")
	}
	ticket = valve.Ticket(adaOnSteam)
	if got := race(4, func(int) sitetest.Reply { return d.post("/steam", "ticket", ticket, "remember", "1") }); got[http.StatusOK] != 1 {
		t.Errorf("statuses: %v", got)
	}
	d.inFrame("/start").Expect(http.StatusOK, "Ada", "Manage this account")
	d.playsAs("Ada", d.post("/steam", "ticket", valve.Ticket(adaOnSteam), "name", "Taken", "steamid", boOnSteam))

	borrowed := valve.Issue(steamtest.Grant{User: steam.User{ID: boOnSteam}, VACBanned: true, Lender: adaOnSteam})
	if bo := d.admitted(d.post("/steam", "ticket", borrowed, "steamid", adaOnSteam)); !strings.HasPrefix(bo.Name, "Player") || bo.Guest {
		t.Errorf("a borrower: %+v", bo)
	}
	banned := valve.Issue(steamtest.Grant{User: steam.User{ID: boOnSteam, PublisherBanned: true}})
	d.post("/steam", "ticket", banned).Expect(http.StatusForbidden, refusal("banned"))
	d.post("/steam", "ticket", "not hex").Expect(http.StatusBadRequest, `"field":"ticket"`)
}

func TestLinkingSteamAndLoggingInWithItBothTakeTheSecondFactor(t *testing.T) {
	s, valve, d := withSteam(t, 20)
	s.Member("Ada")
	s.Member("Bo")
	_, codes := s.EnableTOTP("Ada")
	link := func(ticket, name, password string) sitetest.Reply {
		return d.post("/steam/link", "ticket", ticket, "name", name, "password", password)
	}
	ticket := valve.Ticket(adaOnSteam)
	link(ticket, "Ada", "a wrong guess").Expect(http.StatusUnauthorized, refusal("wrong_credentials"))
	pending := link(ticket, "Ada", sitetest.Password).Expect(http.StatusUnauthorized, refusal("second_factor_required")).JSON("pending")
	if count(s, "identities") != 0 {
		t.Error("the password alone has linked")
	}
	d.playsAs("Ada", d.post("/second-factor", "pending", pending, "code", codes[0]))

	pending = d.post("/steam", "ticket", valve.Ticket(adaOnSteam)).Expect(http.StatusUnauthorized, refusal("second_factor_required")).JSON("pending")
	d.playsAs("Ada", d.post("/second-factor", "pending", pending, "code", codes[1]))

	link(valve.Ticket(adaOnSteam), "Bo", sitetest.Password).Expect(http.StatusConflict, refusal("identity_taken"))
	d.playsAs("Bo", link(valve.Ticket(boOnSteam), "Bo", sitetest.Password))
}

func TestAnOutageAtSteamCostsThePlayerNothing(t *testing.T) {
	s, valve, d := withSteam(t, 1)
	ticket := valve.Ticket(adaOnSteam)
	for _, status := range []int{http.StatusForbidden, http.StatusTooManyRequests, http.StatusBadGateway, http.StatusOK} {
		valve.Fail(steamtest.Page(status))
		r := d.post("/steam", "ticket", ticket).Expect(http.StatusServiceUnavailable, refusal("steam_unavailable")).Without(valve.Options.Key)
		if r.Header.Get("Retry-After") == "" {
			t.Errorf("%d: no time to retry", status)
		}
	}
	valve.Fail(nil)
	d.admitted(d.post("/steam", "ticket", ticket))
	if log := s.Log.String(); strings.Count(log, "Steam sign-in is not working") != 1 || strings.Contains(log, valve.Options.Key) || strings.Contains(log, ticket) {
		t.Errorf("the log:\n%s", log)
	}

	d.post("/steam", "ticket", "0badc0de").Expect(http.StatusUnauthorized, refusal("bad_ticket"))
	d.post("/steam", "ticket", "0badc0de").Expect(http.StatusTooManyRequests)
}

func TestOneAddressCannotUseUpTheSitesCallsToSteamOrFloodTheForm(t *testing.T) {
	_, valve, d := withSteam(t, 1)
	for range 3 {
		d.admitted(d.post("/steam", "ticket", valve.Ticket(adaOnSteam)))
	}
	d.post("/steam", "ticket", valve.Ticket(adaOnSteam)).Expect(http.StatusTooManyRequests, "Steam tickets")
	if got := race(100, func(int) sitetest.Reply { return d.post("/resume") }); got[http.StatusTooManyRequests] == 0 || got[http.StatusUnauthorized] == 0 {
		t.Errorf("statuses: %v", got)
	}
}
