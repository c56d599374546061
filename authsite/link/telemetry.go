package link

import "time"

// The queries with which the panel watches a game server. Each names its arguments and its answer.
const (
	// QueryOverview answers with an [Overview].
	QueryOverview = "overview"
	// QueryHistory takes the name of one of [Periods] and a Unix time, and answers with the [Sample] list from then on.
	QueryHistory = "history"
	// QueryResources answers with a [Resource] list.
	QueryResources = "resources"
	// QueryLog takes the number of the last line seen, or 0, and answers with a [Log].
	QueryLog = "log"
	// QueryComplete takes a half-typed console line, and answers with the lines that it may become.
	QueryComplete = "complete"
	// QueryPositions answers with [Positions].
	QueryPositions = "positions"
	// QueryLevel takes a map's hash and a page from 0, and answers with a map document that holds that page's objects.
	QueryLevel = "level"
)

// Overview is a game server at a glance. Each part is left out for a caller who may not see it.
type Overview struct {
	Health   *Health  `json:"health,omitempty"`
	Warnings []string `json:"warnings,omitempty"`
	// Failed names the resources that should be running and are not.
	Failed   []string     `json:"failed,omitempty"`
	Restarts *RestartPlan `json:"restarts,omitempty"`
}

// Health is how a game server did in its last second.
type Health struct {
	Sample
	Uptime time.Duration `json:"uptime"`
	// Budget is the time between two steps.
	Budget time.Duration `json:"budget"`
	// Steps is how many were scheduled since the start, and LateSteps how many of them ended late or were skipped.
	Steps     uint64 `json:"steps"`
	LateSteps uint64 `json:"late_steps"`
	PreAuth   int    `json:"preauth"`
	// Memory is the bytes that the process holds from the system.
	Memory uint64 `json:"memory"`
}

// Period is a stretch of history, and how finely it is kept.
type Period struct {
	Name, Label      string
	Length, Interval time.Duration
}

// Periods are the stretches that a game server keeps.
var Periods = []Period{
	{"10m", "10 minutes", 10 * time.Minute, time.Second},
	{"1h", "Hour", time.Hour, 10 * time.Second},
	{"24h", "Day", 24 * time.Hour, 4 * time.Minute},
}

// Sample sums up one interval. The newest of a period changes until its interval is over.
type Sample struct {
	// At is the Unix time at which the interval begins.
	At int64 `json:"at"`
	// Players is the most that were online.
	Players int `json:"players"`
	// StepMS is the mean of each second's median step, and WorstMS the longest step.
	StepMS  float32 `json:"step_ms"`
	WorstMS float32 `json:"worst_ms"`
	// In and Out are bytes a second.
	In        float32         `json:"in"`
	Out       float32         `json:"out"`
	Resources map[string]Cost `json:"resources,omitempty"`
}

// Cost is what a resource uses.
type Cost struct {
	// CPU is its Lua's share of the time that passed, in percent.
	CPU float32 `json:"cpu"`
	// Memory is an estimate in bytes.
	Memory int64 `json:"memory"`
}

// The states of a [Resource].
const (
	ResourceStarting = "starting"
	ResourceRunning  = "running"
	ResourceStopping = "stopping"
	ResourceStopped  = "stopped"
	ResourceFailed   = "failed"
)

// Resource describes one resource, whether or not it runs.
type Resource struct {
	Cost
	Name        string   `json:"name"`
	Description string   `json:"description,omitempty"`
	State       string   `json:"state"`
	Depends     []string `json:"depends,omitempty"`
	// Auth marks the resource without which nobody gets in, and HasMap one that brings a level.
	Auth   bool `json:"auth,omitempty"`
	HasMap bool `json:"has_map,omitempty"`
	// Autostart is nil while the configuration cannot be read.
	Autostart *Autostart `json:"autostart,omitempty"`
	// Problem is why it does not run, or why its newer version does not.
	Problem string `json:"problem,omitempty"`
	// Errors counts from the server's start. Faults are the latest, newest first.
	Errors uint64  `json:"errors"`
	Faults []Fault `json:"faults,omitempty"`
}

// Fault is the errors that came from one place by one path. Message is that of the last.
type Fault struct {
	// ID stays the same while the fault recurs.
	ID        uint64    `json:"id"`
	Message   string    `json:"message"`
	File      string    `json:"file,omitempty"`
	Line      int       `json:"line,omitempty"`
	Traceback string    `json:"traceback,omitempty"`
	Count     uint64    `json:"count"`
	First     time.Time `json:"first"`
	Last      time.Time `json:"last"`
}

// Log is a piece of a game server's log.
type Log struct {
	Lines []LogLine `json:"lines"`
	// Skipped is set when lines after the one asked for are not among them.
	Skipped bool `json:"skipped,omitempty"`
}

// LogLine is one record. Numbers rise, also from one run of the process to the next.
type LogLine struct {
	Number  int64     `json:"number"`
	At      time.Time `json:"at"`
	Level   string    `json:"level"`
	Message string    `json:"message"`
	// Fields are pairs of name and value.
	Fields [][2]string `json:"fields,omitempty"`
}

// Positions is where the spawned players and the vehicles are.
type Positions struct {
	// Level is the map's hash, or empty. LevelPages is how many pages [QueryLevel] has for it.
	Level      string     `json:"level"`
	LevelPages int        `json:"level_pages"`
	Players    []Position `json:"players"`
	// Vehicles has at most [MaxVehiclePositions], and those with someone inside first.
	Vehicles []VehiclePosition `json:"vehicles,omitempty"`
}

// Position is one player, in metres. Yaw is degrees: 0 faces +Y, and it grows anticlockwise seen from above.
type Position struct {
	ID      uint32  `json:"id"`
	Account string  `json:"account"`
	Name    string  `json:"name"`
	Bot     bool    `json:"bot,omitempty"`
	Scope   uint32  `json:"scope"`
	X       float32 `json:"x"`
	Y       float32 `json:"y"`
	Z       float32 `json:"z"`
	Yaw     float32 `json:"yaw"`
	Dead    bool    `json:"dead,omitempty"`
	// Vehicle is the one that it sits in, or 0. Seat 1 drives.
	Vehicle uint32 `json:"vehicle,omitempty"`
	Seat    int    `json:"seat,omitempty"`
}

// MaxVehiclePositions keeps [Positions] within a message of the link.
const MaxVehiclePositions = 500

// VehiclePosition is one vehicle, in the units of a [Position].
type VehiclePosition struct {
	ID     uint32  `json:"id"`
	Label  string  `json:"label"`
	Scope  uint32  `json:"scope"`
	X      float32 `json:"x"`
	Y      float32 `json:"y"`
	Yaw    float32 `json:"yaw"`
	Width  float32 `json:"width"`
	Length float32 `json:"length"`
	// Health is in percent, and 0 for a wreck.
	Health int `json:"health"`
}
