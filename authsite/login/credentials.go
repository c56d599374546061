package login

import (
	"errors"
	"net/url"
	"time"

	"github.com/labstack/echo/v4"

	"dlmp/authsite/accounts"
	"dlmp/authsite/pages"
)

// credentialForm is a form that asks for a name and a password.
type credentialForm struct {
	title, action, submit string
	// creates is true if the form makes an account.
	creates bool
	// carried travels with the form, and with the link to the other form.
	carried url.Values
	name    string
	problem pages.Refusal
}

// linkTo returns the address of another form, with this one's carried values.
func (f credentialForm) linkTo(other credentialForm) string {
	return (&url.URL{Path: other.action, RawQuery: f.carried.Encode()}).String()
}

// failed returns the form as it is shown again. The password is never sent back; the page's script keeps it.
func (f credentialForm) failed(c echo.Context, p pages.Refusal) credentialForm {
	f.name, f.problem = pages.Field(c, "name"), p
	return f
}

// prover finds or makes the account that a submitted form stands for.
type prover func(echo.Context) (accounts.Account, error)

func credentials(c echo.Context) accounts.Credentials {
	return accounts.Credentials{Name: pages.Field(c, "name"), Password: pages.Field(c, "password")}
}

// logIn counts only wrong guesses against the address.
func (s *service) logIn(c echo.Context) (accounts.Account, error) {
	refund, wait := s.failedLogins.Take(pages.ClientAddress(c), time.Now())
	if refund == nil {
		return accounts.Account{}, pages.Throttled("Too many login attempts from your address", wait)
	}
	account, err := s.Accounts.Authenticate(c.Request().Context(), credentials(c))
	if !errors.Is(err, accounts.ErrWrongCredentials) {
		refund()
	}
	return account, err
}

// register counts only accounts that were made.
func (s *service) register(c echo.Context) (accounts.Account, error) {
	refund, wait := s.registrations.Take(pages.ClientAddress(c), time.Now())
	if refund == nil {
		return accounts.Account{}, pages.Throttled("Too many new accounts from your address", wait)
	}
	account, err := s.Accounts.Register(c.Request().Context(), credentials(c), pages.Field(c, "bot") == "1", time.Now())
	if err != nil {
		refund()
	}
	return account, err
}
