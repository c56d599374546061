package roles

import (
	"context"
	"crypto/rand"
	"database/sql"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"dlmp/authsite/accounts"
	"dlmp/authsite/audit"
	"dlmp/authsite/database"
	"dlmp/authsite/link"
)

// Limits of roles.
const (
	MaxRoles = 64
	// MaxPermissionBytes bounds the different permission names of all roles together, so that any account's fit in a token.
	MaxPermissionBytes = 2000
)

// ErrUnknown means that there is no such role.
var ErrUnknown = errors.New("there is no such role")

// LacksError names the permissions that an admin would need to hold for a change.
type LacksError struct {
	Permissions []string
}

func (e *LacksError) Error() string { return "the admin lacks " + strings.Join(e.Permissions, ", ") }

var permissionPattern = regexp.MustCompile(`^[A-Za-z0-9_.:-]{1,64}$`)

// IsPermission reports whether a role could hold a name.
func IsPermission(name string) bool { return permissionPattern.MatchString(name) }

// Role is a named set of permissions.
type Role struct {
	ID, Name string
	// Permissions is sorted, and has each name once.
	Permissions []string
}

// Roles lists them by name.
func (s *Store) Roles(ctx context.Context) ([]Role, error) { return allRoles(ctx, s.db) }

func allRoles(ctx context.Context, q database.Querier) ([]Role, error) {
	all, err := database.All(ctx, q, func(scan database.Scan) (r Role, err error) {
		var permissions string
		err = scan(&r.ID, &r.Name, &permissions)
		r.Permissions = strings.Fields(permissions)
		return r, err
	}, `SELECT id, name, permissions FROM roles`)
	// The backends do not sort text alike.
	slices.SortFunc(all, func(a, b Role) int { return strings.Compare(accounts.NameKey(a.Name), accounts.NameKey(b.Name)) })
	return all, err
}

// change is one transaction of an admin's. Their authority is read inside it, so one who is losing it at that moment cannot act.
type change struct {
	tx    *sql.Tx
	actor audit.Actor
	admin Authority
	roles []Role
}

func (s *Store) change(ctx context.Context, actor audit.Actor, now time.Time, work func(change) (audit.Act, error)) error {
	return database.Transact(ctx, s.db, func(tx *sql.Tx) (err error) {
		c := change{tx: tx, actor: actor, admin: Authority{Owner: true}}
		if actor != audit.Shell {
			if c.admin, err = authorityOf(ctx, tx, actor.ID); err != nil {
				return err
			}
		}
		if err := c.holds(link.StaffManage); err != nil {
			return err
		}
		if c.roles, err = allRoles(ctx, tx); err != nil {
			return err
		}
		act, err := work(c)
		if err != nil {
			return err
		}
		return audit.Record(ctx, tx, actor, act, now)
	})
}

func (c change) holds(permissions ...string) error {
	if lacking := slices.DeleteFunc(slices.Clone(permissions), func(p string) bool { return c.admin.May(p) }); len(lacking) > 0 {
		return &LacksError{lacking}
	}
	return nil
}

// role returns one that the admin may give, take, edit or delete.
func (c change) role(id string) (Role, error) {
	i := slices.IndexFunc(c.roles, func(r Role) bool { return r.ID == id })
	if i < 0 {
		return Role{}, ErrUnknown
	}
	return c.roles[i], c.holds(c.roles[i].Permissions...)
}

// alterHolders keeps an admin from weakening a peer or a superior through a role that they hold.
// Like [change.alter], it ends what rested on the holders' authority.
func (c change) alterHolders(ctx context.Context, roleID string) error {
	holders, err := authorities(ctx, c.tx, `accounts.id IN (SELECT account_id FROM account_roles WHERE role_id = $1)`, roleID)
	for id, holder := range holders {
		if id != c.actor.ID && !c.admin.Outranks(holder) {
			return ErrOutranked
		}
		if err := accounts.AuthorityChanged(ctx, c.tx, id); err != nil {
			return err
		}
	}
	return err
}

