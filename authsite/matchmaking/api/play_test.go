package api_test

import (
	"fmt"
	"net/http"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"dlmp/authsite/link"
	"dlmp/authsite/matchmaking"
	"dlmp/authsite/matchmaking/api"
	"dlmp/authsite/matchmaking/ladder"
	"dlmp/authsite/matchmaking/matchtest"
	"dlmp/authsite/sitetest"
	"dlmp/authsite/token"
)

func (w *world) propose(a, b string) string {
	return sitetest.Must(w.Propose(w.ctx, "duel", "eu", [2][]matchmaking.Ticket{{*w.State(a).Ticket}, {*w.State(b).Ticket}}, w.Now))
}

func TestTwoPlayersOnTwoProcessesGoFromQueueToRatingByEveryOperation(t *testing.T) {
	w := newWorld(t)
	w.Rules.Regions[0].ProbeURL = "https://eu.example/ping"
	one, two, ctx := w.start(), w.start(), w.ctx
	ada, bo := one.player("Ada"), two.player(sitetest.Markup)
	adas, bos := two.watch(ada), one.watch(bo)
	one.send("GET /health?fresh=1", "").expect(http.StatusOK, "")
	one.send("GET /openapi.yaml", "").expect(http.StatusOK, "")
	if lists, regions := sitetest.Must(ada.Playlists(ctx)), sitetest.Must(ada.Regions(ctx)); lists[1].TeamSize != 2 || !lists[2].RequireSteam ||
		lists[0].MaxLatencyMS != 120 || regions[0].ProbeURL != "https://eu.example/ping" || !regions[2].RequireRelay {
		t.Errorf("got %+v and %+v", lists, regions)
	}

	queued := sitetest.Must(ada.Queue(ctx, "duel", near))
	if s := sitetest.Must(ada.Cancel(ctx, queued.Ticket.ID)); queued.Phase != api.Queued || s.Phase != api.Idle || s.Ticket.Ended != "cancelled" || s.Revision <= queued.Revision {
		t.Errorf("queued %+v, cancelled %+v", queued, s)
	}

	// Bo declines. Ada keeps her place, and never learns who it was.
	queued = sitetest.Must(ada.Queue(ctx, "duel", near))
	sitetest.Must(bo.Queue(ctx, "duel", near))
	id := w.propose(ada.id, bo.id)
	if s := sitetest.Must(adas.Await(ctx, api.Proposed)); s.Match.ID != id || !s.Match.AcceptBy.Equal(w.Now.Add(w.Rules.AcceptTimeout)) {
		t.Errorf("proposed: %+v", s.Match)
	}
	w.refused(http.StatusConflict, "already_matched")(ada.Cancel(ctx, queued.Ticket.ID))
	w.refused(http.StatusConflict, "not_running")(ada.Join(ctx, id, 1))
	if m := sitetest.Must(ada.Accept(ctx, id)).Match; m.Accepted != 1 || m.Size != 2 || m.Answer != "accepted" || m.Players != nil {
		t.Errorf("accepted: %+v", m)
	}
	if s := sitetest.Must(bo.Decline(ctx, id)); s.Phase != api.Idle || s.Penalty.Offence != "declined" || s.Match.Players != nil {
		t.Errorf("declined: %+v", s)
	}
	if s := sitetest.Must(adas.Await(ctx, api.Queued)); !reflect.DeepEqual(s.Ticket, queued.Ticket) || s.Match.Status != "dissolved" || s.Match.Players != nil {
		t.Errorf("requeued: %+v, %+v", s.Ticket, s.Match)
	}
	w.refused(http.StatusForbidden, "penalised")(bo.Queue(ctx, "duel", near))
	w.pass(time.Minute)
	sitetest.Must(bo.Queue(ctx, "duel", near))
	id = w.propose(ada.id, bo.id)
	sitetest.Must(ada.Accept(ctx, id))
	if s := sitetest.Must(bo.Accept(ctx, id)); s.Phase != api.Allocating || s.Match.Players[0].Name != "Ada" {
		t.Errorf("all have accepted: %+v", s)
	}

	m := w.Advance(w.Read(id), matchmaking.Starting)
	key, verifier := w.Keys[id], token.NewVerifier(m.ServerKey)
	briefing := read[link.Briefing](one.call(key, link.CallManifest, id, "{}"))
	verifier.SetKeys(briefing.Issuer, briefing.Keys)
	if got, err := verifier.VerifyManifest(briefing.Manifest, briefing.Time); err != nil || !reflect.DeepEqual(got, m.Manifest()) {
		t.Errorf("manifest: %+v, %v", got, err)
	}
	w.refused(http.StatusConflict, "not_running")(ada.Join(ctx, id, 1))
	read[link.Pulse](two.call(key, link.CallRegistration, id, matchtest.Route))
	if s := sitetest.Must(bos.Await(ctx, api.Assigned)); !s.Match.JoinBy.Equal(w.Now.Add(w.Rules.JoinTimeout)) {
		t.Errorf("assigned: %+v", s.Match)
	}
	for generation := 1; generation <= 2; generation++ {
		a := sitetest.Must(bo.Join(ctx, id, 7))
		join, err := verifier.VerifyJoin(a.Token, w.Now)
		if err != nil || join != (token.Join{Account: bo.id, Match: id, Slot: 2, Revision: 7, Generation: generation}) ||
			a.Generation != generation || a.Slot != 2 || a.ServerKey != m.ServerKey || !reflect.DeepEqual(a.Route, matchtest.Route) {
			t.Errorf("got %+v with %+v, %v", a, join, err)
		}
	}
	w.pass(5 * time.Second)
	if pulse := read[link.Pulse](one.call(key, link.CallHeartbeat, id, "")); pulse.Ejections != nil || !w.Read(id).Deadline.Equal(w.Now.Add(matchmaking.HeartbeatTimeout)) {
		t.Errorf("pulse %+v, deadline %v", pulse, w.Read(id).Deadline)
	}
	result := matchtest.Win(m, 2)
	result.Slots[1].Score = 3
	two.call(key, link.CallResult, id, result).expect(http.StatusOK, "")
	sitetest.Must(adas.Await(ctx, api.Settling))
	w.Must(w.Settle(ctx, id, tenPoints, w.Now))

	end := sitetest.Must(bos.Await(ctx, api.Idle)).Match
	if me := end.Players[1]; end.Outcome != ladder.Win || *me.Score != 3 || *me.RatingBefore != 1500 || *me.RatingAfter != 1510 {
		t.Errorf("finished: %+v", end)
	}
	if history := sitetest.Must(bo.History(ctx, 1)); !reflect.DeepEqual(history.Items, []ladder.Match{*end}) {
		t.Errorf("history: %+v", history)
	}
	board, own := sitetest.Must(one.client().Leaderboard(ctx, "duel", 1)).Items, sitetest.Must(ada.Ratings(ctx))
	if len(board) != 2 || board[0].Name != sitetest.Markup || board[1] != own[0] || own[0].Rank != 2 || own[0].Losses != 1 || own[1].Rank != 0 || own[1].Rating != 1500 {
		t.Errorf("leaderboard %+v, own %+v", board, own)
	}
	if s := sitetest.Must(ada.State(ctx)); s.Match.Outcome != ladder.Loss {
		t.Errorf("the loser: %+v", s.Match)
	}
	w.Must(ada.LogOut(ctx))
	w.ending(adas, "no_session")

	for _, operation := range operations(every) {
		if _, ok := w.referee.succeeded.Load(strings.Fields(operation)[0]); !ok {
			t.Errorf("%s never succeeded", operation)
		}
	}
}

