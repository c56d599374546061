package facade

import (
	"fmt"
	"slices"

	"dlmp/gameserver/protocol"
	"dlmp/gameserver/world"
)

// DefineModel adds a kind of vehicle, until its owner stops.
func (c *Core) DefineModel(model world.Model) error {
	if err := complete(&model.Definition); err != nil {
		return err
	}
	c.news.models, c.furniture.stale = true, true
	return c.world.DefineModel(model)
}

// Models returns the vehicle models, in the order of definition.
func (c *Core) Models() []*world.Model { return slices.Clone(c.world.Models()) }

// Vehicle is a copy of what the server knows of a vehicle.
type Vehicle struct {
	ID    world.EntityID
	Owner string
	Model *world.Model
	world.Placing
	Health    int              // 0 is a wreck
	Speed     float64          // metres a second
	Occupants []world.PlayerID // by seat; 0 is free
}

func (c *Core) withVehicle(id world.EntityID, f func(*world.Vehicle)) error {
	v := c.world.Vehicle(id)
	if v == nil {
		return fmt.Errorf("there is no vehicle %d; it may have been removed", id)
	}
	f(v)
	return nil
}

// Vehicle describes a vehicle.
func (c *Core) Vehicle(id world.EntityID) (info Vehicle, err error) {
	err = c.withVehicle(id, func(v *world.Vehicle) {
		info = Vehicle{
			ID: id, Owner: v.Owner, Model: v.Model, Placing: v.Placing, Health: v.Health, Speed: c.world.Speed(v),
			Occupants: make([]world.PlayerID, len(v.Occupants)),
		}
		for seat, p := range v.Occupants {
			if p != nil {
				info.Occupants[seat] = p.ID
			}
		}
	})
	return info, err
}

// Vehicles returns every vehicle's id, in order.
func (c *Core) Vehicles() (ids []world.EntityID) {
	for v := range c.world.Vehicles() {
		ids = append(ids, v.ID)
	}
	return ids
}

// CreateVehicle adds a vehicle, which goes when its owner or its model's stops. The owner may be "".
func (c *Core) CreateVehicle(owner, model string, placing world.Placing) (world.EntityID, error) {
	if err := checkPose(placing.Pose); err != nil {
		return 0, err
	}
	var names []string
	for _, m := range c.world.Models() {
		if m.Name == model {
			v, err := c.world.AddVehicle(owner, m, placing)
			if err != nil {
				return 0, err
			}
			return v.ID, nil
		}
		names = append(names, m.Name)
	}
	return 0, unknown("vehicle model", model, names)
}

// RemoveVehicle puts the occupants out and takes a vehicle away.
func (c *Core) RemoveVehicle(id world.EntityID) error {
	return c.withVehicle(id, c.world.RemoveVehicle)
}

// RespawnVehicle puts the occupants out, and makes a vehicle as it was when it was created.
func (c *Core) RespawnVehicle(id world.EntityID) error {
	return c.withVehicle(id, c.world.RespawnVehicle)
}

// RepairVehicle makes a vehicle whole where it is.
func (c *Core) RepairVehicle(id world.EntityID) error {
	return c.withVehicle(id, (*world.Vehicle).Repair)
}

// HurtVehicle damages a vehicle. Nobody is asked.
func (c *Core) HurtVehicle(id world.EntityID, amount int, attacker world.PlayerID) error {
	return c.withVehicle(id, func(v *world.Vehicle) {
		c.world.HurtVehicle(v, world.Damage{Amount: amount, Harm: protocol.HarmScript, Attacker: attacker})
	})
}

// TeleportVehicle moves a vehicle with its occupants.
func (c *Core) TeleportVehicle(id world.EntityID, to world.Pose) error {
	if err := checkPose(to); err != nil {
		return err
	}
	return c.withVehicle(id, func(v *world.Vehicle) { c.world.TeleportVehicle(v, to) })
}

// SetVehicleScope moves a vehicle with its occupants to a world scope.
func (c *Core) SetVehicleScope(id world.EntityID, scope world.Scope) error {
	return c.withVehicle(id, func(v *world.Vehicle) { c.world.SetVehicleScope(v, scope) })
}

// LockVehicle keeps players from getting in by themselves, or lets them.
func (c *Core) LockVehicle(id world.EntityID, locked bool) error {
	return c.withVehicle(id, func(v *world.Vehicle) { v.Lock(locked) })
}

// SetVehicleColor paints a vehicle.
func (c *Core) SetVehicleColor(id world.EntityID, color protocol.Color) error {
	return c.withVehicle(id, func(v *world.Vehicle) { v.SetColor(color) })
}

// Seat puts a player in a seat, counted from 0, or in [world.AnySeat]. Nobody is asked, and neither locks nor distance count.
// It reports false when the player is not alive or in another scope, or the seat is taken, or the vehicle a wreck.
func (c *Core) Seat(player world.PlayerID, id world.EntityID, seat int) (seated bool, err error) {
	s, err := c.player(player)
	if err == nil {
		err = c.withVehicle(id, func(v *world.Vehicle) { seated = c.world.Seat(s.body, v, seat) })
	}
	return seated, err
}

// Unseat puts a player who is in a vehicle down beside it.
func (c *Core) Unseat(id world.PlayerID) error { return c.withBody(id, c.world.Unseat) }
