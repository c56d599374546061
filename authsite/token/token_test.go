package token_test

import (
	"bytes"
	"crypto/ed25519"
	"encoding/base64"
	"encoding/json"
	"errors"
	"maps"
	"reflect"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/golang-jwt/jwt/v5"

	"dlmp/authsite/token"
)

const (
	issuer   = "https://site.example"
	audience = "this-server"
)

var (
	now      = time.Unix(1_800_000_000, 0)
	siteKey  = key(1)
	otherKey = key(2)
	signer   = token.NewSigner(issuer, siteKey)
	login    = token.Login{
		Account: "a1", Name: "<b>李明", Owner: true, Bot: true, Permissions: []string{"maps.edit"}, Nonce: "n1", Device: public(key(3)),
	}
	command = token.Command{
		Account: "a1", Name: "Ada", Owner: true, Permissions: []string{"kick"}, Command: "kick", Args: []string{"7", `said "hi"`},
	}
)

func key(seed byte) ed25519.PrivateKey {
	return ed25519.NewKeyFromSeed(bytes.Repeat([]byte{seed}, 32))
}

func public(key ed25519.PrivateKey) ed25519.PublicKey { return key.Public().(ed25519.PublicKey) }

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func verifier() *token.Verifier {
	v := token.NewVerifier(audience)
	v.SetKeys(issuer, signer.Keys())
	return v
}

// resigned returns a good login token, changed and then signed again.
func resigned(method jwt.SigningMethod, key any, change func(header, claims map[string]any)) string {
	claims := jwt.MapClaims{}
	t, _, _ := jwt.NewParser().ParseUnverified(must(signer.SignLogin(login, audience, now)), claims)
	t.Method, t.Header["alg"] = method, method.Alg()
	change(t.Header, claims)
	return must(t.SignedString(key))
}

func TestTokensCarryEveryField(t *testing.T) {
	gotLogin, err := verifier().VerifyLogin(must(signer.SignLogin(login, audience, now)), login.Nonce, login.Device, now)
	if err != nil || !reflect.DeepEqual(gotLogin, login) {
		t.Errorf("login = %+v, %v", gotLogin, err)
	}
	gotCommand, err := verifier().VerifyCommand(must(signer.SignCommand(command, audience, now)), now)
	if err != nil || !reflect.DeepEqual(gotCommand, command) {
		t.Errorf("command = %+v, %v", gotCommand, err)
	}
}

func TestABadLoginAdmitsNobody(t *testing.T) {
	same := func(_, _ map[string]any) {}
	withClaim := func(name string, value any) string {
		return resigned(jwt.SigningMethodEdDSA, siteKey, func(_, c map[string]any) { c[name] = value })
	}
	good := strings.Split(must(signer.SignLogin(login, audience, now)), ".")
	renamed := strings.Split(withClaim("name", "Eve"), ".")
	for name, c := range map[string]struct {
		raw  string
		want error
	}{
		"signed again unchanged":   {resigned(jwt.SigningMethodEdDSA, siteKey, same), nil},
		"in its last second":       {must(signer.SignLogin(login, audience, now.Add(-59*time.Second))), nil},
		"signed a moment ahead":    {must(signer.SignLogin(login, audience, now.Add(2*time.Second))), nil},
		"expired":                  {must(signer.SignLogin(login, audience, now.Add(-token.Lifetime))), token.ErrExpired},
		"from the future":          {must(signer.SignLogin(login, audience, now.Add(time.Minute))), token.ErrNotYetValid},
		"unsigned":                 {resigned(jwt.SigningMethodNone, jwt.UnsafeAllowNoneSignatureType, same), token.ErrSignature},
		"signature removed":        {good[0] + "." + good[1] + ".", token.ErrSignature},
		"payload swapped":          {good[0] + "." + renamed[1] + "." + good[2], token.ErrSignature},
		"HMAC with the public key": {resigned(jwt.SigningMethodHS256, []byte(public(siteKey)), same), token.ErrSignature},
		"another key, our kid":     {resigned(jwt.SigningMethodEdDSA, otherKey, same), token.ErrSignature},
		"another key":              {must(token.NewSigner(issuer, otherKey).SignLogin(login, audience, now)), token.ErrSignature},
		"no kid":                   {resigned(jwt.SigningMethodEdDSA, siteKey, func(h, _ map[string]any) { delete(h, "kid") }), token.ErrSignature},
		"another issuer":           {withClaim("iss", "https://other.example"), token.ErrSignature},
		"another server":           {withClaim("aud", "other"), token.ErrWrongServer},
		"two servers":              {withClaim("aud", []string{audience, "other"}), token.ErrWrongServer},
		"another session":          {withClaim("nonce", "n2"), token.ErrWrongSession},
		"another device":           {withClaim("device", token.ServerID(public(otherKey))), token.ErrWrongDevice},
		"a command":                {must(signer.SignCommand(command, audience, now)), token.ErrWrongKind},
		"no expiry":                {withClaim("exp", nil), token.ErrMalformed},
		"too long a life":          {withClaim("exp", now.Add(time.Hour).Unix()), token.ErrMalformed},
		"no id":                    {withClaim("jti", ""), token.ErrMalformed},
		"oversize":                 {withClaim("name", strings.Repeat("x", token.MaxSize)), token.ErrMalformed},
		"empty":                    {"", token.ErrMalformed},
	} {
		got, err := verifier().VerifyLogin(c.raw, login.Nonce, login.Device, now)
		if !errors.Is(err, c.want) || (err != nil && got.Account != "") {
			t.Errorf("%s: got %+v, %v; want %v", name, got, err, c.want)
		}
	}
}

