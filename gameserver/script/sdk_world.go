package script

import (
	"time"

	"dlmp/gameserver/facade"
	"dlmp/gameserver/script/binding"
	"dlmp/gameserver/world"
)

var (
	fireParam = need("fire", entityType("dlmp.Fire", "a fire"), "")

	blastType = binding.Record("dlmp.ExplosionOptions", "An explosion.",
		option("radius", blastRadiusType, "6 by default."),
		option("damage", damageValueType, "Near its centre; 120 by default. Vehicles take five times as much."),
		attackerParam, scopeOption)

	fireType = binding.Record("dlmp.FireOptions", "A fire.",
		option("radius", blastRadiusType, "2 by default."), option("seconds", delayType, "8 by default."), attackerParam, scopeOption)

	weatherType = binding.Named("dlmp.Weather", "A kind of weather. More may be added.", binding.OneOf(facade.WeatherNames()...))
)

func worldModule() module {
	return module{Name: "world", Doc: "Explosions, fire and the level. Their damage can be refused like any other.", Functions: []function{{
		Name: "explode", Doc: "Sets off an explosion at the end of the step.", Params: fields{positionParam, option("options", blastType, "")}, Cost: 4 * sendCost,
		Run: func(r *instance, a args) (any, error) {
			given := recordOf(blastType, a[1])
			return nil, r.host.core.Explode(world.Blast{
				Position: poseOf(a[0]).Position, Scope: given.scope(), Radius: or(given, "radius", 6.0), Damage: or(given, "damage", 120.0),
				Attacker: or[world.PlayerID](given, "attacker", 0),
			})
		},
	}, {
		Name: "ignite", Doc: "Starts a fire, which goes out when its time is up or this resource stops.",
		Params: fields{positionParam, option("options", fireType, "")}, Results: fields{fireParam}, Cost: 4 * sendCost,
		Run: func(r *instance, a args) (any, error) {
			given := recordOf(fireType, a[1])
			fire := world.Prop{Position: poseOf(a[0]).Position, Scope: given.scope(), Radius: or(given, "radius", 2.0)}
			return r.host.core.Ignite(r.name, fire, given.seconds("seconds", 8), or[world.PlayerID](given, "attacker", 0))
		},
	}, {
		Name: "extinguish", Doc: "Puts a fire out, and says whether it was still burning.", Params: fields{fireParam}, Results: returns("was_burning", binding.Boolean),
		Run: func(r *instance, a args) (any, error) {
			return r.host.core.RemoveProp(world.Fire, entity(a, 0)) == nil, nil
		},
	}, {
		Name: "clear_sight", Doc: "Says whether no solid, visible object of the map stands between two points.",
		Params: fields{need("from", poseType, ""), need("to", poseType, "")}, Results: returns("clear", binding.Boolean), Cost: 200,
		Run: func(r *instance, a args) (any, error) {
			return r.host.core.ClearSight(poseOf(a[0]).Position, poseOf(a[1]).Position), nil
		},
	}, {
		Name: "set_floor", Doc: "Sets the height below which players die and vehicles are destroyed, until this resource stops.",
		Params: fields{option("z", binding.Number, "By default 30 m below the map's lowest solid object, or -1,000 when it has none.")},
		Run: func(r *instance, a args) (any, error) {
			var z *float64
			if a[0] != nil {
				z = new(binding.Get[float64](a, 0))
			}
			r.host.core.SetFloor(r.name, z)
			return nil, nil
		},
	}}}
}

func skyModule() module {
	hours, rate := need("hours", binding.Between(0, 24), "Since midnight: 18.5 is half past six."), need("rate", binding.Between(0, facade.MaxClockRate), "")
	return module{Name: "sky", Doc: "The time of day and the weather, which all scopes share. A server starts at 15:00, still and clear.", Functions: []function{{
		Name: "time", Doc: "Returns the time of day.", Results: fields{hours},
		Run: func(r *instance, _ args) (any, error) { return r.host.core.Sky().Clock.Hours(), nil },
	}, {
		Name: "set_time", Doc: "Sets the time of day.", Params: fields{hours},
		Run: func(r *instance, a args) (any, error) {
			return nil, r.host.core.SetClock(time.Duration(binding.Get[float64](a, 0)*float64(time.Hour)), r.host.core.Sky().Rate)
		},
	}, {
		Name: "rate", Doc: "Returns how many times faster than real time the clock runs.", Results: fields{rate},
		Run: func(r *instance, _ args) (any, error) { return r.host.core.Sky().Rate, nil },
	}, {
		Name: "set_rate", Doc: "Runs the clock so many times faster than real time: 60 makes a day of 24 minutes, and 0 stops it.", Params: fields{rate},
		Run: func(r *instance, a args) (any, error) {
			return nil, r.host.core.SetClock(r.host.core.Sky().Clock, binding.Get[float64](a, 0))
		},
	}, {
		Name: "weather", Doc: "Returns the weather, or the one that it is turning to.", Results: returns("weather", weatherType),
		Run: func(r *instance, _ args) (any, error) { return r.host.core.Sky().Weather, nil },
	}, {
		Name: "set_weather", Doc: "Changes the weather.", Params: fields{need("weather", weatherType, ""), option("seconds", delayType, "How long it takes to turn; 0 by default.")},
		Run: func(r *instance, a args) (any, error) {
			return nil, r.host.core.SetWeather(text(a, 0), duration(binding.Get[float64](a, 1)))
		},
	}}}
}
