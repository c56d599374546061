package api_test

import (
	"context"
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/coder/websocket"
	"github.com/prometheus/client_golang/prometheus"

	"dlmp/authsite/matchmaking/api"
	"dlmp/authsite/sitetest"
)

// wire is a socket that reads only when asked, and holds each message to openapi.yaml.
type wire struct {
	*world
	conn *websocket.Conn
}

func (p *process) dial() wire { return p.dialWith(p.http) }

func (p *process) dialWith(client *http.Client) wire {
	p.t.Helper()
	conn, _, err := websocket.Dial(p.ctx, p.origin+api.Prefix+"/socket", &websocket.DialOptions{HTTPClient: client, HTTPHeader: http.Header{"Origin": {"https://elsewhere.example"}}})
	p.Must(err)
	p.t.Cleanup(func() { _ = conn.CloseNow() })
	return wire{p.world, conn}
}

func (p *process) sockets() int {
	registry := prometheus.NewRegistry()
	registry.MustRegister(p.Collectors()...)
	all := sitetest.Must(registry.Gather())
	return int(all[len(all)-1].GetMetric()[0].GetGauge().GetValue())
}

func (w wire) write(text string) wire {
	w.t.Helper()
	w.Must(w.conn.Write(w.ctx, websocket.MessageText, []byte(text)))
	return w
}

func (w wire) say(format string, args ...any) wire {
	w.t.Helper()
	text := fmt.Sprintf(format, args...)
	w.Must(fits("ClientMessage", []byte(text)))
	return w.write(text)
}

func (w wire) hello(p player) wire { return w.say(`{"type":"hello","session":%q}`, p.Session.Token) }

// next returns a message in short, such as "state 2".
func (w wire) next() string {
	w.t.Helper()
	_, data, err := w.conn.Read(w.ctx)
	w.Must(err)
	w.Must(fits("ServerMessage", data))
	var m api.ServerMessage
	switch w.Must(json.Unmarshal(data, &m)); m.Type {
	case api.StateMessage:
		return fmt.Sprint("state ", m.State.Revision)
	case api.CurrentMessage:
		return fmt.Sprint("current ", *m.Revision)
	default:
		return "error " + m.Error.Code
	}
}

func (w wire) gets(want string) wire {
	w.t.Helper()
	if got := w.next(); got != want {
		w.t.Errorf("got %s, want %s", got, want)
	}
	return w
}

func (w wire) closes(code string, status websocket.StatusCode) {
	w.t.Helper()
	if code != "" {
		w.gets("error " + code)
	}
	if _, _, err := w.conn.Read(w.ctx); websocket.CloseStatus(err) != status {
		w.t.Errorf("got %v, want the status %d", err, status)
	}
}

func TestASocketResyncsFromARevisionAndTakesNothingElse(t *testing.T) {
	w := newWorld(t)
	p := w.start(func(a *api.API) { a.Hurry(time.Minute, time.Minute) })
	ada, bo := p.player("Ada"), p.player("Bo")
	s := p.dial().hello(ada).gets("state 0")
	w.Queue(bo.id, "duel", "eu") // which is none of Ada's business
	s.say(`{"type":"resync","revision":0}`).gets("current 0")
	w.Queue(ada.id, "duel", "eu")
	s.gets("state 1").say(`{"type":"resync"}`).gets("state 1")
	for has, want := range map[int]string{0: "state 1", 1: "current 1", 99: "state 1"} {
		s.say(`{"type":"resync","revision":%d}`, has).gets(want)
		_ = p.dial().say(`{"type":"hello","session":%q,"revision":%d}`, ada.Session.Token, has).gets(want).conn.CloseNow()
	}

	for first, code := range map[string]string{
		`{"type":"hello"}`: "no_session", `{"type":"hello","session":"guess"}`: "no_session", `{"type":"resync"}`: "malformed",
		`hello`: "malformed", `{"type":"hello","revision":-1}`: "malformed", `{"type":"hello","account":"Bo"}`: "unknown_field",
	} {
		p.dial().write(first).closes(code, websocket.StatusPolicyViolation)
	}
	p.dial().hello(ada).gets("state 1").hello(bo).closes("malformed", websocket.StatusPolicyViolation)
	p.dial().write(strings.Repeat(" ", api.MaxMessage+1)).closes("", websocket.StatusMessageTooBig)

	chatty := p.dial().hello(bo)
	for range api.CallerRate {
		chatty.gets("state 1").write(`{"type":"resync"}`)
	}
	chatty.closes("rate_limited", websocket.StatusTryAgainLater)

	go p.stop()
	s.closes("unavailable", websocket.StatusTryAgainLater)
	w.refused(http.StatusServiceUnavailable, "unavailable")(ada.Watch(w.ctx))
}

