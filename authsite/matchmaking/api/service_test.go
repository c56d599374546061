package api_test

import (
	"context"
	"net/http"
	"testing"
	"time"

	"dlmp/authsite/link"
	"dlmp/authsite/matchmaking"
	"dlmp/authsite/matchmaking/api"
	"dlmp/authsite/matchmaking/matchtest"
	"dlmp/authsite/sitetest"
)

// waiter finds the statements that wait for a lock.
const waiter = `FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'`

func (w *world) holds(condition string, args ...any) (holds bool) {
	w.Must(w.Pool.QueryRow(w.ctx, `SELECT `+condition, args...).Scan(&holds))
	return holds
}

// serve lets time pass, no faster than the processes beat.
func (w *world) serve(d time.Duration, processes int) {
	for end := w.Now.Add(d); ; w.pass(min(matchmaking.ServiceGap, end.Sub(w.Now))) {
		w.eventually("each process beats", func() bool {
			return w.holds(`count(*) = $2 FROM api_runs WHERE seen_at = $1 AND NOT stopped`, w.Now, processes)
		})
		if w.Now.Equal(end) {
			return
		}
	}
}

func TestAnAcceptanceThatAnOutageKeepsOutCostsNoPenaltyButHangingUpDoes(t *testing.T) {
	w := newWorld(t)
	quick := func(a *api.API) { a.BeatEvery(10 * time.Millisecond) }
	one, two := w.start(quick), w.start(quick)
	// stall has an acceptance wait in PostgreSQL, and cuts it off there.
	stall := func(p player, match string, cut func(hangUp func())) error {
		tx := sitetest.Must(w.Pool.Begin(w.ctx))
		defer func() { _ = tx.Rollback(w.ctx) }()
		sitetest.Must(tx.Exec(w.ctx, `SELECT FROM matches WHERE id = $1 FOR UPDATE`, match))
		ctx, hangUp := context.WithCancel(w.ctx)
		defer hangUp()
		done := make(chan error)
		go func() {
			_, err := p.Accept(ctx, match)
			done <- err
		}()
		w.eventually("the acceptance waits", func() bool { return w.holds(`count(*) = 1 ` + waiter) })
		cut(hangUp)
		w.eventually("it has been given up", func() bool { return w.holds(`count(*) = 0 ` + waiter) })
		return <-done
	}
	processes := 2
	for _, c := range []struct {
		name  string
		fault func(p player, match string)
		want  matchmaking.TicketReason
	}{
		{"the player closes the socket", func(p player, _ string) { two.watch(p).Close() }, matchmaking.TicketUnanswered},
		{"the player hangs up on an acceptance", func(p player, match string) {
			_ = stall(p, match, func(hangUp func()) { hangUp() })
		}, matchmaking.TicketUnanswered},
		{"PostgreSQL drops the acceptance", func(p player, match string) {
			err := stall(p, match, func(func()) { w.exec(`SELECT pg_terminate_backend(pid) ` + waiter) })
			w.refused(http.StatusServiceUnavailable, "unavailable")(nil, err)
		}, matchmaking.TicketOutage},
		{"the beats fail", func(player, string) {
			w.exec(`CREATE SEQUENCE tries`)
			w.exec(`CREATE FUNCTION refuse() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN PERFORM nextval('tries'); RAISE disk_full; END $$`)
			w.exec(`CREATE TRIGGER refuse BEFORE INSERT ON api_runs EXECUTE FUNCTION refuse()`)
			w.eventually("a beat has failed", func() bool { return w.holds(`is_called FROM tries`) })
			w.exec(`DROP TRIGGER refuse ON api_runs`)
		}, matchmaking.TicketOutage},
		{"one of the processes is stopped", func(player, string) {
			two.stop()
			processes--
		}, matchmaking.TicketUnanswered},
	} {
		w.serve(2*matchmaking.ServiceGap, processes)
		ada, bo := one.player("Ada"), two.player("Bo")
		m := w.Duel(ada.id, bo.id, "eu")
		sitetest.Must(ada.Accept(w.ctx, m.ID))
		c.fault(bo, m.ID)
		w.serve(w.Rules.AcceptTimeout, processes)
		w.Must(w.Repair(w.ctx, m.ID, tenPoints, w.Now))
		state := read[api.State](one.send("GET /state", "", bo.headers()...))
		if state.Ticket.Ended != c.want || (state.Penalty == nil) != (c.want == matchmaking.TicketOutage) || sitetest.Must(ada.State(w.ctx)).Phase != api.Queued {
			t.Errorf("when %s, the ticket is %+v and the penalty %+v", c.name, state.Ticket, state.Penalty)
		}
	}
}

func TestAServerThatABrowserCannotReachIsRefusedAndItsPlayerIsToldWhy(t *testing.T) {
	w := newWorld(t)
	p := w.start()
	ada, bo := p.player("Ada"), w.Account("Bo")
	ada.Routes = []matchmaking.RouteKind{matchmaking.WebSocketRoute}
	sitetest.Must(ada.Queue(w.ctx, "duel", map[string]int{"eu": 20, "na": 90}))
	id := sitetest.Must(w.Propose(w.ctx, "duel", "eu", [2][]matchmaking.Ticket{{*w.State(ada.id).Ticket}, {w.Queue(bo, "duel", "eu")}}, w.Now))
	w.Advance(w.Read(id), matchmaking.Starting)
	p.call(w.Keys[id], link.CallRegistration, id, link.Route{Direct: matchtest.Route.Direct}).expect(http.StatusBadRequest, "unreachable")
	state := sitetest.Must(ada.State(w.ctx))
	want := api.Avoidance{Region: "eu", Fault: matchmaking.NoRoute, Until: w.Now.Add(matchmaking.RouteMemory).UTC()}
	if state.Phase != api.Queued || state.Match.Status != matchmaking.Failed || state.Penalty != nil || !state.Ticket.Excused || len(state.Ticket.Avoids) != 1 || state.Ticket.Avoids[0] != want {
		t.Errorf("the player is %+v, with %+v", state, state.Ticket)
	}
}
