package client

import (
	"context"
	"slices"
	"time"

	"dlmp/gameserver/maps"
	"dlmp/gameserver/protocol"
)

// Phase is where a session is in its round.
type Phase string

// The phases, in their order.
const (
	PhaseIdle      Phase = "idle"
	PhaseLobby     Phase = "lobby"
	PhaseIntro     Phase = "intro"
	PhaseCountdown Phase = "countdown"
	PhaseRunning   Phase = "running"
	PhaseFinished  Phase = "finished"
)

func phaseOf(n uint32) Phase {
	phases := []Phase{PhaseIdle, PhaseLobby, PhaseIntro, PhaseCountdown, PhaseRunning, PhaseFinished}
	if n >= uint32(len(phases)) {
		return PhaseIdle
	}
	return phases[n]
}

// Cylinder is an upright volume, by its middle.
type Cylinder struct {
	Center        [3]float64
	Radius, HalfZ float64
}

// Definition is a mission of the map.
type Definition struct {
	ID, Type, Name string
	Ring           Cylinder
}

// Session is a mission that is being played, or whose lobby is open.
type Session struct {
	ID      uint32
	Game    string // its definition's id
	Phase   Phase
	Players int
	Starter uint32 // in the lobby
}

// Target is a place to go to.
type Target struct {
	Cylinder
	Kind string // "checkpoint", "finish" or "area"
}

// Part is how this player stands in its session. It is zero, but for the phase, when the player is in none.
type Part struct {
	Session
	Place          int // from 1; 0 in the lobby
	Progress, Goal int
	Lap, Laps      int
	Finished       bool
	Time           time.Duration // from GO to its finish
	Targets        []Target      // the next first
}

// Missions is what the client knows of the map's missions.
type Missions struct {
	Definitions []Definition // those on offer, once they have loaded
	Ring        string       // the one in whose ring the player stands, or ""
	Sessions    []Session
	Own         Part
}

type missions struct {
	types    []string
	defined  []Definition
	state    protocol.Missions
	sequence uint32
}

// Missions returns a copy of what the client knows of missions.
func (g *Game) Missions() Missions {
	state, own := &g.missions.state, g.missions.state.Own
	m := Missions{Ring: state.Ring, Own: Part{
		Session: Session{Phase: PhaseIdle}, Place: int(own.Place), Progress: int(own.Progress), Goal: int(own.Goal),
		Lap: int(own.Lap), Laps: int(own.Laps), Finished: own.Finished, Time: fromMillis(own.Time),
	}}
	for _, d := range g.missions.defined {
		if slices.Contains(g.missions.types, d.Type) {
			m.Definitions = append(m.Definitions, d)
		}
	}
	for _, s := range state.Sessions {
		session := Session{ID: s.Session, Game: s.Game, Phase: phaseOf(uint32(s.Phase)), Players: int(s.Players), Starter: s.Starter}
		if m.Sessions = append(m.Sessions, session); s.Session == own.Session {
			m.Own.Session = session
		}
	}
	for _, t := range own.Targets {
		kind, known := map[uint8]string{1: "finish", 2: "area"}[t.Kind]
		if !known {
			kind = "checkpoint"
		}
		m.Own.Targets = append(m.Own.Targets, Target{Cylinder{pointFromWire(t.Center), float64(t.Radius), float64(t.HalfZ)}, kind})
	}
	return m
}

// Tap presses and releases the key of an action, named "resource.action".
func (g *Game) Tap(action string) bool {
	if g.self.Player == 0 || protocol.Line(action, protocol.MaxName) != action {
		return false
	}
	g.send(&protocol.Action{Name: action, Pressed: true})
	g.send(&protocol.Action{Name: action})
	return true
}

var missionEvents = []EventKind{EventPhase, EventJoined, EventLeft, EventCheckpoint, EventFinish, EventRecovered}

func (g *Game) receiveMissions(m protocol.Message) bool {
	switch m := m.(type) {
	case *protocol.Games:
		g.missions.types = m.Types
	case *protocol.Missions:
		g.missions.state = *m
	case *protocol.MissionEvent:
		if m.Sequence > g.missions.sequence && int(m.Kind) < len(missionEvents) {
			e := Event{Kind: missionEvents[m.Kind], Player: m.Player, Amount: int(m.Value), Time: fromMillis(m.Time)}
			if e.Kind == EventPhase {
				e.Amount, e.Phase = 0, phaseOf(m.Value)
			}
			g.note(e)
		}
		g.missions.sequence = max(g.missions.sequence, m.Sequence)
	default:
		return false
	}
	return true
}

// define takes the document of definitions.
func (g *Game) define(document []byte) error {
	definitions, err := maps.ParseGames(document)
	g.missions.defined = nil
	for _, d := range definitions {
		g.missions.defined = append(g.missions.defined, Definition{d.ID, d.Type, d.Name, Cylinder(d.Marker)})
	}
	return err
}

// loadDefinitions begins to fetch the definitions, unless it has those of the hash. The caller holds mu.
// If that fails there are none, until the server next names some.
func (c *Client) loadDefinitions(hash string) {
	h := &c.hidden
	if hash == h.definitions {
		return
	}
	h.stopDefinitions()
	if h.definitions, c.game.missions.defined = hash, nil; hash == "" {
		return
	}
	ctx, cancel := context.WithTimeout(context.Background(), mapTimeout)
	h.stopDefinitions = cancel
	c.loaders.Go(func() {
		defer cancel()
		data, err := c.download(ctx, hash)
		c.mu.Lock()
		defer c.mu.Unlock()
		if h.definitions == hash && (err != nil || c.game.define(data) != nil) {
			h.definitions = ""
		}
		c.wake()
	})
}
