package client

import (
	"context"
	"encoding/hex"
	"errors"
	"net/url"
	"time"

	"dlmp/gameserver/protocol"
)

// Proof is a way to log in: [Credentials], [Remembered], [Guest], [Steam] or [ShortCode].
// It goes to the site, and never over the game's connection.
type Proof interface {
	fetchToken(context.Context, siteSession) (string, error)
}

// SecondFactor asks the player for an authenticator's code or a recovery code. It is called again after a wrong one,
// with the site's words about that. An error ends the login.
type SecondFactor func(prompt string) (code string, err error)

// Credentials log in with a name and a password.
type Credentials struct {
	Name, Password string
	Register       bool // create the account
	Bot            bool // tag a new account as a bot's
	Remember       bool // let this device use [Remembered] from now on
	// SecondFactor may be nil. An account that needs one is then refused with "second_factor_required".
	SecondFactor SecondFactor
}

func (p Credentials) fetchToken(ctx context.Context, s siteSession) (string, error) {
	path := ""
	if p.Register {
		path = "/register"
	}
	form := url.Values{"name": {p.Name}, "password": {p.Password}, "bot": flag(p.Bot), "remember": flag(p.Remember)}
	return s.logIn(ctx, path, form, p.SecondFactor)
}

// Remembered logs in to the account that the site remembers for this device's key, or fails with [ErrNotRemembered].
// It needs a device key that lasts, as in [Options.KeyDir].
type Remembered struct{}

func (Remembered) fetchToken(ctx context.Context, s siteSession) (string, error) {
	return s.logIn(ctx, "/resume", url.Values{}, nil)
}

// Guest logs in to this device's guest account, and creates that the first time. The server must allow guests.
type Guest struct {
	// Name is for a new account. If it is empty, the site makes one up.
	Name string
}

func (p Guest) fetchToken(ctx context.Context, s siteSession) (string, error) {
	return s.logIn(ctx, "/guest", url.Values{"name": {p.Name}}, nil)
}

// Steam logs in with a ticket from GetAuthTicketForWebApi. A ticket works once.
type Steam struct {
	Ticket []byte
	// Name is for the account that a Steam user's first login creates. If it is empty, the site makes one up.
	Name string
	// Password, if set, links the Steam user to the existing account called Name instead.
	Password     string
	Remember     bool
	SecondFactor SecondFactor
}

func (p Steam) fetchToken(ctx context.Context, s siteSession) (string, error) {
	path, form := "/steam", url.Values{"ticket": {hex.EncodeToString(p.Ticket)}, "name": {p.Name}, "remember": flag(p.Remember)}
	if p.Password != "" {
		path, form["password"] = "/steam/link", []string{p.Password}
	}
	return s.logIn(ctx, path, form, p.SecondFactor)
}

// ShortCode logs in by a code that the player confirms in a browser. The login waits until they answer or the code expires.
type ShortCode struct {
	// Show is called once. The player types the code at page, or opens link, which holds the code and suits a QR code.
	Show     func(code, page, link string)
	Remember bool
}

func (p ShortCode) fetchToken(ctx context.Context, s siteSession) (string, error) {
	if p.Show == nil {
		return "", errors.New("a ShortCode needs Show")
	}
	issued, err := s.post(ctx, "/code", url.Values{"remember": flag(p.Remember)})
	if err != nil {
		return "", err
	}
	p.Show(issued.ShortCode, issued.URL, issued.Link)
	for {
		answer, err := s.post(ctx, "/code/poll", url.Values{})
		wait := time.Duration(max(issued.Interval, 1)) * time.Second
		if refusal, ok := errors.AsType[*SiteError](err); ok && refusal.RetryAfter > 0 {
			wait = refusal.RetryAfter
		} else if err != nil || answer.Token != "" {
			return answer.Token, err
		}
		select {
		case <-time.After(wait):
		case <-s.client.done:
			return "", s.client.Err()
		case <-ctx.Done():
			return "", ctx.Err()
		}
	}
}

func flag(on bool) []string {
	if on {
		return []string{"1"}
	}
	return nil
}

// Login fetches a token from the site, and returns when the server has admitted the player.
// After a [*SiteError] the session is still in PreAuth, so the caller may try again, or try another proof.
func (c *Client) Login(ctx context.Context, proof Proof) error {
	raw, err := c.FetchToken(ctx, proof)
	if err != nil {
		return err
	}
	return c.SubmitToken(ctx, raw)
}

// FetchToken waits for the server to ask for a login, and gets a token for this session from its site.
func (c *Client) FetchToken(ctx context.Context, proof Proof) (string, error) {
	s, err := c.siteSession(ctx)
	if err != nil {
		return "", err
	}
	return proof.fetchToken(ctx, s)
}

// SubmitToken hands a token to the server, and returns when the player has been admitted.
func (c *Client) SubmitToken(ctx context.Context, raw string) error {
	if err := c.send(&protocol.Login{Token: raw}); err != nil {
		return err
	}
	return c.Wait(ctx, func(s *State) bool { return s.Player != 0 })
}

// Forget has the site stop remembering this device.
func (c *Client) Forget(ctx context.Context) error {
	s, err := c.siteSession(ctx)
	if err == nil {
		_, err = s.post(ctx, "/forget", url.Values{})
	}
	return err
}

// ManageURL returns a link that logs a browser in to the site as the account remembered for this device. It works once, for
// five minutes. Only an account with no password and no passkey gets one: a guest's or a Steam user's.
func (c *Client) ManageURL(ctx context.Context) (string, error) {
	s, err := c.siteSession(ctx)
	if err != nil {
		return "", err
	}
	answer, err := s.post(ctx, "/manage", url.Values{})
	return answer.URL, err
}
