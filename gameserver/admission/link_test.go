package admission_test

import (
	"context"
	"crypto/ed25519"
	"errors"
	"net"
	"net/http"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/coder/websocket"

	"dlmp/authsite/link"
	"dlmp/authsite/token"
	"dlmp/gameserver/admission"
)

// scriptedSite is a site that a test plays by hand, over pipes, so that it can run on synctest's clock.
// The real site meets the real link in the tests of package authsite.
type scriptedSite struct {
	t        *testing.T
	game     *admission.Link
	audience string
	device   ed25519.PublicKey
	signer   *token.Signer
	skew     time.Duration

	pipes  chan net.Conn
	dialed chan *link.Conn
}

func (s *scriptedSite) Accept() (net.Conn, error) {
	select {
	case pipe := <-s.pipes:
		return pipe, nil
	case <-s.t.Context().Done():
		return nil, net.ErrClosed
	}
}
func (s *scriptedSite) Close() error   { return nil }
func (s *scriptedSite) Addr() net.Addr { return &net.UnixAddr{} }

func (s *scriptedSite) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if socket, err := websocket.Accept(w, r, nil); err == nil {
		conn := link.NewConn(socket)
		defer conn.Close()
		select {
		case s.dialed <- conn:
			<-s.t.Context().Done()
		case <-s.t.Context().Done():
		}
	}
}

func withScriptedSite(t *testing.T, execute admission.Handler, play func(*testing.T, *scriptedSite)) {
	synctest.Test(t, func(t *testing.T) {
		public, key, _ := ed25519.GenerateKey(nil)
		device, siteKey, _ := ed25519.GenerateKey(nil)
		s := &scriptedSite{
			t: t, audience: token.ServerID(public), device: device, signer: token.NewSigner("https://site.example", siteKey),
			pipes: make(chan net.Conn, 1), dialed: make(chan *link.Conn),
		}
		transport := &http.Transport{DialContext: func(context.Context, string, string) (net.Conn, error) {
			near, far := net.Pipe()
			s.pipes <- far
			return near, nil
		}}
		s.game = admission.NewLink(admission.LinkOptions{
			SiteURL: "http://site.internal", HTTPClient: &http.Client{Transport: transport}, Key: key, Execute: execute,
		})
		var running sync.WaitGroup
		running.Go(func() { _ = http.Serve(s, s) })
		running.Go(func() { s.game.Run(t.Context()) })
		t.Cleanup(running.Wait)
		play(t, s)
	})
}

func (s *scriptedSite) now() time.Time { return time.Now().Add(s.skew) }

func (s *scriptedSite) send(conn *link.Conn, m link.Message) {
	s.t.Helper()
	if err := conn.Send(s.t.Context(), m); err != nil {
		s.t.Fatal(err)
	}
	synctest.Wait()
}

func (s *scriptedSite) receive(conn *link.Conn) link.Message {
	s.t.Helper()
	m, err := conn.Receive(s.t.Context())
	if err != nil {
		s.t.Fatal(err)
	}
	return m
}

// welcome accepts the next connection and returns it with its first roster.
func (s *scriptedSite) welcome() (*link.Conn, *link.Roster) {
	conn := <-s.dialed
	s.send(conn, link.Message{Challenge: &link.Challenge{Version: link.Version, Nonce: "n"}})
	s.receive(conn)
	s.send(conn, link.Message{Welcome: &link.Welcome{Issuer: "https://site.example", LoginURL: "login", Keys: s.signer.Keys(), Time: s.now()}})
	return conn, s.receive(conn).Roster
}

func (s *scriptedSite) login() string {
	raw, _ := s.signer.SignLogin(token.Login{Account: "a", Nonce: "n", Device: s.device}, s.audience, s.now())
	return raw
}

func (s *scriptedSite) command(id uint64, name string) link.Message {
	raw, _ := s.signer.SignCommand(token.Command{Account: "a", Command: name}, s.audience, s.now())
	return link.Message{Command: &link.Command{ID: id, Token: raw}}
}

