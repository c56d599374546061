package apiclient

import (
	"context"
	"crypto/ed25519"
	"crypto/rand"
	"encoding/base64"
	"net/http"
	"net/url"
	"strings"

	"dlmp/authsite/token"
)

// LogIn opens a session with a name and a password, as a new device that the site at this origin does not remember.
func (c *Client) LogIn(ctx context.Context, site, name, password string) error {
	return c.logIn(ctx, site+"/login/game", name, password)
}

// Register is [Client.LogIn] for a new account.
func (c *Client) Register(ctx context.Context, site, name, password string) error {
	return c.logIn(ctx, site+"/login/game/register", name, password)
}

func (c *Client) logIn(ctx context.Context, address, name, password string) error {
	device, key, err := ed25519.GenerateKey(nil)
	if err != nil {
		return err
	}
	nonce, encode := rand.Text(), base64.RawURLEncoding.EncodeToString
	form := url.Values{
		"name": {name}, "password": {password}, "audience": {token.Matchmaking}, "nonce": {nonce},
		"device": {encode(device)}, "signature": {encode(ed25519.Sign(key, token.DeviceStatement(token.Matchmaking, nonce)))},
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, address, strings.NewReader(form.Encode()))
	if err != nil {
		return err
	}
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	request.Header.Set("Accept", "application/json")
	var login struct{ Token string }
	if err := c.exchange(request, &login); err != nil {
		return err
	}
	return c.Open(ctx, login.Token)
}
