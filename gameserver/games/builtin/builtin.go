// Package builtin lists the types of game that every server has. Of ours it imports only games and those types.
package builtin

import (
	"dlmp/gameserver/games"
	"dlmp/gameserver/games/hill"
	"dlmp/gameserver/games/race"
)

// Types returns them, in the order in which the editor offers them.
func Types() []games.Type { return []games.Type{race.Type(), hill.Type()} }

// Forms describes their payloads.
func Forms() (forms []games.Form) {
	for _, t := range Types() {
		forms = append(forms, t.Form)
	}
	return forms
}