func TestARepeatedKeyDoesNothingAgainInAnyProcess(t *testing.T) {
	w := newWorld(t)
	one, two := w.start(), w.start()
	ada, bo := one.player("Ada"), one.player("Bo")
	const ticket = `{"playlist":"duel","routes":["direct"],"latencies":{"eu":20,"na":90}}`
	var racing sync.WaitGroup
	for _, p := range []*process{one, two, one, two} {
		racing.Go(func() {
			p.send("POST /tickets", ticket, ada.headers("Idempotency-Key", "a")...).expect(http.StatusOK, "")
		})
	}
	racing.Wait()
	one.send("POST /tickets", ticket, ada.headers()...).expect(http.StatusConflict, "already_queued")
	one.send("POST /tickets", strings.Replace(ticket, "duel", "doubles", 1), ada.headers("Idempotency-Key", "a")...).expect(http.StatusUnprocessableEntity, "idempotency_key_reused")
	first := w.State(ada.id).Ticket.ID
	w.refused(http.StatusNotFound, "unknown_ticket")(bo.Cancel(w.ctx, first))
	sitetest.Must(ada.Cancel(w.ctx, first))
	if s := read[api.State](two.send("POST /tickets", ticket, ada.headers("Idempotency-Key", "a")...)); s.Phase != api.Idle || s.Revision != 2 {
		t.Errorf("a late repeat: %+v", s)
	}

	m := w.Advance(w.Duel(ada.id, w.Account("Cy"), "eu"), matchmaking.Running)
	var generations []int
	for _, key := range []string{"b", "b", "c", "b"} {
		generations = append(generations, read[api.Assignment](two.send("POST /matches/"+m.ID+"/join", `{"protocol_revision":1}`, ada.headers("Idempotency-Key", key)...)).Generation)
	}
	if !slices.Equal(generations, []int{1, 1, 2, 1}) {
		t.Errorf("generations: %v", generations)
	}
	w.refused(http.StatusNotFound, "unknown_match")(bo.Join(w.ctx, m.ID, 1))
	w.refused(http.StatusNotFound, "unknown_match")(bo.Decline(w.ctx, m.ID))
	one.send("POST /tickets", ticket, bo.headers("Idempotency-Key", "a")...).expect(http.StatusOK, "") // A key is its account's alone.
}

