package passkeys

import (
	"context"
	"database/sql"
	"time"

	"github.com/go-webauthn/webauthn/protocol"
	"github.com/go-webauthn/webauthn/protocol/webauthncose"
	"github.com/go-webauthn/webauthn/webauthn"

	"dlmp/authsite/accounts"
	"dlmp/authsite/database"
)

// CreationOptions is, as JSON, the argument of createPasskey in web/site/passkey.js.
type CreationOptions = protocol.PublicKeyCredentialCreationOptions

// Created is an account with its new passkey.
type Created struct {
	Account accounts.Account
	// RecoveryCodes are set if this is the first passkey of an account with no password. Show them once.
	RecoveryCodes []string
}

// BeginRegistration starts to make an account with no password. It refuses a name that is bad or taken.
func (s *Service) BeginRegistration(ctx context.Context, c Ceremony, typedName string, now time.Time) (CreationOptions, error) {
	name, err := accounts.CleanName(typedName)
	if err != nil {
		return CreationOptions{}, err
	}
	if err := accounts.CheckNameFree(ctx, s.db, name); err != nil {
		return CreationOptions{}, err
	}
	id := accounts.NewID()
	return s.beginCreation(ctx, toRegister, c, challenge{AccountID: id, Name: name}, user{id: id, name: name}, now)
}

// FinishRegistration makes the account, its passkey and its recovery codes, or none of them.
// The label is the passkey's name, such as [accounts.Source.Label].
func (s *Service) FinishRegistration(ctx context.Context, c Ceremony, answer, label string, now time.Time) (Created, error) {
	return s.finishCreation(ctx, toRegister, c, answer, label, now, func(tx *sql.Tx, ch challenge) error {
		return accounts.InsertPasswordless(ctx, tx, ch.AccountID, ch.Name, now)
	})
}

// BeginAdding starts to make another passkey for an account.
func (s *Service) BeginAdding(ctx context.Context, c Ceremony, account accounts.Account, now time.Time) (CreationOptions, error) {
	credentials, err := s.credentialsOf(ctx, account.ID)
	if err != nil {
		return CreationOptions{}, err
	}
	if len(credentials) >= MaxPerAccount {
		return CreationOptions{}, ErrTooMany
	}
	return s.beginCreation(ctx, toAdd, c, challenge{AccountID: account.ID}, user{account.ID, account.Name, credentials}, now)
}

// FinishAdding stores the passkey under a name, if the session that asks has not ended.
func (s *Service) FinishAdding(ctx context.Context, c Ceremony, accountID, sessionID, answer, label string, now time.Time) (Created, error) {
	return s.finishCreation(ctx, toAdd, c, answer, label, now, func(tx *sql.Tx, ch challenge) error {
		if ch.AccountID != accountID {
			return ErrExpired
		}
		_, err := accounts.AdmitCredential(ctx, tx, accountID, sessionID, now)
		return err
	})
}

// algorithms are those that the WebAuthn standard advises a site to take.
var algorithms = []protocol.CredentialParameter{
	{Type: protocol.PublicKeyCredentialType, Algorithm: webauthncose.AlgES256},
	{Type: protocol.PublicKeyCredentialType, Algorithm: webauthncose.AlgEdDSA},
	{Type: protocol.PublicKeyCredentialType, Algorithm: webauthncose.AlgRS256},
}

func (s *Service) beginCreation(ctx context.Context, purpose string, c Ceremony, ch challenge, u user, now time.Time) (CreationOptions, error) {
	party, err := s.party(c)
	if err != nil {
		return CreationOptions{}, err
	}
	creation, _, err := party.BeginRegistration(u,
		webauthn.WithCredentialParameters(algorithms), webauthn.WithExclusions(webauthn.Credentials(u.credentials).CredentialDescriptors()))
	if err != nil {
		return CreationOptions{}, err
	}
	creation.Response.Challenge, err = s.issue(ctx, purpose, c, ch, now)
	return creation.Response, err
}

// finishCreation calls prepare in the transaction, before the passkey is stored.
func (s *Service) finishCreation(
	ctx context.Context, purpose string, c Ceremony, answer, label string, now time.Time, prepare func(*sql.Tx, challenge) error,
) (Created, error) {
	name, err := CleanName(label)
	if err != nil {
		return Created{}, err
	}
	credential, ch, err := s.verifyCreation(ctx, purpose, c, answer, now)
	if err != nil {
		return Created{}, err
	}
	var created Created
	err = database.Transact(ctx, s.db, func(tx *sql.Tx) (err error) {
		if err := ch.spend(ctx, tx, now); err != nil {
			return err
		}
		if err := prepare(tx, ch); err != nil {
			return err
		}
		created.RecoveryCodes, err = accounts.ChangeCredentials(ctx, tx, ch.AccountID, func() error {
			return insert(ctx, tx, ch.AccountID, name, credential, now)
		})
		if err != nil {
			return err
		}
		created.Account, err = accounts.Find(ctx, tx, ch.AccountID)
		return err
	})
	if err != nil {
		return Created{}, err
	}
	return created, nil
}

func (s *Service) verifyCreation(ctx context.Context, purpose string, c Ceremony, answer string, now time.Time) (*webauthn.Credential, challenge, error) {
	party, err := s.party(c)
	if err != nil {
		return nil, challenge{}, err
	}
	parsed, err := protocol.ParseCredentialCreationResponseBytes([]byte(answer))
	if err != nil {
		return nil, challenge{}, rejected(err)
	}
	text := parsed.Response.CollectedClientData.Challenge
	ch, err := s.open(ctx, purpose, c, text, now)
	if err != nil {
		return nil, ch, err
	}
	credential, err := party.CreateCredential(user{id: ch.AccountID}, webauthn.SessionData{
		Challenge: text, UserID: []byte(ch.AccountID), UserVerification: protocol.VerificationRequired, CredParams: algorithms,
	}, parsed)
	if err != nil {
		return nil, ch, rejected(err)
	}
	return credential, ch, nil
}
