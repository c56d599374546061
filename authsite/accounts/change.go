package accounts

import (
	"context"
	"database/sql"
	"errors"
	"time"

	"dlmp/authsite/database"
)

// The refusals of a change to an account.
var (
	ErrLastWayIn = errors.New("the account would be left with no way to log in")
	ErrLastOwner = errors.New("the site would be left with no owner")
)

// ChangeCredentials runs change, which adds or removes a credential, and then holds the account to the rules:
// one way in remains, a guest that gains one is a guest no more, and recovery codes exist just while they have a use.
// If they have gained one, it returns them, to be shown once.
func ChangeCredentials(ctx context.Context, tx *sql.Tx, accountID string, change func() error) (recoveryCodes []string, err error) {
	before, err := Find(ctx, tx, accountID)
	if err != nil {
		return nil, err
	}
	if err := change(); err != nil {
		return nil, err
	}
	after, err := Find(ctx, tx, accountID)
	if err != nil {
		return nil, err
	}
	if !after.CanProve() && !after.HasIdentity {
		return nil, ErrLastWayIn
	}
	if err := execEach(ctx, tx, accountID, `UPDATE accounts SET guest_key = NULL WHERE id = $1`); err != nil {
		return nil, err
	}
	switch {
	case !after.UsesRecoveryCodes():
		return nil, execEach(ctx, tx, accountID, deleteRecoveryCodes)
	case !before.UsesRecoveryCodes() || before.HasPassword != after.HasPassword:
		// Codes that were only a second step never become enough on their own.
		return replaceRecoveryCodes(ctx, tx, accountID)
	}
	return nil, nil
}

// AdmitCredential comes first in a transaction in which a session adds a password or a passkey. It is [RequireSession],
// and if the account has neither yet, this session counts as proved and every other unproved one ends.
func AdmitCredential(ctx context.Context, tx *sql.Tx, accountID, sessionID string, now time.Time) (Account, error) {
	account, err := RequireSession(ctx, tx, accountID, sessionID)
	if err != nil || account.CanProve() {
		return account, err
	}
	if err := noteProof(ctx, tx, sessionID, now); err != nil {
		return Account{}, err
	}
	return account, endUnproved(ctx, tx, accountID)
}

// SetPassword gives the account a password. If that replaces one, every session but the one named ends and
// every device is revoked.
func (s *Store) SetPassword(ctx context.Context, accountID, sessionID, typed string, now time.Time) error {
	holder, err := RequireSession(ctx, s.db, accountID, sessionID)
	if err != nil {
		return err
	}
	hash, err := s.hashPassword(ctx, holder, typed)
	if err != nil {
		return err
	}
	return database.Transact(ctx, s.db, func(tx *sql.Tx) error {
		account, err := AdmitCredential(ctx, tx, accountID, sessionID, now)
		if err != nil {
			return err
		}
		if account.HasPassword {
			if err := revokeAll(ctx, tx, accountID, sessionID, now); err != nil {
				return err
			}
		}
		return storePassword(ctx, tx, accountID, hash)
	})
}

func (s *Store) hashPassword(ctx context.Context, account Account, typed string) (hash string, err error) {
	password, err := cleanPassword(typed)
	if err != nil {
		return "", err
	}
	err = s.turns.take(ctx, NameKey(account.Name), func(ctx context.Context) (err error) {
		hash, err = s.hasher.hash(ctx, password)
		return err
	})
	return hash, err
}

func storePassword(ctx context.Context, tx *sql.Tx, accountID, hash string) error {
	_, err := ChangeCredentials(ctx, tx, accountID, func() error {
		_, err := tx.ExecContext(ctx, `UPDATE accounts SET password_hash = $2 WHERE id = $1`, accountID, hash)
		return err
	})
	if err != nil {
		return err
	}
	return resetLink.Revoke(ctx, tx, accountID)
}

