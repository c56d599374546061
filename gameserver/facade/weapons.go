package facade

import (
	"fmt"
	"regexp"
	"slices"

	"dlmp/gameserver/protocol"
	"dlmp/gameserver/spelling"
	"dlmp/gameserver/world"
)

// maxLabel is how many bytes of a label clients get. A longer one is cut.
const maxLabel = 96

var plainName = regexp.MustCompile(`^[a-z][a-z0-9_]{0,47}$`)

func checkName(what, name string) error {
	if !plainName.MatchString(name) {
		return fmt.Errorf("the %s %q must be at most 48 lower-case letters, digits and underscores, and start with a letter", what, name)
	}
	return nil
}

// complete checks a definition, and gives it its name as its label and look if it has none.
func complete(d *world.Definition) error {
	if d.Label = protocol.Line(d.Label, maxLabel); d.Label == "" {
		d.Label = d.Name
	}
	if d.Look == "" {
		d.Look = d.Name
	}
	if err := checkName("name", d.Name); err != nil {
		return err
	}
	return checkName("look", d.Look)
}

func unknown(what, name string, known []string) error {
	return fmt.Errorf("there is no %s %q%s", what, name, spelling.Suggest(name, known))
}

// DefineWeapon adds to the weapon table, until the weapon's owner stops.
func (c *Core) DefineWeapon(weapon world.Weapon) error {
	if err := complete(&weapon.Definition); err != nil {
		return err
	}
	c.news.weapons = true
	return c.world.DefineWeapon(weapon)
}

// Weapons returns the weapon table, in the order of definition.
func (c *Core) Weapons() []*world.Weapon { return slices.Clone(c.world.Weapons()) }

// Weapon returns a weapon by its name.
func (c *Core) Weapon(name string) (*world.Weapon, error) {
	var names []string
	for _, weapon := range c.world.Weapons() {
		if weapon.Name == name {
			return weapon, nil
		}
		names = append(names, weapon.Name)
	}
	return nil, unknown("weapon", name, names)
}

func (c *Core) withWeapon(id world.PlayerID, name string, f func(*world.Player, *world.Weapon)) error {
	weapon, err := c.Weapon(name)
	if err != nil {
		return err
	}
	return c.withBody(id, func(p *world.Player) { f(p, weapon) })
}

// GiveWeapon gives a living player a weapon if it lacks it, and as many of the rounds as fit. A new weapon goes into empty hands.
func (c *Core) GiveWeapon(id world.PlayerID, name string, rounds int) (added int, isNew bool, err error) {
	err = c.withWeapon(id, name, func(p *world.Player, weapon *world.Weapon) {
		isNew = p.Alive() && p.Holding(weapon) == nil
		added = c.world.Grant(p, world.Grant{Kind: world.GrantWeapon, Weapon: weapon, Amount: rounds})
		if isNew && p.Equipped == nil {
			c.world.Arm(p, weapon)
		}
	})
	return added, isNew, err
}

// TakeWeapon takes a weapon and its rounds from a player who has it.
func (c *Core) TakeWeapon(id world.PlayerID, name string) error {
	return c.withWeapon(id, name, func(p *world.Player, weapon *world.Weapon) {
		c.world.Grant(p, world.Grant{Kind: world.GrantDisarm, Weapon: weapon})
	})
}

// Equip puts a weapon in a player's hands, or empties them for "". It reports whether the player is alive and has it.
func (c *Core) Equip(id world.PlayerID, name string) (equipped bool, err error) {
	if name == "" {
		err = c.withBody(id, func(p *world.Player) { equipped = c.world.Arm(p, nil) })
	} else {
		err = c.withWeapon(id, name, func(p *world.Player, weapon *world.Weapon) { equipped = c.world.Arm(p, weapon) })
	}
	return equipped, err
}

// Inventory returns a player's weapons, in the order in which it got them.
func (c *Core) Inventory(id world.PlayerID) (holdings []world.Holding, err error) {
	err = c.withBody(id, func(p *world.Player) { holdings = slices.Clone(p.Holdings) })
	return holdings, err
}
