package login

import (
	"context"
	"crypto/ed25519"
	"crypto/rand"
	"errors"
	"net/http"
	"time"

	"github.com/labstack/echo/v4"

	"dlmp/authsite/accounts"
	"dlmp/authsite/keyring"
	"dlmp/authsite/moderation"
	"dlmp/authsite/pages"
	"dlmp/authsite/servers"
	"dlmp/authsite/token"
)

var (
	errRankedOff   = pages.Refuse(http.StatusNotFound, "ranked_off", "", "This site has no ranked play.").Beside("audience")
	errRankedGuest = pages.Refuse(http.StatusForbidden, "guest", "", "Guests cannot play ranked. Give your account a password or a passkey, or log in to another.")
)

// matchmaking stands in for a game server in a login for ranked play. It has no origin, so nothing can frame its form.
var matchmaking = servers.Server{ID: token.Matchmaking, Name: accounts.RankedName}

// audience finds whom a login is for.
func (s *service) audience(ctx context.Context, id string) (servers.Server, error) {
	switch {
	case id != token.Matchmaking:
		return s.Registry.Find(ctx, id)
	case !s.Ranked:
		return servers.Server{}, errRankedOff
	}
	return matchmaking, nil
}

// Proof is an account that a request has proved without a login form.
type Proof struct {
	Account accounts.Account
	// Grant is the id of the browser session, or the grant of the device, that proved it. A matchmaking session ends with that.
	Grant string
	// Device is nil for a browser session.
	Device ed25519.PublicKey
}

// RankedToken returns the login token that opens a matchmaking session. Whoever the gate turns away gets a [pages.Refusal].
func RankedToken(c echo.Context, kit *pages.Kit, keys *keyring.Ring, p Proof) (string, error) {
	device := p.Device
	if device == nil {
		device = make([]byte, ed25519.PublicKeySize) // A token must name one. This is nobody's, and no ban covers it.
	}
	signed, err := passGate(c, kit, keys, p.Account, gameRequest{server: matchmaking, nonce: rand.Text(), device: device},
		func(time.Time) (string, error) { return p.Grant, nil })
	if refused, ok := errors.AsType[*moderation.RefusedError](err); ok {
		return "", pages.Refuse(http.StatusForbidden, refused.Code, "", refused.Message)
	}
	return signed, err
}
