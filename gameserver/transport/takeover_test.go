package transport

import (
	"crypto/ed25519"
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
