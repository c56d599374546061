package control

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"

	"dlmp/cmd/app/datadir"
)

// Client reaches the server that runs in a directory.
type Client struct {
	http *http.Client
}

// NewClient returns a client. It connects for each request, so it outlasts a restart of the server.
func NewClient(dir string) *Client {
	return &Client{&http.Client{Transport: &http.Transport{
		DisableKeepAlives: true,
		DialContext:       func(ctx context.Context, _, _ string) (net.Conn, error) { return datadir.DialConsole(ctx, dir) },
	}}}
}

// Run runs a console command. With no words, command is a whole line. The data is nil when the text says it all.
func (c *Client) Run(ctx context.Context, command string, words ...string) (text string, data json.RawMessage, err error) {
	answer, err := c.ask(ctx, "/run", request{command, words})
	return answer.Text, answer.Data, err
}

// Complete returns the lines that a half-typed one may become.
func (c *Client) Complete(ctx context.Context, line string) (lines []string, err error) {
	answer, err := c.ask(ctx, "/complete", request{Command: line})
	if err == nil {
		err = json.Unmarshal(answer.Data, &lines)
	}
	return lines, err
}

// Lease lifts the per-address limits for requests with the endpoint's pass, until release is called or ctx ends.
func (c *Client) Lease(ctx context.Context) (endpoint Endpoint, release func(), err error) {
	release, err = c.do(ctx, http.MethodGet, "/lease", nil, &endpoint)
	return endpoint, release, err
}

// LeaseForUDP is [Client.Lease] for a command that also sends datagrams, which cannot carry the pass.
func (c *Client) LeaseForUDP(ctx context.Context) (endpoint Endpoint, release func(), err error) {
	release, err = c.do(ctx, http.MethodGet, "/lease?udp", nil, &endpoint)
	return endpoint, release, err
}

func (c *Client) ask(ctx context.Context, path string, asked request) (answer response, err error) {
	body, _ := json.Marshal(asked) // strings always encode
	finish, err := c.do(ctx, http.MethodPost, path, body, &answer)
	if err != nil {
		return answer, err
	}
	if finish(); answer.Error != "" {
		err = errors.New(answer.Error)
	}
	return answer, err
}

// do reads the first JSON value of the answer, and leaves the request open until finish is called.
func (c *Client) do(ctx context.Context, method, path string, body []byte, into any) (finish func(), err error) {
	answer, err := c.open(ctx, method, path, body)
	if err != nil {
		return nil, err
	}
	finish = func() { _ = answer.Close() }
	if err := json.NewDecoder(answer).Decode(into); err != nil {
		finish()
		return nil, fmt.Errorf("the server's answer was cut short: %w", err)
	}
	return finish, nil
}

// open returns the body of an answer that is no refusal.
func (c *Client) open(ctx context.Context, method, path string, body []byte) (io.ReadCloser, error) {
	req, err := http.NewRequestWithContext(ctx, method, "http://console"+path, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	resp, err := c.http.Do(req)
	if failure, ok := errors.AsType[*url.Error](err); ok {
		return nil, failure.Err
	}
	if resp.StatusCode != http.StatusOK {
		defer resp.Body.Close()
		text, _ := io.ReadAll(io.LimitReader(resp.Body, maxRequest))
		return nil, errors.New(string(bytes.TrimSpace(text)))
	}
	return resp.Body, nil
}
