package luatest

import (
	"dlmp/gameserver"
	"dlmp/gameserver/games/session"
	"dlmp/gameserver/maps"
	"dlmp/gameserver/script/binding"
)

func missionFunctions() []function {
	return []function{{
		Name: "use_map", Doc: "Replaces the map in use, as an upload would. A resource that has a map must be running.",
		Params: fields{{Name: "json", Type: binding.String, Doc: "A map document."}},
		Run: func(r *runner, a args) (any, error) {
			doc, err := maps.Parse([]byte(text(a, 0)))
			if err == nil {
				err = r.game.Await(func(done func(error)) { r.game.Core.ReplaceMap("test", doc, done) })
			}
			return nil, err
		},
	}, {
		Name: "mission", Params: fields{playerParam}, Results: fields{{Name: "state", Type: binding.Object}},
		Doc: "Returns what a player's client knows of missions: `ring`, `game`, `phase`, `place`, `progress`, `goal`, `finished`, `time` and `targets`.",
		Run: ofActor(func(_ *runner, actor *gameserver.Actor, _ args) (any, error) {
			own, in, targets := actor.Missions.Own, actor.Mission(), []any{}
			for _, t := range own.Targets {
				targets = append(targets, map[string]any{
					"x": float64(t.Center[0]), "y": float64(t.Center[1]), "z": float64(t.Center[2]), "radius": float64(t.Radius),
				})
			}
			return map[string]any{
				"ring": actor.Missions.Ring, "game": in.Game, "phase": session.Phase(in.Phase).String(), "place": own.Place,
				"progress": own.Progress, "goal": own.Goal, "finished": own.Finished, "time": float64(own.Time) / 1000, "targets": targets,
			}, nil
		}),
	}, {
		Name: "play_mission", Doc: "Has a player wait for GO, and then walk or drive from target to target until it has none.",
		Params:  fields{playerParam, {Name: "speed", Type: binding.Number, Optional: true, Doc: "As for `walk` and `drive`."}},
		Results: fields{{Name: "finished", Type: binding.Boolean}},
		Run: ofActor(func(_ *runner, actor *gameserver.Actor, a args) (any, error) {
			return actor.PlayMission(binding.Get[float64](a, 1))
		}),
	}}
}
