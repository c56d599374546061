package passkeys

import (
	"context"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"database/sql"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"dlmp/authsite/onetime"
)

// The purposes of a challenge.
const (
	toRegister = "register"
	toAdd      = "add"
	toLogIn    = "login"
)

// challenge is signed, not stored, because anyone may ask for one. It reaches the database only when it has been answered well.
type challenge struct {
	Nonce   string `json:"r"`
	Expires int64  `json:"e"`
	// AccountID is empty in a login that any account may answer. Name is that of an account yet to be made.
	AccountID string `json:"a,omitempty"`
	Name      string `json:"n,omitempty"`
}

// A note of a spent challenge outlives the challenge, also among processes whose clocks differ.
var spentChallenge = onetime.Kind{Purpose: "spent_challenge", Lifetime: 2 * ChallengeLifetime}

var encoding = base64.RawURLEncoding

func (s *Service) issue(ctx context.Context, purpose string, c Ceremony, ch challenge, now time.Time) ([]byte, error) {
	ch.Nonce, ch.Expires = rand.Text(), now.Add(ChallengeLifetime).Unix()
	body, err := json.Marshal(ch)
	if err != nil {
		return nil, err
	}
	mac, err := s.sign(ctx, purpose, c, body)
	return append(mac, body...), err
}

// open returns the challenge that an answer names, if this site issued it for this purpose and it is still fresh.
func (s *Service) open(ctx context.Context, purpose string, c Ceremony, text string, now time.Time) (challenge, error) {
	var ch challenge
	raw, err := encoding.DecodeString(text)
	if err != nil || len(raw) < sha256.Size {
		return ch, ErrExpired
	}
	body := raw[sha256.Size:]
	mac, err := s.sign(ctx, purpose, c, body)
	if err != nil {
		return ch, err
	}
	if !hmac.Equal(mac, raw[:sha256.Size]) || json.Unmarshal(body, &ch) != nil || now.Unix() >= ch.Expires {
		return challenge{}, ErrExpired
	}
	return ch, nil
}

func (ch challenge) spend(ctx context.Context, tx *sql.Tx, now time.Time) error {
	err := spentChallenge.Spend(ctx, tx, ch.Nonce, now)
	if errors.Is(err, onetime.ErrInvalid) {
		return ErrExpired
	}
	return err
}

func (s *Service) sign(ctx context.Context, purpose string, c Ceremony, body []byte) ([]byte, error) {
	key, err := s.key(ctx)
	if err != nil {
		return nil, fmt.Errorf("read the key of passkey challenges: %w", err)
	}
	mac := hmac.New(sha256.New, key)
	_, _ = fmt.Fprintf(mac, "%q %q %s", purpose, c.Binding, body) // A hash never fails.
	return mac.Sum(nil), nil
}

// key makes the key at its first use.
func (s *Service) key(ctx context.Context) (key []byte, err error) {
	err = s.db.QueryRowContext(ctx, `SELECT secret FROM passkey_challenge_key`).Scan(&key)
	if errors.Is(err, sql.ErrNoRows) {
		err = s.db.QueryRowContext(ctx, `
			INSERT INTO passkey_challenge_key (id, secret) VALUES (1, $1) ON CONFLICT (id) DO UPDATE SET id = 1 RETURNING secret`,
			[]byte(rand.Text())).Scan(&key)
	}
	return key, err
}
