package api

import (
	"errors"
	"sync"
	"time"
)

// maxGroup is how many requests share one piece of work. It bounds how many wait for one that is slow.
const maxGroup = 8

var errGroupFailed = errors.New("the request that did this one's work has panicked")

// line gathers the requests of a busy moment into groups, since a group costs PostgreSQL little more than one request does.
// No group waits for another's work. The zero value is ready.
type line[In, Out any] struct {
	mu       sync.Mutex
	boarding *group[In, Out] // or nil
	left     time.Time       // when the last group did
}

// group is written under the line's lock while it is boarding, then by its first member until done is closed.
type group[In, Out any] struct {
	in         []In
	full, done chan struct{}
	out        []Out
	err        error
}

// share returns one member's part of what work does for a whole group. The first member calls work, which must give an Out for each In.
// A group that is not full leaves after linger, and no sooner than breath after the last.
func (l *line[In, Out]) share(in In, linger, breath time.Duration, work func([]In) ([]Out, error)) (out Out, err error) {
	g, place, rested := l.join(in)
	if place == 0 {
		select {
		case <-g.full:
		case <-time.After(max(linger, breath-rested)):
		}
		l.leave(g)
		g.run(work)
	}
	if <-g.done; g.err != nil {
		return out, g.err
	}
	return g.out[place], nil
}

// run lets the others go even if work panics.
func (g *group[In, Out]) run(work func([]In) ([]Out, error)) {
	defer close(g.done)
	g.err = errGroupFailed
	g.out, g.err = work(g.in)
}

func (l *line[In, Out]) join(in In) (g *group[In, Out], place int, rested time.Duration) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.boarding == nil {
		l.boarding = &group[In, Out]{full: make(chan struct{}), done: make(chan struct{})}
	}
	g = l.boarding
	if g.in = append(g.in, in); len(g.in) == maxGroup {
		l.boarding = nil
		close(g.full)
	}
	return g, len(g.in) - 1, time.Since(l.left)
}

func (l *line[In, Out]) leave(g *group[In, Out]) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.left = time.Now(); l.boarding == g {
		l.boarding = nil
	}
}
