package app_test

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"mime/multipart"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/golang-jwt/jwt/v5"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/stdlib"

	"dlmp/authsite/database"
	"dlmp/authsite/sitetest"
	"dlmp/gameserver/client"
	"dlmp/gameserver/maps"
)

const (
	anyPort                      = "DLMP_WEB_LISTEN=127.0.0.1:0"
	startingBalance, coffeePrice = 500, 15
)

var ownersPassword = client.Credentials{Name: "Owner", Password: password}

// market is a quick server with the bundled shop, and a view from which the owner edits the map.
var market = files{
	"server.toml": "[game]\nresources = ['login', 'shop', 'plot']\ntick_rate = 120\nresume_grace = '0s'\n[limits]\nexempt = ['127.0.0.0/8']",
	"resources/plot/resource.toml": "scripts = ['server.lua']\nmap = 'map.json'\n" +
		"[views.move]\nkit = 'dialog'\nactions.to = { x = { type = 'integer' } }\nrates.to = 40",
	"resources/plot/map.json": stoneAt(0),
	"resources/plot/server.lua": `
		dlmp.events.on("map_edit_proposed", function() return true end)
		dlmp.events.on("player_joined", function(player) dlmp.views.open(player, "move") end)
		dlmp.views.on("move", "to", function(player, form)
		  local stone = { id = "stone", position = { form.x, 0, 0 }, size = { 1, 1, 1 } }
		  local revision, problem = dlmp.maps.propose(dlmp.maps.info().revision, { { object = stone } }, player)
		  return { error = not revision and problem or nil }
		end)`,
}

func stoneAt(x int) string {
	return fmt.Sprintf(`{"version": 1, "objects": [{"id": "stone", "position": [%d, 0, 0], "size": [1, 1, 1]}]}`, x)
}

// onPostgres returns the variables that put all of a server's data in a database, or none for "".
func onPostgres(address string) []string {
	if address == "" {
		return nil
	}
	return []string{"DLMP_SITE_POSTGRES_URL=" + address, "DLMP_STORAGE_POSTGRES_URL=" + address}
}

// openData opens the database of a resource or of the "site", beside the server. The caller closes it.
func openData(dir, postgresURL, owner string) *sql.DB {
	if postgresURL == "" {
		file := map[bool]string{true: "site.db", false: "storage/resource-" + owner + ".db"}[owner == "site"]
		return must(sql.Open("sqlite", filepath.Join(dir, "data", file)+"?_pragma=busy_timeout(10000)"))
	}
	return stdlib.OpenDB(*must(pgx.ParseConfig(postgresURL)), stdlib.OptionAfterConnect(func(ctx context.Context, conn *pgx.Conn) error {
		_, err := conn.Exec(ctx, `SELECT set_config('search_path', nspname, false) FROM pg_namespace
			WHERE nspname = 'dlmp_' || $1 OR obj_description(oid, 'pg_namespace') = $1`, owner)
		return err
	}))
}

// digests returns one for each file under dir, but for SQLite's shared memory, which holds no data.
func digests(dir string) map[string][sha256.Size]byte {
	all := map[string][sha256.Size]byte{}
	must(0, fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() && !strings.HasSuffix(name, "-shm") {
			all[name] = sha256.Sum256(must(os.ReadFile(filepath.Join(dir, name))))
		}
		return err
	}))
	return all
}

// visitor is a browser's session at a site. It outlasts restarts, which change only the port.
type visitor struct {
	jar    http.CookieJar
	hidden url.Values
}

// visit sends a form that logs in, and takes the hidden fields of a page.
func (s *testServer) visit(path string, form url.Values, page string) visitor {
	s.t.Helper()
	v := visitor{jar: must(cookiejar.New(nil))}
	if _, err := v.post(s.t.Context(), s, path, form); err != nil {
		s.t.Fatal(err)
	}
	v.hidden = sitetest.HiddenFields(must(v.get(s, page)))
	return v
}

func (s *testServer) visitAsNewOwner() visitor {
	return s.visit("/setup", sitetest.Account("Owner", "password", password, "token", must(url.Parse(s.OwnerURL)).Query().Get("token")), "/admin/maps")
}

