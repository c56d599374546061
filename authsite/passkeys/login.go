package passkeys

import (
	"context"
	"database/sql"
	"errors"
	"time"

	"github.com/go-webauthn/webauthn/protocol"
	"github.com/go-webauthn/webauthn/webauthn"

	"dlmp/authsite/accounts"
	"dlmp/authsite/database"
)

// RequestOptions is, as JSON, the argument of getPasskey in web/site/passkey.js.
type RequestOptions = protocol.PublicKeyCredentialRequestOptions

// BeginLogin starts a login that any account's passkey may answer.
func (s *Service) BeginLogin(ctx context.Context, c Ceremony, now time.Time) (RequestOptions, error) {
	return s.beginLogin(ctx, c, "", nil, now)
}

// BeginProof starts a login that only one account's passkeys may answer. It too ends in [Service.FinishLogin].
func (s *Service) BeginProof(ctx context.Context, c Ceremony, accountID string, now time.Time) (RequestOptions, error) {
	credentials, err := s.credentialsOf(ctx, accountID)
	if err != nil {
		return RequestOptions{}, err
	}
	if len(credentials) == 0 {
		return RequestOptions{}, ErrUnknown
	}
	return s.beginLogin(ctx, c, accountID, credentials, now)
}

func (s *Service) beginLogin(ctx context.Context, c Ceremony, accountID string, allowed webauthn.Credentials, now time.Time) (RequestOptions, error) {
	party, err := s.party(c)
	if err != nil {
		return RequestOptions{}, err
	}
	assertion, _, err := party.BeginDiscoverableLogin()
	if err != nil {
		return RequestOptions{}, err
	}
	assertion.Response.AllowedCredentials = allowed.CredentialDescriptors()
	assertion.Response.Challenge, err = s.issue(ctx, toLogIn, c, challenge{AccountID: accountID}, now)
	return assertion.Response, err
}

// FinishLogin returns the account whose passkey made the answer. No allowance of guesses applies.
func (s *Service) FinishLogin(ctx context.Context, c Ceremony, answer string, now time.Time) (accounts.Account, error) {
	ch, key, err := s.verifyLogin(ctx, c, answer, now)
	if err != nil {
		return accounts.Account{}, err
	}
	var account accounts.Account
	err = database.Transact(ctx, s.db, func(tx *sql.Tx) (err error) {
		if err := ch.spend(ctx, tx, now); err != nil {
			return err
		}
		if err := key.noteUse(ctx, tx, now); err != nil {
			return err
		}
		account, err = accounts.Find(ctx, tx, key.accountID)
		return err
	})
	if err != nil {
		return accounts.Account{}, err
	}
	return account, nil
}

// verifyLogin returns the passkey with the answer's counter in place of the stored one.
func (s *Service) verifyLogin(ctx context.Context, c Ceremony, answer string, now time.Time) (challenge, stored, error) {
	party, err := s.party(c)
	if err != nil {
		return challenge{}, stored{}, err
	}
	parsed, err := protocol.ParseCredentialRequestResponseBytes([]byte(answer))
	if err != nil {
		return challenge{}, stored{}, rejected(err)
	}
	text := parsed.Response.CollectedClientData.Challenge
	ch, err := s.open(ctx, toLogIn, c, text, now)
	if err != nil {
		return ch, stored{}, err
	}
	key, err := find(ctx, s.db, encoding.EncodeToString(parsed.RawID))
	switch {
	case err != nil:
		return ch, key, err
	case ch.AccountID != "" && ch.AccountID != key.accountID:
		return ch, key, ErrUnknown
	case ch.AccountID == "" && len(parsed.Response.UserHandle) == 0:
		return ch, key, rejected(errors.New("it has no user handle"))
	}
	_, err = party.ValidateLogin(user{id: key.accountID, credentials: []webauthn.Credential{key.Credential}}, webauthn.SessionData{
		Challenge: text, UserID: []byte(key.accountID), UserVerification: protocol.VerificationRequired,
	}, parsed)
	if err != nil {
		return ch, key, rejected(err)
	}
	key.Authenticator.SignCount = parsed.Response.AuthenticatorData.Counter
	return ch, key, nil
}

// noteUse demands that the counter has risen, unless the authenticator keeps none, as those that sync do not.
func (key stored) noteUse(ctx context.Context, tx *sql.Tx, now time.Time) error {
	id := encoding.EncodeToString(key.ID)
	before, err := find(ctx, tx, id)
	if err != nil {
		return err
	}
	if last := before.Authenticator.SignCount; last != 0 && key.Authenticator.SignCount <= last {
		return ErrCloned
	}
	_, err = tx.ExecContext(ctx, `UPDATE passkeys SET sign_count = $2, last_used_at = $3 WHERE id = $1`,
		id, int64(key.Authenticator.SignCount), now.UnixMilli())
	return err
}
