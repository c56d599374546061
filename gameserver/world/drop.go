package world

import "time"

const (
	// dropMemory is how long after a return what piled up in a drop may still be arriving.
	dropMemory = 10 * time.Second
	// longestDrop is the most that drops in a row add up to.
	longestDrop = time.Minute
)

// absence is a drop: a silence of a client that was too long for a stall. Its body stood in the world all through it.
// A drop excuses what the client did unawares, and none of that counts.
type absence struct{ length, ended time.Duration }

// comeBack takes the first message after a drop. The time away buys neither distance nor shots.
func (p *Player) comeBack(at, gap time.Duration) {
	p.absence = absence{min(p.dropped()+gap, longestDrop), at}
	p.allowance.restart(at)
	p.trigger.accepted.next = max(p.trigger.accepted.next, at+burst)
}

// dropped returns how long before the newest message a recent drop began, or 0 if there was none.
func (p *Player) dropped() time.Duration {
	if since := p.silence.heard - p.absence.ended; p.absence.length > 0 && since < dropMemory {
		return p.absence.length + since
	}
	return 0
}
