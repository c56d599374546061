package login

import (
	"net/http"
	"time"

	"github.com/labstack/echo/v4"

	"dlmp/authsite/accounts"
	"dlmp/authsite/keyring"
	"dlmp/authsite/moderation"
	"dlmp/authsite/pages"
	"dlmp/authsite/token"
)

// passGate is the one place where a login token is made, however the account was proved.
// It calls grant only for an account that may play.
func passGate(c echo.Context, kit *pages.Kit, keys *keyring.Ring, account accounts.Account, g gameRequest, grant func(time.Time) (string, error)) (string, error) {
	ctx, now := c.Request().Context(), time.Now() // A hash or Steam may have taken seconds.
	if account.Guest && g.server.ID == token.Matchmaking {
		return "", errRankedGuest
	}
	authority, err := kit.Roles.Authority(ctx, account.ID)
	if err != nil {
		return "", err
	}
	mute, err := moderation.Admit(ctx, kit.DB, moderation.Applicant{
		AccountID: account.ID, Guest: account.Guest, Authority: authority, Device: g.device, Address: pages.ClientAddress(c),
	}, now)
	if err != nil {
		return "", err
	}
	granted, err := grant(now)
	if err != nil {
		return "", err
	}
	inForce := authority.InForce()
	return keys.Signer(now).SignLogin(token.Login{
		Account: account.ID, Name: account.Name, Bot: account.Bot, Guest: account.Guest,
		Owner: inForce.Owner, Permissions: inForce.Permissions, Withheld: moderation.WithheldRank(authority),
		Mute: mute, Grant: granted, Nonce: g.nonce, Device: g.device,
	}, g.server.ID, now)
}

// grantLogin ends the game's form with a token, and records the device.
func (f *flow) grantLogin(account accounts.Account, remember bool) error {
	signed, err := passGate(f.c, f.Kit, f.Keys, account, *f.game, func(now time.Time) (string, error) {
		return f.Accounts.RecordDevice(f.ctx, account, f.source(), remember, now)
	})
	if err != nil {
		return err
	}
	if pages.WantsJSON(f.c) {
		return f.c.JSON(http.StatusOK, map[string]string{"token": signed})
	}
	f.screen = grantScreen(account, signed)
	return f.show()
}

// gateRefusal is a refusal with what a client needs to draw a ban itself.
type gateRefusal struct { //nolint:errname // It is only ever sent as JSON.
	pages.Refusal
	Reason string    `json:"reason,omitempty"`
	Until  time.Time `json:"until,omitzero"`
}

func (f *flow) refuseAtGate(refused *moderation.RefusedError) error {
	f.problem = pages.Refuse(http.StatusForbidden, refused.Code, "", refused.Message)
	if ban := refused.Ban; ban != nil && pages.WantsJSON(f.c) {
		return f.c.JSON(http.StatusForbidden, gateRefusal{f.problem, ban.Reason, ban.EndsAt.UTC()})
	}
	return f.problem.Send(f.c, f.page())
}

// create runs work that makes an account, unless the address has made too many or, in the game, it or the device is banned.
func (f *flow) create(work func() (accounts.Account, error)) (account accounts.Account, err error) {
	if err := f.checkNewcomer(); err != nil {
		return account, err
	}
	err = f.registrations.charge(f.c, succeeded, func() error {
		account, err = work()
		return err
	})
	return account, err
}

func (f *flow) checkNewcomer() error {
	if f.game == nil {
		return nil
	}
	return moderation.CheckNewcomer(f.ctx, f.DB, f.game.device, pages.ClientAddress(f.c), f.now)
}
