package client

import (
	"context"
	"crypto/ed25519"
	"encoding/base64"
	"encoding/json"
	"errors"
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

// SiteError is the site's refusal of a login.
type SiteError struct {
	Code       string        `json:"error"` // docs/login.md lists them
	Field      string        `json:"field"`
	Message    string        `json:"message"` // for the player to read
	RetryAfter time.Duration `json:"-"`       // 0 when trying again will not help

	// Reason and Until describe a ban. A zero Until means for good.
	Reason string    `json:"reason"`
	Until  time.Time `json:"until"`
}

// The refusals that most callers tell apart, for [errors.Is].
var (
	ErrBanned        error = &SiteError{Code: "banned"}
	ErrNotAllowed    error = &SiteError{Code: "not_allowed"} // not on the server's allow-list
	ErrNotRemembered error = &SiteError{Code: "not_remembered"}
)

func (e *SiteError) Error() string {
	return "the site refused the login (" + e.Code + "): " + e.Message
}

// Is reports whether target is a SiteError with the same code.
func (e *SiteError) Is(target error) bool {
	other, ok := target.(*SiteError)
	return ok && other.Code == e.Code
}

// siteSession is this session as the site knows it.
type siteSession struct {
	client *Client
	asked  *protocol.LoginRequest
}

// siteAnswer holds the members of all the site's answers.
type siteAnswer struct { //nolint:errname // It is only ever read from JSON.
	SiteError
	Token     string `json:"token"`
	Pending   string `json:"pending"`
	ShortCode string `json:"code"`
	URL       string `json:"url"`
	Link      string `json:"link"`
	Interval  int    `json:"interval"`
}

func (c *Client) siteSession(ctx context.Context) (siteSession, error) {
	s := siteSession{client: c}
	err := c.Wait(ctx, func(*State) bool { s.asked = c.hidden.login; return s.asked != nil })
	return s, err
}

// logIn posts a form that ends in a token, and goes through the second step if the site asks for one.
func (s siteSession) logIn(ctx context.Context, path string, form url.Values, ask SecondFactor) (string, error) {
	answer, err := s.post(ctx, path, form)
	for pending := answer.Pending; ask != nil && (answer.Code == "second_factor_required" || answer.Code == "wrong_code"); {
		var code string
		if code, err = ask(answer.Message); err != nil {
			return "", err
		}
		answer, err = s.post(ctx, "/second-factor", url.Values{"pending": {pending}, "code": {code}})
	}
	if err == nil && answer.Token == "" {
		err = errors.New("the site answered with no token and no reason")
	}
	return answer.Token, err
}

// sign returns the device's signed request, if the site that the server names is the trusted one.
func (s siteSession) sign() (map[string]string, error) {
	c, encode := s.client, base64.RawURLEncoding.EncodeToString
	site, err := url.Parse(s.asked.URL)
	if err != nil {
		return nil, err
	}
	if originOf(site) != originOf(c.site) {
		return nil, fmt.Errorf("the server asks for the login to go to %s://%s; set Options.Site to trust that", site.Scheme, site.Host)
	}
	audience := c.ServerKey()
	return map[string]string{
		"audience": audience, "nonce": s.asked.Nonce, "device": encode(c.device[ed25519.SeedSize:]),
		"signature": encode(ed25519.Sign(c.device, token.DeviceStatement(audience, s.asked.Nonce))),
	}, nil
}

// post adds the device's signed request to a form and sends it. A refusal is both in the answer and the error.
func (s siteSession) post(ctx context.Context, path string, form url.Values) (siteAnswer, error) {
	signed, err := s.sign()
	if err != nil {
		return siteAnswer{}, err
	}
	for name, value := range signed {
		form.Set(name, value)
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, s.asked.URL+path, strings.NewReader(form.Encode()))
	if err != nil {
		return siteAnswer{}, err
	}
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	request.Header.Set("Accept", "application/json")
	direct := *s.client.http
	direct.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	response, err := direct.Do(request)
	if err != nil {
		return siteAnswer{}, err
	}
	defer response.Body.Close()
	return readAnswer(response)
}

// originOf gives one spelling to an origin, and to all the names of this machine.
func originOf(u *url.URL) string {
	host, port, _ := net.SplitHostPort(transport.Address(u))
	if host == "127.0.0.1" || host == "::1" {
		host = "localhost"
	}
	return u.Scheme + " " + host + " " + port
}

func readAnswer(response *http.Response) (answer siteAnswer, err error) {
	err = json.NewDecoder(io.LimitReader(response.Body, 1<<16)).Decode(&answer)
	switch {
	case err == nil && answer.Code != "":
		refusal := answer.SiteError
		seconds, _ := strconv.Atoi(response.Header.Get("Retry-After"))
		refusal.RetryAfter = time.Duration(seconds) * time.Second
		return answer, &refusal
	case err != nil || response.StatusCode >= http.StatusMultipleChoices:
		return siteAnswer{}, fmt.Errorf("the site answered %s, with no token and no reason", response.Status)
	}
	return answer, nil
}
