// Package apiclient is a Go client of the matchmaking API, for tests, benchmarks and tools. Of ours it imports api, ladder,
// matchmaking and token.
package apiclient

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"time"

	"dlmp/authsite/matchmaking"
	"dlmp/authsite/matchmaking/api"
	"dlmp/authsite/matchmaking/ladder"
)

// maxAnswer is the most bytes that are read of an answer or a message.
const maxAnswer = 1 << 20

// Client is one player's. Once it has its session, it is safe for concurrent use. It repeats no request.
type Client struct {
	// Origin is the API's, such as https://match.example.
	Origin string
	// HTTP may be nil.
	HTTP *http.Client
	// Routes are those that the player's game can follow. Nil means direct and websocket.
	Routes []matchmaking.RouteKind
	// Session is set by [Client.Open] and [Client.LogIn].
	Session api.Session
}

// Error is a refusal. One that ends a socket has no status.
type Error struct {
	matchmaking.Refusal
	Status     int
	RetryAfter time.Duration
}

func (e *Error) Error() string { return fmt.Sprintf("%s (%s)", e.Message, e.Code) }

// Do sends any request beneath [api.Prefix], and reads the answer into a pointer. The idempotency key may be empty, and the body nil.
func (c *Client) Do(ctx context.Context, method, path, key string, body, answer any) (err error) {
	var data []byte
	if body != nil {
		if data, err = json.Marshal(body); err != nil {
			return err
		}
	}
	request, err := http.NewRequestWithContext(ctx, method, c.Origin+api.Prefix+path, bytes.NewReader(data))
	if err != nil {
		return err
	}
	if body != nil {
		request.Header.Set("Content-Type", "application/json")
	}
	if key != "" {
		request.Header.Set("Idempotency-Key", key)
	}
	if c.Session.Token != "" {
		request.Header.Set("Authorization", "Bearer "+c.Session.Token)
	}
	return c.exchange(request, answer)
}

func (c *Client) exchange(request *http.Request, answer any) error {
	response, err := cmp.Or(c.HTTP, http.DefaultClient).Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode >= http.StatusMultipleChoices {
		return refusalIn(response)
	}
	data, err := io.ReadAll(io.LimitReader(response.Body, maxAnswer))
	if err != nil {
		return err
	}
	return json.Unmarshal(data, answer)
}

func refusalIn(response *http.Response) *Error {
	seconds, _ := strconv.Atoi(response.Header.Get("Retry-After"))
	refused := &Error{Status: response.StatusCode, RetryAfter: time.Duration(seconds) * time.Second}
	var body struct{ Code, Error, Message string }                              // The site calls its code "error".
	_ = json.NewDecoder(io.LimitReader(response.Body, maxAnswer)).Decode(&body) // A proxy's refusal has only its status.
	refused.Code, refused.Message = cmp.Or(body.Code, body.Error), cmp.Or(body.Message, response.Status)
	return refused
}

func get[T any](ctx context.Context, c *Client, path string) (answer T, err error) {
	err = c.Do(ctx, http.MethodGet, path, "", nil, &answer)
	return answer, err
}

// command uses a fresh idempotency key.
func command[T any](ctx context.Context, c *Client, method, path string, body any) (answer T, err error) {
	err = c.Do(ctx, method, path, rand.Text(), body, &answer)
	return answer, err
}

// Open exchanges a login token of the site's for a session.
func (c *Client) Open(ctx context.Context, loginToken string) error {
	return c.Do(ctx, http.MethodPost, "/sessions", "", api.SessionRequest{LoginToken: loginToken}, &c.Session)
}

// LogOut ends the session.
func (c *Client) LogOut(ctx context.Context) error {
	return c.Do(ctx, http.MethodDelete, "/sessions/current", "", nil, &struct{}{})
}

// Playlists lists the queues.
func (c *Client) Playlists(ctx context.Context) ([]api.Playlist, error) {
	answer, err := get[api.Playlists](ctx, c, "/playlists")
	return answer.Playlists, err
}

// Regions lists where matches can be played.
func (c *Client) Regions(ctx context.Context) ([]api.Region, error) {
	answer, err := get[api.Regions](ctx, c, "/regions")
	return answer.Regions, err
}

// State reads where the player stands.
func (c *Client) State(ctx context.Context) (api.State, error) {
	return get[api.State](ctx, c, "/state")
}

// Queue enters a playlist's queue, with milliseconds of latency by region.
func (c *Client) Queue(ctx context.Context, playlist string, latencies map[string]int) (api.State, error) {
	ticket := api.TicketRequest{Playlist: playlist, Latencies: latencies, Routes: c.Routes}
	if ticket.Routes == nil {
		ticket.Routes = []matchmaking.RouteKind{matchmaking.DirectRoute, matchmaking.WebSocketRoute}
	}
	return command[api.State](ctx, c, http.MethodPost, "/tickets", ticket)
}

// Cancel leaves the queue.
func (c *Client) Cancel(ctx context.Context, ticket string) (api.State, error) {
	return command[api.State](ctx, c, http.MethodDelete, "/tickets/"+url.PathEscape(ticket), nil)
}

// Accept answers a proposal.
func (c *Client) Accept(ctx context.Context, match string) (api.State, error) {
	return command[api.State](ctx, c, http.MethodPost, "/matches/"+url.PathEscape(match)+"/accept", nil)
}

// Decline answers a proposal, and earns a penalty.
func (c *Client) Decline(ctx context.Context, match string) (api.State, error) {
	return command[api.State](ctx, c, http.MethodPost, "/matches/"+url.PathEscape(match)+"/decline", nil)
}

// Join asks for an assignment of the next generation, for a client that speaks this revision of the game's protocol.
func (c *Client) Join(ctx context.Context, match string, protocolRevision int) (api.Assignment, error) {
	return command[api.Assignment](ctx, c, http.MethodPost, "/matches/"+url.PathEscape(match)+"/join", api.JoinRequest{ProtocolRevision: protocolRevision})
}

// Ratings reads the player's, one for each playlist.
func (c *Client) Ratings(ctx context.Context) ([]ladder.Standing, error) {
	answer, err := get[api.Ratings](ctx, c, "/ratings")
	return answer.Ratings, err
}

// Leaderboard reads a page, counted from 1.
func (c *Client) Leaderboard(ctx context.Context, playlist string, page int) (ladder.Page[ladder.Standing], error) {
	return get[ladder.Page[ladder.Standing]](ctx, c, fmt.Sprintf("/playlists/%s/leaderboard?page=%d", url.PathEscape(playlist), page))
}

// History reads a page of the player's matches, counted from 1.
func (c *Client) History(ctx context.Context, page int) (ladder.Page[ladder.Match], error) {
	return get[ladder.Page[ladder.Match]](ctx, c, fmt.Sprintf("/history?page=%d", page))
}
