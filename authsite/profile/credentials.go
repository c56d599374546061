package profile

import (
	"errors"
	"net/http"

	"github.com/a-h/templ"

	"dlmp/authsite/accounts"
	"dlmp/authsite/pages"
	"dlmp/authsite/passkeys"
)

func (s *service) drawPassword(_ request, v view) (templ.Component, error) {
	return passwordPage(v, v.HasPassword && v.HasPasskey && s.passkeys.Off() == ""), nil
}

func (s *service) setPassword(r request) error {
	v := r.visitor
	if err := s.Accounts.SetPassword(r.ctx, v.ID, v.Browser.ID, r.field("password"), r.now); err != nil {
		return err
	}
	if v.HasPassword {
		return r.finish(homePath, "password-changed")
	}
	return r.finish(homePath, "password-set")
}

func (s *service) removePassword(r request) error {
	if s.passkeys.Off() != "" {
		return passkeys.ErrOff
	}
	codes, err := s.Accounts.RemovePassword(r.ctx, r.visitor.ID, r.visitor.Browser.ID, r.now)
	if err != nil {
		return err
	}
	if codes == nil {
		return r.goTo(homePath)
	}
	return s.showCodes(r, "Your password is removed, and everything but this browser is logged out.", codes, false)
}

func (s *service) drawPasskeys(r request, v view) (templ.Component, error) {
	keys, err := s.passkeys.List(r.ctx, v.ID)
	return passkeysPage(v, keys, s.passkeys, s.Source(r).Label()), err
}

// ceremony ties a challenge to the session that asked for it.
func (r request) ceremony() passkeys.Ceremony {
	return passkeys.Ceremony{Binding: "session " + r.visitor.Browser.ID}
}

func (s *service) beginAddPasskey(r request) error {
	if _, err := passkeys.CleanName(r.field("label")); err != nil {
		return err
	}
	options, err := s.passkeys.BeginAdding(r.ctx, r.ceremony(), r.visitor.Account, r.now)
	if err != nil {
		return err
	}
	return r.JSON(http.StatusOK, options)
}

func (s *service) addPasskey(r request) error {
	created, err := s.passkeys.FinishAdding(r.ctx, r.ceremony(), r.visitor.ID, r.visitor.Browser.ID, r.field("credential"), r.field("label"), r.now)
	if err != nil {
		return err
	}
	if created.RecoveryCodes != nil {
		return s.showCodes(r, outcomes["passkey-added"], created.RecoveryCodes, false)
	}
	return r.finish(passkeysPath, "passkey-added")
}

func (s *service) renamePasskey(r request) error {
	if err := s.passkeys.Rename(r.ctx, r.visitor.ID, r.field("id"), r.field("label")); err != nil {
		return err
	}
	return r.finish(passkeysPath, "passkey-renamed")
}

func (s *service) removePasskey(r request) error {
	if err := s.passkeys.Remove(r.ctx, r.visitor.ID, r.visitor.Browser.ID, r.field("id")); err != nil {
		return err
	}
	return r.finish(passkeysPath, "passkey-removed")
}

func (s *service) drawTOTP(r request, v view) (templ.Component, error) {
	if v.HasTOTP || !v.HasPassword {
		return totpPage(v), nil
	}
	secret, err := s.Accounts.DraftTOTP(r.ctx, v.Browser.ID)
	if err != nil {
		return nil, err
	}
	return totpSetupPage(v, secret, accounts.TOTPLink(s.Name, v.Name, secret)), nil
}

func (s *service) enableTOTP(r request) error {
	codes, err := s.Accounts.EnableTOTP(r.ctx, r.visitor.ID, r.visitor.Browser.ID, r.field("code"), r.now)
	if errors.Is(err, accounts.ErrWrongCode) {
		return pages.Invalid("code", "That is not the code for this key. Check that the phone's clock is right, and enter the newest code.")
	}
	if err != nil {
		return err
	}
	return s.showCodes(r, "The authenticator app is on. Other browsers are logged out, and devices will ask you to log in again.", codes, true)
}

func (s *service) disableTOTP(r request) error {
	if !r.visitor.HasTOTP {
		return r.goTo(homePath)
	}
	if err := s.Accounts.DisableTOTP(r.ctx, r.visitor.ID, r.visitor.Browser.ID); err != nil {
		return err
	}
	return r.finish(homePath, "totp-off")
}

func (s *service) drawCodes(r request, v view) (templ.Component, error) {
	left, err := s.Accounts.RecoveryCodesLeft(r.ctx, v.ID)
	return codesPage(v, left), err
}

func (s *service) renewCodes(r request) error {
	codes, err := s.Accounts.RenewRecoveryCodes(r.ctx, r.visitor.ID, r.visitor.Browser.ID)
	if err != nil {
		return err
	}
	return s.showCodes(r, "Your earlier codes no longer work.", codes, r.visitor.HasTOTP)
}

// showCodes answers with a page, also to the script: the codes are stored nowhere, so no later request could show them.
func (s *service) showCodes(r request, done string, codes []string, secondStep bool) error {
	v := s.view(r, "Save your recovery codes")
	v.done = done
	return pages.Render(r, http.StatusOK, newCodesPage(v, codes, secondStep))
}

func (s *service) drawSteam(r request, v view) (templ.Component, error) {
	id, err := s.steamID(r)
	return steamPage(v, id), err
}

func (s *service) unlinkSteam(r request) error {
	if err := s.Accounts.UnlinkIdentity(r.ctx, r.visitor.ID, r.visitor.Browser.ID, accounts.Steam, r.now); err != nil {
		return err
	}
	return r.finish(homePath, "steam-unlinked")
}
