package login

import (
	"errors"
	"net/http"
	"slices"

	"dlmp/authsite/accounts"
	"dlmp/authsite/login/shortcode"
	"dlmp/authsite/pages"
	"dlmp/authsite/passkeys"
	"dlmp/authsite/steam"
)

// wrongGuesses are the failures that count against an address. An outage or an overload is not among them.
var wrongGuesses = []error{
	accounts.ErrWrongCredentials, accounts.ErrWrongCode, passkeys.ErrRejected, passkeys.ErrUnknown,
	shortcode.ErrUnknown, steam.ErrBadTicket, errTicketSpent,
}

func isWrongGuess(err error) bool {
	return slices.ContainsFunc(wrongGuesses, func(wrong error) bool { return errors.Is(err, wrong) })
}

// guess runs work that checks a secret, unless the address has got too many wrong.
func (f *flow) guess(work func() (accounts.Account, error)) (account accounts.Account, err error) {
	err = f.failedLogins.charge(f.c, isWrongGuess, func() error {
		account, err = work()
		return err
	})
	return account, err
}

func (f *flow) credentials() accounts.Credentials {
	return accounts.Credentials{Name: f.field("name"), Password: f.field("password")}
}

// checkPassword returns the account also with an [accounts.CodeRequiredError].
func (f *flow) checkPassword(code string) (accounts.Account, error) {
	account, err := f.Accounts.LogIn(f.ctx, f.credentials(), code, f.source(), f.now)
	if needsCode(err) {
		named, lookupErr := f.Accounts.ByName(f.ctx, f.field("name"))
		if lookupErr != nil {
			return named, lookupErr
		}
		return named, err
	}
	return account, err
}

func needsCode(err error) bool {
	_, needed := errors.AsType[*accounts.CodeRequiredError](err)
	return needed
}

func (f *flow) logIn() error {
	account, err := f.guess(func() (accounts.Account, error) { return f.checkPassword(f.field("code")) })
	return f.afterFirstStep(account, err, "")
}

// secondFactorRequired is the refusal that leads to the second step.
type secondFactorRequired struct { //nolint:errname // It is only ever sent as JSON.
	pages.Refusal
	Pending string `json:"pending"`
}

// afterFirstStep finishes a login, or asks for the second factor if the step's outcome calls for it.
func (f *flow) afterFirstStep(account accounts.Account, outcome error, steamID string) error {
	p := progress{accountID: account.ID, remember: f.wantsRemembering(), steamID: steamID}
	required, ok := errors.AsType[*accounts.CodeRequiredError](outcome)
	if !ok {
		if outcome != nil {
			return outcome
		}
		return f.complete(account, p)
	}
	if err := f.suspend(forSecondFactor, required.Ticket, p); err != nil {
		return err
	}
	if pages.WantsJSON(f.c) {
		return f.c.JSON(http.StatusUnauthorized, secondFactorRequired{Pending: f.pending, Refusal: pages.Refusal{
			Code: "second_factor_required", Field: "code", Message: accounts.ErrNoCode.Message,
		}})
	}
	f.screen = secondFactorScreen
	return f.show()
}

// checkSecondFactor stays on its screen for as long as another code could succeed.
func (f *flow) checkSecondFactor() error {
	p, err := f.peek(forSecondFactor)
	if err != nil {
		return err
	}
	account, err := f.guess(func() (accounts.Account, error) {
		return f.Accounts.FinishLogin(f.ctx, f.pending, f.field("code"), f.source(), f.now)
	})
	if err != nil {
		if !errors.Is(err, accounts.ErrTicketExpired) {
			f.screen = secondFactorScreen
		}
		return err
	}
	if _, err := f.take(forSecondFactor); err != nil {
		return err
	}
	return f.complete(account, p)
}

func (f *flow) complete(account accounts.Account, p progress) (err error) {
	if p.steamID != "" {
		if account, err = f.Accounts.LinkIdentity(f.ctx, account, steamIdentity(p.steamID), f.now); err != nil {
			return err
		}
	}
	return f.finish(account, p.remember)
}

func (f *flow) register() error {
	account, err := f.create(func() (accounts.Account, error) {
		return f.Accounts.Register(f.ctx, f.credentials(), f.field("bot") == "1", f.now)
	})
	if err != nil {
		return err
	}
	f.screen = loginScreen // The account exists, whatever the gate says.
	return f.finish(account, f.wantsRemembering())
}

func (f *flow) useRecoveryCode() error {
	account, err := f.guess(func() (accounts.Account, error) {
		return f.Accounts.Recover(f.ctx, f.field("name"), f.field("code"), f.source(), f.now)
	})
	if err != nil {
		return err
	}
	return f.finish(account, f.wantsRemembering())
}