func TestALoginIsNotACommand(t *testing.T) {
	raw := resigned(jwt.SigningMethodEdDSA, siteKey, func(_, c map[string]any) { c["command"] = "kick" })
	if _, err := verifier().VerifyCommand(raw, now); !errors.Is(err, token.ErrWrongKind) {
		t.Errorf("got %v", err)
	}
}

func TestATokenWorksOnceUnderARace(t *testing.T) {
	v, raw := verifier(), must(signer.SignCommand(command, audience, now))
	var accepted atomic.Int32
	var group sync.WaitGroup
	for range 16 {
		group.Go(func() {
			v.SetKeys(issuer, signer.Keys())
			if _, err := v.VerifyCommand(raw, now); err == nil {
				accepted.Add(1)
			}
		})
	}
	group.Wait()
	if accepted.Load() != 1 {
		t.Errorf("accepted %d times", accepted.Load())
	}
}

func TestARefusalDoesNotSpoilATokenForItsOwnSession(t *testing.T) {
	v, raw := verifier(), must(signer.SignLogin(login, audience, now))
	_, wrong := v.VerifyLogin(raw, "another", login.Device, now)
	if _, err := v.VerifyLogin(raw, login.Nonce, login.Device, now); wrong == nil || err != nil {
		t.Errorf("in the wrong session: %v; then in the right one: %v", wrong, err)
	}
}

func TestEveryKeyOfTheSetIsTrustedUntilItIsDropped(t *testing.T) {
	next := token.NewSigner(issuer, otherKey)
	both := signer.Keys()
	maps.Copy(both, next.Keys())
	var published token.KeySet
	if err := json.Unmarshal(must(json.Marshal(both)), &published); err != nil {
		t.Fatal(err)
	}
	v := token.NewVerifier(audience)
	accepts := func(s *token.Signer) bool {
		_, err := v.VerifyCommand(must(s.SignCommand(command, audience, now)), now)
		return err == nil
	}
	if accepts(signer) {
		t.Error("accepted with no keys")
	}
	if v.SetKeys(issuer, published); !accepts(signer) || !accepts(next) {
		t.Error("refused a key of the set")
	}
	if v.SetKeys(issuer, next.Keys()); accepts(signer) {
		t.Error("accepted a dropped key")
	}
}

// The key and its thumbprint are those of RFC 8037, appendix A.
const rfcSeed, rfcKey = "nWGxne_9WmC6hEr0kuwsxERJxWl7MmkZcDusAxyuf2A", "11qYAYKxCrfVS_7TyWQHOg7hcvPapiMlrwIaaPcHURo"

func TestAKeySetIsAStandardJWKSet(t *testing.T) {
	key := ed25519.NewKeyFromSeed(must(base64.RawURLEncoding.DecodeString(rfcSeed)))
	got := must(json.Marshal(token.NewSigner(issuer, key).Keys()))
	want := `{"keys":[{"kty":"OKP","crv":"Ed25519","use":"sig","alg":"EdDSA","kid":"kPrK_qmxVWaYVA9wwBF6Iuo3vVzz7TxHCTwXBygrS4k","x":"` + rfcKey + `"}]}`
	if string(got) != want {
		t.Errorf("got %s", got)
	}
}

func TestAKeySetSkipsForeignKeysAndRefusesDamagedOnes(t *testing.T) {
	const ours = `{"kty":"OKP","crv":"Ed25519","kid":"a","x":"` + rfcKey + `"}`
	var set token.KeySet
	if err := json.Unmarshal([]byte(`{"keys":[{"kty":"RSA","kid":"r"},`+ours+`]}`), &set); err != nil || len(set) != 1 {
		t.Errorf("got %v, %v", set, err)
	}
	for _, keys := range []string{ours + "," + ours, strings.Replace(ours, "11qY", "", 1), strings.Replace(ours, `"a"`, `""`, 1)} {
		if json.Unmarshal([]byte(`{"keys":[`+keys+`]}`), &set) == nil {
			t.Errorf("accepted %s", keys)
		}
	}
}

func TestTheDeviceStatementIsWhatClientsSign(t *testing.T) {
	if got := string(token.DeviceStatement("aud", "nonce")); got != "dlmp login v1\naud\nnonce" {
		t.Errorf("got %q", got)
	}
}
