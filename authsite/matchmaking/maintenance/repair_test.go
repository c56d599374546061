package maintenance

import (
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/prometheus/client_golang/prometheus"

	"dlmp/authsite/matchmaking"
	"dlmp/authsite/matchmaking/matchtest"
	"dlmp/gameserver/storage/pgtest"
)

// metric adds up the series of that name.
func (f *fixture) metric(name string) (sum float64) {
	registry := prometheus.NewRegistry()
	registry.MustRegister(f.m.Collectors()...)
	families, err := registry.Gather()
	f.Must(err)
	for _, family := range families {
		for _, series := range family.GetMetric() {
			if family.GetName() == "dlmp_maintenance_"+name {
				sum += series.GetCounter().GetValue() + series.GetGauge().GetValue()
			}
		}
	}
	return sum
}

func (r *repairer) finishRound(f *fixture) {
	f.t.Helper()
	f.Must(r.round(f.ctx))
	r.running.Wait()
}

func TestTwoProcessesApplyEachResultOnceAndRiverRunsEveryChore(t *testing.T) {
	f := newFixture(t)
	f.run(f.m)
	f.run(f.another())
	// The clock stands still, so no deadline passes: this is the jobs' work.
	a, b := f.Account("A"), f.Account("B")
	var m *matchmaking.Match
	for range 2 {
		m = f.Advance(f.Duel(a, b, "eu"), matchmaking.Running)
		for range 2 {
			f.Must(f.Report(f.ctx, m.ID, m.ServerKey, matchtest.Win(m, 1), f.Now))
		}
		f.awaitState(m, matchmaking.Finished)
	}
	f.exec(`UPDATE river_job SET state = 'available', attempt = 0, finalized_at = NULL WHERE kind = 'settle' AND state = 'completed'`)
	f.await("every job has run", func() bool {
		return f.count(`river_job WHERE kind = 'settle' AND state <> 'completed'`) == 0 &&
			f.count(`(SELECT DISTINCT args FROM river_job WHERE kind = 'chore' AND state = 'completed') chores`) == len(f.m.chores())
	})
	if n := f.count(`ratings WHERE (account_id, wins, losses, round(rating)) IN (($1, 2, 0, 1720), ($2, 0, 2, 1280))`, a, b); n != 2 {
		t.Errorf("%d of the two ratings are those of two results: %+v", n, *f.Read(m.ID).Participants[0].RatingAfter)
	}
}

func TestOverdueMatchesMoveOnWhileRiversLeaderIsDead(t *testing.T) {
	f := newFixture(t)
	f.exec(`INSERT INTO river_leader (leader_id, elected_at, expires_at) VALUES ('dead', now(), now() + interval '1 hour')`)
	matches := map[matchmaking.MatchState]*matchmaking.Match{
		matchmaking.Dissolved: f.duel(matchmaking.Proposed), matchmaking.Allocating: f.duel(matchmaking.Starting), matchmaking.Failed: f.duel(matchmaking.Allocating),
		matchmaking.Undelivered: f.duel(matchmaking.Running), matchmaking.Finished: f.duel(matchmaking.Reported),
	}
	f.exec(`UPDATE matches SET attempt = $2 WHERE id = $1`, matches[matchmaking.Failed].ID, matchmaking.MaxAttempts)
	f.exec(`UPDATE river_job SET state = 'running'`) // as the dead process left them
	f.run(f.m)
	f.pass(matchmaking.HeartbeatTimeout)
	for state, m := range matches {
		f.awaitState(m, state)
	}
	if chores, penalties := f.count(`river_job WHERE kind = 'chore'`), f.count(`penalties`); chores != 0 || penalties != 0 {
		t.Errorf("%d chores and %d penalties, want no leader and nobody at fault", chores, penalties)
	}
}

