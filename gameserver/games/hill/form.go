// Package hill holds the rules of king of the hill. Of ours it imports only games.
package hill

import "dlmp/gameserver/games"

// The keys of the payload.
const (
	Hill      = "hill"
	Hold      = "hold"
	TimeLimit = "time_limit"
	Pickups   = "pickups"
)

// Form describes the payload.
func Form() games.Form {
	return games.Form{
		Type: "hill", Label: "King of the hill", Description: "Be alone on the hill for longest.",
		Slots: []games.Slot{{Key: Hill, Label: "Hill", Radius: 4}},
		Options: []games.Option{
			{Key: Hold, Label: "Seconds to win", Default: 30.0, Min: 1, Max: 3600},
			{Key: TimeLimit, Label: "Time limit in seconds", Default: 180.0, Min: 5, Max: 6 * 3600},
			{Key: Pickups, Label: "Map's pickups", Default: false},
		},
	}
}
