package client_test

import (
	"cmp"
	"crypto/ed25519"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/time/rate"

	"dlmp/authsite/token"
	"dlmp/gameserver"
	"dlmp/gameserver/client"
	"dlmp/gameserver/maps"
	"dlmp/gameserver/protocol"
	"dlmp/gameserver/script"
	"dlmp/gameserver/script/resource"
	"dlmp/gameserver/storage"
	"dlmp/gameserver/world"
	"dlmp/resources"
)

const step = 50 * time.Millisecond

// table is a real simulation and real client games with a modelled network between them, in stepped time.
// Every message passes through the codec.
type table struct {
	t       testing.TB
	sim     *gameserver.Simulation
	network network
	random  *rand.Rand
	now     time.Duration
	seats   []*seat
	inputs  []gameserver.Input
	solids  map[string]*maps.Solids
	log     strings.Builder
	shots   shotLedger

	expected int
	answers  chan func()
}

// seat is one player: its game, its link, and the server's peer for it.
type seat struct {
	*client.Game
	table   *table
	id      world.PlayerID
	name    string
	play    func(*client.Game) // nil is a tab in the background
	link    link
	phase   time.Duration // of its frames within a step
	skew    time.Duration // its clock minus the server's
	outbox  []protocol.Message
	allowed *rate.Limiter // the transport's limit on reliable messages
}

// newTable starts the login resource, and others from testdata or those bundled.
func newTable(t testing.TB, n network, seed uint64, names ...string) *table {
	return newTableIn(t, "testdata", n, seed, names...)
}

func newTableIn(t testing.TB, dir string, n network, seed uint64, names ...string) *table {
	tb := &table{t: t, network: n, random: rand.New(rand.NewPCG(seed, 0)), solids: map[string]*maps.Solids{}, answers: make(chan func(), 1024)}
	store, err := storage.Open(t.Context(), storage.Options{Dir: t.TempDir(), Server: "test", Secret: []byte("a secret for tests")})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = store.Close() })
	tb.sim = gameserver.NewSimulation(gameserver.Rules{
		Name: "Test", MaxPlayers: 64, ViewDistance: 200, PoseBudget: n.budget, MaxPreAuth: 64, PreAuthTimeout: time.Minute, Seed: seed,
		Log: slog.New(slog.NewTextHandler(&tb.log, nil)),
		Scripts: script.Options{
			Catalog: &resource.Catalog{Dir: dir, Bundled: resources.Files(), Components: resources.Components()},
			Storage: store, AuthResource: "login", Epoch: time.Unix(1_800_000_000, 0),
			OnError: func(name string, err error) { t.Errorf("%s: %v", name, err) },
		},
	}, tb, tb)
	tb.await(func(done func(error)) { tb.sim.Host.Start(append([]string{"login"}, names...), done) })
	t.Cleanup(func() {
		tb.seats = nil
		tb.await(tb.sim.Host.StopAll)
	})
	return tb
}

func (tb *table) LoginURL() (string, bool) { return "https://site.invalid/login/game", true }

func (tb *table) VerifyLogin(name, nonce string, device ed25519.PublicKey) (token.Login, error) {
	return token.Login{Account: name, Name: name, Bot: true, Nonce: nonce, Device: device}, nil
}

func (tb *table) Offload(work func() func()) { tb.do(work()) }

func (tb *table) Expect() func(func()) {
	tb.expected++
	return func(then func()) { tb.answers <- then }
}

func (tb *table) do(f func()) { tb.inputs = append(tb.inputs, gameserver.Input{At: tb.now, Do: f}) }

func (tb *table) await(begin func(done func(error))) {
	tb.t.Helper()
	finished := false
	tb.do(func() {
		begin(func(err error) {
			if finished = true; err != nil {
				tb.t.Error(err)
			}
		})
	})
	tb.until("the resources", time.Minute, func() bool { return finished })
}

// join connects a player, and returns when it has been admitted.
func (tb *table) join(play func(*client.Game)) *seat {
	tb.t.Helper()
	s := &seat{
		Game: client.NewGame(step, tb.random.Uint64()), table: tb, name: fmt.Sprint("p", len(tb.seats)+1), play: play,
		link:  link{network: tb.network, random: rand.New(rand.NewPCG(tb.random.Uint64(), 0))},
		phase: time.Duration(tb.random.Int64N(int64(step))), skew: -tb.now, allowed: rate.NewLimiter(120, 360),
	}
	tb.seats = append(tb.seats, s)
	device := make([]byte, ed25519.PublicKeySize)
	copy(device, s.name)
	tb.do(func() { s.id = tb.sim.Core.Accept(s, device, "127.0.0.1") })
	tb.until(s.name+" to be admitted", time.Minute, func() bool { return s.Self().Player != 0 })
	return s
}

func (tb *table) until(what string, patience time.Duration, holds func() bool) {
	tb.t.Helper()
	for end := tb.now + patience; !holds(); tb.step() {
		if tb.now >= end {
			tb.t.Fatalf("waited %v for %s\n%s", patience, what, tb.log.String())
		}
	}
}

