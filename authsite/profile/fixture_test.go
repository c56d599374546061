package profile_test

import (
	"bytes"
	"database/sql"
	"html"
	"net/http"
	"net/netip"
	"net/url"
	"regexp"
	"testing"
	"time"

	"dlmp/authsite/accounts"
	"dlmp/authsite/database"
	"dlmp/authsite/sitetest"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// site does through the store what the game's login and the admin panel do.
type site struct {
	*sitetest.Site
	store *accounts.Store
}

func newSite(t *testing.T) site {
	s := sitetest.New(t, sitetest.OnLocalhost)
	sitetest.Must(s.DB().ExecContext(t.Context(), `INSERT INTO servers (id, name, origins, enrolled_at) VALUES ('harbour', 'Harbour <Docks>', '', 0)`))
	return site{s, accounts.NewStore(s.DB())}
}

func (s site) origin() string { return s.Options.PublicURL.String() }

func (s site) account(name string) accounts.Account {
	return sitetest.Must(s.store.ByName(s.T.Context(), name))
}

func device(n byte) accounts.Source {
	return accounts.Source{
		ServerID: "harbour", Device: bytes.Repeat([]byte{n}, 32), Address: netip.AddrFrom4([4]byte{192, 0, 2, n}),
		UserAgent: "Mozilla/5.0 (Windows NT 10.0; Win64; x64; rv:140.0) Gecko/20100101 Firefox/140.0",
	}
}

// play logs in to the game on a device, which is remembered, and returns the grant.
func (s site) play(name string, n byte) string {
	return sitetest.Must(s.store.RecordDevice(s.T.Context(), s.account(name), device(n), true, time.Now()))
}

// grants returns those with which a game session may go on.
func (s site) grants() []string {
	return sitetest.Must(database.All(s.T.Context(), s.DB(), database.One[string], `SELECT grant_id FROM devices WHERE revoked_at IS NULL`))
}

const steamID = "76561197960287930"

func (s site) linkSteam(name string) {
	sitetest.Must(s.store.LinkIdentity(s.T.Context(), s.account(name), accounts.Identity{Provider: accounts.Steam, Subject: steamID}, time.Now()))
}

// arrive returns a browser that has come to an account's pages with no proof, as from the game.
func (s site) arrive(account accounts.Account) sitetest.Client {
	c := s.Client()
	secret := sitetest.Must(s.store.StartSession(s.T.Context(), account, accounts.Source{}, false, time.Now()))
	c.HTTP.Jar.SetCookies(sitetest.Must(url.Parse(s.Server.URL)), []*http.Cookie{{Name: "__Host-dlmp_session", Value: secret}})
	return c
}

func (s site) resetLink(name string) (secret string) {
	id := s.AccountID(name)
	check(s.T, database.Transact(s.T.Context(), s.DB(), func(tx *sql.Tx) (err error) {
		secret, err = accounts.IssueReset(s.T.Context(), tx, id, time.Now())
		return err
	}))
	return secret
}

func addPasskey(c sitetest.Client, label string) (*sitetest.Authenticator, sitetest.Reply) {
	key := c.Site.Authenticator()
	options := c.Act("/account/passkeys/options", "label", label).Expect(http.StatusOK).Text
	return key, c.Act("/account/passkeys", "label", label, "credential", key.Create(options)).Expect(http.StatusOK)
}

var (
	recoveryCode = regexp.MustCompile(`[A-Z2-7]{4}(-[A-Z2-7]{4}){3}`)
	totpSecret   = regexp.MustCompile(`otpauth://totp/[^"]*secret=([A-Z2-7]{32})`)
	escaped      = html.EscapeString(sitetest.Markup)
)

func codesIn(t *testing.T, page sitetest.Reply) []string {
	t.Helper()
	codes := recoveryCode.FindAllString(page.Text, -1)
	if len(codes) != accounts.RecoveryCodes {
		t.Fatalf("%d recovery codes in\n%s", len(codes), page.Text)
	}
	return codes
}
