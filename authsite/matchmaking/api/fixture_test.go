package api_test

import (
	"context"
	"crypto/ed25519"
	"encoding/json"
	"errors"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"dlmp/authsite/accounts"
	"dlmp/authsite/keyring"
	"dlmp/authsite/link"
	"dlmp/authsite/matchmaking"
	"dlmp/authsite/matchmaking/api"
	"dlmp/authsite/matchmaking/api/apiclient"
	"dlmp/authsite/matchmaking/matchtest"
	"dlmp/authsite/matchmaking/redistest"
	"dlmp/authsite/moderation"
	"dlmp/authsite/roles"
	"dlmp/authsite/sitetest"
	"dlmp/authsite/token"
)

var near = map[string]int{"eu": 20}

// world is PostgreSQL, Redis and a stepped clock, for any number of API processes.
type world struct {
	*matchtest.Fixture
	t       *testing.T
	ctx     context.Context
	issuer  string
	redis   *redistest.Server
	log     sitetest.LogBuffer
	referee *referee
	http    *http.Client
	clock   atomic.Pointer[time.Time]
	exempt  atomic.Bool
}

func newWorld(t *testing.T) *world {
	t.Parallel()
	transport := &http.Transport{}
	w := &world{Fixture: matchtest.New(t), t: t, issuer: "https://site.example", redis: redistest.New(t), referee: &referee{RoundTripper: transport, t: t}}
	w.http = &http.Client{Transport: w.referee}
	var cancel context.CancelFunc
	w.ctx, cancel = context.WithTimeout(t.Context(), time.Minute)
	w.pass(0)
	t.Cleanup(func() {
		cancel()
		transport.CloseIdleConnections()
		if log := w.log.String(); strings.Contains(log, "API failed") {
			t.Error(log)
		}
	})
	return w
}

func (w *world) pass(d time.Duration) {
	w.Now = w.Now.Add(d)
	w.clock.Store(new(w.Now))
}

func (w *world) exec(statement string, args ...any) {
	w.t.Helper()
	_, err := w.Pool.Exec(w.ctx, statement, args...)
	w.Must(err)
}

// eventually waits for what no event announces.
func (w *world) eventually(what string, holds func() bool) {
	w.t.Helper()
	for tick := time.Tick(10 * time.Millisecond); !holds(); {
		select {
		case <-tick:
		case <-w.ctx.Done():
			w.t.Fatalf("it never came true that %s", what)
		}
	}
}

type process struct {
	*api.API
	*world
	origin string
	stop   func()
}

func (w *world) start(changes ...func(*api.API)) *process {
	role := api.New(api.Options{
		Store: w.Store, Site: w.Site, Issuer: w.issuer, Presence: w.redis.Cache(), Log: slog.New(slog.NewTextHandler(&w.log, nil)),
		Exempt: func(netip.Addr) bool { return w.exempt.Load() }, Now: func() time.Time { return *w.clock.Load() },
	})
	for _, change := range changes {
		change(role)
	}
	server := httptest.NewServer(role)
	ctx, cancel := context.WithCancel(w.ctx)
	var running sync.WaitGroup
	running.Go(func() { _ = role.Run(ctx) })
	p := &process{API: role, world: w, origin: server.URL, stop: func() {
		cancel()
		running.Wait()
	}}
	w.t.Cleanup(server.Close)
	w.t.Cleanup(p.stop)
	return p
}

func (w *world) signer() *token.Signer {
	return sitetest.Must(keyring.Open(w.ctx, w.Site, w.issuer, w.Now)).Signer(w.Now)
}

// login is what the site would say of an account that has logged in on a new device.
func (w *world) login(account string) token.Login {
	device, _ := sitetest.NewKey()
	grant := sitetest.Must(accounts.NewStore(w.Site).RecordDevice(w.ctx, w.account(account), accounts.Source{ServerID: token.Matchmaking, Device: device}, false, w.Now))
	return token.Login{Account: account, Name: "Not the account's name", Grant: grant, Nonce: "n", Device: device}
}

func (w *world) account(id string) accounts.Account {
	return sitetest.Must(accounts.Find(w.ctx, w.Site, id))
}

func (w *world) sign(login token.Login) string {
	return sitetest.Must(w.signer().SignLogin(login, token.Matchmaking, w.Now))
}