func TestListsArePagedWithoutGapsAndTiesShareARank(t *testing.T) {
	w := newWorld(t)
	p := w.start()
	ada := p.player("Ada")
	if board, history := sitetest.Must(ada.Leaderboard(w.ctx, "duel", 1)), sitetest.Must(ada.History(w.ctx, 1)); len(board.Items)+len(history.Items) > 0 || board.More {
		t.Errorf("at first: %+v, %+v", board, history)
	}
	// Players 1 to 30 are rated in equal pairs. The best of all has deleted the account.
	w.exec(`INSERT INTO dlmp_site.accounts (id, name, name_key, owner, bot, created_at) SELECT n, 'P' || n, n, FALSE, FALSE, 0 FROM generate_series(1, 30) n`)
	w.exec(`INSERT INTO ratings SELECT n, 'duel', 2000 - (n + 1) / 2, 50, 0.06, 1, 0, 0, now() FROM generate_series(0, 30) n`)
	first, second := sitetest.Must(ada.Leaderboard(w.ctx, "duel", 1)), sitetest.Must(ada.Leaderboard(w.ctx, "duel", 2))
	names := map[string]bool{}
	for i, s := range append(first.Items, second.Items...) {
		if names[s.Name] = true; s.Rank != i/2*2+1 {
			t.Errorf("place %d is %+v", i+1, s)
		}
	}
	if own := sitetest.Must(p.session("26").Ratings(w.ctx))[0]; len(names) != 30 || !first.More || second.More || own.Rank != 25 {
		t.Errorf("%d names, more %v and %v, own %+v", len(names), first.More, second.More, own)
	}

	w.exec(`INSERT INTO matches (id, playlist, region, terms, state, created_at, started_at, ended_at)
		SELECT n, 'duel', 'eu', '{}', 'undelivered', now(), to_timestamp(n), now() FROM generate_series(1, 26) n`)
	w.exec(`INSERT INTO participants (match_id, slot, team, account_id, ticket_id, answer)
		SELECT n, slot, slot, (ARRAY[$1, '0'])[slot], '', 'accepted' FROM generate_series(1, 26) n, generate_series(1, 2) slot`, ada.id)
	w.Advance(w.Duel(ada.id, "1", "eu"), matchmaking.Running)
	for i, m := range append(sitetest.Must(ada.History(w.ctx, 1)).Items, sitetest.Must(ada.History(w.ctx, 2)).Items[0]) {
		if m.ID != fmt.Sprint(26-i) || m.Outcome != "" || m.Players[1].Name != "" {
			t.Errorf("match %d is %+v", i, m)
		}
	}
	w.refused(http.StatusNotFound, "unknown_playlist")(ada.Leaderboard(w.ctx, "\x00", 1))
}
