// Package login serves every way to prove an account: the site's own forms, which start a browser session,
// and the form inside the game, which ends in a login token. Of ours it imports pages, the site's rules beneath that,
// and shortcode.
package login

import (
	"net/http"
	"time"

	"github.com/labstack/echo/v4"
	"golang.org/x/time/rate"

	"dlmp/authsite/accounts"
	"dlmp/authsite/keyring"
	"dlmp/authsite/login/shortcode"
	"dlmp/authsite/onetime"
	"dlmp/authsite/pages"
	"dlmp/authsite/passkeys"
	"dlmp/authsite/servers"
	"dlmp/authsite/steam"
	"dlmp/authsite/throttle"
)

// Options is what the routes need.
type Options struct {
	*pages.Kit
	Registry *servers.Registry
	Keys     *keyring.Ring
	Steam    steam.Options
	// Ranked lets a client log in for the audience of matchmaking.
	Ranked bool
	// The limits of each address.
	RegistrationsPerHour, FailedLoginsPerMinute int
}

// These limits of an address are multiples of its failed logins, so that one setting scales them all.
const (
	codesPerFailedLogin    = 2
	ticketsPerFailedLogin  = 3
	requestsPerFailedLogin = 60
)

type service struct {
	Options
	passkeys *passkeys.Service
	steam    *steam.Client // nil while Steam sign-in is off
	// outageLog keeps an outage at Steam from filling the log.
	outageLog rate.Sometimes

	registrations, failedLogins, codes, tickets, requests limit
}

// Mount adds the routes.
func Mount(e *echo.Echo, o Options) {
	perMinute := func(factor int) *throttle.Limiter {
		return throttle.New(factor*o.FailedLoginsPerMinute, time.Minute, o.Exempt)
	}
	s := &service{
		Options: o, passkeys: passkeys.New(o.DB, o.Origin, o.Name), steam: steam.New(o.Steam), outageLog: rate.Sometimes{Interval: time.Minute},
		registrations: limit{throttle.New(o.RegistrationsPerHour, time.Hour, o.Exempt), "Too many new accounts from your address"},
		failedLogins:  limit{perMinute(1), "Too many login attempts from your address"},
		codes:         limit{perMinute(codesPerFailedLogin), "Too many codes were asked for from your address"},
		tickets:       limit{perMinute(ticketsPerFailedLogin), "Too many Steam tickets from your address"},
		requests:      limit{perMinute(requestsPerFailedLogin), "Too many requests from your address"},
	}
	s.translate()
	s.mountShared(e)
	s.mountSite(e)
	s.mountGame(e)
}

// mountShared adds the steps that the site's forms and the game's both have.
func (s *service) mountShared(e *echo.Echo) {
	for _, r := range []struct {
		name   string
		screen screen
		do     step
	}{
		{"", loginScreen, (*flow).logIn},
		{"/second-factor", loginScreen, (*flow).checkSecondFactor},
		{"/passkey/options", loginScreen, (*flow).beginPasskeyLogin},
		{"/passkey", loginScreen, (*flow).logInWithPasskey},
		{"/recover", recoverScreen, (*flow).useRecoveryCode},
		{"/register", registerScreen, (*flow).register},
		{"/register/passkey/options", registerScreen, (*flow).beginPasskeyRegistration},
		{"/register/passkey", registerScreen, (*flow).registerWithPasskey},
	} {
		e.POST(sitePath(r.name), s.onSite(r.screen, r.do))
		e.POST(GamePath+r.name, s.inGame(r.screen, r.do))
	}
	for name, form := range map[string]screen{"/password": loginScreen, "/register": registerScreen, "/recover": recoverScreen} {
		pages.Get(e, sitePath(name), s.onSite(form, (*flow).showUnlessLoggedIn))
		pages.Get(e, GamePath+name, s.inGame(form, (*flow).show))
	}
}

func (s *service) mountSite(e *echo.Echo) {
	pages.Get(e, "/setup", s.onSite(nil, (*flow).showSetup))
	e.POST("/setup", s.onSite(nil, (*flow).createOwner))
	pages.Get(e, managePath, s.onSite(nil, (*flow).showManage))
	e.POST(managePath, s.onSite(nil, (*flow).manage))
	pages.Get(e, "/logout", s.showLogout, s.Identify)
	e.POST("/logout", s.logOut, s.Identify)
	pages.Get(e, codePath, s.askForCode, s.RequireLogin)
	pages.Get(e, codePath+"/:code", s.askForCode, s.RequireLogin)
	e.POST(codePath, s.answerCode, s.RequireLogin)
}

func (s *service) mountGame(e *echo.Echo) {
	pages.Get(e, GamePath, s.inGame(startScreen, (*flow).show))
	e.POST(GamePath+"/guest", s.inGame(guestScreen, (*flow).playAsGuest))
	for name, do := range map[string]step{
		"/start":       (*flow).start,
		"/resume":      (*flow).resume,
		"/forget":      (*flow).forget,
		"/manage":      (*flow).sendManageLink,
		"/continue":    (*flow).continueAfterCodes,
		"/guest/offer": (*flow).offerGuest,
		"/code":        (*flow).issueCode,
		"/code/poll":   (*flow).pollCode,
		"/steam":       (*flow).logInWithSteam,
		"/steam/link":  (*flow).linkSteam,
	} {
		e.POST(GamePath+name, s.inGame(loginScreen, do))
	}
}

func (s *service) translate() {
	s.Translate(shortcode.ErrFull, pages.ErrBusy.Retry(30*time.Second))
	s.Translate(steam.ErrBadTicket, errBadTicket)
	s.Translate(errTicketSpent, errUsedTicket)
	s.Translate(accounts.ErrWrongCredentials, pages.Refuse(http.StatusUnauthorized, "wrong_credentials", "Not logged in",
		"Wrong name or password.").Beside("password"))
	s.Translate(accounts.ErrNameTaken, pages.Refuse(http.StatusConflict, "name_taken", "Name taken",
		"That name is taken. Choose another.").Beside("name"))
	s.Translate(accounts.ErrHasOwner, pages.Refuse(http.StatusGone, "link_used", "Already set up",
		"This server has an owner, so the link no longer works. Log in instead."))
	s.Translate(onetime.ErrInvalid, pages.Refuse(http.StatusGone, "link_used", "This link does not work",
		"It is incomplete, used, or replaced by a newer one. The server prints a fresh link each time it starts, until it has an owner."))
}
