package matches_test

import (
	"fmt"
	"html"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"dlmp/authsite/admin/matches"
	"dlmp/authsite/link"
	"dlmp/authsite/matchmaking"
	"dlmp/authsite/matchmaking/maintenance"
	"dlmp/authsite/matchmaking/matchtest"
	"dlmp/authsite/sitetest"
)

func TestStaffSeeRankedPlayAndStepInWithinTheirRank(t *testing.T) {
	s, f := sitetest.NewRanked(t, "https://api.example")
	ctx, owner, markup := t.Context(), s.Owner(), html.EscapeString(sitetest.Markup)
	warden, viewer := s.Staff("Warden", matches.View, matches.Control, matches.Pardon), s.Staff("Viewer", matches.View)
	ada, rival, wardenID := f.Account("Ada"), f.Account(sitetest.Markup), s.AccountID("Warden")

	t.Log("empty lists, and the ways in")
	viewer.Get("/admin/ranked").Expect(http.StatusOK, "Nobody is waiting")
	viewer.Get("/admin/ranked/matches").Expect(http.StatusOK, "No match yet")
	viewer.Get("/admin/ranked/matches/none").Expect(http.StatusNotFound, "No such match")
	viewer.Get("/admin/ranked/penalties").Expect(http.StatusOK, "Nobody has a penalty")
	viewer.Get("/admin/ranked/players/"+ada).Expect(http.StatusOK, "In no queue", "No result yet", "No penalty on record").Without("/admin/players/")
	viewer.Get("/admin/ranked/players/none").Expect(http.StatusNotFound)
	owner.Get("/admin/players/"+ada).Expect(http.StatusOK, `href="/admin/ranked/players/`+ada)
	s.Staff("Moderator", "players.view").Get("/admin/players/" + ada).Expect(http.StatusOK).Without("/admin/ranked")

	t.Log("queues")
	events := viewer.Events("/admin/ranked/events")
	f.Must(f.Apply(matchmaking.Request{Account: rival, Now: f.Now.Add(-3 * time.Hour)}, "duel", map[string]int{"eu": 20, "na": 90}, matchmaking.RouteKinds()))
	ticket, peers := *f.State(rival).Ticket, f.Queue(wardenID, "duel", "eu")
	page := viewer.Get("/admin/ranked").Expect(http.StatusOK, "2 waiting", markup, "90 ms").Without("Remove")
	if !regexp.MustCompile(`Europe</bdi></th><td>2</td><td>3h0m.*North America</bdi></th><td>1</td><td>3h0m.*Relayed</bdi></th><td>0<`).MatchString(page.Text) {
		t.Errorf("the queues are %s", page.Text)
	}
	viewer.Get("/admin/ranked?playlist=doubles").Expect(http.StatusOK, "Nobody is waiting")
	warden.Act("/admin/ranked/remove", "ticket", peers.ID).Expect(http.StatusForbidden, "outranked")
	warden.Act("/admin/ranked/remove", "ticket", ticket.ID).Expect(http.StatusOK, "out of the queue")
	warden.Act("/admin/ranked/remove", "ticket", ticket.ID).Expect(http.StatusConflict, "no longer waiting")
	if state := f.State(rival); state.Ticket.Reason != matchmaking.TicketRemoved || state.Penalty != nil {
		t.Errorf("the removed player has %+v and %+v", state.Ticket, state.Penalty)
	}
	owner.Get("/admin/ranked/players/"+wardenID).Expect(http.StatusOK, "Waiting in", peers.ID)
	owner.Act("/admin/ranked/remove", "ticket", peers.ID).Expect(http.StatusOK)

	t.Log("matches")
	finished := f.Advance(f.Duel(ada, rival, "eu"), matchmaking.Reported)
	f.Must(f.Settle(ctx, finished.ID, maintenance.Rate, f.Now))
	running := f.Advance(f.Duel(ada, rival, "na"), matchmaking.Running)
	viewer.Get("/admin/ranked").Expect(http.StatusOK, "0 waiting · 1 under way")
	viewer.Get("/admin/ranked/matches").Expect(http.StatusOK, finished.ID, running.ID, markup)
	viewer.Get("/admin/ranked/matches?state=live").Expect(http.StatusOK, running.ID).Without(finished.ID)
	viewer.Get("/admin/ranked/matches?state=finished").Expect(http.StatusOK, finished.ID).Without(running.ID)
	viewer.Get("/admin/ranked/matches?state=%27").Expect(http.StatusOK, "No match here")
	viewer.Get("/admin/ranked/matches/"+running.ID).Expect(http.StatusOK, running.ServerName, running.ServerKey, "wss://match.example", "192.0.2.1:7000", "allocating").Without("Void")
	warden.Get("/admin/ranked/matches/"+finished.ID).Expect(http.StatusOK, "+162").Without("Void")
	warden.Get("/admin/ranked/matches/"+running.ID).Expect(http.StatusOK, "Void")
	warden.Act("/admin/ranked/matches/void", "match", finished.ID, "reason", "late").Expect(http.StatusConflict, "is over")
	warden.Act("/admin/ranked/matches/void", "match", running.ID).Expect(http.StatusBadRequest, "Give a reason")
	warden.Act("/admin/ranked/matches/void", "match", running.ID, "reason", sitetest.Markup).Expect(http.StatusOK)
	viewer.Get("/admin/ranked/matches/"+running.ID).Expect(http.StatusOK, "Did not count", "voided by Warden: "+markup)
	own := f.Duel(wardenID, ada, "eu")
	warden.Act("/admin/ranked/matches/void", "match", own.ID, "reason", "losing").Expect(http.StatusForbidden, "that they play in")

	t.Log("penalties")
	f.Must(f.Answer(ctx, f.As(wardenID), own.ID, matchmaking.Declined))
	f.Must(f.Cancel(ctx, f.As(ada), f.State(ada).Ticket.ID))
	declined := f.Duel(ada, rival, "eu")
	f.Must(f.Answer(ctx, f.As(rival), declined.ID, matchmaking.Declined))
	viewer.Get("/admin/ranked/penalties").Expect(http.StatusOK, markup, "In force", own.ID).Without(">Lift<")
	warden.Act("/admin/ranked/penalties/lift", "account", wardenID, "match", own.ID).Expect(http.StatusForbidden, "outranked")
	warden.Act("/admin/ranked/penalties/lift", "account", rival, "match", declined.ID).Expect(http.StatusOK)
	warden.Act("/admin/ranked/penalties/lift", "account", rival, "match", declined.ID).Expect(http.StatusConflict, "already")
	f.Queue(rival, "duel", "eu")
	viewer.Get("/admin/ranked/penalties").Expect(http.StatusOK, own.ID).Without(declined.ID)
	viewer.Get("/admin/ranked/penalties?show=past").Expect(http.StatusOK, "Lifted by <bdi>Warden").Without(own.ID)
	viewer.Get("/admin/ranked/players/"+rival).Expect(http.StatusOK, "1338 ± 290", "Lifted by", finished.ID).Without(own.ID)

	want := []string{
		"Warden|ranked.remove|" + sitetest.Markup + "|from duel|done",
		"Owner|ranked.remove|Warden|from duel|done",
		"Warden|ranked.void|match " + running.ID + "|" + sitetest.Markup + "|done",
		"Warden|ranked.pardon|" + sitetest.Markup + "|declined in match " + declined.ID + "|done",
	}
	if got := s.Audited(); !slices.Equal(got, want) {
		t.Errorf("the audit log is\n%s", strings.Join(got, "\n"))
	}

	t.Log("a long queue is paged, and an open page follows it")
	for i := range 50 {
		f.Must(f.Apply(matchmaking.Request{Account: fmt.Sprint("gone", i), Now: f.Now.Add(-time.Minute)}, "duel", map[string]int{"eu": 20}, matchmaking.RouteKinds()))
	}
	viewer.Get("/admin/ranked?playlist=duel").Expect(http.StatusOK, "Deleted account", "page=2&amp;playlist=duel").Without(markup)
	viewer.Get("/admin/ranked?playlist=duel&page=2").Expect(http.StatusOK, markup).Without("Deleted account")
	events.Until("52 waiting")
}

