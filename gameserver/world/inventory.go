package world

import "slices"

// Holding is a weapon that a player has.
type Holding struct {
	Weapon *Weapon
	Rounds int    // the loaded ones included
	spent  int    // since the last reload
	grant  uint32 // the number of the one that gave it
}

// Loaded returns the rounds in the magazine.
func (h *Holding) Loaded() int { return min(h.Weapon.Magazine-h.spent, h.Rounds) }

// Holding returns the player's holding of a weapon, or nil. It is valid until the next grant.
func (p *Player) Holding(weapon *Weapon) *Holding {
	for i := range p.Holdings {
		if p.Holdings[i].Weapon == weapon {
			return &p.Holdings[i]
		}
	}
	return nil
}

func (p *Player) drop(weapon *Weapon) {
	p.Holdings = slices.DeleteFunc(p.Holdings, func(h Holding) bool { return h.Weapon == weapon })
	if p.Equipped == weapon {
		p.Equipped = nil
	}
}

// Arm puts a weapon that a player has in its hands, or empties them for nil. It reports whether it could.
func (w *World) Arm(p *Player, weapon *Weapon) bool {
	if !p.Alive() || (weapon != nil && p.Holding(weapon) == nil) {
		return false
	}
	if p.Equipped != weapon {
		p.Equipped = weapon
		w.around.Happened(Armed{p.ID})
	}
	return true
}

// Equip takes a client's choice of weapon. One that it does not have is ignored, since it may just have been taken away.
func (w *World) Equip(p *Player, life LifeID, id WeaponID) {
	if weapon := w.weapon(id); p.in(life) && weapon != p.Equipped && (id == 0 || p.Holding(weapon) != nil) {
		p.Equipped = weapon
		w.around.Happened(InventoryChanged{p.ID})
	}
}

// Reload takes a client's word that it has reloaded. The time that this takes is charged to its next shot.
func (w *World) Reload(p *Player, life LifeID, id WeaponID) {
	if held := p.Holding(w.weapon(id)); p.in(life) && held != nil && held.spent > 0 {
		p.reload(held)
		w.around.Happened(InventoryChanged{p.ID})
	}
}

func (p *Player) reload(held *Holding) {
	held.spent = 0
	p.trigger.pause(held.Weapon.Reload)
}

// Count is a client's own count of a weapon's rounds.
type Count struct {
	Weapon WeaponID
	Rounds uint32
}

// Reconcile lowers the server's counts to a client's, and never raises them. It ignores a report that has crossed a grant.
func (w *World) Reconcile(p *Player, life LifeID, grants uint32, counts []Count) {
	if !p.in(life) || grants < p.grants {
		return
	}
	for _, count := range counts {
		switch held := p.Holding(w.weapon(count.Weapon)); {
		case held == nil:
			name := w.weaponName(count.Weapon)
			w.suspect(p, OffenceInflatedInventory, Evidence{"weapon": name, "claimed": count.Rounds},
				"Reported a weapon that it was never given: %s.", name)
		case int64(count.Rounds) > int64(held.Rounds):
			w.suspect(p, OffenceInflatedInventory, Evidence{"weapon": held.Weapon.Name, "claimed": count.Rounds, "rounds": held.Rounds},
				"Reported %d rounds for its %s, and has %d.", count.Rounds, held.Weapon.Name, held.Rounds)
		case int(count.Rounds) < held.Rounds:
			held.Rounds = int(count.Rounds)
			w.around.Happened(InventoryChanged{p.ID})
		}
	}
}

func (w *World) weaponName(id WeaponID) string {
	if weapon := w.weapon(id); weapon != nil {
		return weapon.Name
	}
	return "unknown"
}
