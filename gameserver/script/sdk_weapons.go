package script

import (
	"math"

	"dlmp/gameserver/facade"
	"dlmp/gameserver/protocol"
	"dlmp/gameserver/script/binding"
	"dlmp/gameserver/world"
)

var (
	factorType      = binding.Between(0, 1000)
	damageValueType = binding.Between(0, 1_000_000)
	blastRadiusType = binding.Between(0.1, 100)

	projectileType = binding.Record("dlmp.Projectile", "What a weapon launches. It bursts on what it strikes, or at the weapon's range, within 20 seconds.",
		need("speed", binding.Between(1, 2000), "Metres a second."),
		option("gravity", binding.Between(0, 100), "Metres a second squared; 0 by default."),
		need("radius", blastRadiusType, "Of its blast."),
		option("burn", binding.Between(0, 60), "The seconds of fire that it leaves; 0 by default."))

	weaponType = binding.Record("dlmp.WeaponDefinition", "A row of the weapon table.",
		labelOption,
		option("look", binding.String, "How clients draw it; its name by default. The browser knows `club`, `pistol`, `rifle`, `shotgun`, `sniper` and `launcher`."),
		need("damage", damageValueType, "Of one pellet, or near the centre of a projectile's blast."),
		option("head_factor", factorType, "Multiplies the damage of a pellet that hits the head; 1 by default."),
		option("vehicle_factor", factorType, "Multiplies damage to vehicles; 1 by default."),
		option("falloff", binding.Between(0, 1), "The share of a pellet's damage that is lost at full range; 0 by default."),
		need("range", binding.Between(0.5, 5000), "Metres."),
		need("interval", binding.Between(0.05, 60), "Seconds from one shot to the next."),
		option("automatic", binding.Boolean, "It fires for as long as the key is held."),
		option("magazine", binding.Whole[int64](0, 10_000), "Rounds between reloads. With 0, the default, it needs no ammunition."),
		option("reload", binding.Between(0, 60), "Seconds; 1.5 by default."),
		option("max_rounds", amountType, "The most that a player can carry; five magazines by default."),
		option("pellets", binding.Whole[int64](1, protocol.MaxPellets), "For each shot; 1 by default."),
		option("spread", binding.Between(0, 45), "The degrees by which a client lets a pellet stray; 0 by default."),
		option("projectile", projectileType, "Without one, a shot hits at once."))

	weaponInfoType = binding.Record("dlmp.WeaponInfo", "What other resources may want to know of a weapon.",
		need("name", binding.String, ""), need("label", binding.String, ""), need("look", binding.String, ""),
		need("magazine", integerType, ""), need("max_rounds", integerType, ""))

	holdingType = binding.Record("dlmp.Holding", "A weapon that a player has.",
		need("name", binding.String, ""), need("rounds", integerType, "The loaded ones included."), need("loaded", integerType, ""))

	weaponParam = need("weapon", binding.String, "")
)

func weaponOf(owner, name string, value any) world.Weapon {
	given := recordOf(weaponType, value)
	magazine := given.count("magazine", 0)
	weapon := world.Weapon{
		Definition: given.definition(owner, name),
		Damage:     or(given, "damage", 0.0), HeadFactor: or(given, "head_factor", 1.0), VehicleFactor: or(given, "vehicle_factor", 1.0),
		Falloff: or(given, "falloff", 0.0), Range: or(given, "range", 0.0), Spread: or(given, "spread", 0.0) * math.Pi / 180,
		Interval: given.seconds("interval", 0), Reload: given.seconds("reload", 1.5), Automatic: or(given, "automatic", false),
		Magazine: magazine, MaxRounds: given.count("max_rounds", int64(5*magazine)), Pellets: given.count("pellets", 1),
	}
	if p := recordOf(projectileType, given["projectile"]); len(p) > 0 {
		weapon.Projectile = &world.Ballistics{
			Speed: or(p, "speed", 0.0), Gravity: or(p, "gravity", 0.0), Radius: or(p, "radius", 0.0), Burn: p.seconds("burn", 0),
		}
	}
	return weapon
}

