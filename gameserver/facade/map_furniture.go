package facade

import (
	"fmt"
	"math"
	"slices"
	"time"

	"dlmp/gameserver/maps"
	"dlmp/gameserver/protocol"
	"dlmp/gameserver/world"
)

const (
	// A map's vehicle returns to its place this long after it was wrecked, or left elsewhere.
	mapVehicleRespawn, mapVehicleAbandon = 20 * time.Second, 90 * time.Second
	// maxFurnitureWarnings keeps a map full of unknown models from filling the log.
	maxFurnitureWarnings = 20
)

// furniture is the map's vehicles and pickups in the world.
type furniture struct {
	stale    bool
	vehicles map[string]placedVehicle // by their ids in the map
	pickups  map[scopedID]placedPickup
	entries  map[world.EntityID]string // the reverse of both
	warnings []string
}

// scopedID is one copy of an entry of the map.
type scopedID struct {
	scope world.Scope
	id    string
}

type placedVehicle struct {
	entity  world.EntityID
	model   *world.Model
	placing world.Placing
}

type placedPickup struct {
	entity world.EntityID
	maps.Pickup
}

// MapEntry returns the [maps.Vehicle] or [maps.Pickup] from which something in the world was made, or nil.
func (c *Core) MapEntry(entity world.EntityID) any {
	if id, ok := c.furniture.entries[entity]; ok && c.level.edition != nil {
		return c.level.edition.Find(id)
	}
	return nil
}

// furnish brings the world in line with the map. What the map has not changed stays as it is: driven, damaged, taken or removed.
func (c *Core) furnish() {
	if !c.furniture.stale {
		return
	}
	old, doc := c.furniture, &maps.Document{}
	if c.level.edition != nil && !c.level.ownerAway {
		doc = c.level.edition.Document
	}
	c.furniture = furniture{vehicles: map[string]placedVehicle{}, pickups: map[scopedID]placedPickup{}, entries: map[world.EntityID]string{}}
	c.keepFurniture(old, doc)
	var gone []world.EntityID
	for entity := range old.entries {
		if _, kept := c.furniture.entries[entity]; !kept {
			gone = append(gone, entity)
		}
	}
	slices.Sort(gone)
	for _, entity := range gone { // it is one of the two, unless a resource has removed it already
		_, _ = c.RemoveVehicle(entity), c.RemoveProp(world.Pickup, entity)
	}
	c.addFurniture(doc)
}

func (c *Core) keepFurniture(old furniture, doc *maps.Document) {
	f := &c.furniture
	for _, v := range doc.Vehicles {
		if was, ok := old.vehicles[v.ID]; ok && was.model == c.modelNamed(v.Model) && was.placing == placingOf(v) {
			f.vehicles[v.ID], f.entries[was.entity] = was, v.ID
		}
	}
	for _, scope := range c.pickupScopes() {
		for _, p := range doc.Pickups {
			if key := (scopedID{scope, p.ID}); old.pickups[key].Pickup == p {
				f.pickups[key], f.entries[old.pickups[key].entity] = old.pickups[key], p.ID
			}
		}
	}
}

// pickupScopes returns where the map's pickups stand: in the town, and in each session whose plan has them.
func (c *Core) pickupScopes() []world.Scope {
	scopes := []world.Scope{0}
	for _, r := range c.missions.rounds {
		if r.Plan().Pickups {
			scopes = append(scopes, r.scope)
		}
	}
	return scopes
}

func (c *Core) addFurniture(doc *maps.Document) {
	f, owner := &c.furniture, c.level.source.owner
	warn := func(list string, i int, id string, err error) {
		if len(f.warnings) < maxFurnitureWarnings {
			f.warnings = append(f.warnings, fmt.Sprintf("%s[%d]: %q is not in the world: %v", list, i, id, err))
		} else if len(f.warnings) == maxFurnitureWarnings {
			f.warnings = append(f.warnings, "more vehicles or pickups are not in the world")
		}
	}
	for i, v := range doc.Vehicles {
		if _, kept := f.vehicles[v.ID]; kept {
			continue
		}
		if entity, err := c.CreateVehicle(owner, v.Model, placingOf(v)); err != nil {
			warn("vehicles", i, v.ID, err)
		} else {
			f.vehicles[v.ID], f.entries[entity] = placedVehicle{entity, c.modelNamed(v.Model), placingOf(v)}, v.ID
		}
	}
	for _, scope := range c.pickupScopes() {
		for i, p := range doc.Pickups {
			key := scopedID{scope, p.ID}
			if _, kept := f.pickups[key]; kept {
				continue
			}
			if entity, err := c.CreateProp(owner, propOf(p, scope)); err != nil {
				warn("pickups", i, p.ID, err)
			} else {
				f.pickups[key], f.entries[entity] = placedPickup{entity, p}, p.ID
			}
		}
	}
}

func propOf(p maps.Pickup, scope world.Scope) world.Prop {
	respawn := max(time.Duration(p.Respawn*float64(time.Second)), time.Millisecond) // to the world, 0 is never
	return world.Prop{Kind: world.Pickup, Position: p.Position, Scope: scope, Radius: 1, Height: 1, Look: p.Kind, Respawn: respawn}
}

func (c *Core) modelNamed(name string) *world.Model {
	for _, model := range c.world.Models() {
		if model.Name == name {
			return model
		}
	}
	return nil
}

func placingOf(v maps.Vehicle) world.Placing {
	placing := world.Placing{Pose: world.Pose{Position: v.Position, Yaw: v.Yaw * math.Pi / 180}, Respawn: mapVehicleRespawn, Abandon: mapVehicleAbandon}
	if rgb := v.Color; rgb != nil {
		placing.Color = 0xff<<24 | protocol.Color(rgb[0])<<16 | protocol.Color(rgb[1])<<8 | protocol.Color(rgb[2])
	}
	return placing
}

// releaseFurniture follows a resource's end, which takes its vehicle models with it and, if it owns the map, all that stood on that.
func (c *Core) releaseFurniture(resource string) {
	if resource == c.level.source.owner {
		c.level.ownerAway, c.furniture = true, furniture{}
	}
	c.furniture.stale = true
}