// RemovePassword leaves the account to its passkeys, of which it needs one, and returns new recovery codes.
// TOTP goes with the password. Sessions and devices end as in [Store.SetPassword].
func (s *Store) RemovePassword(ctx context.Context, accountID, sessionID string, now time.Time) (recoveryCodes []string, err error) {
	return transact(ctx, s, func(tx *sql.Tx) ([]string, error) {
		account, err := RequireSession(ctx, tx, accountID, sessionID)
		if err != nil || !account.HasPassword {
			return nil, err
		}
		if !account.HasPasskey {
			return nil, ErrLastWayIn
		}
		if err := revokeAll(ctx, tx, accountID, sessionID, now); err != nil {
			return nil, err
		}
		return ChangeCredentials(ctx, tx, accountID, func() error {
			return execEach(ctx, tx, accountID, `UPDATE accounts SET password_hash = NULL, totp_secret = NULL WHERE id = $1`)
		})
	})
}

// LogOutElsewhere ends every session but the one named, and revokes every device.
func (s *Store) LogOutElsewhere(ctx context.Context, accountID, sessionID string, now time.Time) error {
	return database.Transact(ctx, s.db, func(tx *sql.Tx) error {
		if _, err := RequireSession(ctx, tx, accountID, sessionID); err != nil {
			return err
		}
		return revokeAll(ctx, tx, accountID, sessionID, now)
	})
}

const countRevocation = `UPDATE accounts SET revocations = revocations + 1 WHERE id = $1`

// logOutOthers leaves only the named session, and game sessions that have begun, able to go on without a new proof.
// What an intruder may have prepared goes too: unfinished logins, known places, and the reset links that the account has issued.
func logOutOthers(ctx context.Context, tx *sql.Tx, accountID, sessionID string) error {
	if _, err := tx.ExecContext(ctx, `DELETE FROM sessions WHERE account_id = $1 AND id <> $2`, accountID, sessionID); err != nil {
		return err
	}
	if err := loginTicket.Revoke(ctx, tx, accountID); err != nil {
		return err
	}
	if err := resetLink.RevokeIssuedBy(ctx, tx, accountID); err != nil {
		return err
	}
	if err := forgetOtherPlaces(ctx, tx, accountID, sessionID); err != nil {
		return err
	}
	return execEach(ctx, tx, accountID, countRevocation, `UPDATE devices SET remembered = FALSE WHERE account_id = $1`,
		`DELETE FROM pending_logins WHERE account_id = $1`,
		`DELETE FROM login_codes WHERE session_hash IN (SELECT token_hash FROM sessions WHERE account_id = $1)`)
}

// revokeAll ends the game sessions too.
func revokeAll(ctx context.Context, tx *sql.Tx, accountID, sessionID string, now time.Time) error {
	if err := logOutOthers(ctx, tx, accountID, sessionID); err != nil {
		return err
	}
	_, err := tx.ExecContext(ctx, `UPDATE devices SET revoked_at = $2 WHERE account_id = $1 AND revoked_at IS NULL`, accountID, now.UnixMilli())
	return err
}

// Delete removes an account with every row that refers to it, and notes its id in deleted_accounts for
// the game servers. It refuses the last owner. Signal [database.Standings] after the commit.
func Delete(ctx context.Context, tx *sql.Tx, accountID string, now time.Time) error {
	account, err := Find(ctx, tx, accountID)
	if err != nil {
		return err
	}
	var owners, last int64
	err = tx.QueryRowContext(ctx, `
		SELECT (SELECT COUNT(*) FROM accounts WHERE owner), (SELECT COALESCE(MAX(sequence), 0) FROM deleted_accounts)`).Scan(&owners, &last)
	if err != nil {
		return err
	}
	if account.Owner && owners == 1 {
		return ErrLastOwner
	}
	// The time keeps the sequence rising after an older backup has been restored.
	_, err = tx.ExecContext(ctx, `INSERT INTO deleted_accounts (sequence, account_id) VALUES ($1, $2)`, max(last+1, now.UnixMilli()), accountID)
	if err != nil {
		return err
	}
	return execEach(ctx, tx, accountID, `DELETE FROM accounts WHERE id = $1`, `DELETE FROM one_time_tokens WHERE payload = $1`)
}
