package transport

import (
	"context"
	"crypto/ed25519"
	"errors"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"net/url"
	"runtime"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/coder/websocket"

	"dlmp/gameserver/protocol"
)

type fixture struct {
	t        *testing.T
	url      *url.URL
	key      ed25519.PrivateKey
	accepted chan *Conn
	exempt   atomic.Bool
}

func newKey() ed25519.PrivateKey {
	_, key, _ := ed25519.GenerateKey(nil)
	return key
}

func anyDevice(ed25519.PublicKey) (ed25519.PrivateKey, error) { return newKey(), nil }

func listen(t *testing.T) *fixture {
	server := httptest.NewUnstartedServer(nil)
	f := &fixture{t: t, url: &url.URL{Scheme: "http", Host: server.Listener.Addr().String()}, key: newKey(), accepted: make(chan *Conn, 16)}
	listener := NewListener(Options{
		Key: f.key, Origins: []*url.URL{f.url}, StepRate: 20, ConnectionsPerAddress: 2,
		Exempt: func(netip.Addr) bool { return f.exempt.Load() }, Accept: func(c *Conn) { f.accepted <- c },
	})
	server.Config.Handler = listener
	server.Start()
	t.Cleanup(server.Close)
	t.Cleanup(listener.Close)
	return f
}

func (f *fixture) connect() (*ClientConn, *Conn) {
	f.t.Helper()
	client, err := Dial(f.t.Context(), nil, f.url, anyDevice)
	if err != nil {
		f.t.Fatal(err)
	}
	f.t.Cleanup(client.Close)
	return client, <-f.accepted
}

// raw returns a socket on which no handshake has begun.
func (f *fixture) raw() exchange {
	f.t.Helper()
	ws, _, err := websocket.Dial(f.t.Context(), f.url.String(), nil)
	if err != nil {
		f.t.Fatal(err)
	}
	x := exchange{newWebSocket(ws, protocol.MaxServerPacket), &endpoint{side: protocol.Client}}
	f.t.Cleanup(x.socket.close)
	return x
}

func wantDisconnect(t *testing.T, err error, cause protocol.Cause, reason string) {
	t.Helper()
	if d, ok := errors.AsType[*protocol.Disconnect](err); !ok || d.Cause != cause || !strings.Contains(d.Reason, reason) {
		t.Errorf("got %v, want %v with %q", err, cause, reason)
	}
}

// lastWords reads until the server says why it is closing.
func lastWords(c *ClientConn) error {
	for {
		messages, err := c.Receive()
		if err != nil {
			return err
		}
		for _, m := range messages {
			if d, ok := m.(*protocol.Disconnect); ok {
				return d
			}
		}
	}
}

func TestBothSidesProveTheirKeys(t *testing.T) {
	f, device := listen(t), newKey()
	client, err := Dial(t.Context(), nil, f.url, func(server ed25519.PublicKey) (ed25519.PrivateKey, error) {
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
}

func TestAServerSignsOnlyForItsOwnAddresses(t *testing.T) {
	// This is what a server in the middle would pass on from a client that had dialled it.
	_, err := listen(t).raw().ask("elsewhere.example:443", anyDevice)
	wantDisconnect(t, err, protocol.CauseRefused, "does not answer to the address elsewhere.example:443")
}

func TestAClientShowsNoDeviceKeyToAServerThatPosesAsAnother(t *testing.T) {
	impostor := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		ws, _ := websocket.Accept(w, r, nil)
		x := exchange{newWebSocket(ws, protocol.MaxClientPacket), &endpoint{side: protocol.Server}}
		defer x.socket.close()
		hello, _ := expect[*protocol.Hello](x)
		challenge := &protocol.Challenge{ServerKey: publicHalf(newKey())}
		challenge.Signature = [64]byte(ed25519.Sign(newKey(), protocol.ServerStatement(hello, challenge)))
		_ = x.send(challenge)
		_, _ = x.socket.read()
	}))
	defer impostor.Close()
	target, _ := url.Parse(impostor.URL)
	_, err := Dial(t.Context(), nil, target, func(ed25519.PublicKey) (ed25519.PrivateKey, error) {
		t.Error("the device key was asked for")
		return newKey(), nil
	})
	if err == nil || !strings.Contains(err.Error(), "did not prove its key") {
		t.Errorf("got %v", err)
	}
}

