package games

import "time"

// Player is a player's id.
type Player uint32

// Type is a kind of game. It supplies rules, and the session does all the rest.
type Type struct {
	Form
	Timed bool // a finisher's time is worth a record
	New   func(Setup) (Rules, Plan)
}

// Setup is what one session's rules start from.
type Setup struct {
	Marker  Cylinder
	Layout  Layout
	Players []Player // in the order of joining
	Terrain Terrain
}

// Plan is how the session is to stage a game.
type Plan struct {
	Starts    []Spot // one for each player
	Vehicle   string // the model that each drives, or "" for on foot
	Armed     bool   // players bring their weapons, and cannot ask to be put back
	Pickups   bool   // the session has its own copy of each of the map's pickups
	TimeLimit time.Duration
}

// Rules judge one session while it runs. Every time counts from GO.
type Rules interface {
	// Moved takes each move that the world accepted from a player who is free and has not finished.
	// One that does not start where the last ended follows a teleport.
	Moved(Player, Move)
	// Step comes once a step, with those players. An error calls the session off.
	Step(elapsed time.Duration, bodies []Body) (over bool, err error)
	// Standing says how a player is doing.
	Standing(Player) Standing
	// Recover says where a player who is dead, wrecked or stuck goes on, and how long it is held there first.
	Recover(Player) (Spot, time.Duration)
}

// Move is a straight piece of a player's path: of its feet, or of the middle of its vehicle's footprint.
type Move struct {
	From, To     [3]float64
	Began, Ended time.Duration
}

// Body is where a player is.
type Body struct {
	Player   Player
	Position [3]float64
}

// Standing is how a player is doing. Finishers rank by time, and the rest by progress and then by lead.
type Standing struct {
	Progress, Goal int
	Lap, Laps      int
	Lead           float64
	Quiet          bool // progress is a running score, and a rise of it is no event
	Finished       bool
	Time           time.Duration // of the finish, or else of the last progress
	Targets        []Target      // the next first
}

// Target is a place to go to.
type Target struct {
	Kind TargetKind
	Cylinder
}

// TargetKind says how clients draw a target.
type TargetKind uint8

// The kinds of target.
const (
	Checkpoint TargetKind = iota
	Finish
	Area
)
