package token

import (
	"crypto/ed25519"
	"crypto/rand"
	"errors"
	"time"

	"github.com/golang-jwt/jwt/v5"
)

// Signer makes tokens in the name of one site. It is safe for concurrent use.
type Signer struct {
	issuer string
	key    ed25519.PrivateKey
	public ed25519.PublicKey
}

// NewSigner returns a signer for the site whose public URL is issuer.
// Like package ed25519, it panics if key has the wrong length.
func NewSigner(issuer string, key ed25519.PrivateKey) *Signer {
	if len(key) != ed25519.PrivateKeySize {
		panic("token: the signing key is not an Ed25519 private key")
	}
	public, _ := key.Public().(ed25519.PublicKey)
	return &Signer{issuer: issuer, key: key, public: public}
}

// Keys returns a new set holding the key that verifies this signer's tokens. Its id is its JWK thumbprint (RFC 7638).
func (s *Signer) Keys() KeySet {
	return KeySet{keyID(s.public): s.public}
}

// SignLogin returns a token for the game server whose [ServerID] is audience.
// The login needs an account, a nonce and a device.
func (s *Signer) SignLogin(l Login, audience string, now time.Time) (string, error) {
	if l.Nonce == "" || len(l.Device) != ed25519.PublicKeySize {
		return "", errors.New("token: a login needs a nonce and an Ed25519 device key")
	}
	return s.sign(loginType, l.Account, audience, now, claims{
		Name: l.Name, Owner: l.Owner, Permissions: l.Permissions, Withheld: l.Withheld,
		Bot: l.Bot, Guest: l.Guest, Mute: l.Mute, Grant: l.Grant, Nonce: l.Nonce, Device: encoding.EncodeToString(l.Device),
	})
}

// SignCommand returns a token for the game server whose [ServerID] is audience.
// The command needs an account and a command name.
func (s *Signer) SignCommand(c Command, audience string, now time.Time) (string, error) {
	if c.Command == "" {
		return "", errors.New("token: a command needs a command name")
	}
	return s.sign(commandType, c.Account, audience, now, claims{
		Name: c.Name, Owner: c.Owner, Permissions: c.Permissions, Command: c.Command, Args: c.Args,
	})
}

func (s *Signer) sign(typ, account, audience string, now time.Time, c claims) (string, error) {
	if account == "" || audience == "" {
		return "", errors.New("token: a token needs an account and an audience")
	}
	c.RegisteredClaims = jwt.RegisteredClaims{
		Issuer:    s.issuer,
		Subject:   account,
		Audience:  jwt.ClaimStrings{audience},
		IssuedAt:  jwt.NewNumericDate(now),
		ExpiresAt: jwt.NewNumericDate(now.Add(Lifetime)),
		ID:        rand.Text(),
	}
	t := jwt.NewWithClaims(jwt.SigningMethodEdDSA, c)
	t.Header["typ"] = typ
	t.Header["kid"] = keyID(s.public)
	return t.SignedString(s.key)
}
