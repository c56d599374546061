package accounts

import (
	"context"
	"crypto/rand"
	"database/sql"
	"errors"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"dlmp/authsite/database"
	"dlmp/authsite/onetime"
)

// RecoveryCodes is how many an account gets at a time. Each has 80 random bits, which is enough for a fast hash.
const RecoveryCodes = 10

// ErrNoUseForCodes means that recovery codes would stand in for nothing: see [Account.UsesRecoveryCodes].
var ErrNoUseForCodes = errors.New("the account has no use for recovery codes")

// CleanCode returns a typed code in upper case, and forgives width, spaces and dashes.
func CleanCode(typed string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsSpace(r) || unicode.Is(unicode.Dash, r) {
			return -1
		}
		return unicode.ToUpper(r)
	}, norm.NFKC.String(typed))
}

// lookalikes reads the digits that base32 lacks as the letters that they resemble.
var lookalikes = strings.NewReplacer("0", "O", "1", "I", "8", "B")

func hashRecoveryCode(accountID, typed string) []byte {
	return onetime.Hash(accountID + " " + lookalikes.Replace(CleanCode(typed)))
}

func replaceRecoveryCodes(ctx context.Context, tx *sql.Tx, accountID string) ([]string, error) {
	if err := execEach(ctx, tx, accountID, deleteRecoveryCodes); err != nil {
		return nil, err
	}
	codes := make([]string, RecoveryCodes)
	for i := range codes {
		text := rand.Text()
		codes[i] = strings.Join([]string{text[:4], text[4:8], text[8:12], text[12:16]}, "-")
		_, err := tx.ExecContext(ctx, `INSERT INTO recovery_codes (account_id, code_hash) VALUES ($1, $2)`,
			accountID, hashRecoveryCode(accountID, codes[i]))
		if err != nil {
			return nil, err
		}
	}
	return codes, nil
}

const deleteRecoveryCodes = `DELETE FROM recovery_codes WHERE account_id = $1`

func spendRecoveryCode(ctx context.Context, q database.Querier, accountID, typed string) error {
	spent, err := database.Change(ctx, q, `DELETE FROM recovery_codes WHERE account_id = $1 AND code_hash = $2`,
		accountID, hashRecoveryCode(accountID, typed))
	if err == nil && !spent {
		return ErrWrongCode
	}
	return err
}

// RenewRecoveryCodes returns new codes, which replace the account's old ones. Only their hashes are stored.
func (s *Store) RenewRecoveryCodes(ctx context.Context, accountID, sessionID string) ([]string, error) {
	return transact(ctx, s, func(tx *sql.Tx) ([]string, error) {
		account, err := RequireSession(ctx, tx, accountID, sessionID)
		if err != nil {
			return nil, err
		}
		if !account.UsesRecoveryCodes() {
			return nil, ErrNoUseForCodes
		}
		return replaceRecoveryCodes(ctx, tx, accountID)
	})
}

// RecoveryCodesLeft counts those that are unused.
func (s *Store) RecoveryCodesLeft(ctx context.Context, accountID string) (left int, err error) {
	err = s.db.QueryRowContext(ctx, `SELECT COUNT(*) FROM recovery_codes WHERE account_id = $1`, accountID).Scan(&left)
	return left, err
}
