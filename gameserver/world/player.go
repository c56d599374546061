package world

import (
	"cmp"
	"slices"
	"time"

	"dlmp/gameserver/protocol"
)

// PlayerID names a player from the moment that its session is accepted. It is never reused in a run, and 0 means nobody.
type PlayerID uint32

// LifeID names one life, from a spawn to its end. It is never reused in a run, and 0 means none.
type LifeID uint32

// Epoch counts the times that the server has placed a player or a vehicle. It wraps, so only equality means anything.
type Epoch uint8

// Group is a set of players who do not hurt each other. 0 is none.
type Group uint32

// Player is an admitted player's body.
type Player struct {
	ID     PlayerID
	Name   string
	Scope  Scope
	Group  Group
	Color  protocol.Color
	Limits Limits
	Epoch  Epoch
	Pose   Pose
	PoseAt time.Duration // when the pose was true
	existence

	leaving   bool
	silence   silence
	lane      silence // see [Player.HearLane]
	absence   absence
	deaf      time.Duration
	clock     clientClock
	allowance allowance
	rescoped  time.Duration // until when its client, or another's, may not know of its scope
	remapped  time.Duration // the same for the map
	regrouped time.Duration // the same for its group
	behind    time.Duration // until when its client may be acting in an earlier life or epoch
	trigger   trigger
	questions questions
	zones     []*Prop
	suspected map[Offence]time.Duration // when each was last raised
}

// existence is all that ends with a life.
type existence struct {
	Life           LifeID
	Dead, Frozen   bool
	Flying         bool // see [World.Fly]
	Health, Armour int
	Holdings       []Holding
	Equipped       *Weapon
	Vehicle        *Vehicle
	Seat           int

	grants    uint32
	track     track
	setDown   *Vec // where the server last chose to put it, until it has escaped from there
	swept     Vec  // where it was when touches were last looked for
	takeoff   Vec  // where its flight began
	fallen    float64
	blame     blame
	respawn   *respawn
	boardable time.Duration // when it may next ask for a seat
	rammable  time.Duration // when a vehicle may next hurt it
	declined  []declined
}

// Spawned reports whether the player is in the world, alive or dead.
func (p *Player) Spawned() bool { return p.Life != 0 }

// Alive reports whether the player can act and be acted on.
func (p *Player) Alive() bool { return p.Spawned() && !p.Dead && !p.leaving }

// in reports whether news of a life is news of the present one.
func (p *Player) in(life LifeID) bool { return p.Alive() && life == p.Life }

// SetGroup puts the player in a damage group.
func (w *World) SetGroup(p *Player, group Group) {
	if group != p.Group {
		p.Group, p.regrouped = group, w.now+answerDeadline
	}
}

// SetColor sets the colour in which clients draw the player.
func (p *Player) SetColor(color protocol.Color) { p.Color = color }

// SetLimits replaces the limits of the player's movement on foot.
func (p *Player) SetLimits(limits Limits) { p.Limits = limits }

// Players returns the players in the order of their ids. The slice is valid until the next Add or Remove.
func (w *World) Players() []*Player { return w.players }

// Add enters a player, who has not spawned.
func (w *World) Add(id PlayerID, name string) *Player {
	p := &Player{ID: id, Name: name, Limits: DefaultLimits(), silence: silence{heard: w.now}}
	i, _ := w.find(id)
	w.players = slices.Insert(w.players, i, p)
	return p
}

// Withdraw takes from a player who is leaving all that it holds or has set going. No later event names it.
// Its body can still be read until [World.Remove].
func (w *World) Withdraw(p *Player) {
	if p.leaving {
		return
	}
	w.Unseat(p)
	w.leaveZones(p)
	p.leaving, p.respawn, p.questions.open = true, nil, nil
	w.dropProjectiles(p)
	for prop := range w.props.all {
		if prop.Only == p.ID {
			w.RemoveProp(prop)
		}
	}
}

// Remove takes a player out. An unknown id changes nothing.
func (w *World) Remove(id PlayerID) {
	if i, ok := w.find(id); ok {
		w.Withdraw(w.players[i])
		w.players = slices.Delete(w.players, i, i+1)
	}
}

// newsTime is how long a client may take to hear of a change before acting against it looks deliberate.
const newsTime = 5 * time.Second

// SetScope moves a player to another scope, out of its vehicle and away from the shots that were on their way.
func (w *World) SetScope(p *Player, scope Scope) {
	if scope != p.Scope && !p.leaving {
		w.Unseat(p)
		w.rescope(p, scope)
	}
}

func (w *World) rescope(p *Player, scope Scope) {
	before := p.Scope
	w.leaveZones(p)
	w.dropProjectiles(p)
	p.Scope, p.rescoped, p.questions.open, p.blame, p.swept = scope, w.now+newsTime, nil, blame{}, p.Pose.Position
	w.around.Happened(ScopeChanged{p.ID, scope, before})
}

// present returns a player who has not left, or nil.
func (w *World) present(id PlayerID) *Player {
	if i, ok := w.find(id); ok && !w.players[i].leaving {
		return w.players[i]
	}
	return nil
}

func (w *World) find(id PlayerID) (int, bool) {
	return slices.BinarySearchFunc(w.players, id, func(p *Player, id PlayerID) int { return cmp.Compare(p.ID, id) })
}
