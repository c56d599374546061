package login

import (
	"cmp"
	"crypto/ed25519"
	"encoding/base64"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/labstack/echo/v4"

	"dlmp/authsite/pages"
	"dlmp/authsite/servers"
	"dlmp/authsite/settings"
	"dlmp/authsite/token"
	"dlmp/views"
)

// GamePath is where a game client finds the form.
const GamePath = "/login/game"

var (
	errUnknownServer = pages.Refuse(http.StatusNotFound, "unknown_server", "",
		"This game server is not enrolled at this site, so nobody can log in to it here.").Beside("audience")
	errUnregisteredOrigin = pages.Refuse(http.StatusForbidden, "unregistered_origin", "",
		"The page that opened this form is not at one of the game server's registered addresses. Open the server's own play link.").Beside("origin")
	errBadSignature = pages.Refuse(http.StatusForbidden, "bad_signature", "",
		"This device's signature does not match the login request. Reconnect to the server and try again.").Beside("signature")
	errBadNonce = pages.Refuse(http.StatusBadRequest, "invalid", "",
		"The nonce must be 1 to 128 printable ASCII characters. Reconnect to the server and try again.").Beside("nonce")
	errBadDevice = pages.Refuse(http.StatusBadRequest, "invalid", "",
		"The device key must be 32 bytes in base64url without padding. Reconnect to the server and try again.").Beside("device")
)

var noncePattern = regexp.MustCompile(`^[!-~]{1,128}$`)

// gameRequest is a device's request for a login to one session of one game server.
type gameRequest struct {
	server servers.Server
	// parent is the registered origin that frames the form. It is empty for a client without a browser.
	parent string
	// guests says whether to offer a guest's login. It is read only for a page.
	guests bool
	// Only a POST has these.
	nonce  string
	device ed25519.PublicKey
}

// inGame makes a route of the game's form. It neither reads nor sets a cookie.
func (s *service) inGame(first screen, do step) echo.HandlerFunc {
	return func(c echo.Context) error {
		f := s.newFlow(c, first)
		f.game = &gameRequest{}
		err := f.readServer()
		if err == nil && c.Request().Method == http.MethodPost {
			err = f.readDevice()
		}
		if err == nil {
			return f.run(do)
		}
		if f.game.parent == "" {
			// A blocked frame would tell the player nothing. This page has no form, script or secret to protect.
			pages.AllowFraming(c, "*")
		}
		p := s.Explain(c, err)
		return p.Send(c, gameFrame(f.framePage("Cannot log in"), f.game.parent, f.refusalContent(p)))
	}
}

// readServer finds the game server and settles who may frame the answer.
func (f *flow) readServer() (err error) {
	g, audience, origin := f.game, f.field("audience"), f.field("origin")
	f.carried = url.Values{"audience": {audience}, "origin": {origin}}
	g.server, err = f.audience(f.ctx, audience)
	switch {
	case errors.Is(err, servers.ErrUnknown):
		return errUnknownServer
	case err != nil:
		return fmt.Errorf("look up a game server: %w", err)
	case slices.Contains(g.server.Origins, origin):
		g.parent = origin
		pages.AllowFraming(f.c, f.frameAncestors(g.server))
		g.guests, err = settings.Guests.On(f.ctx, f.DB)
	case origin != "" || f.c.Request().Method != http.MethodPost || !pages.WantsJSON(f.c):
		return errUnregisteredOrigin
	}
	return err
}

// readDevice checks the device's signature. That alone logs a remembered device in, so it never travels in a URL.
func (f *flow) readDevice() (err error) {
	g := f.game
	if g.nonce = f.field("nonce"); !noncePattern.MatchString(g.nonce) {
		return errBadNonce
	}
	if g.device, err = base64.RawURLEncoding.DecodeString(f.field("device")); err != nil || len(g.device) != ed25519.PublicKeySize {
		return errBadDevice
	}
	signature, err := base64.RawURLEncoding.DecodeString(f.field("signature"))
	if err != nil || !ed25519.Verify(g.device, token.DeviceStatement(g.server.ID, g.nonce), signature) {
		return errBadSignature
	}
	return nil
}

func (s *service) frameAncestors(server servers.Server) string {
	sources := slices.Clone(server.Origins)
	// CSP has no way to spell an IPv6 address, but 'self' can stand for one.
	if i := slices.Index(sources, s.Origin); i >= 0 && strings.Contains(s.Origin, "[") {
		sources[i] = "'self'"
	}
	return strings.Join(sources, " ")
}

func (f *flow) framePage(title string) views.SitePage {
	page := views.SitePage{Site: f.Name, Title: title, Styles: styles}
	if f.game.parent != "" {
		page.Scripts = []string{"frame.js"}
	}
	return page
}

func (s *service) nameOf(server servers.Server) string { return cmp.Or(server.Name, s.Name) }
