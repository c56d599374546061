package gameserver_test

import (
	"crypto/ed25519"
	"log/slog"
	"strconv"
	"testing"
	"time"

	"dlmp/authsite/token"
	"dlmp/gameserver"
	"dlmp/gameserver/protocol"
	"dlmp/gameserver/script"
	"dlmp/gameserver/script/resource"
	"dlmp/gameserver/storage"
	"dlmp/gameserver/world"
	"dlmp/resources"
)

var defaultResources = []string{"login", "chat", "voice", "scoreboard", "ranked", "arsenal", "hud", "freeroam", "deathmatch", "missions", "editor", "anticheat"}

// crowd is a game for thousands of players. Unlike a rehearsal's actors they sign nothing and keep little,
// so what is measured is the server's. They stand too far apart to see each other.
type crowd struct {
	*gameserver.Simulation
	t       testing.TB
	now     time.Duration
	inputs  []gameserver.Input
	members []*member
	buffer  []byte

	expected int
	answers  chan func()

	scripts, worstScripts time.Duration // what inputs and timers took: in all, and in the longest step
}

// member is one of a crowd.
type member struct {
	crowd            *crowd
	id               world.PlayerID
	views            map[string]uint32
	bytes, successes int // of reliable messages; of actions

	// These are kept once shown is set.
	shown map[uint32]string
	lines []string
}

func newCrowd(t testing.TB, content files, start ...string) *crowd {
	folder := &game{t: t, dir: t.TempDir()}
	folder.write(content)
	store, err := storage.Open(t.Context(), storage.Options{Dir: t.TempDir()})
	if err != nil {
		t.Fatal(err)
	}
	c := &crowd{t: t, answers: make(chan func(), 1024)}
	c.Simulation = gameserver.NewSimulation(gameserver.Rules{
		Name: "Test", MaxPlayers: 4096, ViewDistance: 10, VoiceRange: 30, MaxPreAuth: 4096, PreAuthTimeout: time.Minute, Seed: 1, Log: slog.New(slog.DiscardHandler),
		Scripts: script.Options{
			Catalog:      &resource.Catalog{Dir: folder.dir, Bundled: resources.Files(), Components: resources.Components()},
			AuthResource: "login", Storage: store, OnError: func(name string, err error) { t.Errorf("%s: %v", name, err) },
			Stopwatch: func() time.Duration { return time.Since(processStart) },
		},
	}.WithSilentVoice(), c, c)
	c.await(func(done func(error)) { c.Host.Start(start, done) })
	t.Cleanup(func() {
		c.leave(c.members)
		c.await(c.Host.StopAll)
		store.Close()
	})
	return c
}

var processStart = time.Now()

func (c *crowd) LoginURL() (string, bool) { return "https://site.invalid/login/game", true }

func (c *crowd) VerifyLogin(name, _ string, _ ed25519.PublicKey) (token.Login, error) {
	return token.Login{Account: "account-" + name, Name: name}, nil
}

func (c *crowd) Offload(work func() func()) { c.do(work()) }

func (c *crowd) Expect() func(func()) {
	c.expected++
	return func(then func()) { c.answers <- then }
}

func (c *crowd) do(f func()) { c.inputs = append(c.inputs, gameserver.Input{Do: f}) }

func (c *crowd) send(from *member, m protocol.Message) {
	c.inputs = append(c.inputs, gameserver.Input{Player: from.id, At: c.now, Message: m})
}

// step is [gameserver.Simulation.Step] with a stopwatch round the part in which resources run.
func (c *crowd) step() {
	for ; c.expected > 0; c.expected-- {
		c.do(<-c.answers)
	}
	inputs := c.inputs
	c.inputs, c.now = make([]gameserver.Input, 0, len(inputs)), c.now+50*time.Millisecond
	c.Core.BeginStep(c.now)
	c.Host.BeginStep()
	began := time.Now()
	c.Continue(inputs)
	c.Host.Tick()
	took := time.Since(began)
	c.Core.EndStep()
	c.scripts, c.worstScripts = c.scripts+took, max(c.worstScripts, took)
}

func (c *crowd) run(d time.Duration) {
	for end := c.now + d; c.now < end; {
		c.step()
	}
}

func (c *crowd) await(begin func(done func(error))) {
	finished := false
	c.do(func() {
		begin(func(err error) {
			if finished = true; err != nil {
				c.t.Error(err)
			}
		})
	})
	for !finished || c.expected > 0 {
		c.step()
	}
}

// join has players connect, log in, spawn and go to places of their own, so many in each step.
func (c *crowd) join(count, perStep int) {
	first := len(c.members)
	for range count {
		c.members = append(c.members, &member{crowd: c, views: map[string]uint32{}})
	}
	stages := []func(*member){
		func(m *member) {
			c.do(func() { m.id = c.Core.Accept(m, make([]byte, ed25519.PublicKeySize), "127.0.0.1") })
		},
		func(m *member) { c.send(m, &protocol.Login{Token: "Player" + strconv.Itoa(int(m.id))}) },
		func(m *member) {
			c.send(m, &protocol.SpawnRequest{})
			c.do(func() {
				if err := c.Core.Spawn(m.id, &world.Pose{Position: world.Vec{500 + 30*float64(m.id%64), 30 * float64(m.id/64), 0}}); err != nil {
					c.t.Error(err)
				}
			})
		},
	}
	for step := range count/perStep + len(stages) + 1 {
		for i, m := range c.members[first:] {
			if stage := step - i/perStep; stage >= 0 && stage < len(stages) {
				stages[stage](m)
			}
		}
		c.step()
	}
}

func (c *crowd) leave(members []*member) {
	for _, m := range members {
		c.do(func() { c.Core.Remove(m.id, protocol.Disconnect{Cause: protocol.CauseLost}) })
	}
	c.step()
}

func (c *crowd) kill(members []*member) {
	for _, m := range members {
		c.do(func() {
			if err := c.Core.Kill(m.id, 0); err != nil {
				c.t.Error(err)
			}
		})
	}
	c.step()
}

func (c *crowd) total(of func(*member) int) (sum int) {
	for _, m := range c.members {
		sum += of(m)
	}
	return sum
}

func (m *member) Backlog() int              { return 0 }
func (m *member) Close(protocol.Disconnect) {}

func (m *member) Send(sent protocol.Message) {
	c := m.crowd
	if protocol.KindOf(sent).Reliable() {
		var err error
		if c.buffer, err = protocol.AppendMessage(c.buffer[:0], sent, protocol.Server); err != nil {
			c.t.Error(err)
		}
		m.bytes += len(c.buffer)
	}
	switch sent := sent.(type) {
	case *protocol.Ping:
		c.send(m, &protocol.Pong{Echo: sent.Time})
	case *protocol.ViewOpen:
		m.views[sent.Name] = sent.View
	case *protocol.ViewResult:
		if len(sent.Errors) == 0 {
			m.successes++
		}
	case *protocol.ViewState:
		if m.shown != nil {
			m.shown[sent.View] = sent.Content
		}
	case *protocol.Notice:
		if m.shown != nil {
			m.lines = append(m.lines, sent.Text)
		}
	}
}
