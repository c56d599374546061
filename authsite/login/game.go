package login

import (
	"crypto/ed25519"
	"encoding/base64"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/labstack/echo/v4"

	"dlmp/authsite/accounts"
	"dlmp/authsite/pages"
	"dlmp/authsite/servers"
	"dlmp/authsite/token"
	"dlmp/views"
)

// GamePath is where a game client finds the form.
const GamePath = "/login/game"

const gameRegisterPath = GamePath + "/register"

var (
	gameLoginForm    = credentialForm{title: "Log in", action: GamePath, submit: "Log in and play"}
	gameRegisterForm = credentialForm{title: "Register", action: gameRegisterPath, submit: "Register and play", creates: true}
)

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
	parent  string
	nonce   string
	device  ed25519.PublicKey
	carried url.Values
}

// readGameRequest checks the five values and settles who may frame the answer.
// On an error, the request holds what had been checked until then.
func (s *service) readGameRequest(c echo.Context) (gameRequest, error) {
	g := gameRequest{carried: url.Values{}}
	for _, name := range []string{"audience", "nonce", "device", "signature", "origin"} {
		g.carried.Set(name, pages.Field(c, name))
	}
	var err error
	g.server, err = s.Registry.Find(c.Request().Context(), g.carried.Get("audience"))
	if errors.Is(err, servers.ErrUnknown) {
		return g, errUnknownServer
	}
	if err != nil {
		return g, fmt.Errorf("look up a game server: %w", err)
	}

	if origin := g.carried.Get("origin"); slices.Contains(g.server.Origins, origin) {
		g.parent = origin
		pages.AllowFraming(c, s.frameAncestors(g.server))
	} else if origin != "" || c.Request().Method != http.MethodPost || !pages.WantsJSON(c) {
		return g, errUnregisteredOrigin
	}

	if g.nonce = g.carried.Get("nonce"); !noncePattern.MatchString(g.nonce) {
		return g, errBadNonce
	}
	if g.device, err = base64.RawURLEncoding.DecodeString(g.carried.Get("device")); err != nil || len(g.device) != ed25519.PublicKeySize {
		return g, errBadDevice
	}
	signature, err := base64.RawURLEncoding.DecodeString(g.carried.Get("signature"))
	if err != nil || !ed25519.Verify(g.device, token.DeviceStatement(g.server.ID, g.nonce), signature) {
		return g, errBadSignature
	}
	return g, nil
}

func (s *service) frameAncestors(server servers.Server) string {
	sources := slices.Clone(server.Origins)
	// CSP has no way to spell an IPv6 address, but 'self' can stand for one.
	if i := slices.Index(sources, s.Origin); i >= 0 && strings.Contains(s.Origin, "[") {
		sources[i] = "'self'"
	}
	return strings.Join(sources, " ")
}

func (s *service) refuseGameRequest(c echo.Context, g gameRequest, err error) error {
	if g.parent == "" {
		// A blocked frame would tell the player nothing. This page has no form, script or secret to protect.
		pages.AllowFraming(c, "*")
	}
	p := s.Explain(c, err)
	return p.Send(c, gameRefusalFrame(s.framePage("Cannot log in", g), g, p))
}

func (s *service) framePage(title string, g gameRequest) views.SitePage {
	page := views.SitePage{Site: s.Name, Title: title}
	if g.parent != "" {
		page.Scripts = []string{"frame.js"}
	}
	return page
}

func (s *service) showGameForm(blank credentialForm) echo.HandlerFunc {
	return func(c echo.Context) error {
		g, err := s.readGameRequest(c)
		if err != nil {
			return s.refuseGameRequest(c, g, err)
		}
		form := blank
		form.carried = g.carried
		return pages.Render(c, http.StatusOK, gameFormFrame(s.framePage(form.title, g), g, form))
	}
}

func (s *service) submitGameForm(blank credentialForm, prove prover) echo.HandlerFunc {
	return func(c echo.Context) error {
		g, err := s.readGameRequest(c)
		if err != nil {
			return s.refuseGameRequest(c, g, err)
		}
		account, err := prove(c)
		if err != nil {
			form := blank.failed(c, s.Explain(c, err))
			form.carried = g.carried
			return form.problem.Send(c, gameFormFrame(s.framePage(form.title, g), g, form))
		}
		return s.grantLogin(c, g, account)
	}
}

// grantLogin is the one place where a login token is made, however the account was proved.
func (s *service) grantLogin(c echo.Context, g gameRequest, account accounts.Account) error {
	signed, err := s.Keys.Signer(time.Now()).SignLogin(token.Login{
		Account: account.ID, Name: account.Name, Owner: account.Owner, Bot: account.Bot, Nonce: g.nonce, Device: g.device,
	}, g.server.ID, time.Now())
	if err != nil {
		return s.refuseGameRequest(c, g, err)
	}
	if pages.WantsJSON(c) {
		return c.JSON(http.StatusOK, map[string]string{"token": signed})
	}
	return pages.Render(c, http.StatusOK, gameGrantFrame(s.framePage("Logged in", g), g, account, signed))
}
