package transport

import (
	"context"
	"crypto/ed25519"
	"net/http"
	"net/http/httptest"
	"net/url"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/coder/websocket"

	"dlmp/gameserver/protocol"
)

func TestBothSidesProveTheirKeys(t *testing.T) {
	onBoth(t, func(t *testing.T, carrier string) {
		f, device := listen(t, carrier, 0), newKey()
		client, err := Dial(t.Context(), f.route, func(server ed25519.PublicKey) (ed25519.PrivateKey, error) {
			if !server.Equal(f.key.Public()) {
				t.Error("the client was shown another key than the server's")
			}
			return device, nil
		})
		if err != nil {
			t.Fatal(err)
		}
		defer client.Close()
		if conn := <-f.accepted; !conn.Device.Equal(device.Public()) || client.end.token == (protocol.Token{}) || client.Welcome.StepRate != 20 {
			t.Errorf("device %x, token %x, welcome %+v", conn.Device, client.end.token, client.Welcome)
		}
	})
}

func TestAServerSignsOnlyForItsOwnAddresses(t *testing.T) {
	onBoth(t, func(t *testing.T, carrier string) {
		// This is what a server in the middle would pass on from a client that had dialled it.
		_, err := listen(t, carrier, 0).raw().ask("elsewhere.example:443", protocol.Token{}, anyDevice)
		wantDisconnect(t, err, protocol.CauseRefused, "does not answer to the address elsewhere.example:443")
	})
}

func TestAClientShowsNoDeviceKeyToAServerThatPosesAsAnother(t *testing.T) {
	impostor := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		ws, _ := websocket.Accept(w, r, nil)
		x := &exchange{socket: newWebSocket(ws, protocol.MaxClientPacket), side: protocol.Server}
		defer x.socket.close()
		hello, _ := expect[*protocol.Hello](x)
		challenge := &protocol.Challenge{ServerKey: publicHalf(newKey())}
		challenge.Signature = [64]byte(ed25519.Sign(newKey(), protocol.ServerStatement(hello, challenge)))
		_ = x.send(challenge)
		_, _ = x.socket.read()
	}))
	defer impostor.Close()
	target, _ := url.Parse(impostor.URL)
	_, err := Dial(t.Context(), Route{URL: target}, func(ed25519.PublicKey) (ed25519.PrivateKey, error) {
		t.Error("the device key was asked for")
		return newKey(), nil
	})
	if err == nil || !strings.Contains(err.Error(), "did not prove its key") {
		t.Errorf("got %v", err)
	}
}

func TestAProofFromAnEarlierHandshakeIsRefused(t *testing.T) {
	onBoth(t, func(t *testing.T, carrier string) {
		f, device := listen(t, carrier, 0), newKey()
		hello := &protocol.Hello{Address: Address(f.url)}
		var proof *protocol.Proof
		for _, replayed := range []bool{false, true} {
			x := f.raw()
			_ = x.send(hello)
			challenge, _ := expect[*protocol.Challenge](x)
			if !replayed {
				proof = &protocol.Proof{DeviceKey: publicHalf(device), Signature: [64]byte(ed25519.Sign(device, protocol.DeviceStatement(hello, challenge)))}
			}
			_ = x.send(proof)
			if _, err := expect[*protocol.Welcome](x); replayed {
				wantDisconnect(t, err, protocol.CauseRefused, "signature")
			} else if err != nil {
				t.Fatal(err)
			}
		}
	})
}

func TestAWrongRevisionIsToldBothNumbers(t *testing.T) {
	onBoth(t, func(t *testing.T, carrier string) {
		x := listen(t, carrier, 0).raw()
		_ = x.socket.write([]byte{7, 0, 1, 2, 3})
		if _, err := expect[*protocol.Challenge](x); err == nil || !strings.Contains(err.Error(), "revision 7 and the server revision 1") {
			t.Errorf("got %v", err)
		}
	})
}

func TestPlayBeforeTheHandshakeIsRefused(t *testing.T) {
	onBoth(t, func(t *testing.T, carrier string) {
		x := listen(t, carrier, 0).raw()
		_ = x.send(&protocol.Move{})
		_, err := expect[*protocol.Challenge](x)
		wantDisconnect(t, err, protocol.CauseMalformed, "expected Hello")
	})
}

