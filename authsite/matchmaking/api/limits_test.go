package api_test

import (
	"bufio"
	"fmt"
	"net"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"dlmp/authsite/matchmaking/api"
	"dlmp/authsite/sitetest"
	"dlmp/gameserver/storage/pgtest"
)

func TestABadRequestGetsItsOwnRefusalAndChangesNothing(t *testing.T) {
	w := newWorld(t)
	p := w.start()
	ada := p.player("Ada")
	const good = `{"playlist":"duel","routes":["direct"],"latencies":{"eu":20}}`
	for _, c := range []struct {
		request, body string
		status        int
		code          string
	}{
		{"POST /tickets", "", 400, "malformed"},
		{"POST /tickets", "null", 400, "malformed"},
		{"POST /tickets", "[]", 400, "malformed"},
		{"POST /tickets", good + good, 400, "malformed"},
		{"POST /tickets", good[:20], 400, "malformed"},
		{"POST /tickets", `{"latencies":{"playlist":1}}`, 400, "malformed"},
		{"POST /tickets", `{"playlist":"duel","playlist":"duel","latencies":{"eu":20}}`, 400, "malformed"},
		{"POST /tickets", `{"Playlist":"duel","latencies":{"eu":20}}`, 400, "unknown_field"},
		{"POST /tickets", strings.Replace(good, "duel", "\xff", 1), 400, "malformed"},
		{"POST /tickets", strings.Replace(good, "duel", `\u0000`, 1), 404, "unknown_playlist"},
		{"POST /tickets", strings.Replace(good, "20", "null", 1), 400, "malformed"},
		{"POST /tickets", strings.Replace(good, "20", "20.5", 1), 400, "malformed"},
		{"POST /tickets", strings.Replace(good, "20", "-1", 1), 400, "bad_latencies"},
		{"POST /tickets", strings.Replace(good, "20", "10001", 1), 400, "bad_latencies"},
		{"POST /tickets", strings.Replace(good, "eu", "moon", 1), 400, "bad_latencies"},
		{"POST /tickets", good + strings.Repeat(" ", api.MaxBody-len(good)+1), 413, "too_large"},
		{"POST /tickets", strings.Replace(good, `"routes":["direct"],`, "", 1), 400, "malformed"},
		{"POST /tickets", strings.Replace(good, `"direct"`, "", 1), 400, "bad_routes"},
		{"POST /tickets", strings.Replace(good, `"direct"`, `"direct","direct"`, 1), 400, "bad_routes"},
		{"POST /tickets", strings.Replace(good, `"direct"`, `"direct","\u0000"`, 1), 400, "bad_routes"},
		{"POST /tickets", strings.Replace(good, "eu", "relayed", 1), 409, "no_usable_region"},
		{"POST /tickets?name=Bo", good, 400, "unknown_field"},
		{"GET /state?page=1", "", 400, "unknown_field"},
		{"GET /state", `{"account":"Bo"}`, 400, "unknown_field"},
		{"GET /socket?session=" + ada.Session.Token, "", 400, "unknown_field"},
		{"GET /socket", "", 400, "not_websocket"},
		{"GET /history?%zz", "", 400, "malformed"},
		{"GET /history?page=0", "", 400, "bad_page"},
		{"GET /history?page=401", "", 400, "bad_page"},
		{"GET /history?page=1&page=2", "", 400, "bad_page"},
		{"DELETE /tickets/%00%ff", "", 404, "unknown_ticket"},
		{"POST /matches/%00/accept", "", 404, "unknown_match"},
		{"POST /matches/m/accept", `{"slot":1}`, 400, "unknown_field"},
		{"POST /matches/m/join", `{}`, 400, "malformed"},
		{"POST /matches/m/join", `{"protocol_revision":0}`, 400, "bad_protocol_revision"},
		{"PUT /tickets", good, 405, "method_not_allowed"},
		{"GET /nothing", "", 404, "not_found"},
		{"GET //state", "", 404, "not_found"},
	} {
		p.send(c.request, c.body, ada.headers()...).expect(c.status, c.code)
	}
	for _, keys := range [][]string{{""}, {"a b"}, {"é"}, {strings.Repeat("k", 129)}, {"a", "Idempotency-Key", "b"}} {
		p.send("POST /tickets", good, ada.headers(append([]string{"Idempotency-Key"}, keys...)...)...).expect(http.StatusBadRequest, "bad_idempotency_key")
	}
	p.send("GET /socket", "", "Upgrade", "websocket", "Connection", "Upgrade").expect(http.StatusBadRequest, "not_websocket")
	if s := w.State(ada.id); s.Revision != 0 {
		t.Errorf("the state is %+v", s)
	}
	p.send("POST /tickets", good+strings.Repeat(" ", api.MaxBody-len(good)), ada.headers()...).expect(http.StatusOK, "")

	preflight := p.send("OPTIONS /tickets", "", "Origin", "https://elsewhere.example").Header
	if preflight.Get("Access-Control-Allow-Origin") != "*" || !strings.Contains(preflight.Get("Access-Control-Allow-Headers"), "Idempotency-Key") {
		t.Errorf("the preflight's answer has %v", preflight)
	}

	impatient := w.start(func(a *api.API) { a.Hurry(50*time.Millisecond, time.Minute) })
	conn := sitetest.Must(net.Dial("tcp", strings.TrimPrefix(impatient.origin, "http://")))
	defer conn.Close()
	fmt.Fprint(conn, "POST /api/v1/sessions HTTP/1.1\r\nHost: x\r\nContent-Length: 9\r\n\r\n{")
	if got := sitetest.Must(http.ReadResponse(bufio.NewReader(conn), nil)); got.StatusCode != http.StatusRequestTimeout {
		t.Errorf("half a body gets %s", got.Status)
	}
	impatient.dial().closes("timeout", 1008)
}

