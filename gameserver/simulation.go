// Package gameserver is the simulation plane. A [Simulation] is the game as a function of its inputs;
// a [Server] gives it a clock, sockets and a goroutine.
//
// No package beneath this one imports it. Of the site it knows only token and link.
package gameserver

import (
	"log/slog"
	"time"

	"dlmp/gameserver/admission"
	"dlmp/gameserver/console"
	"dlmp/gameserver/facade"
	"dlmp/gameserver/games/builtin"
	"dlmp/gameserver/protocol"
	"dlmp/gameserver/script"
	"dlmp/gameserver/world"
)

// Rules are what a game is played by.
type Rules struct {
	Name, MOTD     string
	MaxPlayers     int
	ViewDistance   float64
	PoseBudget     int     // bytes for each player in each step; 0 for no limit
	VoiceRange     float64 // in metres; 0 turns voice off
	MaxPreAuth     int
	PreAuthTimeout time.Duration
	Seed           uint64
	Scripts        script.Options  // without Offload, Expect and Log, which the simulation fills in
	Maps           facade.MapStore // with nil, edits of the map last as long as the simulation
	Match          *MatchRules     // nil on a community server
	Log            *slog.Logger
	Lap            func(ended facade.StepPhase) // hears of the end of each phase of a step; may be nil

	switchboard facade.Switchboard // a server's relay, or a rehearsal's stand-in
}

// Simulation is one game. It never reads a clock or waits, so the same inputs give the same outputs.
// One goroutine may use it, and its parts only from within an [Input].
type Simulation struct {
	Core    *facade.Core
	Console *console.Console
	Host    *script.Host
}

// Outside is how a simulation has work done off its goroutine. Each outcome comes back as an [Input].
type Outside interface {
	// Offload runs work that needs a processor, and queues the function that it returns.
	Offload(work func() (then func()))
	// Expect announces an outcome that another goroutine will deliver, once.
	Expect() (deliver func(then func()))
}

// NewSimulation returns a game with no resource running.
func NewSimulation(rules Rules, site admission.Site, outside Outside) *Simulation {
	o := facade.Options{
		Name: rules.Name, MOTD: rules.MOTD, MaxPlayers: rules.MaxPlayers, ViewDistance: rules.ViewDistance, Seed: rules.Seed,
		GameTypes: builtin.Types(), Offload: outside.Offload, Maps: rules.Maps, Log: rules.Log,
		PoseBudget: rules.PoseBudget, VoiceRange: rules.VoiceRange, Switchboard: rules.switchboard, Lap: rules.Lap,
	}
	if m := rules.Match; m == nil {
		o.Gate = admission.NewGate(site, rules.MaxPreAuth, rules.PreAuthTimeout)
	} else {
		o.Gate = admission.NewRosterGate(m.Site, m.Manifest, rules.MaxPreAuth, rules.PreAuthTimeout)
		o.Match, o.MaxPlayers = &m.MatchTerms, len(m.Manifest.Roster)
	}
	core := facade.New(o)
	con := console.New(core)
	rules.Scripts.Offload, rules.Scripts.Expect, rules.Scripts.Log = outside.Offload, outside.Expect, rules.Log
	return &Simulation{Core: core, Console: con, Host: script.New(core, con, rules.Scripts)}
}

// Input is a message from a player or, when Do is set, anything else that must happen on the step's goroutine.
type Input struct {
	Player  world.PlayerID
	At      time.Duration // when the message arrived
	Message protocol.Message
	Do      func()
}

// Step runs one step at the given time: each input with the events that it causes, then the timers, then replication.
func (s *Simulation) Step(now time.Duration, inputs []Input) {
	s.Core.BeginStep(now)
	s.Host.BeginStep()
	s.Continue(inputs)
	s.Core.Lap(facade.PhaseInputs)
	s.Host.Tick()
	s.Core.Lap(facade.PhaseTimers)
	s.Core.EndStep()
}

// Continue takes further inputs at the last step's time. Clients hear of their effects with the next step.
// It lets a handler go on as soon as its query is answered: at one answer a step, a transaction would hold its database for seconds.
func (s *Simulation) Continue(inputs []Input) {
	for _, in := range inputs {
		if in.Do != nil {
			in.Do()
			s.Core.Settle()
			continue
		}
		s.Host.ForMessage(func() {
			s.Core.Receive(in.Player, in.At, in.Message)
			s.Core.Settle()
		})
	}
}
