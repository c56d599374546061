package matchmaking_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"dlmp/authsite/link"
	mm "dlmp/authsite/matchmaking"
	"dlmp/authsite/matchmaking/matchtest"
)

type fixture struct {
	*matchtest.Fixture
	ada, bob string
}

func newFixture(t *testing.T) fixture {
	t.Parallel()
	f := matchtest.New(t)
	return fixture{f, f.Account("Ada"), f.Account("Bob")}
}

// tenPoints moves a rating by ten for a win or a loss.
func tenPoints(m *mm.Match, before []mm.Rating, _ time.Time) []mm.Rating {
	after := slices.Clone(before)
	for i, p := range m.Participants {
		after[i].Value += 20*m.Score(p) - 10
	}
	return after
}

func (f fixture) refused(err, want error) {
	f.T.Helper()
	if !errors.Is(err, want) {
		f.T.Errorf("got %v, want %v", err, want)
	}
}

// expect compares the match's state, and then each player's ticket and penalty.
func (f fixture) expect(m *mm.Match, want string) {
	f.T.Helper()
	got := []string{string(f.Read(m.ID).State)}
	for _, p := range m.Participants {
		s := f.State(p.Account)
		text := strings.TrimSpace(fmt.Sprint(s.Ticket.State, " ", s.Ticket.Reason))
		if s.Penalty != nil {
			text += fmt.Sprint(" for ", s.Penalty.EndsAt.Sub(f.Now))
		}
		got = append(got, text)
	}
	if text := strings.Join(got, ", "); text != want {
		f.T.Errorf("got  %s\nwant %s", text, want)
	}
}

// wait lets time pass, and repairs what is then overdue.
func (f fixture) wait(d time.Duration) {
	f.Now = f.Now.Add(d)
	overdue, err := f.Overdue(f.T.Context(), 100, f.Now)
	f.Must(err)
	for _, id := range overdue {
		f.Must(f.Repair(f.T.Context(), id, tenPoints, f.Now))
	}
}

// serve is [fixture.wait] while these processes of the API are in service.
func (f fixture) serve(d time.Duration, processes ...string) {
	f.Serve(d, processes...)
	f.wait(0)
}

func (f fixture) column(query string) (text string) {
	f.T.Helper()
	f.Must(f.Pool.QueryRow(f.T.Context(), `SELECT coalesce(string_agg(v::text, ' '), '') FROM (`+query+`) q (v)`).Scan(&text))
	return text
}

func (f fixture) wantRatings(want string) {
	f.T.Helper()
	if got := f.column(`SELECT concat_ws('/', rating, wins, losses) FROM ratings ORDER BY rating DESC`); got != want {
		f.T.Errorf("the ratings are %q, want %q", got, want)
	}
}

func together(work ...func()) {
	var all sync.WaitGroup
	for _, w := range work {
		all.Go(w)
	}
	all.Wait()
}

func TestAMatchGoesFromTicketsToRatingsAndEachStepIsANewRevision(t *testing.T) {
	f := newFixture(t)
	m, revision := f.Duel(f.ada, f.bob, "eu"), int64(0)
	for _, state := range []mm.MatchState{mm.Proposed, mm.Allocating, mm.Starting, mm.Running, mm.Reported} {
		f.expect(f.Advance(m, state), string(state)+", matched, matched")
		s := f.State(f.ada)
		if s.Revision <= revision || (s.Match.Route != nil) != (state == mm.Running || state == mm.Reported) {
			t.Errorf("%s has revision %d after %d, and the route %v", state, s.Revision, revision, s.Match.Route)
		}
		revision = s.Revision
		f.refused(f.Apply(f.As(f.ada), "doubles", map[string]int{"eu": 1}, mm.RouteKinds()), mm.ErrAlreadyQueued)
	}
	if jobs := f.column(`SELECT kind FROM river_job ORDER BY id`); jobs != "allocate settle" {
		t.Errorf("the outbox has %q", jobs)
	}
	f.Must(f.Settle(t.Context(), m.ID, tenPoints, f.Now))
	f.expect(m, "finished, ended played, ended played")
	f.wantRatings("1510/1/0 1490/0/1")
	if ticket, p := f.Queue(f.ada, "duel", "eu"), f.Read(m.ID).Participants[0]; ticket.Rating != 1510 || p.Name != "Ada" || *p.RatingBefore != 1500 {
		t.Errorf("the next ticket is %+v, after %+v", ticket, p)
	}
}

