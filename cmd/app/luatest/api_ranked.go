package luatest

import (
	"dlmp/gameserver"
	"dlmp/gameserver/script/binding"
)

func rankedFunctions() []function {
	return []function{{
		Name: "enable_ranked", Doc: "Gives the site ranked play, which it lacks at the start of each case. Call it before players join.",
		Run: func(r *runner, _ args) (any, error) {
			r.game.Ranked = true
			return nil, nil
		},
	}, {
		Name: "queues_shown", Doc: "Returns how many times a player has been shown the ranked queue.",
		Params: fields{playerParam}, Results: fields{{Name: "times", Type: binding.Whole[int64](0, 1<<53)}},
		Run: ofActor(func(_ *runner, actor *gameserver.Actor, _ args) (any, error) { return int64(actor.QueuesShown()), nil }),
	}}
}
