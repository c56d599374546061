package localcluster

import "time"

// Outcome is what becomes of one allocation request.
type Outcome int

// The outcomes.
const (
	Served      Outcome = iota // as usual
	NoCapacity                 // 201 UnAllocated
	Contention                 // 201 Contention
	Unavailable                // 503, with no server taken
	LostReply                  // a server is taken, and the connection is cut
	Broken                     // a server is taken, and the answer is 500
	Raced                      // it sees no Allocated server, as when it ran at the same time as the request that took one
)

// Fault is what one valid allocation request meets. It goes through all of it, whether or not its caller is still there.
type Fault struct {
	// Before is called on its arrival. It then waits for Delay, and until Hold is closed, if there is one.
	Before func()
	Delay  time.Duration
	Hold   <-chan struct{}

	Outcome Outcome
	// After is called when it has taken its server or found none, before the reply. An Unavailable one never gets there.
	After func()
}

// faults are under the cluster's lock.
type faults struct {
	next                                 []Fault
	requests                             int
	noCapacity, writesHeld, watchesMuted bool
	stalled                              chan struct{}
}

// Inject gives each of the next allocation requests one of these faults, in order.
func (c *Cluster) Inject(faults ...Fault) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.faults.next = append(c.faults.next, faults...)
}

// Requests counts the valid allocation requests so far.
func (c *Cluster) Requests() int {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.faults.requests
}

func (c *Cluster) nextFault() (f Fault) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.faults.requests++; len(c.faults.next) > 0 {
		f, c.faults.next = c.faults.next[0], c.faults.next[1:]
	}
	return f
}

// wait reports false if the cluster stops first.
func (c *Cluster) wait(f Fault) bool {
	if f.Before != nil {
		f.Before()
	}
	select {
	case <-time.After(f.Delay):
	case <-c.stopping:
		return false
	}
	if f.Hold != nil {
		select {
		case <-f.Hold:
		case <-c.stopping:
			return false
		}
	}
	return true
}

// SetNoCapacity makes every allocation UnAllocated while it is set.
func (c *Cluster) SetNoCapacity(on bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.faults.noCapacity = on
}

// SetStalled makes the API swallow every request while it is set. Those have no effect, and are cut when it is cleared.
func (c *Cluster) SetStalled(on bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if stalled := c.faults.stalled; on && stalled == nil {
		c.faults.stalled = make(chan struct{})
	} else if !on && stalled != nil {
		close(stalled)
		c.faults.stalled = nil
	}
}

// SetWritesHeld makes sidecars apply none of the writes that they acknowledge, until it is cleared.
func (c *Cluster) SetWritesHeld(on bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.faults.writesHeld = on
	for _, s := range c.servers {
		s.apply()
	}
}

// SetWatchesMuted makes watches miss every change while it is set, as a real one misses those just after its first object.
func (c *Cluster) SetWatchesMuted(on bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.faults.watchesMuted = on
}

// CutWatches ends a server's watches with no final chunk. It reports whether there is such a server.
func (c *Cluster) CutWatches(name string) bool {
	return c.with(name, func(s *server) {
		for watch := range s.watches {
			s.cut(watch)
		}
	})
}

// Crash kills a server, which becomes Unhealthy and is replaced. It reports whether there is such a server.
func (c *Cluster) Crash(name string) bool {
	return c.with(name, func(s *server) {
		s.used = true
		s.kill()
		s.fail("it was killed")
	})
}
