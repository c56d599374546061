package client

import (
	"context"
	"crypto/ed25519"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"dlmp/authsite/token"
	"dlmp/gameserver/protocol"
	"dlmp/gameserver/transport"
)

// Credentials name an account. The password goes to the site and never over the game's connection.
type Credentials struct {
	Name, Password string
	Register       bool // create the account
	Bot            bool // tag a new account as a bot's
}

// SiteError is the site's refusal of a login. The session is still in PreAuth, so the caller may try again.
type SiteError struct {
	Code       string        `json:"error"` // such as "wrong_credentials", "name_taken", "invalid", "throttled" or "busy"
	Field      string        `json:"field"`
	Message    string        `json:"message"`
	RetryAfter time.Duration `json:"-"` // 0 when trying again will not help
}

func (e *SiteError) Error() string {
	return "the site refused the login (" + e.Code + "): " + e.Message
}

// Login fetches a token from the site, and returns when the server has admitted the player.
func (c *Client) Login(ctx context.Context, credentials Credentials) error {
	raw, err := c.FetchToken(ctx, credentials)
	if err != nil {
		return err
	}
	return c.SubmitToken(ctx, raw)
}

// FetchToken waits for the server to ask for a login, and gets a token for this session from its site.
func (c *Client) FetchToken(ctx context.Context, credentials Credentials) (string, error) {
	var asked *protocol.LoginRequest
	if err := c.Wait(ctx, func(*State) bool { asked = c.hidden.login; return asked != nil }); err != nil {
		return "", err
	}
	encode, audience := base64.RawURLEncoding.EncodeToString, token.ServerID(c.serverKey)
	form := url.Values{
		"audience": {audience}, "nonce": {asked.Nonce}, "device": {encode(c.device[ed25519.SeedSize:])},
		"signature": {encode(ed25519.Sign(c.device, token.DeviceStatement(audience, asked.Nonce)))},
		"name":      {credentials.Name}, "password": {credentials.Password},
	}
	target := asked.URL
	if credentials.Register {
		target += "/register"
		if credentials.Bot {
			form.Set("bot", "1")
		}
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, target, strings.NewReader(form.Encode()))
	if err != nil {
		return "", err
	}
	if originOf(request.URL) != originOf(c.site) {
		return "", fmt.Errorf("the server asks for the password to go to %s://%s; set Options.Site to trust that", request.URL.Scheme, request.URL.Host)
	}
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	request.Header.Set("Accept", "application/json")
	direct := *c.http
	direct.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	response, err := direct.Do(request)
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	return readToken(response)
}

// originOf gives one spelling to an origin, and to all the names of this machine.
func originOf(u *url.URL) string {
	host, port, _ := net.SplitHostPort(transport.Address(u))
	if host == "127.0.0.1" || host == "::1" {
		host = "localhost"
	}
	return u.Scheme + " " + host + " " + port
}

func readToken(response *http.Response) (string, error) {
	var answer struct {
		Token string `json:"token"`
		SiteError
	}
	err := json.NewDecoder(io.LimitReader(response.Body, 1<<16)).Decode(&answer)
	switch {
	case err == nil && answer.Token != "":
		return answer.Token, nil
	case err == nil && answer.Code != "":
		seconds, _ := strconv.Atoi(response.Header.Get("Retry-After"))
		answer.RetryAfter = time.Duration(seconds) * time.Second
		return "", &answer.SiteError
	}
	return "", fmt.Errorf("the site answered %s, with no token and no reason", response.Status)
}

// SubmitToken hands a token to the server, and returns when the player has been admitted.
func (c *Client) SubmitToken(ctx context.Context, raw string) error {
	if err := c.send(&protocol.Login{Token: raw}); err != nil {
		return err
	}
	return c.Wait(ctx, func(s *State) bool { return s.Player != 0 })
}
