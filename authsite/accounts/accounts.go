// Package accounts stores accounts, their passwords and their browser sessions, and decides what a
// name may be. It knows no HTTP and no addresses. Of ours it imports database and onetime.
package accounts

import (
	"context"
	"crypto/rand"
	"database/sql"
	"errors"
	"fmt"
	"strings"
	"time"

	"golang.org/x/text/unicode/norm"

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
	// SecondFactor is true if no single secret, such as a password alone, logs in to the account.
	SecondFactor bool
	CreatedAt    time.Time
}

// Credentials are a name and a password as they were typed.
type Credentials struct {
	Name, Password string
}

// Store reads and writes accounts. It is safe for concurrent use.
type Store struct {
	db     *database.DB
	hasher hasher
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
	var taken bool
	err = s.db.QueryRowContext(ctx, `SELECT EXISTS (SELECT 1 FROM accounts WHERE name_key = $1)`, NameKey(name)).Scan(&taken)
	if err != nil {
		return Account{}, "", fmt.Errorf("look up a name: %w", err)
	}
	if taken {
		return Account{}, "", ErrNameTaken
	}
	hash, err = s.hasher.hash(ctx, password)
	return Account{ID: strings.ToLower(rand.Text()), Name: name, CreatedAt: time.UnixMilli(now.UnixMilli())}, hash, err
}

func insert(ctx context.Context, q database.Querier, a Account, hash string) error {
	inserted, err := database.Change(ctx, q, `
		INSERT INTO accounts (id, name, name_key, password_hash, owner, bot, created_at)
		VALUES ($1, $2, $3, $4, $5, $6, $7) ON CONFLICT (name_key) DO NOTHING`,
		a.ID, a.Name, NameKey(a.Name), hash, a.Owner, a.Bot, a.CreatedAt.UnixMilli())
	if err != nil {
		return fmt.Errorf("store an account: %w", err)
	}
	if !inserted {
		return ErrNameTaken
	}
	return nil
}

// Authenticate returns the account that the credentials belong to.
// An unknown name costs the same work, and gets the same error, as a wrong password.
func (s *Store) Authenticate(ctx context.Context, c Credentials) (Account, error) {
	name, err := CleanName(c.Name)
	if err != nil {
		return Account{}, err
	}
	if c.Password == "" {
		return Account{}, &InvalidError{Field: "password", Message: "Enter your password."}
	}
	var hash sql.NullString
	account, err := Scan(s.db.QueryRowContext(ctx,
		`SELECT `+Columns+`, password_hash FROM accounts WHERE name_key = $1`, NameKey(name)).Scan, &hash)
	if err != nil && !errors.Is(err, sql.ErrNoRows) {
		return Account{}, fmt.Errorf("look up an account: %w", err)
	}
	ok, err := s.hasher.matches(ctx, norm.NFKC.String(c.Password), hash.String)
	if err != nil {
		return Account{}, fmt.Errorf("check the password of account %s: %w", account.ID, err)
	}
	if !ok {
		return Account{}, ErrWrongCredentials
	}
	return account, nil
}

// ByID returns the account with this id, or [ErrUnknown].
func (s *Store) ByID(ctx context.Context, id string) (Account, error) {
	return s.find(ctx, `id = $1`, id)
}

// ByName returns the account with this name, in any case or Unicode form, or [ErrUnknown].
func (s *Store) ByName(ctx context.Context, typed string) (Account, error) {
	name, err := CleanName(typed)
	if err != nil {
		return Account{}, err
	}
	return s.find(ctx, `name_key = $1`, NameKey(name))
}

func (s *Store) find(ctx context.Context, condition, value string) (Account, error) {
	account, err := Scan(s.db.QueryRowContext(ctx, `SELECT `+Columns+` FROM accounts WHERE `+condition, value).Scan)
	if errors.Is(err, sql.ErrNoRows) {
		return Account{}, ErrUnknown
	}
	return account, err
}

// Columns is what a query that joins the table accounts selects for [Scan].
const Columns = `accounts.id, accounts.name, accounts.owner, accounts.bot, accounts.created_at`

// Scan reads [Columns], then any further columns into more.
func Scan(scan database.Scan, more ...any) (Account, error) {
	var (
		a       Account
		created int64
	)
	if err := scan(append([]any{&a.ID, &a.Name, &a.Owner, &a.Bot, &created}, more...)...); err != nil {
		return Account{}, err
	}
	a.CreatedAt = time.UnixMilli(created)
	return a, nil
}