func (s *scriptedSite) expect(raw string, want error) {
	s.t.Helper()
	if _, err := s.game.VerifyLogin(raw, "n", s.device); !errors.Is(err, want) {
		s.t.Errorf("got %v, want %v", err, want)
	}
}

func TestLoginsExpireByTheSitesClock(t *testing.T) {
	withScriptedSite(t, nil, func(t *testing.T, s *scriptedSite) {
		s.skew = -3 * time.Hour
		conn, _ := s.welcome()
		s.expect(s.login(), nil)

		old := s.login()
		s.skew = 5 * time.Hour
		if s.receive(conn).Ping == nil {
			t.Fatal("no heartbeat")
		}
		s.send(conn, link.Message{Pong: &link.Pong{Time: s.now()}})
		s.expect(old, token.ErrExpired)
		s.expect(s.login(), nil)
	})
}

func TestASilentLinkAdmitsNobodyUntilItIsRedialled(t *testing.T) {
	withScriptedSite(t, nil, func(t *testing.T, s *scriptedSite) {
		s.expect(s.login(), admission.ErrLinkDown)
		conn, _ := s.welcome()
		<-s.game.Up()
		used, unused := s.login(), s.login()
		s.expect(used, nil)

		for err := error(nil); err == nil; { // No ping is answered, so the game hangs up.
			_, err = conn.Receive(t.Context())
		}
		synctest.Wait()
		if _, up := s.game.LoginURL(); up {
			t.Error("a dead link counts as up")
		}
		s.expect(unused, admission.ErrLinkDown)

		s.welcome()
		s.expect(used, token.ErrReplayed)
		s.expect(unused, nil)
	})
}

func TestEveryConnectionGetsTheLatestRoster(t *testing.T) {
	withScriptedSite(t, nil, func(t *testing.T, s *scriptedSite) {
		for size := range 100 {
			s.game.Publish(link.Roster{MaxPlayers: size})
		}
		for range 2 {
			conn, roster := s.welcome()
			if roster == nil || roster.MaxPlayers != 99 {
				t.Errorf("got %+v", roster)
			}
			conn.Close()
		}
	})
}

func TestOnlyAFreshSignedCommandIsExecuted(t *testing.T) {
	execute := func(_ context.Context, c token.Command) (string, any, error) {
		if c.Command == "flood" {
			return strings.Repeat("x", link.MaxMessageSize), nil, nil
		}
		return "ran " + c.Command, nil, nil
	}
	withScriptedSite(t, execute, func(t *testing.T, s *scriptedSite) {
		expired := s.command(5, "kick") // fresh by the game's own clock
		s.skew = 3 * time.Hour
		conn, _ := s.welcome()
		kick := s.command(1, "kick")
		for _, c := range []struct {
			message         link.Message
			output, problem string
		}{
			{kick, "ran kick", ""},
			{kick, "", "refused"},
			{expired, "", "refused"},
			{link.Message{Command: &link.Command{ID: 2, Token: s.login()}}, "", "refused"},
			{s.command(3, "flood"), "", "too large"},
			{s.command(4, "say"), "ran say", ""},
		} {
			s.send(conn, c.message)
			if r := s.receive(conn).Result; r.ID != c.message.Command.ID || r.Output != c.output || !strings.Contains(r.Error, c.problem) {
				t.Errorf("got %+v, want %q and %q", r, c.output, c.problem)
			}
		}
	})
}

func TestCommandsBeyondTheQueueAreRefusedAndTheLinkStaysUp(t *testing.T) {
	stuck := func(ctx context.Context, _ token.Command) (string, any, error) {
		<-ctx.Done()
		return "", nil, ctx.Err()
	}
	withScriptedSite(t, stuck, func(t *testing.T, s *scriptedSite) {
		conn, _ := s.welcome()
		for id := range uint64(66) { // One runs and 64 wait.
			s.send(conn, s.command(id, "kick"))
		}
		if r := s.receive(conn).Result; r.ID != 65 || !strings.Contains(r.Error, "too many") {
			t.Errorf("got %+v", r)
		}
		s.expect(s.login(), nil)
	})
}
