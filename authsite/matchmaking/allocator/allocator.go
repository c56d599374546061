// Package allocator is the role that gets each accepted match a server from Agones, and binds that server's key to the match.
// Whatever goes wrong here is a provider's fault: the match tries again, or its players get their places back.
// Of ours it imports matchmaking, kube and database.
package allocator

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver/riverpgxv5"

	"dlmp/authsite/database"
	"dlmp/authsite/matchmaking"
	"dlmp/authsite/matchmaking/allocator/kube"
)

const (
	// workers is how many attempts a process makes at once in each region. The rest wait in PostgreSQL.
	workers = 64
	// poll is how soon a job is found whose notification was missed or left out.
	poll = 250 * time.Millisecond
	// storeTimeout is for one call of the store, and storeCheck how often an idle allocator looks whether it answers.
	storeTimeout, storeCheck = 2 * time.Second, 5 * time.Second
	// stopPatience is how long a stopping allocator goes on with its attempts, before it hands them back.
	stopPatience = time.Second
)

// Options are an allocator's. Store and Clusters are required.
type Options struct {
	Store *matchmaking.Store
	// Clusters has the regions that this process serves, by id. It leaves the others' matches to other allocators.
	Clusters map[string]*kube.Client
	Log      *slog.Logger
	// Now is the time that the store is given. The default is the clock's.
	Now  func() time.Time
	Pace Pace
}

// Pace is in real time, and is for tests to change.
type Pace struct {
	// Patience is how long an attempt asks for a server: 8 s, so that it ends itself before maintenance does.
	Patience time.Duration
	// Pause is the first one between its requests, 200 ms. It doubles, up to five times that.
	Pause time.Duration
	// Doubt is how long a request with no answer is expected to go on, 2 s.
	Doubt time.Duration
}

// Allocator is one process's. Any number may run.
type Allocator struct {
	options Options
	jobs    *river.Client[pgx.Tx]
	regions map[string]*region
	store   *matchmaking.OutageLog
	metrics metrics
}

type region struct {
	id            string
	cluster       *kube.Client
	api, capacity *matchmaking.OutageLog
}

// New starts nothing.
func New(o Options) (*Allocator, error) {
	if o.Store == nil || len(o.Clusters) == 0 {
		return nil, errors.New("an allocator needs a store, and the cluster of at least one region")
	}
	if o.Now == nil {
		o.Now = time.Now
	}
	o.Log = cmp.Or(o.Log, slog.New(slog.DiscardHandler))
	o.Pace = Pace{cmp.Or(o.Pace.Patience, matchmaking.AllocationTimeout-2*time.Second), cmp.Or(o.Pace.Pause, 200*time.Millisecond), cmp.Or(o.Pace.Doubt, 2*time.Second)}
	a := &Allocator{options: o, regions: map[string]*region{}, store: outageOf(o.Log, "PostgreSQL"), metrics: newMetrics()}
	config := &river.Config{
		Schema: matchmaking.Schema, Workers: river.NewWorkers(), Queues: map[string]river.QueueConfig{}, Logger: slog.New(slog.DiscardHandler),
		FetchCooldown: 10 * time.Millisecond, FetchPollInterval: poll, SoftStopTimeout: stopPatience,
		LeaderElectionDisabled: true, // only a leader inserts periodic jobs, and those are maintenance's
	}
	for id, cluster := range o.Clusters {
		log := o.Log.With("region", id)
		a.regions[id] = &region{id, cluster, outageOf(log, "Kubernetes"), outageOf(log, "Ready servers")}
		config.Queues[matchmaking.AllocateJob{Region: id}.InsertOpts().Queue] = river.QueueConfig{MaxWorkers: workers}
	}
	river.AddWorker(config.Workers, river.WorkFunc(a.work))
	var err error
	if a.jobs, err = river.NewClient(riverpgxv5.New(o.Store.Pool), config); err != nil {
		return nil, fmt.Errorf("the allocator's queues: %w", err)
	}
	return a, nil
}

// Run works until ctx ends, through any outage. Attempts that it cannot finish by then go to another allocator.
func (a *Allocator) Run(ctx context.Context) error {
	for ctx.Err() == nil {
		if a.store.Note(ctx, a.jobs.Start(ctx)) != nil {
			database.Await(ctx, nil, time.Second)
			continue
		}
		for database.Await(ctx, nil, storeCheck) {
			_ = a.ask(ctx, a.options.Store.Pool.Ping)
		}
		<-a.jobs.Stopped()
	}
	return nil
}

func (a *Allocator) work(ctx context.Context, job *river.Job[matchmaking.AllocateJob]) error {
	t := &attempt{Allocator: a, region: a.regions[job.Args.Region], job: job.Args, strays: job.Args.Attempt > 1}
	if len(job.AttemptedBy) > 1 { // it was handed back, perhaps with a request under way
		t.doubt()
	}
	if !t.run(ctx) {
		return river.JobSnooze(0) // which keeps the job's only try
	}
	return nil
}

// ask makes one call of the store. A refusal is no outage.
func (a *Allocator) ask(ctx context.Context, call func(context.Context) error) error {
	limited, cancel := context.WithTimeout(ctx, storeTimeout)
	defer cancel()
	err := call(limited)
	if refused(err) {
		_ = a.store.Note(ctx, nil)
		return err
	}
	return a.store.Note(ctx, err)
}

func refused(err error) bool {
	_, is := errors.AsType[*matchmaking.Refusal](err)
	return is
}

func outageOf(log *slog.Logger, what string) *matchmaking.OutageLog {
	return matchmaking.NewOutageLog(log, slog.LevelWarn, "the allocator", what)
}
