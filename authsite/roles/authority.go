// Package roles decides what an account may do. A role is a named set of permissions, and an owner holds them all.
// Nobody gives or takes what they lack. Of ours it imports accounts, audit, settings, link and database.
package roles

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"dlmp/authsite/accounts"
	"dlmp/authsite/database"
	"dlmp/authsite/link"
	"dlmp/authsite/settings"
)

// ErrOutranked means that an admin tried to act on an account that they do not outrank.
var ErrOutranked = errors.New("the account is not beneath the admin's")

// Authority is what an account has been given.
type Authority struct {
	Owner bool
	// Permissions is sorted, and has each name once.
	Permissions []string
	// Withheld is true while staff must have a second factor and this account has none.
	Withheld bool
}

// IsStaff reports whether the account has been given anything, withheld or not.
func (a Authority) IsStaff() bool { return a.Owner || len(a.Permissions) > 0 }

// InForce returns what may be used now. Tokens and game servers get this.
func (a Authority) InForce() Authority {
	if a.Withheld {
		return Authority{}
	}
	return a
}

// May reports whether all these permissions may be used now.
func (a Authority) May(permissions ...string) bool {
	lacks := func(p string) bool { return !slices.Contains(a.Permissions, p) }
	return !a.Withheld && (a.Owner || !slices.ContainsFunc(permissions, lacks))
}

// Outranks reports whether a may act against other: punish it, reset its credentials or change its roles.
// An owner outranks everyone. Anyone else must hold all that the other has been given, and more.
func (a Authority) Outranks(other Authority) bool {
	return a.InForce().standing().Outranks(other.standing())
}

func (a Authority) standing() link.Standing {
	return link.Standing{Owner: a.Owner, Permissions: a.Permissions}
}

// Store reads and writes roles. It is safe for concurrent use.
type Store struct {
	db *database.DB
}

// NewStore returns the store of the roles in db.
func NewStore(db *database.DB) *Store { return &Store{db: db} }

// Authority returns what one account has been given.
func (s *Store) Authority(ctx context.Context, accountID string) (Authority, error) {
	return authorityOf(ctx, s.db, accountID)
}

// Authorities returns those of all staff, by account id. Every other account has the zero value.
func (s *Store) Authorities(ctx context.Context) (map[string]Authority, error) {
	return authorities(ctx, s.db, isStaff)
}

// CheckOutranks returns [ErrOutranked] unless the admin may act against an account.
func (s *Store) CheckOutranks(ctx context.Context, admin Authority, accountID string) error {
	target, err := s.Authority(ctx, accountID)
	if err == nil && !admin.Outranks(target) {
		return ErrOutranked
	}
	return err
}

const isStaff = `accounts.id IN (SELECT id FROM accounts WHERE owner UNION SELECT account_id FROM account_roles)`

func authorityOf(ctx context.Context, q database.Querier, accountID string) (Authority, error) {
	all, err := authorities(ctx, q, `accounts.id = $1`, accountID)
	return all[accountID], err
}

func authorities(ctx context.Context, q database.Querier, condition string, args ...any) (map[string]Authority, error) {
	type row struct {
		accounts.Account
		permissions string
	}
	rows, err := database.All(ctx, q, func(scan database.Scan) (r row, err error) {
		r.Account, err = accounts.Scan(scan, &r.permissions)
		return r, err
	}, `SELECT `+accounts.Columns+`, COALESCE(roles.permissions, '') FROM accounts
		LEFT JOIN account_roles ON account_roles.account_id = accounts.id LEFT JOIN roles ON roles.id = account_roles.role_id
		WHERE (accounts.owner OR roles.permissions <> '') AND `+condition, args...)
	if err != nil {
		return nil, fmt.Errorf("read roles: %w", err)
	}
	all := map[string]Authority{}
	if len(rows) == 0 {
		return all, nil
	}
	strict, err := settings.StaffSecondFactor.On(ctx, q)
	if err != nil {
		return nil, err
	}
	for _, r := range rows {
		permissions := append(all[r.ID].Permissions, strings.Fields(r.permissions)...) //nolint:gocritic // It replaces the old list below.
		slices.Sort(permissions)
		all[r.ID] = Authority{Owner: r.Owner, Permissions: slices.Compact(permissions), Withheld: strict && !r.SecondFactor}
	}
	return all, nil
}
