package sitetest

import (
	"bufio"
	"encoding/json"
	"html"
	"io"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"regexp"
	"strings"
	"testing"
	"time"
)

// Client keeps cookies and follows no redirect.
type Client struct {
	Site *Site
	HTTP *http.Client
}

// Client returns one that is not logged in.
func (s *Site) Client() Client {
	return Client{s, &http.Client{
		Transport:     s.Server.Client().Transport,
		Jar:           Must(cookiejar.New(nil)),
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}}
}

// Account returns the fields of a form: a name, the usual password, and more as pairs.
func Account(name string, more ...string) url.Values {
	return With(url.Values{"name": {name}, "password": {Password}}, more...)
}

// With returns a copy of a form with these pairs of name and value set.
func With(form url.Values, pairs ...string) url.Values {
	form = Must(url.ParseQuery(form.Encode()))
	for i := 0; i+1 < len(pairs); i += 2 {
		form.Set(pairs[i], pairs[i+1])
	}
	return form
}

// AsJSON is the header of a script or a program.
var AsJSON = []string{"Accept", "application/json"}

// Open sends a request, with headers as pairs, and leaves the body to the caller.
func (c Client) Open(method, path, body string, headers ...string) *http.Response {
	r := Must(http.NewRequestWithContext(c.Site.T.Context(), method, c.Site.Server.URL+path, strings.NewReader(body)))
	r.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	for i := 0; i+1 < len(headers); i += 2 {
		r.Header.Set(headers[i], headers[i+1])
	}
	return Must(c.HTTP.Do(r))
}

// Do sends a request and reads the reply.
func (c Client) Do(method, path, body string, headers ...string) Reply {
	response := c.Open(method, path, body, headers...)
	defer response.Body.Close()
	return Reply{response, string(Must(io.ReadAll(response.Body))), c.Site.T}
}

// Get fetches a page.
func (c Client) Get(path string, headers ...string) Reply {
	return c.Do(http.MethodGet, path, "", headers...)
}

// Post sends a form as it is.
func (c Client) Post(path string, form url.Values, headers ...string) Reply {
	return c.Do(http.MethodPost, path, form.Encode(), headers...)
}

// FormToken returns what the forms of this client's session carry.
func (c Client) FormToken() string { return HiddenFields(c.Get("/logout").Text).Get("csrf") }

// Act sends these pairs as the admin panel's script would.
func (c Client) Act(path string, pairs ...string) Reply {
	return c.Post(path, With(url.Values{"csrf": {c.FormToken()}}, pairs...), AsJSON...)
}

// Reply is a response with its body read.
type Reply struct {
	*http.Response
	Text string
	t    *testing.T
}

// Expect checks the status and that the body holds each text, and never unescaped [Markup].
func (r Reply) Expect(status int, texts ...string) Reply {
	r.t.Helper()
	if r.StatusCode != status || strings.Contains(r.Text, Markup) {
		r.t.Fatalf("%s %s: got %d, want %d and no raw markup\n%s", r.Request.Method, r.Request.URL.Path, r.StatusCode, status, r.Text)
	}
	for _, text := range texts {
		if !strings.Contains(r.Text, text) {
			r.t.Fatalf("%s %s lacks %q:\n%s", r.Request.Method, r.Request.URL.Path, text, r.Text)
		}
	}
	return r
}

// Without checks that the body holds none of the texts.
func (r Reply) Without(texts ...string) Reply {
	r.t.Helper()
	for _, text := range texts {
		if strings.Contains(r.Text, text) {
			r.t.Fatalf("%s %s holds %q:\n%s", r.Request.Method, r.Request.URL.Path, text, r.Text)
		}
	}
	return r
}

// JSON returns a member of the body that is a string.
func (r Reply) JSON(name string) string {
	var members map[string]any
	if err := json.Unmarshal([]byte(r.Text), &members); err != nil {
		r.t.Errorf("%v in %s", err, r.Text)
	}
	text, _ := members[name].(string)
	return text
}

var hiddenInput = regexp.MustCompile(`<input type="hidden" name="([^"]+)" value="([^"]*)"`)

// HiddenFields returns the hidden fields in a page; of two with one name, the later.
func HiddenFields(page string) url.Values {
	fields := url.Values{}
	for _, match := range hiddenInput.FindAllStringSubmatch(page, -1) {
		fields.Set(match[1], html.UnescapeString(match[2]))
	}
	return fields
}

// Events is a stream of server-sent events.
type Events struct {
	t     *testing.T
	lines *bufio.Scanner
}

// Events opens a stream, which ends after a minute at the latest.
func (c Client) Events(path string) Events {
	response := c.Open(http.MethodGet, path, "") //nolint:bodyclose // The test's clean-up closes it.
	hangUp := func() { _ = response.Body.Close() }
	patience := time.AfterFunc(time.Minute, hangUp)
	c.Site.T.Cleanup(func() {
		patience.Stop()
		hangUp()
	})
	lines := bufio.NewScanner(response.Body)
	lines.Buffer(nil, 16<<20)
	return Events{c.Site.T, lines}
}

// Until returns the next line that holds text.
func (e Events) Until(text string) string {
	e.t.Helper()
	for e.lines.Scan() {
		if strings.Contains(e.lines.Text(), text) {
			return e.lines.Text()
		}
	}
	e.t.Fatalf("the stream ended before %q", text)
	return ""
}

// Rest reads to the end of the stream.
func (e Events) Rest() string {
	var text strings.Builder
	for e.lines.Scan() {
		text.Write(e.lines.Bytes())
	}
	return text.String()
}
