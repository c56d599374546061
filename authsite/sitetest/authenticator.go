package sitetest

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"encoding/binary"
	"encoding/json"
	"net/url"
	"slices"
	"time"

	"github.com/go-webauthn/webauthn/protocol"
	"github.com/go-webauthn/webauthn/protocol/webauthncbor"
	"github.com/pquerna/otp/totp"

	"dlmp/authsite"
	"dlmp/authsite/accounts"
)

// OnLocalhost is a change for [New] that names the site by a host name, as passkeys need.
func OnLocalhost(o *authsite.Options) {
	o.PublicURL = &url.URL{Scheme: o.PublicURL.Scheme, Host: "localhost:" + o.PublicURL.Port()}
}

// Authenticator stands for a browser with one passkey. A copy of it is a cloned key.
type Authenticator struct {
	// Origin is the page that asks. TopOrigin is set if a page of another origin frames that.
	Origin, TopOrigin string
	// Unverified leaves out the PIN or fingerprint. Synced keeps no counter.
	Unverified, Synced bool

	key        *ecdsa.PrivateKey
	id         []byte
	userHandle string
	count      uint32
}

// Authenticator returns one on a page of the site.
func (s *Site) Authenticator() *Authenticator {
	return &Authenticator{Origin: s.Options.PublicURL.String()}
}

var toBase64 = base64.RawURLEncoding.EncodeToString

type ceremonyOptions struct {
	Challenge string `json:"challenge"`
	User      struct {
		ID string `json:"id"`
	} `json:"user"`
}

// readOptions takes the site's options, or their JSON as a string.
func readOptions(options any) (o ceremonyOptions) {
	text, ok := options.(string)
	if !ok {
		text = string(Must(json.Marshal(options)))
	}
	if json.Unmarshal([]byte(text), &o) != nil || o.Challenge == "" {
		panic("these are not the options of a ceremony: " + text)
	}
	return o
}

// Create makes a passkey in place of the one before, and returns the answer as createPasskey in passkey.js does.
// The options are the site's, or their JSON as a string.
func (a *Authenticator) Create(options any) string {
	o := readOptions(options)
	a.key, a.id, a.userHandle, a.count = Must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader)), []byte(rand.Text()), o.User.ID, 0
	point := Must(a.key.PublicKey.Bytes())
	coseKey := Must(webauthncbor.Marshal(map[int]any{1: 2, 3: -7, -1: 1, -2: point[1:33], -3: point[33:]})) // EC2, ES256, P-256, x, y
	model := make([]byte, 16)
	data := slices.Concat(a.data(protocol.FlagAttestedCredentialData), model, []byte{0, byte(len(a.id))}, a.id, coseKey)
	return a.answer(map[string]any{
		"clientDataJSON":    toBase64(a.clientData("webauthn.create", o)),
		"attestationObject": toBase64(Must(webauthncbor.Marshal(map[string]any{"fmt": "none", "attStmt": map[string]any{}, "authData": data}))),
		"transports":        []string{"internal"},
	})
}

// Get signs a challenge, and returns the answer as getPasskey in passkey.js does.
func (a *Authenticator) Get(options any) string {
	data, client := a.data(0), a.clientData("webauthn.get", readOptions(options))
	clientSum := sha256.Sum256(client)
	sum := sha256.Sum256(slices.Concat(data, clientSum[:]))
	return a.answer(map[string]any{
		"clientDataJSON": toBase64(client), "authenticatorData": toBase64(data), "userHandle": a.userHandle,
		"signature": toBase64(Must(ecdsa.SignASN1(rand.Reader, a.key, sum[:]))),
	})
}

func (a *Authenticator) data(flags protocol.AuthenticatorFlags) []byte {
	flags |= protocol.FlagUserPresent
	if !a.Unverified {
		flags |= protocol.FlagUserVerified
	}
	if a.Synced {
		flags |= protocol.FlagBackupEligible | protocol.FlagBackupState
	} else {
		a.count++
	}
	party := sha256.Sum256([]byte(Must(url.Parse(a.Origin)).Hostname()))
	return binary.BigEndian.AppendUint32(append(party[:], byte(flags)), a.count)
}

func (a *Authenticator) clientData(kind protocol.CeremonyType, o ceremonyOptions) []byte {
	return Must(json.Marshal(protocol.CollectedClientData{
		Type: kind, Challenge: o.Challenge, Origin: a.Origin, TopOrigin: a.TopOrigin, CrossOrigin: a.TopOrigin != "",
	}))
}

func (a *Authenticator) answer(response map[string]any) string {
	return string(Must(json.Marshal(map[string]any{"id": toBase64(a.id), "rawId": toBase64(a.id), "type": "public-key", "response": response})))
}

// TOTPCode returns what an authenticator app shows at a time.
func TOTPCode(secret string, at time.Time) string { return Must(totp.GenerateCode(secret, at)) }

// EnableTOTP turns it on for the named account, as of some minutes ago, so the codes of now and of
// 30 seconds on are both unused. The account's sessions go on only if it has just one.
func (s *Site) EnableTOTP(name string) (secret string, recoveryCodes []string) {
	store, ctx, then := accounts.NewStore(s.DB()), s.T.Context(), time.Now().Add(-5*time.Minute)
	account := Must(store.ByName(ctx, name))
	if len(Must(store.Sessions(ctx, account.ID, then))) == 0 {
		Must(store.StartSession(ctx, account, accounts.Source{}, true, then))
	}
	session := Must(store.Sessions(ctx, account.ID, then))[0].ID
	secret = Must(store.DraftTOTP(ctx, session))
	return secret, Must(store.EnableTOTP(ctx, account.ID, session, TOTPCode(secret, then), then))
}

// AgeProofs makes every session's last proof of a credential too old for a sensitive change.
func (s *Site) AgeProofs() {
	Must(s.DB().ExecContext(s.T.Context(), `UPDATE sessions SET proved_at = proved_at - $1`, accounts.ProofLifetime.Milliseconds()))
}
