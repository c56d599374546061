package maintenance

import (
	"context"
	"fmt"
	"sync"
	"time"

	"dlmp/authsite/link"
)

const (
	repairPeriod = 500 * time.Millisecond
	// repairBatch is how many matches one round takes, and repairWorkers how many it works on at once.
	repairBatch, repairWorkers = 500, 4
	// patience is how long one match, ticket or account may hold a worker, as it does when somebody keeps it locked.
	patience = 2 * time.Second
	// A match that could not be repaired is left alone for repairRest.
	repairRest = 5 * time.Second
	// maxRespite is how long nothing is repaired after an outage of PostgreSQL, if that lasted as long.
	// The heartbeats and answers that it kept out arrive meanwhile.
	maxRespite = 2 * link.MatchHeartbeat
)

// repairer moves overdue matches on. It needs no leader, and remembers only what it may forget.
type repairer struct {
	*Maintenance
	workers chan struct{}
	running sync.WaitGroup
	// Only rounds use these, one at a time.
	outageBegan, respiteEnds time.Time

	mu      sync.Mutex
	working map[string]bool
	// stuck has the matches whose last repair failed, and when to try each again.
	stuck map[string]time.Time
}

func newRepairer(m *Maintenance) *repairer {
	return &repairer{Maintenance: m, workers: make(chan struct{}, repairWorkers), working: map[string]bool{}, stuck: map[string]time.Time{}}
}

// round starts the repairs that are due, and does not wait for the last of them.
func (r *repairer) round(ctx context.Context) error {
	began := r.now()
	r.mu.Lock()
	limit := repairBatch + len(r.working) + len(r.stuck) // those are the oldest, and must not fill the list
	r.mu.Unlock()
	asking, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	overdue, err := r.store.Overdue(asking, limit, began)
	switch now := r.now(); {
	case err != nil && r.outageBegan.IsZero():
		r.outageBegan = began
	case err == nil && !r.outageBegan.IsZero():
		r.outageBegan, r.respiteEnds = time.Time{}, now.Add(min(now.Sub(r.outageBegan), maxRespite))
	}
	if err != nil || r.now().Before(r.respiteEnds) {
		return err
	}
	for _, match := range r.claim(overdue) {
		r.workers <- struct{}{}
		r.running.Go(func() {
			defer func() { <-r.workers }()
			r.repair(ctx, match)
		})
	}
	return nil
}

// claim returns the matches to work on now. At most one has failed before, so that such matches cannot occupy the workers.
func (r *repairer) claim(overdue []string) (claimed []string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	var (
		stuck    = map[string]time.Time{}
		retry    string
		retrying bool
	)
	for _, match := range overdue {
		next, failed := r.stuck[match]
		switch {
		case failed:
			stuck[match], retrying = next, retrying || r.working[match]
			if !next.After(r.now()) && (retry == "" || next.Before(stuck[retry])) {
				retry = match
			}
		case !r.working[match]:
			claimed = append(claimed, match)
		}
	}
	if retry != "" && !retrying {
		claimed = append(claimed, retry)
	}
	for _, match := range claimed {
		r.working[match] = true
	}
	r.stuck = stuck
	r.metrics.stuck.Set(float64(len(stuck)))
	return claimed
}

func (r *repairer) repair(ctx context.Context, match string) {
	limited, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	err := guarded(func() error { return r.store.Repair(limited, match, Rate, r.now()) })
	r.mu.Lock()
	defer r.mu.Unlock()
	delete(r.working, match)
	if err == nil {
		delete(r.stuck, match)
		r.metrics.repairs.Inc()
		return
	}
	if _, known := r.stuck[match]; !known && ctx.Err() == nil {
		r.log.Error("an overdue match could not be moved on; if this lasts, void it in the admin panel", "match", match, "error", err)
	}
	r.stuck[match] = r.now().Add(repairRest)
}

// guarded turns a panic into an error. A row that causes one would otherwise end every process of the role in turn.
func guarded(work func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("panic: %v", cause)
		}
	}()
	return work()
}
