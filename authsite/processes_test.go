package authsite_test

import (
	"crypto/ed25519"
	"encoding/json"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/golang-jwt/jwt/v5"

	"dlmp/authsite"
	"dlmp/authsite/database"
	"dlmp/authsite/database/dbtest"
	"dlmp/authsite/keyring"
	"dlmp/authsite/link"
	"dlmp/authsite/sitetest"
	"dlmp/authsite/token"
	"dlmp/gameserver/admission"
)

// twins returns two processes of one site.
func twins(t *testing.T) (a, b *sitetest.Site) {
	if !dbtest.OnPostgres() {
		t.Skip("runs on PostgreSQL")
	}
	a = sitetest.New(t)
	return a, a.Twin()
}

// at returns the client as it reaches another process. Cookies do not tell ports apart.
func at(s *sitetest.Site, c sitetest.Client) sitetest.Client {
	c.Site = s
	return c
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting for %s", what)
		}
	}
}

func TestAnyProcessLogsInToAndCommandsAServerThatIsLinkedToAnother(t *testing.T) {
	a, b := twins(t)
	commands := make(chan token.Command, 1)
	game, owner := a.Game(sitetest.Recording(commands)), at(b, a.Owner())

	session := game.Session()
	signed := b.Client().Post("/login/game/register", session.Form("Ada"), sitetest.AsJSON...).Expect(http.StatusOK).JSON("token")
	if login, err := session.Verify(signed); err != nil || login.Name != "Ada" {
		t.Fatalf("got %+v, %v", login, err)
	}

	stream := owner.Events("/admin/players/events")
	game.Publish(sitetest.Roster(sitetest.Player(7, "Bo")))
	kick := sitetest.With(sitetest.HiddenFields(stream.Until(">Bo<")), "reason", "because")
	owner.Post("/admin/players/kick", sitetest.With(kick, "reason", "fail"), sitetest.AsJSON...).Expect(http.StatusConflict, "no such player")
	owner.Post("/admin/players/kick", kick, sitetest.AsJSON...).Expect(http.StatusOK)
	if c := <-commands; !slices.Equal(c.Args, []string{"7", "because"}) || c.Name != "Owner" {
		t.Errorf("the game got %+v", c)
	}

	sitetest.Must(0, a.Close())
	eventually(t, "the link to show as down", func() bool { return strings.Contains(owner.Get("/admin/settings").Text, "Link down") })
	game.Stop()
	b.Game(func(o *admission.LinkOptions) { o.Key, o.EnrolmentToken = game.Key, "" })
	eventually(t, "the link to show as up", func() bool { return strings.Contains(owner.Get("/admin/settings").Text, "Link up") })
}

func TestAServersNewerLinkEndsItsOlderOneInAnotherProcess(t *testing.T) {
	a, b := twins(t)
	_, key := sitetest.NewKey()
	older := enrolled(a, key)
	eventually(t, "the link to be shared", func() bool {
		return len(sitetest.Must(database.All(t.Context(), a.DB(), database.One[string], `SELECT link_id FROM links`))) == 1
	})
	b.Game(func(o *admission.LinkOptions) { o.Key = key })
	awaitHangUp(t, older)
}

func TestProcessesSayThatTheDatabaseIsAwayAndGoOnWhenItReturns(t *testing.T) {
	a, b := twins(t)
	commands := make(chan token.Command, 1)
	game, owner := a.Game(sitetest.Recording(commands)), at(b, a.Owner())
	operator := sitetest.Must(a.DB().Conn(t.Context()))
	defer operator.Close()
	const limit = `DO $$ BEGIN EXECUTE format('ALTER DATABASE %%I CONNECTION LIMIT %d', current_database()); END $$`
	sitetest.Must(operator.ExecContext(t.Context(), fmt.Sprintf(limit, 0)))
	sitetest.Must(operator.ExecContext(t.Context(),
		`SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = current_database() AND usename = current_user AND pid <> pg_backend_pid()`))
	eventually(t, "a time to retry", func() bool { return b.Client().Get("/healthz").Header.Get("Retry-After") != "" })
	b.Client().Post("/login", sitetest.Account("Owner")).Expect(http.StatusServiceUnavailable, "cannot reach its database")
	b.Client().Get("/healthz", sitetest.AsJSON...).Expect(http.StatusServiceUnavailable, `"message":"The site cannot reach its database`)
	owner.Get("/admin").Expect(http.StatusServiceUnavailable, `href="">Try again`)
	b.Client().Get("/login/game?origin=o&audience="+game.ID).Expect(http.StatusServiceUnavailable, `href="/login/game?audience=`+game.ID+`&amp;origin=o">Try again`)
	b.Client().Get("/assets/css/base.css").Expect(http.StatusOK)
	sitetest.Must(operator.ExecContext(t.Context(), fmt.Sprintf(limit, -1)))

	game.Publish(sitetest.Roster(sitetest.Player(7, "Bo")))
	eventually(t, "a kick to arrive", func() bool {
		kick := sitetest.With(sitetest.HiddenFields(owner.Get("/admin/players").Text), "reason", "because")
		return owner.Post("/admin/players/kick", kick, sitetest.AsJSON...).StatusCode == http.StatusOK
	})
	if c := <-commands; c.Args[0] != "7" {
		t.Errorf("the game got %+v", c)
	}
}

