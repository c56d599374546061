package login

import (
	"cmp"
	"net/http"
	"net/url"

	"github.com/labstack/echo/v4"

	"dlmp/authsite/accounts"
	"dlmp/authsite/pages"
	"dlmp/views"
)

// onSite makes a route of the site's own forms, which carry where to go afterwards if that is a page of this site.
func (s *service) onSite(first screen, do step) echo.HandlerFunc {
	return s.Identify(func(c echo.Context) error {
		f := s.newFlow(c, first)
		if next := pages.Next(c); next != "" {
			f.carried.Set("next", next)
		}
		return f.run(do)
	})
}

func (f *flow) destination(account accounts.Account) string {
	home := "/account"
	if account.Owner {
		home = "/admin"
	}
	return cmp.Or(f.carried.Get("next"), home)
}

func (f *flow) showUnlessLoggedIn() error {
	if v := pages.VisitorOf(f.c); v != nil {
		return f.c.Redirect(http.StatusSeeOther, f.destination(v.Account))
	}
	return f.show()
}

// checkSetup moves to the owner's form, if the request's secret can still create the owner.
func (f *flow) checkSetup() error {
	if err := f.Accounts.CheckSetup(f.ctx, f.field("token"), f.now); err != nil {
		return err
	}
	f.screen, f.carried = setupScreen, url.Values{"token": {f.field("token")}}
	return nil
}

// showSetup does not use the link up, so a chat program that previews it does no harm.
func (f *flow) showSetup() error {
	if err := f.checkSetup(); err != nil {
		return err
	}
	return f.show()
}

func (f *flow) createOwner() error {
	if err := f.checkSetup(); err != nil {
		return err
	}
	owner, err := f.Accounts.CreateOwner(f.ctx, f.field("token"), f.credentials(), f.now)
	if err != nil {
		return err
	}
	f.Log.Info("the owner account was created", "account", owner.ID, "name", owner.Name)
	return f.finish(owner, false)
}

// styles are the sheets of every page here.
var styles = []string{"login"}

func (s *service) formPage(c echo.Context, title string, scripts ...string) views.SitePage {
	page := s.Page(c, title, scripts...)
	page.Styles = styles
	return page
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
