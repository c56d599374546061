package accounts

import (
	"context"
	"crypto/rand"
	"database/sql"
	"encoding/base32"
	"errors"
	"net/url"
	"strings"
	"time"

	"github.com/pquerna/otp/hotp"

	"dlmp/authsite/database"
)

// The parameters of RFC 6238 that every authenticator app takes: SHA-1, and these.
const (
	totpDigits     = 6
	totpPeriod     = 30 // seconds
	totpSecretSize = 20
)

// The refusals of turning TOTP on.
var (
	ErrTOTPIsOn          = errors.New("TOTP is on already")
	ErrTOTPNeedsPassword = errors.New("TOTP is the second step after a password, and the account has none")
)

// DraftTOTP returns the secret, in base32, that a session may turn on. It stays the same until then.
func (s *Store) DraftTOTP(ctx context.Context, sessionID string) (secret string, err error) {
	fresh := make([]byte, totpSecretSize)
	_, _ = rand.Read(fresh) // It never fails.
	err = s.db.QueryRowContext(ctx, `UPDATE sessions SET totp_draft = COALESCE(totp_draft, $2) WHERE id = $1 RETURNING totp_draft`,
		sessionID, base32.StdEncoding.EncodeToString(fresh)).Scan(&secret)
	if errors.Is(err, sql.ErrNoRows) {
		return "", ErrNoSession
	}
	return secret, err
}

// TOTPLink returns the otpauth address that a QR code holds.
func TOTPLink(site, name, secret string) string {
	// A colon parts the site from the name, and apps do not read a plus as a space.
	escape := func(text string) string {
		return strings.ReplaceAll(url.QueryEscape(strings.ReplaceAll(text, ":", " ")), "+", "%20")
	}
	return "otpauth://totp/" + escape(site) + ":" + escape(name) + "?secret=" + secret + "&issuer=" + escape(site)
}

// EnableTOTP turns on the session's draft, if the code fits it, and returns new recovery codes.
// What a password alone had opened is closed: other sessions end, and devices are no longer remembered.
func (s *Store) EnableTOTP(ctx context.Context, accountID, sessionID, code string, now time.Time) (recoveryCodes []string, err error) {
	return transact(ctx, s, func(tx *sql.Tx) ([]string, error) {
		var draft string
		account, err := Scan(tx.QueryRowContext(ctx, `
			SELECT `+Columns+`, COALESCE(totp_draft, '') FROM accounts JOIN sessions ON sessions.account_id = accounts.id
			WHERE accounts.id = $1 AND sessions.id = $2`, accountID, sessionID).Scan, &draft)
		step := matchTOTP(draft, CleanCode(code), now)
		switch {
		case errors.Is(err, sql.ErrNoRows):
			return nil, ErrNoSession
		case err != nil:
			return nil, err
		case account.HasTOTP:
			return nil, ErrTOTPIsOn
		case !account.HasPassword:
			return nil, ErrTOTPNeedsPassword
		case step == 0:
			return nil, ErrWrongCode
		}
		if _, err := tx.ExecContext(ctx, `UPDATE accounts SET totp_secret = $2, totp_step = $3 WHERE id = $1`, accountID, draft, step); err != nil {
			return nil, err
		}
		if err := execEach(ctx, tx, accountID, `UPDATE sessions SET totp_draft = NULL WHERE account_id = $1`); err != nil {
			return nil, err
		}
		if err := logOutOthers(ctx, tx, accountID, sessionID); err != nil {
			return nil, err
		}
		return replaceRecoveryCodes(ctx, tx, accountID)
	})
}

// DisableTOTP turns it off, and with it the recovery codes that stood in for it.
func (s *Store) DisableTOTP(ctx context.Context, accountID, sessionID string) error {
	return database.Transact(ctx, s.db, func(tx *sql.Tx) error {
		if _, err := RequireSession(ctx, tx, accountID, sessionID); err != nil {
			return err
		}
		_, err := ChangeCredentials(ctx, tx, accountID, func() error {
			return execEach(ctx, tx, accountID, `UPDATE accounts SET totp_secret = NULL WHERE id = $1`)
		})
		return err
	})
}

// matchTOTP returns the latest step, within one of now, whose code this is, or 0.
func matchTOTP(secret, code string, now time.Time) int64 {
	current := now.Unix() / totpPeriod
	for step := current + 1; secret != "" && step >= max(current-1, 1); step-- {
		if hotp.Validate(code, uint64(step), secret) {
			return step
		}
	}
	return 0
}

// spendTOTP takes a code only if it is of a later step than the last one taken.
func spendTOTP(ctx context.Context, tx *sql.Tx, accountID, code string, now time.Time) error {
	var (
		secret string
		last   int64
	)
	err := tx.QueryRowContext(ctx, `SELECT COALESCE(totp_secret, ''), totp_step FROM accounts WHERE id = $1`, accountID).Scan(&secret, &last)
	if err != nil {
		return err
	}
	step := matchTOTP(secret, code, now)
	if step <= last {
		return ErrWrongCode
	}
	_, err = tx.ExecContext(ctx, `UPDATE accounts SET totp_step = $2 WHERE id = $1`, accountID, step)
	return err
}
