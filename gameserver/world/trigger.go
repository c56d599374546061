package world

import "time"

const (
	// shotSlack is how far shots may bunch up on their way and still count.
	shotSlack = 500 * time.Millisecond
	// shotLead is how far ahead of its weapon's rate a client must be, beyond any stall, to be suspected.
	shotLead = 1500 * time.Millisecond
)

// pace is the earliest times at which a player's last shot can have been fired, and its next may be.
type pace struct{ last, next time.Duration }

func (p *pace) fire(notBefore, interval time.Duration) {
	p.last = max(p.next, notBefore)
	p.next = p.last + interval
}

// trigger holds a player to the rates of its weapons. One clock serves them all, so changing weapons is no way round it.
type trigger struct {
	accepted, claimed pace
	launched          uint32 // the highest number of a shot that may have been a projectile
}

func (t *trigger) pause(reload time.Duration) {
	t.accepted.next = max(t.accepted.next, t.accepted.last+reload)
	t.claimed.next = max(t.claimed.next, t.claimed.last+reload)
}

// pull reports whether a shot is in time, and how far ahead of the clock all the shots so far are.
func (t *trigger) pull(at, interval, stall time.Duration) (inTime bool, lead time.Duration) {
	t.claimed.next = min(t.claimed.next, max(at+2*shotLead, t.accepted.next)) // so that a burst is forgotten in the end
	t.claimed.fire(at-shotSlack-stall, interval)
	if inTime = t.accepted.next <= at; inTime {
		t.accepted.fire(at-shotSlack, interval)
	}
	return inTime, t.claimed.last - at
}
