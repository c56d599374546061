package app_test

import (
	"encoding/hex"
	"errors"
	"io"
	"net/http"
	"net/http/cookiejar"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"dlmp/authsite/accounts"
	"dlmp/authsite/database"
	"dlmp/authsite/database/dbtest"
	"dlmp/authsite/settings"
	"dlmp/authsite/sitetest"
	"dlmp/authsite/steam/steamtest"
	"dlmp/gameserver/client"
	"dlmp/web/browsertest"
)

// The site is on localhost and the game on 127.0.0.1, so the form is a third party, which gets no cookies.
func TestAPlayerLogsInByPasskeyDeviceTOTPAndCodeAcrossSites(t *testing.T) {
	site, port := startSite(t), freePort(t)
	game := site.startGame("North", "DLMP_WEB_LISTEN=127.0.0.1:"+port, "DLMP_WEB_PUBLIC_URL=https://127.0.0.1:"+port, "DLMP_GAME_RESUME_GRACE=1s")
	p := browserPlayer{Browser: browsertest.New(t)}
	p.Resize(400, 300)
	authenticator, form := p.AddAuthenticator(), p.Frame("/login/game")
	admitted := func(name string) {
		t.Helper()
		p.Wait("document.getElementById('menu-player').textContent === " + browsertest.Quote(name))
		if players := game.Console("players"); !strings.Contains(players, name) {
			t.Fatal(players)
		}
	}

	// A passkey is made in the frame, and then used there.
	p.SlowFrames()
	p.Goto(game.PlayURL)
	p.WaitText("#login-origin", site.URL)
	form.Click("a[href*='/register']")
	form.WaitText("button", "Register")
	form.Fill("[name=name]", "Ada")
	form.Click("[data-passkey=create]")
	form.WaitText("h1", "Save your recovery codes")
	if players := game.Console("players"); strings.Contains(players, "Ada") || authenticator.Passkeys() != 1 {
		t.Errorf("%d passkeys, and before the codes are saved: %s", authenticator.Passkeys(), players)
	}
	form.Click("form button")
	admitted("Ada")
	p.Reload()
	form.Click("[name=remember]")
	form.Click("[data-passkey=get]")
	admitted("Ada")

	// The device is remembered: Reconnect is the only click after a lost connection, and a plain visit waits for one.
	authenticator.SetVerified(false)
	p.Eval("WebSocket.prototype.send = function () { this.close(); }", nil)
	p.waitEnding("lost", "Connection lost", "")
	p.Click("#retry")
	p.Wait("!('ended' in document.body.dataset)")
	admitted("Ada")
	// A restart needs no click at all.
	game.Console("restart-server", "now", "<b>Update</b>")
	p.waitEnding("restart", "The server is restarting", "Reason: <b>Update</b>")
	p.Wait("!('ended' in document.body.dataset)")
	admitted("Ada")
	p.Reload()
	form.WaitText(".returning", "Ada")
	form.Click("[formaction$='/forget']")

	// Bo turns TOTP on in a browser of his own. A wrong code does not cost him the password.
	phone := browsertest.New(t)
	phone.Goto(site.URL + "/register?next=/account/totp")
	phone.Fill("[name=name]", "Bo")
	phone.Fill("[name=password]", password+"\n")
	secret := strings.ReplaceAll(phone.Text("#totp-key"), " ", "")
	phone.Fill("[name=code]", sitetest.TOTPCode(secret, time.Now())+"\n")
	phone.WaitText("h1, h2", "ecovery codes")
	p.submitLogin(form, "Bo")
	form.Fill("[name=code]", "12345\n")
	form.WaitText(".error", "That code is wrong")
	form.Type(sitetest.TOTPCode(secret, time.Now().Add(30*time.Second)) + "\n")
	admitted("Bo")

	// The same browser confirms a code.
	p.Reload()
	form.Click("[formaction$='/code']")
	phone.Goto(site.URL + "/code")
	phone.Fill("[name=code]", strings.ToLower(form.Text(".short-code"))+"\n")
	phone.WaitText(".facts", "North")
	phone.Click("[value=confirm]")
	admitted("Bo")
}

