package login

import (
	"database/sql"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"time"

	"dlmp/authsite/accounts"
	"dlmp/authsite/database"
	"dlmp/authsite/onetime"
	"dlmp/authsite/pages"
)

// managePath takes a guest or a Steam user, who has nothing to type into the site's form, from the game to the account page.
const managePath = "/login/manage"

var manageLink = onetime.Kind{Purpose: "manage", Lifetime: 5 * time.Minute}

// manageFormat is a link's payload: the account, and the server and device that prove it.
const manageFormat = "%s %s %x"

var (
	errHasCredential = pages.Refuse(http.StatusForbidden, "has_credential", "",
		"This account has a password or a passkey. Log in to the site with that.")
	errStaffLink = pages.Refuse(http.StatusForbidden, "has_authority", "",
		"Staff cannot enter the site from the game. Ask an owner for a reset link, and set a password.")
	errManageLink = pages.Refuse(http.StatusGone, "link_used", "This link does not work",
		"It works once, for five minutes. Reload the game, and choose Manage this account again.")
)

// checkManageable keeps a device key, which the game server's page can use, from opening more than it must.
func (f *flow) checkManageable(account accounts.Account) error {
	if account.CanProve() {
		return errHasCredential
	}
	authority, err := f.Roles.Authority(f.ctx, account.ID)
	if err == nil && authority.IsStaff() {
		return errStaffLink
	}
	return err
}

// issueManageLink replaces the link that the device had.
func (f *flow) issueManageLink(account accounts.Account) (string, error) {
	if err := f.checkManageable(account); err != nil {
		return "", err
	}
	var secret string
	payload := fmt.Sprintf(manageFormat, account.ID, f.game.server.ID, []byte(f.game.device))
	err := database.Transact(f.ctx, f.DB, func(tx *sql.Tx) (err error) {
		if err = manageLink.Revoke(f.ctx, tx, payload); err == nil {
			secret, err = manageLink.IssueWith(f.ctx, tx, payload, f.now)
		}
		return err
	})
	return f.Origin + managePath + "?token=" + secret, err
}

func (f *flow) sendManageLink() error {
	account, err := f.accountOf(f.source())
	if err != nil {
		return err
	}
	link, err := f.issueManageLink(account)
	if err != nil {
		return err
	}
	return f.c.JSON(http.StatusOK, map[string]string{"url": link})
}

// managed returns the account of a link's payload, if the device proves it still.
func (f *flow) managed(payload string, lookupErr error) (accounts.Account, error) {
	if errors.Is(lookupErr, onetime.ErrInvalid) {
		return accounts.Account{}, errManageLink
	}
	if lookupErr != nil {
		return accounts.Account{}, lookupErr
	}
	var (
		id, serverID string
		key          []byte
	)
	if _, err := fmt.Sscanf(payload, manageFormat, &id, &serverID, &key); err != nil {
		return accounts.Account{}, fmt.Errorf("read a link to an account: %w", err)
	}
	account, err := f.accountOf(accounts.Source{ServerID: serverID, Device: key})
	if errors.Is(err, errNotRemembered) || (err == nil && account.ID != id) {
		return accounts.Account{}, errManageLink
	}
	if err != nil {
		return accounts.Account{}, err
	}
	return account, f.checkManageable(account)
}

// showManage does not use the link up, and logs nobody in to an account that they did not choose.
func (f *flow) showManage() error {
	account, err := f.managed(manageLink.Check(f.ctx, f.DB, f.field("token"), f.now))
	if err != nil {
		return err
	}
	f.screen, f.carried = manageScreen(account), url.Values{"token": {f.field("token")}}
	return f.show()
}

func (f *flow) manage() error {
	account, err := f.managed(manageLink.Redeem(f.ctx, f.DB, f.field("token"), f.now))
	if err != nil {
		return err
	}
	if err := f.StartUnprovedSession(f.c, account); err != nil {
		return err
	}
	return f.c.Redirect(http.StatusSeeOther, "/account")
}
