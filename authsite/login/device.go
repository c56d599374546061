package login

import (
	"errors"
	"net/http"

	"dlmp/authsite/accounts"
	"dlmp/authsite/moderation"
	"dlmp/authsite/pages"
	"dlmp/authsite/settings"
)

var (
	errNotRemembered = pages.Refuse(http.StatusUnauthorized, "not_remembered", "", "This device is not remembered. Log in.")
	errNoNewGuests   = pages.Refuse(http.StatusForbidden, moderation.CodeNoGuests, "", "This server does not take guests. Log in to an account, or register one.")
)

// start is the frame's first request. A remembered player gets one button, and no token until they press it: they may want
// another account, and a tab that logged in by itself would end their session elsewhere. The game asks to resume at once
// only when the player has just pressed Reconnect, or comes back from a ranked match.
func (f *flow) start() error {
	if back, err := f.comeBack(); back || err != nil {
		return err
	}
	account, err := f.accountOf(f.source())
	switch {
	case errors.Is(err, errNotRemembered):
		return f.show()
	case err != nil:
		return err
	case f.field("resume") == "1":
		return f.grantDevice(account)
	}
	if err := f.welcome(account); err != nil {
		return err
	}
	return f.show()
}

// welcome moves to the screen of a player whom the device alone proves.
func (f *flow) welcome(account accounts.Account) error {
	url, err := f.issueManageLink(account)
	if _, refused := errors.AsType[pages.Refusal](err); err != nil && !refused {
		return err
	}
	f.screen = welcomeScreen(account, url)
	return nil
}

// grantDevice logs in an account that the device alone proves. A refusal leaves the player the ways on from the welcome.
func (f *flow) grantDevice(account accounts.Account) error {
	err := f.grantLogin(account, true)
	if _, refused := errors.AsType[*moderation.RefusedError](err); refused && !pages.WantsJSON(f.c) {
		return errors.Join(err, f.welcome(account))
	}
	return err
}

// accountOf returns the account that a device alone proves: the remembered one, or else its guest.
func (f *flow) accountOf(device accounts.Source) (accounts.Account, error) {
	account, err := f.Accounts.Remembered(f.ctx, device, f.now)
	if errors.Is(err, accounts.ErrUnknown) {
		account, err = f.Accounts.GuestOf(f.ctx, device)
	}
	if errors.Is(err, accounts.ErrUnknown) {
		err = errNotRemembered
	}
	return account, err
}

func (f *flow) resume() error {
	account, err := f.accountOf(f.source())
	if err != nil {
		return err
	}
	return f.grantDevice(account)
}

func (f *flow) forget() error {
	if err := f.Accounts.Forget(f.ctx, f.source()); err != nil {
		return err
	}
	if pages.WantsJSON(f.c) {
		return f.c.JSON(http.StatusOK, struct{}{})
	}
	return f.show()
}

// offerGuest asks for a name only if the device has no guest yet.
func (f *flow) offerGuest() error {
	account, err := f.Accounts.GuestOf(f.ctx, f.source())
	if errors.Is(err, accounts.ErrUnknown) {
		f.screen = guestScreen
		f.c.Request().PostForm.Del("name") // It is the login form's, which a browser may have filled in.
		return f.show()
	}
	if err != nil {
		return err
	}
	return f.grantDevice(account)
}

func (f *flow) playAsGuest() error {
	account, err := f.Accounts.GuestOf(f.ctx, f.source())
	if errors.Is(err, accounts.ErrUnknown) {
		account, err = f.create(f.registerGuest)
	}
	if err != nil {
		return err
	}
	return f.grantDevice(account)
}

func (f *flow) registerGuest() (accounts.Account, error) {
	if f.game.server.ID == matchmaking.ID {
		return accounts.Account{}, errRankedGuest
	}
	switch on, err := settings.Guests.On(f.ctx, f.DB); {
	case err != nil:
		return accounts.Account{}, err
	case !on:
		return accounts.Account{}, errNoNewGuests
	}
	return f.Accounts.RegisterGuest(f.ctx, f.source(), f.field("name"), f.now)
}
