// Package race holds the rules of a race: a grid, gates in order, laps and places. Of ours it imports only games.
package race

import "dlmp/gameserver/games"

// The keys of a race's payload.
const (
	Start       = "start"
	Checkpoints = "checkpoints"
	Finish      = "finish"
	Vehicle     = "vehicle"
	Laps        = "laps"
	TimeLimit   = "time_limit"
	Pickups     = "pickups"
)

// Form describes a race's payload.
func Form() games.Form {
	return games.Form{
		Type: "race", Label: "Race", Description: "Pass every checkpoint in order, then the finish.",
		Slots: []games.Slot{
			{Key: Start, Label: "Start", Radius: 4},
			{Key: Checkpoints, Label: "Checkpoint", Many: true, Radius: 5},
			{Key: Finish, Label: "Finish", Radius: 5},
		},
		Options: []games.Option{
			{Key: Vehicle, Label: "Vehicle", Default: ""},
			{Key: Laps, Label: "Laps", Default: 1.0, Min: 1, Max: 100, Whole: true},
			{Key: TimeLimit, Label: "Time limit in seconds", Default: 1800.0, Min: 5, Max: 6 * 3600},
			{Key: Pickups, Label: "Map's pickups", Default: false},
		},
	}
}
