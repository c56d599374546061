package keyring_test

import (
	"crypto/ed25519"
	"errors"
	"testing"
	"time"

	"dlmp/authsite/database/dbtest"
	"dlmp/authsite/keyring"
	"dlmp/authsite/token"
)

func TestMain(m *testing.M) { dbtest.Main(m) }

var start = time.Unix(1_800_000_000, 0)

// Two processes refresh at their own times, and a verifier's copy of the keys is up to a minute old.
func TestNoLiveTokenEverLacksItsKey(t *testing.T) {
	db, device := dbtest.Open(t, dbtest.Source(t)), make(ed25519.PublicKey, ed25519.PublicKeySize)
	a, errA := keyring.Open(t.Context(), db, "site", start)
	b, errB := keyring.Open(t.Context(), db, "site", start)
	if err := errors.Join(errA, errB); err != nil {
		t.Fatal(err)
	}
	first := a.Keys()[0].ID

	const lag = int(token.Lifetime/keyring.RefreshInterval) - 1
	var (
		copies []token.KeySet
		tokens []string
	)
	for i := range 60 {
		now := start.Add(keyring.MaxAge + time.Duration(i-5)*keyring.RefreshInterval)
		copies = append(copies, b.Published())
		if err := errors.Join(b.Refresh(t.Context(), now.Add(-time.Second)), a.Refresh(t.Context(), now)); err != nil {
			t.Fatal(err)
		}
		signed, err := a.Signer(now).SignLogin(token.Login{Account: "ada", Nonce: "n", Device: device}, "game", now)
		if err != nil {
			t.Fatal(err)
		}
		tokens = append(tokens, signed)
		past := max(i-lag, 0)
		for raw, keys := range map[string]token.KeySet{signed: copies[past], tokens[past]: a.Published()} {
			verifier := token.NewVerifier("game")
			verifier.SetKeys("site", keys)
			if _, err := verifier.VerifyLogin(raw, "n", device, now); err != nil {
				t.Fatalf("turn %d: %v", i, err)
			}
		}
	}
	if keys := b.Keys(); len(keys) != 1 || keys[0].ID == first || keys[0].ID != a.Keys()[0].ID {
		t.Errorf("after the rotation the processes hold %d and %d keys, and the first is %s", len(a.Keys()), len(keys), first)
	}
}
