package token

import (
	"crypto/ed25519"
	"errors"
	"maps"
	"strings"
	"sync"
	"time"

	"github.com/golang-jwt/jwt/v5"
)

// MaxSize is the length in bytes of the longest token that a [Verifier] reads.
const MaxSize = 16 << 10

// leeway is how far ahead of the verifier's time a token may have been signed.
const leeway = 5 * time.Second

// Every refusal by a [Verifier] is one of these errors. Their messages can be shown to a player.
var (
	ErrMalformed    = errors.New("the login is damaged; log in again")
	ErrSignature    = errors.New("the login was not signed by this server's site")
	ErrWrongKind    = errors.New("the login was issued for another purpose")
	ErrWrongServer  = errors.New("the login is meant for another server")
	ErrWrongSession = errors.New("the login is meant for another session; log in again")
	ErrWrongDevice  = errors.New("the login is meant for another device")
	ErrExpired      = errors.New("the login has expired; log in again")
	ErrNotYetValid  = errors.New("the login is dated in the future; log in again")
	ErrReplayed     = errors.New("the login was already used; log in again")
)

// Verifier checks tokens for one game server and accepts each once. It is safe for concurrent use.
//
// It remembers the 16,384 accepted tokens that expire last, and refuses as expired any token that expires
// no later than one it has forgotten. So no load and no step of the clock lets a token through twice.
// A refused token is not remembered: showing it in the wrong session does not spoil it for the right one.
type Verifier struct {
	audience string

	mu     sync.Mutex
	issuer string
	keys   KeySet // replaced, never changed
	spent  spentTokens
}

// NewVerifier returns a verifier for the game server whose [ServerID] is audience.
// It refuses every token until [Verifier.SetKeys] is called.
func NewVerifier(audience string) *Verifier {
	return &Verifier{audience: audience}
}

// SetKeys replaces the trusted site and its keys. Tokens that were used stay used.
func (v *Verifier) SetKeys(issuer string, keys KeySet) {
	v.mu.Lock()
	defer v.mu.Unlock()
	v.issuer, v.keys = issuer, maps.Clone(keys)
}

// VerifyLogin accepts raw if it is an unused login for the session with this nonce and device.
// The time should be the site's, so that a wrong clock on the game server locks nobody out.
func (v *Verifier) VerifyLogin(raw, nonce string, device ed25519.PublicKey, now time.Time) (Login, error) {
	c, err := v.parse(raw, loginType, now)
	if err != nil {
		return Login{}, err
	}
	if nonce == "" || c.Nonce != nonce {
		return Login{}, ErrWrongSession
	}
	key, err := encoding.DecodeString(c.Device)
	if err != nil || len(key) != ed25519.PublicKeySize || !device.Equal(ed25519.PublicKey(key)) {
		return Login{}, ErrWrongDevice
	}
	if err := v.spend(c); err != nil {
		return Login{}, err
	}
	return Login{
		Account: c.Subject, Name: c.Name, Owner: c.Owner, Bot: c.Bot, Permissions: c.Permissions, Withheld: c.Withheld,
		Guest: c.Guest, Mute: c.Mute, Grant: c.Grant, Nonce: c.Nonce, Device: key,
	}, nil
}

// VerifyCommand accepts raw if it is an unused command for this server. Whether the admin that it
// names may run that command is for the caller to decide.
func (v *Verifier) VerifyCommand(raw string, now time.Time) (Command, error) {
	c, err := v.parse(raw, commandType, now)
	if err != nil {
		return Command{}, err
	}
	if c.Command == "" {
		return Command{}, ErrMalformed
	}
	if err := v.spend(c); err != nil {
		return Command{}, err
	}
	return Command{
		Account: c.Subject, Name: c.Name, Owner: c.Owner, Permissions: c.Permissions,
		Command: c.Command, Args: c.Args,
	}, nil
}

// parser checks form and signature. The claims are checked by parse, to give each fault its own error.
var parser = jwt.NewParser(
	jwt.WithValidMethods([]string{jwt.SigningMethodEdDSA.Alg()}),
	jwt.WithStrictDecoding(),
	jwt.WithoutClaimsValidation(),
)

func (v *Verifier) parse(raw, typ string, now time.Time) (*claims, error) {
	if len(raw) > MaxSize || strings.ContainsAny(raw, "\r\n") { // Go's base64 skips line ends, even when it is strict
		return nil, ErrMalformed
	}
	v.mu.Lock()
	issuer, keys := v.issuer, v.keys
	v.mu.Unlock()

	c := &claims{}
	t, err := parser.ParseWithClaims(raw, c, func(t *jwt.Token) (any, error) {
		id, _ := t.Header["kid"].(string)
		if key, ok := keys[id]; ok {
			return key, nil
		}
		return nil, ErrSignature
	})
	switch {
	case errors.Is(err, jwt.ErrTokenMalformed):
		return nil, ErrMalformed
	case err != nil, c.Issuer != issuer:
		return nil, ErrSignature
	case t.Header["typ"] != typ:
		return nil, ErrWrongKind
	case len(c.Audience) != 1 || c.Audience[0] != v.audience:
		return nil, ErrWrongServer
	}
	if err := c.check(now); err != nil {
		return nil, err
	}
	return c, nil
}

func (c *claims) check(now time.Time) error {
	switch {
	case c.Subject == "", c.ID == "", c.IssuedAt == nil, c.ExpiresAt == nil, c.ExpiresAt.Sub(c.IssuedAt.Time) > Lifetime:
		return ErrMalformed
	case !now.Before(c.ExpiresAt.Time):
		return ErrExpired
	case c.IssuedAt.After(now.Add(leeway)), c.NotBefore != nil && c.NotBefore.After(now.Add(leeway)):
		return ErrNotYetValid
	}
	return nil
}

func (v *Verifier) spend(c *claims) error {
	v.mu.Lock()
	defer v.mu.Unlock()
	return v.spent.add(c.ID, c.ExpiresAt.Time, remembered)
}
