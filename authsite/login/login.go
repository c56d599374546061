// Package login serves every way to prove an account: the site's own forms, which start a browser session,
// and the form inside the game, which ends in a login token. Of ours it imports pages and the packages beneath that.
package login

import (
	"net/http"
	"time"

	"github.com/labstack/echo/v4"

	"dlmp/authsite/accounts"
	"dlmp/authsite/keyring"
	"dlmp/authsite/onetime"
	"dlmp/authsite/pages"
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
	// The limits of each address.
	RegistrationsPerHour, FailedLoginsPerMinute int
}

type service struct {
	Options
	registrations, failedLogins *throttle.Limiter
}

// Mount adds the routes.
func Mount(e *echo.Echo, o Options) {
	s := &service{
		Options:       o,
		registrations: throttle.New(o.RegistrationsPerHour, time.Hour, o.Exempt),
		failedLogins:  throttle.New(o.FailedLoginsPerMinute, time.Minute, o.Exempt),
	}
	s.Translate(accounts.ErrWrongCredentials, pages.Refuse(http.StatusUnauthorized, "wrong_credentials", "Not logged in",
		"Wrong name or password.").Beside("password"))
	s.Translate(accounts.ErrNameTaken, pages.Refuse(http.StatusConflict, "name_taken", "Name taken",
		"That name is taken. Choose another.").Beside("name"))
	s.Translate(accounts.ErrHasOwner, pages.Refuse(http.StatusGone, "link_used", "Already set up",
		"This server has an owner, so the link no longer works. Log in instead."))
	s.Translate(onetime.ErrInvalid, pages.Refuse(http.StatusGone, "link_used", "This link does not work",
		"It is incomplete, used, or replaced by a newer one. The server prints a fresh link each time it starts, until it has an owner."))

	pages.Get(e, "/login", s.showForm(loginForm), s.Identify)
	e.POST("/login", s.submitForm(loginForm, s.logIn), s.Identify)
	pages.Get(e, "/register", s.showForm(registerForm), s.Identify)
	e.POST("/register", s.submitForm(registerForm, s.register), s.Identify)
	pages.Get(e, "/setup", s.showSetup, s.Identify)
	e.POST("/setup", s.submitSetup, s.Identify)
	pages.Get(e, "/logout", s.showLogout, s.Identify)
	e.POST("/logout", s.logOut, s.Identify)

	// The form inside the game neither reads nor sets a cookie.
	pages.Get(e, GamePath, s.showGameForm(gameLoginForm))
	e.POST(GamePath, s.submitGameForm(gameLoginForm, s.logIn))
	pages.Get(e, gameRegisterPath, s.showGameForm(gameRegisterForm))
	e.POST(gameRegisterPath, s.submitGameForm(gameRegisterForm, s.register))
}
