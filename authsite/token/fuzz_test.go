package token_test

import (
	"crypto/ed25519"
	"encoding/base64"
	"encoding/json"
	"errors"
	"reflect"
	"strings"
	"testing"

	"dlmp/authsite/token"
)

// FuzzOnlyWhatTheSiteSignedIsAccepted holds that no other text passes for a token, nor another spelling of one.
func FuzzOnlyWhatTheSiteSignedIsAccepted(f *testing.F) {
	good := signedAs(f, loginHeader(), []byte(loginClaims))
	f.Add(good)
	f.Add(good[:strings.LastIndexByte(good, '.')+1])
	f.Add(good + "\n")
	f.Add("eyJhbGciOiJub25lIn0.e30.")
	f.Fuzz(func(t *testing.T, raw string) {
		if _, err := verifier().VerifyLogin(raw, login.Nonce, login.Device, now); (err == nil) != (raw == good) {
			t.Fatalf("%q: %v", raw, err)
		}
		if _, err := verifier().VerifyCommand(raw, now); err == nil {
			t.Fatalf("%q passes for a command", raw)
		}
	})
}

// FuzzSignedClaimsAreAcceptedOnceAndOnlyForTheirSession signs whatever it is given, and so gets past the signature to the claims.
func FuzzSignedClaimsAreAcceptedOnceAndOnlyForTheirSession(f *testing.F) {
	f.Add([]byte(loginClaims))
	f.Add([]byte(strings.Replace(loginClaims, "1800000060", "1e300", 1)))
	f.Add([]byte(`null`))
	f.Fuzz(func(t *testing.T, claims []byte) {
		raw, v := signedAs(t, loginHeader(), claims), verifier()
		got, err := v.VerifyLogin(raw, login.Nonce, login.Device, now)
		if err != nil {
			return
		}
		if got.Account == "" || got.Nonce != login.Nonce || !got.Device.Equal(login.Device) {
			t.Fatalf("accepted %+v", got)
		}
		if _, err := v.VerifyLogin(raw, login.Nonce, login.Device, now); !errors.Is(err, token.ErrReplayed) {
			t.Fatalf("a second time: %v", err)
		}
		if _, err := verifier().VerifyLogin(raw, login.Nonce, login.Device, now.Add(2*token.Lifetime)); err == nil {
			t.Fatal("it outlives its time")
		}
	})
}

var loginClaims = `{"iss":"` + issuer + `","aud":"` + audience + `","sub":"a1","jti":"j","iat":1800000000,"exp":1800000060,"nonce":"n1","device":"` +
	base64.RawURLEncoding.EncodeToString(login.Device) + `"}`

func loginHeader() string {
	header, _, _ := strings.Cut(must(signer.SignLogin(login, audience, now)), ".")
	return header
}

func signedAs(t testing.TB, header string, claims []byte) string {
	t.Helper()
	signed := header + "." + base64.RawURLEncoding.EncodeToString(claims)
	return signed + "." + base64.RawURLEncoding.EncodeToString(ed25519.Sign(siteKey, []byte(signed)))
}

func FuzzAKeySetHoldsWholeKeysAndReadsBack(f *testing.F) {
	f.Add(must(json.Marshal(token.KeySet{"a": public(siteKey), "b": public(otherKey)})))
	f.Add([]byte(`{"keys":[{"kty":"RSA"},{"kty":"OKP","crv":"Ed25519","kid":"a","x":"AA"}]}`))
	f.Fuzz(func(t *testing.T, data []byte) {
		var set, again token.KeySet
		if set.UnmarshalJSON(data) != nil {
			return
		}
		for id, key := range set {
			if id == "" || len(key) != ed25519.PublicKeySize {
				t.Fatalf("the key %q has %d bytes", id, len(key))
			}
		}
		if err := json.Unmarshal(must(json.Marshal(set)), &again); err != nil || !reflect.DeepEqual(again, set) {
			t.Fatalf("%v came back as %v, %v", set, again, err)
		}
	})
}
