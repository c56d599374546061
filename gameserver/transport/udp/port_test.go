package udp

import (
	"bytes"
	"crypto/ed25519"
	"net"
	"net/netip"
	"slices"
	"strconv"
	"testing"
	"time"
)

var ports = map[string]func(*net.UDPConn, taker) port{"system": openPort, "plain": openPlainPort}

// served is a listener on a real socket.
type served struct {
	*Listener
	t        *testing.T
	address  string
	accepted chan *Tunnel
}

func serve(t *testing.T, ip net.IP, open func(*net.UDPConn, taker) port) *served {
	conn, err := net.ListenUDP("udp", &net.UDPAddr{IP: ip})
	if err != nil && ip.To4() == nil {
		t.Skip("this machine has no IPv6:", err)
	} else if err != nil {
		t.Fatal(err)
	}
	s := &served{t: t, address: conn.LocalAddr().String(), accepted: make(chan *Tunnel, 1)}
	s.Listener = listen(conn, Options{Key: keyOf(1), TunnelsPerAddress: 8, Accept: map[Channel]func(*Tunnel){Game: func(t *Tunnel) { s.accepted <- t }}}, open)
	t.Cleanup(s.Close)
	return s
}

func (s *served) connect() (client, server *Tunnel) {
	client, err := Dial(s.t.Context(), s.address, keyOf(1).Public().(ed25519.PublicKey), Game)
	if err != nil {
		s.t.Fatal(err)
	}
	s.t.Cleanup(client.Close)
	_ = client.Write([]byte("first"))
	server = <-s.accepted
	wantRead(s.t, server, "first")
	return client, server
}

// wantBatchesWhole sends two clients runs of every shape, and more of them than one system call takes.
func (s *served) wantBatchesWhole() {
	sizes := slices.Concat([]int{MaxPayload, 200, 200, 200, 1, 900, 900, MaxPayload}, slices.Repeat([]int{MaxPayload}, maxRun+2))
	for size := range batchSize + 2 {
		sizes = append(sizes, 1+size)
	}
	payload := func(client, i int) []byte { return bytes.Repeat([]byte{byte(2*i + client)}, sizes[i]) }
	var (
		batch            Batch
		clients, servers [2]*Tunnel
	)
	for c := range clients {
		clients[c], servers[c] = s.connect()
	}
	for c, server := range servers {
		for i := range sizes {
			if err := batch.Write(server, payload(c, i)); err != nil {
				s.t.Fatal(err)
			}
		}
	}
	batch.Flush()
	for c, client := range clients {
		for i := range sizes {
			wantRead(s.t, client, string(payload(c, i)))
		}
	}
}

func TestABatchArrivesAsTheDatagramsThatWereWritten(t *testing.T) {
	for name, open := range ports {
		for _, ip := range []net.IP{net.IPv4(127, 0, 0, 1), net.IPv6loopback} {
			t.Run(name+" "+ip.String(), func(t *testing.T) { serve(t, ip, open).wantBatchesWhole() })
		}
	}
}

// recorder is a [Receiver]. It notes the end as "closed".
type recorder chan string

func (r recorder) Receive(payload []byte, _ time.Time) { r <- string(payload) }
func (r recorder) Closed()                             { r <- "closed" }

func TestADivertedTunnelDeliversInOrderAndDropsWhatIsOversize(t *testing.T) {
	for name, open := range ports {
		t.Run(name, func(t *testing.T) {
			s := serve(t, net.IPv4(127, 0, 0, 1), open)
			client, server := s.connect()
			_, _ = client.dialed.conn.Write(sealed(client, typeData, string(make([]byte, MaxPayload+1))))
			got, want := make(recorder, 3*batchSize), []string{}
			for i := range 2 * batchSize {
				if want = append(want, strconv.Itoa(i)); i == batchSize {
					server.Divert(got)
				}
				_ = client.Write([]byte(want[i]))
				s.Drain()
			}
			client.Close()
			for _, next := range append(want, "closed") {
				if payload := <-got; payload != next {
					t.Fatalf("got %.20q, want %q", payload, next)
				}
			}
			if s.Close(); len(got) > 0 || s.Dropped() != 1 {
				t.Errorf("%d calls after the end, and %d datagrams dropped", len(got), s.Dropped())
			}
		})
	}
}

