package ranked_test

import (
	"context"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"dlmp/authsite/link"
	"dlmp/authsite/matchmaking"
	"dlmp/authsite/matchmaking/api"
	"dlmp/authsite/matchmaking/maintenance"
	"dlmp/authsite/matchmaking/matchtest"
	"dlmp/authsite/settings"
	"dlmp/authsite/sitetest"
	"dlmp/web/browsertest"
)

// gateway is a proxy in front of the real API, on an origin of its own.
type gateway struct {
	api atomic.Pointer[api.API]
	// loseAnswer makes the next command take effect and be answered with 502.
	loseAnswer atomic.Bool
	// noSockets makes it a proxy that passes no WebSocket.
	noSockets atomic.Bool
	// keys has the idempotency key of each command.
	keys chan string
}

func (g *gateway) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	key, behind := r.Header.Get("Idempotency-Key"), g.api.Load()
	if key != "" {
		g.keys <- key
	}
	if key != "" && g.loseAnswer.Swap(false) {
		behind.ServeHTTP(httptest.NewRecorder(), r)
	} else if behind != nil && (r.Header.Get("Upgrade") == "" || !g.noSockets.Load()) {
		behind.ServeHTTP(w, r)
		return
	}
	w.Header().Set("Access-Control-Allow-Origin", "*")
	w.WriteHeader(http.StatusBadGateway)
}

type everyonePresent struct{}

func (everyonePresent) Present(context.Context, ...string) error { return nil }

// start puts a new process of the API behind the gateway.
func (g *gateway) start(s *sitetest.Site, f *matchtest.Fixture) (stop func()) {
	a := api.New(api.Options{Store: f.Store, Site: f.Site, Issuer: s.Server.URL, Presence: everyonePresent{}})
	ctx, cancel := context.WithCancel(context.Background())
	var running sync.WaitGroup
	running.Go(func() { _ = a.Run(ctx) })
	g.api.Store(a)
	stop = func() {
		g.api.Store(nil)
		cancel()
		running.Wait()
	}
	s.T.Cleanup(stop)
	return stop
}

func serve(t *testing.T, h http.Handler) string {
	server := httptest.NewUnstartedServer(h)
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.StartTLS()
	t.Cleanup(server.Close)
	return server.URL
}

