package login

import (
	"context"
	"crypto/rand"
	"database/sql"
	"encoding/base64"
	"errors"
	"time"

	"dlmp/authsite/accounts"
	"dlmp/authsite/onetime"
	"dlmp/authsite/pages"
)

// forComeback names the pending login of a player who has left a game for a ranked match. It is bound to the device's grant.
const forComeback = "comeback"

// IssueComeback returns a secret with which a device that is playing can log in to the same server once more, although
// it is not remembered. It replaces any earlier one of the account, and ends with the grant and with other pending logins.
func IssueComeback(ctx context.Context, kit *pages.Kit, p Proof, until time.Time) (string, error) {
	secret := rand.Text()
	_, err := kit.DB.ExecContext(ctx, `DELETE FROM pending_logins WHERE account_id = $1 AND step = $2`, p.Account.ID, forComeback)
	if err == nil {
		_, err = kit.DB.ExecContext(ctx, `
			INSERT INTO pending_logins (token_hash, account_id, step, binding, remember, steam_id, expires_at) VALUES ($1, $2, $3, $4, FALSE, '', $5)`,
			onetime.Hash(secret), p.Account.ID, forComeback, p.Grant, until.UnixMilli())
	}
	return secret, err
}

// comeBack logs in the account that the request's secret stands for, and reports false if that stands for none.
// The device stays as remembered, or not, as it was.
func (f *flow) comeBack() (bool, error) {
	secret := f.field("comeback")
	if secret == "" {
		return false, nil
	}
	var id, grant string
	var remembered bool
	err := f.DB.QueryRowContext(f.ctx, `
		DELETE FROM pending_logins WHERE token_hash = $1 AND step = $2 AND expires_at > $3
			AND binding IN (SELECT grant_id FROM devices WHERE server_id = $4 AND device_key = $5 AND revoked_at IS NULL)
		RETURNING account_id, binding`,
		onetime.Hash(secret), forComeback, f.now.UnixMilli(), f.game.server.ID, base64.RawURLEncoding.EncodeToString(f.game.device)).Scan(&id, &grant)
	var account accounts.Account
	if err == nil {
		account, err = f.Accounts.ByID(f.ctx, id)
	}
	if err == nil { // after the account is read, so that a revocation is noticed either here or by grantLogin
		err = f.DB.QueryRowContext(f.ctx, `SELECT remembered FROM devices WHERE grant_id = $1 AND revoked_at IS NULL`, grant).Scan(&remembered)
	}
	switch {
	case errors.Is(err, sql.ErrNoRows):
		return false, nil
	case err != nil:
		return false, err
	}
	return true, f.grantLogin(account, remembered)
}
