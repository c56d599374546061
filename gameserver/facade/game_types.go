package facade

import (
	"dlmp/gameserver/games/hill"
	"dlmp/gameserver/games/race"
)

// known returns the types of game. Those that are built in come first.
func (k *catalog) known() []gameType {
	if k.types == nil {
		k.types = []gameType{{Type: race.Type()}, {Type: hill.Type()}}
	}
	return k.types
}
