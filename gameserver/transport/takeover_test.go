package transport

import (
	"crypto/ed25519"
	"net"
	"net/http/httptest"
	"net/url"
	"testing"
	"time"

	"dlmp/gameserver/protocol"
)

// takeOver asks to resume a client's session on a second socket, and leaves the client its first.
func (f *fixture) takeOver(client *ClientConn) (*exchange, error) {
	x := f.raw()
	_, err := x.ask(Address(f.url), client.end.token, func(ed25519.PublicKey) (ed25519.PrivateKey, error) { return client.device, nil })
	return x, err
}

func lineOf(conn *Conn) *line {
	conn.mu.Lock()
	defer conn.mu.Unlock()
	return conn.line
}

func TestAReplacedSocketIsClosedAndNoLongerTouchesItsSession(t *testing.T) {
	onBoth(t, func(t *testing.T, carrier string) {
		f := listen(t, carrier, longGrace)
		client, conn := f.connect()
		old, closed := lineOf(conn), make(chan error, 1)
		go func() {
			_, err := client.socket.read()
			closed <- err
		}()
		if _, err := f.takeOver(client); err != nil {
			t.Fatal(err)
		}
		eventually(t, "the old socket was closed", func() bool { return len(closed) > 0 })
		if <-closed == nil {
			t.Error("the old socket was written to")
		}
		old.receive([]byte("junk that was on its way"), time.Now())
		conn.detach(old, errGoneAway)
		if _, ended := conn.Drain(nil); ended != nil || conn.Carrier() != carrier {
			t.Errorf("the session is on %q, and has ended with %v", conn.Carrier(), ended)
		}
	})
}

// stalling is a server's connection that is held up just after it has written the Welcome.
type stalling struct {
	net.Conn
	writes int
	goOn   <-chan struct{}
}

func (s *stalling) Write(p []byte) (int, error) {
	n, err := s.Conn.Write(p)
	if s.writes++; s.writes == 3 { // after the upgrade and the Challenge
		<-s.goOn
	}
	return n, err
}

type stallingListener struct {
	net.Listener
	goOn <-chan struct{}
}

func (l stallingListener) Accept() (net.Conn, error) {
	conn, err := l.Listener.Accept()
	return &stalling{Conn: conn, goOn: l.goOn}, err
}

func TestAHandshakeThatWasHeldUpDoesNotReplaceALaterOne(t *testing.T) {
	for _, held := range []string{"the first", "a resume"} {
		t.Run(held, func(t *testing.T) {
			f, goOn := listen(t, "ws", longGrace), make(chan struct{})
			slow := httptest.NewUnstartedServer(f.listener)
			slow.Listener = stallingListener{slow.Listener, goOn}
			slow.Start()
			defer slow.Close()
			device := newKey()
			shakeHands := func(host string, resume protocol.Token) *exchange {
				f.route.URL = &url.URL{Scheme: "http", Host: host}
				x := f.raw()
				if _, err := x.ask(Address(f.url), resume, func(ed25519.PublicKey) (ed25519.PrivateKey, error) { return device, nil }); err != nil {
					t.Fatal(err)
				}
				return x
			}
			var token protocol.Token
			if held == "a resume" {
				token = shakeHands(f.url.Host, token).token
			}
			early := shakeHands(slow.Listener.Addr().String(), token)
			late := shakeHands(f.url.Host, early.token)
			eventually(t, "the later one was taken", func() bool { return f.listener.Traffic().Resumes.Load() == 1 })
			close(goOn)
			conn := <-f.accepted
			eventually(t, "both had been taken", func() bool { return held == "the first" || f.listener.Traffic().Resumes.Load() == 2 })
			conn.Send(&protocol.Ping{})
			conn.Flush()
			if _, err := late.socket.read(); err != nil {
				t.Error("the later socket:", err)
			}
			if _, err := early.socket.read(); err == nil {
				t.Error("the earlier socket was written to")
			}
		})
	}
}

// The kicked session's socket lingers, so the session can still be found.
func TestResumingDoesNotOutrunAKick(t *testing.T) {
	onBoth(t, func(t *testing.T, carrier string) {
		f := listen(t, carrier, longGrace)
		client, conn := f.connect()
		conn.Close(protocol.Disconnect{Cause: protocol.CauseKicked, Reason: "Be kind."})
		x, err := f.takeOver(client)
		if err == nil {
			_, err = expect[*protocol.Ping](x)
		}
		wantDisconnect(t, err, protocol.CauseKicked, "Be kind.")
		if resumes := f.listener.Traffic().Resumes.Load(); resumes > 0 {
			t.Errorf("%d resumes", resumes)
		}
	})
}

func TestWhyASessionEndedIsToldOnlyToItsDeviceAndOnlyForAWhile(t *testing.T) {
	s, token, own, other := newSessions(), protocol.Token{1}, ed25519.PublicKey("own"), ed25519.PublicKey("other")
	s.add(token, &Conn{Device: own})
	s.remove(token, protocol.Disconnect{Cause: protocol.CauseKicked, Reason: "Be kind."}, epoch)
	_, err := s.find(token, own, epoch.Add(endingLife-1))
	wantDisconnect(t, err, protocol.CauseKicked, "Be kind.")
	_, err = s.find(token, other, epoch)
	wantDisconnect(t, err, protocol.CauseLost, "has ended")
	_, err = s.find(token, own, epoch.Add(endingLife))
	wantDisconnect(t, err, protocol.CauseLost, "has ended")
}

func TestAClientThatIsBackMaySendWhatPiledUp(t *testing.T) {
	client, conn := listen(t, "ws", longGrace).connect()
	client.Interrupt()
	eventually(t, "the client is away", func() bool { return conn.Carrier() == "" })
	conn.mu.Lock()
	conn.intake.heardAt = time.Now().Add(-10 * time.Second)
	conn.mu.Unlock()
	const piled = 2 * messageBurst
	for range piled {
		_ = client.Send(&protocol.Chat{Text: "x"})
	}
	go func() { _ = lastWords(client) }()
	var arrivals []Arrival
	eventually(t, "all of it came", func() bool {
		var ended *protocol.Disconnect
		if arrivals, ended = conn.Drain(arrivals); ended != nil {
			t.Fatal(ended)
		}
		return len(arrivals) == piled
	})
}

func TestAcknowledgementsThatTheServerAskedForAreFreeUpToABound(t *testing.T) {
	for asked, want := range map[int]int{0: packetBurst, 10: packetBurst + 10, 10 * maxSegments: packetBurst + maxSegments} {
		in, taken := newIntake(epoch), 0
		for range asked {
			in.expectAnswer()
		}
		for in.allow(envelopeRoom, true, epoch) {
			taken++
		}
		if taken != want {
			t.Errorf("after %d chunks, %d datagrams were taken at once, want %d", asked, taken, want)
		}
	}
}
