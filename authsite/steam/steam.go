// Package steam asks Steam whose a session ticket is. It imports nothing of ours.
package steam

import (
	"cmp"
	"context"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"
)

// Limits of the calls to Steam.
const (
	// MaxTicketSize is the most bytes that GetAuthTicketForWebApi returns.
	MaxTicketSize = 2560
	// MaxCalls is how many calls run at once. Another waits for its turn, within its timeout.
	MaxCalls = 16
	// MaxWaiting is how many may wait so.
	MaxWaiting = 256

	defaultTimeout = 8 * time.Second
	maxReplySize   = 16 << 10
	shortWait      = 5 * time.Second
	longestWait    = 5 * time.Minute
)

// Path is the method of the Web API that checks a ticket.
const Path = "/ISteamUserAuth/AuthenticateUserTicket/v1/"

// Options is how to reach Steam's Web API for one game. The zero value turns Steam sign-in off.
type Options struct {
	// URL is the origin of the Web API.
	URL string
	// Key is the publisher's Web API key, which is a secret.
	Key   string
	AppID uint32
	// Identity is the string that clients pass to GetAuthTicketForWebApi.
	Identity string
	// Timeout bounds one check. Zero means 8 seconds.
	Timeout time.Duration
}

// ErrBadTicket means that Steam has judged the ticket and refused it.
var ErrBadTicket = errors.New("the ticket was refused by Steam")

// UnavailableError means that Steam has not judged the ticket. It says nothing about the player.
type UnavailableError struct {
	// Cause is for the operator. It never holds the key.
	Cause      string
	RetryAfter time.Duration
}

func (e *UnavailableError) Error() string { return "no verdict from Steam: " + e.Cause }

// User is whom Steam has vouched for. One who borrows the game is still themselves, so the lender's id is left out.
type User struct {
	// ID is the 64-bit Steam id, in decimal.
	ID              string
	PublisherBanned bool
}

// Ticket is what GetAuthTicketForWebApi returned.
type Ticket []byte

// ParseTicket reads a ticket in hexadecimal, and reports whether it could be one.
func ParseTicket(text string) (Ticket, bool) {
	ticket, err := hex.DecodeString(text)
	return ticket, err == nil && len(ticket) > 0 && len(ticket) <= MaxTicketSize
}

// Client checks tickets. It is safe for concurrent use.
type Client struct {
	options          Options
	http             *http.Client
	admitted, active chan struct{}
}

// New returns nil if the options turn Steam sign-in off.
func New(o Options) *Client {
	if o.Key == "" {
		return nil
	}
	return &Client{
		options: o, admitted: make(chan struct{}, MaxCalls+MaxWaiting), active: make(chan struct{}, MaxCalls),
		// A redirect would carry the key elsewhere, in the Referer if not in the query.
		http: &http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }},
	}
}

// Authenticate returns the ticket's user, [ErrBadTicket] or an [*UnavailableError].
// Steam accepts one ticket many times, so refusing a second use is up to the caller.
func (c *Client) Authenticate(ctx context.Context, ticket Ticket) (User, error) {
	ctx, cancel := context.WithTimeout(ctx, cmp.Or(c.options.Timeout, defaultTimeout))
	defer cancel()
	select {
	case c.admitted <- struct{}{}:
		defer func() { <-c.admitted }()
	default:
		return User{}, c.unavailable(shortWait, "too many tickets are waiting to be checked")
	}
	select {
	case c.active <- struct{}{}:
		defer func() { <-c.active }()
	case <-ctx.Done():
		return User{}, c.unavailable(shortWait, "the tickets before this one took too long")
	}
	reply, err := c.call(ctx, ticket)
	if err != nil {
		return User{}, err
	}
	return c.judge(reply)
}

func (c *Client) call(ctx context.Context, ticket Ticket) ([]byte, error) {
	query := url.Values{
		"key": {c.options.Key}, "appid": {strconv.FormatUint(uint64(c.options.AppID), 10)},
		"ticket": {hex.EncodeToString(ticket)}, "identity": {c.options.Identity},
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, strings.TrimSuffix(c.options.URL, "/")+Path+"?"+query.Encode(), nil)
	if err != nil {
		return nil, c.unavailable(time.Minute, "steam.url is not a URL")
	}
	response, err := c.http.Do(request)
	if err != nil {
		// The outer error quotes the URL, with the key and the ticket.
		return nil, c.unavailable(shortWait, "%v", errors.Unwrap(err))
	}
	defer response.Body.Close()
	switch status := response.StatusCode; status {
	case http.StatusOK:
	case http.StatusUnauthorized, http.StatusForbidden:
		return nil, c.unavailable(time.Minute, "HTTP %d: check that steam.api_key is a publisher key for steam.app_id", status)
	default:
		seconds, _ := strconv.ParseInt(response.Header.Get("Retry-After"), 10, 32)
		return nil, c.unavailable(min(max(time.Duration(seconds)*time.Second, shortWait), longestWait), "HTTP %d", status)
	}
	reply, err := io.ReadAll(io.LimitReader(response.Body, maxReplySize))
	if err != nil {
		return nil, c.unavailable(shortWait, "the reply was cut short: %v", err)
	}
	return reply, nil
}

// faultsOfTheTicket are the error codes that blame the ticket. Steam publishes no list, so any other counts as an outage.
var faultsOfTheTicket = map[int]string{
	3:   "it is malformed",
	101: "it is invalid, cancelled or expired",
	102: "it is for another app",
	105: "it is for another identity",
}

func (c *Client) judge(reply []byte) (User, error) {
	var body struct {
		Response struct {
			Params struct {
				Result          string `json:"result"`
				SteamID         uint64 `json:"steamid,string"`
				PublisherBanned bool   `json:"publisherbanned"`
			} `json:"params"`
			Error *struct {
				Code        int    `json:"errorcode"`
				Description string `json:"errordesc"`
			} `json:"error"`
		} `json:"response"`
	}
	if json.Unmarshal(reply, &body) != nil {
		return User{}, c.unavailable(shortWait, "the reply is not the expected JSON")
	}
	if failure := body.Response.Error; failure != nil {
		if fault, ok := faultsOfTheTicket[failure.Code]; ok {
			return User{}, fmt.Errorf("%w: %s", ErrBadTicket, fault)
		}
		return User{}, c.unavailable(shortWait, "error %d: %s", failure.Code, failure.Description)
	}
	user := body.Response.Params
	if user.Result != "OK" || user.SteamID == 0 {
		return User{}, c.unavailable(shortWait, "the reply names neither a user nor an error")
	}
	return User{ID: strconv.FormatUint(user.SteamID, 10), PublisherBanned: user.PublisherBanned}, nil
}

// unavailable blanks the key, since a cause can quote what the other end sent, and that can echo the request.
func (c *Client) unavailable(retryAfter time.Duration, format string, args ...any) error {
	cause := strings.NewReplacer(c.options.Key, "[key]", url.QueryEscape(c.options.Key), "[key]").Replace(fmt.Sprintf(format, args...))
	return &UnavailableError{Cause: fmt.Sprintf("%.200s", cause), RetryAfter: retryAfter}
}