func TestWhoeverAcceptedKeepsTheirPlaceAndWhoeverDeclinedWaitsEverLonger(t *testing.T) {
	f := newFixture(t)
	place := f.Queue(f.ada, "duel", "eu")
	propose := func() *mm.Match {
		id, err := f.Propose(t.Context(), "duel", "eu", [2][]mm.Ticket{{place}, {f.Queue(f.bob, "duel", "eu")}}, f.Now)
		f.Must(err)
		f.Must(f.Answer(t.Context(), f.As(f.ada), id, mm.Accepted))
		return f.Read(id)
	}
	for _, penalty := range []time.Duration{30 * time.Second, 2 * time.Minute, 8 * time.Minute, 30 * time.Minute, 2 * time.Hour, 2 * time.Hour} {
		m := propose()
		f.Must(f.Answer(t.Context(), f.As(f.bob), m.ID, mm.Declined))
		f.expect(m, "dissolved, waiting, ended declined for "+penalty.String())
		f.refused(f.Answer(t.Context(), f.As(f.bob), m.ID, mm.Accepted), mm.ErrTooLate)
		f.refused(f.Apply(f.As(f.bob), "duel", place.Latencies, mm.RouteKinds()), mm.ErrPenalised)
		f.wait(penalty)
	}
	f.wait(mm.PenaltyMemory)
	m := propose()
	f.serve(f.Rules.AcceptTimeout-time.Millisecond, "api")
	f.expect(m, "proposed, matched, matched")
	f.serve(time.Millisecond, "api")
	f.expect(m, "dissolved, waiting, ended unanswered for 30s")
	if now := f.State(f.ada).Ticket; now.ID != place.ID || !now.QueuedAt.Equal(place.QueuedAt) {
		t.Errorf("the ticket %+v became %+v", place, now)
	}
	if lifted, err := f.LiftPenalty(t.Context(), f.bob, m.ID, "Owner"); !lifted || err != nil {
		t.Fatal(lifted, err)
	}
	f.Queue(f.bob, "duel", "eu")
}

func TestAProposalThatNobodyCouldAnswerPenalisesNobody(t *testing.T) {
	f := newFixture(t)
	m := f.Duel(f.ada, f.bob, "eu")
	f.serve(f.Rules.AcceptTimeout, "api") // which its proxy may not reach
	f.expect(m, "dissolved, ended unanswered, ended unanswered")
}

func TestOfACancelAndAProposalExactlyOneWins(t *testing.T) {
	f := newFixture(t)
	for range 40 {
		a, b := f.Queue(f.Account("a"), "duel", "eu"), f.Queue(f.Account("b"), "duel", "eu")
		var cancelled, proposed, reversed error
		together(
			func() { _, proposed = f.Propose(t.Context(), "duel", "eu", [2][]mm.Ticket{{a}, {b}}, f.Now) },
			func() { _, reversed = f.Propose(t.Context(), "duel", "eu", [2][]mm.Ticket{{b}, {a}}, f.Now) },
			func() { cancelled = f.Cancel(t.Context(), f.As(a.Account), a.ID) },
		)
		winners := 0
		for _, err := range []error{cancelled, proposed, reversed} {
			if _, stale := errors.AsType[*mm.StaleError](err); err == nil {
				winners++
			} else if !stale && !errors.Is(err, mm.ErrAlreadyMatched) {
				t.Fatal(err)
			}
		}
		if other := f.State(b.Account).Ticket.State; winners != 1 || (other == mm.Waiting) != (cancelled == nil) {
			t.Fatalf("cancel: %v; proposals: %v, %v; the other ticket is %s", cancelled, proposed, reversed, other)
		}
	}
}