func TestAProofFromAnEarlierHandshakeIsRefused(t *testing.T) {
	f, device := listen(t), newKey()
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
}

func TestAWrongRevisionIsToldBothNumbers(t *testing.T) {
	x := listen(t).raw()
	_ = x.socket.write([]byte{7, 0, 1, 2, 3})
	if _, err := expect[*protocol.Challenge](x); err == nil || !strings.Contains(err.Error(), "revision 7 and the server revision 1") {
		t.Errorf("got %v", err)
	}
}

func TestPlayBeforeTheHandshakeIsRefused(t *testing.T) {
	x := listen(t).raw()
	_ = x.send(&protocol.Chat{Text: "hello"})
	_, err := expect[*protocol.Challenge](x)
	wantDisconnect(t, err, protocol.CauseMalformed, "expected Hello")
}

func TestABrokenClientIsDroppedWithAReason(t *testing.T) {
	packet := func(c *ClientConn, change func(*protocol.Header)) []byte {
		h := protocol.Header{Token: c.end.token, Sequence: 100}
		change(&h)
		return protocol.AppendEnvelope(nil, h, nil)
	}
	onLane := func(data ...byte) func(*ClientConn) error {
		return func(c *ClientConn) error {
			c.end.out.buf = data
			return c.Send()
		}
	}
	repeat := func(n int, m protocol.Message) func(*ClientConn) error {
		return func(c *ClientConn) (err error) {
			for i := 0; i < n && err == nil; i++ {
				err = c.Send(m)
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
		"flood of packets":  {repeat(4*packetBurst, &protocol.Move{}), protocol.CauseFlooding, "too fast"},
		"flood of messages": {repeat(4*messageBurst, &protocol.Chat{Text: "x"}), protocol.CauseFlooding, "too fast"},
		"flood of bytes":    {repeat(messageBurst-1, &protocol.ViewAction{Fields: strings.Repeat("x", protocol.MaxViewFields)}), protocol.CauseFlooding, "too fast"},
	} {
		t.Run(name, func(t *testing.T) {
			client, conn := listen(t).connect()
			if err := c.misbehave(client); err != nil {
				t.Fatal(err)
			}
			wantDisconnect(t, lastWords(client), c.cause, c.reason)
			if _, ended := conn.Drain(nil); ended == nil || ended.Cause != c.cause {
				t.Errorf("the step is told %v", ended)
			}
		})
	}
}

func TestAClientCannotChooseHowItsLeavingIsRecorded(t *testing.T) {
	client, conn := listen(t).connect()
	_ = client.Send(&protocol.Disconnect{Cause: protocol.CauseKicked, Reason: "forged"})
	wantDisconnect(t, lastWords(client), protocol.CauseQuit, "You left")
	if _, ended := conn.Drain(nil); ended.Cause != protocol.CauseQuit {
		t.Errorf("the step is told %v", ended)
	}
}

func TestAStepIsOnePacket(t *testing.T) {
	client, conn := listen(t).connect()
	for _, m := range []protocol.Message{&protocol.Snapshot{Step: 1}, &protocol.Notice{Text: "a"}, &protocol.Ping{}, &protocol.Leave{}} {
		conn.Send(m)
	}
	conn.Flush()
	if messages, err := client.Receive(); len(messages) != 4 || err != nil {
		t.Errorf("the first packet has %d messages: %v", len(messages), err)
	}
}

func TestAClientThatStopsReadingIsDroppedAndHoldsUpNobody(t *testing.T) {
	f := listen(t)
	_, stalled := f.connect()
	reader, healthy := f.connect()
	// Far more passes here than socket buffers hold, on one goroutine, so a Send or Flush that waited would never return.
	crowd := &protocol.Snapshot{Players: make([]protocol.PlayerPose, 4000)}
	step := func(m protocol.Message) {
		for _, conn := range []*Conn{stalled, healthy} {
			conn.Send(m)
			conn.Flush()
		}
		if _, err := reader.Receive(); err != nil || reader.Send() != nil {
			t.Fatal(err)
		}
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
	f := listen(t)
	f.connect()
	f.connect()
	_, err := Dial(t.Context(), nil, f.url, anyDevice)
	wantDisconnect(t, err, protocol.CauseRefused, "already 2 connections")
	f.exempt.Store(true)
	f.connect()
}

func TestOtherOriginsMayNotConnect(t *testing.T) {
	f := listen(t)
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
