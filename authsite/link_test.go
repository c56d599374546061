package authsite_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/coder/websocket"

	"dlmp/authsite/link"
	"dlmp/gameserver/admission"
)

// dial opens a link by hand, and returns it with the hello of a new game server.
func (s *site) dial() (*link.Conn, link.Hello) {
	socket, _, err := websocket.Dial(s.t.Context(), s.server.URL+link.Path, &websocket.DialOptions{HTTPClient: s.server.Client()})
	if err != nil {
		s.t.Fatal(err)
	}
	conn := link.NewConn(socket)
	s.t.Cleanup(conn.Close)
	_, key := newKey()
	return conn, must(link.NewHello(key, *must(conn.Receive(s.t.Context())).Challenge, "By hand", nil))
}

// enrol returns the site's answer to a new game server that offers secret.
func (s *site) enrol(secret string) (*link.Conn, link.Message) {
	conn, hello := s.dial()
	if m := must(conn.Exchange(s.t.Context(), link.Message{Hello: &hello})); m.Refusal == nil || m.Refusal.Code != link.RefusedNotEnrolled {
		s.t.Fatalf("an unknown key got %+v", m)
	}
	return conn, must(conn.Exchange(s.t.Context(), link.Message{Enrol: &link.Enrol{Token: secret}}))
}

func TestAnEnrolmentTokenEnrolsOneServer(t *testing.T) {
	s := newSite(t)
	secret := must(s.EnrolmentToken(t.Context()))
	if _, m := s.enrol(secret); m.Welcome == nil || m.Welcome.Issuer != s.server.URL {
		t.Fatalf("got %+v", m)
	}
	for _, wrong := range []string{secret, "", s.setupToken()} {
		if _, m := s.enrol(wrong); m.Refusal == nil || m.Refusal.Code != link.RefusedEnrolment {
			t.Errorf("token %q got %+v", wrong, m)
		}
	}
}

func TestALinkIsRefusedWithoutAProofOfItsKey(t *testing.T) {
	s := newSite(t)
	enrolled := s.game()
	conn, hello := s.dial()
	hello.Server = enrolled.id
	if m := must(conn.Exchange(t.Context(), link.Message{Hello: &hello})); m.Refusal == nil || m.Refusal.Code != link.RefusedProof {
		t.Errorf("another server's id got %+v", m)
	}
	conn, _ = s.dial()
	if m := must(conn.Exchange(t.Context(), link.Message{Roster: &link.Roster{}})); m.Refusal == nil {
		t.Errorf("a roster before the hello got %+v", m)
	}
	conn, hello = s.dial()
	hello.Name = strings.Repeat("x", link.MaxHandshakeSize)
	if _, err := conn.Exchange(t.Context(), link.Message{Hello: &hello}); websocket.CloseStatus(err) != websocket.StatusMessageTooBig {
		t.Errorf("an oversize hello got %v", err)
	}
}

func TestALinkAnswersHeartbeatsAndIgnoresWhatItDoesNotKnow(t *testing.T) {
	s := newSite(t)
	conn, _ := s.enrol(must(s.EnrolmentToken(t.Context())))
	for _, m := range []link.Message{{}, {Result: &link.Result{ID: 99}}} {
		if err := conn.Send(t.Context(), m); err != nil {
			t.Fatal(err)
		}
	}
	if m := must(conn.Exchange(t.Context(), link.Message{Ping: &link.Ping{}})); m.Pong == nil || m.Pong.Time.IsZero() {
		t.Errorf("got %+v", m)
	}
}

func TestAServerRegistersItsNameAndOriginsAnewWithEachLink(t *testing.T) {
	s := newSite(t)
	before := s.game()
	before.stop()
	request := s.game(func(o *admission.LinkOptions) {
		o.Key, o.Name, o.Origins = before.key, "Moved", []string{"https://new.example"}
	}).session().request
	s.client().get("/login/game?"+with(request, "origin", "https://new.example").Encode()).expect(http.StatusOK, "Moved")
	s.client().get("/login/game?" + with(request, "origin", gameOrigin).Encode()).expect(http.StatusForbidden)
}
