package api_test

import (
	"net/http"
	"net/netip"
	"strings"
	"testing"
	"time"

	"github.com/getkin/kin-openapi/openapi3"

	"dlmp/authsite"
	"dlmp/authsite/accounts"
	"dlmp/authsite/database"
	"dlmp/authsite/keyring"
	"dlmp/authsite/matchmaking"
	"dlmp/authsite/matchmaking/api"
	"dlmp/authsite/moderation"
	"dlmp/authsite/settings"
	"dlmp/authsite/sitetest"
	"dlmp/authsite/steam/steamtest"
	"dlmp/authsite/token"
)

func TestIdentityIsOnlyWhatTheSiteVerified(t *testing.T) {
	w, valve := newWorld(t), steamtest.New(t)
	site := sitetest.New(t, func(o *authsite.Options) {
		o.Database, o.Steam, o.Ranked = database.Source{PostgresURL: w.URL}, valve.Options, &authsite.Ranked{Store: w.Store, APIURL: "https://api.example"}
	})
	w.issuer, w.referee.RoundTripper = site.Server.URL, site.Server.Client().Transport
	p, browser := w.start(), site.Member("Ada")
	device := sitetest.Game{ID: token.Matchmaking}.Session()
	post := func(step string, pairs ...string) sitetest.Reply {
		return site.Client().Post("/login/game"+step, sitetest.With(device.Request, pairs...), sitetest.AsJSON...)
	}
	open := func(r sitetest.Reply, name string, steam bool) player {
		t.Helper()
		c := p.client()
		w.pass(time.Since(w.Now)) // The site has the real clock.
		if w.Must(c.Open(w.ctx, r.Expect(http.StatusOK).JSON("token"))); c.Session.Name != name || c.Session.Steam != steam || c.Session.Account != site.AccountID(name) {
			t.Errorf("got %+v, want %s", c.Session, name)
		}
		return player{Client: c, id: c.Session.Account}
	}

	open(post("", "name", "Ada", "password", sitetest.Password, "remember", "1"), "Ada", false)
	open(post("/resume"), "Ada", false)
	code := post("/code").Expect(http.StatusOK).JSON("code")
	browser.Get("/code/"+code).Expect(http.StatusOK, accounts.RankedName)
	browser.Act("/code", "code", code, "answer", "confirm").Expect(http.StatusOK)
	ada := open(post("/code/poll"), "Ada", false)
	browser.Get("/account/devices").Expect(http.StatusOK, accounts.RankedName)
	w.Must(p.client().Register(w.ctx, site.Server.URL, "Cy", sitetest.Password))
	w.Must(p.client().LogIn(w.ctx, site.Server.URL, "Cy", sitetest.Password))

	const steamID = "76561197960287931"
	w.refused(http.StatusForbidden, "steam_required")(ada.Queue(w.ctx, "steam", near))
	bo := open(post("/steam", "ticket", valve.Ticket(steamID), "name", "Bo"), "Bo", true)
	sitetest.Must(bo.Queue(w.ctx, "steam", near))
	for _, claim := range []string{`"name":"Bo"`, `"account":"` + bo.id + `"`, `"rating":3000`, `"steam_id":"` + steamID + `"`} {
		p.send("POST /tickets", `{"playlist":"steam","routes":["direct"],"latencies":{"eu":1},`+claim+`}`, ada.headers()...).expect(http.StatusBadRequest, "unknown_field")
		p.send("POST /sessions", `{"login_token":"x",`+claim+`}`).expect(http.StatusBadRequest, "unknown_field")
	}

	// A guest gets no token, and one that it had would open nothing.
	w.Must(settings.Guests.Set(w.ctx, w.Site, true))
	post("/guest", "name", "Gus").Expect(http.StatusForbidden, `"error":"guest"`)
	guest := w.Account("Gus")
	w.exec(`UPDATE dlmp_site.accounts SET guest_key = 'k' WHERE id = $1`, guest)
	w.refused(http.StatusForbidden, "guest")(nil, p.client().Open(w.ctx, w.sign(w.login(guest))))

	// The page's session ends with the browser's.
	onPage := open(browser.Act("/ranked/token"), "Ada", false)
	browser.Act("/logout")
	w.refused(http.StatusUnauthorized, "no_session")(onPage.State(w.ctx))
	sitetest.Must(ada.State(w.ctx))

	off := sitetest.New(t, func(o *authsite.Options) { o.Database = site.Options.Database })
	w.refused(http.StatusNotFound, "ranked_off")(nil, p.client().LogIn(w.ctx, off.Server.URL, "Cy", sitetest.Password))
}

