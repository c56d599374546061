package facade

import (
	"fmt"
	"time"

	"dlmp/gameserver/protocol"
	"dlmp/gameserver/world"
)

// withBody calls f with an admitted player's body.
func (c *Core) withBody(id world.PlayerID, f func(*world.Player)) error {
	s, err := c.player(id)
	if err == nil {
		f(s.body)
	}
	return err
}

// Spawn starts a new life at a pose or, given nil, at one of the map's spawn points.
func (c *Core) Spawn(id world.PlayerID, at *world.Pose) error {
	s, err := c.player(id)
	if err != nil {
		return err
	}
	where, err := c.spawnPoint(s.body, at)
	if err == nil {
		c.world.Spawn(s.body, where())
	}
	return err
}

// Respawn is [Core.Spawn] after a delay, for a dead player. For any other it does nothing: a handler before may have revived it.
func (c *Core) Respawn(id world.PlayerID, delay time.Duration, at *world.Pose) error {
	s, err := c.player(id)
	if err != nil {
		return err
	}
	where, err := c.spawnPoint(s.body, at)
	if err == nil {
		c.world.ScheduleRespawn(s.body, delay, where)
	}
	return err
}

// Despawn takes a player out of the world until the next [Core.Spawn].
func (c *Core) Despawn(id world.PlayerID) error { return c.withBody(id, c.world.Despawn) }

// Teleport moves a spawned player, unless it is dead. Poses that its client sent before it knew are ignored.
func (c *Core) Teleport(id world.PlayerID, to world.Pose) error {
	s, err := c.player(id)
	if err != nil {
		return err
	}
	if !s.body.Spawned() {
		return fmt.Errorf("player %d has not spawned", id)
	}
	if err = checkPose(to); err == nil {
		c.world.Teleport(s.body, to)
	}
	return err
}

// Freeze holds a living player where it is for the rest of its life, or lets it go.
func (c *Core) Freeze(id world.PlayerID, frozen bool) error {
	return c.withBody(id, func(p *world.Player) { c.world.Freeze(p, frozen) })
}

// SetScope moves a player to a world scope.
func (c *Core) SetScope(id world.PlayerID, scope world.Scope) error {
	return c.withBody(id, func(p *world.Player) { c.world.SetScope(p, scope) })
}

// SetGroup puts a player in a damage group.
func (c *Core) SetGroup(id world.PlayerID, group world.Group) error {
	return c.withBody(id, func(p *world.Player) { c.world.SetGroup(p, group) })
}

// SetColor sets the colour in which a player is drawn.
func (c *Core) SetColor(id world.PlayerID, color protocol.Color) error {
	return c.withBody(id, func(p *world.Player) { p.SetColor(color) })
}

// SetLimits replaces the limits of a player's movement on foot. Each must be above 0.
func (c *Core) SetLimits(id world.PlayerID, limits world.Limits) error {
	return c.withBody(id, func(p *world.Player) { p.SetLimits(limits) })
}

func (c *Core) grant(id world.PlayerID, g world.Grant) (added int, err error) {
	err = c.withBody(id, func(p *world.Player) { added = c.world.Grant(p, g) })
	return added, err
}

// GiveHealth adds to a living player's health, and returns how much fitted.
func (c *Core) GiveHealth(id world.PlayerID, amount int) (int, error) {
	return c.grant(id, world.Grant{Kind: world.GrantHealth, Amount: amount})
}

// GiveArmour adds to a living player's armour, and returns how much fitted.
func (c *Core) GiveArmour(id world.PlayerID, amount int) (int, error) {
	return c.grant(id, world.Grant{Kind: world.GrantArmour, Amount: amount})
}

// Hurt damages a player, armour first. Nobody is asked, and groups do not count. An attacker who has left is nobody.
func (c *Core) Hurt(id world.PlayerID, amount int, attacker world.PlayerID) error {
	return c.withBody(id, func(p *world.Player) {
		c.world.Hurt(p, world.Damage{Amount: amount, Harm: protocol.HarmScript, Attacker: attacker})
	})
}

// Kill ends a player's life. With no killer, whoever hurt it last is credited as for any death.
func (c *Core) Kill(id, killer world.PlayerID) error {
	return c.withBody(id, func(p *world.Player) { c.world.Kill(p, protocol.HarmScript, killer) })
}

func checkPose(p world.Pose) error {
	for _, v := range p.Position {
		if !(v >= -protocol.MaxCoordinate && v <= protocol.MaxCoordinate) {
			return fmt.Errorf("the coordinate %v is outside ±%d", v, protocol.MaxCoordinate)
		}
	}
	return nil
}
