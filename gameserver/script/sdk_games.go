package script

import (
	"cmp"
	"strings"

	"dlmp/gameserver/facade"
	"dlmp/gameserver/games"
	"dlmp/gameserver/games/session"
	"dlmp/gameserver/script/binding"
	"dlmp/gameserver/world"
)

var (
	cylinderType = binding.Record("dlmp.Cylinder", "An upright cylinder, by its middle.",
		need("x", coordinateType, ""), need("y", coordinateType, ""), need("z", coordinateType, ""),
		need("radius", binding.Between(0, games.MaxCoordinate), ""), need("half_z", binding.Between(0, games.MaxCoordinate), "Half its height."))

	gameType = binding.Record("dlmp.Game", "A mission of the map.",
		need("id", binding.String, ""), need("type", binding.String, ""), need("name", binding.String, "Its own, or else its type's label."),
		need("label", binding.String, "Of its type."), need("marker", cylinderType, "Its ring."), need("timed", binding.Boolean, "Its times are worth a record."),
		need("course", binding.String, "A digest of its type and payload, which changes when they do."))

	entrantType = binding.Record("dlmp.Entrant", "A player's part in a session.",
		need("player", playerType, "It may be stale unless `present`."), need("name", binding.String, ""), need("account", binding.String, ""),
		need("bot", binding.Boolean, ""), need("present", binding.Boolean, ""), need("place", integerType, "From 1; 0 in the lobby."),
		need("progress", integerType, ""), need("goal", integerType, ""),
		need("status", binding.OneOf("playing", "finished", "unfinished", "left"), ""), option("time", binding.Number, "Seconds from GO to its finish."))

	sessionType = binding.Record("dlmp.Session", "One round of a game, as it was when this table was made.",
		need("id", integerType, "Never reused while the server runs."), need("game", gameType, "As it was when the lobby opened."),
		need("phase", binding.OneOf("lobby", "intro", "countdown", "running", "finished", "idle"), ""), option("starter", playerType, "In the lobby."),
		need("ends", binding.Number, "When the phase is over at the latest, by `dlmp.time.now`."), option("go", binding.Number, "When the timer starts."),
		need("scope", scopeType, "Where it is played."),
		option("reason", binding.String, "Why it was called off."), need("players", binding.List(entrantType), "By place; in the lobby, in the order of joining."))

	gameParam    = need("game", binding.String, "A game's id.")
	sessionParam = need("session", sessionType, "")
	sinceGoParam = need("seconds", binding.Number, "")

	ringEnteredEvent = coreEvent{name: "game_ring_entered", params: fields{playerParam, gameParam}, doc: "A living player in scope 0 came into a game's ring."}
	ringLeftEvent    = coreEvent{name: "game_ring_left", params: fields{playerParam, gameParam}, doc: "A player is no longer in a ring, for any reason."}
	gameJoinedEvent  = coreEvent{name: "game_joined", params: fields{playerParam, sessionParam}, doc: "A player joined a lobby."}
	gameLeftEvent    = coreEvent{
		name: "game_left", params: fields{playerParam, sessionParam, need("why", binding.String, "")},
		doc: "A player is no longer in a session. `why` is `left`, `quit`, `moved` (to another scope) or `ended`.",
	}
	gamePhaseEvent    = coreEvent{name: "game_phase", params: fields{sessionParam}, doc: "A session is in a new phase. The last is `idle`."}
	gameProgressEvent = coreEvent{
		name: "game_progress", params: fields{playerParam, gameParam, need("progress", integerType, ""), need("goal", integerType, ""), sinceGoParam},
		doc: "A player passed one or more checkpoints.",
	}
	gameFinishedEvent = coreEvent{name: "game_finished", params: fields{playerParam, sessionParam, sinceGoParam}, doc: "A player finished."}
	gameResultsEvent  = coreEvent{name: "game_results", params: fields{sessionParam}, doc: "A session's places are final. One that is called off has no results."}
	gamesChangedEvent = coreEvent{name: "games_changed", doc: "The games on offer, or their types, may have changed."}

	gameEvents = []coreEvent{
		ringEnteredEvent, ringLeftEvent, gameJoinedEvent, gameLeftEvent, gamePhaseEvent, gameProgressEvent, gameFinishedEvent, gameResultsEvent, gamesChangedEvent,
	}
)

