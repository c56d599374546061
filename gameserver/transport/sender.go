package transport

import (
	"slices"
	"sync"

	"dlmp/gameserver/transport/udp"
)

// sender writes the lines of one carrier that have something to say, off the step's goroutine.
// It has no goroutine while there are none. A line is in its queue at most once.
//
// One goroutine writes every tunnel, in batches. A write to a WebSocket may block for as long as its client likes,
// so each goroutine that starts on those has another ready to run, which takes over as soon as a processor is free.
type sender struct {
	mayBlock bool

	mu      sync.Mutex
	queue   []*line
	next    int  // in the queue
	holds   int  // flushes under way, which start it when they have queued everything
	started bool // a goroutine is certain to come to the queue without waiting for a client
}

// desk is what a sender's goroutine works with.
type desk struct {
	packet []byte
	batch  udp.Batch
}

var desks = sync.Pool{New: func() any { return new(desk) }}

func (s *sender) add(l *line) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.queue = append(s.queue, l)
	s.startLocked()
}

// hold with +1 keeps a goroutine from starting until a hold with -1.
func (s *sender) hold(change int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.holds += change
	s.startLocked()
}

func (s *sender) startLocked() {
	if !s.started && s.holds == 0 && s.next < len(s.queue) {
		s.started = true
		go s.work()
	}
}

func (s *sender) work() {
	d, _ := desks.Get().(*desk)
	defer desks.Put(d)
	for first := true; ; first = false {
		l := s.take(first && s.mayBlock)
		if l != nil {
			l.write(d)
			continue
		}
		if d.batch.Flush(); s.mayBlock || s.rest() {
			return
		}
	}
}

// take returns the next line, if any. With relieved, another goroutine becomes the one that the queue can count on.
func (s *sender) take(relieved bool) (l *line) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.next < len(s.queue) {
		l, s.queue[s.next] = s.queue[s.next], nil
		s.next++
	}
	if 2*s.next >= len(s.queue) {
		s.queue, s.next = slices.Delete(s.queue, 0, s.next), 0
	}
	if relieved {
		s.started = false
		s.startLocked()
	}
	return l
}

// rest ends the goroutine of the tunnels, unless a line has come while it sent its last batch.
func (s *sender) rest() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.started = s.next < len(s.queue)
	return !s.started
}
