package players

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/labstack/echo/v4"

	"dlmp/authsite/accounts"
	"dlmp/authsite/admin"
	"dlmp/authsite/link"
	"dlmp/authsite/moderation"
	"dlmp/authsite/pages"
	"dlmp/authsite/servers"
)

// maxNoteLength is in characters.
const maxNoteLength = 1000

func staff(c echo.Context) moderation.Staff {
	return moderation.Staff{Actor: admin.Actor(c), Authority: pages.VisitorOf(c).Authority, Now: time.Now()}
}

func reasonOf(c echo.Context) (string, error) {
	return admin.Line(c, "reason", moderation.MaxReasonLength, "Give a reason. The player will see it.")
}

// An accountAct does something to the account that a form names, and returns what to tell the admin.
type accountAct func(c echo.Context, by moderation.Staff, target accounts.Account) (string, error)

func (s section) onAccount(act accountAct) echo.HandlerFunc {
	return func(c echo.Context) error {
		target, err := s.Accounts.ByID(c.Request().Context(), pages.Field(c, "account"))
		if err != nil {
			return err
		}
		message, err := act(c, staff(c), target)
		if err != nil {
			return err
		}
		return admin.Done(c, message, recordPath(target.ID))
	}
}

// delayed adds to the news of an act where it cannot take effect yet.
func (s section) delayed(c echo.Context, message string) string {
	statuses, _ := s.Hub.Statuses(c.Request().Context()) // The act is done, and an error must not say otherwise.
	switch down := slices.DeleteFunc(statuses, func(server servers.Status) bool { return server.Up }); len(down) {
	case 0:
		return message
	case 1:
		return fmt.Sprintf("%s The link to %s is down, so it takes effect there when that returns.", message, admin.Isolate(down[0].Title()))
	default:
		return fmt.Sprintf("%s The links to %d servers are down, so it takes effect there when they return.", message, len(down))
	}
}

func (s section) note(c echo.Context, by moderation.Staff, target accounts.Account) (string, error) {
	text, err := admin.Line(c, "text", maxNoteLength, "Write the note.")
	if err != nil {
		return "", err
	}
	return "Saved the note.", s.store.Note(c.Request().Context(), by, target, text)
}

func (s section) removeNote(c echo.Context, by moderation.Staff, target accounts.Account) (string, error) {
	id, _ := strconv.ParseInt(pages.Field(c, "note"), 10, 64) // No note has the id 0.
	return "Removed the note.", s.store.RemoveNote(c.Request().Context(), by, target, id)
}

func (s section) warn(c echo.Context, by moderation.Staff, target accounts.Account) (string, error) {
	text, err := admin.Line(c, "reason", moderation.MaxReasonLength, "Write the warning. The player will see it.")
	if err != nil {
		return "", err
	}
	if err := s.store.Warn(c.Request().Context(), by, target, text); err != nil {
		return "", err
	}
	message := "Warned " + admin.Isolate(target.Name) + "."
	if statuses, err := s.Hub.Statuses(c.Request().Context()); err == nil && findOnline(statuses, target.ID) == nil {
		return s.delayed(c, message+" They will see it when they next play."), nil
	}
	return message, nil
}

func (s section) mute(c echo.Context, by moderation.Staff, target accounts.Account) (string, error) {
	reason, end, err := sentenceOf(c, by.Now)
	if err != nil {
		return "", err
	}
	return s.delayed(c, "Muted "+admin.Isolate(target.Name)+lasting(end, by.Now)), s.store.Mute(c.Request().Context(), by, target, reason, end)
}

func (s section) unmute(c echo.Context, by moderation.Staff, target accounts.Account) (string, error) {
	return s.delayed(c, "Unmuted "+admin.Isolate(target.Name)+"."), s.store.Unmute(c.Request().Context(), by, target)
}

func (s section) ban(c echo.Context, by moderation.Staff, target accounts.Account) (string, error) {
	reason, end, err := sentenceOf(c, by.Now)
	if err != nil {
		return "", err
	}
	_, err = s.store.Ban(c.Request().Context(), by, moderation.BanOrder{
		Account: target, Devices: pages.Field(c, "devices") != "", LastAddress: pages.Field(c, "address") != "", Reason: reason, EndsAt: end,
	})
	return s.delayed(c, "Banned "+admin.Isolate(target.Name)+lasting(end, by.Now)), err
}

func (s section) reset(c echo.Context) error {
	ctx, by := c.Request().Context(), staff(c)
	target, err := s.Accounts.ByID(ctx, pages.Field(c, "account"))
	if err != nil {
		return err
	}
	// Whoever holds the link holds the account, with all that it has been given.
	if err := s.store.CheckPunish(ctx, by, target.ID); err != nil {
		return err
	}
	if err := s.RequireRecentProof(c); err != nil {
		return err
	}
	secret, err := s.Roles.IssueReset(ctx, by.Actor, pages.VisitorOf(c).Browser.ID, target, by.Now)
	if err != nil {
		return err
	}
	return admin.Reveal(c, strings.Join([]string{
		"Give this link to " + admin.Isolate(target.Name) + " and nobody else.",
		"It works once, within " + link.Span(accounts.ResetLifetime) + ", and replaces all of the account's credentials with a new password.",
	}, " "), s.Origin+accounts.ResetPath(secret))
}