// staff returns the site's moderation, and an owner to act in it.
func (w *world) staff() (*moderation.Store, moderation.Staff) {
	return moderation.NewStore(w.Site), moderation.Staff{Authority: roles.Authority{Owner: true}, Now: w.Now}
}

func (w *world) ban(order moderation.BanOrder) {
	w.t.Helper()
	store, owner := w.staff()
	owner.ID, order.Reason = "owner", "cheating"
	_, err := store.Ban(w.ctx, owner, order)
	w.Must(err)
}

type player struct {
	*apiclient.Client
	id    string
	login token.Login
}

func (p *process) client() *apiclient.Client {
	return &apiclient.Client{Origin: p.origin, HTTP: p.http}
}

func (p *process) player(name string) player { return p.session(p.Account(name)) }

func (p *process) session(account string) player {
	p.t.Helper()
	player := player{p.client(), account, p.login(account)}
	p.Must(player.Open(p.ctx, p.sign(player.login)))
	return player
}

func (p *process) watch(player player) *apiclient.Socket {
	p.t.Helper()
	c := p.client()
	c.Session = player.Session
	socket, err := c.Watch(p.ctx)
	p.Must(err)
	p.t.Cleanup(socket.Close)
	return socket
}

// ending waits for the refusal that ends a socket.
func (w *world) ending(socket *apiclient.Socket, code string) {
	w.t.Helper()
	w.refused(0, code)(socket.Until(w.ctx, func(api.State) bool { return false }))
}

// refused returns a check of a client's results.
func (w *world) refused(status int, code string) func(any, error) {
	return func(_ any, err error) {
		w.t.Helper()
		if got, ok := errors.AsType[*apiclient.Error](err); !ok || got.Status != status || got.Code != code {
			w.t.Errorf("got %#v, want %d %s", err, status, code)
		}
	}
}

type reply struct {
	*http.Response
	t    *testing.T
	text string
}

// send takes a request as "METHOD path", and headers as pairs.
func (p *process) send(request, body string, headers ...string) reply {
	p.t.Helper()
	method, path, _ := strings.Cut(request, " ")
	r := sitetest.Must(http.NewRequestWithContext(p.ctx, method, p.origin+api.Prefix+path, strings.NewReader(body)))
	r.Header.Set("Content-Type", "application/json")
	for i := 0; i < len(headers); i += 2 {
		r.Header.Add(headers[i], headers[i+1])
	}
	response, err := p.http.Do(r)
	p.Must(err)
	return reply{response, p.t, string(sitetest.Must(io.ReadAll(response.Body)))}
}

func (p player) headers(more ...string) []string {
	return append(more, "Authorization", "Bearer "+p.Session.Token)
}

// call is a match server's.
func (p *process) call(key ed25519.PrivateKey, call link.MatchCall, match string, body any) reply {
	p.t.Helper()
	text, raw := body.(string)
	if !raw {
		text = string(sitetest.Must(json.Marshal(body)))
	}
	path := call.Path(match)
	return p.send("POST "+strings.TrimPrefix(path, api.Prefix), text,
		link.ServerHeader, token.ServerID(key.Public().(ed25519.PublicKey)), link.SignatureHeader, link.SignMatchCall(key, path, []byte(text)))
}

func (r reply) expect(status int, code string) {
	r.t.Helper()
	if r.StatusCode != status || (code != "" && !strings.Contains(r.text, `"code":"`+code+`"`)) {
		r.t.Errorf("%s %.80s: got %d %s, want %d %s", r.Request.Method, r.Request.URL.RequestURI(), r.StatusCode, r.text, status, code)
	}
}

func read[T any](r reply) (answer T) {
	r.t.Helper()
	if err := json.Unmarshal([]byte(r.text), &answer); err != nil || r.StatusCode != http.StatusOK {
		r.t.Fatalf("got %d %s, %v", r.StatusCode, r.text, err)
	}
	return answer
}

// tenPoints stands in for Glicko-2.
func tenPoints(m *matchmaking.Match, ratings []matchmaking.Rating, _ time.Time) (after []matchmaking.Rating) {
	for i, r := range ratings {
		r.Value += 20*m.Score(m.Participants[i]) - 10
		after = append(after, r)
	}
	return after
}
