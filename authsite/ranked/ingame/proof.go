package ingame

import (
	"context"
	"crypto/ed25519"
	"encoding/base64"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"time"

	"github.com/labstack/echo/v4"

	"dlmp/authsite/accounts"
	"dlmp/authsite/link"
	"dlmp/authsite/login"
	"dlmp/authsite/pages"
	"dlmp/authsite/servers"
	"dlmp/authsite/token"
)

var (
	errBadSignature = pages.Refuse(http.StatusForbidden, "bad_signature", "",
		"This device's signature does not match its visit. Reconnect to the server and try again.").Beside("signature")
	errNotPlaying = pages.Refuse(http.StatusConflict, "not_playing", "",
		"The site has not heard from this server that you are playing there. Try again in a moment.")
	errLoggedOut = pages.Refuse(http.StatusForbidden, "revoked", "",
		"This device is not logged in on this server. Reconnect and log in again.")
)

// asPlayer makes a route for a device that has signed its visit.
func (s *service) asPlayer(handle func(echo.Context, login.Proof) error) echo.HandlerFunc {
	return func(c echo.Context) error {
		if refund, wait := s.proofs.Take(pages.ClientAddress(c), time.Now()); refund == nil {
			return pages.Throttled("Too many requests from your address", wait)
		}
		server, visit, key := pages.Field(c, "audience"), pages.Field(c, "visit"), pages.Field(c, "device")
		device, badKey := base64.RawURLEncoding.DecodeString(key)
		signature, badSignature := base64.RawURLEncoding.DecodeString(pages.Field(c, "signature"))
		if badKey != nil || badSignature != nil || len(device) != ed25519.PublicKeySize ||
			!ed25519.Verify(device, token.RankedStatement(server, visit), signature) {
			return errBadSignature
		}
		player, err := s.findPlayer(c.Request().Context(), server, visit, key)
		if err != nil {
			return err
		}
		account, err := s.Accounts.ByID(c.Request().Context(), player.Account)
		if err != nil {
			return err
		}
		return handle(c, login.Proof{Account: account, Grant: player.Grant, Device: device})
	}
}

// findPlayer takes the game server's word only for the visit's going on. Whose it is must be on the site's own record:
// that account has logged in to that server with that key, and has not revoked it.
func (s *service) findPlayer(ctx context.Context, server, visit, key string) (link.Player, error) {
	status, err := s.Hub.Status(ctx, server)
	if errors.Is(err, servers.ErrUnknown) {
		return link.Player{}, errUnknownServer
	}
	if err != nil {
		return link.Player{}, fmt.Errorf("read a roster: %w", err)
	}
	i := slices.IndexFunc(status.Roster.Players, func(p link.Player) bool { return p.Device == key && p.VisitKey() == visit })
	if i < 0 {
		return link.Player{}, errNotPlaying
	}
	player := status.Roster.Players[i]
	devices, err := s.Accounts.Devices(ctx, player.Account, time.Now())
	if err != nil {
		return link.Player{}, fmt.Errorf("read an account's devices: %w", err)
	}
	if !slices.ContainsFunc(devices, func(d accounts.Device) bool {
		return d.Grant == player.Grant && d.ServerID == server && d.Key == key && d.RevokedAt.IsZero()
	}) {
		return link.Player{}, errLoggedOut
	}
	return player, nil
}

func (s *service) giveToken(c echo.Context, proof login.Proof) error {
	signed, err := login.RankedToken(c, s.Kit, s.Keys, proof)
	if err != nil {
		return err
	}
	return c.JSON(http.StatusOK, map[string]string{"token": signed})
}
