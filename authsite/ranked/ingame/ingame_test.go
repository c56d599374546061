package ingame_test

import (
	"crypto/ed25519"
	"encoding/base64"
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"dlmp/authsite"
	"dlmp/authsite/accounts"
	"dlmp/authsite/database"
	"dlmp/authsite/link"
	"dlmp/authsite/matchmaking"
	"dlmp/authsite/matchmaking/matchtest"
	"dlmp/authsite/ranked/ingame"
	"dlmp/authsite/sitetest"
	"dlmp/authsite/token"
)

var (
	encode = base64.RawURLEncoding.EncodeToString
	asJSON = []string{"Accept", "application/json"}
)

// A table is a site with ranked play, and one game server.
type table struct {
	*sitetest.Site
	store *matchtest.Fixture
	game  sitetest.Game
}

func newTable(t *testing.T) table {
	t.Parallel()
	store := matchtest.New(t)
	site := sitetest.New(t, func(o *authsite.Options) {
		o.Database = database.Source{PostgresURL: store.URL}
		o.Ranked = &authsite.Ranked{Store: store.Store, APIURL: "https://api.example"}
	})
	return table{site, store, site.Game()}
}

// A visit is a device's stay on a game server.
type visit struct {
	link.Player
	server string
	key    ed25519.PrivateKey
}

func (v visit) loginRequest(more ...string) url.Values {
	signature := ed25519.Sign(v.key, token.DeviceStatement(v.server, "nonce"))
	return sitetest.With(url.Values{}, append(more, "audience", v.server, "nonce", "nonce", "device", v.Device, "signature", encode(signature))...)
}

func (v visit) proof() url.Values {
	signature := ed25519.Sign(v.key, token.RankedStatement(v.server, v.VisitKey()))
	return url.Values{"audience": {v.server}, "visit": {v.VisitKey()}, "device": {v.Device}, "signature": {encode(signature)}}
}

// register logs a new device in to a new account, without remembering it.
func (tb table) register(id uint32, name string) visit {
	public, key := sitetest.NewKey()
	v := visit{link.Player{ID: id, Name: name, Device: encode(public), JoinedAt: time.Now()}, tb.game.ID, key}
	raw := tb.Client().Post("/login/game/register", v.loginRequest("name", name, "password", sitetest.Password), asJSON...).JSON("token")
	login := sitetest.Must(tb.game.VerifyLogin(raw, "nonce", public))
	v.Account, v.Grant = login.Account, login.Grant
	return v
}

func (tb table) ask(path string, proof url.Values) sitetest.Reply {
	return tb.Client().Post(ingame.Path+path, proof, asJSON...)
}

// publish returns once the site has the roster, which it shows by answering the first visit with another code than before.
func (tb table) publish(game sitetest.Game, first visit, others ...visit) {
	roster := sitetest.Roster(first.Player)
	for _, v := range others {
		roster.Players = append(roster.Players, v.Player)
	}
	game.Publish(roster)
	for deadline := time.Now().Add(10 * time.Second); strings.Contains(tb.ask("/token", first.proof()).Text, "not_playing"); time.Sleep(40 * time.Millisecond) {
		if time.Now().After(deadline) {
			tb.T.Fatal("the site never heard of the roster")
		}
	}
}

func TestOnlyAServersOwnOriginsFrameTheQueueOrGetItsPlayersBack(t *testing.T) {
	tb := newTable(t)
	if got := tb.game.RankedURL(); got != tb.Server.URL+ingame.Path {
		t.Errorf("the game server was told of %q", got)
	}
	get := func(path, server, origin string) sitetest.Reply {
		return tb.Client().Get(path + "?" + url.Values{"audience": {server}, "origin": {origin}}.Encode())
	}
	frame := get(ingame.Path, tb.game.ID, sitetest.GameOrigin).Expect(http.StatusOK, "ranked-frame.js", `data-parent="`+sitetest.GameOrigin+`"`)
	if policy := frame.Header.Get("Content-Security-Policy"); !strings.HasSuffix(policy, "frame-ancestors "+sitetest.GameOrigin) ||
		!strings.Contains(policy, "wss://api.example") || frame.Header.Get("Set-Cookie") != "" {
		t.Errorf("the frame's headers are %v", frame.Header)
	}
	if to := get("/ranked/back", tb.game.ID, sitetest.GameOrigin).Header.Get("Location"); to != sitetest.GameOrigin+"/play#ranked" {
		t.Errorf("the way back leads to %q", to)
	}
	for _, c := range []struct {
		server, origin string
		status         int
	}{
		{tb.game.ID, "https://other.example", http.StatusForbidden},
		{tb.game.ID, sitetest.GameOrigin + ".other.example", http.StatusForbidden},
		{tb.game.ID, "", http.StatusForbidden},
		{token.Matchmaking, sitetest.GameOrigin, http.StatusNotFound},
	} {
		get(ingame.Path, c.server, c.origin).Expect(c.status).Without("<script", `id="queue"`)
		if to := get("/ranked/back", c.server, c.origin).Header.Get("Location"); to != "/ranked" {
			t.Errorf("the way back to %q leads to %q", c.origin, to)
		}
	}
}

