package allocator_test

import (
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	mm "dlmp/authsite/matchmaking"
	lc "dlmp/authsite/matchmaking/localcluster"
	"dlmp/authsite/matchmaking/localcluster/clustertest"
	"dlmp/authsite/matchmaking/matchtest"
)

// scenarios runs each in a world of its own. They mostly wait, so they all run at once, whatever -parallel says.
func scenarios(t *testing.T, all map[string]func(w *world)) {
	t.Parallel()
	shared := matchtest.New(t)
	var running sync.WaitGroup
	for name, play := range all {
		running.Go(func() { t.Run(name, func(t *testing.T) { play(newWorld(t, shared)) }) })
	}
	running.Wait()
}

func TestWhateverTheClusterDoesAMatchIsServedOrItsPlayersKeepTheirPlaces(t *testing.T) {
	scenarios(t, map[string]func(w *world){
		"two matches are allocated at once": func(w *world) {
			both := make(chan struct{})
			w.cluster.Inject(lc.Fault{Hold: both}, lc.Fault{Before: func() { close(both) }})
			w.start()
			a, b := w.accepted(), w.accepted()
			w.ends(a, mm.Starting, 1)
			w.ends(b, mm.Starting, 1)
			w.expect("requests", w.cluster.Requests(), 2)
		},
		"passing faults are retried within the attempt": func(w *world) {
			w.cluster.Inject(lc.Fault{Outcome: lc.NoCapacity}, lc.Fault{Outcome: lc.Contention}, lc.Fault{Outcome: lc.Unavailable}, lc.Fault{Outcome: lc.Unavailable})
			w.Must(w.cluster.RotateToken())
			w.start()
			w.ends(w.accepted(), mm.Starting, 1)
			for outcome, n := range map[string]int{"no_capacity": 1, "contention": 1, "unavailable": 2, "allocated": 1} {
				w.expect(outcome, w.counted("requests", outcome), n)
			}
			w.expect("lines about Kubernetes", w.logged.count("of=Kubernetes"), 2)
		},
		"no capacity": func(w *world) {
			w.cluster.SetNoCapacity(true)
			w.pace.Patience = 300 * time.Millisecond
			w.start()
			w.ends(w.accepted(), mm.Failed, mm.MaxAttempts)
			w.expect("lines about capacity", w.logged.count("no Ready server"), 1)
		},
		"a wrong token is final": func(w *world) {
			w.config.TokenFile = filepath.Join(w.t.TempDir(), "token")
			w.Must(os.WriteFile(w.config.TokenFile, []byte("wrong"), 0o600))
			w.start()
			w.blames(w.ends(w.accepted(), mm.Failed, 1), "401")
			w.expect("requests", w.counted("requests", "refused"), 1)
		},
		"a missing right is final": func(w *world) {
			w.config.Namespace = "other"
			w.start()
			w.blames(w.ends(w.accepted(), mm.Failed, 1), "403")
		},
		"a lost reply or a 500 takes no second server": func(w *world) {
			w.cluster.Inject(lc.Fault{Outcome: lc.LostReply}, lc.Fault{Outcome: lc.Broken})
			w.start()
			w.ends(w.accepted(), mm.Starting, 1)
			w.ends(w.accepted(), mm.Starting, 1)
			w.expect("requests", w.cluster.Requests(), 2)
		},
		"a request takes its server after it has timed out": func(w *world) {
			late := make(chan struct{})
			w.cluster.Inject(lc.Fault{Hold: late})
			w.config.Timeout, w.pace.Doubt = 500*time.Millisecond, 20*time.Second
			w.start()
			m := w.accepted()
			w.until("a timeout", func() bool { return w.counted("requests", "in_doubt") > 0 })
			w.ends(w.accepted(), mm.Starting, 1) // meanwhile it has looked in vain
			asked := w.cluster.Requests()
			close(late)
			w.ends(m, mm.Starting, 1)
			w.expect("requests", asked, 2)
		},
		"a request and its repeat take two servers": func(w *world) {
			repeated, taken := make(chan struct{}), make(chan struct{})
			w.cluster.Inject(lc.Fault{Hold: repeated, After: func() { close(taken) }}, lc.Fault{Before: func() { close(repeated) }, Hold: taken, Outcome: lc.Raced})
			w.config.Timeout = 500 * time.Millisecond
			w.start()
			w.ends(w.accepted(), mm.Starting, 1)
			w.awaitCount("deleted_servers", "unwanted", 1)
		},
		"servers without a key of their own are deleted": func(w *world) {
			used := w.Advance(w.accepted(), mm.Starting).ServerKey
			w = newWorld(w.t, w.Fixture, "", used, used[1:], used+"\n")
			w.start()
			w.ends(w.accepted(), mm.Starting, 3)
			w.expect("bad keys", w.counted("deleted_servers", "bad_key"), 3)
			w.expect("used keys", w.counted("deleted_servers", "used_key"), 1)
		},
		"a fleet with a bad image is not used up": func(w *world) {
			w = newWorld(w.t, w.Fixture, strings.Split(strings.Repeat("bad ", 20), " ")...)
			w.start()
			w.blames(w.ends(w.accepted(), mm.Failed, mm.MaxAttempts), "malformed")
			w.expect("deleted", w.counted("deleted_servers", "bad_key"), 6)
		},
		"a server crashes, and the next one hangs": func(w *world) {
			w.start()
			m := w.ends(w.accepted(), mm.Starting, 1)
			w.cluster.Crash(m.ServerName)
			w.overdue(m)
			w.overdue(w.ends(m, mm.Starting, 2))
			m = w.Advance(w.ends(m, mm.Starting, 3), mm.Running)
			w.cluster.Crash(m.ServerName)
			w.overdue(m)
			w.ends(m, mm.Undelivered, 3)
		},
	})
}