func TestStaffSeeWhichRegionTicketsAvoidAndWhy(t *testing.T) {
	s, f := sitetest.NewRanked(t, "https://api.example")
	ctx, viewer := t.Context(), s.Staff("Viewer", matches.View)
	var teams [2][]matchmaking.Ticket
	for i, route := range []matchmaking.RouteKind{matchmaking.DirectRoute, matchmaking.WebSocketRoute} {
		account := f.Account(string(route))
		f.Must(f.Apply(f.As(account), "duel", map[string]int{"eu": 20, "na": 90}, []matchmaking.RouteKind{route}))
		teams[i] = append(teams[i], *f.State(account).Ticket)
	}
	viewer.Get("/admin/ranked").Expect(http.StatusOK, "2 waiting").Without("has failed", "Avoided")

	m := f.Advance(f.Read(sitetest.Must(f.Propose(ctx, "duel", "eu", teams, f.Now))), matchmaking.Starting)
	_ = f.Register(ctx, m.ID, m.ServerKey, link.Route{Direct: matchtest.Route.Direct}, f.Now)
	viewer.Get("/admin/ranked").Expect(http.StatusOK, "Europe</bdi> has failed", "1 cannot use its servers' routes. ", "Avoided: no route").Without("no server")
	viewer.Get("/admin/ranked/matches/"+m.ID).Expect(http.StatusOK, "has the routes [direct], and the client in slot 2 needs one of [websocket]")

	m = f.Advance(f.Read(sitetest.Must(f.Propose(ctx, "duel", "na", teams, f.Now))), matchmaking.Allocating)
	f.Must(f.AttemptFailed(ctx, matchmaking.AllocateJob{Match: m.ID, Attempt: 1}, "401", true, f.Now))
	viewer.Get("/admin/ranked").Expect(http.StatusOK, "North America</bdi> has failed", "2 got no server", "Avoided: no server")
}

func TestTheQueuesShowARegionThatTurnsBrowsersAwayThoughNoneIsLeftWaiting(t *testing.T) {
	s, f := sitetest.NewRanked(t, "https://api.example")
	ctx, viewer := t.Context(), s.Staff("Viewer", matches.View)
	var teams [2][]matchmaking.Ticket
	for i, name := range []string{"Ada", "Bo"} {
		account := f.Account(name)
		f.Must(f.Apply(f.As(account), "duel", map[string]int{"eu": 20}, []matchmaking.RouteKind{matchmaking.WebSocketRoute}))
		teams[i] = append(teams[i], *f.State(account).Ticket)
	}
	m := f.Advance(f.Read(sitetest.Must(f.Propose(ctx, "duel", "eu", teams, f.Now))), matchmaking.Starting)
	_ = f.Register(ctx, m.ID, m.ServerKey, link.Route{Direct: matchtest.Route.Direct}, f.Now)
	viewer.Get("/admin/ranked").Expect(http.StatusOK, "Nobody is waiting", "Europe</bdi> is closed", "its routes: direct.", "match.websocket_url").
		Without("America</bdi> is closed")

	sitetest.Must(f.Pool.Exec(ctx, `UPDATE route_gaps SET until = now() - interval '1 second'`))
	viewer.Get("/admin/ranked").Expect(http.StatusOK).Without("is closed")
}
