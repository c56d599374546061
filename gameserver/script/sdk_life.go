package script

import (
	"math"

	"dlmp/gameserver/facade"
	"dlmp/gameserver/protocol"
	"dlmp/gameserver/script/binding"
	"dlmp/gameserver/world"
)

var (
	groupType  = binding.Whole[world.Group](0, math.MaxUint32)
	speedType  = binding.Between(0.1, 10_000)
	limitsType = binding.Record("dlmp.Limits", "The most that the server lets a player move on foot. It changes nothing in how a client moves.",
		option("speed", speedType, "Metres a second on the level; 10 by default."),
		option("climb", speedType, "Metres a second up; 12 by default."),
		option("fall", speedType, "Metres a second down; 60 by default."),
		option("safe_fall", binding.Between(0, protocol.MaxCoordinate), "The metres that it may fall unhurt; 6 by default."))
)

// bodyFacts are the functions of dlmp.players that read a player's place and life.
func bodyFacts() []function {
	return []function{
		fact("is_spawned", "Says whether the player is in the world, alive or dead.", returns("spawned", binding.Boolean), func(p facade.Player) any { return p.Spawned }),
		fact("is_alive", "Says whether the player is in the world and not dead.", returns("alive", binding.Boolean), func(p facade.Player) any { return p.Alive }),
		fact("is_frozen", "Says whether the player is frozen.", returns("frozen", binding.Boolean), func(p facade.Player) any { return p.Frozen }),
		fact("scope", "Returns the player's world scope.", returns("scope", scopeType), func(p facade.Player) any { return p.Scope }),
		fact("pose", "Returns where the player is, or nil before spawning.", maybe("pose", poseType), func(p facade.Player) any { return orNil(luaPose(p.Pose), p.Spawned) }),
		fact("health", "Returns the health, from 0 to 100.", returns("health", integerType), func(p facade.Player) any { return p.Health }),
		fact("armour", "Returns the armour, from 0 to 100.", returns("armour", integerType), func(p facade.Player) any { return p.Armour }),
		fact("group", "Returns the player's damage group.", returns("group", groupType), func(p facade.Player) any { return p.Group }),
		fact("color", "Returns the colour that was set for the player, or nil.", maybe("color", colorType), func(p facade.Player) any { return luaColor(p.Color) }),
		fact("vehicle", "Returns the vehicle that the player sits in and the seat, or nil.", fields{option("vehicle", vehicleType, ""), option("seat", seatType, "")},
			func(p facade.Player) any { return orNil(binding.Values{p.Vehicle, p.Seat + 1}, p.Vehicle != 0) }),
	}
}

