package script

import (
	"fmt"
	"slices"

	"dlmp/gameserver/facade"
	"dlmp/gameserver/protocol"
	"dlmp/gameserver/script/binding"
	"dlmp/gameserver/world"
)

var (
	vehicleType  = entityType("dlmp.Vehicle", "a vehicle")
	vehicleParam = need("vehicle", vehicleType, "")
	seatType     = binding.Whole[int64](1, protocol.MaxSeats)
	seatParam    = need("seat", seatType, "1 drives.")

	offsetType = binding.Record("dlmp.Offset", "Metres along a vehicle's own axes, from the middle of its footprint.",
		need("x", binding.Between(-50, 50), "To the right."), need("y", binding.Between(-50, 50), "Forwards."), need("z", binding.Between(-50, 50), "Up."))

	modelType = binding.Record("dlmp.VehicleModel", "A kind of vehicle.",
		labelOption,
		option("look", binding.String, "How clients draw it; its name by default. The browser knows `car`, `sports`, `truck` and `buggy`."),
		need("size", offsetType, "Its width, length and height."),
		need("seats", binding.List(offsetType), "Where each occupant's feet are; from 1 to 16. The first drives."),
		option("health", binding.Whole[int64](1, 1_000_000), "1,000 by default."),
		need("max_speed", binding.Between(1, 500), "Metres a second. The server allows a quarter more."),
		need("acceleration", binding.Between(0.1, 200), "Metres a second squared."),
		option("grip", binding.Between(0.1, 200), "The sideways acceleration that its tyres hold; 12 by default."))

	placingType = binding.Record("dlmp.VehicleOptions", "How a vehicle starts, and when it returns to that.",
		scopeOption, colorOption,
		option("locked", binding.Boolean, "Players cannot get in by themselves."),
		option("respawn", delayType, "Seconds from its destruction to its return. Without it, the wreck is removed after 10."),
		option("abandon", delayType, "Seconds of standing empty, moved or damaged, after which it returns. Without it, it stays."))

	vehicleInfoType = binding.Record("dlmp.VehicleInfo", "A vehicle as it is now.",
		need("model", binding.String, ""), need("label", binding.String, ""), poseParam, need("scope", scopeType, ""),
		need("health", integerType, ""), need("max_health", integerType, ""), need("speed", binding.Number, "Metres a second."),
		need("locked", binding.Boolean, ""), need("wrecked", binding.Boolean, ""), need("seats", integerType, "How many it has."))
)

func offsetOf(value any) world.Vec {
	given := recordOf(offsetType, value)
	return world.Vec{or(given, "x", 0.0), or(given, "y", 0.0), or(given, "z", 0.0)}
}

func modelOf(owner, name string, value any) world.Model {
	given := recordOf(modelType, value)
	model := world.Model{
		Definition: given.definition(owner, name), Size: offsetOf(given["size"]), Health: given.count("health", 1000),
		MaxSpeed: or(given, "max_speed", 0.0), Acceleration: or(given, "acceleration", 0.0), Grip: or(given, "grip", 12.0),
	}
	for _, seat := range or[[]any](given, "seats", nil) {
		model.Seats = append(model.Seats, offsetOf(seat))
	}
	return model
}

// seatOf returns the seat that an argument names, counted from 0, with its vehicle.
func (r *instance) seatOf(id world.EntityID, a args, i int) (facade.Vehicle, int, error) {
	v, err := r.host.core.Vehicle(id)
	if err == nil && count(a, i) > len(v.Occupants) {
		err = fmt.Errorf("vehicle %d has no seat %d", id, count(a, i))
	}
	if a[i] == nil {
		return v, world.AnySeat, err
	}
	return v, count(a, i) - 1, err
}

// onVehicle describes a function that changes a vehicle and returns nothing.
func onVehicle(name, doc string, run func(*facade.Core, world.EntityID, args) error, params ...binding.Field) function {
	return function{Name: name, Doc: doc, Params: append(fields{vehicleParam}, params...), Cost: sendCost, Run: func(r *instance, a args) (any, error) {
		return nil, run(r.host.core, entity(a, 0), a)
	}}
}

func vehiclesModule() module {
	return module{
		Name: "vehicles", Doc: "Vehicle models, vehicles and seats. Any resource may act on any vehicle. See [The world](world.md#vehicles).",
		Functions: slices.Concat(fleetFunctions(), seatFunctions(), vehicleChanges()),
	}
}

