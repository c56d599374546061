package script

import "dlmp/gameserver/script/binding"

func rankedModule() module {
	return module{Name: "ranked", Doc: "The site's ranked queue, inside the game. It is the site's own page: a resource can show it, and can neither read nor work it.", Functions: []function{{
		Name: "enabled", Doc: "Whether the site has ranked play. It is false on a match server, and until the site has first been reached, so ask when a player joins.",
		Results: returns("enabled", binding.Boolean),
		Run:     func(r *instance, _ args) (any, error) { return r.host.core.HasRanked(), nil },
	}, {
		Name: "open", Doc: "Shows a player the queue. Returns false if the site has no ranked play, or the player's client cannot show it.",
		Params: fields{playerParam}, Results: returns("shown", binding.Boolean), Cost: sendCost,
		Run: func(r *instance, a args) (any, error) { return r.host.core.OpenRanked(player(a)) },
	}}}
}
