package udp

import (
	"bytes"
	"context"
	"crypto/ed25519"
	"crypto/rand"
	"errors"
	"flag"
	"net"
	"net/netip"
	"slices"
	"testing"
	"time"

	"go.uber.org/goleak"
	"pgregory.net/rapid"
)

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1")
	goleak.VerifyTestMain(m)
}

var home, elsewhere = netip.MustParseAddrPort("192.0.2.1:4000"), netip.MustParseAddrPort("192.0.2.2:4000")

func keyOf(seed byte) ed25519.PrivateKey {
	return ed25519.NewKeyFromSeed(bytes.Repeat([]byte{seed}, 32))
}

// bench is a listener with no socket, in stepped time. Its addresses are only names.
type bench struct {
	*Listener
	t        testing.TB
	now      time.Duration
	sent     []byte // all that the last datagram caused
	sentTo   netip.AddrPort
	accepted []*Tunnel
}

func newBench(t testing.TB) *bench {
	b := &bench{t: t, now: time.Minute, sent: make([]byte, 0, 2*MaxDatagram)}
	accept := func(t *Tunnel) { b.accepted = append(b.accepted, t) }
	b.Listener = newListener(Options{Key: keyOf(1), TunnelsPerAddress: 3, Accept: map[Channel]func(*Tunnel){Game: accept, Voice: accept}})
	b.port = benchPort{bench: b}
	return b
}

type benchPort struct {
	port
	bench *bench
}

func (p benchPort) answer(datagram []byte, to netip.AddrPort) {
	p.bench.sent, p.bench.sentTo = append(p.bench.sent, datagram...), to
}

func (p benchPort) send(runs []run) {
	for _, r := range runs {
		p.answer(r.bytes, r.to)
	}
}

// give hands over a copy of the datagram and returns the answer.
func (b *bench) give(datagram []byte, from netip.AddrPort) []byte {
	b.sent = b.sent[:0]
	b.handle(bytes.Clone(datagram), from, b.now)
	for len(b.knocks) > 0 {
		b.exchangeKeys(<-b.knocks)
	}
	return bytes.Clone(b.sent)
}

// knock returns an opening that has its cookie.
func (b *bench) knock(key ed25519.PrivateKey, channel Channel, from netip.AddrPort) *opening {
	o := newOpening(channel, staticKey(key).Public, rand.Reader)
	if _, news := o.take(b.give(o.datagram, from), from); !news {
		b.t.Fatal("no cookie came")
	}
	return o
}

// connect returns both ends of a new tunnel, and the datagram that opened it.
func (b *bench) connect(channel Channel, from netip.AddrPort) (client, server *Tunnel, opening []byte) {
	o := b.knock(keyOf(1), channel, from)
	if client, _ = o.take(b.give(o.datagram, from), from); client == nil {
		b.t.Fatal("the tunnel did not open")
	}
	b.give(sealed(client, typeData, "first"), from)
	server = b.accepted[len(b.accepted)-1]
	wantRead(b.t, server, "first")
	return client, server, o.datagram
}

func sealed(t *Tunnel, kind byte, payload string) []byte {
	return t.out.seal(nil, kind, t.id, []byte(payload))
}

func wantRead(t testing.TB, tunnel *Tunnel, want string) {
	t.Helper()
	if got, err := tunnel.Read(); string(got) != want || err != nil {
		t.Fatalf("read %q, %v, want %q", got, err, want)
	}
}

func flipped(datagram []byte, at int) []byte {
	datagram = bytes.Clone(datagram)
	datagram[at] ^= 1
	return datagram
}

