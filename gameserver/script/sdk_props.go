package script

import (
	"dlmp/gameserver/protocol"
	"dlmp/gameserver/script/binding"
	"dlmp/gameserver/world"
)

var (
	pickupParam = need("pickup", entityType("dlmp.Pickup", "a pickup"), "")
	zoneParam   = need("zone", entityType("dlmp.Zone", "a zone"), "")
	markerParam = need("marker", entityType("dlmp.Marker", "a marker"), "")

	extentType = binding.Between(0.1, protocol.MaxCoordinate)

	pickupType = binding.Record("dlmp.PickupOptions", "Something to take by touching it.",
		positionParam,
		need("look", binding.String, "How clients draw it. The browser knows `health`, `armour`, `ammo` and the looks of weapons."),
		labelOption, colorOption, scopeOption,
		option("radius", binding.Between(0.1, 50), "1 by default."),
		option("respawn", delayType, "Seconds from being taken to its return. Without it, it is removed once it is taken."))

	zoneType = binding.Record("dlmp.ZoneOptions", "An upright cylinder that stands on its position.",
		positionParam, need("radius", extentType, ""), option("height", extentType, "3 by default."), scopeOption)

	markerType = binding.Record("dlmp.MarkerOptions", "Something that only shows. It stands on its position.",
		positionParam,
		option("look", binding.String, "How clients draw it. The browser knows `cylinder`, the default, `ring` and `arrow`."),
		option("radius", extentType, "1 by default."), option("height", extentType, "1 by default."),
		labelOption, colorOption, scopeOption,
		option("player", playerType, "Only this player sees it, from any distance in its scope. It is removed when the player leaves."))

	restyleType = binding.Record("dlmp.MarkerChanges", "What is left out stays as it is.",
		option("position", poseType, ""), labelOption, option("color", colorType, ""))
)

// propFunctions are create, exists and remove for one kind of prop. base has the kind and the defaults.
func propFunctions(id binding.Field, options binding.Type, base world.Prop) []function {
	return []function{{
		Name: "create", Doc: "Adds a " + id.Name + ", which is removed when this resource stops.",
		Params: fields{need("options", options, "")}, Results: fields{id}, Cost: 200,
		Run: func(r *instance, a args) (any, error) {
			given := recordOf(options, a[0])
			return r.host.core.CreateProp(r.name, world.Prop{
				Kind: base.Kind, Position: poseOf(given["position"]).Position, Scope: given.scope(),
				Radius: or(given, "radius", base.Radius), Height: or(given, "height", base.Height),
				Look: or(given, "look", base.Look), Label: or(given, "label", ""), Color: given.color(),
				Only: or[world.PlayerID](given, "player", 0), Respawn: given.delay("respawn"),
			})
		},
	}, {
		Name: "exists", Doc: "Says whether a " + id.Name + " has not been removed.", Params: fields{id}, Results: returns("exists", binding.Boolean),
		Run: func(r *instance, a args) (any, error) {
			_, err := r.host.core.Prop(base.Kind, entity(a, 0))
			return err == nil, nil
		},
	}, {
		Name: "remove", Doc: "Takes a " + id.Name + " away.", Params: fields{id}, Cost: 200,
		Run: func(r *instance, a args) (any, error) { return nil, r.host.core.RemoveProp(base.Kind, entity(a, 0)) },
	}}
}

func pickupsModule() module {
	return module{
		Name: "pickups", Doc: "The server finds who touches a pickup. The resource that created it decides in `pickup_proposed`, and gives the effect in `pickup_taken`.",
		Functions: propFunctions(pickupParam, pickupType, world.Prop{Kind: world.Pickup, Radius: 1, Height: 1}),
	}
}

func zonesModule() module {
	return module{
		Name: "zones", Doc: "Invisible places. The resource that created one hears `zone_entered` and `zone_left` for living players, on foot or not.",
		Functions: append(propFunctions(zoneParam, zoneType, world.Prop{Kind: world.Zone, Height: 3}), function{
			Name: "players", Doc: "Returns who is in a zone, in the order of their ids.", Params: fields{zoneParam}, Results: returns("players", binding.List(playerType)), Cost: 500,
			Run: func(r *instance, a args) (any, error) { return r.host.core.InZone(entity(a, 0)) },
		}),
	}
}

func markersModule() module {
	return module{
		Name: "markers", Doc: "Shapes and labels in the world. To hear of a player who walks into one, put a zone there too.",
		Functions: append(propFunctions(markerParam, markerType, world.Prop{Kind: world.Marker, Radius: 1, Height: 1, Look: "cylinder"}), function{
			Name: "update", Doc: "Changes a marker.", Params: fields{markerParam, need("changes", restyleType, "")}, Cost: 200,
			Run: func(r *instance, a args) (any, error) {
				marker, err := r.host.core.Prop(world.Marker, entity(a, 0))
				if err != nil {
					return nil, err
				}
				given := recordOf(restyleType, a[1])
				if at := optionalPose(given["position"]); at != nil {
					marker.Position = at.Position
				}
				return nil, r.host.core.RestyleMarker(marker.ID, marker.Position, or(given, "label", marker.Label), or(given, "color", marker.Color))
			},
		}),
	}
}