func TestOnlyItsOwnerTouchesATicketOrAMatch(t *testing.T) {
	f := newFixture(t)
	eve := f.As(f.Account("Eve"))
	m := f.Duel(f.ada, f.bob, "eu")
	f.refused(f.Cancel(t.Context(), eve, m.Participants[0].Ticket), mm.ErrUnknownTicket)
	f.refused(f.Answer(t.Context(), eve, m.ID, mm.Declined), mm.ErrUnknownMatch)
	_, _, err := f.Join(t.Context(), f.As(f.ada), f.Advance(m, mm.Starting).ID)
	f.refused(err, mm.ErrNotRunning)
	_, _, err = f.Join(t.Context(), eve, f.Advance(m, mm.Running).ID)
	f.refused(err, mm.ErrUnknownMatch)
}

func TestACommandUnderOneKeyRunsOnce(t *testing.T) {
	f := newFixture(t)
	r, eu := mm.Request{Account: f.ada, Key: "k", Now: f.Now}, map[string]int{"eu": 20, "na": 90}
	enqueue := func() {
		if err := f.Apply(r, "duel", eu, mm.RouteKinds()); err != nil {
			t.Error(err)
		}
	}
	together(enqueue, enqueue, enqueue)
	f.Must(f.Cancel(t.Context(), f.As(f.ada), f.State(f.ada).Ticket.ID))
	if enqueue(); f.column(`SELECT state FROM tickets`) != "ended" {
		t.Error("a repeat made a ticket")
	}
	f.refused(f.Apply(r, "doubles", eu, mm.RouteKinds()), mm.ErrKeyReused)

	m := f.Advance(f.Duel(f.ada, f.bob, "eu"), mm.Running)
	var generations []int
	for _, r.Key = range []string{"a", "b", "a", ""} {
		_, generation, err := f.Join(t.Context(), r, m.ID)
		f.Must(err)
		generations = append(generations, generation)
	}
	if !slices.Equal(generations, []int{1, 2, 1, 3}) {
		t.Errorf("the generations are %v", generations)
	}
}

func TestAProvidersFaultCostsNobodyTheirPlace(t *testing.T) {
	f := newFixture(t)
	m := f.Advance(f.Duel(f.ada, f.bob, "eu"), mm.Starting)
	f.wait(mm.StartTimeout) // the first server never registers
	second := mm.AllocateJob{Match: m.ID, Attempt: 2}
	f.refused(f.Bind(t.Context(), mm.AllocateJob{Match: m.ID, Attempt: 1}, "late", "key", f.Now), mm.ErrTooLate)
	f.refused(f.Bind(t.Context(), second, m.ServerName, m.ServerKey, f.Now), mm.ErrServerUsed)
	f.refused(f.Register(t.Context(), m.ID, m.ServerKey, matchtest.Route, f.Now), mm.ErrNotBound)
	f.Must(f.AttemptFailed(t.Context(), second, "no capacity", false, f.Now))
	f.expect(m, "allocating, matched, matched")
	f.wait(mm.AllocationTimeout) // the third attempt's allocator dies
	f.expect(m, "failed, waiting, waiting")
}

func TestARegionThatRequiresARelayGivesThatRouteOrNone(t *testing.T) {
	f := newFixture(t)
	m := f.Advance(f.Duel(f.ada, f.bob, "relayed"), mm.Starting)
	f.refused(f.Register(t.Context(), m.ID, m.ServerKey, matchtest.Route, f.Now), mm.ErrNoRelay)
	f.expect(m, "failed, waiting, waiting")

	m = f.Advance(f.Duel(f.Account("c"), f.Account("d"), "relayed"), mm.Starting)
	route := matchtest.Route
	route.Relay = "opaque"
	if f.Must(f.Register(t.Context(), m.ID, m.ServerKey, route, f.Now)); *f.Read(m.ID).Route != (link.Route{Relay: "opaque"}) {
		t.Errorf("the players get %+v", f.Read(m.ID).Route)
	}
}

func TestARouteThatCouldMisleadAPlayerIsRefused(t *testing.T) {
	f := newFixture(t)
	for _, route := range []link.Route{
		{}, {WebSocket: "javascript:alert(1)"}, {WebSocket: "ws://match.example"}, {WebSocket: "wss://match.example/path"}, {WebSocket: "wss://site@match.example"},
		{Direct: &link.DirectRoute{UDP: "192.0.2.1", Origin: "https://match.example"}}, {Relay: "a\x00"},
		{Direct: &link.DirectRoute{UDP: "192.0.2.1:70000", Origin: "https://match.example"}},
	} {
		m := f.Advance(f.Duel(f.Account("a"), f.Account("b"), "eu"), mm.Starting)
		f.refused(f.Register(t.Context(), m.ID, m.ServerKey, route, f.Now), mm.ErrBadRoute)
		f.expect(m, "failed, waiting, waiting")
	}
}