func TestALoginOpensOneSessionWhichEndsWithItsDeviceItsTimeOrItsTenthSuccessor(t *testing.T) {
	w := newWorld(t)
	one, two, id := w.start(), w.start(), w.Account("Ada")
	badLogin, over := w.refused(http.StatusUnauthorized, "bad_login_token"), w.refused(http.StatusUnauthorized, "no_session")
	login, c := w.login(id), one.client()
	borrowed := login
	borrowed.Account = w.Account("Bo")
	_, stranger := sitetest.NewKey()
	for _, raw := range []string{
		"", "a.b.c", w.sign(borrowed),
		sitetest.Must(w.signer().SignLogin(login, "a game server", w.Now)),
		sitetest.Must(w.signer().SignLogin(login, token.Matchmaking, w.Now.Add(-token.Lifetime))),
		sitetest.Must(w.signer().SignJoin(token.Join{Account: id, Match: "m", Slot: 1, Generation: 1}, token.Matchmaking, w.Now)),
		sitetest.Must(token.NewSigner(w.issuer, stranger).SignLogin(login, token.Matchmaking, w.Now)),
		sitetest.Must(sitetest.Must(keyring.Open(w.ctx, w.Site, "https://other.example", w.Now)).Signer(w.Now).SignLogin(login, token.Matchmaking, w.Now)),
	} {
		badLogin(nil, c.Open(w.ctx, raw))
	}
	raw := w.sign(login)
	w.Must(c.Open(w.ctx, raw))
	var stored string
	if w.Must(w.Pool.QueryRow(w.ctx, `SELECT s::text || encode(token_hash, 'escape') FROM sessions s`).Scan(&stored)); strings.Contains(stored, c.Session.Token) || c.Session.Name != "Ada" {
		t.Errorf("%+v is stored as %s", c.Session, stored)
	}
	badLogin(nil, two.client().Open(w.ctx, raw))
	w.Must(c.LogOut(w.ctx))
	over(c.State(w.ctx))
	badLogin(nil, two.client().Open(w.ctx, raw))

	// Nothing that the file guards is open without a session or a signature.
	for _, operation := range operations(func(o *openapi3.Operation) bool { return o.Security == nil || len(*o.Security) > 0 }) {
		_, request, _ := strings.Cut(strings.NewReplacer("{", "", "}", "").Replace(operation), " ")
		one.send(request, "").expect(http.StatusUnauthorized, "")
		one.send(request, "", "Authorization", "Bearer "+c.Session.Token).expect(http.StatusUnauthorized, "")
	}

	revoked := one.session(id)
	w.pass(time.Second)
	oldest := one.session(id)
	socket, oldests := two.watch(revoked), two.watch(oldest)
	w.Must(accounts.NewStore(w.Site).RevokeDevice(w.ctx, id, revoked.login.Grant, w.Now))
	over(revoked.State(w.ctx))
	badLogin(nil, c.Open(w.ctx, w.sign(revoked.login)))
	w.Site.Signal(w.ctx, database.Standings)
	w.ending(socket, "no_session")

	var newest player
	for range api.MaxSessions {
		sitetest.Must(oldest.State(w.ctx))
		w.pass(time.Second)
		newest = one.session(id)
	}
	over(oldest.State(w.ctx))
	w.ending(oldests, "no_session")

	socket = w.start(func(a *api.API) { a.Hurry(time.Minute, 50*time.Millisecond) }).watch(newest)
	w.pass(api.SessionLifetime - time.Second)
	sitetest.Must(newest.State(w.ctx))
	w.pass(time.Second)
	over(newest.State(w.ctx))
	w.ending(socket, "no_session")
}

func TestBansAndTheAllowListHoldAtQueueingAndJoiningAndAMuteTravels(t *testing.T) {
	w := newWorld(t)
	p := w.start()
	staff, owner := w.staff()
	owner.ID = "owner"
	playing, waiting := p.player("Ada"), p.player("Bo")
	m := w.Advance(w.Duel(playing.id, w.Account("Cy"), "eu"), matchmaking.Running)
	shutOut := func(code string, impose func(accounts.Account)) {
		t.Helper()
		sitetest.Must(waiting.Queue(w.ctx, "duel", near))
		socket := p.watch(waiting)
		impose(w.account(playing.id))
		impose(w.account(waiting.id))
		w.Site.Signal(w.ctx, database.Standings)
		if w.ending(socket, code); w.State(waiting.id).Ticket.Reason != matchmaking.TicketRemoved {
			t.Errorf("the ticket is %+v", w.State(waiting.id).Ticket)
		}
		refused := w.refused(http.StatusForbidden, code)
		refused(waiting.Queue(w.ctx, "duel", near))
		refused(playing.Join(w.ctx, m.ID, 1))
		refused(nil, p.client().Open(w.ctx, w.sign(waiting.login)))
		w.pass(time.Minute)
	}
	until := func() time.Time { return w.Now.Add(time.Minute) }
	shutOut("banned", func(a accounts.Account) { w.ban(moderation.BanOrder{Account: a, EndsAt: until()}) })
	shutOut("banned", func(a accounts.Account) { // the device alone
		w.ban(moderation.BanOrder{Account: a, Devices: true, EndsAt: until()})
		w.exec(`UPDATE dlmp_site.bans SET account_id = NULL`)
	})
	shutOut("banned", func(a accounts.Account) {
		if a.ID == playing.id {
			w.ban(moderation.BanOrder{Range: netip.MustParsePrefix("127.0.0.0/24"), EndsAt: until()})
		}
	})
	shutOut("not_allowed", func(accounts.Account) { w.Must(staff.SetAllowListMode(w.ctx, owner, true)) })
	w.exec(`INSERT INTO dlmp_site.account_roles VALUES ($1, 'moderator')`, waiting.id) // Staff need not be on the list.
	sitetest.Must(waiting.Queue(w.ctx, "duel", near))

	w.Must(staff.Allow(w.ctx, owner, w.account(playing.id)))
	w.Must(staff.Mute(w.ctx, owner, w.account(playing.id), "spam", time.Time{}))
	verifier := token.NewVerifier(m.ServerKey)
	verifier.SetKeys(w.issuer, w.signer().Keys())
	if join, err := verifier.VerifyJoin(sitetest.Must(playing.Join(w.ctx, m.ID, 1)).Token, w.Now); err != nil || join.Mute == nil || join.Mute.Reason != "spam" || join.Generation != 1 {
		t.Errorf("got %+v, %v", join, err)
	}
}
