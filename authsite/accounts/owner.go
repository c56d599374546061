package accounts

import (
	"context"
	"database/sql"
	"errors"
	"time"

	"dlmp/authsite/database"
	"dlmp/authsite/onetime"
)

// ErrHasOwner means that the site's first owner has been created already.
var ErrHasOwner = errors.New("the site has an owner")

var ownerSetup = onetime.Kind{Purpose: "owner_setup", Lifetime: 7 * 24 * time.Hour}

// IssueSetup returns the secret that creates the first owner, and ends any issued before.
func (s *Store) IssueSetup(ctx context.Context, now time.Time) (secret string, err error) {
	err = database.Transact(ctx, s.db, func(tx *sql.Tx) error {
		if err := requireNoOwner(ctx, tx); err != nil {
			return err
		}
		if err := ownerSetup.Revoke(ctx, tx, ""); err != nil {
			return err
		}
		secret, err = ownerSetup.Issue(ctx, tx, now)
		return err
	})
	return secret, err
}

// CheckSetup returns [ErrHasOwner] or [onetime.ErrInvalid] if the secret cannot create an owner.
func (s *Store) CheckSetup(ctx context.Context, secret string, now time.Time) error {
	if err := requireNoOwner(ctx, s.db); err != nil {
		return err
	}
	_, err := ownerSetup.Check(ctx, s.db, secret, now)
	return err
}

// CreateOwner uses up the secret to create the first owner. If it fails, the secret still works.
func (s *Store) CreateOwner(ctx context.Context, secret string, c Credentials, now time.Time) (Account, error) {
	if err := s.CheckSetup(ctx, secret, now); err != nil {
		return Account{}, err
	}
	account, hash, err := s.prepare(ctx, c, now)
	if err != nil {
		return Account{}, err
	}
	account.Owner = true
	err = database.Transact(ctx, s.db, func(tx *sql.Tx) error {
		if _, err := ownerSetup.Redeem(ctx, tx, secret, now); err != nil {
			return err
		}
		return insert(ctx, tx, account, hash)
	})
	if err != nil {
		return Account{}, err
	}
	return account, nil
}

func requireNoOwner(ctx context.Context, q database.Querier) error {
	var exists bool
	err := q.QueryRowContext(ctx, `SELECT EXISTS (SELECT 1 FROM accounts WHERE owner)`).Scan(&exists)
	if exists {
		return ErrHasOwner
	}
	return err
}
