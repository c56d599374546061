package facade

import (
	"dlmp/gameserver/games"
	"dlmp/gameserver/games/hill"
	"dlmp/gameserver/games/race"
)

// GameForms describes the types of game that can be played now.
func (c *Core) GameForms() []games.Form { return []games.Form{race.Form(), hill.Form()} }