// Save creates a role if its id is empty, and otherwise replaces it.
func (s *Store) Save(ctx context.Context, actor audit.Actor, role Role, now time.Time) (err error) {
	if role.Name, err = accounts.CleanName(role.Name); err != nil {
		return err
	}
	role.Permissions = slices.Compact(slices.Sorted(slices.Values(role.Permissions)))
	return s.change(ctx, actor, now, func(c change) (audit.Act, error) {
		act, old := audit.Act{Action: "role.create", TargetName: role.Name}, Role{ID: strings.ToLower(rand.Text()), Name: role.Name}
		if role.ID != "" {
			act.Action = "role.edit"
			if old, err = c.role(role.ID); err != nil {
				return act, err
			}
			if err := c.alterHolders(ctx, role.ID); err != nil {
				return act, err
			}
		}
		if err := c.check(role); err != nil {
			return act, err
		}
		act.Detail = difference(old, role)
		_, err := c.tx.ExecContext(ctx, `
			INSERT INTO roles (id, name, name_key, permissions) VALUES ($1, $2, $3, $4)
			ON CONFLICT (id) DO UPDATE SET name = $2, name_key = $3, permissions = $4`,
			old.ID, role.Name, accounts.NameKey(role.Name), strings.Join(role.Permissions, " "))
		return act, err
	})
}

func (c change) check(role Role) error {
	invalid := func(field, format string, args ...any) error {
		return &accounts.InvalidError{Field: field, Message: fmt.Sprintf(format, args...)}
	}
	for _, p := range role.Permissions {
		if !permissionPattern.MatchString(p) {
			return invalid("permissions", "%.80q is not a permission. Use up to 64 letters, digits and _ . : - as in maps.edit.", p)
		}
	}
	names := slices.Clone(role.Permissions)
	for _, other := range c.roles {
		if other.ID == role.ID {
			continue
		}
		if accounts.NameKey(other.Name) == accounts.NameKey(role.Name) {
			return invalid("name", "There is a role with that name already.")
		}
		names = append(names, other.Permissions...)
	}
	slices.Sort(names)
	switch {
	case len(role.Permissions) == 0:
		return invalid("permissions", "Choose at least one permission.")
	case len(strings.Join(slices.Compact(names), " ")) > MaxPermissionBytes:
		return invalid("permissions", "The permission names of all roles may have %d characters together. Use fewer or shorter ones.", MaxPermissionBytes)
	case role.ID == "" && len(c.roles) >= MaxRoles:
		return invalid("name", "A site has at most %d roles. Delete one first.", MaxRoles)
	}
	return c.holds(role.Permissions...)
}

func difference(old, role Role) string {
	var parts []string
	if old.Name != role.Name {
		parts = append(parts, "was named "+old.Name)
	}
	add := func(verb string, in, notIn Role) {
		if only := slices.DeleteFunc(slices.Clone(in.Permissions), func(p string) bool { return slices.Contains(notIn.Permissions, p) }); len(only) > 0 {
			parts = append(parts, verb+" "+strings.Join(only, ", "))
		}
	}
	add("gains", role, old)
	add("loses", old, role)
	return strings.Join(parts, "; ")
}

// Delete removes a role, from its holders too.
func (s *Store) Delete(ctx context.Context, actor audit.Actor, roleID string, now time.Time) error {
	return s.change(ctx, actor, now, func(c change) (audit.Act, error) {
		role, err := c.role(roleID)
		if err == nil {
			err = c.alterHolders(ctx, roleID)
		}
		if err == nil {
			_, err = c.tx.ExecContext(ctx, `DELETE FROM roles WHERE id = $1`, roleID)
		}
		return audit.Act{Action: "role.delete", TargetName: role.Name, Detail: "had " + strings.Join(role.Permissions, ", ")}, err
	})
}