func gamesModule() module {
	return module{Name: "games", Doc: "The missions of the map, and their sessions. [Games](games.md) gives the rules.", Functions: append([]function{{
		Name: "list", Doc: "Returns the games on offer.", Results: returns("games", binding.List(gameType)), Cost: 200,
		Run: func(r *instance, _ args) (any, error) { return luaList(r.host.core.Offered(), luaGame), nil },
	}, {
		Name: "get", Doc: "Returns a game, if it is on offer.", Params: fields{gameParam}, Results: maybe("game", gameType), Cost: 100,
		Run: func(r *instance, a args) (any, error) {
			g, err := r.host.core.Game(text(a, 0))
			return orNil(luaGame(g), err == nil), nil
		},
	}, {
		Name: "types", Doc: "Returns the types that can be played.", Cost: 100,
		Results: returns("types", binding.List(binding.Record("dlmp.GameTypeInfo", "A type of game.",
			need("type", binding.String, ""), need("label", binding.String, ""), need("description", binding.String, "")))),
		Run: func(r *instance, _ args) (any, error) {
			return luaList(r.host.core.GameForms(), func(f games.Form) map[string]any {
				return map[string]any{"type": f.Type, "label": f.Label, "description": f.Description}
			}), nil
		},
	}, {
		Name: "sessions", Doc: "Returns the sessions that are not idle.", Results: returns("sessions", binding.List(sessionType)), Cost: 200,
		Run: func(r *instance, _ args) (any, error) { return luaList(r.host.core.Missions(), luaSession), nil },
	}, {
		Name: "session", Doc: "Returns a game's session, unless it is idle.", Params: fields{gameParam}, Results: maybe("session", sessionType), Cost: 100,
		Run: func(r *instance, a args) (any, error) {
			m, ok := r.host.core.Mission(text(a, 0))
			return orNil(luaSession(m), ok), nil
		},
	}, {
		Name: "session_of", Doc: "Returns the session that a player is in.", Params: fields{playerParam}, Results: maybe("session", sessionType), Cost: 100,
		Run: forPlayer(func(c *facade.Core, id world.PlayerID, _ args) any {
			m, ok := c.MissionOf(id)
			return orNil(luaSession(m), ok)
		}),
	}, {
		Name: "ring", Doc: "Returns the id of the game in whose ring a player stands.", Params: fields{playerParam}, Results: maybe("game", binding.String),
		Run: forPlayer(func(c *facade.Core, id world.PlayerID, _ args) any { return unlessZero(c.Ring(id)) }),
	}}, append(gameActs(), gameTypeFunctions()...)...)}
}

func gameActs() []function {
	verdict := fields{need("ok", binding.Boolean, ""), option("problem", binding.String, "A sentence for the player.")}
	return []function{{
		Name: "join", Doc: "Puts a player in a game's lobby, which it opens if need be. The player need not be in the ring.",
		Params: fields{playerParam, gameParam}, Results: verdict, Cost: 4 * sendCost,
		Run: forPlayer(func(c *facade.Core, id world.PlayerID, a args) any { return luaVerdict(c.JoinMission(id, text(a, 1))) }),
	}, {
		Name: "start", Doc: "Starts the session whose starter a player is.", Params: fields{playerParam}, Results: verdict, Cost: 4 * sendCost,
		Run: forPlayer(func(c *facade.Core, id world.PlayerID, _ args) any { return luaVerdict(c.StartMission(id)) }),
	}, {
		Name: "recover", Doc: "Puts a player who is stuck back at its last checkpoint.", Params: fields{playerParam}, Results: verdict, Cost: 4 * sendCost,
		Run: forPlayer(func(c *facade.Core, id world.PlayerID, _ args) any { return luaVerdict(c.RecoverInMission(id)) }),
	}, {
		Name: "leave", Doc: "Takes a player out of its session, and says whether it was in one.", Params: fields{playerParam}, Results: verdict[:1], Cost: 4 * sendCost,
		Run: forPlayer(func(c *facade.Core, id world.PlayerID, _ args) any { return c.LeaveMission(id) }),
	}, {
		Name: "stop", Doc: "Calls a game's session off, and says whether it had one.",
		Params: fields{gameParam, option("reason", binding.String, "")}, Results: verdict[:1], Cost: 4 * sendCost,
		Run: func(r *instance, a args) (any, error) {
			return r.host.core.StopMission(text(a, 0), cmp.Or(text(a, 1), "It was stopped.")), nil
		},
	}}
}