func TestABrokenClientIsDroppedWithAReason(t *testing.T) {
	packet := func(c *ClientConn, change func(*protocol.Header)) []byte {
		h := protocol.Header{Token: c.end.token, Sequence: 100}
		change(&h)
		return protocol.AppendEnvelope(nil, h, nil)
	}
	onLane := func(data ...byte) func(*ClientConn) error {
		return func(c *ClientConn) error {
			c.mu.Lock()
			c.end.out.buf = data
			c.mu.Unlock()
			return c.Send()
		}
	}
	repeat := func(n int, m protocol.Message) func(*ClientConn) error {
		return func(c *ClientConn) (err error) {
			for i, told := 0, false; i < n && err == nil && !told; i++ {
				err = c.Send(m)
				c.mu.Lock()
				told = c.over
				c.mu.Unlock()
				runtime.Gosched()
			}
			return nil // the server may hang up before the flood is over
		}
	}
	for name, c := range map[string]struct {
		misbehave func(*ClientConn) error
		cause     protocol.Cause
		reason    string
	}{
		"junk":               {func(c *ClientConn) error { return c.socket.write([]byte{1, 0, 9}) }, protocol.CauseMalformed, "cut short"},
		"oversize":           {func(c *ClientConn) error { return c.socket.write(make([]byte, 1<<20)) }, protocol.CauseMalformed, "size limit of 32768"},
		"unknown kind":       {onLane(1, 250), protocol.CauseMalformed, "kind 250"},
		"direct on the lane": {onLane(5, 6, 0, 0, 0, 0), protocol.CauseMalformed, "does not belong"},
		"text frame": {func(c *ClientConn) error {
			return c.socket.(*webSocket).conn.Write(context.Background(), websocket.MessageText, []byte("hello"))
		}, protocol.CauseMalformed, "binary"},
		"wrong token": {func(c *ClientConn) error {
			return c.socket.write(packet(c, func(h *protocol.Header) { h.Token[0]++ }))
		}, protocol.CauseMalformed, "session token"},
		"invented ack": {func(c *ClientConn) error {
			return c.socket.write(packet(c, func(h *protocol.Header) { h.Ack = 9 }))
		}, protocol.CauseMalformed, "never sent"},
		"flood of empty frames": {func(c *ClientConn) error {
			message, err := c.socket.(*webSocket).conn.Writer(context.Background(), websocket.MessageBinary)
			for i := 0; i < byteBurst && err == nil; i++ {
				_, err = message.Write(nil)
			}
			return nil
		}, protocol.CauseFlooding, "too fast"},
		"flood of packets":  {repeat(1000*packetBurst, &protocol.Move{}), protocol.CauseFlooding, "too fast"},
		"flood of messages": {repeat(4*messageBurst, &protocol.Chat{Text: "x"}), protocol.CauseFlooding, "too fast"},
		"flood of bytes":    {repeat(messageBurst-1, &protocol.ViewAction{Fields: strings.Repeat("x", protocol.MaxViewFields)}), protocol.CauseFlooding, "too fast"},
	} {
		onBoth(t, func(t *testing.T, carrier string) {
			if carrier == "udp" && slices.Contains([]string{"oversize", "text frame", "flood of empty frames"}, name) {
				return // a tunnel has no frames
			}
			t.Log(name)
			client, conn := listen(t, carrier, 0).connect()
			told := make(chan error, 1)
			go func() { told <- lastWords(client) }()
			if err := c.misbehave(client); err != nil {
				t.Fatal(err)
			}
			eventually(t, "the client is told", func() bool {
				conn.Flush() // which acknowledges, so that the flood goes on
				return len(told) > 0
			})
			wantDisconnect(t, <-told, c.cause, c.reason)
			if _, ended := conn.Drain(nil); ended == nil || ended.Cause != c.cause {
				t.Errorf("the step is told %v", ended)
			}
		})
	}
}