func TestAResultMovesRatingsOnceOrNotAtAll(t *testing.T) {
	f := newFixture(t)
	m, other := f.Advance(f.Duel(f.ada, f.bob, "eu"), mm.Running), f.Advance(f.Duel(f.Account("c"), f.Account("d"), "eu"), mm.Running)
	report := func(key string, result link.MatchResult) error {
		return f.Report(t.Context(), m.ID, key, result, f.Now)
	}
	f.refused(report(other.ServerKey, matchtest.Win(m, 2)), mm.ErrWrongServer)
	f.refused(report(m.ServerKey, link.MatchResult{Winner: 1}), mm.ErrBadResult)
	f.expect(m, "running, matched, matched")
	deliver := func() {
		if err := errors.Join(report(m.ServerKey, matchtest.Win(m, 1)), f.Settle(t.Context(), m.ID, tenPoints, f.Now)); err != nil {
			t.Error(err)
		}
	}
	together(deliver, deliver, deliver, deliver)
	for range 2 {
		f.refused(report(m.ServerKey, matchtest.Win(m, 2)), mm.ErrConflict)
	}
	f.wait(time.Hour)
	f.wantRatings("1510/1/0 1490/0/1")
	if got := f.column(`SELECT event FROM audit WHERE match_id = '` + m.ID + `' ORDER BY id`); got != "allocating starting running bad result reported finished conflicting result" {
		t.Errorf("the audit has %q", got)
	}
}

func TestAnUndeliveredResultMayStillCountAndAnUnsoundOneNever(t *testing.T) {
	f := newFixture(t)
	m := f.Advance(f.Duel(f.ada, f.bob, "eu"), mm.Running)
	f.wait(mm.HeartbeatTimeout - time.Second)
	f.Must(f.Heartbeat(t.Context(), m.ID, m.ServerKey, f.Now))
	f.wait(mm.HeartbeatTimeout - time.Second)
	f.expect(m, "running, matched, matched")
	f.wait(time.Second)
	f.expect(m, "undelivered, ended played, ended played")
	if m = f.Read(m.ID); !m.Wants(m.ServerName, f.Now) || m.Wants("another", f.Now) || m.Wants(m.ServerName, f.Now.Add(time.Hour)) {
		t.Error("its own server alone should be left to deliver, and not for ever")
	}

	next := f.Advance(f.Duel(f.ada, f.bob, "eu"), mm.Running)
	late := matchtest.Win(m, 2)
	f.Must(f.Report(t.Context(), m.ID, m.ServerKey, late, f.Now))
	f.wait(mm.SettleTimeout) // its job is lost
	f.expect(m, "finished, matched, matched")

	late.Unsound, late.Slots[1].Abandoned = "the mode crashed", true
	f.Must(f.Report(t.Context(), next.ID, next.ServerKey, late, f.Now))
	f.expect(next, "unsound, ended played, ended played")
	f.wantRatings("1510/1/0 1490/0/1")
}

func TestStaffCanVoidAnyMatchThatIsNotOver(t *testing.T) {
	f := newFixture(t)
	for state, want := range map[mm.MatchState]string{
		mm.Proposed: "dissolved, waiting, waiting", mm.Starting: "failed, waiting, waiting",
		mm.Running: "unsound, ended played, ended played", mm.Reported: "unsound, ended played, ended played",
	} {
		m := f.Advance(f.Duel(f.Account("a"), f.Account("b"), "eu"), state)
		f.Must(f.Void(t.Context(), m.ID, "Owner", f.Now))
		f.Must(f.Settle(t.Context(), m.ID, tenPoints, f.Now))
		f.expect(m, want)
		f.refused(f.Void(t.Context(), m.ID, "Owner", f.Now), mm.ErrTooLate)
	}
	f.wantRatings("")
}