// lifeFunctions are those that start, change and end a life.
func lifeFunctions() []function {
	added := returns("added", integerType)
	return []function{{
		Name: "spawn", Doc: "Starts a new life at once, at a pose or else at a free spawn point of the map. It has 100 health, no armour and no weapon.", Cost: sendCost,
		Params: fields{playerParam, option("pose", poseType, "")},
		Run:    func(r *instance, a args) (any, error) { return nil, r.host.core.Spawn(player(a), optionalPose(a[1])) },
	}, {
		Name: "respawn", Doc: "Has a dead player spawn after a delay, which its client counts down. The last call for a death counts. For a player who is not dead it does nothing.",
		Params: fields{playerParam, need("seconds", delayType, ""), option("pose", poseType, "By default, a spawn point that is free when the time comes.")}, Cost: sendCost,
		Run: func(r *instance, a args) (any, error) {
			return nil, r.host.core.Respawn(player(a), duration(binding.Get[float64](a, 1)), optionalPose(a[2]))
		},
	}, {
		Name: "despawn", Doc: "Takes the player out of the world until the next spawn.", Params: fields{playerParam}, Cost: sendCost,
		Run: func(r *instance, a args) (any, error) { return nil, r.host.core.Despawn(player(a)) },
	}, {
		Name: "free_point", Doc: "Returns one of the poses at random that no other living player of the same scope stands on, or else the one with the most room.",
		Params: fields{playerParam, need("poses", binding.List(poseType), "")}, Results: fields{poseParam}, Cost: 2000,
		Run: func(r *instance, a args) (any, error) {
			var points []world.Pose
			for _, value := range binding.Get[[]any](a, 1) {
				points = append(points, poseOf(value))
			}
			point, err := r.host.core.FreePoint(player(a), points)
			return luaPose(point), err
		},
	}, {
		Name: "give_health", Doc: "Adds health, and returns how much fitted: 0 for a player who is not alive.", Params: fields{playerParam, amountParam}, Results: added, Cost: sendCost,
		Run: func(r *instance, a args) (any, error) { return r.host.core.GiveHealth(player(a), count(a, 1)) },
	}, {
		Name: "give_armour", Doc: "Adds armour, and returns how much fitted: 0 for a player who is not alive.", Params: fields{playerParam, amountParam}, Results: added, Cost: sendCost,
		Run: func(r *instance, a args) (any, error) { return r.host.core.GiveArmour(player(a), count(a, 1)) },
	}, {
		Name: "damage", Doc: "Hurts the player, armour first. It cannot be refused, and groups do not count.", Params: fields{playerParam, amountParam, attackerParam}, Cost: sendCost,
		Run: func(r *instance, a args) (any, error) {
			return nil, r.host.core.Hurt(player(a), count(a, 1), playerAt(a, 2))
		},
	}, {
		Name: "kill", Doc: "Ends the player's life. It cannot be refused.", Cost: sendCost,
		Params: fields{playerParam, option("killer", playerType, "By default, whoever hurt the player in the last 10 seconds.")},
		Run:    func(r *instance, a args) (any, error) { return nil, r.host.core.Kill(player(a), playerAt(a, 1)) },
	}}
}

// placeFunctions are those that say where a player is, how it may move and whose side it is on.
func placeFunctions() []function {
	return []function{{
		Name: "teleport", Doc: "Moves a spawned player, out of its vehicle if it is in one. The dead stay where they are.", Params: fields{playerParam, poseParam}, Cost: sendCost,
		Run: func(r *instance, a args) (any, error) { return nil, r.host.core.Teleport(player(a), poseOf(a[1])) },
	}, {
		Name: "freeze", Doc: "Holds the player, and a vehicle that it drives, in place until it is let go or its life ends. It cannot shoot or get in or out, and can be hurt.",
		Params: fields{playerParam, need("frozen", binding.Boolean, "")}, Cost: sendCost,
		Run: func(r *instance, a args) (any, error) {
			return nil, r.host.core.Freeze(player(a), binding.Get[bool](a, 1))
		},
	}, {
		Name: "set_scope", Doc: "Moves the player to a world scope, out of its vehicle if it is in one. Only what is in the same scope sees or touches it; all start in 0.",
		Params: fields{playerParam, need("scope", scopeType, "")},
		Run: func(r *instance, a args) (any, error) {
			return nil, r.host.core.SetScope(player(a), binding.Get[world.Scope](a, 1))
		},
	}, {
		Name: "set_group", Doc: "Puts the player in a damage group, for this life and later ones. Those in the same group do not hurt each other or each other's vehicles; 0 is no group.",
		Params: fields{playerParam, need("group", groupType, "")},
		Run: func(r *instance, a args) (any, error) {
			return nil, r.host.core.SetGroup(player(a), binding.Get[world.Group](a, 1))
		},
	}, {
		Name: "set_color", Doc: "Sets the colour in which the player is drawn, for this life and later ones.", Params: fields{playerParam, colorOption},
		Run: func(r *instance, a args) (any, error) {
			return nil, r.host.core.SetColor(player(a), binding.Get[protocol.Color](a, 1))
		},
	}, {
		Name: "set_limits", Doc: "Replaces the player's movement limits, for this life and later ones. What is left out has its default.",
		Params: fields{playerParam, option("limits", limitsType, "")},
		Run: func(r *instance, a args) (any, error) {
			given, usual := recordOf(limitsType, a[1]), world.DefaultLimits()
			return nil, r.host.core.SetLimits(player(a), world.Limits{
				Speed: or(given, "speed", usual.Speed), Climb: or(given, "climb", usual.Climb), Fall: or(given, "fall", usual.Fall),
				SafeFall: or(given, "safe_fall", usual.SafeFall),
			})
		},
	}}
}
