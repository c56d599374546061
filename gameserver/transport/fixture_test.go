package transport

import (
	"crypto/ed25519"
	"errors"
	"net"
	"net/http/httptest"
	"net/netip"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"dlmp/gameserver/protocol"
	"dlmp/gameserver/transport/udp"
)

type fixture struct {
	t        *testing.T
	url      *url.URL
	route    Route
	listener *Listener
	key      ed25519.PrivateKey
	accepted chan *Conn
	exempt   atomic.Bool
}

func newKey() ed25519.PrivateKey {
	_, key, _ := ed25519.GenerateKey(nil)
	return key
}

func anyDevice(ed25519.PublicKey) (ed25519.PrivateKey, error) { return newKey(), nil }

func onBoth(t *testing.T, test func(t *testing.T, carrier string)) {
	for _, carrier := range []string{"ws", "udp"} {
		t.Run(carrier, func(t *testing.T) { test(t, carrier) })
	}
}

// listen takes a carrier, or "untapped" for a WebSocket that is left to Go's poller, as on other systems than Linux.
func listen(t *testing.T, carrier string, grace time.Duration) *fixture {
	server := httptest.NewUnstartedServer(nil)
	f := &fixture{t: t, url: &url.URL{Scheme: "http", Host: server.Listener.Addr().String()}, key: newKey(), accepted: make(chan *Conn, 16)}
	listener := NewListener(Options{
		Key: f.key, Origins: []*url.URL{f.url}, StepRate: 20, ConnectionsPerAddress: 2, ResumeGrace: grace,
		Exempt: func(netip.Addr) bool { return f.exempt.Load() }, Accept: func(c *Conn) { f.accepted <- c },
	})
	if server.Config.Handler = listener; carrier != "untapped" {
		server.Listener = Tap(server.Listener)
	}
	server.Start()
	t.Cleanup(server.Close)
	t.Cleanup(listener.Close)
	f.route, f.listener = Route{URL: f.url}, listener
	if carrier == "udp" {
		conn, err := net.ListenUDP("udp", &net.UDPAddr{IP: net.IPv4(127, 0, 0, 1)})
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(udp.Listen(conn, udp.Options{Key: f.key, TunnelsPerAddress: 128, Accept: map[udp.Channel]func(*udp.Tunnel){udp.Game: listener.ServeTunnel}}).Close)
		f.route.UDP, f.route.Key = conn.LocalAddr().String(), f.key.Public().(ed25519.PublicKey)
	}
	return f
}

func (f *fixture) connect() (*ClientConn, *Conn) {
	f.t.Helper()
	client, err := Dial(f.t.Context(), f.route, anyDevice)
	if err != nil {
		f.t.Fatal(err)
	}
	f.t.Cleanup(client.Close)
	return client, <-f.accepted
}

// raw returns a socket on which no handshake has begun.
func (f *fixture) raw() *exchange {
	f.t.Helper()
	s, err := f.route.open(f.t.Context())
	if err != nil {
		f.t.Fatal(err)
	}
	x := &exchange{socket: s, side: protocol.Client}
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
		messages, err := c.receive(nil)
		if err != nil {
			return err
		}
		for _, m := range messages {
			if d, ok := m.(*protocol.Disconnect); ok {
				return d
			}
		}
		_ = c.Send()
	}
}

// receive reads and acknowledges until n messages have come.
func receive(t *testing.T, c *ClientConn, n int) (all []protocol.Message) {
	t.Helper()
	for len(all) < n {
		messages, err := c.receive(nil)
		if err != nil || c.Send() != nil {
			t.Fatalf("after %d messages: %v", len(all), err)
		}
		all = append(all, messages...)
	}
	return all
}

// eventually waits for what other goroutines will bring about.
func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("it never came true that", what)
		}
	}
}

// scattered returns players who have so little in common that each takes about 13 bytes of a snapshot.
func scattered(count int) []protocol.PlayerPose {
	players := make([]protocol.PlayerPose, count)
	for i := range players {
		far := float32(i * 7919 % 100_000)
		players[i] = protocol.PlayerPose{Player: uint32(i), Age: uint8(i), Pose: protocol.Pose{
			Position: protocol.Point{far, -far, far}, Yaw: protocol.Angle(i * 7919), Pitch: protocol.Angle(i * 7919), Flags: uint8(i),
		}}
	}
	return players
}
