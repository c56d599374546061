package authsite_test

import (
	"crypto/ed25519"
	"net/http"
	"strings"
	"testing"

	"github.com/coder/websocket"

	"dlmp/authsite/link"
	"dlmp/authsite/sitetest"
	"dlmp/gameserver/admission"
)

// dial opens a link by hand, and returns it with the hello of a new game server.
func dial(s *sitetest.Site) (*link.Conn, link.Hello) {
	_, key := sitetest.NewKey()
	return dialAs(s, key)
}

func dialAs(s *sitetest.Site, key ed25519.PrivateKey) (*link.Conn, link.Hello) {
	socket, _, err := websocket.Dial(s.T.Context(), s.Server.URL+link.Path, &websocket.DialOptions{HTTPClient: s.Server.Client()})
	if err != nil {
		s.T.Fatal(err)
	}
	conn := link.NewConn(socket)
	s.T.Cleanup(conn.Close)
	return conn, sitetest.Must(link.NewHello(key, *sitetest.Must(conn.Receive(s.T.Context())).Challenge, "By hand", nil))
}

// enrol returns the site's answer to a new game server that offers secret.
func enrol(s *sitetest.Site, secret string) (*link.Conn, link.Message) {
	conn, hello := dial(s)
	if m := sitetest.Must(conn.Exchange(s.T.Context(), link.Message{Hello: &hello})); m.Refusal == nil || m.Refusal.Code != link.RefusedNotEnrolled {
		s.T.Fatalf("an unknown key got %+v", m)
	}
	return conn, sitetest.Must(conn.Exchange(s.T.Context(), link.Message{Enrol: &link.Enrol{Token: secret}}))
}

func TestAnEnrolmentTokenEnrolsOneServer(t *testing.T) {
	s := sitetest.New(t)
	secret := sitetest.Must(s.EnrolmentToken(t.Context()))
	if _, m := enrol(s, secret); m.Welcome == nil || m.Welcome.Issuer != s.Server.URL {
		t.Fatalf("got %+v", m)
	}
	for _, wrong := range []string{secret, "", s.SetupToken()} {
		if _, m := enrol(s, wrong); m.Refusal == nil || m.Refusal.Code != link.RefusedEnrolment {
			t.Errorf("token %q got %+v", wrong, m)
		}
	}
}

func TestALinkIsRefusedWithoutAProofOfItsKey(t *testing.T) {
	s := sitetest.New(t)
	enrolled := s.Game()
	conn, hello := dial(s)
	hello.Server = enrolled.ID
	if m := sitetest.Must(conn.Exchange(t.Context(), link.Message{Hello: &hello})); m.Refusal == nil || m.Refusal.Code != link.RefusedProof {
		t.Errorf("another server's id got %+v", m)
	}
	conn, _ = dial(s)
	if m := sitetest.Must(conn.Exchange(t.Context(), link.Message{Roster: &link.Roster{}})); m.Refusal == nil {
		t.Errorf("a roster before the hello got %+v", m)
	}
	conn, hello = dial(s)
	hello.Name = strings.Repeat("x", link.MaxHandshakeSize)
	if _, err := conn.Exchange(t.Context(), link.Message{Hello: &hello}); websocket.CloseStatus(err) != websocket.StatusMessageTooBig {
		t.Errorf("an oversize hello got %v", err)
	}
}

func TestALinkAnswersHeartbeatsAndIgnoresWhatItDoesNotKnow(t *testing.T) {
	s := sitetest.New(t)
	conn, _ := enrol(s, sitetest.Must(s.EnrolmentToken(t.Context())))
	for _, m := range []link.Message{{}, {Result: &link.Result{ID: 99}}} {
		if err := conn.Send(t.Context(), m); err != nil {
			t.Fatal(err)
		}
	}
	if m := sitetest.Must(conn.Exchange(t.Context(), link.Message{Ping: &link.Ping{}})); m.Pong == nil || m.Pong.Time.IsZero() {
		t.Errorf("got %+v", m)
	}
}

func TestAServerRegistersItsNameAndOriginsAnewWithEachLink(t *testing.T) {
	s := sitetest.New(t)
	before := s.Game()
	before.Stop()
	request := s.Game(func(o *admission.LinkOptions) {
		o.Key, o.Name, o.Origins = before.Key, "Moved", []string{"https://new.example"}
	}).Session().Request
	s.Client().Get("/login/game?"+sitetest.With(request, "origin", "https://new.example").Encode()).Expect(http.StatusOK, "Moved")
	s.Client().Get("/login/game?" + sitetest.With(request, "origin", sitetest.GameOrigin).Encode()).Expect(http.StatusForbidden)
}
