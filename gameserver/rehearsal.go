package gameserver

import (
	"crypto/ed25519"
	"errors"
	"fmt"
	"strconv"
	"sync"
	"time"

	"dlmp/authsite/link"
	"dlmp/authsite/token"
	"dlmp/gameserver/console"
	"dlmp/gameserver/protocol"
	"dlmp/gameserver/voice"
	"dlmp/gameserver/world"
)

// maxSettleSteps ends a [Rehearsal.Settle] on a game that never comes to rest.
const maxSettleSteps = 20_000

// Rehearsal plays a [Simulation] with a stepped clock and scripted players, for tests in Go and in Lua.
// Its site is a stand-in that vouches for anyone; all else is the real core. One goroutine may use it.
type Rehearsal struct {
	*Simulation

	// Restless is set once the game has failed to come to rest, as in an endless loop of queries. Settling then takes one step.
	Restless bool
	// Ranked gives the site ranked play.
	Ranked bool

	interval   time.Duration
	now        time.Duration
	inputs     []Input
	actors     int
	generation int // of the last join authorisation
	signer     *token.Signer
	verifier   *token.Verifier
	epoch      time.Time
	tabs       []*Tab
	board      switchboard
	deleted    []link.Deletion

	expected  int // outcomes that other goroutines still owe
	mu        sync.Mutex
	arrival   sync.Cond
	delivered []func()
}

const rehearsalAudience = "rehearsal"

// NewRehearsal returns a rehearsal at time zero, with no resource running.
func NewRehearsal(rules Rules, stepRate int) *Rehearsal {
	r := &Rehearsal{
		interval: time.Second / time.Duration(stepRate), epoch: rules.Scripts.Epoch,
		signer:   token.NewSigner(rehearsalAudience, ed25519.NewKeyFromSeed(make([]byte, ed25519.SeedSize))),
		verifier: token.NewVerifier(rehearsalAudience),
	}
	r.arrival.L = &r.mu
	r.verifier.SetKeys(rehearsalAudience, r.signer.Keys())
	r.board.lines, rules.switchboard = map[world.PlayerID]*voice.Line{}, &r.board
	if rules.Match != nil {
		rules.Match = &MatchRules{MatchTerms: rules.Match.MatchTerms, Site: surroundings{r}}
	}
	r.Simulation = NewSimulation(rules, surroundings{r}, surroundings{r})
	r.Core.SetSiteEpoch(r.epoch)
	return r
}

// surroundings are the site and the other goroutines, as the simulation sees them.
type surroundings struct{ *Rehearsal }

func (s surroundings) Offload(work func() func()) { s.Queue(work()) }

func (s surroundings) Expect() func(func()) {
	s.expected++
	return func(then func()) {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.delivered = append(s.delivered, then)
		s.arrival.Signal()
	}
}

func (surroundings) LoginURL() (string, bool) { return "https://site.invalid/login/game", true }

func (s surroundings) VerifyLogin(raw, nonce string, device ed25519.PublicKey) (token.Login, error) {
	return s.verifier.VerifyLogin(raw, nonce, device, s.epoch.Add(s.now))
}

// Queue has do run in the next step.
func (r *Rehearsal) Queue(do func()) { r.inputs = append(r.inputs, Input{Do: do}) }

// StepOnce runs one step without moving the clock. With no input at hand, it first waits for the next answer
// of a database, if one is owed.
func (r *Rehearsal) StepOnce() {
	r.mu.Lock()
	for len(r.inputs) == 0 && r.expected > 0 && len(r.delivered) == 0 {
		r.arrival.Wait()
	}
	if len(r.inputs) == 0 && len(r.delivered) > 0 { // one at a time, so that a test can stop between any two
		r.Queue(r.delivered[0])
		r.delivered, r.expected = r.delivered[1:], r.expected-1
	}
	r.mu.Unlock()
	inputs := r.inputs
	r.inputs = nil
	r.Step(r.now, inputs)
}

// Settle steps, with the clock standing still, until all that has been set going has had its effect.
func (r *Rehearsal) Settle() {
	r.StepOnce()
	for range maxSettleSteps {
		if r.Restless || (len(r.inputs) == 0 && r.expected == 0) {
			return
		}
		r.StepOnce()
	}
	r.Restless = true
}

// Advance lets time pass, a step at a time.
func (r *Rehearsal) Advance(d time.Duration) {
	for end := r.now + d; r.now < end; r.Settle() {
		r.now += r.interval
		r.playSite()
	}
}

// Await begins something in a step, and lets time pass until it calls done, for at most a simulated minute.
func (r *Rehearsal) Await(begin func(done func(error))) error {
	finished, outcome := false, errors.New("there was no answer within a minute")
	r.Queue(func() { begin(func(err error) { finished, outcome = true, err }) })
	r.Settle()
	for end := r.now + time.Minute; !finished && r.now < end; {
		r.Advance(r.interval)
	}
	return outcome
}

// Start starts resources.
func (r *Rehearsal) Start(names ...string) error {
	return r.Await(func(done func(error)) { r.Host.Start(names, done) })
}

// Command runs a console command as the operator.
func (r *Rehearsal) Command(line string) (result console.Result, err error) {
	err = r.Await(func(done func(error)) {
		r.Console.RunLine(console.Caller{Name: "console", Owner: true}, line, func(answer console.Result, err error) {
			result = answer
			done(err)
		})
	})
	return result, err
}

// Close shuts the game down as a server would.
func (r *Rehearsal) Close() error {
	err := r.Await(func(done func(error)) {
		r.Core.RemoveAll(shuttingDown)
		r.Host.StopAll(done)
	})
	for r.expected > 0 { // a restless game's databases may still be closing
		r.StepOnce()
	}
	if r.Restless {
		err = errors.Join(err, fmt.Errorf("the game did not come to rest within %d steps; does a handler query in an endless loop?", maxSettleSteps))
	}
	return err
}

// Connect returns an actor in PreAuth, or one that has been turned away.
func (r *Rehearsal) Connect() *Actor {
	r.actors++
	return r.ConnectFrom(strconv.Itoa(r.actors))
}

// ConnectFrom is Connect from a named device.
func (r *Rehearsal) ConnectFrom(device string) *Actor {
	a := &Actor{
		Views: map[string]*ActorView{}, Sees: map[uint32]protocol.Pose{},
		rehearsal: r, device: make([]byte, ed25519.PublicKeySize), results: map[string]*protocol.ViewResult{},
	}
	copy(a.device, device)
	r.Queue(func() { a.ID = r.Core.Accept(a, a.device, "127.0.0.1") })
	r.Settle()
	return a
}

// Join connects an actor, logs it in and asks for a spawn. Whatever fails, the actor's Ended says.
// An account that is not given follows from the name.
func (r *Rehearsal) Join(login token.Login) *Actor {
	a := r.Connect()
	a.Login(login)
	a.Do(&protocol.SpawnRequest{})
	return a
}
