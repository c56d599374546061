package world

import "dlmp/gameserver/protocol"

// The kinds of grant.
const (
	GrantHealth = protocol.GrantHealth
	GrantArmour = protocol.GrantArmour
	GrantWeapon = protocol.GrantWeapon
	GrantDisarm = protocol.GrantDisarm
)

// Grant is something given to a player.
type Grant struct {
	Kind   protocol.GrantKind
	Weapon *Weapon
	Amount int // points or rounds
}

// Grant is the only way in which health, armour or ammunition rises within a life. It adds what fits under the cap,
// and returns that. The client is told the same sum, so a grant that crosses a hit or a shot loses neither.
func (w *World) Grant(p *Player, g Grant) (added int) {
	if !p.Alive() {
		return 0
	}
	add := func(to *int, most int) bool {
		g.Amount = max(min(g.Amount, most-*to), 0)
		*to += g.Amount
		return g.Amount > 0
	}
	var changed bool
	held := p.Holding(g.Weapon)
	switch g.Kind {
	case GrantHealth:
		changed = add(&p.Health, MaxHealth)
	case GrantArmour:
		changed = add(&p.Armour, MaxArmour)
	case GrantWeapon:
		if changed = held == nil; changed {
			p.Holdings = append(p.Holdings, Holding{Weapon: g.Weapon, grant: p.grants + 1})
		}
		changed = add(&p.Holding(g.Weapon).Rounds, g.Weapon.MaxRounds) || changed
	case GrantDisarm:
		changed, g.Amount = held != nil, 0
		p.drop(g.Weapon)
	}
	if changed {
		p.grants++
		w.around.Happened(Granted{p.ID, p.grants, g})
	}
	return g.Amount
}
