package authsite

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"dlmp/authsite/accounts"
	"dlmp/authsite/audit"
	"dlmp/authsite/database"
	"dlmp/authsite/keyring"
	"dlmp/authsite/moderation"
	"dlmp/authsite/roles"
	"dlmp/authsite/servers"
	"dlmp/authsite/settings"
)

// Shell is what the operator can do to a site from the command line. It works on the database,
// whether or not a site has that open, and each of its acts is in the audit log as [audit.Shell].
type Shell struct {
	db       *database.DB
	accounts *accounts.Store
	roles    *roles.Store
}

// OpenShell opens the database.
func OpenShell(ctx context.Context, source database.Source) (*Shell, error) {
	db, err := database.Open(ctx, source)
	if err != nil {
		return nil, err
	}
	return &Shell{db, accounts.NewStore(db), roles.NewStore(db)}, nil
}

// Close closes the database.
func (s *Shell) Close() error { return s.db.Close() }

// Note records an act that was done outside the database.
func (s *Shell) Note(ctx context.Context, act audit.Act) error {
	return audit.Record(ctx, s.db, audit.Shell, act, time.Now())
}

// Enrol returns a token with which one game server can enrol, within a day.
func (s *Shell) Enrol(ctx context.Context) (string, error) {
	return servers.NewRegistry(s.db).InviteServer(ctx, audit.Shell, time.Now())
}

// RotateKeys publishes a new signing key, and returns when it will start to sign.
func (s *Shell) RotateKeys(ctx context.Context) (time.Time, error) {
	return keyring.Rotate(ctx, s.db, audit.Shell, time.Now())
}

// Owner is an owner's account, as the shell shows it.
type Owner struct {
	ID          string   `json:"id"`
	Name        string   `json:"name"`
	Credentials []string `json:"credentials"`
}

func ownerOf(a accounts.Account) Owner {
	owner := Owner{ID: a.ID, Name: a.Name, Credentials: []string{}}
	for name, has := range map[string]bool{"password": a.HasPassword, "passkey": a.HasPasskey, "totp": a.HasTOTP, "steam": a.HasIdentity} {
		if has {
			owner.Credentials = append(owner.Credentials, name)
		}
	}
	slices.Sort(owner.Credentials)
	return owner
}

// Owners lists the owners by name.
func (s *Shell) Owners(ctx context.Context) ([]Owner, error) {
	staff, err := s.roles.Staff(ctx)
	owners := []Owner{}
	for _, member := range staff {
		if member.Owner {
			owners = append(owners, ownerOf(member.Account))
		}
	}
	return owners, err
}

func (s *Shell) find(ctx context.Context, name string) (accounts.Account, error) {
	account, err := s.accounts.ByName(ctx, name)
	if errors.Is(err, accounts.ErrUnknown) {
		return account, fmt.Errorf("there is no account named %q", name)
	}
	return account, err
}

// Promote makes an account an owner. One that is already stays so.
func (s *Shell) Promote(ctx context.Context, name string) (Owner, error) {
	account, err := s.find(ctx, name)
	if err != nil {
		return Owner{}, err
	}
	if err = s.roles.SetOwner(ctx, audit.Shell, account.ID, true, time.Now()); err != nil && !errors.Is(err, roles.ErrUnchanged) {
		return Owner{}, err
	}
	s.db.Signal(ctx, database.Standings)
	return ownerOf(account), nil
}

// Recovery is a way back in.
type Recovery struct {
	// Path follows the site's origin in a link that works once.
	Path string
	// Name is the owner whose account the link resets. It is empty if the link creates the first owner.
	Name       string
	BansLifted int
	// NeedsSecondFactor says that the owner must add one, at /account, before the panel opens.
	NeedsSecondFactor bool
}

// Recover issues a reset link for an owner, and lifts the bans of that account, as no other holds for an owner.
// name may be empty while there is at most one.
func (s *Shell) Recover(ctx context.Context, name string) (r Recovery, err error) {
	owner, err := s.choose(ctx, name)
	if err != nil {
		return r, err
	}
	now := time.Now()
	if r.NeedsSecondFactor, err = settings.StaffSecondFactor.On(ctx, s.db); err != nil {
		return r, err
	}
	if owner.ID == "" {
		if err := s.Note(ctx, audit.Act{Action: "owner.setup"}); err != nil {
			return r, err
		}
		secret, err := s.accounts.IssueSetup(ctx, now)
		r.Path = "/setup?token=" + secret
		return r, err
	}
	err = database.Transact(ctx, s.db, func(tx *sql.Tx) error {
		secret, err := accounts.IssueReset(ctx, tx, owner.ID, now)
		if err != nil {
			return err
		}
		r.Path, r.Name = accounts.ResetPath(secret), owner.Name
		lifted, err := moderation.LiftOwn(ctx, tx, audit.Shell, owner.ID, owner.Name, now)
		if r.BansLifted = len(lifted); err != nil {
			return err
		}
		return audit.Record(ctx, tx, audit.Shell, audit.Act{Action: "owner.recover", TargetID: owner.ID, TargetName: owner.Name}, now)
	})
	return r, err
}

// choose returns the zero Owner if there is none and none is named.
func (s *Shell) choose(ctx context.Context, name string) (Owner, error) {
	if name != "" {
		account, err := s.find(ctx, name)
		if err == nil && !account.Owner {
			err = fmt.Errorf("%s is not an owner; dlmp admin promote makes one, and the panel resets other accounts", account.Name)
		}
		return ownerOf(account), err
	}
	owners, err := s.Owners(ctx)
	if err != nil || len(owners) == 0 {
		return Owner{}, err
	}
	if len(owners) > 1 {
		var names []string
		for _, owner := range owners {
			names = append(names, owner.Name)
		}
		return Owner{}, fmt.Errorf("there are several owners; name one of %s", strings.Join(names, ", "))
	}
	return owners[0], nil
}
