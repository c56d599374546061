// Package accounts stores accounts, what proves them, and their browser sessions and devices. It decides what a
// name may be and how often a secret may be guessed. Passkeys are in a package of their own, above this one.
//
// It knows no HTTP and never reads the clock. Of ours it imports database, onetime and token.
package accounts

import (
	"context"
	"crypto/rand"
	"database/sql"
	"errors"
	"fmt"
	"strings"
	"time"

	"dlmp/authsite/database"
)

// The refusals of a [Store], beside [InvalidError].
var (
	ErrWrongCredentials = errors.New("wrong name or password")
	ErrUnknown          = errors.New("there is no such account")
	ErrNameTaken        = errors.New("the name is taken")
	ErrBusy             = errors.New("too many passwords are waiting to be checked")
)

// InvalidError says what is wrong with one field of a form, in words for the person who filled it in.
type InvalidError struct {
	Field, Message string
}

func (e *InvalidError) Error() string { return e.Field + ": " + e.Message }

// Account is a person or a bot.
type Account struct {
	// ID is permanent and says nothing about the account.
	ID    string
	Name  string
	Owner bool
	Bot   bool
	// Guest is true while the account's only credential is the device that made it.
	Guest bool
	// The credentials that the account has. An identity is one at another provider, such as Steam.
	HasPassword, HasTOTP, HasPasskey, HasIdentity bool
	// SecondFactor is true if TOTP is on, or if only passkeys and recovery codes log in to the account.
	SecondFactor bool
	CreatedAt    time.Time

	// revocations is the count at the time of reading: see [ErrRevokedMeanwhile].
	revocations int64
}

// CanProve reports whether the account has a credential that a page of the site can ask for.
func (a Account) CanProve() bool { return a.HasPassword || a.HasPasskey }

// UsesRecoveryCodes reports whether they stand in for anything: the TOTP code, or the passkey of an account with no password.
func (a Account) UsesRecoveryCodes() bool { return a.HasTOTP || (a.HasPasskey && !a.HasPassword) }

// NewID returns an id for an account that does not exist yet.
func NewID() string { return strings.ToLower(rand.Text()) }

// Credentials are a name and a password as they were typed.
type Credentials struct {
	Name, Password string
}

// Store reads and writes accounts. It is safe for concurrent use.
type Store struct {
	db     *database.DB
	hasher hasher
	turns  turns
}

// NewStore returns the store of the accounts in db.
func NewStore(db *database.DB) *Store {
	return &Store{db: db, hasher: newHasher()}
}

// Register creates an account with no authority.
func (s *Store) Register(ctx context.Context, c Credentials, bot bool, now time.Time) (Account, error) {
	account, hash, err := s.prepare(ctx, c, now)
	if err != nil {
		return Account{}, err
	}
	account.Bot = bot
	if err := insert(ctx, s.db, account, hash); err != nil {
		return Account{}, err
	}
	return account, nil
}

// prepare does the slow part of creating an account, which must not happen inside a transaction.
func (s *Store) prepare(ctx context.Context, c Credentials, now time.Time) (account Account, hash string, err error) {
	name, err := CleanName(c.Name)
	if err != nil {
		return Account{}, "", err
	}
	password, err := cleanPassword(c.Password)
	if err != nil {
		return Account{}, "", err
	}
	// This only saves a hash. The unique index decides a race.
	if err := CheckNameFree(ctx, s.db, name); err != nil {
		return Account{}, "", err
	}
	hash, err = s.hasher.hash(ctx, password)
	return Account{ID: NewID(), Name: name, HasPassword: true, CreatedAt: time.UnixMilli(now.UnixMilli())}, hash, err
}

// CheckNameFree returns [ErrNameTaken] if an account has this clean name.
func CheckNameFree(ctx context.Context, q database.Querier, name string) error {
	var taken bool
	err := q.QueryRowContext(ctx, `SELECT EXISTS (SELECT 1 FROM accounts WHERE name_key = $1)`, NameKey(name)).Scan(&taken)
	if err != nil {
		return fmt.Errorf("look up a name: %w", err)
	}
	if taken {
		return ErrNameTaken
	}
	return nil
}

