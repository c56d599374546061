package accounts

import (
	"context"
	"crypto/rand"
	"database/sql"
	"errors"
	"time"

	"dlmp/authsite/database"
	"dlmp/authsite/onetime"
)

// Limits of browser sessions.
const (
	SessionLifetime = 30 * 24 * time.Hour
	// MaxSessions is how many sessions an account may have. One more ends the oldest.
	MaxSessions = 20
)

// ErrNoSession means that a session's secret is unknown, ended or expired.
var ErrNoSession = errors.New("not logged in")

// StartSession returns the secret of a new session. Only its hash is stored.
func (s *Store) StartSession(ctx context.Context, accountID string, now time.Time) (string, error) {
	secret := rand.Text()
	err := database.Transact(ctx, s.db, func(tx *sql.Tx) error {
		if _, err := tx.ExecContext(ctx, `DELETE FROM sessions WHERE expires_at <= $1`, now.UnixMilli()); err != nil {
			return err
		}
		_, err := tx.ExecContext(ctx, `
			DELETE FROM sessions WHERE account_id = $1 AND token_hash NOT IN
				(SELECT token_hash FROM sessions WHERE account_id = $1 ORDER BY created_at DESC LIMIT $2)`,
			accountID, MaxSessions-1)
		if err != nil {
			return err
		}
		_, err = tx.ExecContext(ctx, `INSERT INTO sessions (token_hash, account_id, created_at, expires_at) VALUES ($1, $2, $3, $4)`,
			onetime.Hash(secret), accountID, now.UnixMilli(), now.Add(SessionLifetime).UnixMilli())
		return err
	})
	return secret, err
}

// BySession returns the account that a session belongs to, as it is now.
func (s *Store) BySession(ctx context.Context, secret string, now time.Time) (Account, error) {
	account, err := Scan(s.db.QueryRowContext(ctx, `
		SELECT `+Columns+` FROM sessions JOIN accounts ON accounts.id = sessions.account_id
		WHERE token_hash = $1 AND expires_at > $2`, onetime.Hash(secret), now.UnixMilli()).Scan)
	if errors.Is(err, sql.ErrNoRows) {
		return Account{}, ErrNoSession
	}
	return account, err
}

// EndSession ends a session, if it exists.
func (s *Store) EndSession(ctx context.Context, secret string) error {
	_, err := s.db.ExecContext(ctx, `DELETE FROM sessions WHERE token_hash = $1`, onetime.Hash(secret))
	return err
}
