package script

import (
	"cmp"
	"fmt"
	"strings"

	"dlmp/authsite/link"
	"dlmp/gameserver/console"
)

func (h *Host) mapCommands() []console.Command {
	return []console.Command{{
		Name: "map", Summary: "Describe the map in use.", Permission: link.MapsEdit,
		Run: func(call console.Call) {
			m := h.core.DescribeMap()
			call.Reply(console.Result{Text: mapText(m), Data: m}, nil)
		},
	}, {
		Name: "revert-map", Summary: "Go back to the resource's own map. The saved one is kept in data/maps/replaced/.", Permission: link.MapsEdit,
		Run: func(call console.Call) {
			owner := h.core.MapOwner()
			h.core.ReplaceMap(call.Caller.Name, nil, func(err error) {
				if err != nil {
					call.Fail(err)
				} else {
					call.Done("The map in use is %s's own again. The saved one has been kept.", owner)
				}
			})
		},
	}}
}

func mapText(m link.MapInUse) string {
	if m.Owner == "" {
		return "No map is in use."
	}
	source := m.Owner + "'s own file"
	if m.Saved {
		source = "saved in place of " + source
	}
	lines := []string{
		fmt.Sprintf("%q, revision %d: %s", cmp.Or(m.Name, "Unnamed"), m.Revision, source),
		fmt.Sprintf("objects: %d, spawn points: %d, pickups: %d, vehicles: %d, games: %d", m.Objects, m.SpawnPoints, m.Pickups, m.Vehicles, len(m.Games)),
	}
	for _, warning := range m.Warnings {
		lines = append(lines, "Warning: "+warning)
	}
	return strings.Join(lines, "\n")
}