func TestADeviceQueuesOnlyAsTheAccountThatTheSiteLoggedInAndOnlyWhileItPlays(t *testing.T) {
	tb := newTable(t)
	ada, bo := tb.register(1, "Ada"), tb.register(2, "Bo")
	tb.ask("/token", ada.proof()).Expect(http.StatusConflict, "not_playing")

	// A roster that gives Bo's device another's account, with either grant, is not believed.
	asAda, withHerGrant := bo, bo
	asAda.ID, asAda.Account = 3, ada.Account
	withHerGrant.ID, withHerGrant.Account, withHerGrant.Grant = 4, ada.Account, ada.Grant
	tb.publish(tb.game, ada, asAda, withHerGrant)
	raw := tb.ask("/token", ada.proof()).Expect(http.StatusOK).JSON("token")
	claims := string(sitetest.Must(base64.RawURLEncoding.DecodeString(strings.Split(raw, ".")[1])))
	for _, want := range []string{token.Matchmaking, ada.Account, ada.Grant} {
		if !strings.Contains(claims, `"`+want+`"`) {
			t.Errorf("Ada's token lacks %q: %s", want, claims)
		}
	}
	tb.ask("/token", asAda.proof()).Expect(http.StatusForbidden, "revoked")
	tb.ask("/token", withHerGrant.proof()).Expect(http.StatusForbidden, "revoked")

	// Nor is another server, although it knows all of Ada's visit.
	other, elsewhere := tb.Game(), ada
	elsewhere.server = other.ID
	tb.publish(other, elsewhere)
	tb.ask("/token", elsewhere.proof()).Expect(http.StatusForbidden, "revoked")

	borrowed := ada
	borrowed.key, borrowed.Device = bo.key, bo.Device
	tb.ask("/token", borrowed.proof()).Expect(http.StatusConflict, "not_playing")
	for _, signature := range []string{"", "!", borrowed.proof().Get("signature"), encode(ed25519.Sign(ada.key, token.DeviceStatement(ada.server, ada.VisitKey())))} {
		tb.ask("/token", sitetest.With(ada.proof(), "signature", signature)).Expect(http.StatusForbidden, "bad_signature")
	}
	tb.ask("/token", sitetest.With(ada.proof(), "device", "AA")).Expect(http.StatusForbidden, "bad_signature")

	later := ada
	later.ID = 5
	tb.publish(tb.game, later)
	tb.ask("/token", ada.proof()).Expect(http.StatusConflict, "not_playing")
	tb.store.Must(accounts.NewStore(tb.DB()).RevokeDevice(t.Context(), ada.Account, ada.Grant, time.Now()))
	tb.ask("/token", later.proof()).Expect(http.StatusForbidden, "revoked")
}

func TestAPlayerComesBackFromAMatchOnceOnTheSameDeviceWithoutAPassword(t *testing.T) {
	tb := newTable(t)
	ada, bo := tb.register(1, "Ada"), tb.register(2, "Bo")
	tb.publish(tb.game, ada, bo)
	match := tb.store.Duel(ada.Account, bo.Account, "eu")
	tb.ask("/comeback", ada.proof()).Expect(http.StatusConflict, "no_match")
	tb.store.Advance(match, matchmaking.Running)

	issue := func() string { return tb.ask("/comeback", ada.proof()).Expect(http.StatusOK).JSON("comeback") }
	getsIn := func(v visit, secret string) bool {
		form := v.loginRequest("origin", sitetest.GameOrigin, "resume", "1", "comeback", secret)
		return strings.Contains(tb.Client().Post("/login/game/start", form).Expect(http.StatusOK).Text, "data-token")
	}
	replaced, secret := issue(), issue()
	if getsIn(ada, replaced) || getsIn(bo, secret) {
		t.Error("a replaced secret, or another device, logged in")
	}
	if !getsIn(ada, secret) || getsIn(ada, secret) || getsIn(ada, "") {
		t.Error("the secret must log in once, and leave the device unremembered")
	}
	secret = issue()
	sitetest.Must(tb.DB().ExecContext(t.Context(), `UPDATE pending_logins SET expires_at = expires_at - $1`, (20 * time.Minute).Milliseconds()))
	if getsIn(ada, secret) {
		t.Error("a secret outlasted the match by more than ten minutes")
	}
	secret = issue()
	tb.store.Must(accounts.NewStore(tb.DB()).RevokeDevice(t.Context(), ada.Account, ada.Grant, time.Now()))
	if getsIn(ada, secret) {
		t.Error("a revoked device logged in")
	}

	secret = tb.ask("/comeback", bo.proof()).Expect(http.StatusOK).JSON("comeback")
	sitetest.Must(tb.DB().ExecContext(t.Context(), `INSERT INTO bans (id, account_id, account_name, address_range, reason, actor_name, created_at, words)
		VALUES ('b', $1, 'Bo', '', 'aimbot', '', 1, '')`, bo.Account))
	tb.Client().Post("/login/game/start", bo.loginRequest("origin", sitetest.GameOrigin, "resume", "1", "comeback", secret)).
		Expect(http.StatusForbidden, "aimbot").Without("data-token")
}
