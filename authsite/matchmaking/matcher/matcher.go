// Package matcher turns waiting tickets into proposals. Of ours it imports matchmaking, database, cache and lineup, which decides.
//
// A ticket is looked at when it arrives: it is indexed, and then the index is searched. So of any tickets that could make a match,
// the one that was looked at last has seen all the others. It either proposes, or asks for its next look at the moment when
// the windows will be wide enough or it stops avoiding a region. Nothing else needs a look, and the backstop only mends what a fault has broken.
package matcher

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"sync"
	"time"

	"dlmp/authsite/database"
	"dlmp/authsite/matchmaking"
	"dlmp/authsite/matchmaking/cache"
)

const (
	// Lease is how long the tickets that a matcher has claimed wait if it dies.
	Lease = 5 * time.Second
	// Backstop is the longest between two looks at a waiting ticket.
	Backstop = time.Minute

	// batch is how many tickets a round claims.
	batch = 100
	// tick is how late a look may be that no arrival prompts.
	tick = 250 * time.Millisecond
	// breath is the least rest between rounds. A ticket that comes to a quiet queue is looked at at once, and those of a busy one share a claim.
	breath = 70 * time.Millisecond
	// roundTimeout gives up on a database that hangs, and outagePause is the rest after a round that failed.
	roundTimeout, outagePause = 15 * time.Second, 500 * time.Millisecond
)

// Options are what a matcher needs.
type Options struct {
	Store *matchmaking.Store
	Cache *cache.Cache
	// Log may be nil.
	Log *slog.Logger
	// Now is the clock. Nil means the real one.
	Now func() time.Time
}

// Matcher is the role. Any number may run.
type Matcher struct {
	store  *matchmaking.Store
	cache  *cache.Cache
	log    *slog.Logger
	now    func() time.Time
	meters meters
}

// New returns a matcher that has not started.
func New(o Options) *Matcher {
	if o.Now == nil {
		o.Now = time.Now
	}
	return &Matcher{o.Store, o.Cache, cmp.Or(o.Log, slog.New(slog.DiscardHandler)), o.Now, newMeters()}
}

// Run matches until ctx ends. While PostgreSQL or Redis is out of reach, tickets wait.
func (m *Matcher) Run(ctx context.Context) error {
	var (
		listener sync.WaitGroup
		arrived  = make(chan struct{}, 1)
		down     bool
	)
	wake := func() {
		select {
		case arrived <- struct{}{}:
		default:
		}
	}
	defer listener.Wait()
	listener.Go(func() { m.store.Listen(ctx, matchmaking.TicketChannel, func(string) { wake() }, wake) })
	for {
		claimed, err := m.attempt(ctx, down)
		rest, prompt := tick, arrived
		switch {
		case ctx.Err() != nil:
			return nil
		case err != nil:
			if m.meters.failures.Inc(); !down {
				m.log.Error("the matcher cannot work; tickets wait, and it keeps trying", "error", err)
			}
			rest, prompt = outagePause, nil
		case down:
			m.log.Info("the matcher works again")
		}
		if down = err != nil; !down && claimed == batch {
			continue
		}
		database.Await(ctx, nil, breath)
		database.Await(ctx, prompt, rest-breath)
	}
}

// attempt claims nothing during an outage until Redis answers: a round with no ticket would pass for a recovery.
func (m *Matcher) attempt(ctx context.Context, down bool) (int, error) {
	if down {
		if err := m.cache.Ping(ctx); err != nil {
			return 0, err
		}
	}
	return m.Round(ctx)
}

// Round claims a batch of the tickets that are due, and looks at each, the longest waiting first. It returns how many it claimed.
// [Matcher.Run] calls it, and so may a test that steps the clock.
func (m *Matcher) Round(ctx context.Context) (int, error) {
	ctx, cancel := context.WithTimeout(ctx, roundTimeout)
	defer cancel()
	looks, err := m.store.Due(ctx, batch, m.now(), Lease)
	if err != nil {
		return 0, fmt.Errorf("claiming tickets: %w", err)
	}
	slices.SortFunc(looks, func(a, b matchmaking.Look) int { return a.QueuedAt.Compare(b.QueuedAt) })
	r := round{m, map[spell]bool{}}
	for i, l := range looks {
		switch {
		case err != nil:
			looks[i].Next = l.QueuedAt // It is handed back, and need not wait out the lease.
		case !r.over[spell{l.ID, l.Spell}]:
			if looks[i].Next, err = r.look(ctx, cache.Entry{Ticket: l.Ticket, Spell: l.Spell}); err != nil {
				// If the fault lies with the ticket, it must not head every round.
				looks[i].Next, err = l.Lease, fmt.Errorf("ticket %s: %w", l.ID, err)
			}
		}
	}
	waiting := slices.DeleteFunc(looks, func(l matchmaking.Look) bool { return r.over[spell{l.ID, l.Spell}] })
	return len(looks), errors.Join(err, m.store.LookAt(ctx, waiting...))
}