func TestBadDatagramsAllocateNothingAndGetNoLargerAnswer(t *testing.T) {
	b := newBench(t)
	stale := b.knock(keyOf(1), Game, home).datagram
	b.now += cookieLife
	client, server, opened := b.connect(Game, home)
	voice, _, _ := b.connect(Voice, home)
	used, fresh, open := sealed(client, typeData, "once"), sealed(client, typeData, "never"), b.knock(keyOf(1), Game, home).datagram
	b.give(used, home)
	wantRead(t, server, "once")
	voice.id, voice.out.counter = client.id, 50
	cases := map[string][]byte{
		"junk":                    bytes.Repeat([]byte{0xa5}, 600),
		"no cookie":               newOpening(Game, b.static.Public, rand.Reader).datagram,
		"stale cookie":            stale,
		"forged cookie":           flipped(open, openNoiseAt-1),
		"another id's cookie":     flipped(open, 1),
		"another's cookie":        b.knock(keyOf(1), Game, elsewhere).datagram,
		"unknown channel":         slices.Concat(open[:prefixSize], []byte{9}, open[openCookieAt:]),
		"padded opening":          append(bytes.Clone(open), 0),
		"replayed opening":        opened,
		"replayed payload":        used,
		"unknown tunnel":          flipped(fresh, 1),
		"changed counter":         flipped(fresh, prefixSize+1),
		"changed type":            flipped(fresh, 0),
		"changed payload":         flipped(fresh, headerSize),
		"the voice channel's key": sealed(voice, typeData, "crossed"),
		"reflected":               sealed(server, typeData, "its own words"),
		"oversize":                sealed(client, typeData, string(make([]byte, MaxPayload+1))),
	}
	for n := range open {
		cases["cut opening "+string(rune('0'+n))], cases["cut payload "+string(rune('0'+n))] = open[:n], fresh[:min(n, len(fresh)-1)]
	}
	buf := make([]byte, MaxDatagram+1)
	for name, datagram := range cases {
		allocations := testing.AllocsPerRun(20, func() {
			b.sent = b.sent[:0]
			b.handle(buf[:copy(buf, datagram)], home, b.now)
		})
		if allocations > 0 || len(b.sent) > len(datagram) || len(b.tunnels) != 2 || len(server.waiting)+len(b.knocks) > 0 || server.isClosed() {
			t.Errorf("%s: %v allocations, %d bytes for %d, %d tunnels, %d payloads", name, allocations, len(b.sent), len(datagram), len(b.tunnels), len(server.waiting))
		}
	}
	b.give(fresh, home)
	wantRead(t, server, "never") // no forgery has used up its counter
}

func TestAnOpeningForAnotherKeyOrChannelLeavesNothingBehind(t *testing.T) {
	b := newBench(t)
	for _, datagram := range [][]byte{b.knock(keyOf(2), Game, home).datagram, flipped(b.knock(keyOf(1), Game, home).datagram, prefixSize)} {
		if answer := b.give(datagram, home); len(answer) > 0 || len(b.tunnels)+len(b.quota.tunnels) > 0 {
			t.Errorf("an answer of %d bytes, and %d tunnels", len(answer), len(b.tunnels))
		}
	}
}

func TestARepeatedOpeningGetsTheSameAnswerAndNeverASecondTunnel(t *testing.T) {
	b := newBench(t)
	o := b.knock(keyOf(1), Game, home)
	first, second := b.give(o.datagram, home), b.give(o.datagram, home)
	if forged, _ := o.take(flipped(first, openedSize-1), home); forged != nil {
		t.Fatal("a forged answer opened the tunnel")
	}
	client, _ := o.take(second, home)
	if client == nil || !bytes.Equal(first, second) || len(b.accepted) > 0 {
		t.Fatalf("answers %x and %x, with %d accepted", first, second, len(b.accepted))
	}
	b.give(sealed(client, typeData, ""), home)
	for range 3 * cookieLife / time.Second {
		b.sweep(b.now)
		if answer := b.give(o.datagram, home); len(answer) > answerSize {
			t.Fatalf("after %v the closed tunnel opened again", b.now)
		}
		b.now += time.Second
	}
	if len(b.tunnels)+len(b.quota.tunnels)+len(b.accepted) > 0 {
		t.Errorf("%d tunnels are remembered", len(b.tunnels))
	}
}