func TestInABrowserAPlayerGoesThroughEveryStateOfTheQueue(t *testing.T) {
	t.Parallel()
	g := &gateway{keys: make(chan string, 100)}
	s, f := sitetest.NewRanked(t, serve(t, g))
	// It is Europe's probe, and every match's server.
	elsewhere := serve(t, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "<!DOCTYPE html>") }))
	f.Rules.Regions[0].ProbeURL, f.Rules.Playlists[1].Name = elsewhere+"/ping", "<b>Doubles</b>"
	stopAPI := g.start(s, f)
	ctx, b, name := t.Context(), browsertest.New(t), strings.Repeat("W", 32)
	s.Member(name)
	me, rival := s.AccountID(name), f.Account(sitetest.Markup)

	see := func(picture, phase string, texts ...string) {
		t.Helper()
		b.Wait("document.querySelector('#queue').dataset.phase === " + browsertest.Quote(phase))
		for _, text := range texts {
			b.WaitText("#queue > .stack", text)
		}
		if picture != "" {
			sitetest.Look(t, b, "queue-"+picture)
		}
	}
	find := func() {
		t.Helper()
		b.Click("[data-playlist=duel] [data-do=find]")
		see("", "queued")
	}
	propose := func() *matchmaking.Match {
		if ticket := f.State(rival).Ticket; ticket == nil || ticket.State == matchmaking.Ended {
			f.Queue(rival, "duel", "eu")
		}
		return f.Read(sitetest.Must(f.Propose(ctx, "duel", "eu", [2][]matchmaking.Ticket{{*f.State(me).Ticket}, {*f.State(rival).Ticket}}, f.Now)))
	}
	accept := func() *matchmaking.Match {
		t.Helper()
		m := propose()
		b.Click("[data-do=accept]")
		see("", "proposed", "1 of 2 accepted", "You have accepted")
		return m
	}
	assign := func(m *matchmaking.Match, route link.Route) {
		f.Must(f.Register(ctx, m.ID, f.Advance(m, matchmaking.Starting).ServerKey, route, f.Now))
	}
	execute := func(statements string) { sitetest.Must(f.Pool.Exec(ctx, statements)) }

	t.Log("playlists and regions")
	s.LogIn(b, name, "/ranked")
	see("idle", "idle", "1500", "<b>Doubles</b>", "needs Steam", " ms", "not measured", "needs Steam's relay")
	b.Wait("document.querySelector('[data-playlist=steam] button').disabled")

	t.Log("an answer that was overtaken is dropped")
	var applied []int
	b.Eval(`import("/assets/ranked/feed.js").then(async ({Feed}) => {
		const applied = [], feed = new Feed(null, {changed: (state) => applied.push(state.revision)}), slow = Promise.withResolvers();
		await feed.take({revision: 1});
		const overtaken = feed.take(slow.promise);
		await feed.take({revision: 3});
		slow.resolve({revision: 2});
		await Promise.all([overtaken, feed.take({revision: 3})]);
		return applied;
	})`, &applied)
	if !slices.Equal(applied, []int{1, 3}) {
		t.Errorf("the revisions %v were applied", applied)
	}

	t.Log("a command whose answer is lost is sent again under its key")
	g.loseAnswer.Store(true)
	find()
	if first, second := <-g.keys, <-g.keys; first != second {
		t.Errorf("the keys are %s and %s", first, second)
	}
	if l := f.State(me).Ticket.Latencies; len(l) != 2 || l["eu"] == 0 || l["na"] < 50 || l["na"] > 100 {
		t.Errorf("the latencies are %v", l)
	}
	if routes := f.State(me).Ticket.Routes; !slices.Equal(routes, []matchmaking.RouteKind{matchmaking.WebSocketRoute}) {
		t.Errorf("a browser's ticket has the routes %v", routes)
	}
	see("queued", "queued", "Finding a match", "0:")
	b.Wait("document.querySelector('.pills a').target === '_blank'")
	b.Click("[data-do=cancel]")
	b.Click("[data-do=region][data-subject=na]")
	find()
	if l := f.State(me).Ticket.Latencies; len(l) != 1 {
		t.Errorf("with a region turned off, the latencies are %v", l)
	}

	t.Log("a proposal draws attention, and hides the opponent")
	m := propose()
	b.Wait("document.title.includes('Match found') && document.activeElement.dataset.do === 'accept' && !document.body.innerText.includes('alert')")
	see("proposed", "proposed", "0 of 2 accepted", "Europe", "keeps you out of the queue")
	b.Press("Enter")
	see("accepted", "proposed", "1 of 2 accepted")
	b.Wait("!document.title.includes('Match found')")
	f.Must(f.Answer(ctx, f.As(rival), m.ID, matchmaking.Declined))
	see("", "queued", "Not everyone accepted", "You keep your place")
	sitetest.Must(f.LiftPenalty(ctx, rival, m.ID, "Owner"))

	t.Log("the provider fails")
	execute(`UPDATE tickets SET latencies = latencies || '{"na": 90}'`)
	m = f.Advance(accept(), matchmaking.Allocating)
	see("allocating", "allocating", "Finding a server", sitetest.Markup)
	f.Must(f.AttemptFailed(ctx, matchmaking.AllocateJob{Match: m.ID, Attempt: 1}, "no capacity", true, f.Now))
	see("failed", "queued", "not your fault, and you keep your place", "Europe could not start a server, so the search leaves it out for")

	t.Log("the page goes to the match once, and after that only when asked")
	m = propose()
	see("again", "proposed", "Europe could not start a server", "declining this one brings no penalty")
	b.Click("[data-do=accept]")
	see("", "proposed", "1 of 2 accepted")
	assign(m, link.Route{WebSocket: "wss" + strings.TrimPrefix(elsewhere, "https")})
	for generation := 1; generation <= 2; generation++ {
		b.Wait("location.href.startsWith(" + browsertest.Quote(elsewhere+"/play#") + ")")
		var fragment string
		b.Eval("location.hash.slice(1)", &fragment)
		b.Goto(s.Server.URL + "/ranked")
		see("assigned", "assigned", "Rejoin")
		if sent, m := sitetest.Must(url.ParseQuery(fragment)), f.Read(m.ID); sent.Get("key") != m.ServerKey || sent.Get("join") == "" || m.Participant(me).Generation != generation {
			t.Fatalf("join %d has the fragment %s, in %+v", generation, fragment, m)
		}
		if generation == 1 {
			b.Click("[data-do=join]")
		}
	}
	f.Advance(m, matchmaking.Reported)
	see("settling", "settling", "Working out the ratings")
	f.Must(f.Settle(ctx, m.ID, maintenance.Rate, f.Now))
	b.WaitText("[data-playlist=duel] .rating", "1662")
	see("won", "idle", "Victory", "1500 → 1662 +162")

	t.Log("a server with no route for browsers")
	execute(`UPDATE sessions SET ended = TRUE`) // The page opens another.
	find()
	m = f.Advance(accept(), matchmaking.Starting)
	_ = f.Register(ctx, m.ID, m.ServerKey, link.Route{Relay: "opaque"}, f.Now)
	see("no-route", "idle", "cannot be reached from this client. There is no penalty")
	b.Click("[data-playlist=duel] [data-do=find]")
	b.WaitText("#queue", "Choose another region")

	t.Log("such a match of the installed game's, and the two ends without a rating")
	f.Queue(me, "duel", "eu")
	see("", "queued")
	m = accept()
	assign(m, link.Route{Relay: "opaque"})
	execute(`DELETE FROM route_gaps`)
	see("relay", "assigned", "cannot be reached from a browser")
	fallSilent(f, m)
	see("undelivered", "idle", "Result not delivered")
	f.Must(f.Void(ctx, m.ID, "Owner", f.Now))
	see("unsound", "idle", "Match did not count")

	t.Log("a penalty")
	find()
	propose()
	b.Click("[data-do=decline]")
	see("penalty", "idle", "You declined a match", "queue again in 0:")
	b.Wait("document.querySelector('[data-playlist=duel] button').disabled")

	t.Log("the API goes away, and returns with an older record and no sockets; then the penalty runs out")
	stopAPI()
	see("away", "idle", "cannot be reached")
	execute(`UPDATE players SET revision = 1; UPDATE penalties SET offence = 'abandoned', ends_at = now() + interval '2 hours'`)
	g.noSockets.Store(true)
	g.start(s, f)
	see("", "idle", "You left a match", "queue again in 1:59:")
	execute(`UPDATE penalties SET ends_at = now() + interval '1 second'; UPDATE players SET revision = 2`)
	b.Wait("!document.querySelector('#queue-away, #queue-penalty') && !document.querySelector('[data-playlist=duel] button').disabled")

	t.Log("the other pages")
	crowd(f, 30)
	f.Now = time.Now()
	finished := finish(f, f.Duel(f.Account("प्रियंका"), me, "na"), 1, 2, -1)
	for picture, path := range map[string]string{"leaderboard": "leaderboard", "history": "history", "match": "matches/" + finished.ID} {
		b.Goto(s.Server.URL + "/ranked/" + path)
		sitetest.Look(t, b, "ranked-"+picture)
	}

	t.Log("a guest")
	sitetest.Must(s.DB().ExecContext(ctx, `UPDATE accounts SET guest_key = 'device' WHERE id = $1`, me))
	f.Must(settings.Guests.Set(ctx, s.DB(), true))
	b.Goto(s.Server.URL + "/ranked")
	see("guest", "refused", "Guests cannot play ranked")

	for _, problem := range b.Errors() {
		if !strings.Contains(problem, "status of 4") && !strings.Contains(problem, "502") && !strings.Contains(problem, api.Prefix) {
			t.Error(problem)
		}
	}
}
