package api

import (
	"cmp"
	"context"
	"sync"
	"time"

	"dlmp/authsite/matchmaking"
)

// maxParty is how many applications share a transaction. It bounds how many wait for one that is slow.
const maxParty = 8

// line gathers the applications of a busy moment into parties. A party costs PostgreSQL little more than one player does:
// one commit, one notification and one read of the states. No party waits for another's transaction.
type line struct {
	mu       sync.Mutex
	boarding *party    // or nil
	left     time.Time // when the last party did
}

// party is written under the line's lock while it is boarding, then by its first member until done is closed.
type party struct {
	applications []matchmaking.Application
	full, done   chan struct{}
	outcomes     []error
	states       []*State
}

// join returns the applicant's party and place in it, and how long the party may still wait.
func (l *line) join(application matchmaking.Application, breath time.Duration) (*party, int, time.Duration) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.boarding == nil {
		l.boarding = &party{full: make(chan struct{}), done: make(chan struct{})}
	}
	p := l.boarding
	if p.applications = append(p.applications, application); len(p.applications) == maxParty {
		l.boarding = nil
		close(p.full)
	}
	return p, len(p.applications) - 1, breath - time.Since(l.left)
}

func (l *line) leave(p *party) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.left = time.Now(); l.boarding == p {
		l.boarding = nil
	}
}

// enqueue returns the player's state with their ticket. The first of a party does its work, also if their own client hangs up.
func (a *API) enqueue(ctx context.Context, application matchmaking.Application) (*State, error) {
	p, place, wait := a.line.join(application, a.pace.breath)
	if place == 0 {
		select {
		case <-p.full:
		case <-time.After(wait):
		}
		a.line.leave(p)
		a.enqueueParty(context.WithoutCancel(ctx), p)
	}
	<-p.done
	return p.states[place], p.outcomes[place]
}

func (a *API) enqueueParty(ctx context.Context, p *party) {
	defer close(p.done)
	ctx, cancel := a.bounded(ctx)
	defer cancel()
	p.outcomes, p.states = a.o.Store.Enqueue(ctx, p.applications...), make([]*State, len(p.applications))
	now, accounts := a.o.Now(), make([]string, len(p.applications))
	for i, application := range p.applications {
		accounts[i] = application.Account
	}
	states, err := a.o.Store.States(ctx, now, accounts...)
	for i := range p.applications {
		if failure := cmp.Or(p.outcomes[i], err); failure != nil {
			p.outcomes[i] = a.explain(ctx, failure) // here, since only this context knows why it ended
		} else {
			p.states[i] = show(states[i], now)
		}
	}
}