// forPlayer raises an error for a stale id, and otherwise calls f.
func forPlayer(f func(*facade.Core, world.PlayerID, args) any) func(*instance, args) (any, error) {
	return func(r *instance, a args) (any, error) {
		if _, err := r.host.core.Player(player(a)); err != nil {
			return nil, err
		}
		return f(r.host.core, player(a), a), nil
	}
}

func luaVerdict(problem error) any {
	if problem == nil {
		return true
	}
	words := problem.Error()
	return binding.Values{false, strings.ToUpper(words[:1]) + words[1:] + "."}
}

func luaList[T any](items []T, convert func(T) map[string]any) []any {
	list := make([]any, len(items))
	for i, item := range items {
		list[i] = convert(item)
	}
	return list
}

func luaCylinder(c games.Cylinder) map[string]any {
	return map[string]any{"x": c.Center[0], "y": c.Center[1], "z": c.Center[2], "radius": c.Radius, "half_z": c.HalfZ}
}

func luaGame(g facade.Game) map[string]any {
	return map[string]any{"id": g.ID, "type": g.Type, "name": g.Title(), "label": g.Label, "marker": luaCylinder(g.Marker), "timed": g.Timed, "course": g.Course}
}

func luaSession(m facade.Mission) map[string]any {
	return map[string]any{
		"id": m.ID, "game": luaGame(m.Game), "phase": m.Phase.String(), "starter": unlessZero(m.Starter), "ends": m.Ends.Seconds(),
		"go": unlessZero(m.Go.Seconds()), "scope": m.Scope, "reason": unlessZero(m.Reason),
		"players": luaList(m.Entrants, func(e facade.Entrant) map[string]any {
			return map[string]any{
				"player": e.Player, "name": e.Name, "account": e.Account, "bot": e.Bot, "present": e.Present, "place": e.Place,
				"progress": e.Progress, "goal": e.Goal, "status": m.Status(e), "time": orNil(float64(e.Time.Milliseconds())/1000, e.Finished),
			}
		}),
	}
}

func (h *Host) handleGames(event facade.Event) {
	switch e := event.(type) {
	case facade.GamesChanged:
		h.emit(gamesChangedEvent.name)
	case facade.RingChanged:
		if e.Inside {
			h.emit(ringEnteredEvent.name, e.Player, e.Game)
		} else {
			h.emit(ringLeftEvent.name, e.Player, e.Game)
		}
	case facade.MissionChanged:
		if h.inMessage {
			h.handleMission(e)
		} else { // a budget for each, since the end of a full session causes dozens in one step
			h.ForMessage(func() { h.handleMission(e) })
		}
	}
}

func (h *Host) handleMission(e facade.MissionChanged) {
	seconds := float64(e.Time.Milliseconds()) / 1000
	switch e.Kind {
	case session.PhaseChanged:
		h.emit(gamePhaseEvent.name, luaSession(e.Mission))
		if e.Mission.Phase == session.Finished {
			h.emit(gameResultsEvent.name, luaSession(e.Mission))
		}
	case session.Joined:
		h.emit(gameJoinedEvent.name, e.Player, luaSession(e.Mission))
	case session.Left:
		h.emit(gameLeftEvent.name, e.Player, luaSession(e.Mission), string(e.Why))
	case session.Progressed:
		for _, entrant := range e.Mission.Entrants {
			if entrant.Player == e.Player {
				h.emit(gameProgressEvent.name, e.Player, e.Mission.Game.ID, e.Value, entrant.Goal, seconds)
			}
		}
	case session.PlayerFinished:
		h.emit(gameFinishedEvent.name, e.Player, luaSession(e.Mission), seconds)
	case session.Recovered:
	}
}
