package login

import (
	"net/http"
	"time"

	"dlmp/authsite/accounts"
	"dlmp/authsite/moderation"
	"dlmp/authsite/pages"
	"dlmp/authsite/token"
)

// grantLogin is the one place where a login token is made, however the account was proved.
func (f *flow) grantLogin(account accounts.Account, remember bool) error {
	g, from, now := f.game, f.source(), time.Now() // A hash or Steam may have taken seconds.
	authority, err := f.Roles.Authority(f.ctx, account.ID)
	if err != nil {
		return err
	}
	mute, err := moderation.Admit(f.ctx, f.DB, moderation.Applicant{
		AccountID: account.ID, Guest: account.Guest, Authority: authority, ServerID: g.server.ID, Device: g.device, Address: from.Address,
	}, now)
	if err != nil {
		return err
	}
	grant, err := f.Accounts.RecordDevice(f.ctx, account, from, remember, now)
	if err != nil {
		return err
	}
	inForce := authority.InForce()
	signed, err := f.Keys.Signer(now).SignLogin(token.Login{
		Account: account.ID, Name: account.Name, Bot: account.Bot, Guest: account.Guest,
		Owner: inForce.Owner, Permissions: inForce.Permissions, Withheld: moderation.WithheldRank(authority),
		Mute: mute, Grant: grant, Nonce: g.nonce, Device: g.device,
	}, g.server.ID, now)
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