func TestAnAccountAndAnAddressEachHaveTheirOwnAllowance(t *testing.T) {
	w := newWorld(t)
	p := w.start()
	ada, bo := p.player("Ada"), p.player("Bo")
	w.pass(time.Minute)
	exhaust := func(allowance int, request string, status int, headers ...string) {
		t.Helper()
		for range allowance {
			p.send(request, "", headers...).expect(status, "")
		}
		p.send(request, "", headers...).expect(http.StatusTooManyRequests, "rate_limited")
	}
	exhaust(api.CallerRate, "GET /history?page=0", http.StatusBadRequest, ada.headers()...)
	sitetest.Must(bo.State(w.ctx))
	exhaust(api.AddressRate-1, "GET /state", http.StatusUnauthorized) // Ada's refused request was the address's.
	w.exempt.Store(true)
	w.refused(http.StatusTooManyRequests, "rate_limited")(ada.State(w.ctx))
	w.refused(0, "rate_limited")(ada.Watch(w.ctx))
	w.exempt.Store(false)
	w.pass(time.Minute)

	first := p.watch(ada)
	for range api.MaxAccountSockets - 1 {
		p.watch(ada)
	}
	w.refused(0, "too_many_sockets")(ada.Watch(w.ctx))
	first.Close()
	w.eventually("the two sockets have gone", func() bool { return p.sockets() == api.MaxAccountSockets-1 })
	p.watch(ada)
	for range api.MaxAddressSockets - api.MaxAccountSockets {
		p.dial()
	}
	w.refused(http.StatusTooManyRequests, "too_many_sockets")(bo.Watch(w.ctx))
	w.exempt.Store(true)
	p.watch(bo)
}

func TestWhilePostgreSQLIsAwayRequestsGet503AndSocketsMissNothing(t *testing.T) {
	w := newWorld(t)
	p := w.start()
	ada, bo := p.player("Ada"), p.player("Bo")
	sitetest.Must(ada.Queue(w.ctx, "duel", near))
	adas, bos := p.watch(ada), p.watch(bo)

	root := sitetest.Must(pgx.Connect(w.ctx, pgtest.AsSuperuser(t, w.URL)))
	defer root.Close(w.ctx)
	role := pgx.Identifier{w.Pool.Config().ConnConfig.User}.Sanitize()
	sitetest.Must(root.Exec(w.ctx, `ALTER ROLE `+role+` NOLOGIN`))
	sitetest.Must(root.Exec(w.ctx, `SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = current_database() AND pid <> pg_backend_pid()`))
	w.eventually("PostgreSQL has dropped them", func() (alone bool) {
		w.Must(root.QueryRow(w.ctx, `SELECT count(*) = 1 FROM pg_stat_activity WHERE datname = current_database()`).Scan(&alone))
		return alone
	})
	for range 3 {
		p.send("GET /health", "").expect(http.StatusServiceUnavailable, "unavailable")
		w.refused(http.StatusServiceUnavailable, "unavailable")(bo.Queue(w.ctx, "duel", near))
	}
	w.refused(0, "unavailable")(ada.Watch(w.ctx))

	// Other processes make changes that nobody here can hear of.
	sitetest.Must(root.Exec(w.ctx, `SET search_path = dlmp_match; UPDATE tickets SET state = 'ended', reason = 'expired'; UPDATE players SET revision = revision + 1`))
	sitetest.Must(root.Exec(w.ctx, `UPDATE sessions SET ended = TRUE WHERE account_id = $1`, bo.id))
	sitetest.Must(root.Exec(w.ctx, `ALTER ROLE `+role+` LOGIN`))
	sitetest.Must(adas.Await(w.ctx, api.Idle))
	w.ending(bos, "no_session")
	p.send("GET /health", "").expect(http.StatusOK, "")
	if log := w.log.String(); strings.Count(log, `has an outage" of=PostgreSQL`) != 1 || strings.Count(log, `outage is over" of=PostgreSQL`) != 1 {
		t.Errorf("the log:\n%s", log)
	}
}
