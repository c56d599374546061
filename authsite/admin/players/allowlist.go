package players

import (
	"errors"
	"net/http"
	"strconv"

	"github.com/a-h/templ"
	"github.com/labstack/echo/v4"

	"dlmp/authsite/accounts"
	"dlmp/authsite/admin"
	"dlmp/authsite/pages"
	"dlmp/authsite/settings"
)

func (s section) showAllowList(c echo.Context) error {
	ctx := c.Request().Context()
	on, err := settings.AllowList.On(ctx, s.DB)
	if err != nil {
		return err
	}
	page, err := s.store.AllowList(ctx, searchOf(c))
	if err != nil {
		return err
	}
	refused, err := s.refused(c)
	if err != nil {
		return err
	}
	return pages.Render(c, http.StatusOK, allowListPage(c, s.layout(c, "Allow-list"), on, page, refused))
}

func (s section) refused(c echo.Context) (templ.Component, error) {
	refused, err := s.store.Refused(c.Request().Context())
	return refusedList(c, refused), err
}

func (s section) setMode(c echo.Context) error {
	on, err := strconv.ParseBool(pages.Field(c, "on"))
	if err != nil {
		return pages.Invalid("on", "Say whether to turn the allow-list on or off.")
	}
	if err := s.store.SetAllowListMode(c.Request().Context(), staff(c), on); err != nil {
		return err
	}
	if on {
		return admin.Done(c, s.delayed(c, "The allow-list is on."), allowListPath)
	}
	return admin.Done(c, "The allow-list is off.", allowListPath)
}

// listed finds the account by the field "account" or, without that, by "name".
func (s section) listed(c echo.Context) (accounts.Account, error) {
	if id := pages.Field(c, "account"); id != "" {
		return s.Accounts.ByID(c.Request().Context(), id)
	}
	account, err := s.Accounts.ByName(c.Request().Context(), pages.Field(c, "name"))
	if errors.Is(err, accounts.ErrUnknown) {
		return account, pages.Invalid("name", "No account has that name. The player must register first.")
	}
	return account, err
}

func (s section) allow(c echo.Context) error {
	target, err := s.listed(c)
	if err != nil {
		return err
	}
	if err := s.store.Allow(c.Request().Context(), staff(c), target); err != nil {
		return err
	}
	return admin.Done(c, admin.Isolate(target.Name)+" is on the allow-list.", allowListPath)
}

func (s section) disallow(c echo.Context) error {
	target, err := s.listed(c)
	if err != nil {
		return err
	}
	if err := s.store.Disallow(c.Request().Context(), staff(c), target); err != nil {
		return err
	}
	return admin.Done(c, s.delayed(c, "Took "+admin.Isolate(target.Name)+" off the allow-list."), allowListPath)
}
