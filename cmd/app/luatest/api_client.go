package luatest

import (
	"fmt"
	"maps"
	"math"
	"slices"

	"dlmp/gameserver"
	"dlmp/gameserver/protocol"
	"dlmp/gameserver/script/binding"
)

var (
	integerType  = binding.Type{Name: "integer"}
	positionType = binding.Type{Name: "{x: number, y: number, z: number}"}
	colorField   = binding.Field{Name: "color", Type: binding.String, Optional: true, Doc: "As `#rrggbb`."}

	infoType = binding.Record("dlmp.test.Player", "What a scripted player's client knows.",
		binding.Field{Name: "online", Type: binding.Boolean},
		binding.Field{Name: "reason", Type: binding.String, Optional: true, Doc: "Why it was disconnected."},
		binding.Field{Name: "position", Type: positionType, Optional: true, Doc: "Nil before spawning."},
		binding.Field{Name: "sees", Type: binding.List(playerType), Doc: "The players in view."},
		binding.Field{Name: "alive", Type: binding.Boolean},
		binding.Field{Name: "health", Type: integerType},
		binding.Field{Name: "armour", Type: integerType},
		binding.Field{Name: "frozen", Type: binding.Boolean},
		binding.Field{Name: "group", Type: integerType},
		colorField,
		binding.Field{Name: "weapon", Type: binding.String, Optional: true, Doc: "The one in its hands."},
		binding.Field{Name: "weapons", Type: binding.Type{Name: "table<string, {rounds: integer, loaded: integer}>"}, Doc: "All that it owns, by name."},
		binding.Field{Name: "vehicle", Type: vehicleType, Optional: true},
		binding.Field{Name: "seat", Type: integerType, Optional: true, Doc: "1 drives."},
		binding.Field{Name: "respawn_in", Type: binding.Number, Optional: true, Doc: "The seconds until a next life that has been announced."})

	seenVehicleType = binding.Record("dlmp.test.Vehicle", "A vehicle in a scripted player's view.",
		binding.Field{Name: "id", Type: vehicleType},
		binding.Field{Name: "model", Type: binding.String},
		binding.Field{Name: "position", Type: positionType},
		binding.Field{Name: "health", Type: integerType, Doc: "0 is a wreck."},
		binding.Field{Name: "locked", Type: binding.Boolean},
		colorField)

	propKinds = []string{protocol.PropPickup: "pickup", protocol.PropMarker: "marker", protocol.PropFire: "fire"}
	propType  = binding.Record("dlmp.test.Prop", "A pickup, marker or fire in a scripted player's view.",
		binding.Field{Name: "id", Type: integerType},
		binding.Field{Name: "kind", Type: binding.OneOf(propKinds...)},
		binding.Field{Name: "look", Type: binding.String},
		binding.Field{Name: "label", Type: binding.String},
		binding.Field{Name: "position", Type: positionType},
		binding.Field{Name: "radius", Type: binding.Number},
		colorField)

	skyType = binding.Record("dlmp.test.Sky", "The sky over a scripted player, with the weather that it is turning to.",
		binding.Field{Name: "time", Type: binding.Number, Doc: "Hours since midnight."},
		binding.Field{Name: "rate", Type: binding.Number},
		binding.Field{Name: "cloud", Type: binding.Number, Doc: "From 0 to 1, as are `rain` and `fog`."},
		binding.Field{Name: "rain", Type: binding.Number},
		binding.Field{Name: "fog", Type: binding.Number})
)

func clientFunctions() []function {
	read := func(name, doc string, result binding.Field, get func(*runner, *gameserver.Actor) any) function {
		return function{
			Name: name, Doc: doc, Params: fields{playerParam}, Results: fields{result},
			Run: ofActor(func(r *runner, actor *gameserver.Actor, _ args) (any, error) { return get(r, actor), nil }),
		}
	}
	return []function{
		read("player", "Returns what a player's client knows.", binding.Field{Name: "client", Type: infoType}, (*runner).clientOf),
		read("vehicles", "Returns the vehicles in a player's view, by id.", binding.Field{Name: "vehicles", Type: binding.List(seenVehicleType)}, vehiclesOf),
		read("props", "Returns the pickups, markers and fires in a player's view, by id.", binding.Field{Name: "props", Type: binding.List(propType)}, propsOf),
		read("sky", "Returns a player's sky.", binding.Field{Name: "sky", Type: skyType}, skyOf),
	}
}

func (r *runner) clientOf(actor *gameserver.Actor) any {
	status, weapons := actor.Statuses[uint32(actor.ID)], map[string]any{}
	info := map[string]any{
		"online": actor.Ended == nil, "sees": slices.Sorted(maps.Keys(actor.Sees)),
		"alive": actor.Alive, "health": actor.Health, "armour": actor.Armour, "frozen": actor.Frozen,
		"group": status.Group, "color": color(status.Color), "weapons": weapons,
	}
	if actor.Ended != nil {
		info["reason"] = actor.Ended.Reason
	}
	if actor.Placement != nil {
		info["position"] = position(actor.Feet())
	}
	for _, weapon := range actor.Weapons {
		if rounds, owned := actor.Rounds[weapon.ID]; owned {
			weapons[weapon.Name] = map[string]any{"rounds": rounds, "loaded": actor.Loaded(weapon.ID)}
		}
		if weapon.ID == actor.Weapon {
			info["weapon"] = weapon.Name
		}
	}
	if actor.Vehicle != 0 {
		info["vehicle"], info["seat"] = actor.Vehicle, actor.Seat+1
	}
	if actor.RespawnAt != 0 {
		info["respawn_in"] = max(actor.RespawnAt-r.game.Core.Now(), 0).Seconds()
	}
	return info
}

func vehiclesOf(_ *runner, actor *gameserver.Actor) any {
	var list []any
	for _, id := range slices.Sorted(maps.Keys(actor.Vehicles)) {
		if v, model := actor.Vehicles[id], actor.ModelOf(id); model != nil {
			list = append(list, map[string]any{
				"id": id, "model": model.Name, "position": position(v.Pose.Position), "health": v.Health, "locked": v.Locked, "color": color(v.Color),
			})
		}
	}
	return list
}

func propsOf(_ *runner, actor *gameserver.Actor) any {
	var list []any
	for _, id := range slices.Sorted(maps.Keys(actor.Props)) {
		p := actor.Props[id]
		list = append(list, map[string]any{
			"id": id, "kind": propKinds[p.Kind], "look": p.Look, "label": p.Label,
			"position": position(p.Position), "radius": metres(p.Radius), "color": color(p.Color),
		})
	}
	return list
}

func skyOf(_ *runner, actor *gameserver.Actor) any {
	share := func(n uint8) float64 { return float64(n) / math.MaxUint8 }
	sky := actor.Sky
	return map[string]any{
		"time": actor.TimeOfDay().Hours(), "rate": float64(sky.Rate), "cloud": share(sky.Cloud), "rain": share(sky.Rain), "fog": share(sky.Fog),
	}
}

// metres rounds to millimetres, so that a test gets back the 0.1 that the wire carried as 0.100000001.
func metres(v float32) float64 { return math.Round(float64(v)*1000) / 1000 }

func position(p protocol.Point) map[string]any {
	return map[string]any{"x": metres(p[0]), "y": metres(p[1]), "z": metres(p[2])}
}

func color(c protocol.Color) any {
	if c == 0 {
		return nil
	}
	return fmt.Sprintf("#%06x", uint32(c)&0xffffff)
}