// InsertPasswordless creates an account that nothing proves. The same transaction must give it a credential.
func InsertPasswordless(ctx context.Context, tx *sql.Tx, id, typedName string, now time.Time) error {
	name, err := CleanName(typedName)
	if err != nil {
		return err
	}
	return insert(ctx, tx, Account{ID: id, Name: name, CreatedAt: now}, "")
}

func insert(ctx context.Context, q database.Querier, a Account, hash string) error {
	inserted, err := database.Change(ctx, q, `
		INSERT INTO accounts (id, name, name_key, password_hash, owner, bot, created_at)
		VALUES ($1, $2, $3, NULLIF($4, ''), $5, $6, $7) ON CONFLICT (name_key) DO NOTHING`,
		a.ID, a.Name, NameKey(a.Name), hash, a.Owner, a.Bot, a.CreatedAt.UnixMilli())
	if err != nil {
		return fmt.Errorf("store an account: %w", err)
	}
	if !inserted {
		return ErrNameTaken
	}
	return nil
}

// ByID returns the account with this id, or [ErrUnknown].
func (s *Store) ByID(ctx context.Context, id string) (Account, error) { return Find(ctx, s.db, id) }

// Find is [Store.ByID] for a transaction.
func Find(ctx context.Context, q database.Querier, id string) (Account, error) {
	return find(ctx, q, `id = $1`, id)
}

// ByName returns the account with this name, in any case or Unicode form, or [ErrUnknown].
func (s *Store) ByName(ctx context.Context, typed string) (Account, error) {
	name, err := CleanName(typed)
	if err != nil {
		return Account{}, err
	}
	return find(ctx, s.db, `name_key = $1`, NameKey(name))
}

func find(ctx context.Context, q database.Querier, condition string, args ...any) (Account, error) {
	account, err := Scan(q.QueryRowContext(ctx, `SELECT `+Columns+` FROM accounts WHERE `+condition, args...).Scan)
	if errors.Is(err, sql.ErrNoRows) {
		return Account{}, ErrUnknown
	}
	return account, err
}

// Columns is what a query that joins the table accounts selects for [Scan].
const Columns = `accounts.id, accounts.name, accounts.owner, accounts.bot, accounts.created_at, accounts.revocations,
	accounts.guest_key IS NOT NULL, accounts.password_hash IS NOT NULL, accounts.totp_secret IS NOT NULL,
	EXISTS (SELECT 1 FROM passkeys WHERE passkeys.account_id = accounts.id),
	EXISTS (SELECT 1 FROM identities WHERE identities.account_id = accounts.id)`

// Scan reads [Columns], then any further columns into more.
func Scan(scan database.Scan, more ...any) (Account, error) {
	var a Account
	columns := []any{
		&a.ID, &a.Name, &a.Owner, &a.Bot, database.Time(&a.CreatedAt), &a.revocations,
		&a.Guest, &a.HasPassword, &a.HasTOTP, &a.HasPasskey, &a.HasIdentity,
	}
	if err := scan(append(columns, more...)...); err != nil {
		return Account{}, err
	}
	a.SecondFactor = a.HasTOTP || (a.HasPasskey && !a.HasPassword && !a.HasIdentity)
	return a, nil
}

// transact is [database.Transact] for work that has a result.
func transact[T any](ctx context.Context, s *Store, work func(*sql.Tx) (T, error)) (result T, err error) {
	err = database.Transact(ctx, s.db, func(tx *sql.Tx) error {
		result, err = work(tx)
		return err
	})
	if err != nil {
		var none T
		return none, err
	}
	return result, nil
}

// execEach runs statements whose one argument is an account's id.
func execEach(ctx context.Context, tx *sql.Tx, accountID string, statements ...string) error {
	for _, statement := range statements {
		if _, err := tx.ExecContext(ctx, statement, accountID); err != nil {
			return err
		}
	}
	return nil
}
