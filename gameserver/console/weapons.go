package console

import "dlmp/gameserver/world"

func (c *Console) weaponNames() (names []string) {
	for _, weapon := range c.core.Weapons() {
		names = append(names, weapon.Name)
	}
	return names
}

type weaponRow struct {
	Name      string  `json:"name"`
	Label     string  `json:"label"`
	Resource  string  `json:"resource"`
	Damage    float64 `json:"damage"`
	Pellets   int     `json:"pellets"`
	Range     float64 `json:"range"`
	Interval  float64 `json:"interval_seconds"`
	Magazine  int     `json:"magazine"`
	MaxRounds int     `json:"max_rounds"`
}

func (c *Console) listWeapons(call Call) {
	rows, data := [][]any{{"NAME", "DAMAGE", "PELLETS", "RANGE", "INTERVAL", "MAGAZINE", "RESOURCE"}}, []weaponRow{}
	for _, w := range c.core.Weapons() {
		data = append(data, weaponRow{w.Name, w.Label, w.Owner, w.Damage, w.Pellets, w.Range, w.Interval.Seconds(), w.Magazine, w.MaxRounds})
		rows = append(rows, []any{w.Name, w.Damage, w.Pellets, w.Range, w.Interval, w.Magazine, w.Owner})
	}
	call.list(rows, data, "No running resource defines a weapon.")
}

type holdingRow struct {
	Name     string `json:"name"`
	Rounds   int    `json:"rounds"`
	Loaded   int    `json:"loaded"`
	Equipped bool   `json:"equipped"`
}

func (c *Console) listInventory(call Call, id world.PlayerID) {
	p, _ := c.core.Player(id) // parsing found it online
	holdings, _ := c.core.Inventory(id)
	rows, data := [][]any{{"NAME", "ROUNDS", "LOADED", "IN HAND"}}, []holdingRow{}
	for _, held := range holdings {
		row, inHand := holdingRow{held.Weapon.Name, held.Rounds, held.Loaded(), held.Weapon.Name == p.Weapon}, "no"
		if row.Equipped {
			inHand = "yes"
		}
		rows, data = append(rows, []any{row.Name, row.Rounds, row.Loaded, inHand}), append(data, row)
	}
	call.list(rows, data, p.Name+" has no weapons.")
}
