package console

import (
	"fmt"
	"strings"

	"dlmp/authsite/link"
	"dlmp/gameserver/facade"
	"dlmp/gameserver/world"
)

func (c *Console) lifeCommands() []Command {
	points := []Arg{playerArg, {Name: "amount", Kind: Integer, Optional: true}}
	weapon := Arg{Name: "weapon", Kind: Word, Choices: c.weaponNames}
	freeze := func(frozen bool, outcome string) func(Call) {
		return c.againstPlayer(func(_ Call, p facade.Player) (string, error) { return p.Name + outcome, c.core.Freeze(p.ID, frozen) })
	}
	commands := []Command{
		{Name: "heal", Summary: "Add to a player's health, or fill it.", Args: points, Run: c.forPlayer(c.heal)},
		{Name: "armour", Summary: "Add to a player's armour, or fill it.", Args: points, Run: c.forPlayer(c.armour)},
		{
			Name: "give", Summary: "Give a player a weapon, with so many rounds or all that it holds.",
			Args: []Arg{playerArg, weapon, {Name: "rounds", Kind: Integer, Optional: true}}, Run: c.forPlayer(c.give),
		},
		{
			Name: "disarm", Summary: "Take one weapon from a player, or all.",
			Args: []Arg{playerArg, {Name: "weapon", Kind: Word, Optional: true, Choices: c.weaponNames}}, Run: c.againstPlayer(c.disarm),
		},
		{
			Name: "kill", Summary: "End a player's life.", Args: []Arg{playerArg},
			Run: c.againstPlayer(func(_ Call, p facade.Player) (string, error) { return "Killed " + p.Name + ".", c.core.Kill(p.ID, 0) }),
		},
		{Name: "freeze", Summary: "Hold a player still for the rest of this life.", Args: []Arg{playerArg}, Run: freeze(true, " is frozen.")},
		{Name: "unfreeze", Summary: "Let a frozen player go.", Args: []Arg{playerArg}, Run: freeze(false, " can move.")},
		{
			Name: "teleport", Summary: "Move a player to a position, out of any vehicle.", Args: append([]Arg{playerArg}, pointArgs...),
			Run: c.againstPlayer(func(call Call, p facade.Player) (string, error) { return c.teleport(p, point(call, 1)) }),
		},
		{
			Name: "teleport-to", Summary: "Move a player to another in the same scope.",
			Args: []Arg{playerArg, {Name: "other", Kind: Player}}, Run: c.againstPlayer(c.teleportTo),
		},
	}
	for i := range commands {
		commands[i].Permission = link.PlayersControl
	}
	return append(commands, Command{
		Name: "weapons", Summary: "List the weapons that resources define, or those that a player has.", Permission: link.PlayersView,
		Args: []Arg{{Name: "player", Kind: Player, Optional: true}},
		Run: func(call Call) {
			if id, given := call.Args[0].(world.PlayerID); given {
				c.listInventory(call, id)
			} else {
				c.listWeapons(call)
			}
		},
	})
}

func (c *Console) heal(call Call, p facade.Player) (string, error) {
	n, err := amount(call, 1, "AMOUNT", world.MaxHealth)
	if err == nil {
		n, err = c.core.GiveHealth(p.ID, n)
	}
	return fmt.Sprintf("%s has %d health.", p.Name, p.Health+n), err
}

func (c *Console) armour(call Call, p facade.Player) (string, error) {
	n, err := amount(call, 1, "AMOUNT", world.MaxArmour)
	if err == nil {
		n, err = c.core.GiveArmour(p.ID, n)
	}
	return fmt.Sprintf("%s has %d armour.", p.Name, p.Armour+n), err
}

func (c *Console) give(call Call, p facade.Player) (string, error) {
	weapon, err := c.core.Weapon(Value[string](call, 1))
	if err != nil {
		return "", err
	}
	rounds, err := amount(call, 2, "ROUNDS", weapon.MaxRounds)
	if err == nil {
		rounds, _, err = c.core.GiveWeapon(p.ID, weapon.Name, rounds)
	}
	if weapon.Magazine == 0 {
		return fmt.Sprintf("%s has the %s.", p.Name, weapon.Name), err
	}
	return fmt.Sprintf("%s has the %s, and %d more rounds for it.", p.Name, weapon.Name, rounds), err
}

func (c *Console) disarm(call Call, p facade.Player) (string, error) {
	only := Value[string](call, 1)
	if _, err := c.core.Weapon(only); err != nil && only != "" {
		return "", err
	}
	holdings, _ := c.core.Inventory(p.ID)
	var taken []string
	for _, held := range holdings {
		if name := held.Weapon.Name; only == "" || name == only {
			if err := c.core.TakeWeapon(p.ID, name); err != nil {
				return "", err
			}
			taken = append(taken, name)
		}
	}
	if len(taken) == 0 {
		return "There was nothing to take from " + p.Name + ".", nil
	}
	return fmt.Sprintf("Took from %s: %s.", p.Name, strings.Join(taken, ", ")), nil
}

func (c *Console) teleport(p facade.Player, to world.Vec) (string, error) {
	return fmt.Sprintf("%s is at %.1f.", p.Name, to), c.core.Teleport(p.ID, world.Pose{Position: to, Yaw: p.Pose.Yaw})
}

func (c *Console) teleportTo(call Call, p facade.Player) (string, error) {
	other, err := c.living(call, 1)
	if err != nil {
		return "", err
	}
	if other.Scope != p.Scope {
		return "", fmt.Errorf("%s is in scope %d, and %s in scope %d", p.Name, p.Scope, other.Name, other.Scope)
	}
	to := other.Pose.Position
	if v, err := c.core.Vehicle(other.Vehicle); err == nil { // on its roof, and not inside it
		to[2] = v.Pose.Position[2] + v.Model.Size[2]
	}
	return c.teleport(p, to)
}