func TestAClientCannotChooseHowItsLeavingIsRecorded(t *testing.T) {
	onBoth(t, func(t *testing.T, carrier string) {
		client, conn := listen(t, carrier, 0).connect()
		_ = client.Send(&protocol.Disconnect{Cause: protocol.CauseKicked, Reason: "forged"})
		wantDisconnect(t, lastWords(client), protocol.CauseQuit, "You left")
		if _, ended := conn.Drain(nil); ended.Cause != protocol.CauseQuit {
			t.Errorf("the step is told %v", ended)
		}
	})
}

func TestAStepIsOnePacket(t *testing.T) {
	onBoth(t, func(t *testing.T, carrier string) {
		client, conn := listen(t, carrier, 0).connect()
		for _, m := range []protocol.Message{&protocol.Snapshot{Step: 1}, &protocol.Notice{Text: "a"}, &protocol.Ping{}, &protocol.Leave{}} {
			conn.Send(m)
		}
		conn.Flush()
		if messages, err := client.receive(nil); len(messages) != 4 || err != nil {
			t.Errorf("the first packet has %d messages: %v", len(messages), err)
		}
	})
}

func TestAClientThatStopsReadingIsDroppedAndHoldsUpNobody(t *testing.T) {
	f := listen(t, "ws", 0)
	_, stalled := f.connect()
	reader, healthy := f.connect()
	// Far more passes here than socket buffers hold, on one goroutine, so a Send or Flush that waited would never return.
	crowd := &protocol.Snapshot{Players: scattered(4000)}
	step := func(m protocol.Message) {
		for _, conn := range []*Conn{stalled, healthy} {
			conn.Send(m)
			conn.Flush()
		}
		receive(t, reader, 1)
	}
	for range 200 {
		step(crowd)
	}
	if _, ended := stalled.Drain(nil); ended != nil {
		t.Fatalf("poses alone ended the session: %v", ended)
	}
	for range 1 + MaxLaneBacklog/protocol.MaxViewContent {
		step(&protocol.ViewState{Content: strings.Repeat("x", protocol.MaxViewContent)})
		for healthy.Backlog() > 0 { // until the acknowledgement has been read
			runtime.Gosched()
		}
	}
	_, ended := stalled.Drain(nil)
	wantDisconnect(t, ended, protocol.CauseTooSlow, "keep up")
	if _, ended := healthy.Drain(nil); ended != nil {
		t.Errorf("the reader was dropped too: %v", ended)
	}
}

func TestAnAddressHasALimitUnlessItIsExempt(t *testing.T) {
	onBoth(t, func(t *testing.T, carrier string) {
		f := listen(t, carrier, 0)
		f.connect()
		f.connect()
		_, err := Dial(t.Context(), f.route, anyDevice)
		wantDisconnect(t, err, protocol.CauseRefused, "already 2 connections")
		f.exempt.Store(true)
		f.connect()
	})
}

func TestOtherOriginsMayNotConnect(t *testing.T) {
	f := listen(t, "ws", 0)
	for origin, want := range map[string]int{f.url.String(): 101, "https://elsewhere.example": 403, "null": 403} {
		ws, response, _ := websocket.Dial(t.Context(), f.url.String(), &websocket.DialOptions{HTTPHeader: http.Header{"Origin": {origin}}})
		if ws != nil {
			_ = ws.CloseNow()
		}
		if response.StatusCode != want {
			t.Errorf("%s got %d, want %d", origin, response.StatusCode, want)
		}
	}
}

func TestASessionHasTheCapabilitiesThatBothSidesHave(t *testing.T) {
	const fromTheFuture = 1 << 31
	f, device := listen(t, "ws", 0), newKey()
	x, hello := f.raw(), &protocol.Hello{Capabilities: protocol.CapabilityRanked | fromTheFuture, Address: Address(f.url)}
	_ = x.send(hello)
	challenge, _ := expect[*protocol.Challenge](x)
	_ = x.send(&protocol.Proof{DeviceKey: publicHalf(device), Signature: [64]byte(ed25519.Sign(device, protocol.DeviceStatement(hello, challenge)))})
	welcome, err := expect[*protocol.Welcome](x)
	if err != nil {
		t.Fatal(err)
	}
	if kept := (<-f.accepted).Capabilities(); welcome.Capabilities != protocol.CapabilityRanked || kept != protocol.CapabilityRanked {
		t.Errorf("the client is told %b, and the step %b", welcome.Capabilities, kept)
	}
}
