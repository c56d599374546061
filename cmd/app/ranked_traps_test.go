package app_test

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"time"

	"github.com/jackc/pgx/v5"

	"dlmp/authsite/matchmaking"
	"dlmp/authsite/matchmaking/api"
	"dlmp/authsite/matchmaking/api/apiclient"
	"dlmp/authsite/matchmaking/localcluster"
	"dlmp/gameserver/client"
)

// unhurriedConfig leaves it to a test to say when a proposal is overdue, and has one region, so one fleet.
const unhurriedConfig = `
[matchmaking]
accept_timeout = "5m"
[matchmaking.regions.eu]
[settings.duel]
countdown_seconds = 0
results_seconds = 0
`

var nearEurope = map[string]int{"eu": 20}

// The moments at which a trap holds a transaction.
const (
	// midWay is just after the write. A process that is killed there commits nothing.
	midWay = "NOT DEFERRABLE"
	// atCommit is when the process has asked to commit. If it is killed there the commit stands, and it never hears so.
	atCommit = "INITIALLY DEFERRED"
)

// trap holds whichever transaction next makes a write, such as "INSERT ON tickets", of a row that meets the condition.
// Its result waits until one is held, kills the process with SIGKILL, and lets PostgreSQL finish with the transaction.
func (r *ranked) trap(moment, write, condition string) (spring func(victim *role)) {
	ctx := r.t.Context()
	conn := must(pgx.ConnectConfig(ctx, r.Store.Pool.Config().ConnConfig))
	r.t.Cleanup(func() { _ = conn.Close(context.Background()) })
	lock := conn.PgConn().PID()
	must(conn.Exec(ctx, fmt.Sprintf(`
		SELECT pg_advisory_lock(%[1]d);
		CREATE FUNCTION trap_%[1]d() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN PERFORM pg_advisory_xact_lock_shared(%[1]d); RETURN NULL; END';
		CREATE CONSTRAINT TRIGGER trap_%[1]d AFTER %s %s FOR EACH ROW WHEN (%s) EXECUTE FUNCTION trap_%[1]d()`, lock, write, moment, condition)))
	return func(victim *role) {
		r.t.Helper()
		var backend int
		poll(r.t, fmt.Sprint(victim.Roles, " to ", write), func() bool {
			return conn.QueryRow(ctx, `SELECT pid FROM pg_locks WHERE locktype = 'advisory' AND objid = $1 AND NOT granted`, lock).Scan(&backend) == nil
		})
		victim.Kill()
		must(0, conn.Close(ctx))
		r.awaitRows(0, `pg_stat_activity WHERE pid = $1`, backend)
	}
}

func (r *ranked) execute(sql string, args ...any) {
	must(r.Store.Pool.Exec(r.t.Context(), sql, args...))
}

// countRows takes what follows FROM.
func (r *ranked) countRows(rows string, args ...any) (n int) {
	must(0, r.Store.Pool.QueryRow(r.t.Context(), `SELECT count(*) FROM `+rows, args...).Scan(&n))
	return n
}

func (r *ranked) wantRows(n int, rows string, args ...any) {
	r.t.Helper()
	if got := r.countRows(rows, args...); got != n {
		r.t.Fatalf("there are %d %s, want %d", got, rows, n)
	}
}

func (r *ranked) awaitRows(n int, rows string, args ...any) {
	r.t.Helper()
	poll(r.t, fmt.Sprint(n, " ", rows), func() bool { return r.countRows(rows, args...) == n })
}

// awaitPhase watches as a player's client does.
func (r *ranked) awaitPhase(player *apiclient.Client, phase api.Phase) api.State {
	r.t.Helper()
	socket := must(player.Watch(patience(r.t)))
	defer socket.Close()
	state, err := socket.Await(patience(r.t), phase)
	if err != nil {
		r.t.Fatal(err)
	}
	return state
}

// awaitLook waits until a matcher has indexed a ticket and found nobody for it.
// Its next look is then its backstop, on a whole second. A mere claim moves the look too, but before the ticket is indexed.
func (r *ranked) awaitLook(ticket string) {
	r.t.Helper()
	r.awaitRows(1, `tickets WHERE id = $1 AND state = 'waiting' AND look_at > queued_at AND look_at = date_trunc('second', look_at)`, ticket)
}

// makeOverdue stands in for waiting out the deadline of a match's present state and attempt, and returns once maintenance has acted.
func (r *ranked) makeOverdue(match string, state matchmaking.MatchState, attempt int) {
	r.t.Helper()
	poll(r.t, "maintenance to move the match on", func() bool { // again and again, since a last heartbeat may be under way
		const still = `id = $1 AND state = $2 AND attempt = $3`
		return must(r.Store.Pool.Exec(r.t.Context(), `UPDATE matches SET deadline = $4 WHERE `+still, match, state, attempt, time.Now().Add(-time.Second))).RowsAffected() == 0
	})
}

// enterMatch takes a player from its assignment into the game.
func (r *ranked) enterMatch(player *apiclient.Client) *client.Client {
	r.t.Helper()
	var assignment client.Assignment
	match := r.awaitPhase(player, api.Assigned).Match.ID
	must(0, json.Unmarshal(must(json.Marshal(must(player.Join(patience(r.t), match, client.Revision)))), &assignment))
	game := must(client.Join(patience(r.t), assignment, client.Options{HTTPClient: r.HTTP}))
	r.t.Cleanup(game.Close)
	return game
}

// onlyServer returns the name of the one that is allocated.
func (r *ranked) onlyServer() string {
	r.t.Helper()
	var names []string
	for _, s := range r.Cluster.Servers() {
		if s.State == localcluster.Allocated {
			names = append(names, s.Name)
		}
	}
	if len(names) != 1 {
		r.t.Fatalf("the allocated servers are %v, want one", names)
	}
	return names[0]
}

func (r *ranked) awaitReadyServer() {
	must(0, r.Cluster.Await(patience(r.t), func(servers []localcluster.Server) bool {
		return len(servers) > 0 && servers[len(servers)-1].State == localcluster.Ready
	}))
}

// hasCounted reports whether a counter with no labels is above zero.
func (p *role) hasCounted(counter string) bool {
	response := must(http.Get(p.Metrics))
	defer response.Body.Close()
	return regexp.MustCompile(`(?m)^` + counter + ` [1-9]`).Match(must(io.ReadAll(response.Body)))
}
