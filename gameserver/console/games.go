package console

import (
	"fmt"

	"dlmp/authsite/link"
)

func (c *Console) gameCommands() []Command {
	busy := func() (ids []string) {
		for _, m := range c.core.Missions() {
			ids = append(ids, m.Game.ID)
		}
		return ids
	}
	return []Command{{
		Name: "games", Summary: "List the map's games, and who is playing them.", Permission: link.PlayersView, Run: c.listGames,
	}, {
		Name: "game-stop", Summary: "Call a game's session off, and bring its players back.", Permission: link.WorldControl,
		Args: []Arg{{Name: "game", Kind: Word, Choices: busy}},
		Run: func(call Call) {
			if id := Value[string](call, 0); c.core.StopMission(id, "An admin stopped it.") {
				call.Done("Stopped %s.", id)
			} else {
				call.Fail(fmt.Errorf("nobody is playing %q; games lists the sessions", id))
			}
		},
	}}
}

func (c *Console) listGames(call Call) {
	rows, data := [][]any{{"ID", "TYPE", "NAME", "PHASE", "PLAYERS"}}, []map[string]any{}
	add := func(id, kind, name, phase string, players []string) {
		rows = append(rows, []any{id, kind, name, phase, len(players)})
		data = append(data, map[string]any{"id": id, "type": kind, "name": name, "phase": phase, "players": players})
	}
	for _, m := range c.core.Missions() {
		players := []string{}
		for _, e := range m.Entrants {
			if e.Present {
				players = append(players, e.Name)
			}
		}
		add(m.Game.ID, m.Game.Type, m.Game.Title(), m.Phase.String(), players)
	}
	for _, g := range c.core.Offered() {
		if _, busy := c.core.Mission(g.ID); !busy {
			add(g.ID, g.Type, g.Title(), "idle", []string{})
		}
	}
	call.list(rows, data, "The map has no games.")
}
