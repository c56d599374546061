package login

import (
	"crypto/rand"
	"net/http"

	"dlmp/authsite/accounts"
	"dlmp/authsite/pages"
	"dlmp/authsite/passkeys"
)

func (f *flow) ceremony() passkeys.Ceremony {
	c := passkeys.Ceremony{Binding: f.binding()}
	if f.game != nil && f.game.parent != "" {
		c.TopOrigins = []string{f.game.parent}
	}
	return c
}

func (f *flow) beginPasskeyLogin() error {
	options, err := f.passkeys.BeginLogin(f.ctx, f.ceremony(), f.now)
	if err != nil {
		return err
	}
	return f.c.JSON(http.StatusOK, options)
}

// logInWithPasskey has no second step: a passkey is unlocked by its owner, and so is two factors.
func (f *flow) logInWithPasskey() error {
	account, err := f.guess(func() (accounts.Account, error) {
		return f.passkeys.FinishLogin(f.ctx, f.ceremony(), f.field("credential"), f.now)
	})
	if err != nil {
		return err
	}
	return f.finish(account, f.wantsRemembering())
}

// beginPasskeyRegistration refuses what it can foresee, so that the browser stores no passkey for an account that is never made.
func (f *flow) beginPasskeyRegistration() error {
	if err := f.checkNewcomer(); err != nil {
		return err
	}
	never := func(error) bool { return false }
	return f.registrations.charge(f.c, never, func() error {
		options, err := f.passkeys.BeginRegistration(f.ctx, f.ceremony(), f.field("name"), f.now)
		if err != nil {
			return err
		}
		return f.c.JSON(http.StatusOK, options)
	})
}

// registerWithPasskey makes no token in the game, since one would expire while the player saves the recovery codes.
func (f *flow) registerWithPasskey() error {
	var created passkeys.Created
	account, err := f.create(func() (_ accounts.Account, err error) {
		created, err = f.passkeys.FinishRegistration(f.ctx, f.ceremony(), f.field("credential"), f.source().Label(), f.now)
		return created.Account, err
	})
	if err != nil {
		return err
	}
	f.screen = savedCodesScreen(created) // They are shown even if the rest fails.
	if f.game != nil {
		err = f.suspend(forSavedCodes, rand.Text(), progress{accountID: account.ID, remember: f.wantsRemembering()})
	} else {
		err = f.StartSession(f.c, account)
	}
	if err != nil {
		return err
	}
	if pages.WantsJSON(f.c) {
		return f.c.JSON(http.StatusOK, map[string]any{"recovery_codes": created.RecoveryCodes, "pending": f.pending})
	}
	return f.show()
}

// continueAfterCodes reads the account before it takes the login, so a revocation at any moment ends one or outdates the other.
func (f *flow) continueAfterCodes() error {
	p, err := f.peek(forSavedCodes)
	if err != nil {
		return err
	}
	account, err := f.Accounts.ByID(f.ctx, p.accountID)
	if err != nil {
		return err
	}
	if _, err := f.take(forSavedCodes); err != nil {
		return err
	}
	return f.grantLogin(account, p.remember)
}
