package matcher_test

import (
	"bytes"
	"context"
	"log/slog"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/prometheus/client_golang/prometheus"

	mm "dlmp/authsite/matchmaking"
	"dlmp/authsite/matchmaking/matcher"
	"dlmp/authsite/matchmaking/matchtest"
	"dlmp/authsite/matchmaking/redistest"
)

// fixture has a real PostgreSQL and Redis. Its accounts are bare names, since the matcher reads nothing of the site's.
type fixture struct {
	*matchtest.Fixture
	redis   *redistest.Server
	matcher *matcher.Matcher // for stepping
	log     journal
}

func newFixture(t *testing.T) *fixture {
	t.Parallel()
	f := &fixture{Fixture: matchtest.New(t), redis: redistest.New(t)}
	f.matcher = f.another(f.Store)
	return f
}

func (f *fixture) another(store *mm.Store) *matcher.Matcher {
	return matcher.New(matcher.Options{Store: store, Cache: f.redis.Cache(), Log: slog.New(slog.NewTextHandler(&f.log, nil)), Now: func() time.Time { return f.Now }})
}

// run runs a matcher until stop is called or the test ends. The clock must not move meanwhile.
func (f *fixture) run(m *matcher.Matcher) (stop func()) {
	ctx, cancel := context.WithCancel(f.T.Context())
	done := make(chan error)
	go func() { done <- m.Run(ctx) }()
	stop = sync.OnceFunc(func() {
		cancel()
		f.Must(<-done)
	})
	f.T.Cleanup(stop)
	return stop
}

// queue enqueues a player with a rating. Any goroutine may call it.
func (f *fixture) queue(account, playlist string, rating float64, latencies map[string]int) {
	_, err := f.Pool.Exec(f.T.Context(), `INSERT INTO ratings VALUES ($1, $2, $3, 350, 0.06, 0, 0, 0, now()) ON CONFLICT DO NOTHING`, account, playlist, rating)
	if err == nil {
		err = f.Apply(f.As(account), playlist, latencies, mm.RouteKinds())
	}
	if err != nil {
		f.T.Error(err)
	}
}

// arrive queues a player for a duel in Europe, a millisecond after whatever came before.
func (f *fixture) arrive(account string, rating float64) {
	f.Now = f.Now.Add(time.Millisecond)
	f.queue(account, "duel", rating, map[string]int{"eu": 20})
}

func (f *fixture) cancel(account string) {
	f.T.Helper()
	f.Must(f.Cancel(f.T.Context(), f.As(account), f.State(account).Ticket.ID))
}

// after moves the clock, works until nothing is due, and returns how many tickets were claimed.
func (f *fixture) after(d time.Duration) (total int) {
	f.T.Helper()
	f.Now = f.Now.Add(d)
	for range 100 {
		claimed, err := f.matcher.Round(f.T.Context())
		if f.Must(err); claimed == 0 {
			return total
		}
		total += claimed
	}
	f.T.Fatal("the matcher never rests")
	return total
}

func column[T any](f *fixture, sql string, args ...any) []T {
	f.T.Helper()
	rows, _ := f.Pool.Query(f.T.Context(), sql, args...)
	values, err := pgx.CollectRows(rows, pgx.RowTo[T])
	f.Must(err)
	return values
}

func (f *fixture) waiting() int {
	return column[int](f, `SELECT count(*) FROM tickets WHERE state = 'waiting'`)[0]
}

// expect checks the open proposals, each as its players by slot and its region.
func (f *fixture) expect(want ...string) {
	f.T.Helper()
	got := column[string](f, `
		SELECT string_agg(account_id, ' ' ORDER BY slot) || ' in ' || region FROM matches JOIN participants ON match_id = id
		WHERE state = 'proposed' GROUP BY id ORDER BY 1`)
	if !slices.Equal(got, want) {
		f.T.Fatalf("the proposals are %q, want %q", got, want)
	}
}

func (f *fixture) indexed() int64 { return f.redis.Do("ZCARD", "dlmp:index1:duel:eu").(int64) }

func (f *fixture) until(what string, holds func() bool) {
	f.T.Helper()
	giveUp := time.After(time.Minute)
	for poll := time.Tick(10 * time.Millisecond); !holds(); {
		select {
		case <-poll:
		case <-giveUp:
			f.T.Fatalf("gave up waiting until %s; %d tickets wait\n%s", what, f.waiting(), f.log.String())
		}
	}
}

// count sums one of a matcher's counters.
func (f *fixture) count(m *matcher.Matcher, name string) (sum int) {
	registry := prometheus.NewPedanticRegistry()
	registry.MustRegister(m.Collector())
	families, err := registry.Gather()
	f.Must(err)
	for _, family := range families {
		for _, metric := range family.GetMetric() {
			if strings.TrimPrefix(family.GetName(), "dlmp_matcher_") == name+"_total" {
				sum += int(metric.GetCounter().GetValue())
			}
		}
	}
	return sum
}

// journal is a log that a test may read while it is written.
type journal struct {
	mu   sync.Mutex
	text bytes.Buffer
}

func (j *journal) Write(p []byte) (int, error) {
	j.mu.Lock()
	defer j.mu.Unlock()
	return j.text.Write(p)
}

func (j *journal) String() string {
	j.mu.Lock()
	defer j.mu.Unlock()
	return j.text.String()
}
