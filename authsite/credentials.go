package authsite

import (
	"errors"
	"net/url"
	"time"

	"github.com/labstack/echo/v4"

	"dlmp/authsite/accounts"
)

// credentialForm is a form that asks for a name and a password.
type credentialForm struct {
	title, action, submit string
	// creates is true if the form makes an account.
	creates bool
	// carried travels with the form, and with the link to the other form.
	carried url.Values
	name    string
	problem problem
}

// linkTo returns the address of another form, with this one's carried values.
func (f credentialForm) linkTo(other credentialForm) string {
	return (&url.URL{Path: other.action, RawQuery: f.carried.Encode()}).String()
}

// failed returns the form as it is shown again. The password is never sent back; the page's script keeps it.
func (f credentialForm) failed(c echo.Context, p problem) credentialForm {
	f.name, f.problem = field(c, "name"), p
	return f
}

// prover finds or makes the account that a submitted form stands for.
type prover func(echo.Context) (accounts.Account, error)

func credentials(c echo.Context) accounts.Credentials {
	return accounts.Credentials{Name: field(c, "name"), Password: field(c, "password")}
}

// logIn counts only wrong guesses against the address.
func (s *Site) logIn(c echo.Context) (accounts.Account, error) {
	refund, wait := s.failedLogins.Take(clientAddress(c), time.Now())
	if refund == nil {
		return accounts.Account{}, throttled("Too many login attempts", wait)
	}
	account, err := s.accounts.Authenticate(c.Request().Context(), credentials(c))
	if !errors.Is(err, accounts.ErrWrongCredentials) {
		refund()
	}
	return account, err
}

// register counts only accounts that were made.
func (s *Site) register(c echo.Context) (accounts.Account, error) {
	refund, wait := s.registrations.Take(clientAddress(c), time.Now())
	if refund == nil {
		return accounts.Account{}, throttled("Too many new accounts", wait)
	}
	account, err := s.accounts.Register(c.Request().Context(), credentials(c), field(c, "bot") == "1", time.Now())
	if err != nil {
		refund()
	}
	return account, err
}
