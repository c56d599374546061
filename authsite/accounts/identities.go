package accounts

import (
	"context"
	"database/sql"
	"errors"
	"time"

	"dlmp/authsite/database"
)

// Steam is the provider whose subjects are 64-bit Steam ids in decimal.
const Steam = "steam"

// Identity is who someone is at another provider, which has vouched for it.
type Identity struct {
	Provider, Subject string
}

// The refusals of [Store.LinkIdentity].
var (
	ErrIdentityTaken = errors.New("the identity belongs to another account")
	ErrOtherIdentity = errors.New("the account has another identity at this provider")
)

// ByIdentity returns the account that an identity logs in to, or [ErrUnknown].
func (s *Store) ByIdentity(ctx context.Context, identity Identity) (Account, error) {
	return byIdentity(ctx, s.db, identity)
}

func byIdentity(ctx context.Context, q database.Querier, identity Identity) (Account, error) {
	return find(ctx, q, `id = (SELECT account_id FROM identities WHERE provider = $1 AND subject = $2)`, identity.Provider, identity.Subject)
}

// RegisterIdentity returns the identity's account, which it creates if there is none.
// A new one gets the chosen name or, if that is empty, one like "Player 4821".
func (s *Store) RegisterIdentity(ctx context.Context, identity Identity, chosenName string, now time.Time) (Account, error) {
	return transact(ctx, s, func(tx *sql.Tx) (Account, error) {
		if found, err := byIdentity(ctx, tx, identity); !errors.Is(err, ErrUnknown) {
			return found, err
		}
		id, err := insertNamed(ctx, tx, chosenName, "Player", now)
		if err != nil {
			return Account{}, err
		}
		return link(ctx, tx, id, identity, now)
	})
}

// LinkIdentity lets an identity log in to an account that has just been proved, and returns the account as it is then.
// Linking the same pair again does no harm.
func (s *Store) LinkIdentity(ctx context.Context, proved Account, identity Identity, now time.Time) (Account, error) {
	return transact(ctx, s, func(tx *sql.Tx) (Account, error) {
		if err := requireUnrevoked(ctx, tx, proved); err != nil {
			return Account{}, err
		}
		found, err := byIdentity(ctx, tx, identity)
		switch {
		case errors.Is(err, ErrUnknown):
			return link(ctx, tx, proved.ID, identity, now)
		case err == nil && found.ID != proved.ID:
			return Account{}, ErrIdentityTaken
		}
		return found, err
	})
}

func link(ctx context.Context, tx *sql.Tx, accountID string, identity Identity, now time.Time) (Account, error) {
	_, err := ChangeCredentials(ctx, tx, accountID, func() error {
		linked, err := database.Change(ctx, tx, `
			INSERT INTO identities (provider, subject, account_id, created_at) VALUES ($1, $2, $3, $4) ON CONFLICT DO NOTHING`,
			identity.Provider, identity.Subject, accountID, now.UnixMilli())
		if err == nil && !linked {
			return ErrOtherIdentity
		}
		return err
	})
	if err != nil {
		return Account{}, err
	}
	return Find(ctx, tx, accountID)
}

// UnlinkIdentity removes the account's identity at a provider, unless that is its last way in.
// Whatever the identity may have opened is closed: every session but the one named, and every device.
func (s *Store) UnlinkIdentity(ctx context.Context, accountID, sessionID, provider string, now time.Time) error {
	return database.Transact(ctx, s.db, func(tx *sql.Tx) error {
		if _, err := RequireSession(ctx, tx, accountID, sessionID); err != nil {
			return err
		}
		_, err := ChangeCredentials(ctx, tx, accountID, func() error {
			unlinked, err := database.Change(ctx, tx, `DELETE FROM identities WHERE account_id = $1 AND provider = $2`, accountID, provider)
			if !unlinked {
				return err
			}
			return revokeAll(ctx, tx, accountID, sessionID, now)
		})
		return err
	})
}

// LinkedIdentity is an identity of an account.
type LinkedIdentity struct {
	Identity
	CreatedAt time.Time
}

// Identities returns those of an account.
func (s *Store) Identities(ctx context.Context, accountID string) ([]LinkedIdentity, error) {
	return database.All(ctx, s.db, func(scan database.Scan) (l LinkedIdentity, err error) {
		err = scan(&l.Provider, &l.Subject, database.Time(&l.CreatedAt))
		return l, err
	}, `SELECT provider, subject, created_at FROM identities WHERE account_id = $1 ORDER BY provider`, accountID)
}