func weaponsModule() module {
	return module{Name: "weapons", Doc: "The weapon table, and what players hold. A weapon's name is known to all resources. See [The world](world.md#weapons).", Functions: []function{{
		Name: "define", Doc: "Adds a weapon. When this resource stops, every player loses it.", Params: fields{nameParam, need("definition", weaponType, "")}, Cost: 4 * sendCost,
		Run: func(r *instance, a args) (any, error) {
			return nil, r.host.core.DefineWeapon(weaponOf(r.name, text(a, 0), a[1]))
		},
	}, {
		Name: "all", Doc: "Returns the names, in the order of definition.", Results: returns("weapons", binding.List(binding.String)),
		Run: func(r *instance, _ args) (any, error) {
			var names []string
			for _, weapon := range r.host.core.Weapons() {
				names = append(names, weapon.Name)
			}
			return names, nil
		},
	}, {
		Name: "info", Doc: "Describes a weapon, or returns nil when there is none of that name.", Params: fields{weaponParam}, Results: maybe("info", weaponInfoType),
		Run: func(r *instance, a args) (info any, _ error) {
			if w, err := r.host.core.Weapon(text(a, 0)); err == nil {
				info = map[string]any{"name": w.Name, "label": w.Label, "look": w.Look, "magazine": w.Magazine, "max_rounds": w.MaxRounds}
			}
			return info, nil
		},
	}, {
		Name: "give", Doc: "Gives a living player the weapon if it lacks it, and as many of the rounds as fit. A new weapon goes into empty hands.", Cost: sendCost,
		Params:  fields{playerParam, weaponParam, option("rounds", amountType, "0 by default.")},
		Results: fields{need("added", integerType, ""), need("is_new", binding.Boolean, "")},
		Run: func(r *instance, a args) (any, error) {
			added, isNew, err := r.host.core.GiveWeapon(player(a), text(a, 1), count(a, 2))
			return binding.Values{added, isNew}, err
		},
	}, {
		Name: "take", Doc: "Takes the weapon and its rounds away, if the player has it.", Params: fields{playerParam, weaponParam}, Cost: sendCost,
		Run: func(r *instance, a args) (any, error) { return nil, r.host.core.TakeWeapon(player(a), text(a, 1)) },
	}, {
		Name: "equip", Doc: "Puts a weapon in the player's hands, or empties them. Returns false when the player lacks it or is not alive.", Cost: sendCost,
		Params: fields{playerParam, option("weapon", binding.String, "")}, Results: returns("equipped", binding.Boolean),
		Run: func(r *instance, a args) (any, error) { return r.host.core.Equip(player(a), text(a, 1)) },
	},
		fact("equipped", "Returns the weapon in the player's hands, or nil.", maybe("weapon", binding.String), func(p facade.Player) any { return unlessZero(p.Weapon) }),
		{
			Name: "inventory", Doc: "Returns the player's weapons, in the order in which it got them. The dead keep theirs until they spawn.",
			Params: fields{playerParam}, Results: returns("holdings", binding.List(holdingType)),
			Run: func(r *instance, a args) (any, error) {
				holdings, err := r.host.core.Inventory(player(a))
				var list []any
				for _, h := range holdings {
					list = append(list, map[string]any{"name": h.Weapon.Name, "rounds": h.Rounds, "loaded": h.Loaded()})
				}
				return list, err
			},
		}, {
			Name: "rounds", Doc: "Returns the player's rounds for a weapon, or nil when it lacks that weapon.", Params: fields{playerParam, weaponParam}, Results: maybe("rounds", integerType),
			Run: func(r *instance, a args) (any, error) {
				holdings, err := r.host.core.Inventory(player(a))
				for _, h := range holdings {
					if h.Weapon.Name == text(a, 1) {
						return h.Rounds, nil
					}
				}
				return nil, err
			},
		}}}
}