func TestARotatedKeyLogsNobodyOutAndRefusesNoLogin(t *testing.T) {
	s := sitetest.New(t)
	owner, game := s.Owner(), s.Game()
	signer := s
	if dbtest.OnPostgres() {
		signer = s.Twin()
	}
	published := func() (keys token.KeySet) {
		sitetest.Must(0, json.Unmarshal([]byte(signer.Client().Get("/.well-known/jwks.json").Expect(http.StatusOK).Text), &keys))
		return keys
	}
	logIn := func() (session sitetest.Session, signed, keyID string) {
		session = game.Session()
		signed = signer.Client().Post("/login/game", session.Form("Owner"), sitetest.AsJSON...).Expect(http.StatusOK).JSON("token")
		parsed, _, _ := jwt.NewParser().ParseUnverified(signed, jwt.MapClaims{})
		return session, signed, parsed.Header["kid"].(string)
	}
	early, earlyToken, oldKey := logIn()

	owner.Act("/admin/settings/keys/rotate").Expect(http.StatusOK)
	owner.Act("/admin/settings/keys/rotate").Expect(http.StatusConflict, "rotating")
	eventually(t, "the new key to be published", func() bool { return len(published()) == 2 })
	if _, _, key := logIn(); key != oldKey {
		t.Error("the new key signs before verifiers can know it")
	}

	sitetest.Must(s.DB().Exec(`UPDATE signing_keys SET signs_from = signs_from - $1`, keyring.Lead.Milliseconds()))
	eventually(t, "a login with the new key", func() bool {
		s.RefreshKeys()
		session, signed, key := logIn()
		_, err := session.Verify(signed)
		return key != oldKey && published()[key] != nil && err == nil
	})
	if _, err := early.Verify(earlyToken); err != nil {
		t.Errorf("a token from before: %v", err)
	}
	owner.Get("/admin/settings").Expect(http.StatusOK, "Retiring", "Signing")
}

func TestARemovedServerLosesItsLinkAndItsLogins(t *testing.T) {
	own, ownKey := sitetest.NewKey()
	s := sitetest.New(t, func(o *authsite.Options) { o.OwnServer = token.ServerID(own) })
	holder := s
	if dbtest.OnPostgres() {
		holder = s.Twin()
	}
	owner := s.Owner()
	lines := owner.Act("/admin/settings/servers/invite").Expect(http.StatusOK).JSON("secret")
	invitation := regexp.MustCompile(`enrolment_token = "(\w+)"`).FindStringSubmatch(lines)[1]
	game := holder.Game(func(o *admission.LinkOptions) { o.EnrolmentToken, o.Origins = invitation, []string{s.Server.URL} })

	s.Game(func(o *admission.LinkOptions) { o.Key = ownKey })
	owner.Act("/admin/settings/servers/remove", "server", token.ServerID(own)).Expect(http.StatusConflict, "own_server")
	owner.Act("/admin/settings/servers/remove").Expect(http.StatusNotFound, "unknown_server")
	owner.Act("/admin/settings/servers/remove", "server", game.ID).Expect(http.StatusOK)
	eventually(t, "the link to end", func() bool {
		_, up := game.LoginURL()
		return !up
	})
	s.Client().Post("/login/game", game.Session().Form("Owner"), sitetest.AsJSON...).Expect(http.StatusNotFound, "unknown_server")
	if got := s.Audited(); !slices.Equal(got, []string{"Owner|server.invite|||done", "Owner|server.remove|Harbour Town||done"}) {
		t.Errorf("audit log: %q", got)
	}
}

// enrolled opens the link of a new game server by hand.
func enrolled(s *sitetest.Site, key ed25519.PrivateKey) *link.Conn {
	conn, hello := dialAs(s, key)
	sitetest.Must(conn.Exchange(s.T.Context(), link.Message{Hello: &hello}))
	sitetest.Must(conn.Exchange(s.T.Context(), link.Message{Enrol: &link.Enrol{Token: sitetest.Must(s.EnrolmentToken(s.T.Context()))}}))
	return conn
}

// awaitHangUp pings meanwhile, so that silence is not the cause.
func awaitHangUp(t *testing.T, conn *link.Conn) {
	eventually(t, "the site to hang up", func() bool {
		_ = conn.Send(t.Context(), link.Message{Roster: &link.Roster{}})
		_, err := conn.Exchange(t.Context(), link.Message{Ping: &link.Ping{}})
		return err != nil
	})
}
