package gameserver_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"dlmp/gameserver"
	"dlmp/gameserver/protocol"
	"dlmp/gameserver/script/resource"
	"dlmp/gameserver/transport/udp"
)

func TestTheStateOfMissionsFitsADatagramAndComesAgain(t *testing.T) {
	t.Parallel()
	const count = 20
	id := func(i int) string { return fmt.Sprintf("%060d", i) }
	var hills []string
	for i := range count {
		ring := cylinderAt(float64(10*i), 0)
		hills = append(hills, fmt.Sprintf(`{"id": %q, "type": "hill", "mission_marker": %s, "payload": {"hill": %s}}`, id(i), ring, ring))
	}
	g := newGame(t, files{"field/resource.toml": `map = "field.json"`, "field/server.lua": fieldScript,
		"field/field.json": `{"version": 1, "name": "Field", "spawn_points": [{"id": "s", "position": [0, 0, 0]}], "games": {"definitions": [` + strings.Join(hills, ",") + `]}}`,
	}, func(r *gameserver.Rules) { r.MaxPlayers = count })
	if err := g.Start("login", resource.Own); err != nil {
		t.Fatal(err)
	}
	var last *gameserver.Actor
	for i := range count {
		last = g.join(fmt.Sprint("player", i))
		command(last, "join "+id(i))
	}
	g.Advance(2 * time.Second)
	last.Missions = protocol.Missions{} // as if every one so far had been lost
	g.Advance(2 * time.Second)

	state := last.Missions
	listed := func(game string) bool {
		return slices.ContainsFunc(state.Sessions, func(s protocol.Mission) bool { return s.Game == game })
	}
	data, err := protocol.AppendMessage(nil, &state, protocol.Server)
	if err != nil || len(data) > udp.MaxPayload-64 || !listed(id(count-1)) || !listed(id(0)) || listed(id(count-2)) {
		t.Errorf("the state has %d bytes (%v), and not just the player's own session and the nearest: %+v", len(data), err, state)
	}
}