func TestTheGoClientLogsInEveryWay(t *testing.T) {
	valve := steamtest.New(t)
	s := startServer(t, nil, "DLMP_STEAM_URL="+valve.Options.URL, "DLMP_STEAM_API_KEY="+valve.Options.Key, "DLMP_STEAM_APP_ID=480")
	db := dbtest.Open(t, database.Source{Path: filepath.Join(s.Dir, "data", "site.db")})
	dial := func(keyDir string) *client.Client {
		c := must(client.Dial(patience(t), s.URL, client.Options{HTTPClient: s.HTTP, KeyDir: keyDir}))
		t.Cleanup(c.Close)
		return c
	}
	laptop := t.TempDir()
	playsAs := func(name string, c *client.Client, proof client.Proof) {
		t.Helper()
		if err := c.Login(patience(t), proof); err != nil || c.State().Name != name {
			t.Fatalf("%T: plays as %q, %v; want %s", proof, c.State().Name, err, name)
		}
	}
	refused := func(want error, c *client.Client, proof client.Proof) {
		t.Helper()
		if err := c.Login(patience(t), proof); !errors.Is(err, want) {
			t.Fatalf("%T: got %v, want %v", proof, err, want)
		}
	}
	ticket := func(steamID string) []byte { return must(hex.DecodeString(valve.Ticket(steamID))) }

	refused(client.ErrNotRemembered, dial(laptop), client.Remembered{})
	playsAs("Sam", dial(laptop), client.Steam{Ticket: ticket("76561197960287930"), Name: "Sam", Remember: true})
	c := dial(laptop)
	playsAs("Sam", c, client.Remembered{})

	// Sam's link logs a browser in, which then confirms another device's code.
	browser := newFormClient(s)
	browser.submit(must(c.ManageURL(patience(t))), "/login/manage")
	playsAs("Sam", dial(""), client.ShortCode{Show: func(_, _, link string) { browser.submit(link, "/code", "answer", "confirm") }})
	if err := dial(laptop).Forget(patience(t)); err != nil {
		t.Fatal(err)
	}
	refused(client.ErrNotRemembered, dial(laptop), client.Remembered{})

	ada := client.Credentials{Name: "Ada", Password: password}
	codes := []string{"wrong", enableTOTP(t, db, s.Join("Ada").State().Name)[0]}
	refused(&client.SiteError{Code: "second_factor_required"}, dial(""), ada)
	playsAs("Ada", dial(""), client.Steam{Ticket: ticket("76561197960287931"), Name: ada.Name, Password: ada.Password,
		SecondFactor: func(string) (code string, _ error) {
			code, codes = codes[0], codes[1:]
			return code, nil
		}})

	if err := errors.Join(settings.Guests.Set(t.Context(), db, true), settings.AllowList.Set(t.Context(), db, true)); err != nil {
		t.Fatal(err)
	}
	c = dial(laptop)
	refused(client.ErrNotAllowed, c, client.Guest{Name: "Gus"})
	if err := settings.AllowList.Set(t.Context(), db, false); err != nil {
		t.Fatal(err)
	}
	playsAs("Gus", c, client.Guest{})
	until := time.Now().Add(time.Hour).Truncate(time.Second)
	must(db.Exec(`INSERT INTO bans (id, account_id, account_name, address_range, reason, actor_name, created_at, ends_at, words)
		SELECT 'ban', id, name, '', 'Speeding', '', 1, $1, '' FROM accounts WHERE name = 'Gus'`, until.UnixMilli()))
	err := dial(laptop).Login(patience(t), client.Remembered{})
	if ban, ok := errors.AsType[*client.SiteError](err); !ok || !errors.Is(err, client.ErrBanned) || ban.Reason != "Speeding" || !ban.Until.Equal(until) {
		t.Errorf("a banned guest: %#v", err)
	}
	if strings.Contains(s.Log(), valve.Options.Key) {
		t.Error("the Steam key is in the log")
	}
}

// formClient is a browser without scripts.
type formClient struct {
	*testServer
	browser *http.Client
}

func newFormClient(s *testServer) formClient {
	return formClient{s, &http.Client{Transport: s.HTTP.Transport, Jar: must(cookiejar.New(nil))}}
}

// submit opens a page and sends its hidden fields, with these pairs, to a path.
func (c formClient) submit(page, path string, pairs ...string) {
	c.t.Helper()
	shown := must(c.browser.Get(page))
	defer shown.Body.Close()
	answer := must(c.browser.PostForm(c.URL+path, sitetest.With(sitetest.HiddenFields(string(must(io.ReadAll(shown.Body)))), pairs...)))
	if answer.Body.Close(); answer.StatusCode != http.StatusOK {
		c.t.Fatalf("%s: %s", path, answer.Status)
	}
}

func enableTOTP(t *testing.T, db *database.DB, name string) (recoveryCodes []string) {
	store, ctx, now := accounts.NewStore(db), t.Context(), time.Now()
	account := must(store.ByName(ctx, name))
	must(store.StartSession(ctx, account, accounts.Source{}, true, now))
	session := must(store.Sessions(ctx, account.ID, now))[0].ID
	return must(store.EnableTOTP(ctx, account.ID, session, sitetest.TOTPCode(must(store.DraftTOTP(ctx, session)), now), now))
}
