package accounts

import (
	"context"
	"database/sql"
	"errors"
	"time"

	"dlmp/authsite/onetime"
)

// ResetLifetime is how long a reset link works.
const ResetLifetime = 24 * time.Hour

// ErrBadReset means that a reset link is unknown, used, replaced or expired.
var ErrBadReset = errors.New("the reset link does not work")

var resetLink = onetime.Kind{Purpose: "reset", Lifetime: ResetLifetime}

// IssueReset returns the secret of a link that takes an account over, and ends any issued for it before.
// The account is unchanged until the link is used. This link is the shell's, and has no issuer.
func IssueReset(ctx context.Context, tx *sql.Tx, accountID string, now time.Time) (secret string, err error) {
	return IssueResetBy(ctx, tx, "", accountID, now)
}

// IssueResetBy is [IssueReset] for an admin, whose authority the same transaction has checked.
// The link ends when that changes, and when the admin's other sessions are logged out.
func IssueResetBy(ctx context.Context, tx *sql.Tx, issuerID, accountID string, now time.Time) (secret string, err error) {
	if _, err := Find(ctx, tx, accountID); err != nil {
		return "", err
	}
	if err := resetLink.Revoke(ctx, tx, accountID); err != nil {
		return "", err
	}
	return resetLink.IssueBy(ctx, tx, issuerID, accountID, now)
}

// AuthorityChanged ends what rested on the authority that an account had: its reset link, whose issuer may no longer
// outrank it; the links that it has issued; and its unproved sessions, which staff may not open.
func AuthorityChanged(ctx context.Context, tx *sql.Tx, accountID string) error {
	if err := resetLink.Revoke(ctx, tx, accountID); err != nil {
		return err
	}
	if err := resetLink.RevokeIssuedBy(ctx, tx, accountID); err != nil {
		return err
	}
	return endUnproved(ctx, tx, accountID)
}

// ResetPath returns what follows the site's origin in a reset link.
func ResetPath(secret string) string { return "/reset?token=" + secret }

// CheckReset returns the account that a link would reset. It does not use the link up.
func (s *Store) CheckReset(ctx context.Context, secret string, now time.Time) (Account, error) {
	id, err := resetLink.Check(ctx, s.db, secret, now)
	if err != nil {
		return Account{}, resetError(err)
	}
	return s.ByID(ctx, id)
}

// Reset uses a link up to set a new password. It removes every other credential, since any may be a thief's, ends all sessions,
// revokes all devices and forgives failed guesses. If it fails, the link still works.
// Signal [database.Standings] afterwards.
func (s *Store) Reset(ctx context.Context, secret, password string, now time.Time) (Account, error) {
	account, err := s.CheckReset(ctx, secret, now)
	if err != nil {
		return Account{}, err
	}
	hash, err := s.hashPassword(ctx, account, password)
	if err != nil {
		return Account{}, err
	}
	return transact(ctx, s, func(tx *sql.Tx) (Account, error) {
		id, err := resetLink.Redeem(ctx, tx, secret, now)
		if err != nil {
			return Account{}, resetError(err)
		}
		err = execEach(ctx, tx, id, `UPDATE accounts SET totp_secret = NULL WHERE id = $1`, `DELETE FROM passkeys WHERE account_id = $1`,
			`DELETE FROM identities WHERE account_id = $1`, `DELETE FROM guesses WHERE account_id = $1`)
		if err != nil {
			return Account{}, err
		}
		if err := revokeAll(ctx, tx, id, "", now); err != nil {
			return Account{}, err
		}
		if err := storePassword(ctx, tx, id, hash); err != nil {
			return Account{}, err
		}
		return Find(ctx, tx, id)
	})
}

func resetError(err error) error {
	if errors.Is(err, onetime.ErrInvalid) {
		return ErrBadReset
	}
	return err
}