func TestATunnelThatClosedBeforeItWasDivertedSaysSoOnce(t *testing.T) {
	b := newBench(t)
	client, server, _ := b.connect(Game, home)
	b.give(sealed(client, typeData, "last"), home)
	b.give(sealed(client, typeData, ""), home)
	got := make(recorder, 3)
	server.Divert(got)
	if server.Close(); len(got) != 2 || <-got != "last" || <-got != "closed" {
		t.Error("the receiver was not given the payload and then the end")
	}
}

func TestPlayersAreHeardWhileKeyExchangesPileUp(t *testing.T) {
	b := newBench(t)
	client, server, _ := b.connect(Game, home)
	b.options.Exempt = func(netip.Addr) bool { return true }
	o := b.knock(keyOf(1), Game, elsewhere)
	for range maxKnocks + 10 {
		b.take(o.datagram, elsewhere, b.began.Add(b.now))
	}
	b.take(sealed(client, typeData, "still here"), home, b.began.Add(b.now))
	wantRead(t, server, "still here")
	if len(b.knocks) != maxKnocks || b.Dropped() != 10 || len(b.tunnels) != 1 {
		t.Errorf("%d wait, %d were dropped, and there are %d tunnels", len(b.knocks), b.Dropped(), len(b.tunnels))
	}
	if answer := b.give(nil, home); len(answer) != openedSize || len(b.tunnels) != 2 {
		t.Errorf("the repeats of one opening got %d bytes, and there are %d tunnels", len(answer), len(b.tunnels))
	}
}

func TestOpeningsThatWaitTogetherDoNotPassTheLimitOfTunnels(t *testing.T) {
	b := newBench(t)
	var openings [][]byte
	for range 5 {
		openings = append(openings, b.knock(keyOf(1), Game, home).datagram)
	}
	for _, datagram := range openings {
		b.handle(datagram, home, b.now)
	}
	if b.give(nil, home); len(b.tunnels) != 3 {
		t.Errorf("%d tunnels with a limit of 3", len(b.tunnels))
	}
}

func TestOnlyASessionsPayloadsMayWaitForTheStep(t *testing.T) {
	b := newBench(t)
	game, session, _ := b.connect(Game, home)
	voice, _, _ := b.connect(Voice, home)
	session.Divert(make(recorder, 1))
	var urgent []bool
	for _, datagram := range [][]byte{sealed(game, typeData, "pose"), sealed(voice, typeData, "frame"), b.knock(keyOf(1), Game, home).datagram, []byte("junk")} {
		urgent = append(urgent, b.take(datagram, home, b.began.Add(b.now)))
	}
	if !slices.Equal(urgent, []bool{false, true, true, false}) {
		t.Errorf("a pose, a frame, an opening and junk are urgent: %v", urgent)
	}
}

// fullPort is a port whose buffer has no room, so that send would wait.
type fullPort struct{ benchPort }

func (p fullPort) send([]run) { p.bench.t.Error("the port was asked to wait for room") }

// A drain runs on the step's goroutine.
func TestTurningATunnelAwayDoesNotMakeADrainWait(t *testing.T) {
	b := newBench(t)
	b.options.Accept[Game] = (*Tunnel).Close
	o := b.knock(keyOf(1), Game, home)
	client, _ := o.take(b.give(o.datagram, home), home)
	b.find(client.id).port = fullPort{benchPort{bench: b}}
	if goodbye, _, authentic := client.in.open(b.give(sealed(client, typeData, "first"), home)); !authentic || len(goodbye) > 0 {
		t.Error("the client was not told that its tunnel is closed")
	}
}
