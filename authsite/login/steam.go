package login

import (
	"errors"
	"net/http"
	"strings"

	"dlmp/authsite/accounts"
	"dlmp/authsite/moderation"
	"dlmp/authsite/pages"
	"dlmp/authsite/steam"
)

var (
	errSteamOff    = pages.Refuse(http.StatusNotFound, "steam_off", "", "This site has no Steam sign-in.")
	errNotATicket  = pages.Invalid("ticket", "The ticket must be 1 to 2560 bytes in hexadecimal.")
	errBadTicket   = pages.Refuse(http.StatusUnauthorized, "bad_ticket", "", "Steam did not accept the ticket. Restart the game and try again.").Beside("ticket")
	errUsedTicket  = pages.Refuse(http.StatusUnauthorized, "bad_ticket", "", "The ticket has been used. Get a new one from Steam.").Beside("ticket")
	errSteamBanned = pages.Refuse(http.StatusForbidden, moderation.CodeBanned, "", "The game's publisher has banned this Steam account.")
	errSteamIsAway = pages.Refuse(http.StatusServiceUnavailable, "steam_unavailable", "",
		"The site cannot get an answer from Steam. Nothing is wrong with your account. Try again shortly.")
)

func steamIdentity(id string) accounts.Identity {
	return accounts.Identity{Provider: accounts.Steam, Subject: id}
}

// redeemTicket asks Steam whose the request's ticket is, and spends it unless check refuses first.
func (f *flow) redeemTicket(check func(steamID string) error) (steamID string, err error) {
	if f.steam == nil {
		return "", errSteamOff
	}
	ticket, ok := steam.ParseTicket(f.field("ticket"))
	if !ok {
		return "", errNotATicket
	}
	err = f.failedLogins.charge(f.c, isWrongGuess, func() error {
		user, err := f.askSteam(ticket)
		if err != nil {
			return err
		}
		if steamID = user.ID; user.PublisherBanned {
			return errSteamBanned
		}
		if err := check(steamID); err != nil {
			return err
		}
		return spendTicket(f.ctx, f.DB, ticket, steamID, f.now)
	})
	return steamID, err
}

// askSteam counts every verdict against the address, good ones too, since Steam rations the site's calls.
func (f *flow) askSteam(ticket steam.Ticket) (user steam.User, err error) {
	judged := func(err error) bool { return err == nil || errors.Is(err, steam.ErrBadTicket) }
	err = f.tickets.charge(f.c, judged, func() error {
		user, err = f.steam.Authenticate(f.ctx, ticket)
		return err
	})
	if outage, ok := errors.AsType[*steam.UnavailableError](err); ok {
		if f.ctx.Err() == nil {
			f.outageLog.Do(func() { f.Log.Warn("Steam sign-in is not working", "cause", outage.Cause) })
		}
		return user, errSteamIsAway.Retry(outage.RetryAfter)
	}
	if errors.Is(err, steam.ErrBadTicket) {
		f.Log.Debug("a Steam sign-in failed", "error", err)
	}
	return user, err
}

func (f *flow) logInWithSteam() error {
	var account accounts.Account
	name := strings.TrimSpace(f.field("name"))
	steamID, err := f.redeemTicket(func(steamID string) (err error) {
		if account, err = f.Accounts.ByIdentity(f.ctx, steamIdentity(steamID)); !errors.Is(err, accounts.ErrUnknown) {
			return err
		}
		return f.checkChosenName(name) // The same ticket can then be sent with another.
	})
	if err == nil && account.ID == "" {
		account, err = f.create(func() (accounts.Account, error) {
			return f.Accounts.RegisterIdentity(f.ctx, steamIdentity(steamID), name, f.now)
		})
	}
	if err == nil && account.HasTOTP {
		err = f.Accounts.AskForCode(f.ctx, account, f.now)
	}
	return f.afterFirstStep(account, err, "")
}

func (f *flow) checkChosenName(typed string) error {
	if typed == "" {
		return nil
	}
	name, err := accounts.CleanName(typed)
	if err != nil {
		return err
	}
	return accounts.CheckNameFree(f.ctx, f.DB, name)
}

// linkSteam links nothing until the second factor has been passed too. A wrong password leaves the ticket unspent.
func (f *flow) linkSteam() error {
	var (
		account accounts.Account
		outcome error
	)
	steamID, err := f.redeemTicket(func(string) error {
		// This is within the ticket's attempt, so the password takes none of its own.
		if account, outcome = f.checkPassword(""); needsCode(outcome) {
			return nil
		}
		return outcome
	})
	if err != nil {
		return err
	}
	return f.afterFirstStep(account, outcome, steamID)
}
