package maintenance

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver/riverpgxv5"

	"dlmp/authsite/matchmaking"
)

const (
	// choreQueue is apart from the results', so that a long chore holds up no rating.
	choreQueue    = "chores"
	settleWorkers = 4

	// A job that ran to its end is kept for doneJobsKept. One whose process died is given up after rescueAfter, and kept for lostJobsKept.
	doneJobsKept, rescueAfter, lostJobsKept = time.Hour, 15 * time.Minute, 24 * time.Hour
)

// chore is work that one process does each period. It may take that long, and may be cut short or run twice at once.
type chore struct {
	period time.Duration
	run    func(context.Context) error
}

func (m *Maintenance) chores() map[string]chore {
	return map[string]chore{
		"expire":  {5 * time.Second, m.expireTickets},
		"absence": {10 * time.Second, m.endAbsentTickets},
		"erase":   {time.Minute, m.eraseAccounts},
		"prune":   {10 * time.Minute, m.prune},
	}
}

// choreJob is not unique, since one that died with its process would then keep out the next until it was rescued.
type choreJob struct {
	Name string `json:"name"`
}

func (choreJob) Kind() string { return "chore" }

func (choreJob) InsertOpts() river.InsertOpts {
	return river.InsertOpts{Queue: choreQueue, MaxAttempts: 1}
}

func (m *Maintenance) newRiver() (*river.Client[pgx.Tx], error) {
	chores := m.chores()
	config := &river.Config{
		Schema: matchmaking.Schema,
		Logger: slog.New(slog.DiscardHandler), // it would repeat itself throughout an outage
		Queues: map[string]river.QueueConfig{
			matchmaking.MaintenanceQueue: {MaxWorkers: settleWorkers},
			choreQueue:                   {MaxWorkers: len(chores)},
		},
		Workers:                     river.NewWorkers(),
		JobTimeout:                  -1, // each worker sets its own
		RescueStuckJobsAfter:        rescueAfter,
		CompletedJobRetentionPeriod: doneJobsKept, CancelledJobRetentionPeriod: lostJobsKept, DiscardedJobRetentionPeriod: lostJobsKept,
	}
	river.AddWorker(config.Workers, river.WorkFunc(m.settle))
	river.AddWorker(config.Workers, river.WorkFunc(func(ctx context.Context, job *river.Job[choreJob]) error {
		c, known := chores[job.Args.Name]
		if !known { // the leader is of a newer version
			return nil
		}
		limited, cancel := context.WithTimeout(ctx, c.period)
		defer cancel()
		err := guarded(func() error { return c.run(limited) })
		if ctx.Err() == nil {
			m.note(job.Args.Name, err)
		}
		return err
	}))
	for name, c := range chores {
		config.PeriodicJobs = append(config.PeriodicJobs, river.NewPeriodicJob(river.PeriodicInterval(c.period),
			func() (river.JobArgs, *river.InsertOpts) { return choreJob{name}, nil }, &river.PeriodicJobOpts{RunOnStart: true}))
	}
	return river.NewClient(riverpgxv5.New(m.store.Pool), config)
}

// settle leaves a failure to be reported by the repair that follows it.
func (m *Maintenance) settle(ctx context.Context, job *river.Job[matchmaking.SettleJob]) error {
	ctx, cancel := context.WithTimeout(ctx, matchmaking.SettleTimeout)
	defer cancel()
	err := m.store.Settle(ctx, job.Args.Match, Rate, m.now())
	if errors.Is(err, matchmaking.ErrUnknownMatch) {
		return river.JobCancel(err)
	}
	return err
}
