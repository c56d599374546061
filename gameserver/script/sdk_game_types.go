package script

import (
	"errors"
	"fmt"
	"math"
	"slices"

	lua "github.com/yuin/gopher-lua"

	"dlmp/gameserver/games"
	"dlmp/gameserver/protocol"
	"dlmp/gameserver/script/binding"
)

// maxSlots is as many as the editor has keys for.
const maxSlots = 9

var (
	slotType = binding.Record("dlmp.GameSlot", "A key of a payload that holds a cylinder, which an author places in the editor.",
		need("key", binding.String, ""), labelOption, option("many", binding.Boolean, "It holds a list of them."),
		option("radius", binding.Between(0.1, 1000), "Of one that the editor places; 4 by default."))

	gameOptionType = binding.Record("dlmp.GameOption", "A key of a payload that may be left out.",
		need("key", binding.String, ""), labelOption, need("default", binding.Raw, "A number, a string or a boolean, which gives its type too."),
		option("min", binding.Number, ""), option("max", binding.Number, ""), option("whole", binding.Boolean, "The number may have no fraction."))

	scoreType = binding.Record("dlmp.Score", "How a player is doing. Finishers rank by time, and the rest by progress.",
		need("player", playerType, ""), option("progress", amountType, "A rise is shown as a checkpoint."), option("goal", amountType, ""),
		option("finished", binding.Boolean, "It cannot be taken back."), option("targets", binding.List(cylinderType), "Where to go, the next first. Four are shown."))

	gameMoveType = binding.Record("dlmp.GameMove", "Where a player has gone since the last step. A teleport is no part of it.",
		need("player", playerType, ""), need("from", poseType, ""), need("to", poseType, ""))

	gameSpecType = binding.Record("dlmp.GameType", "A type of game.",
		labelOption, option("description", binding.String, ""),
		option("slots", binding.List(slotType), "At most nine, in the order of the editor's keys."), option("options", binding.List(gameOptionType), ""),
		option("vehicle", binding.String, "The model that each player drives."), option("armed", binding.Boolean, "Players bring their weapons."),
		option("pickups", binding.Boolean, "Each session has its own copy of the map's pickups."),
		option("timed", binding.Boolean, "Its times are worth a record."), option("time_limit", binding.Between(1, 6*3600), "Seconds; 300 by default."),
		need("rules", binding.Callback(
			"fun(payload: table<string, any>, players: dlmp.Player[]): (fun(moves: dlmp.GameMove[], seconds: number): dlmp.Score[]?, boolean?)", gameMoveType, scoreType),
			"Called at GO. It returns a function that is called each step, and that returns the scores that have changed, and true when the game is over. Neither may wait."))
)

func gameTypeFunctions() []function {
	return []function{{
		Name: "define", Doc: "Adds a type of game, until this resource stops.", Params: fields{nameParam, need("spec", gameSpecType, "")}, Cost: 500,
		Run: func(r *instance, a args) (any, error) {
			spec := recordOf(gameSpecType, a[1])
			form, err := formOf(text(a, 0), spec)
			if err == nil {
				err = r.keep(or[*lua.LFunction](spec, "rules", nil))
			}
			if err != nil {
				return nil, err
			}
			return nil, r.host.core.DefineGameType(r.name, games.Type{Form: form, Timed: or(spec, "timed", false), New: func(setup games.Setup) (games.Rules, games.Plan) {
				return newLuaRules(r, form, spec, setup)
			}})
		},
	}, {
		Name: "crosses", Doc: "Says whether a player's body reaches into a cylinder at any point of a straight move.",
		Params: fields{need("cylinder", cylinderType, ""), need("from", poseType, ""), need("to", poseType, "")}, Results: returns("crosses", binding.Boolean),
		Run: func(_ *instance, a args) (any, error) {
			_, meets := cylinderOf(a[0]).ForFeet().Entry(poseOf(a[1]).Position, poseOf(a[2]).Position)
			return meets, nil
		},
	}}
}

func cylinderOf(value any) games.Cylinder {
	c := recordOf(cylinderType, value)
	return games.Cylinder{Center: [3]float64{or(c, "x", 0.0), or(c, "y", 0.0), or(c, "z", 0.0)}, Radius: or(c, "radius", 0.0), HalfZ: or(c, "half_z", 0.0)}
}

func formOf(name string, spec record) (games.Form, error) {
	form := games.Form{Type: name, Label: or(spec, "label", ""), Description: or(spec, "description", "")}
	var keys []string
	names := func(r record) (key, label string) {
		key = or(r, "key", "")
		keys = append(keys, key)
		return key, protocol.Line(or(r, "label", key), protocol.MaxName)
	}
	for _, item := range or[[]any](spec, "slots", nil) {
		given := recordOf(slotType, item)
		key, label := names(given)
		form.Slots = append(form.Slots, games.Slot{Key: key, Label: label, Many: or(given, "many", false), Radius: or(given, "radius", 4.0)})
	}
	for _, item := range or[[]any](spec, "options", nil) {
		given := recordOf(gameOptionType, item)
		o := games.Option{Min: or(given, "min", -math.MaxFloat64), Max: or(given, "max", math.MaxFloat64), Whole: or(given, "whole", false)}
		o.Key, o.Label = names(given)
		switch v := given["default"].(type) {
		case lua.LNumber:
			o.Default = float64(v)
		case lua.LString:
			o.Default = string(v)
		case lua.LBool:
			o.Default = bool(v)
		default:
			return form, fmt.Errorf("the default of %q must be a number, a string or a boolean", o.Key)
		}
		if _, err := (games.Form{Options: []games.Option{o}}).Read(map[string]any{o.Key: o.Default}); err != nil {
			return form, fmt.Errorf("a default does not fit its option: %w", err)
		}
		form.Options = append(form.Options, o)
	}
	if len(form.Slots) > maxSlots {
		return form, fmt.Errorf("a type may have at most %d slots", maxSlots)
	}
	if slices.Sort(keys); slices.Contains(keys, "") || len(slices.Compact(keys)) < len(form.Slots)+len(form.Options) {
		return form, errors.New("each slot and option needs a key of its own")
	}
	return form, nil
}
