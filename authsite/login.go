package authsite

import (
	"cmp"
	"net/http"
	"net/url"
	"regexp"
	"time"

	"github.com/labstack/echo/v4"

	"dlmp/authsite/accounts"
)

var (
	loginForm    = credentialForm{title: "Log in", action: "/login", submit: "Log in"}
	registerForm = credentialForm{title: "Create an account", action: "/register", submit: "Create account", creates: true}
	setupForm    = credentialForm{title: "Create the owner account", action: "/setup", submit: "Create owner account", creates: true}
)

// localPath matches only what every browser takes for a path on this site:
// no empty segment, backslash, dot, escape or white space.
var localPath = regexp.MustCompile(`^(/[A-Za-z0-9_-]+)+$`)

// withNext makes the form carry where to go afterwards, if that is a page of this site.
func (f credentialForm) withNext(c echo.Context) credentialForm {
	if next := field(c, "next"); localPath.MatchString(next) {
		f.carried = url.Values{"next": {next}}
	}
	return f
}

func (f credentialForm) destination(account accounts.Account) string {
	home := "/account"
	if account.Owner {
		home = "/admin"
	}
	return cmp.Or(f.carried.Get("next"), home)
}

func (s *Site) showForm(blank credentialForm) echo.HandlerFunc {
	return func(c echo.Context) error {
		form := blank.withNext(c)
		if v := visitorOf(c); v != nil {
			return c.Redirect(http.StatusSeeOther, form.destination(v.Account))
		}
		return render(c, http.StatusOK, loginPage(s.formPage(c, form), form))
	}
}

func (s *Site) submitForm(blank credentialForm, prove prover) echo.HandlerFunc {
	return func(c echo.Context) error {
		form := blank.withNext(c)
		account, err := prove(c)
		if err == nil {
			err = s.startSession(c, account)
		}
		if err != nil {
			form = form.failed(c, s.explain(c, err))
			return form.problem.send(c, loginPage(s.formPage(c, form), form))
		}
		return c.Redirect(http.StatusSeeOther, form.destination(account))
	}
}

// checkedSetupForm returns the form for the request's secret, if that can still create the owner.
func (s *Site) checkedSetupForm(c echo.Context) (credentialForm, error) {
	form, secret := setupForm, field(c, "token")
	form.carried = url.Values{"token": {secret}}
	return form, s.accounts.CheckSetup(c.Request().Context(), secret, time.Now())
}

// showSetup does not use the link up, so a chat program that previews it does no harm.
func (s *Site) showSetup(c echo.Context) error {
	form, err := s.checkedSetupForm(c)
	if err != nil {
		return err
	}
	return render(c, http.StatusOK, setupPage(s.formPage(c, form), form))
}

func (s *Site) submitSetup(c echo.Context) error {
	form, err := s.checkedSetupForm(c)
	if err != nil {
		return err
	}
	owner, err := s.accounts.CreateOwner(c.Request().Context(), field(c, "token"), credentials(c), time.Now())
	if err != nil {
		form = form.failed(c, s.explain(c, err))
		return form.problem.send(c, setupPage(s.formPage(c, form), form))
	}
	s.log.Info("the owner account was created", "account", owner.ID, "name", owner.Name)
	if err := s.startSession(c, owner); err != nil {
		return err
	}
	return c.Redirect(http.StatusSeeOther, "/admin")
}