func TestTheServerSendsToANewAddressOnlyOnceThatHasReturnedACookie(t *testing.T) {
	b := newBench(t)
	client, server, _ := b.connect(Game, home)
	wantWritesTo := func(want netip.AddrPort, why string) {
		t.Helper()
		if _ = server.Write([]byte("x")); b.sentTo != want {
			t.Fatalf("%s, the server writes to %v", why, b.sentTo)
		}
	}
	homeCookie := b.cookies.make(client.id, home, uint32(b.now/time.Second))
	late := sealed(client, typeMoved, string(homeCookie[:]))
	cookie := string(b.give(sealed(client, typeData, "moved"), elsewhere)[prefixSize:])
	wantRead(t, server, "moved")
	wantWritesTo(home, "before the cookie is back")
	b.give(sealed(client, typeMoved, string(homeCookie[:])), elsewhere)
	wantWritesTo(home, "with another address's cookie")
	b.give(sealed(client, typeMoved, cookie), elsewhere)
	wantWritesTo(elsewhere, "with the cookie")
	b.give(late, home)
	wantWritesTo(elsewhere, "after an older move")
}

func TestSilenceClosesATunnel(t *testing.T) {
	b := newBench(t)
	client, server, _ := b.connect(Game, home)
	b.now += Silence - 1
	b.give(sealed(client, typeData, "alive"), home)
	if b.sweep(b.now + Silence - 1); server.isClosed() {
		t.Fatal("it closed too soon")
	}
	b.sweep(b.now + Silence)
	wantRead(t, server, "alive")
	if _, err := server.Read(); !errors.Is(err, net.ErrClosed) || server.Write([]byte("x")) == nil {
		t.Errorf("read gave %v", err)
	}
}

func TestAnAddressHasALimitOfTunnelsAndOfHandshakes(t *testing.T) {
	b := newBench(t)
	opens := func() bool { return len(b.give(b.knock(keyOf(1), Game, home).datagram, home)) == openedSize }
	_, server, _ := b.connect(Game, home)
	if got := []bool{opens(), opens(), opens()}; !slices.Equal(got, []bool{true, true, false}) {
		t.Errorf("with a limit of 3: %v", got)
	}
	server.Close()
	for range networkHandshakeBurst {
		b.admits(home.Addr(), b.now)
	}
	if opens() {
		t.Error("a tunnel opened past the rate")
	}
	if b.now += time.Second; !opens() {
		t.Error("a closed tunnel kept its place")
	}
	if b.options.Exempt = func(netip.Addr) bool { return true }; !opens() {
		t.Error("an exempt address was refused")
	}
}

func TestAReaderThatFallsBehindLosesPayloadsAndHoldsUpNobody(t *testing.T) {
	b := newBench(t)
	client, server, _ := b.connect(Game, home)
	for range 2 * maxWaiting {
		b.give(sealed(client, typeData, "x"), home)
	}
	if len(server.waiting) != maxWaiting {
		t.Errorf("%d wait", len(server.waiting))
	}
}

func TestTheReplayWindowAgreesWithAPerfectMemory(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var window replays
		seen, newest := map[int]bool{}, 0
		for _, step := range rapid.SliceOfN(rapid.OneOf(rapid.IntRange(-3, 3), rapid.IntRange(-replayWindow-1, replayWindow+1), rapid.IntRange(0, 5000)), 50, 200).Draw(t, "steps") {
			counter := max(newest+step, 0)
			want := !seen[counter] && counter > newest-replayWindow
			if window.fresh(uint64(counter)) != want {
				t.Fatalf("counter %d after %d: want fresh %v", counter, newest, want)
			}
			if want {
				window.mark(uint64(counter))
				seen[counter], newest = true, max(newest, counter)
			}
		}
	})
}

