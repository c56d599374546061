package facade

import (
	"dlmp/gameserver/games"
	"dlmp/gameserver/games/hill"
	"dlmp/gameserver/games/race"
	"dlmp/gameserver/world"
)

// GameForms describes the types of game that can be played now.
func (c *Core) GameForms() []games.Form { return []games.Form{race.Form(), hill.Form()} }

// GamesChanged says that the definitions, or the types that can be played, are no longer what they were.
type GamesChanged struct{}

// missions is what the core keeps of the games being played.
type missions struct{}

// InMission reports whether a player is in a session, its lobby included.
func (c *Core) InMission(world.PlayerID) bool { return false }

func (c *Core) stepMissions() {}

func (c *Core) releaseGames(string) {}

func (c *Core) stopMissions(string) {}
