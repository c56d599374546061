package players

import (
	"net/http"
	"time"

	"github.com/labstack/echo/v4"

	"dlmp/authsite/admin"
	"dlmp/authsite/link"
	"dlmp/authsite/moderation"
	"dlmp/authsite/pages"
)

var errAddressesRequired = pages.Refuse(http.StatusForbidden, "addresses_required", "Not allowed",
	"Banning a range also needs the permission "+link.PlayersAddresses+", since it would show who plays from there.")

func (s section) showBans(c echo.Context) error {
	past, now := pages.Field(c, "show") == "past", time.Now()
	page, err := s.store.Bans(c.Request().Context(), searchOf(c), !past, now)
	if err != nil {
		return err
	}
	return pages.Render(c, http.StatusOK, bansPage(c, s.layout(c, "Bans"), page, past, now))
}

func (s section) banRange(c echo.Context) error {
	if !seesAddresses(c) {
		return errAddressesRequired
	}
	addresses, err := moderation.ParseRange(pages.Field(c, "address"))
	if err != nil {
		return err
	}
	by := staff(c)
	reason, end, err := sentenceOf(c, by.Now)
	if err != nil {
		return err
	}
	if _, err := s.store.Ban(c.Request().Context(), by, moderation.BanOrder{Range: addresses, Reason: reason, EndsAt: end}); err != nil {
		return err
	}
	return admin.Done(c, s.delayed(c, "Banned "+moderation.RangeText(addresses)+lasting(end, by.Now)), bansPath)
}

func (s section) lift(c echo.Context) error {
	id := pages.Field(c, "ban")
	if err := s.store.Lift(c.Request().Context(), staff(c), id); err != nil {
		return err
	}
	return admin.Done(c, "Lifted ban "+id+".", bansPath)
}
