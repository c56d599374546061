package console

import (
	"fmt"

	"dlmp/authsite/link"
	"dlmp/gameserver/facade"
	"dlmp/gameserver/world"
)

func (c Caller) checkOutranks(p facade.Player) error {
	if !(link.Standing{Owner: c.Owner, Permissions: c.Permissions}).Outranks(p.Standing) {
		return fmt.Errorf("you do not outrank %s: that takes all of their permissions, and more", p.Name)
	}
	return nil
}

// living returns the player that an argument names, who must be alive.
func (c *Console) living(call Call, i int) (facade.Player, error) {
	p, err := c.core.Player(Value[world.PlayerID](call, i))
	switch {
	case err != nil || p.Alive:
		return p, err
	case p.Spawned:
		return p, fmt.Errorf("%s is dead", p.Name)
	}
	return p, fmt.Errorf("%s has not spawned", p.Name)
}

// forPlayer adapts a command that helps the living player who is its first argument.
func (c *Console) forPlayer(run func(Call, facade.Player) (string, error)) func(Call) {
	return answering(func(call Call) (string, error) {
		p, err := c.living(call, 0)
		if err != nil {
			return "", err
		}
		return run(call, p)
	})
}

// againstPlayer is forPlayer for one that the player may not welcome. It must be the caller's own, or be outranked.
func (c *Console) againstPlayer(run func(Call, facade.Player) (string, error)) func(Call) {
	return c.forPlayer(func(call Call, p facade.Player) (string, error) {
		if err := call.Caller.checkOutranks(p); err != nil && p.Account != call.Caller.Account {
			return "", err
		}
		return run(call, p)
	})
}
