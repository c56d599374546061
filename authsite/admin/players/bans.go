package players

import (
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/labstack/echo/v4"

	"dlmp/authsite/admin"
	"dlmp/authsite/link"
	"dlmp/authsite/moderation"
	"dlmp/authsite/pages"
)

func (s section) showBans(c echo.Context) error {
	past, now := pages.Field(c, "show") == "past", time.Now()
	page, err := s.store.Bans(c.Request().Context(), searchOf(c), !past, now)
	if err != nil {
		return err
	}
	return pages.Render(c, http.StatusOK, bansPage(c, s.layout(c, "Bans"), page, past, now))
}

func (s section) banRange(c echo.Context) error {
	addresses, err := moderation.ParseRange(pages.Field(c, "address"))
	if err != nil {
		return err
	}
	by := staff(c)
	reason, end, err := sentenceOf(c, by.Now)
	if err != nil {
		return err
	}
	id, err := s.store.Ban(c.Request().Context(), by, moderation.BanOrder{Range: addresses, Reason: reason, EndsAt: end})
	if covered, ok := errors.AsType[*moderation.CoveredError](err); ok {
		return pages.Refuse(http.StatusConflict, "already_banned", "Not done", fmt.Sprintf("Ban %s, of %s, already covers that. %s",
			covered.By.ID, moderation.RangeText(covered.By.Range), link.Ending(covered.By.EndsAt, by.Now))).Beside("address")
	}
	if err != nil {
		return err
	}
	message := "Banned " + moderation.RangeText(addresses) + lasting(end, by.Now)
	if others := s.overlapping(c, id); others != "" {
		message += " Some or all of it is also under " + others + "."
	}
	return admin.Done(c, s.delayed(c, message), bansPath)
}

func (s section) lift(c echo.Context) error {
	id := pages.Field(c, "ban")
	if err := s.store.Lift(c.Request().Context(), staff(c), id); err != nil {
		return err
	}
	message := "Lifted ban " + id + "."
	if others := s.overlapping(c, id); others != "" {
		message += " The same account, device or address is still under " + others + "."
	}
	return admin.Done(c, message, bansPath)
}

// overlapping names the other bans that hold for what one covers, and is empty if there is none.
func (s section) overlapping(c echo.Context, id string) string {
	const named = 3
	ids, err := s.store.Overlapping(c.Request().Context(), id, time.Now())
	switch {
	case err != nil: // The act is done, and an error must not say otherwise.
		s.Log.Error("the site cannot tell which bans overlap another", "ban", id, "error", err)
		return ""
	case len(ids) == 0:
		return ""
	case len(ids) == 1:
		return "ban " + ids[0]
	case len(ids) > named:
		ids = append(ids[:named], fmt.Sprintf("%d more", len(ids)-named))
	}
	return "bans " + strings.Join(ids[:len(ids)-1], ", ") + " and " + ids[len(ids)-1]
}
