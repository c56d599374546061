package accounts

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"strings"
	"time"

	"golang.org/x/text/unicode/norm"

	"dlmp/authsite/database"
	"dlmp/authsite/onetime"
)

// The refusals of a login, beside [ErrWrongCredentials] and [ThrottledError].
var (
	ErrWrongCode     = errors.New("the code is wrong or used")
	ErrNoCode        = &InvalidError{Field: "code", Message: "Enter the code from your authenticator app, or a recovery code."}
	ErrTicketExpired = errors.New("the first step of the login is too long ago")
)

// CodeRequiredError means that the password is right and that the account has TOTP on.
type CodeRequiredError struct {
	// Ticket stands for the name and the password in [Store.FinishLogin], for five minutes.
	Ticket string
}

func (*CodeRequiredError) Error() string { return "the account needs a code as well" }

var loginTicket = onetime.Kind{Purpose: "second_step", Lifetime: 5 * time.Minute}

// LogIn returns the account that the credentials belong to. An unknown name costs the same work,
// and gets the same errors, as a wrong password.
//
// The code, from TOTP or a recovery code, is looked at only if the password is right and TOTP is on.
// If it is empty then, the error is a [CodeRequiredError].
func (s *Store) LogIn(ctx context.Context, c Credentials, code string, from Source, now time.Time) (Account, error) {
	account, hash, err := s.claimed(ctx, c.Name)
	if err != nil {
		return Account{}, err
	}
	if c.Password == "" {
		return Account{}, &InvalidError{Field: "password", Message: "Enter your password."}
	}
	err = s.guess(ctx, passwordGuesses, account, from, now, func() error {
		var ok bool
		err := s.turns.take(ctx, NameKey(account.Name), func(ctx context.Context) (err error) {
			ok, err = s.hasher.matches(ctx, norm.NFKC.String(c.Password), hash)
			return err
		})
		if err != nil {
			return fmt.Errorf("check the password of account %s: %w", account.ID, err)
		}
		if !ok {
			return ErrWrongCredentials
		}
		return nil
	})
	switch {
	case err != nil || !account.HasTOTP:
	case strings.TrimSpace(code) == "":
		err = s.AskForCode(ctx, account, now)
	default:
		err = s.checkCode(ctx, account, code, from, now)
	}
	if err != nil {
		return Account{}, err
	}
	return account, nil
}

// claimed returns the account that has a name, and its password's hash. If none has, the account has only the name.
func (s *Store) claimed(ctx context.Context, typed string) (account Account, hash string, err error) {
	name, err := CleanName(typed)
	if err != nil {
		return Account{}, "", err
	}
	account, err = Scan(s.db.QueryRowContext(ctx,
		`SELECT `+Columns+`, COALESCE(password_hash, '') FROM accounts WHERE name_key = $1`, NameKey(name)).Scan, &hash)
	if errors.Is(err, sql.ErrNoRows) {
		return Account{Name: name}, "", nil
	}
	if err != nil {
		return Account{}, "", fmt.Errorf("look up an account: %w", err)
	}
	return account, hash, nil
}

// AskForCode returns the [CodeRequiredError] for an account with TOTP that has passed a first step, such as Steam.
func (s *Store) AskForCode(ctx context.Context, account Account, now time.Time) error {
	ticket, err := transact(ctx, s, func(tx *sql.Tx) (string, error) {
		if err := requireUnrevoked(ctx, tx, account); err != nil {
			return "", err
		}
		return loginTicket.IssueWith(ctx, tx, account.ID, now)
	})
	if err != nil {
		return err
	}
	return &CodeRequiredError{Ticket: ticket}
}

// FinishLogin is the second step after a [CodeRequiredError]. The ticket outlasts a wrong code, and not a right one.
func (s *Store) FinishLogin(ctx context.Context, ticket, code string, from Source, now time.Time) (Account, error) {
	account, err := s.finishLogin(ctx, ticket, code, from, now)
	if errors.Is(err, onetime.ErrInvalid) {
		err = ErrTicketExpired
	}
	if err != nil {
		return Account{}, err
	}
	return account, nil
}

func (s *Store) finishLogin(ctx context.Context, ticket, code string, from Source, now time.Time) (Account, error) {
	id, err := loginTicket.Check(ctx, s.db, ticket, now)
	if err != nil {
		return Account{}, err
	}
	account, err := s.ByID(ctx, id)
	if err != nil {
		return Account{}, err
	}
	if strings.TrimSpace(code) == "" {
		return Account{}, ErrNoCode
	}
	if err := s.checkCode(ctx, account, code, from, now); err != nil {
		return Account{}, err
	}
	_, err = loginTicket.Redeem(ctx, s.db, ticket, now)
	return account, err
}

// checkCode uses up a TOTP code, or a recovery code in its place.
func (s *Store) checkCode(ctx context.Context, account Account, typed string, from Source, now time.Time) error {
	return s.guess(ctx, codeGuesses, account, from, now, func() error {
		code := CleanCode(typed)
		if len(code) != totpDigits {
			return spendRecoveryCode(ctx, s.db, account.ID, typed)
		}
		// With no source, guesses from every place draw on one allowance.
		return s.guess(ctx, totpGuesses, account, Source{}, now, func() error {
			return database.Transact(ctx, s.db, func(tx *sql.Tx) error { return spendTOTP(ctx, tx, account.ID, code, now) })
		})
	})
}

// Recover logs in to an account that has no password, with its name and a recovery code, which it uses up.
// For an account with a password and for an unknown name, every code gets [ErrWrongCode].
func (s *Store) Recover(ctx context.Context, name, code string, from Source, now time.Time) (Account, error) {
	account, _, err := s.claimed(ctx, name)
	if err != nil {
		return Account{}, err
	}
	if CleanCode(code) == "" {
		return Account{}, &InvalidError{Field: "code", Message: "Enter a recovery code."}
	}
	err = s.guess(ctx, passwordGuesses, account, from, now, func() error {
		if account.HasPassword {
			return ErrWrongCode
		}
		return spendRecoveryCode(ctx, s.db, account.ID, code)
	})
	if err != nil {
		return Account{}, err
	}
	return account, nil
}
