package gameserver_test

import (
	"crypto/ed25519"
	"fmt"
	"log/slog"
	"math"
	"math/rand/v2"
	"runtime"
	"strconv"
	"testing"
	"time"

	"dlmp/authsite/token"
	"dlmp/gameserver"
	"dlmp/gameserver/protocol"
	"dlmp/gameserver/replication"
	"dlmp/gameserver/script"
	"dlmp/gameserver/script/resource"
	"dlmp/gameserver/storage"
	"dlmp/gameserver/world"
	"dlmp/resources"
)

const (
	strollInterval = 50 * time.Millisecond
	strollSight    = 250.0
	strollSpeed    = 5.0
	// strollArea is the square metres for each player that put about 50 in view.
	strollArea = math.Pi * strollSight * strollSight / 50
	// strollCorner keeps the players from the bundled map, whose things would weigh more on few players than on many.
	strollCorner = 1000.0
)

// stroll is a simulation with the default resources and players who walk about a square. It has no sockets:
// what a player is sent is encoded as for datagrams, and thrown away.
type stroll struct {
	*gameserver.Simulation
	t         testing.TB
	side      float64
	now       time.Duration
	random    *rand.Rand
	strollers []*stroller
	inputs    []gameserver.Input
	later     []gameserver.Input
	answers   chan func()
	buf       []byte
	poses     int // sent to players
	placings  int
}

type stroller struct {
	*stroll
	id       world.PlayerID
	name     string
	position world.Vec
	heading  float64
	move     protocol.Move
	pong     protocol.Pong
}

func (s *stroll) Offload(work func() func()) { s.later = append(s.later, gameserver.Input{Do: work()}) }
func (s *stroll) Expect() func(func())       { return func(then func()) { s.answers <- then } }
func (*stroll) LoginURL() (string, bool)     { return "https://site.invalid/login/game", true }

func (*stroll) VerifyLogin(name, nonce string, device ed25519.PublicKey) (token.Login, error) {
	return token.Login{Name: name, Account: "account-" + name, Nonce: nonce, Device: device}, nil
}

func (p *stroller) say(m protocol.Message) {
	p.later = append(p.later, gameserver.Input{Player: p.id, At: p.now, Message: m})
}

func (p *stroller) Send(m protocol.Message) {
	var err error
	if p.buf, err = protocol.AppendParts(p.buf[:0], m, protocol.Server, 1134); err != nil {
		p.t.Fatal(err)
	}
	switch m := m.(type) {
	case *protocol.Snapshot:
		p.poses += len(m.Players)
	case *protocol.Ping:
		p.pong.Echo = m.Time
		p.say(&p.pong)
	case *protocol.LoginRequest:
		p.later = append(p.later, gameserver.Input{Do: func() { p.say(&protocol.Login{Token: p.name}) }}) // by when it has its id
	case *protocol.Admitted:
		p.say(&protocol.SpawnRequest{})
	case *protocol.Spawn:
		p.later = append(p.later, gameserver.Input{Do: func() {
			if err := p.Core.Teleport(p.id, world.Pose{Position: p.position}); err != nil {
				p.t.Fatal(err)
			}
		}})
	case *protocol.Teleport:
		p.move.Placement = m.Placement
		p.placings++
	}
}

func (*stroller) Backlog() int { return 0 }

func (p *stroller) Close(why protocol.Disconnect) {
	if why.Cause != protocol.CauseShutdown {
		p.t.Fatalf("%s was disconnected: %s", p.name, why.Reason)
	}
}

func (p *stroller) walk() {
	p.heading += (p.random.Float64() - 0.5) / 8
	sin, cos := math.Sincos(p.heading)
	x, y := p.position[0]-sin*strollSpeed*strollInterval.Seconds(), p.position[1]+cos*strollSpeed*strollInterval.Seconds()
	if min(x, y) < strollCorner || max(x, y) > strollCorner+p.side {
		p.heading += math.Pi
	} else {
		p.position = world.Vec{x, y, 0}
	}
	p.move.Pose, p.move.Time = replication.ToWire(world.Pose{Position: p.position, Yaw: p.heading}), uint32(p.now.Milliseconds())
	p.inputs = append(p.inputs, gameserver.Input{Player: p.id, At: p.now - time.Duration(p.id%50)*time.Millisecond, Message: &p.move})
}