// pipeListener accepts one connection that has no buffer, so that a client who does not read holds up the very next write.
type pipeListener struct {
	net.Listener
	conn net.Conn
}

func (l *pipeListener) Accept() (conn net.Conn, err error) {
	if conn, l.conn = l.conn, nil; conn == nil {
		err = net.ErrClosed
	}
	return conn, err
}

func (*pipeListener) Close() error { return nil }

func TestASlowClientSkipsToTheLatestStateAndHoldsUpNobody(t *testing.T) {
	w := newWorld(t)
	p := w.start()
	ada := p.player("Ada")
	ours, theirs := net.Pipe()
	_ = http.Serve(&pipeListener{conn: theirs}, p.API)
	slow := p.dialWith(&http.Client{Transport: &http.Transport{DialContext: func(context.Context, string, string) (net.Conn, error) { return ours, nil }}})
	slow.hello(ada).gets("state 0")
	quick := p.dial().hello(ada).gets("state 0")
	for revision := 1; revision < 10; revision += 2 {
		ticket := w.Queue(ada.id, "duel", "eu")
		quick.gets(fmt.Sprint("state ", revision))
		w.Must(w.Cancel(w.ctx, w.As(ada.id), ticket.ID))
		quick.gets(fmt.Sprint("state ", revision+1))
	}
	if slow.next() != "state 10" { // One may have been on its way.
		slow.gets("state 10")
	}
}

func TestPresenceLastsWhileASocketAnswersAndItsFailureFailsNoRequest(t *testing.T) {
	w := newWorld(t)
	p, redis := w.start(func(a *api.API) { a.Hurry(time.Minute, 20*time.Millisecond) }), w.redis.Cache()
	ada, bo, cy := p.player("Ada"), p.player("Bo"), p.player("Cy")
	p.watch(ada)
	_ = p.dial().hello(ada).gets("state 0").gets("current 0").conn.CloseNow()
	impatient := w.start(func(a *api.API) { a.Hurry(300*time.Millisecond, 20*time.Millisecond) })
	impatient.dial().hello(cy)
	w.eventually("the socket that answers no ping has gone", func() bool { return impatient.sockets() == 0 })
	w.redis.Lapse()
	absent := func() []string { return sitetest.Must(redis.Absent(w.ctx, []string{ada.id, bo.id, cy.id})) }
	w.eventually("only Ada is present", func() bool { return slices.Equal(absent(), []string{bo.id, cy.id}) })
	if sitetest.Must(bo.State(w.ctx)); slices.Contains(absent(), bo.id) {
		t.Error("a request is no presence")
	}

	w.redis.Stop()
	sitetest.Must(bo.Queue(w.ctx, "duel", near))
	p.watch(cy)
	w.eventually("the outage is logged", func() bool { return strings.Contains(w.log.String(), `has an outage" of=Redis`) })
}

// Such an answer would have a lower revision than the client may hold, which means that the site has been restored.
func TestAHelloIsNeverAnsweredWithAStateThatWasReadBeforeIt(t *testing.T) {
	w := newWorld(t)
	p := w.start()
	ada := p.player("Ada")
	w.exec(`INSERT INTO players VALUES ($1, 1)`, ada.id)
	w.exec(`INSERT INTO penalties VALUES ($1, 'm', 'declined', now(), now() + interval '1 hour')`, ada.id)
	// A read of her state waits for this lock, after it has taken its snapshot.
	w.exec(`ALTER TABLE penalties ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY`)
	w.exec(`CREATE POLICY slow ON penalties USING (pg_advisory_xact_lock_shared(1)::text = '')`)
	tx := sitetest.Must(w.Pool.Begin(w.ctx))
	defer func() { _ = tx.Rollback(w.ctx) }()
	sitetest.Must(tx.Exec(w.ctx, `SELECT pg_advisory_xact_lock(1)`))

	p.dial().hello(ada)
	w.eventually("the read waits", func() bool { return w.holds(`count(*) = 1 ` + waiter) })
	w.exec(`UPDATE players SET revision = 2`)
	second := p.dial().say(`{"type":"hello","session":%q,"revision":2}`, ada.Session.Token)
	w.eventually("both are attached", func() bool { return p.SocketsOf(ada.id) == 2 })
	w.Must(tx.Rollback(w.ctx))
	second.gets("current 2")
}
