package transport

import (
	"crypto/ed25519"
	"fmt"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/coder/websocket"

	"dlmp/gameserver/protocol"
	"dlmp/gameserver/transport/udp"
	"dlmp/gameserver/transport/udp/udptest"
)

const longGrace = 25 * time.Second

// converse sends n reliable messages each way, calls meddle after each, and checks that all arrive once and in order.
func converse(t *testing.T, client *ClientConn, conn *Conn, n int, meddle func(i int)) {
	var down, up, gotDown, gotUp []protocol.Message
	heard := make(chan []protocol.Message, 4*n)
	go func() {
		for {
			messages, err := client.receive(nil)
			if err != nil {
				return
			}
			if _ = client.Send(); len(messages) > 0 {
				heard <- messages
			}
		}
	}()
	step := func() bool {
		conn.Flush()
		arrivals, ended := conn.Drain(nil)
		if ended != nil {
			t.Fatal(ended)
		}
		for _, a := range arrivals {
			gotUp = append(gotUp, a.Message)
		}
		for len(heard) > 0 {
			gotDown = append(gotDown, <-heard...)
		}
		return len(gotUp) >= len(up) && len(gotDown) >= len(down) && conn.Backlog() == 0
	}
	for i := range n {
		down = append(down, &protocol.ViewState{Content: strings.Repeat(fmt.Sprint(i), 1+i%7*300)})
		up = append(up, &protocol.Chat{Text: fmt.Sprint(i)})
		conn.Send(down[i])
		if err := client.Send(up[i]); err != nil {
			t.Fatal(err)
		}
		step()
		meddle(i)
	}
	eventually(t, "everything arrived", step)
	if !reflect.DeepEqual(gotDown, down) || !reflect.DeepEqual(gotUp, up) {
		t.Errorf("of %d messages each way, %d and %d came, or in another order", n, len(gotDown), len(gotUp))
	}
	conn.Close(quit)
}

func TestASessionOutlivesItsSocketsWithEveryMessageOnce(t *testing.T) {
	onBoth(t, func(t *testing.T, carrier string) {
		f := listen(t, carrier, longGrace)
		f.connect() // the address is now at its limit, which must not hinder a resume
		client, conn := f.connect()
		converse(t, client, conn, 100, func(i int) {
			if i%20 == 10 {
				eventually(t, "the last drop was mended", func() bool { return client.Resumes() == i/20 })
				client.Interrupt()
			}
		})
		if resumes := f.listener.Traffic().Resumes.Load(); resumes != 5 || len(f.accepted) > 0 {
			t.Errorf("%d resumes and %d new sessions", resumes, len(f.accepted))
		}
	})
}

func TestAWebSocketThatIsLeftToGosPollerCarriesASessionToo(t *testing.T) {
	client, conn := listen(t, "untapped", longGrace).connect()
	converse(t, client, conn, 20, func(i int) {
		if i == 10 {
			client.Interrupt()
		}
	})
}

func TestASessionMayResumeOnTheOtherCarrier(t *testing.T) {
	client, conn := listen(t, "udp", longGrace).connect()
	client.route.UDP = ""
	converse(t, client, conn, 20, func(i int) {
		if i == 10 {
			client.Interrupt()
			eventually(t, "it is on a WebSocket", func() bool { return conn.Carrier() == "ws" })
		}
	})
}

func TestDatagramsCarryASessionThroughLossAndAChangeOfAddress(t *testing.T) {
	t.Parallel()
	f := listen(t, "udp", 0)
	relay := udptest.Relay(t, f.route.UDP, 1, udptest.Faults{Loss: 0.15, Duplicate: 0.2, Jitter: 5 * time.Millisecond})
	f.route.UDP = relay.Address()
	client, conn := f.connect()
	converse(t, client, conn, 60, func(i int) {
		if i == 30 {
			relay.Rebind()
		}
	})
	if relay.Largest() > udp.MaxDatagram || f.listener.Traffic().Resent.Load() == 0 {
		t.Errorf("the largest datagram had %d bytes, and %d were sent again", relay.Largest(), f.listener.Traffic().Resent.Load())
	}
}

func TestAnIdleClientFollowsAChangeOfAddressWithoutResuming(t *testing.T) {
	t.Parallel()
	f := listen(t, "udp", 0)
	relay := udptest.Relay(t, f.route.UDP, 1, udptest.Faults{})
	f.route.UDP = relay.Address()
	client, conn := f.connect()
	relay.Rebind()
	heard := make(chan error, 1)
	go func() {
		_, err := client.receive(nil)
		heard <- err
	}()
	eventually(t, "a ping came through", func() bool {
		conn.Send(&protocol.Ping{})
		conn.Flush()
		return len(heard) > 0
	})
	if err := <-heard; err != nil {
		t.Error(err)
	}
}

// deaf loses the first copy of each packet that it reads.
type deaf struct {
	socket
	seen map[string]bool
}

func (d deaf) read() ([]byte, error) {
	for {
		packet, err := d.socket.read()
		if err != nil || d.seen[string(packet)] {
			return packet, err
		}
		d.seen[string(packet)] = true
	}
}

func TestEachLostAnswerOfAHandshakeIsRepeated(t *testing.T) {
	t.Parallel()
	f := listen(t, "udp", 0)
	for address, refused := range map[string]bool{Address(f.url): false, "elsewhere.example:443": true} {
		x := f.raw()
		x.socket = deaf{x.socket, map[string]bool{}}
		if _, err := x.ask(address, protocol.Token{}, anyDevice); refused {
			wantDisconnect(t, err, protocol.CauseRefused, "does not answer")
		} else if err != nil {
			t.Error(err)
		}
	}
}

