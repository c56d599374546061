package client

import (
	"slices"
	"time"

	"dlmp/gameserver/protocol"
)

// Weapon is a kind of weapon that the server has defined. Its damage stays on the server.
type Weapon struct {
	Name, Label, Look string
	Interval, Reload  time.Duration
	Magazine          int // 0 needs no ammunition
	Pellets           int
	Automatic         bool
	Spread            float64 // the most by which a pellet strays from the aim, in radians
	Range             float64
	Speed, Gravity    float64 // of a projectile; a speed of 0 hits at once
}

// Holding is a weapon that the player carries.
type Holding struct {
	Weapon
	Rounds    int // the loaded ones included
	Loaded    int
	Reloading bool
}

type holding struct {
	id     uint32
	rounds int
	fired  int // since the last reload
}

// arms is the player's weapons and what they are doing.
type arms struct {
	table       map[uint32]Weapon
	held        []*holding // in the order of getting them
	inHand      *holding
	reloading   *holding
	reloadedAt  time.Duration
	readyAt     time.Duration // when the last shot's interval ends
	shots       uint32
	projectiles []projectile
}

func (a *arms) disarm() { a.held, a.inHand, a.reloading = nil, nil, nil }

func (a *arms) find(id uint32) *holding {
	if i := slices.IndexFunc(a.held, func(h *holding) bool { return h.id == id }); i >= 0 {
		return a.held[i]
	}
	return nil
}

func (a *arms) give(id uint32, rounds int) {
	if h := a.find(id); h != nil {
		h.rounds += rounds
	} else if _, known := a.table[id]; known {
		a.held = append(a.held, &holding{id: id, rounds: rounds})
	}
}

func (a *arms) describe(h *holding) Holding {
	w := a.table[h.id]
	return Holding{Weapon: w, Rounds: h.rounds, Loaded: max(0, min(w.Magazine-h.fired, h.rounds)), Reloading: a.reloading == h}
}

// Inventory returns the weapons that the player carries, in the order of getting them.
func (g *Game) Inventory() []Holding {
	var all []Holding
	for _, h := range g.arms.held {
		all = append(all, g.arms.describe(h))
	}
	return all
}

// InHand returns the weapon in the player's hands, and false if there is none.
func (g *Game) InHand() (Holding, bool) {
	if g.arms.inHand == nil {
		return Holding{}, false
	}
	return g.arms.describe(g.arms.inHand), true
}

// Equip takes a carried weapon in hand, or with "" puts it away. A change gives up a reload.
func (g *Game) Equip(name string) bool {
	var wanted *holding
	for _, h := range g.arms.held {
		if g.arms.table[h.id].Name == name {
			wanted = h
		}
	}
	if !g.mayAct() || wanted == nil && name != "" {
		return false
	}
	if wanted != g.arms.inHand {
		g.hold(wanted)
	}
	return true
}

func (g *Game) hold(h *holding) {
	if h != g.arms.inHand {
		g.arms.inHand, g.arms.reloading = h, nil
	}
	m := &protocol.Equip{Life: g.life.id}
	if h != nil {
		m.Weapon = h.id
	}
	g.self.Weapon = g.arms.table[m.Weapon].Name
	g.send(m)
}

// Reload begins to fill the magazine of the weapon in hand, if there is room and a round to spare. It finishes by itself.
func (g *Game) Reload() bool {
	h, armed := g.InHand()
	if !armed || !g.self.Alive() || h.Reloading || h.Loaded >= min(h.Magazine, h.Rounds) {
		return false
	}
	g.arms.reloading, g.arms.reloadedAt = g.arms.inHand, g.now+h.Reload
	return true
}

func (g *Game) finishReload() {
	h := g.arms.reloading
	if h == nil || g.now < g.arms.reloadedAt {
		return
	}
	h.fired, g.arms.reloading = 0, nil
	g.send(&protocol.Reload{Life: g.life.id, Weapon: h.id})
	report := &protocol.Inventory{Life: g.life.id, Grants: g.life.grants}
	for _, h := range g.arms.held {
		report.Weapons = append(report.Weapons, protocol.Holding{Weapon: h.id, Rounds: uint32(h.rounds)})
	}
	g.send(report)
}

func (g *Game) dropWeapons(lost func(*holding) bool) {
	g.arms.held = slices.DeleteFunc(g.arms.held, lost)
	if h := g.arms.inHand; h != nil && lost(h) {
		g.hold(nil)
	}
}

func (g *Game) receiveArms(m protocol.Message) bool {
	switch m := m.(type) {
	case *protocol.Weapons:
		table := make(map[uint32]Weapon, len(m.List))
		for _, w := range m.List {
			table[w.ID] = Weapon{
				Name: w.Name, Label: w.Label, Look: w.Look, Interval: fromMillis(w.Interval), Reload: fromMillis(w.Reload),
				Magazine: int(w.Magazine), Pellets: max(1, min(int(w.Pellets), protocol.MaxPellets)), Automatic: w.Automatic,
				Spread: w.Spread.Radians(), Range: float64(w.Range), Speed: float64(w.Speed), Gravity: float64(w.Gravity),
			}
		}
		g.arms.table = table
		g.dropWeapons(func(h *holding) bool { _, listed := table[h.id]; return !listed })
	case *protocol.Equip:
		if m.Life == g.life.id {
			g.hold(g.arms.find(m.Weapon))
		}
	case *protocol.Incoming:
		g.confirm(m)
	case *protocol.Hit:
		g.tally.Hits++
		if m.Fatal && m.Player != 0 && m.Player != g.self.Player {
			g.tally.Kills++
		}
		g.note(Event{Kind: EventHit, Player: m.Player, Vehicle: m.Vehicle, Amount: int(m.Amount), Head: m.Head, Fatal: m.Fatal})
	case *protocol.Gunfire:
		for _, shot := range m.Shots {
			g.note(Event{Kind: EventGunfire, Player: shot.Player, Weapon: g.arms.table[shot.Weapon].Name, Position: pointFromWire(shot.Origin)})
		}
	case *protocol.Explosion:
		g.note(Event{Kind: EventExplosion, Player: m.Player, Position: pointFromWire(m.Position), Radius: float64(m.Radius)})
	default:
		return false
	}
	return true
}
