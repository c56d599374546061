package token

import (
	"crypto/ed25519"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
)

// KeySet holds a site's public keys by key id. Its JSON form is a JWK Set (RFC 7517, RFC 8037).
// A set of several keys lets a site change its signing key while tokens of the old one are in flight.
type KeySet map[string]ed25519.PublicKey

// keyID returns the kid under which a [Signer] publishes key.
func keyID(key ed25519.PublicKey) string {
	sum := sha256.Sum256([]byte(`{"crv":"Ed25519","kty":"OKP","x":"` + encoding.EncodeToString(key) + `"}`))
	return encoding.EncodeToString(sum[:])
}

type jwk struct {
	Type      string `json:"kty"`
	Curve     string `json:"crv"`
	Use       string `json:"use"`
	Algorithm string `json:"alg"`
	ID        string `json:"kid"`
	X         string `json:"x"`
}

type jwks struct {
	Keys []jwk `json:"keys"`
}

// MarshalJSON writes the set as a JWK Set, ordered by key id.
func (s KeySet) MarshalJSON() ([]byte, error) {
	document := jwks{Keys: []jwk{}}
	for _, id := range slices.Sorted(maps.Keys(s)) {
		document.Keys = append(document.Keys, jwk{
			Type: "OKP", Curve: "Ed25519", Use: "sig", Algorithm: "EdDSA", ID: id, X: encoding.EncodeToString(s[id]),
		})
	}
	return json.Marshal(document)
}

// UnmarshalJSON reads a JWK Set. It skips keys that are not Ed25519 signing keys, as RFC 7517 asks,
// and refuses an Ed25519 key that is damaged, has no id or repeats one.
func (s *KeySet) UnmarshalJSON(data []byte) error {
	var document jwks
	if err := json.Unmarshal(data, &document); err != nil {
		return fmt.Errorf("key set: %w", err)
	}
	set := KeySet{}
	for i, k := range document.Keys {
		if k.Type != "OKP" || k.Curve != "Ed25519" || (k.Use != "" && k.Use != "sig") {
			continue
		}
		key, err := encoding.DecodeString(k.X)
		if err != nil || len(key) != ed25519.PublicKeySize {
			return fmt.Errorf("key set: keys[%d].x is not %d bytes in base64url", i, ed25519.PublicKeySize)
		}
		if k.ID == "" || set[k.ID] != nil {
			return fmt.Errorf("key set: keys[%d] needs a kid of its own", i)
		}
		set[k.ID] = key
	}
	*s = set
	return nil
}
