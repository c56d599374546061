package matchmaking_test

import (
	"fmt"
	"testing"

	mm "dlmp/authsite/matchmaking"
)

func (f fixture) application(account, key string) mm.Application {
	return mm.Application{Request: mm.Request{Account: account, Key: key, Now: f.Now}, Playlist: "duel", Latencies: map[string]int{"eu": 20}, Routes: mm.RouteKinds()}
}

func TestApplicationsShareATransactionAndEachKeepsItsOwnTicket(t *testing.T) {
	f := newFixture(t)
	_, err := f.Pool.Exec(t.Context(), `INSERT INTO ratings VALUES ($1, 'duel', 1700, 50, 0.06, 1, 0, 0, now()), ($1, 'doubles', 900, 50, 0.06, 1, 0, 0, now())`, f.bob)
	f.Must(err)
	ada, bob := f.application(f.ada, ""), f.application(f.bob, `"k\`)
	ada.Playlist, ada.Latencies = "doubles", map[string]int{"na": 70}
	f.Must(f.Enqueue(t.Context(), ada, bob))
	if n := f.column(`SELECT count(DISTINCT xmin::text) FROM tickets`); n != "1" {
		t.Errorf("they took %s transactions", n)
	}
	for account, want := range map[string]string{f.ada: "1 doubles 1500 map[na:70]", f.bob: "1 duel 1700 map[eu:20]"} {
		if s := f.State(account); fmt.Sprintf("%d %s %v %v", s.Revision, s.Ticket.Playlist, s.Ticket.Rating, s.Ticket.Latencies) != want || s.Ticket.Account != account {
			t.Errorf("revision %d has %+v, want %s", s.Revision, s.Ticket, want)
		}
	}
}

func TestARefusedApplicationLeavesNoTraceAndSendsThoseWithItApart(t *testing.T) {
	f := newFixture(t)
	f.Must(f.Answer(t.Context(), f.As(f.bob), f.Duel(f.ada, f.bob, "eu").ID, mm.Declined)) // Ada waits, and Bob is penalised.
	f.Must(f.Enqueue(t.Context(), f.application("cy", "used")))
	unknown, reused, stranded := f.application("di", "k"), f.application("cy", "used"), f.application("di", "k")
	unknown.Playlist, reused.Playlist = "chess", "doubles"
	stranded.Latencies, stranded.Routes = map[string]int{"relayed": 20}, []mm.RouteKind{mm.DirectRoute}
	for i, c := range []struct {
		odd  mm.Application
		want error
	}{
		{f.application(f.ada, "k"), mm.ErrAlreadyQueued},
		{f.application(f.bob, "k"), mm.ErrPenalised},
		{f.application("cy", "used"), nil},
		{reused, mm.ErrKeyReused},
		{unknown, mm.ErrUnknownPlaylist},
		{stranded, mm.ErrNoRegion},
	} {
		before := f.State(c.odd.Account).Revision
		f.refused(f.Enqueue(t.Context(), f.application("first", "k"), c.odd, f.application("last", "")), mm.ErrApart)
		f.refused(f.Enqueue(t.Context(), c.odd), c.want)
		if after := f.State(c.odd.Account).Revision; after != before {
			t.Errorf("case %d: the revision went from %d to %d", i, before, after)
		}
	}
	f.refused(f.Enqueue(t.Context(), f.application("first", "k"), f.application("first", "k")), mm.ErrApart)
	f.refused(f.Enqueue(t.Context(), f.application("last", ""), f.application("last", "")), mm.ErrApart)
	if left := f.column(`SELECT account_id FROM idempotency_keys WHERE key = 'k' UNION SELECT account_id FROM players WHERE account_id IN ('first', 'last')`); left != "" {
		t.Errorf("a refusal left a trace of %s", left)
	}
}

func TestNoCommandReadsTheWholeQueueWhenItWasEmptyAtTheLastAnalysis(t *testing.T) {
	f := newFixture(t)
	exec := func(statements string) {
		_, err := f.Pool.Exec(t.Context(), statements)
		f.Must(err)
	}
	const crowd = `INSERT INTO tickets SELECT '%[1]s' || n, '%[1]s' || n, 'duel', 1500, '{}', '%[1]s', '', NULL, now(), now(), '{}', '{}' FROM generate_series(1, %d) n`
	exec(`ALTER TABLE tickets SET (autovacuum_enabled = off); ALTER TABLE ratings SET (autovacuum_enabled = off);` + fmt.Sprintf(crowd, "ended", 5000))
	exec(`VACUUM ANALYZE tickets, ratings`)
	exec(fmt.Sprintf(crowd, "waiting", 1000) + `; INSERT INTO ratings SELECT 'rated' || n, 'duel', 1500, 50, 0.06, 1, 0, 0, now() FROM generate_series(1, 1000) n`)

	f.Must(f.Answer(t.Context(), f.As(f.bob), f.Duel(f.ada, f.bob, "eu").ID, mm.Declined))
	f.Must(f.Cancel(t.Context(), f.As(f.ada), f.State(f.ada).Ticket.ID))
	for _, conn := range f.Pool.AcquireAllIdle(t.Context()) {
		_, err := conn.Exec(t.Context(), `SELECT pg_stat_force_next_flush()`)
		conn.Release()
		f.Must(err)
	}
	const read = `SELECT indexrelname FROM pg_stat_user_indexes WHERE relname IN ('tickets', 'ratings') AND idx_tup_read `
	if whole, some := f.column(read+`>= 1000`), f.column(read+`> 0`); whole != "" || some == "" {
		t.Errorf("of the indexes %q, it read %q whole", some, whole)
	}
}
