package client

import (
	"time"

	"dlmp/gameserver/protocol"
)

// maxEvents is how many events wait to be asked for. Past it the oldest are dropped.
const maxEvents = 256

// EventKind says what an [Event] tells of.
type EventKind string

// The kinds of event, each with the fields that it sets.
const (
	EventHurt      EventKind = "hurt"      // this player was: Player (the attacker), Amount, Cause
	EventDied      EventKind = "died"      // this player did: Player (the killer), Cause
	EventHit       EventKind = "hit"       // this player did damage: Player or Vehicle, Amount, Head, Fatal
	EventGunfire   EventKind = "gunfire"   // Player, Weapon, Position
	EventExplosion EventKind = "explosion" // Player (whose projectile), Position, Radius

	EventPhase      EventKind = "phase"      // of this player's session: Phase
	EventJoined     EventKind = "joined"     // Player did
	EventLeft       EventKind = "left"       // Player did
	EventCheckpoint EventKind = "checkpoint" // this player passed one: Amount (its progress), Time
	EventFinish     EventKind = "finish"     // Player, Amount (its place), Time
	EventRecovered  EventKind = "recovered"  // this player was put back on the course: Time
)

// Event is something that happened, and that leaves no other trace.
type Event struct {
	Kind            EventKind
	Player, Vehicle uint32 // 0 for nobody, and for one who is out of view
	Weapon          string
	Cause           string // "shot", "explosion", "fire", "fall", "collision", "abyss" or "script"
	Amount          int
	Head, Fatal     bool
	Position        [3]float64
	Radius          float64
	Phase           Phase
	Time            time.Duration // since GO
}

// Events returns what has happened since the last call, oldest first. None is kept before the first call.
func (g *Game) Events() []Event {
	events := g.events
	g.events = []Event{}
	return events
}

func (g *Game) note(e Event) {
	if g.events != nil {
		g.events = append(g.events[max(0, len(g.events)+1-maxEvents):], e)
	}
}

var causes = map[protocol.Harm]string{
	protocol.HarmShot: "shot", protocol.HarmExplosion: "explosion", protocol.HarmFire: "fire",
	protocol.HarmFall: "fall", protocol.HarmCollision: "collision", protocol.HarmAbyss: "abyss",
}

func causeOf(harm protocol.Harm) string {
	if cause, known := causes[harm]; known {
		return cause
	}
	return "script"
}