func TestATunnelOnRealSocketsCarriesTheLargestPayloadAndItsEnd(t *testing.T) {
	conn, err := net.ListenUDP("udp", &net.UDPAddr{IP: net.IPv4(127, 0, 0, 1)})
	if err != nil {
		t.Fatal(err)
	}
	accepted := make(chan *Tunnel, 1)
	l := Listen(conn, Options{Key: keyOf(1), TunnelsPerAddress: 1, Accept: map[Channel]func(*Tunnel){Game: func(t *Tunnel) { accepted <- t }}})
	defer l.Close()
	ctx, cancel := context.WithTimeout(t.Context(), time.Millisecond)
	defer cancel()
	if _, err := Dial(ctx, conn.LocalAddr().String(), keyOf(2).Public().(ed25519.PublicKey), Game); err == nil {
		t.Fatal("a tunnel opened for another key")
	}
	client, err := Dial(t.Context(), conn.LocalAddr().String(), keyOf(1).Public().(ed25519.PublicKey), Game)
	if err != nil {
		t.Fatal(err)
	}
	largest := bytes.Repeat([]byte("x"), MaxPayload)
	if client.Write(append(largest, 0)) == nil || client.Write(nil) == nil || client.Write(largest) != nil {
		t.Fatal("the limits of a payload are wrong")
	}
	server := <-accepted
	wantRead(t, server, string(largest))
	_ = server.Write(largest)
	l.Close()
	wantRead(t, client, string(largest))
	if _, err := client.Read(); !errors.Is(err, net.ErrClosed) {
		t.Errorf("after the server closed: %v", err)
	}
}

// stonewall answers every opening at once with a new cookie, as a server does to a client whose port keeps changing.
type stonewall struct {
	net.Conn
	id      tunnelID
	answers int
	giveUp  func()
}

func (s *stonewall) Write(datagram []byte) (int, error) { return len(datagram), nil }

func (s *stonewall) Read(buf []byte) (int, error) {
	if s.answers++; s.answers == 3 {
		s.giveUp()
	} else if s.answers > 100 {
		return 0, errors.New("the client is still asking")
	}
	return copy(buf, append(appendPrefix(nil, typeCookie, s.id), bytes.Repeat([]byte{byte(s.answers)}, cookieSize)...)), nil
}

func TestEndlessCookiesDoNotKeepADialFromEnding(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	conn, _ := net.Pipe()
	o := newOpening(Game, staticKey(keyOf(1)).Public, rand.Reader)
	if _, err := connect(ctx, &stonewall{Conn: conn, id: o.id, giveUp: cancel}, o); !errors.Is(err, context.Canceled) {
		t.Error(err)
	}
}

func FuzzListener(f *testing.F) {
	b := newBench(f)
	client, server, opening := b.connect(Game, home)
	f.Add(flipped(opening, 1))
	f.Add(flipped(sealed(client, typeData, "x"), headerSize))
	f.Add(flipped(sealed(client, typeMoved, "x"), headerSize))
	f.Fuzz(func(t *testing.T, datagram []byte) {
		if answer := b.give(datagram, elsewhere); len(answer) > len(datagram) || len(b.tunnels) != 1 || server.remote != home {
			t.Fatalf("an answer of %d bytes, and %d tunnels", len(answer), len(b.tunnels))
		}
	})
}

func FuzzOpening(f *testing.F) {
	f.Add(byte(typeCookie), make([]byte, cookieSize))
	f.Add(byte(typeOpened), bytes.Repeat([]byte{9}, noiseSize))
	server := staticKey(keyOf(1)).Public
	f.Fuzz(func(t *testing.T, kind byte, body []byte) {
		o := newOpening(Game, server, rand.Reader)
		if tunnel, _ := o.take(append(appendPrefix(nil, kind, o.id), body...), home); tunnel != nil || len(o.datagram) != openSize {
			t.Fatal("a tunnel opened without the server's key")
		}
	})
}
