// Package onetime issues secrets that work once, also under a race, and stores only their hashes.
// Of ours it imports only database.
package onetime

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"database/sql"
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
	return k.IssueWith(ctx, q, "", now)
}

// IssueWith is [Kind.Issue] for a secret that stands for something, such as an account's id.
func (k Kind) IssueWith(ctx context.Context, q database.Querier, payload string, now time.Time) (string, error) {
	return k.IssueBy(ctx, q, "", payload, now)
}

// IssueBy is [Kind.IssueWith] for a secret that rests on an account's authority. It ends when that account is deleted.
func (k Kind) IssueBy(ctx context.Context, q database.Querier, issuerID, payload string, now time.Time) (string, error) {
	if err := dropExpired(ctx, q, now); err != nil {
		return "", err
	}
	secret := rand.Text()
	_, err := q.ExecContext(ctx, `
		INSERT INTO one_time_tokens (token_hash, purpose, payload, issuer_id, expires_at) VALUES ($1, $2, $3, NULLIF($4, ''), $5)`,
		Hash(secret), k.Purpose, payload, issuerID, now.Add(k.Lifetime).UnixMilli())
	return secret, err
}

// Check returns the secret's payload, or [ErrInvalid] unless it could be redeemed now. It does not use it up.
func (k Kind) Check(ctx context.Context, q database.Querier, secret string, now time.Time) (payload string, err error) {
	return k.find(ctx, q, `SELECT payload FROM one_time_tokens WHERE `+isValid, secret, now)
}

// Redeem uses the secret up and returns its payload. Call it in the transaction that does what the secret allows,
// so that a failure leaves the secret usable.
func (k Kind) Redeem(ctx context.Context, q database.Querier, secret string, now time.Time) (payload string, err error) {
	return k.find(ctx, q, `DELETE FROM one_time_tokens WHERE `+isValid+` RETURNING payload`, secret, now)
}

const isValid = `token_hash = $1 AND purpose = $2 AND expires_at > $3`

func (k Kind) find(ctx context.Context, q database.Querier, query, secret string, now time.Time) (payload string, err error) {
	err = q.QueryRowContext(ctx, query, Hash(secret), k.Purpose, now.UnixMilli()).Scan(&payload)
	if errors.Is(err, sql.ErrNoRows) {
		return "", ErrInvalid
	}
	return payload, err
}

// Revoke ends every secret of this kind that has this payload.
func (k Kind) Revoke(ctx context.Context, q database.Querier, payload string) error {
	_, err := q.ExecContext(ctx, `DELETE FROM one_time_tokens WHERE purpose = $1 AND payload = $2`, k.Purpose, payload)
	return err
}

// RevokeIssuedBy ends every secret of this kind that an account has issued.
func (k Kind) RevokeIssuedBy(ctx context.Context, q database.Querier, issuerID string) error {
	_, err := q.ExecContext(ctx, `DELETE FROM one_time_tokens WHERE purpose = $1 AND issuer_id = $2`, k.Purpose, issuerID)
	return err
}

// Hash returns the form in which a random secret is stored. It is too fast for passwords.
func Hash(secret string) []byte {
	sum := sha256.Sum256([]byte(secret))
	return sum[:]
}

// Spend is for a secret that was issued without being stored, and whose age the caller checks: it notes the secret
// for the kind's lifetime, and returns [ErrInvalid] if it is noted already. Such a kind is never redeemed.
func (k Kind) Spend(ctx context.Context, q database.Querier, secret string, now time.Time) error {
	if err := dropExpired(ctx, q, now); err != nil {
		return err
	}
	fresh, err := database.Change(ctx, q, `INSERT INTO one_time_tokens (token_hash, purpose, expires_at) VALUES ($1, $2, $3) ON CONFLICT DO NOTHING`,
		Hash(secret), k.Purpose, now.Add(k.Lifetime).UnixMilli())
	if err == nil && !fresh {
		return ErrInvalid
	}
	return err
}

func dropExpired(ctx context.Context, q database.Querier, now time.Time) error {
	_, err := q.ExecContext(ctx, `DELETE FROM one_time_tokens WHERE expires_at <= $1`, now.UnixMilli())
	return err
}
