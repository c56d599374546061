package facade

// StepPhase is a part of a step, for whoever times it. The core says when one has ended, and never learns how long it took.
type StepPhase uint8

// The phases, in the order of a step. The core runs those from the world to replication.
const (
	PhaseInputs StepPhase = iota
	PhaseTimers
	PhaseWorld
	PhaseViews
	PhaseReplication
	PhaseSending
	Phases // how many there are
)

func (p StepPhase) String() string {
	return [Phases]string{"inputs", "timers", "world", "views", "replication", "sending"}[p]
}

// Lap tells [Options.Lap] that a phase has ended.
func (c *Core) Lap(ended StepPhase) {
	if lap := c.options.Lap; lap != nil {
		lap(ended)
	}
}
