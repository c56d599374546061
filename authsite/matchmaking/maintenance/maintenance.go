// Package maintenance is the role that finishes what the others leave: it applies results, moves overdue matches on, ends
// tickets, frees orphaned servers, has Redis rebuilt and deletes what is old or belongs to a deleted account.
// Any number may run. Of ours it imports matchmaking, glicko, kube, link and database.
//
// Repairs and the watch on Redis and the clusters run in every process. The chores are River's periodic jobs, which its leader hands out.
package maintenance

import (
	"cmp"
	"context"
	"log/slog"
	"sync"
	"time"

	"dlmp/authsite/database"
	"dlmp/authsite/matchmaking"
	"dlmp/authsite/matchmaking/allocator/kube"
)

// Cache is what maintenance asks of Redis.
type Cache interface {
	// Absent names those of the accounts that are known not to be listening.
	Absent(ctx context.Context, accounts []string) ([]string, error)
	// Wiped is true once, for one process, after Redis has lost its contents.
	Wiped(ctx context.Context) (bool, error)
}

// Options are what the role needs.
type Options struct {
	Store *matchmaking.Store
	Cache Cache
	// Clusters has the regions that this process sweeps for orphans, by id.
	Clusters map[string]*kube.Client
	Log      *slog.Logger
	// Now defaults to the wall clock. It judges ages and deadlines, and does not set the pace.
	Now func() time.Time
}

// Maintenance is one process's part in the role.
type Maintenance struct {
	store    *matchmaking.Store
	cache    Cache
	clusters map[string]*kube.Client
	log      *slog.Logger
	now      func() time.Time
	metrics  metrics

	// failing has the tasks whose last run in this process failed.
	failing sync.Map
}

// New starts nothing.
func New(o Options) *Maintenance {
	if o.Now == nil {
		o.Now = time.Now
	}
	return &Maintenance{
		store: o.Store, cache: o.Cache, clusters: o.Clusters, now: o.Now, metrics: newMetrics(),
		log: cmp.Or(o.Log, slog.New(slog.DiscardHandler)),
	}
}

// Run works until ctx ends. It outlives outages of PostgreSQL, Redis and Kubernetes, and none holds up work that needs only the others.
func (m *Maintenance) Run(ctx context.Context) error {
	jobs, err := m.newRiver()
	if err != nil {
		return err
	}
	var running sync.WaitGroup
	repairs, index := newRepairer(m), &rebuilder{Maintenance: m}
	running.Go(func() { m.every(ctx, repairPeriod, "repair", repairs.round) })
	running.Go(func() { m.every(ctx, rebuildPeriod, "rebuild", index.round) })
	for region := range m.clusters {
		orphans := &sweeper{Maintenance: m, region: region}
		running.Go(func() { m.every(ctx, sweepPeriod, "orphans/"+region, orphans.round) })
	}
	// River keeps itself going once it has started. Until then the repair loop reports the outage.
	for jobs.Start(ctx) != nil && database.Await(ctx, nil, time.Second) {
		continue
	}
	running.Wait()
	repairs.running.Wait()
	return jobs.Stop(context.WithoutCancel(ctx))
}

// every runs a task at once, and again a period after each run.
func (m *Maintenance) every(ctx context.Context, period time.Duration, task string, run func(context.Context) error) {
	for again := true; again; again = database.Await(ctx, nil, period) {
		if err := run(ctx); ctx.Err() == nil {
			m.note(task, err)
		}
	}
}

// note logs the beginning and the end of a task's run of failures.
func (m *Maintenance) note(task string, err error) {
	if err == nil {
		m.metrics.lastSuccess.WithLabelValues(task).Set(float64(m.now().Unix()))
		if _, failed := m.failing.LoadAndDelete(task); failed {
			m.log.Info("a task of maintenance works again", "task", task)
		}
		return
	}
	m.metrics.failures.WithLabelValues(task).Inc()
	if _, known := m.failing.LoadOrStore(task, true); !known {
		m.log.Warn("a task of maintenance failed, and will be tried again", "task", task, "error", err)
	}
}
