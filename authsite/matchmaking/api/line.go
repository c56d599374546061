package api

import (
	"context"
	"errors"
	"sync"
	"time"

	"dlmp/authsite/matchmaking"
)

// maxGroup is how many applications share a transaction. It bounds how many wait for one that is slow.
const maxGroup = 8

// line gathers the applications of a busy moment into groups. A group costs PostgreSQL little more than one player does:
// one commit, one notification and one read of the states. No group waits for another's transaction.
type line struct {
	mu       sync.Mutex
	boarding *group    // or nil
	left     time.Time // when the last group did
}

// group is written under the line's lock while it is boarding, then by its first member until done is closed.
type group struct {
	applications []matchmaking.Application
	full, done   chan struct{}
	states       []matchmaking.State
	err          error
}

// join returns the applicant's group and place in it, and how long the group may still wait.
func (l *line) join(application matchmaking.Application, breath time.Duration) (*group, int, time.Duration) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.boarding == nil {
		l.boarding = &group{full: make(chan struct{}), done: make(chan struct{})}
	}
	g := l.boarding
	if g.applications = append(g.applications, application); len(g.applications) == maxGroup {
		l.boarding = nil
		close(g.full)
	}
	return g, len(g.applications) - 1, breath - time.Since(l.left)
}

func (l *line) leave(g *group) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.left = time.Now(); l.boarding == g {
		l.boarding = nil
	}
}

// enqueue returns the player's state with their ticket. The first of a group does its work, also if their own client hangs up.
func (a *API) enqueue(ctx context.Context, application matchmaking.Application) (*State, error) {
	g, place, wait := a.line.join(application, a.pace.breath)
	if place == 0 {
		select {
		case <-g.full:
		case <-time.After(wait):
		}
		a.line.leave(g)
		g.states, g.err = a.enqueueAll(context.WithoutCancel(ctx), g.applications...)
		close(g.done)
	}
	<-g.done
	states, err := g.states, g.err
	if errors.Is(err, matchmaking.ErrApart) {
		states, err = a.enqueueAll(ctx, application)
		place = 0
	}
	if err != nil {
		return nil, err
	}
	return show(states[place], a.o.Now()), nil
}

func (a *API) enqueueAll(ctx context.Context, applications ...matchmaking.Application) (states []matchmaking.State, err error) {
	ctx, cancel := a.bounded(ctx)
	defer cancel()
	if err = a.o.Store.Enqueue(ctx, applications...); err == nil {
		accounts := make([]string, len(applications))
		for i, application := range applications {
			accounts[i] = application.Account
		}
		states, err = a.o.Store.States(ctx, a.o.Now(), accounts...)
	}
	if err != nil && !errors.Is(err, matchmaking.ErrApart) {
		err = a.explain(ctx, err) // here, since only this context knows why it ended
	}
	return states, err
}