// send returns the answer's body, and as the error too if it is a refusal. It follows no redirect, since that may be the answer.
func (v visitor) send(ctx context.Context, s *testServer, method, path, kind string, body io.Reader) (string, error) {
	request := must(http.NewRequestWithContext(ctx, method, s.URL+path, body))
	request.Header.Set("Content-Type", kind)
	browser := http.Client{Transport: s.HTTP.Transport, Jar: v.jar, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	response, err := browser.Do(request)
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	if response.StatusCode >= http.StatusBadRequest || strings.HasPrefix(response.Header.Get("Location"), "/login") {
		err = fmt.Errorf("%s: %s: %s", path, response.Status, text)
	}
	return string(text), err
}

func (v visitor) get(s *testServer, path string) (string, error) {
	return v.send(s.t.Context(), s, http.MethodGet, path, "", nil)
}

func (v visitor) post(ctx context.Context, s *testServer, path string, form url.Values) (string, error) {
	return v.send(ctx, s, http.MethodPost, path, "application/x-www-form-urlencoded", strings.NewReader(form.Encode()))
}

func (v visitor) act(ctx context.Context, s *testServer, path string, pairs ...string) (string, error) {
	return v.post(ctx, s, path, sitetest.With(v.hidden, pairs...))
}

func (v visitor) uploadMap(ctx context.Context, s *testServer, content string) error {
	var body bytes.Buffer
	form := multipart.NewWriter(&body)
	_, _ = form.WriteField("csrf", v.hidden.Get("csrf")), form.WriteField("server", v.hidden.Get("server"))
	_, _ = io.WriteString(must(form.CreateFormFile("file", "map.json")), content)
	_ = form.Close()
	_, err := v.send(ctx, s, http.MethodPost, "/admin/maps/upload", form.FormDataContentType(), &body)
	return err
}

// submit sends a view's action once the view is there, and makes an error of a refusal.
func submit(ctx context.Context, c *client.Client, view, action string, fields map[string]any) error {
	if err := c.Wait(ctx, func(s *client.State) bool { _, open := s.Views[view]; return open }); err != nil {
		return err
	}
	problems, err := c.Submit(ctx, view, action, fields)
	if len(problems) > 0 {
		return errors.New(string(must(json.Marshal(problems))))
	}
	return err
}

// books make writes in a market through real clients, and note which were sent and which confirmed. Any goroutine may do so.
type books struct {
	postgresURL string
	owner       visitor

	mu                 sync.Mutex
	names              int
	customers          []*customer
	tried              int // how many customers have logged in since a fault
	stoneSent, stoneAt int
}

type customer struct {
	*client.Client
	name, account   string
	ordered, bought int
	banned          bool
}

func (b *books) note(change func()) {
	b.mu.Lock()
	defer b.mu.Unlock()
	change()
}

// register returns a new account's client in the game, with the shop open. The caller closes it.
func (b *books) register(ctx context.Context, s *testServer) (_ *customer, err error) {
	c := &customer{}
	b.note(func() { b.names++; c.name = fmt.Sprint("Customer", b.names) })
	if c.Client, err = client.Dial(ctx, s.URL, client.Options{HTTPClient: s.HTTP}); err != nil {
		return nil, err
	}
	raw, err := c.FetchToken(ctx, client.Credentials{Name: c.name, Password: password, Register: true})
	if err == nil {
		c.account = accountIn(raw)
		b.note(func() { b.customers = append(b.customers, c) })
		err = cmp.Or(c.SubmitToken(ctx, raw), c.Command("shop"))
	}
	if err != nil {
		c.Close()
	}
	return c, err
}

func accountIn(loginToken string) string {
	var claims jwt.RegisteredClaims
	_, _, err := jwt.NewParser().ParseUnverified(loginToken, &claims)
	return must(claims.Subject, err)
}

func (b *books) buy(ctx context.Context, c *customer) error {
	b.note(func() { c.ordered++ })
	err := submit(ctx, c.Client, "shop.shop", "buy", map[string]any{"item": "coffee", "count": 1})
	if err == nil {
		b.note(func() { c.bought++ })
	}
	return err
}

func (b *books) ban(ctx context.Context, s *testServer, c *customer) error {
	_, err := b.owner.act(ctx, s, "/admin/players/ban", "account", c.account, "reason", "Testing", "duration", "permanent")
	if err == nil {
		b.note(func() { c.banned = true })
	}
	return err
}

// saveMap moves the stone on, by an edit or, with no editor, by an upload. One goroutine at a time may do so.
func (b *books) saveMap(ctx context.Context, s *testServer, editor *client.Client) (err error) {
	if b.stoneSent++; editor != nil {
		err = submit(ctx, editor, "plot.move", "to", map[string]any{"x": b.stoneSent})
	} else {
		err = b.owner.uploadMap(ctx, s, stoneAt(b.stoneSent))
	}
	if err == nil {
		b.stoneAt = b.stoneSent
	}
	return err
}

func (s *testServer) logIn(proof client.Proof, changes ...func(*client.Options)) *client.Client {
	s.t.Helper()
	c := s.Dial(changes...)
	if err := c.Login(patience(s.t), proof); err != nil {
		s.t.Fatalf("%+v: %v", proof, err)
	}
	return c
}

// table runs a query for a key and a number.
func (b *books) table(s *testServer, owner, query string) map[string]int {
	db, rows := openData(s.Dir, b.postgresURL, owner), map[string]int{}
	defer db.Close()
	must(database.All(s.t.Context(), db, func(scan database.Scan) (key string, err error) {
		var n int
		err = scan(&key, &n)
		rows[key] = n
		return key, err
	}, query))
	return rows
}

// audit ends the test unless the server has all that it has ever confirmed, and no purchase is half done.
func (b *books) audit(s *testServer) {
	t := s.t
	t.Helper()
	poll(t, "the shop to finish its orders", func() bool {
		return len(b.table(s, "shop", `SELECT id, 1 FROM orders WHERE state <> 'delivered'`)) == 0
	})
	var (
		accounts = b.table(s, "site", `SELECT id, 1 FROM accounts`)
		bans     = b.table(s, "site", `SELECT account_id, count(*) FROM bans WHERE lifted_at IS NULL GROUP BY 1`)
		held     = b.table(s, "shop", `SELECT account, count FROM holdings`)
		balances = b.table(s, "economy", `SELECT account, balance FROM wallets`)
		sums     = b.table(s, "economy", `SELECT account, CAST(sum(amount) AS BIGINT) FROM entries GROUP BY 1`)
	)
	for _, c := range b.customers {
		has, balance := held[c.account], balances[c.account]
		if accounts[c.account] == 0 || (c.banned && bans[c.account] == 0) {
			t.Fatalf("%s, whose ban was confirmed: %t, has %d accounts and %d bans", c.name, c.banned, accounts[c.account], bans[c.account])
		}
		if has < c.bought || has > c.ordered || sums[c.account] != balance || cmp.Or(balance, startingBalance) != startingBalance-has*coffeePrice {
			t.Fatalf("%s ordered %d, was told of %d and holds %d, with a balance of %d and entries of %d", c.name, c.ordered, c.bought, has, balance, sums[c.account])
		}
	}
	for ; b.tried < len(b.customers); b.tried++ {
		c, again := b.customers[b.tried], s.Dial()
		_, err := again.FetchToken(patience(t), client.Credentials{Name: c.name, Password: password})
		if again.Close(); !errors.Is(err, map[bool]error{true: client.ErrBanned}[bans[c.account] > 0]) {
			t.Fatalf("%s, with %d bans, logs in with %v", c.name, bans[c.account], err)
		}
	}
	doc := must(maps.Parse([]byte(must(b.owner.get(s, "/admin/maps/download?file=map")))))
	if x := int(doc.Objects[0].Position[0]); x < b.stoneAt || x > b.stoneSent {
		t.Fatalf("save %d of the map was confirmed, and the server has save %d", b.stoneAt, x)
	}
}

// trade makes one write of each kind, all of which must succeed, and audits.
func (b *books) trade(s *testServer) {
	s.t.Helper()
	ctx := patience(s.t)
	c, err := b.register(ctx, s)
	if err == nil {
		defer c.Close()
		err = errors.Join(b.buy(ctx, c), b.ban(ctx, s, c), b.saveMap(ctx, s, nil))
	}
	if err != nil {
		s.t.Fatal(err)
	}
	b.audit(s)
}

// wantSound runs SQLite's own check on a market's databases.
func wantSound(t *testing.T, dir string) {
	t.Helper()
	for _, owner := range []string{"site", "shop", "economy"} {
		db := openData(dir, "", owner)
		if found := must(database.All(t.Context(), db, database.One[string], `PRAGMA integrity_check`)); found[0] != "ok" {
			t.Errorf("%s: %q", owner, found)
		}
		db.Close()
	}
}

func wantError(t *testing.T, what string, err error, words string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), words) {
		t.Errorf("%s: got %v, want %q", what, err, words)
	}
}