func TestATokenResumesNothingWithoutItsDeviceKey(t *testing.T) {
	onBoth(t, func(t *testing.T, carrier string) {
		f := listen(t, carrier, longGrace)
		client, conn := f.connect()
		own := func(ed25519.PublicKey) (ed25519.PrivateKey, error) { return client.device, nil }
		_, err := f.raw().ask(Address(f.url), client.end.token, anyDevice)
		wantDisconnect(t, err, protocol.CauseLost, "has ended")
		_, err = f.raw().ask(Address(f.url), protocol.Token{1}, own)
		wantDisconnect(t, err, protocol.CauseLost, "has ended")
		converse(t, client, conn, 1, func(int) {})
	})
}

func TestWhoeverIsKickedWhileAwayIsToldOnReturn(t *testing.T) {
	onBoth(t, func(t *testing.T, carrier string) {
		client, conn := listen(t, carrier, longGrace).connect()
		client.Interrupt()
		eventually(t, "the client is away", func() bool { return conn.Carrier() == "" })
		conn.Close(protocol.Disconnect{Cause: protocol.CauseKicked, Reason: "Be kind."})
		wantDisconnect(t, lastWords(client), protocol.CauseKicked, "Be kind.")
	})
}

func endOf(t *testing.T, conn *Conn) (ended *protocol.Disconnect) {
	eventually(t, "the session ended", func() bool {
		_, ended = conn.Drain(nil)
		return ended != nil
	})
	return ended
}

func TestASessionKeepsItsPlaceForTheGraceAndNoLonger(t *testing.T) {
	onBoth(t, func(t *testing.T, carrier string) {
		f := listen(t, carrier, longGrace)
		f.connect()
		client, conn := f.connect()
		client.Close()
		eventually(t, "the client is away", func() bool { return conn.Carrier() == "" })
		_, err := Dial(t.Context(), f.route, anyDevice)
		wantDisconnect(t, err, protocol.CauseRefused, "already 2 connections")

		conn.mu.Lock()
		conn.timer.Reset(0)
		conn.mu.Unlock()
		wantDisconnect(t, endOf(t, conn), protocol.CauseLost, "lost")
		eventually(t, "its place is free", func() bool {
			f.listener.mu.Lock()
			defer f.listener.mu.Unlock()
			return f.listener.byNetwork[Network(conn.Address)] == 1
		})
	})
}

func TestAClosedPageGetsNoGrace(t *testing.T) {
	client, conn := listen(t, "ws", longGrace).connect()
	_ = client.socket.(*webSocket).conn.Close(websocket.StatusGoingAway, "")
	wantDisconnect(t, endOf(t, conn), protocol.CauseQuit, "left")
}

func TestAClientThatNeverAcknowledgesIsDropped(t *testing.T) {
	onBoth(t, func(t *testing.T, carrier string) {
		_, conn := listen(t, carrier, 0).connect()
		now := time.Now()
		conn.flush(now)
		conn.Send(&protocol.Notice{})
		conn.flush(now.Add(laneTimeout - time.Second))
		if _, ended := conn.Drain(nil); ended != nil {
			t.Fatal(ended)
		}
		conn.flush(now.Add(laneTimeout))
		wantDisconnect(t, endOf(t, conn), protocol.CauseTooSlow, "keep up")
	})
}

func TestASilentSocketIsLostWhenItsClientWouldStopTrying(t *testing.T) {
	before := time.Now()
	_, conn := listen(t, "ws", longGrace).connect()
	conn.flush(before.Add(silenceBeforeResume + longGrace - 1))
	if _, ended := conn.Drain(nil); ended != nil {
		t.Fatal(ended)
	}
	conn.flush(time.Now().Add(silenceBeforeResume + longGrace))
	wantDisconnect(t, endOf(t, conn), protocol.CauseLost, "lost")
}

// Each socket carries less than a burst, and all of them together fewer messages than one.
func TestResumingGivesNoFreshAllowanceOfBytes(t *testing.T) {
	const perSocket = byteBurst * 3 / 4 / protocol.MaxViewFields
	client, conn := listen(t, "ws", longGrace).connect()
	told := make(chan error, 1)
	go func() { told <- lastWords(client) }()
	for round := 1; round*perSocket < messageBurst && len(told) == 0; round++ {
		for range perSocket {
			_ = client.Send(&protocol.ViewAction{Fields: strings.Repeat("x", protocol.MaxViewFields)})
		}
		eventually(t, "it was acknowledged", func() bool {
			conn.Flush()
			client.mu.Lock()
			defer client.mu.Unlock()
			return len(client.end.out.buf) == 0 || len(told) > 0
		})
		client.Interrupt()
		eventually(t, "the client is back", func() bool { return client.Resumes() == round || len(told) > 0 })
	}
	conn.Close(quit)
	wantDisconnect(t, <-told, protocol.CauseFlooding, "too fast")
}

func TestTimeAwayExcusesWhatPiledUpAndNoMore(t *testing.T) {
	for away, want := range map[time.Duration]int{0: messageBurst, 3 * time.Second: messageBurst, 5 * time.Second: 5 * messagesPerSecond, time.Hour: messageBurst + maxArrears} {
		in, now, taken := newIntake(epoch), epoch.Add(away), 0
		in.excuse(now)
		in.excuse(now)
		for in.deliver(Arrival{now, &protocol.Chat{}}, nil) {
			taken++
		}
		if taken != want {
			t.Errorf("after %v away, %d messages were taken at once, want %d", away, taken, want)
		}
	}
}
