package facade

import (
	"fmt"
	"time"

	"dlmp/gameserver/protocol"
	"dlmp/gameserver/world"
)

// CreateProp adds a pickup, zone or marker, which goes when its owner stops.
func (c *Core) CreateProp(owner string, prop world.Prop) (world.EntityID, error) {
	if err := checkPose(world.Pose{Position: prop.Position}); err != nil {
		return 0, err
	}
	if err := checkName("look", prop.Look); err != nil && prop.Kind != world.Zone {
		return 0, err
	}
	if _, err := c.player(prop.Only); err != nil && prop.Only != 0 {
		return 0, err
	}
	prop.Label = protocol.Line(prop.Label, maxLabel)
	return idOf(c.world.AddProp(owner, prop))
}

func idOf(prop *world.Prop, err error) (world.EntityID, error) {
	if err != nil {
		return 0, err
	}
	return prop.ID, nil
}

func (c *Core) withProp(kind world.PropKind, id world.EntityID, f func(*world.Prop)) error {
	prop := c.world.Prop(id)
	if prop == nil || prop.Kind != kind {
		return fmt.Errorf("there is no %v %d; it may have been removed", kind, id)
	}
	f(prop)
	return nil
}

// Prop returns a copy of a prop.
func (c *Core) Prop(kind world.PropKind, id world.EntityID) (found world.Prop, err error) {
	err = c.withProp(kind, id, func(prop *world.Prop) { found = *prop })
	return found, err
}

// RemoveProp takes a prop away.
func (c *Core) RemoveProp(kind world.PropKind, id world.EntityID) error {
	return c.withProp(kind, id, c.world.RemoveProp)
}

// RestyleMarker moves a marker and changes its label and colour.
func (c *Core) RestyleMarker(id world.EntityID, position world.Vec, label string, color protocol.Color) error {
	if err := checkPose(world.Pose{Position: position}); err != nil {
		return err
	}
	return c.withProp(world.Marker, id, func(marker *world.Prop) { marker.Restyle(position, protocol.Line(label, maxLabel), color) })
}

// InZone returns who is in a zone, in the order of their ids.
func (c *Core) InZone(id world.EntityID) (players []world.PlayerID, err error) {
	err = c.withProp(world.Zone, id, func(zone *world.Prop) {
		for _, p := range c.world.InZone(zone) {
			players = append(players, p.ID)
		}
	})
	return players, err
}

// Explode has a blast go off at the end of the step.
func (c *Core) Explode(b world.Blast) error {
	if err := checkPose(world.Pose{Position: b.Position}); err != nil {
		return err
	}
	return c.world.Explode(b)
}

// Ignite starts a fire with a prop's position, scope and radius.
func (c *Core) Ignite(owner string, fire world.Prop, lasts time.Duration, attacker world.PlayerID) (world.EntityID, error) {
	if err := checkPose(world.Pose{Position: fire.Position}); err != nil {
		return 0, err
	}
	return idOf(c.world.Ignite(owner, fire, lasts, world.Damage{Attacker: attacker}))
}