func fleetFunctions() []function {
	return []function{{
		Name: "define", Doc: "Adds a model. When this resource stops, every vehicle of it is removed.", Params: fields{nameParam, need("model", modelType, "")}, Cost: 4 * sendCost,
		Run: func(r *instance, a args) (any, error) {
			return nil, r.host.core.DefineModel(modelOf(r.name, text(a, 0), a[1]))
		},
	}, {
		Name: "models", Doc: "Returns the models' names, in the order of definition.", Results: returns("models", binding.List(binding.String)),
		Run: func(r *instance, _ args) (any, error) {
			var names []string
			for _, model := range r.host.core.Models() {
				names = append(names, model.Name)
			}
			return names, nil
		},
	}, {
		Name: "create", Doc: "Adds a vehicle, which is removed when this resource stops.", Cost: sendCost,
		Params: fields{need("model", binding.String, ""), poseParam, option("options", placingType, "")}, Results: fields{vehicleParam},
		Run: func(r *instance, a args) (any, error) {
			given := recordOf(placingType, a[2])
			return r.host.core.CreateVehicle(r.name, text(a, 0), world.Placing{
				Pose: poseOf(a[1]), Scope: given.scope(), Color: given.color(), Locked: or(given, "locked", false),
				Respawn: given.delay("respawn"), Abandon: given.delay("abandon"),
			})
		},
	}, {
		Name: "all", Doc: "Returns every vehicle, in the order of their ids.", Results: returns("vehicles", binding.List(vehicleType)),
		Run: func(r *instance, _ args) (any, error) { return r.host.core.Vehicles(), nil },
	}, {
		Name: "exists", Doc: "Says whether a vehicle is still there, whole or wrecked.", Params: fields{vehicleParam}, Results: returns("exists", binding.Boolean),
		Run: func(r *instance, a args) (any, error) {
			_, err := r.host.core.Vehicle(entity(a, 0))
			return err == nil, nil
		},
	}, {
		Name: "info", Doc: "Describes a vehicle.", Params: fields{vehicleParam}, Results: returns("info", vehicleInfoType),
		Run: func(r *instance, a args) (any, error) {
			v, err := r.host.core.Vehicle(entity(a, 0))
			if err != nil {
				return nil, err
			}
			return map[string]any{
				"model": v.Model.Name, "label": v.Model.Label, "pose": luaPose(v.Pose), "scope": v.Scope, "health": v.Health, "max_health": v.Model.Health,
				"speed": v.Speed, "locked": v.Locked, "wrecked": v.Health == 0, "seats": len(v.Occupants),
			}, nil
		},
	}}
}

func seatFunctions() []function {
	return []function{{
		Name: "occupant", Doc: "Returns who sits in a seat, or nil.", Params: fields{vehicleParam, seatParam}, Results: maybe("player", playerType),
		Run: func(r *instance, a args) (any, error) {
			v, seat, err := r.seatOf(entity(a, 0), a, 1)
			if err != nil {
				return nil, err
			}
			return unlessZero(v.Occupants[seat]), nil
		},
	}, {
		Name: "seat", Doc: "Puts a player in a vehicle from any distance, locked or not. It cannot be refused. " +
			"Returns false when the player is not alive or in another scope, or the seat is taken, or the vehicle is a wreck.", Cost: sendCost,
		Params: fields{playerParam, vehicleParam, option("seat", seatType, "The first that is free by default; 1 drives.")}, Results: returns("seated", binding.Boolean),
		Run: func(r *instance, a args) (any, error) {
			v, seat, err := r.seatOf(entity(a, 1), a, 2)
			if err != nil {
				return nil, err
			}
			return r.host.core.Seat(player(a), v.ID, seat)
		},
	}, {
		Name: "unseat", Doc: "Puts a player who is in a vehicle down beside it.", Params: fields{playerParam}, Cost: sendCost,
		Run: func(r *instance, a args) (any, error) { return nil, r.host.core.Unseat(player(a)) },
	}}
}

func vehicleChanges() []function {
	return []function{
		onVehicle("remove", "Puts the occupants out, and takes the vehicle away.",
			func(c *facade.Core, v world.EntityID, _ args) error { return c.RemoveVehicle(v) }),
		onVehicle("respawn", "Puts the occupants out, and makes the vehicle as it was created.",
			func(c *facade.Core, v world.EntityID, _ args) error { return c.RespawnVehicle(v) }),
		onVehicle("repair", "Makes the vehicle whole where it is, even a wreck.",
			func(c *facade.Core, v world.EntityID, _ args) error { return c.RepairVehicle(v) }),
		onVehicle("damage", "Damages the vehicle. It cannot be refused.",
			func(c *facade.Core, v world.EntityID, a args) error {
				return c.HurtVehicle(v, count(a, 1), playerAt(a, 2))
			}, amountParam, attackerParam),
		onVehicle("teleport", "Moves the vehicle with its occupants.",
			func(c *facade.Core, v world.EntityID, a args) error { return c.TeleportVehicle(v, poseOf(a[1])) }, poseParam),
		onVehicle("set_scope", "Moves the vehicle with its occupants to a world scope.",
			func(c *facade.Core, v world.EntityID, a args) error {
				return c.SetVehicleScope(v, binding.Get[world.Scope](a, 1))
			}, need("scope", scopeType, "")),
		onVehicle("lock", "Keeps players from getting in by themselves, or lets them. They can always get out.",
			func(c *facade.Core, v world.EntityID, a args) error { return c.LockVehicle(v, binding.Get[bool](a, 1)) }, need("locked", binding.Boolean, "")),
		onVehicle("set_color", "Paints the vehicle.",
			func(c *facade.Core, v world.EntityID, a args) error {
				return c.SetVehicleColor(v, binding.Get[protocol.Color](a, 1))
			}, colorOption),
	}
}
