package passkeys

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/go-webauthn/webauthn/protocol"
	"github.com/go-webauthn/webauthn/webauthn"

	"dlmp/authsite/accounts"
	"dlmp/authsite/database"
)

// Passkey is one as its owner sees it.
type Passkey struct {
	ID, Name string
	// Synced is true if its provider may copy it to the owner's other devices.
	Synced    bool
	CreatedAt time.Time
	// LastUsedAt is zero until the first login.
	LastUsedAt time.Time
}

// List returns an account's passkeys, oldest first.
func (s *Service) List(ctx context.Context, accountID string) ([]Passkey, error) {
	return database.All(ctx, s.db, func(scan database.Scan) (p Passkey, err error) {
		err = scan(&p.ID, &p.Name, &p.Synced, database.Time(&p.CreatedAt), database.Time(&p.LastUsedAt))
		return p, err
	}, `SELECT id, name, backup_eligible, created_at, last_used_at FROM passkeys WHERE account_id = $1 ORDER BY created_at, id`, accountID)
}

// Rename gives one of the account's passkeys another name.
func (s *Service) Rename(ctx context.Context, accountID, id, typedName string) error {
	name, err := CleanName(typedName)
	if err != nil {
		return err
	}
	return changeOne(ctx, s.db, `UPDATE passkeys SET name = $3 WHERE account_id = $1 AND id = $2`, accountID, id, name)
}

// Remove deletes one of the account's passkeys, or returns [accounts.ErrLastWayIn].
func (s *Service) Remove(ctx context.Context, accountID, sessionID, id string) error {
	return database.Transact(ctx, s.db, func(tx *sql.Tx) error {
		if _, err := accounts.RequireSession(ctx, tx, accountID, sessionID); err != nil {
			return err
		}
		_, err := accounts.ChangeCredentials(ctx, tx, accountID, func() error {
			return changeOne(ctx, tx, `DELETE FROM passkeys WHERE account_id = $1 AND id = $2`, accountID, id)
		})
		return err
	})
}

func changeOne(ctx context.Context, q database.Querier, statement string, args ...any) error {
	changed, err := database.Change(ctx, q, statement, args...)
	if err == nil && !changed {
		return ErrUnknown
	}
	return err
}

// CleanName returns a passkey's name as it is stored, or an [accounts.InvalidError] for the field label.
func CleanName(typed string) (string, error) {
	name := strings.Join(strings.Fields(typed), " ")
	var message string
	switch {
	case name == "":
		message = "Enter a name."
	case utf8.RuneCountInString(name) > MaxNameLength:
		message = fmt.Sprintf("Use at most %d characters.", MaxNameLength)
	case !utf8.ValidString(name) || strings.ContainsFunc(name, unicode.IsControl):
		message = "The name has a control character. Remove it."
	default:
		return name, nil
	}
	return "", &accounts.InvalidError{Field: "label", Message: message}
}

// stored is a passkey as a ceremony needs it.
type stored struct {
	webauthn.Credential
	accountID string
}

const selectStored = `SELECT id, account_id, public_key, transports, backup_eligible, sign_count FROM passkeys WHERE `

func scanStored(scan database.Scan) (key stored, err error) {
	var id, transports string
	if err := scan(&id, &key.accountID, &key.PublicKey, &transports, &key.Flags.BackupEligible, &key.Authenticator.SignCount); err != nil {
		return key, err
	}
	for transport := range strings.FieldsSeq(transports) {
		key.Transport = append(key.Transport, protocol.AuthenticatorTransport(transport))
	}
	key.ID, err = encoding.DecodeString(id)
	return key, err
}

func find(ctx context.Context, q database.Querier, id string) (stored, error) {
	key, err := scanStored(q.QueryRowContext(ctx, selectStored+`id = $1`, id).Scan)
	if errors.Is(err, sql.ErrNoRows) {
		return key, ErrUnknown
	}
	return key, err
}

func (s *Service) credentialsOf(ctx context.Context, accountID string) ([]webauthn.Credential, error) {
	return database.All(ctx, s.db, func(scan database.Scan) (webauthn.Credential, error) {
		key, err := scanStored(scan)
		return key.Credential, err
	}, selectStored+`account_id = $1`, accountID)
}

func insert(ctx context.Context, tx *sql.Tx, accountID, name string, credential *webauthn.Credential, now time.Time) error {
	var count int
	if err := tx.QueryRowContext(ctx, `SELECT COUNT(*) FROM passkeys WHERE account_id = $1`, accountID).Scan(&count); err != nil {
		return err
	}
	if count >= MaxPerAccount {
		return ErrTooMany
	}
	// The client's list is free text.
	transports := slices.DeleteFunc([]string{"ble", "hybrid", "internal", "nfc", "smart-card", "usb"}, func(known string) bool {
		return !slices.Contains(credential.Transport, protocol.AuthenticatorTransport(known))
	})
	inserted, err := database.Change(ctx, tx, `
		INSERT INTO passkeys (id, account_id, name, public_key, transports, backup_eligible, sign_count, created_at)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8) ON CONFLICT DO NOTHING`,
		encoding.EncodeToString(credential.ID), accountID, name, credential.PublicKey, strings.Join(transports, " "),
		credential.Flags.BackupEligible, int64(credential.Authenticator.SignCount), now.UnixMilli())
	if err == nil && !inserted {
		return ErrExists
	}
	return err
}