func TestWhateverBefallsAnAllocatorNoServerIsLeakedOrTakenFromItsMatch(t *testing.T) {
	// holdReply returns what waits until the next request has its server, and what lets the reply go.
	holdReply := func(w *world) (taken, release func()) {
		arrived, released := make(chan struct{}), make(chan struct{})
		w.cluster.Inject(lc.Fault{After: func() { close(arrived); <-released }})
		release = sync.OnceFunc(func() { close(released) })
		w.t.Cleanup(release)
		return func() { <-arrived }, release
	}
	scenarios(t, map[string]func(w *world){
		"it died with two servers taken and none bound": func(w *world) {
			m := w.accepted()
			_, err := w.Pool.Exec(w.t.Context(), `UPDATE river_job SET state = 'running', attempt = 1, attempted_at = now() WHERE args->>'match' = $1`, m.ID)
			w.Must(err)
			for range 2 {
				_, err := w.cluster.Client(clustertest.Fleet).Allocate(w.t.Context(), m.ID, false)
				w.Must(err)
			}
			w.start()
			w.overdue(m)
			w.ends(m, mm.Starting, 2)
			w.expect("requests", w.cluster.Requests(), 2)
		},
		"it is stopped, and hands its attempt on": func(w *world) {
			taken, _ := holdReply(w)
			stop, m := w.start(), w.accepted()
			taken()
			stop()
			w.start()
			w.ends(m, mm.Starting, 1)
			w.expect("requests", w.cluster.Requests(), 1)
		},
		"its match is voided meanwhile": func(w *world) {
			taken, release := holdReply(w)
			w.start()
			m := w.accepted()
			taken()
			w.Must(w.Void(w.t.Context(), m.ID, "staff", w.Now))
			release()
			w.ends(m, mm.Failed, 1)
		},
		"a later attempt has begun meanwhile": func(w *world) {
			taken, release := holdReply(w)
			w.start()
			m := w.accepted()
			taken()
			_, err := w.Pool.Exec(w.t.Context(), `UPDATE matches SET attempt = 2 WHERE id = $1`, m.ID) // whose job nobody works
			w.Must(err)
			release()
			w.awaitCount("attempts", "stale", 1)
			w.overdue(m)
			w.ends(m, mm.Starting, 3)
			w.expect("requests", w.cluster.Requests(), 1)
		},
		"its job is out of date": func(w *world) {
			m := w.accepted()
			w.Must(w.Void(w.t.Context(), m.ID, "staff", w.Now))
			w.start()
			w.awaitCount("attempts", "stale", 1)
			w.expect("requests", w.cluster.Requests(), 0)
		},
		"another region hangs with more jobs than there are workers": func(w *world) {
			hung := newWorld(w.t, w.Fixture)
			hung.cluster.SetStalled(true)
			stuck := hung.accepted()
			_, err := w.Pool.Exec(w.t.Context(), `INSERT INTO river_job (kind, queue, args, max_attempts)
				SELECT kind, queue, args, 1 FROM river_job, generate_series(1, 70) WHERE args->>'match' = $1`, stuck.ID)
			w.Must(err)
			w.start(hung)
			w.ends(w.accepted(), mm.Starting, 1)
			w.expect("attempts that ended first", w.counted("attempts", "failed")+w.counted("attempts", "stale"), 0)
			hung.cluster.SetStalled(false)
			hung.ends(stuck, mm.Starting, 1)
		},
	})
}

func TestAnAllocatorOutlivesPostgreSQLAtItsStartAndBetweenItsWrites(t *testing.T) {
	t.Parallel()
	w := newWorld(t, matchtest.New(t))
	admin, err := pgx.Connect(t.Context(), w.URL)
	w.Must(err)
	defer admin.Close(t.Context())
	limit := func(connections string) {
		_, err := admin.Exec(t.Context(), `ALTER DATABASE `+admin.Config().Database+` CONNECTION LIMIT `+connections)
		w.Must(err)
	}
	outage := func(n int, during func()) {
		limit("0")
		_, err := admin.Exec(t.Context(), `SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = current_database() AND usename = current_user AND pid <> pg_backend_pid()`)
		w.Must(err)
		w.Pool.Reset()
		during()
		w.until("a line about the outage", func() bool { return w.logged.count(`has an outage" of=PostgreSQL`) == n })
		limit("-1")
		w.until("a line about its end", func() bool { return w.logged.count(`is over" of=PostgreSQL`) == n })
	}
	m, arrived, reply := w.accepted(), make(chan struct{}), make(chan struct{})
	w.cluster.Inject(lc.Fault{Before: func() { close(arrived) }, Hold: reply})
	outage(1, func() { w.start() })
	<-arrived
	outage(2, func() { close(reply) })
	w.ends(m, mm.Starting, 1)
	w.expect("requests", w.cluster.Requests(), 1)
}