// step returns how long the simulation took, without the players' own walking.
func (s *stroll) step() time.Duration {
	s.now += strollInterval
	s.inputs, s.later = append(s.inputs[:0], s.later...), s.later[:0]
	for len(s.answers) > 0 {
		s.inputs = append(s.inputs, gameserver.Input{Do: <-s.answers})
	}
	for _, p := range s.strollers {
		if p.move.Life != 0 {
			p.walk()
		}
	}
	began := time.Now()
	s.Step(s.now, s.inputs)
	return time.Since(began)
}

func (s *stroll) await(begin func(done func(error))) {
	finished := false
	s.later = append(s.later, gameserver.Input{Do: func() {
		begin(func(err error) {
			if finished = true; err != nil {
				s.t.Fatal(err)
			}
		})
	}})
	for !finished {
		s.step()
		time.Sleep(time.Millisecond) // the databases keep real time
	}
}

// newStroll returns once everybody has walked for a few seconds.
func newStroll(t testing.TB, players int) *stroll {
	s := &stroll{t: t, side: math.Sqrt(float64(players) * strollArea), random: rand.New(rand.NewPCG(1, 2)), answers: make(chan func(), 4*players)}
	store, err := storage.Open(t.Context(), storage.Options{Dir: t.TempDir()})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = store.Close() })
	s.Simulation = gameserver.NewSimulation(gameserver.Rules{
		MaxPlayers: players, MaxPreAuth: players, PreAuthTimeout: time.Minute, ViewDistance: strollSight, PoseBudget: 3200, Log: slog.New(slog.DiscardHandler),
		Scripts: script.Options{
			Catalog:      &resource.Catalog{Dir: t.TempDir(), Bundled: resources.Files(), Components: resources.Components()},
			AuthResource: "login", Storage: store, OnError: func(name string, err error) { t.Errorf("%s: %v", name, err) },
		},
	}, s, s)
	s.await(func(done func(error)) {
		s.Host.Start([]string{"login", "chat", "voice", "scoreboard", "ranked", "arsenal", "hud", "freeroam", "deathmatch", "missions", "editor", "anticheat"}, done)
	})
	t.Cleanup(func() {
		s.await(func(done func(error)) {
			s.Core.RemoveAll(protocol.Disconnect{Cause: protocol.CauseShutdown})
			s.Host.StopAll(done)
		})
	})
	for i := range players {
		p := &stroller{stroll: s, name: "p" + strconv.Itoa(i), heading: s.random.Float64() * 2 * math.Pi}
		p.position = world.Vec{strollCorner + s.random.Float64()*s.side, strollCorner + s.random.Float64()*s.side, 0}
		s.strollers = append(s.strollers, p)
		s.later = append(s.later, gameserver.Input{Do: func() { p.id = s.Core.Accept(p, fmt.Appendf(nil, "%32d", i), "127.0.0.1") }})
		if i%10 == 0 {
			s.step()
		}
	}
	for range 140 {
		s.step()
	}
	return s
}

// measure takes steps while more says so. It returns the time and the allocations for each pose that a player sent.
func (s *stroll) measure(more func() bool) (nanoseconds, allocations, inView float64) {
	var (
		before, after runtime.MemStats
		took          time.Duration
		sent          float64
	)
	s.poses = 0
	runtime.ReadMemStats(&before)
	for more() {
		took += s.step()
		sent += float64(len(s.strollers))
	}
	runtime.ReadMemStats(&after)
	if s.placings != len(s.strollers) {
		s.t.Fatalf("%d players were placed %d times: some did not spawn, or were corrected", len(s.strollers), s.placings)
	}
	return float64(took) / sent, float64(after.Mallocs-before.Mallocs) / sent, float64(s.poses) / sent
}

//ci:norace
func TestASteadyStepAllocatesNothingForAPose(t *testing.T) {
	const players = 200
	steps := 0
	_, allocations, inView := newStroll(t, players).measure(func() bool { steps++; return steps <= 100 })
	// What is left is the resources' timers and the lists of those in view, when one grows.
	if allocations > 0.05 || inView < 35 {
		t.Errorf("%.3f allocations for each pose that came in, with %.0f players in view", allocations, inView)
	}
}

func BenchmarkStep(b *testing.B) {
	for _, players := range []int{400, 4000} {
		b.Run(fmt.Sprint("players=", players), func(b *testing.B) {
			nanoseconds, allocations, inView := newStroll(b, players).measure(b.Loop)
			b.ReportMetric(nanoseconds, "ns/player")
			b.ReportMetric(allocations, "allocs/pose")
			b.ReportMetric(inView, "in-view")
		})
	}
}