func TestBadMatchesHoldUpNoOther(t *testing.T) {
	f := newFixture(t)
	locked, corrupt, good := f.duel(matchmaking.Proposed), f.duel(matchmaking.Reported), f.duel(matchmaking.Running)
	// More than a round takes, all older than the good one. Each panics when it is rated.
	f.exec(`UPDATE matches SET result = '{"winner": 1}' WHERE id = $1`, corrupt.ID)
	f.exec(`INSERT INTO matches (id, playlist, region, terms, state, deadline, result, created_at)
		SELECT n, playlist, region, terms, state, deadline, result, created_at FROM matches, generate_series(1, $2::int) n WHERE id = $1`, corrupt.ID, repairBatch)
	f.exec(`INSERT INTO participants (match_id, slot, team, account_id, ticket_id) SELECT n, 1, 1, n, '' FROM generate_series(1, $1::int) n`, repairBatch)
	release := f.hold(`SELECT FROM players WHERE account_id = $1 FOR UPDATE`, locked.Participants[0].Account)
	f.pass(time.Minute)

	r := newRepairer(f.m)
	f.await("the good match is repaired", func() bool {
		f.Must(r.round(f.ctx))
		return f.Read(good.ID).State == matchmaking.Undelivered
	})
	if state := f.Read(locked.ID).State; state != matchmaking.Proposed {
		t.Errorf("the match whose player is locked is %s", state)
	}
	release()
	r.running.Wait()

	// Once the cause is gone a match gets its turn, however many others go on failing.
	f.exec(`DELETE FROM matches WHERE id ~ '^[0-9]+$' AND id NOT IN ('1', '2', '3')`)
	f.exec(`UPDATE matches SET result = $2, deadline = deadline + interval '1 second' WHERE id = $1`, corrupt.ID, corrupt.Result)
	r.finishRound(f)
	if f.Read(corrupt.ID).State != matchmaking.Reported {
		t.Error("a match that failed was tried again without a rest")
	}
	for range 6 {
		f.pass(repairRest)
		r.finishRound(f)
	}
	if a, b := f.Read(corrupt.ID).State, f.Read(locked.ID).State; a != matchmaking.Finished || b != matchmaking.Dissolved {
		t.Errorf("the mended matches are %s and %s", a, b)
	}
	if stuck, lines := f.metric("stuck_matches"), f.logged("could not be moved on", "match=1 "); stuck != 3 || lines != 1 {
		t.Errorf("%v matches count as stuck and one was logged %d times, want 3 and once", stuck, lines)
	}
}

// shutOut ends the database's connections, and refuses new ones until it is told otherwise.
func (f *fixture) shutOut() (letIn func()) {
	address, err := url.Parse(pgtest.AsSuperuser(f.t, f.URL))
	f.Must(err)
	name := strings.TrimPrefix(address.Path, "/")
	address.Path = "/postgres"
	admin, err := pgx.Connect(f.ctx, address.String())
	f.Must(err)
	f.t.Cleanup(func() { _ = admin.Close(f.ctx) })
	exec := func(sql string) {
		_, err := admin.Exec(f.ctx, sql)
		f.Must(err)
	}
	exec(`ALTER DATABASE ` + name + ` ALLOW_CONNECTIONS false`)
	exec(`SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = '` + name + `'`)
	f.Pool.Reset()
	return func() { exec(`ALTER DATABASE ` + name + ` ALLOW_CONNECTIONS true`) }
}

func TestAnOutageOfPostgreSQLIsLoggedOnceAndGivesUpNoLivingServer(t *testing.T) {
	f := newFixture(t)
	living, dead, reported := f.duel(matchmaking.Running), f.duel(matchmaking.Running), f.duel(matchmaking.Reported)
	letIn := f.shutOut()
	f.run(f.m) // River cannot even start
	f.await("repair has failed twice", func() bool { return f.metric("failures_total") >= 3 })
	f.pass(time.Minute)
	letIn()
	f.await("repair works again", func() bool { return f.logged("works again", "task=repair") == 1 })
	f.awaitState(reported, matchmaking.Finished)

	f.Must(f.Heartbeat(f.ctx, living.ID, living.ServerKey, f.Now))
	f.pass(maxRespite)
	f.awaitState(dead, matchmaking.Undelivered)
	if state, lines := f.Read(living.ID).State, f.logged("failed", "task=repair"); state != matchmaking.Running || lines != 1 {
		t.Errorf("the match whose server called again is %s, and the outage was logged %d times", state, lines)
	}
}

func TestAWipedRedisMakesEveryTicketDueOnceEvenAcrossAnOutage(t *testing.T) {
	f := newFixture(t)
	f.Queue(f.Account("A"), "duel", "eu")
	r := &rebuilder{Maintenance: f.m}
	due := func(when string, want int) {
		t.Helper()
		f.Must(r.round(f.ctx))
		if tickets, err := f.Due(f.ctx, 10, f.Now, time.Hour); err != nil || len(tickets) != want {
			t.Errorf("%s: %d tickets are due (%v), want %d", when, len(tickets), err, want)
		}
	}
	due("at first", 1)
	due("while Redis is whole", 0)
	f.redis.Flush()
	letIn := f.shutOut()
	if r.round(f.ctx) == nil {
		t.Error("a rebuild without PostgreSQL succeeded")
	}
	letIn()
	due("after a flush", 1)
	due("after the rebuild", 0)
}
