package accounts

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"slices"
	"time"

	"dlmp/authsite/database"
)

// ThrottledError means that too many guesses at an account have failed. The secret was not looked at.
type ThrottledError struct {
	Wait time.Duration
}

func (e *ThrottledError) Error() string {
	return fmt.Sprintf("too many failed attempts on this account; wait %s", e.Wait)
}

// allowance is how many guesses at one secret may fail at once, and how long each takes to come back.
// Every known place of an account has one to itself, and all other places share one.
type allowance struct {
	secret string
	burst  int
	cost   time.Duration
}

var (
	// passwordGuesses is for what anyone can try: a password, or a recovery code with the name alone.
	passwordGuesses = allowance{"password", 10, 90 * time.Second}
	// codeGuesses is for the second step, which only someone who has the password can spend. It has six digits to guard.
	codeGuesses = allowance{"code", 5, 10 * time.Minute}
	// totpGuesses bounds those at the six digits from all places together. It comes back faster than strangers can spend it,
	// and recovery codes, which are too long to guess, work without it.
	totpGuesses = allowance{"totp", 15, 5 * time.Minute}
)

// maxUnknownNames bounds the rows for names that nobody has. Those that owe least go first.
const maxUnknownNames = 10_000

// guess runs check against an allowance. The attempt is taken first and given back unless check finds
// the secret wrong, so parallel guesses get no more attempts than serial ones.
// For an unknown name, account has only that.
func (s *Store) guess(ctx context.Context, a allowance, account Account, from Source, now time.Time, check func() error) error {
	key := NameKey(account.Name)
	place, err := transact(ctx, s, func(tx *sql.Tx) (string, error) {
		place, err := placeOf(ctx, tx, account.ID, from)
		if err != nil {
			return "", err
		}
		return place, a.take(ctx, tx, account.ID, key, place, now)
	})
	if err != nil {
		return err
	}
	verdict := check()
	if errors.Is(verdict, ErrWrongCredentials) || errors.Is(verdict, ErrWrongCode) {
		return verdict
	}
	ctx = context.WithoutCancel(ctx)
	err = database.Transact(ctx, s.db, func(tx *sql.Tx) error {
		_, err := tx.ExecContext(ctx, `UPDATE guesses SET full_at = full_at - $4 WHERE name_key = $1 AND secret = $2 AND place = $3`,
			key, a.secret, place, a.cost.Milliseconds())
		return err
	})
	if verdict != nil {
		return verdict
	}
	return err
}

// placeOf returns "" for a stranger.
func placeOf(ctx context.Context, tx *sql.Tx, accountID string, from Source) (string, error) {
	known, err := knownPlaces(ctx, tx, accountID)
	for _, p := range from.places() {
		if slices.ContainsFunc(known, func(k Place) bool { return k.Kind == p.Kind && k.Name == p.Name }) {
			return p.Kind + " " + p.Name, nil
		}
	}
	return "", err
}

func (a allowance) take(ctx context.Context, tx *sql.Tx, accountID, key, place string, now time.Time) error {
	if _, err := tx.ExecContext(ctx, `DELETE FROM guesses WHERE full_at <= $1`, now.UnixMilli()); err != nil {
		return err
	}
	var fullAt time.Time
	err := tx.QueryRowContext(ctx, `
		INSERT INTO guesses (name_key, secret, place, account_id, full_at) VALUES ($1, $2, $3, NULLIF($4, ''), $5)
		ON CONFLICT (name_key, secret, place) DO UPDATE SET full_at = guesses.full_at + $6, account_id = excluded.account_id
		RETURNING full_at`,
		key, a.secret, place, accountID, now.Add(a.cost).UnixMilli(), a.cost.Milliseconds()).Scan(database.Time(&fullAt))
	if err != nil {
		return err
	}
	if wait := fullAt.Sub(now) - time.Duration(a.burst)*a.cost; wait > 0 {
		return &ThrottledError{Wait: wait} // The transaction fails, so a refused attempt costs nothing.
	}
	_, err = tx.ExecContext(ctx, `
		DELETE FROM guesses WHERE account_id IS NULL AND full_at <=
			(SELECT full_at FROM guesses WHERE account_id IS NULL ORDER BY full_at DESC LIMIT 1 OFFSET $1)`, maxUnknownNames)
	return err
}
