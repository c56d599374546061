package authsite_test

import (
	"bytes"
	"context"
	"crypto/ed25519"
	"crypto/rand"
	"database/sql"
	"encoding/base64"
	"encoding/json"
	"html"
	"io"
	"log/slog"
	"net/http"
	"net/http/cookiejar"
	"net/http/httptest"
	"net/url"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"

	"go.uber.org/goleak"

	"dlmp/authsite"
	"dlmp/authsite/token"
	"dlmp/gameserver/admission"
)

const (
	password   = "correct horse"
	markup     = "<script>alert(1)</script>"
	gameOrigin = "https://play.example"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func newKey() (ed25519.PublicKey, ed25519.PrivateKey) {
	public, private, _ := ed25519.GenerateKey(nil)
	return public, private
}

// site is a real site on a loopback HTTPS port.
type site struct {
	*authsite.Site
	t       *testing.T
	server  *httptest.Server
	options authsite.Options
	log     logBuffer
}

type logBuffer struct {
	mu   sync.Mutex
	text bytes.Buffer
}

func (b *logBuffer) Write(p []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.text.Write(p)
}

func (b *logBuffer) String() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.text.String()
}

func newSite(t *testing.T, changes ...func(*authsite.Options)) *site {
	s := &site{t: t, server: httptest.NewUnstartedServer(nil)}
	_, key := newKey()
	s.options = authsite.Options{
		Database:   filepath.Join(t.TempDir(), "site.db"),
		PublicURL:  &url.URL{Scheme: "https", Host: s.server.Listener.Addr().String()},
		Name:       "Harbour Town",
		SigningKey: key,
		Log:        slog.New(slog.NewTextHandler(&s.log, &slog.HandlerOptions{Level: slog.LevelDebug})),
	}
	for _, change := range changes {
		change(&s.options)
	}
	s.Site = must(authsite.Open(t.Context(), s.options))
	s.server.Config.Handler, s.server.Config.ErrorLog = s.Site, slog.NewLogLogger(slog.DiscardHandler, slog.LevelError)
	s.server.StartTLS()
	t.Cleanup(func() {
		s.Close()
		s.server.Close()
	})
	return s
}

// db opens the site's database beside the site.
func (s *site) db() *sql.DB {
	db := must(sql.Open("sqlite", s.options.Database))
	s.t.Cleanup(func() { db.Close() })
	return db
}

// client keeps cookies and follows no redirect.
type client struct {
	site *site
	http *http.Client
}

func (s *site) client() client {
	return client{s, &http.Client{
		Transport:     s.server.Client().Transport,
		Jar:           must(cookiejar.New(nil)),
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}}
}

func (s *site) setupToken() string {
	return must(url.Parse(must(s.OwnerLink(s.t.Context())))).Query().Get("token")
}

func (s *site) owner() client {
	c := s.client()
	c.post("/setup", account("Owner", "token", s.setupToken())).expect(http.StatusSeeOther)
	return c
}

func (s *site) member(name string) client {
	c := s.client()
	c.post("/register", account(name)).expect(http.StatusSeeOther)
	return c
}

// account returns the fields of a form: a name, the usual password, and more as pairs.
func account(name string, more ...string) url.Values {
	return with(url.Values{"name": {name}, "password": {password}}, more...)
}

func with(form url.Values, pairs ...string) url.Values {
	form = must(url.ParseQuery(form.Encode()))
	for i := 0; i < len(pairs); i += 2 {
		form.Set(pairs[i], pairs[i+1])
	}
	return form
}

var asJSON = []string{"Accept", "application/json"}

func (c client) open(method, path, body string, headers ...string) *http.Response {
	r := must(http.NewRequestWithContext(c.site.t.Context(), method, c.site.server.URL+path, strings.NewReader(body)))
	r.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	for i := 0; i < len(headers); i += 2 {
		r.Header.Set(headers[i], headers[i+1])
	}
	return must(c.http.Do(r))
}

func (c client) do(method, path, body string, headers ...string) reply {
	response := c.open(method, path, body, headers...)
	defer response.Body.Close()
	return reply{response, c.site.t, string(must(io.ReadAll(response.Body)))}
}

func (c client) get(path string, headers ...string) reply {
	return c.do(http.MethodGet, path, "", headers...)
}

func (c client) post(path string, form url.Values, headers ...string) reply {
	return c.do(http.MethodPost, path, form.Encode(), headers...)
}

type reply struct {
	*http.Response
	t    *testing.T
	body string
}

// expect checks the status and that the body holds each text, and never unescaped markup.
func (r reply) expect(status int, texts ...string) reply {
	r.t.Helper()
	if r.StatusCode != status || strings.Contains(r.body, markup) {
		r.t.Fatalf("%s %s: got %d, want %d and no raw markup\n%s", r.Request.Method, r.Request.URL.Path, r.StatusCode, status, r.body)
	}
	for _, text := range texts {
		if !strings.Contains(r.body, text) {
			r.t.Fatalf("%s %s lacks %q:\n%s", r.Request.Method, r.Request.URL.Path, text, r.body)
		}
	}
	return r
}

func (r reply) json(name string) string {
	var members map[string]string
	if err := json.Unmarshal([]byte(r.body), &members); err != nil {
		r.t.Errorf("%v in %s", err, r.body)
	}
	return members[name]
}

var hiddenInput = regexp.MustCompile(`<input type="hidden" name="([^"]+)" value="([^"]*)"`)

// hiddenFields returns the hidden fields in a page; of two with one name, the later.
func hiddenFields(page string) url.Values {
	fields := url.Values{}
	for _, match := range hiddenInput.FindAllStringSubmatch(page, -1) {
		fields.Set(match[1], html.UnescapeString(match[2]))
	}
	return fields
}

// game is the game server's real end of the link.
type game struct {
	*admission.Link
	id   string
	key  ed25519.PrivateKey
	stop func()
}

func (s *site) game(changes ...func(*admission.LinkOptions)) game {
	_, key := newKey()
	options := admission.LinkOptions{
		SiteURL: s.server.URL, HTTPClient: s.server.Client(), Key: key, Name: "Harbour Town",
		EnrolmentToken: must(s.EnrolmentToken(s.t.Context())), Origins: []string{gameOrigin},
	}
	for _, change := range changes {
		change(&options)
	}
	g := game{Link: admission.NewLink(options), key: options.Key, id: token.ServerID(options.Key.Public().(ed25519.PublicKey))}
	ctx, cancel := context.WithCancel(s.t.Context())
	var running sync.WaitGroup
	running.Go(func() { g.Run(ctx) })
	g.stop = func() {
		cancel()
		running.Wait()
	}
	s.t.Cleanup(g.stop)
	<-g.Up()
	return g
}

// session is a player's connection to a game server, before the login.
type session struct {
	game   game
	device ed25519.PublicKey
	// request holds the values that go to the site, but for the origin.
	request url.Values
}

func (g game) session() session {
	device, private := newKey()
	nonce, encode := rand.Text(), base64.RawURLEncoding.EncodeToString
	return session{g, device, url.Values{
		"audience": {g.id}, "nonce": {nonce}, "device": {encode(device)},
		"signature": {encode(ed25519.Sign(private, token.DeviceStatement(g.id, nonce)))},
	}}
}

func (s session) form(name string, more ...string) url.Values {
	return with(with(s.request, "name", name, "password", password), more...)
}

func (s session) verify(raw string) (token.Login, error) {
	return s.game.VerifyLogin(raw, s.request.Get("nonce"), s.device)
}
