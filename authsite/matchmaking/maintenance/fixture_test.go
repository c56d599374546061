package maintenance

import (
	"bytes"
	"context"
	"log/slog"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"dlmp/authsite/matchmaking"
	"dlmp/authsite/matchmaking/matchtest"
	"dlmp/authsite/matchmaking/redistest"
)

// fixture is the role on a real PostgreSQL and Redis, with a clock that only pass moves.
type fixture struct {
	*matchtest.Fixture
	t     *testing.T
	ctx   context.Context
	redis *redistest.Server
	m     *Maintenance

	mu  sync.Mutex
	log bytes.Buffer
}

func newFixture(t *testing.T) *fixture {
	t.Parallel()
	f := &fixture{Fixture: matchtest.New(t), t: t, ctx: t.Context(), redis: redistest.New(t)}
	f.m = f.another()
	return f
}

// another is a further process of the role.
func (f *fixture) another() *Maintenance {
	return New(Options{Store: f.Store, Cache: f.redis.Cache(), Log: slog.New(slog.NewTextHandler(f, nil)), Now: func() time.Time {
		f.mu.Lock()
		defer f.mu.Unlock()
		return f.Now
	}})
}

// run runs a process until the test ends.
func (f *fixture) run(m *Maintenance) {
	var running sync.WaitGroup
	running.Go(func() {
		if err := m.Run(f.ctx); err != nil {
			f.t.Error(err)
		}
	})
	f.t.Cleanup(running.Wait)
}

func (f *fixture) pass(d time.Duration) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.Now = f.Now.Add(d)
}

func (f *fixture) Write(line []byte) (int, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.log.Write(line)
}

// logged counts the lines that have all the words.
func (f *fixture) logged(words ...string) (n int) {
	f.mu.Lock()
	defer f.mu.Unlock()
lines:
	for line := range strings.Lines(f.log.String()) {
		for _, word := range words {
			if !strings.Contains(line, word) {
				continue lines
			}
		}
		n++
	}
	return n
}

// duel takes a match of two new players to a state.
func (f *fixture) duel(state matchmaking.MatchState) *matchmaking.Match {
	return f.Advance(f.Duel(f.Account("A"), f.Account("B"), "eu"), state)
}

func (f *fixture) exec(sql string, args ...any) {
	f.t.Helper()
	_, err := f.Pool.Exec(f.ctx, sql, args...)
	f.Must(err)
}

// count takes what follows FROM.
func (f *fixture) count(rows string, args ...any) (n int) {
	f.t.Helper()
	f.Must(f.Pool.QueryRow(f.ctx, `SELECT count(*) FROM `+rows, args...).Scan(&n))
	return n
}

// hold keeps the locks that a statement takes until it is told to let go.
func (f *fixture) hold(sql string, args ...any) (release func()) {
	config := f.Pool.Config().ConnConfig
	delete(config.RuntimeParams, "idle_in_transaction_session_timeout")
	conn, err := pgx.ConnectConfig(f.ctx, config)
	f.Must(err)
	f.t.Cleanup(func() { _ = conn.Close(context.Background()) })
	tx, err := conn.Begin(f.ctx)
	f.Must(err)
	_, err = tx.Exec(f.ctx, sql, args...)
	f.Must(err)
	return func() { f.Must(tx.Rollback(f.ctx)) }
}

func (f *fixture) await(what string, done func() bool) {
	f.t.Helper()
	for giveUp := time.Now().Add(time.Minute); !done(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(giveUp) {
			f.t.Fatalf("gave up waiting until %s", what)
		}
	}
}

func (f *fixture) awaitState(m *matchmaking.Match, state matchmaking.MatchState) {
	f.t.Helper()
	f.await("a match is "+string(state), func() bool { return f.Read(m.ID).State == state })
}

// wantTickets takes, by account, the reason for which its ticket should have ended, or "" if it should be live.
func (f *fixture) wantTickets(when string, want map[string]matchmaking.TicketReason) {
	f.t.Helper()
	for account, reason := range want {
		if s := f.State(account); s.Ticket.Reason != reason || (s.Ticket.State == matchmaking.Ended) != (reason != "") || s.Penalty != nil {
			f.t.Errorf("%s: the ticket is %+v with the penalty %v, want the reason %q and none", when, s.Ticket, s.Penalty, reason)
		}
	}
}
