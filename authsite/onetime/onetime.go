// Package onetime issues secrets that work once, also under a race, and stores only their hashes.
// Of ours it imports only database.
package onetime

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"time"

	"dlmp/authsite/database"
)

// ErrInvalid means that a secret is unknown, used, expired or meant for something else.
var ErrInvalid = errors.New("the one-time token is unknown, used or expired")

// Kind is one use of secrets. A secret of one kind is worthless for another.
type Kind struct {
	// Purpose is stored with each secret.
	Purpose  string
	Lifetime time.Duration
}

// Issue returns a new secret of 128 random bits.
func (k Kind) Issue(ctx context.Context, q database.Querier, now time.Time) (string, error) {
	if _, err := q.ExecContext(ctx, `DELETE FROM one_time_tokens WHERE expires_at <= $1`, now.UnixMilli()); err != nil {
		return "", err
	}
	secret := rand.Text()
	_, err := q.ExecContext(ctx, `INSERT INTO one_time_tokens (token_hash, purpose, expires_at) VALUES ($1, $2, $3)`,
		Hash(secret), k.Purpose, now.Add(k.Lifetime).UnixMilli())
	return secret, err
}

// Check returns [ErrInvalid] unless the secret could be redeemed now. It does not use it up.
func (k Kind) Check(ctx context.Context, q database.Querier, secret string, now time.Time) error {
	var valid bool
	err := q.QueryRowContext(ctx,
		`SELECT EXISTS (SELECT 1 FROM one_time_tokens WHERE token_hash = $1 AND purpose = $2 AND expires_at > $3)`,
		Hash(secret), k.Purpose, now.UnixMilli()).Scan(&valid)
	if err == nil && !valid {
		return ErrInvalid
	}
	return err
}

// Redeem uses the secret up. Call it in the transaction that does what the secret allows,
// so that a failure leaves the secret usable.
func (k Kind) Redeem(ctx context.Context, q database.Querier, secret string, now time.Time) error {
	redeemed, err := database.Change(ctx, q,
		`DELETE FROM one_time_tokens WHERE token_hash = $1 AND purpose = $2 AND expires_at > $3`,
		Hash(secret), k.Purpose, now.UnixMilli())
	if err == nil && !redeemed {
		return ErrInvalid
	}
	return err
}

// RevokeAll ends every secret of this kind.
func (k Kind) RevokeAll(ctx context.Context, q database.Querier) error {
	_, err := q.ExecContext(ctx, `DELETE FROM one_time_tokens WHERE purpose = $1`, k.Purpose)
	return err
}

// Hash returns the form in which a random secret is stored. It is too fast for passwords.
func Hash(secret string) []byte {
	sum := sha256.Sum256([]byte(secret))
	return sum[:]
}
