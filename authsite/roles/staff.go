package roles

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"slices"
	"time"

	"dlmp/authsite/accounts"
	"dlmp/authsite/audit"
	"dlmp/authsite/database"
)

// The refusals of a change of staff, beside [ErrOutranked], [ErrUnknown] and [LacksError].
var (
	ErrLastOwner = errors.New("the site must keep an owner")
	ErrNotOwner  = errors.New("only an owner makes and removes owners")
	ErrGuest     = errors.New("a guest cannot be staff")
	ErrUnchanged = errors.New("it is so already")
)

// Member is one of the staff.
type Member struct {
	accounts.Account
	Authority Authority
	RoleIDs   []string
}

// Staff lists the owners and then the holders of roles, each by name.
func (s *Store) Staff(ctx context.Context) ([]Member, error) {
	given, err := s.Authorities(ctx)
	if err != nil {
		return nil, err
	}
	var staff []Member
	_, err = database.All(ctx, s.db, func(scan database.Scan) (roleID sql.NullString, err error) {
		account, err := accounts.Scan(scan, &roleID)
		if len(staff) == 0 || staff[len(staff)-1].ID != account.ID {
			staff = append(staff, Member{Account: account, Authority: given[account.ID]})
		}
		if last := &staff[len(staff)-1]; roleID.Valid {
			last.RoleIDs = append(last.RoleIDs, roleID.String)
		}
		return roleID, err
	}, `SELECT `+accounts.Columns+`, account_roles.role_id FROM accounts
		LEFT JOIN account_roles ON account_roles.account_id = accounts.id WHERE `+isStaff+` ORDER BY accounts.id`)
	rank := map[bool]int{true: 0, false: 1}
	slices.SortFunc(staff, func(a, b Member) int {
		return cmp.Or(rank[a.Owner]-rank[b.Owner], cmp.Compare(accounts.NameKey(a.Name), accounts.NameKey(b.Name)))
	})
	return staff, err
}

func (c change) account(ctx context.Context, id string) (accounts.Account, error) {
	account, err := accounts.Find(ctx, c.tx, id)
	if account.Guest {
		return account, ErrGuest
	}
	return account, err
}

// alter runs a statement, whose $1 is the account, that must change the account's authority.
// What rested on the old authority ends with that.
func (c change) alter(ctx context.Context, statement, accountID string, value any) error {
	changed, err := database.Change(ctx, c.tx, statement, accountID, value)
	if err != nil {
		return err
	}
	if !changed {
		return ErrUnchanged
	}
	return accounts.AuthorityChanged(ctx, c.tx, accountID)
}

// Give gives an account a role.
func (s *Store) Give(ctx context.Context, actor audit.Actor, accountID, roleID string, now time.Time) error {
	return s.changeHolder(ctx, actor, accountID, roleID, now, "role.give",
		`INSERT INTO account_roles (account_id, role_id) VALUES ($1, $2) ON CONFLICT DO NOTHING`)
}

// Take takes a role from an account. Admins may lay down their own.
func (s *Store) Take(ctx context.Context, actor audit.Actor, accountID, roleID string, now time.Time) error {
	return s.changeHolder(ctx, actor, accountID, roleID, now, "role.take", `DELETE FROM account_roles WHERE account_id = $1 AND role_id = $2`)
}

func (s *Store) changeHolder(ctx context.Context, actor audit.Actor, accountID, roleID string, now time.Time, action, statement string) error {
	return s.change(ctx, actor, now, func(c change) (audit.Act, error) {
		role, err := c.role(roleID)
		if err != nil {
			return audit.Act{}, err
		}
		account, err := c.account(ctx, accountID)
		if err != nil {
			return audit.Act{}, err
		}
		target, err := authorityOf(ctx, c.tx, accountID)
		if err != nil {
			return audit.Act{}, err
		}
		if accountID != actor.ID && !c.admin.Outranks(target) {
			return audit.Act{}, ErrOutranked
		}
		return audit.Act{Action: action, TargetID: account.ID, TargetName: account.Name, Detail: role.Name}, c.alter(ctx, statement, accountID, roleID)
	})
}

// SetOwner makes an account an owner, or ends that.
func (s *Store) SetOwner(ctx context.Context, actor audit.Actor, accountID string, owner bool, now time.Time) error {
	return s.change(ctx, actor, now, func(c change) (audit.Act, error) {
		if !c.admin.InForce().Owner {
			return audit.Act{}, ErrNotOwner
		}
		account, err := c.account(ctx, accountID)
		if err != nil {
			return audit.Act{}, err
		}
		if err := c.alter(ctx, `UPDATE accounts SET owner = $2 WHERE id = $1 AND owner <> $2`, accountID, owner); err != nil {
			return audit.Act{}, err
		}
		var owned bool
		if err = c.tx.QueryRowContext(ctx, `SELECT EXISTS (SELECT 1 FROM accounts WHERE owner)`).Scan(&owned); err == nil && !owned {
			err = ErrLastOwner
		}
		action := map[bool]string{true: "owner.add", false: "owner.remove"}[owner]
		return audit.Act{Action: action, TargetID: account.ID, TargetName: account.Name}, err
	})
}
