package login_test

import (
	"net/http"
	"net/url"
	"testing"

	"dlmp/authsite/sitetest"
	"dlmp/authsite/token"
)

// device is a game client without a browser.
type device struct {
	sitetest.Session
	client sitetest.Client
	t      *testing.T
}

func newDevice(s *sitetest.Site, g sitetest.Game) device { return device{g.Session(), s.Client(), s.T} }

func (d device) again() device {
	d.Session = d.Again()
	return d
}

func (d device) post(step string, pairs ...string) sitetest.Reply {
	return d.client.Post("/login/game"+step, sitetest.With(d.Request, pairs...), sitetest.AsJSON...)
}

// inFrame posts as the form in a game's page does.
func (d device) inFrame(step string, pairs ...string) sitetest.Reply {
	return d.client.Post("/login/game"+step, sitetest.With(sitetest.With(d.Request, "origin", sitetest.GameOrigin), pairs...))
}

func (d device) withPassword(name string, pairs ...string) sitetest.Reply {
	return d.post("", append([]string{"name", name, "password", sitetest.Password}, pairs...)...)
}

// admitted returns the claims of a reply's token, as the game server reads them.
func (d device) admitted(r sitetest.Reply) token.Login {
	d.t.Helper()
	login, err := d.Verify(r.Expect(http.StatusOK).JSON("token"))
	if err != nil || login.Grant == "" || len(r.Cookies()) > 0 {
		d.t.Fatalf("got %+v, %v, cookies %v", login, err, r.Cookies())
	}
	return login
}

func (d device) playsAs(name string, r sitetest.Reply) {
	d.t.Helper()
	if got := d.admitted(r).Name; got != name {
		d.t.Errorf("the device plays as %q, want %q", got, name)
	}
}

func refusal(code string) string { return `"error":"` + code + `"` }

func pathOf(link string) string { return sitetest.Must(url.Parse(link)).RequestURI() }

func exec(s *sitetest.Site, statement string, args ...any) {
	sitetest.Must(s.DB().ExecContext(s.T.Context(), statement, args...))
}

func count(s *sitetest.Site, table string) (rows int) {
	if err := s.DB().QueryRow(`SELECT COUNT(*) FROM ` + table).Scan(&rows); err != nil {
		s.T.Fatal(err)
	}
	return rows
}
