// Package profile serves /account, where people look after their own accounts, and /reset.
// Of ours it imports passkeys, throttle, pages and the packages beneath that.
package profile

import (
	"context"
	"time"

	"github.com/labstack/echo/v4"

	"dlmp/authsite/pages"
	"dlmp/authsite/passkeys"
	"dlmp/authsite/throttle"
)

// Options is what the routes need.
type Options struct {
	*pages.Kit
	// Exports are other packages' parts of an account's export, by the name of their JSON member.
	Exports map[string]Export
}

// Export returns what a package holds about an account, without secrets or staff notes, as a value for JSON.
type Export func(ctx context.Context, accountID string) (any, error)

// postsPerMinute bounds the forms that one address sends to these routes.
const postsPerMinute = 120

type service struct {
	Options
	passkeys *passkeys.Service
	posts    *throttle.Limiter
}

// The pages. A form posts to its page's path, or to one beneath that.
const (
	homePath     = "/account"
	passwordPath = homePath + "/password"
	passkeysPath = homePath + "/passkeys"
	totpPath     = homePath + "/totp"
	codesPath    = homePath + "/recovery-codes"
	steamPath    = homePath + "/steam"
	devicesPath  = homePath + "/devices"
	dataPath     = homePath + "/data"
	exportPath   = homePath + "/export"
	deletedPath  = homePath + "/deleted"
	resetPath    = "/reset"
)

// Mount adds the routes.
func Mount(e *echo.Echo, o Options) {
	s := &service{Options: o, passkeys: passkeys.New(o.DB, o.Origin, o.Name), posts: throttle.New(postsPerMinute, time.Minute, o.Exempt)}
	translate(o.Kit, s.passkeys)

	s.route(e, homePath, "Account", s.drawHome, open)

	// Ending a login needs no proof: whoever fears an intruder must not be held up.
	devices := s.route(e, devicesPath, "Devices and sessions", s.drawDevices, open)
	devices.post("/revoke", s.revokeDevice, open)
	devices.post("/end-session", s.endSession, open)
	devices.post("/revoke-all", s.logOutElsewhere, open)

	confirm := s.route(e, pages.ConfirmPath, "Confirm that it is you", s.drawConfirm, open)
	confirm.post("", s.confirmSecret, open)
	confirm.post("/passkey/options", s.beginConfirmPasskey, open)
	confirm.post("/passkey", s.confirmPasskey, open)

	password := s.route(e, passwordPath, "Password", s.drawPassword, sensitive)
	password.post("", s.setPassword, sensitive)
	password.post("/remove", s.removePassword, sensitive)

	keys := s.route(e, passkeysPath, "Passkeys", s.drawPasskeys, sensitive)
	keys.post("/options", s.beginAddPasskey, sensitive)
	keys.post("", s.addPasskey, open) // Its challenge is the proof, so a passkey that the browser has made is not left without an account.
	keys.post("/rename", s.renamePasskey, sensitive)
	keys.post("/remove", s.removePasskey, sensitive)

	totp := s.route(e, totpPath, "Authenticator app", s.drawTOTP, sensitive)
	totp.post("", s.enableTOTP, sensitive)
	totp.post("/remove", s.disableTOTP, sensitive)

	s.route(e, codesPath, "Recovery codes", s.drawCodes, sensitive).post("", s.renewCodes, sensitive)
	s.route(e, steamPath, "Steam", s.drawSteam, sensitive).post("/remove", s.unlinkSteam, sensitive)
	s.route(e, dataPath, "Your data", s.drawData, sensitive).post("/delete", s.deleteAccount, sensitive)
	pages.Get(e, exportPath, s.export, s.RequireLogin)
	pages.Get(e, deletedPath, s.showDeleted, s.Identify)

	pages.Get(e, resetPath, s.showReset, s.Identify)
	e.POST(resetPath, s.submitReset, s.limitPosts, s.Identify)
}

func (s *service) limitPosts(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		if refund, wait := s.posts.Take(pages.ClientAddress(c), time.Now()); refund == nil {
			return pages.Throttled("Too many requests from your address", wait)
		}
		return next(c)
	}
}