func (tb *table) run(d time.Duration) {
	for end := tb.now + d; tb.now < end; {
		tb.step()
	}
}

func (tb *table) step() {
	for _, s := range tb.seats {
		frame := tb.now + s.phase
		s.SetReconnecting(frame >= s.link.noticed && frame < s.link.dropTo)
		s.listen(frame)
		if s.play != nil {
			s.Advance(frame + s.skew)
			s.play(s.Game)
			s.flush(frame)
		}
		s.listen(tb.now + step)
	}
	tb.now += step
	for ; tb.expected > 0; tb.expected-- {
		tb.do(<-tb.answers)
	}
	inputs := tb.inputs
	tb.inputs = nil
	for _, s := range tb.seats {
		parcels := s.link.up.arrived(tb.now)
		for i, p := range parcels {
			// As in the transport, a direct message that waits for the step is replaced by a newer one.
			kind := protocol.KindOf(p.message)
			if !kind.Reliable() && slices.ContainsFunc(parcels[i+1:], func(q parcel) bool { return protocol.KindOf(q.message) == kind }) {
				continue
			}
			if kind.Reliable() {
				if !s.allowed.AllowN(time.Unix(0, int64(p.due)), 1) {
					tb.t.Fatalf("%s flooded the server at %v", s.name, p.due)
				}
				inputs = append(inputs, gameserver.Input{At: p.due, Do: func() { tb.shots.arriving(uint32(s.id), p.message) }})
			}
			inputs = append(inputs, gameserver.Input{Player: s.id, At: p.due, Message: p.message})
		}
	}
	slices.SortStableFunc(inputs, func(a, b gameserver.Input) int { return cmp.Compare(a.At, b.At) })
	tb.sim.Step(tb.now, inputs)
	for _, s := range tb.seats {
		s.link.send(&s.link.down, tb.now, s.outbox)
		s.outbox = s.outbox[:0]
	}
}

// logged returns the lines of the server's log that hold a text.
func (tb *table) logged(text string) (lines []string) {
	for line := range strings.Lines(tb.log.String()) {
		if _, rest, found := strings.Cut(line, text); found {
			lines = append(lines, text+rest)
		}
	}
	return lines
}

func (tb *table) throughWire(m protocol.Message, sender protocol.Side) protocol.Message {
	data, err := protocol.AppendMessage(nil, m, sender)
	if err == nil {
		m, _, err = protocol.ReadMessage(data, sender)
	}
	if err != nil {
		tb.t.Fatal(err)
	}
	return m
}

func (s *seat) Send(m protocol.Message) {
	s.table.shots.leaving(uint32(s.id), m, s.table.now)
	s.outbox = append(s.outbox, s.table.throughWire(m, protocol.Server))
}

func (s *seat) Carrier() string {
	if s.link.stream {
		return "ws"
	}
	return "udp"
}

func (s *seat) Backlog() int { return 0 }

func (s *seat) Close(why protocol.Disconnect) {
	s.table.t.Errorf("%s was dropped: %s", s.name, why.Reason)
}

// listen answers each message as it arrives, as the Client does.
func (s *seat) listen(until time.Duration) {
	for _, p := range s.link.down.arrived(until) {
		s.Advance(p.due + s.skew)
		switch m := p.message.(type) {
		case *protocol.LoginRequest:
			s.link.send(&s.link.up, p.due, []protocol.Message{&protocol.Login{Token: s.name}})
		case *protocol.World:
			s.SetSolids(s.table.solidsOf(m.Map))
		case *protocol.Games:
			s.Receive(m)
			data, _ := s.table.sim.Host.Shelf().Map(m.Hash).Content()
			if err := s.Define(data); err != nil {
				s.table.t.Fatal(err)
			}
		default:
			s.Receive(m)
		}
		s.flush(p.due)
	}
}

func (s *seat) flush(now time.Duration) {
	out, err := s.Drain()
	if err != nil {
		s.table.t.Fatal(err)
	}
	for i := range out {
		out[i] = s.table.throughWire(out[i], protocol.Client)
	}
	s.link.send(&s.link.up, now, out)
}

func (tb *table) solidsOf(hash string) *maps.Solids {
	if hash != "" && tb.solids[hash] == nil {
		data, _ := tb.sim.Host.Shelf().Map(hash).Content()
		document, err := maps.Parse(data)
		if err != nil {
			tb.t.Fatal(err)
		}
		tb.solids[hash] = maps.NewSolids(document)
	}
	return tb.solids[hash]
}

func (tb *table) tally() (sum client.Tally) {
	for _, s := range tb.seats {
		t := s.Tally()
		sum = client.Tally{
			Shots: sum.Shots + t.Shots, Hits: sum.Hits + t.Hits, Kills: sum.Kills + t.Kills, Deaths: sum.Deaths + t.Deaths,
			MetresDriven: sum.MetresDriven + t.MetresDriven, Corrections: sum.Corrections + t.Corrections,
		}
	}
	return sum
}
