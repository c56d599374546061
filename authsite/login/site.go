package login

import (
	"cmp"
	"net/http"
	"net/url"
	"regexp"
	"time"

	"github.com/labstack/echo/v4"

	"dlmp/authsite/accounts"
	"dlmp/authsite/pages"
	"dlmp/views"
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
	if next := pages.Field(c, "next"); localPath.MatchString(next) {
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

func (s *service) showForm(blank credentialForm) echo.HandlerFunc {
	return func(c echo.Context) error {
		form := blank.withNext(c)
		if v := pages.VisitorOf(c); v != nil {
			return c.Redirect(http.StatusSeeOther, form.destination(v.Account))
		}
		return pages.Render(c, http.StatusOK, loginPage(s.formPage(c, form), form))
	}
}

func (s *service) submitForm(blank credentialForm, prove prover) echo.HandlerFunc {
	return func(c echo.Context) error {
		form := blank.withNext(c)
		account, err := prove(c)
		if err == nil {
			err = s.StartSession(c, account)
		}
		if err != nil {
			form = form.failed(c, s.Explain(c, err))
			return form.problem.Send(c, loginPage(s.formPage(c, form), form))
		}
		return c.Redirect(http.StatusSeeOther, form.destination(account))
	}
}

// checkedSetupForm returns the form for the request's secret, if that can still create the owner.
func (s *service) checkedSetupForm(c echo.Context) (credentialForm, error) {
	form, secret := setupForm, pages.Field(c, "token")
	form.carried = url.Values{"token": {secret}}
	return form, s.Accounts.CheckSetup(c.Request().Context(), secret, time.Now())
}

// showSetup does not use the link up, so a chat program that previews it does no harm.
func (s *service) showSetup(c echo.Context) error {
	form, err := s.checkedSetupForm(c)
	if err != nil {
		return err
	}
	return pages.Render(c, http.StatusOK, setupPage(s.formPage(c, form), form))
}

func (s *service) submitSetup(c echo.Context) error {
	form, err := s.checkedSetupForm(c)
	if err != nil {
		return err
	}
	owner, err := s.Accounts.CreateOwner(c.Request().Context(), pages.Field(c, "token"), credentials(c), time.Now())
	if err != nil {
		form = form.failed(c, s.Explain(c, err))
		return form.problem.Send(c, setupPage(s.formPage(c, form), form))
	}
	s.Log.Info("the owner account was created", "account", owner.ID, "name", owner.Name)
	if err := s.StartSession(c, owner); err != nil {
		return err
	}
	return c.Redirect(http.StatusSeeOther, "/admin")
}

func (s *service) formPage(c echo.Context, form credentialForm) views.SitePage {
	return s.Page(c, form.title, "page.js")
}

func (s *service) showLogout(c echo.Context) error {
	v := pages.VisitorOf(c)
	if v == nil {
		return c.Redirect(http.StatusSeeOther, "/")
	}
	return pages.Render(c, http.StatusOK, logoutPage(s.Page(c, "Log out"), v))
}

func (s *service) logOut(c echo.Context) error {
	if v := pages.VisitorOf(c); v != nil {
		if err := v.CheckFormToken(c); err != nil {
			return err
		}
	}
	if err := s.EndSession(c); err != nil {
		return err
	}
	return c.Redirect(http.StatusSeeOther, "/")
}
