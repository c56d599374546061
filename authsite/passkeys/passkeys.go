// Package passkeys creates and checks WebAuthn credentials. Every one is discoverable and verifies its user,
// so it logs in with no name and counts as two factors. The user handle is the account's id.
//
// A ceremony has two calls. Begin returns options for web/site/passkey.js and stores nothing. Finish takes the
// JSON of the browser's credential, which carries the challenge back. Of ours it imports accounts, onetime and database.
package passkeys

import (
	"errors"
	"fmt"
	"net/netip"
	"net/url"
	"strings"
	"time"

	"github.com/go-webauthn/webauthn/protocol"
	"github.com/go-webauthn/webauthn/webauthn"

	"dlmp/authsite/database"
)

// Limits of passkeys.
const (
	MaxPerAccount = 20
	MaxNameLength = 48 // characters
	// ChallengeLifetime is the time between Begin and Finish.
	ChallengeLifetime = 5 * time.Minute
)

// The refusals of a [Service], beside those of package accounts.
var (
	ErrOff      = errors.New("passkeys are off on this site")
	ErrRejected = errors.New("the passkey's answer is not valid")
	ErrExpired  = errors.New("the challenge is used, expired or meant for something else")
	ErrUnknown  = errors.New("no account has this passkey")
	ErrCloned   = errors.New("the passkey's signature counter went backwards")
	ErrExists   = errors.New("the passkey is registered already")
	ErrTooMany  = errors.New("the account has too many passkeys")
)

// Ceremony says where one takes place. Begin and Finish must get the same Binding.
type Ceremony struct {
	// TopOrigins may frame the page. With none, an answer from a cross-origin frame is rejected.
	TopOrigins []string
	// Binding ties the challenge to what it is for, such as one game session. It may be empty.
	Binding string
}

// Service holds no state but the database's, so a process may have several. It is safe for concurrent use.
type Service struct {
	db                   *database.DB
	origin, id, siteName string
	off                  string
}

// New returns the passkeys of the site at an origin.
func New(db *database.DB, origin, siteName string) *Service {
	s := &Service{db: db, origin: origin, siteName: siteName}
	address, err := url.Parse(origin)
	if err != nil {
		address = &url.URL{}
	}
	s.id = address.Hostname()
	const remedy = " The server's owner can turn them on by giving it a public URL with "
	if _, err := netip.ParseAddr(s.id); err == nil {
		s.off = "Passkeys are off, because browsers tie them to a host name and this site's address is a bare IP (" + s.id + ")." + remedy + "a domain name."
	} else if protocol.ValidateRPID(s.id) != nil {
		s.off = "Passkeys are off, because browsers tie them to a domain name and " + s.id + " is not one." + remedy + "a domain name."
	} else if address.Scheme != "https" && !s.OnLocalhost() {
		s.off = "Passkeys are off, because browsers allow them only over HTTPS." + remedy + "https."
	}
	return s
}

// Off returns the sentences that explain to a visitor why passkeys cannot work here, or "" if they can.
func (s *Service) Off() string { return s.off }

// OnLocalhost reports whether browsers allow passkeys here even when they do not trust the certificate.
func (s *Service) OnLocalhost() bool {
	return s.id == "localhost" || strings.HasSuffix(s.id, ".localhost")
}

func (s *Service) party(c Ceremony) (*webauthn.WebAuthn, error) {
	if s.off != "" {
		return nil, ErrOff
	}
	timeout := webauthn.TimeoutConfig{Timeout: ChallengeLifetime}
	return webauthn.New(&webauthn.Config{
		RPID: s.id, RPDisplayName: s.siteName, RPOrigins: []string{s.origin},
		RPAllowCrossOrigin: len(c.TopOrigins) > 0, RPTopOrigins: c.TopOrigins,
		AttestationPreference: protocol.PreferNoAttestation,
		AuthenticatorSelection: protocol.AuthenticatorSelection{
			ResidentKey: protocol.ResidentKeyRequirementRequired, RequireResidentKey: protocol.ResidentKeyRequired(),
			UserVerification: protocol.VerificationRequired,
		},
		Timeouts: webauthn.TimeoutsConfig{Login: timeout, Registration: timeout},
	})
}

func rejected(cause error) error { return fmt.Errorf("%w: %w", ErrRejected, cause) }

// user is an account as the library wants it.
type user struct {
	id, name    string
	credentials []webauthn.Credential
}

func (u user) WebAuthnID() []byte                         { return []byte(u.id) }
func (u user) WebAuthnName() string                       { return u.name }
func (u user) WebAuthnDisplayName() string                { return u.name }
func (u user) WebAuthnCredentials() []webauthn.Credential { return u.credentials }
