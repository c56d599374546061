package world

import (
	"math"
	"time"

	"dlmp/gameserver/protocol"
)

// creditWindow is how long after its last damage an attacker is the killer of one who dies of something else.
const creditWindow = 10 * time.Second

// Damage is harm to a player or a vehicle.
type Damage struct {
	Amount   int
	Harm     protocol.Harm
	Attacker PlayerID // 0 for nobody; it may be the victim
	Weapon   string   // its name, or ""
	Head     bool
}

// whole rounds an amount of damage, and keeps it within what an int holds anywhere.
func whole(amount float64) int { return int(math.Round(min(max(amount, 0), math.MaxInt32))) }

// blame is who last hurt a player or a vehicle.
type blame struct {
	attacker PlayerID
	at       time.Duration
}

// credit returns fatal damage with the killer as its attacker.
func (w *World) credit(b blame, fatal Damage, victim PlayerID) Damage {
	if (fatal.Attacker == 0 || fatal.Attacker == victim) && w.now-b.at <= creditWindow && w.present(b.attacker) != nil {
		fatal.Attacker, fatal.Weapon = b.attacker, ""
	}
	return fatal
}

// corroborated drops an attacker who has left.
func (w *World) corroborated(d Damage) Damage {
	if w.present(d.Attacker) == nil {
		d.Attacker = 0
	}
	return d
}

// friends reports whether an attacker is another of the victim's group.
func (w *World) friends(victim *Player, attacker PlayerID) bool {
	other := w.present(attacker)
	return other != nil && other != victim && victim.Group != 0 && other.Group == victim.Group
}

// propose applies damage that the rules have found, unless it is friendly or refused.
func (w *World) propose(p *Player, d Damage) {
	life := p.Life
	if d.Amount > 0 && p.tangible() && !w.friends(p, d.Attacker) &&
		w.around.Allow(DamageProposed{Player: p.ID, Damage: w.corroborated(d)}) && p.in(life) {
		w.Hurt(p, d)
	}
}

// Hurt applies damage without asking. Armour goes first, but is no help against falls and fire.
func (w *World) Hurt(p *Player, d Damage) {
	if !p.tangible() || d.Amount <= 0 {
		return
	}
	armour := min(p.Armour, d.Amount)
	if d.Harm == protocol.HarmFall || d.Harm == protocol.HarmFire {
		armour = 0
	}
	d.Amount = min(d.Amount, armour+p.Health)
	w.wound(p, d, armour)
}

func (w *World) wound(p *Player, d Damage, armour int) {
	d = w.corroborated(d)
	p.Armour -= armour
	p.Health -= d.Amount - armour
	if d.Attacker != 0 && d.Attacker != p.ID {
		p.blame = blame{d.Attacker, w.now}
	}
	w.around.Happened(Damaged{Player: p.ID, Damage: d, Armour: armour, Fatal: p.Health == 0})
	if p.Health == 0 {
		w.die(p, d)
	}
}
