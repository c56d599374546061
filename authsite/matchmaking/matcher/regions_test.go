package matcher_test

import (
	"errors"
	"testing"
	"time"

	"dlmp/authsite/link"
	mm "dlmp/authsite/matchmaking"
	"dlmp/authsite/matchmaking/matchtest"
)

var (
	browser = []mm.RouteKind{mm.WebSocketRoute}
	native  = []mm.RouteKind{mm.DirectRoute}
)

func (f *fixture) search(account string, latencies map[string]int, routes []mm.RouteKind) error {
	f.Now = f.Now.Add(time.Millisecond)
	return f.Apply(f.As(account), "duel", latencies, routes)
}

// noServer has a player's proposal accepted, and its region refuse it a server.
func (f *fixture) noServer(account string) {
	f.T.Helper()
	m := f.Advance(f.State(account).Match, mm.Allocating)
	f.Must(f.AttemptFailed(f.T.Context(), mm.AllocateJob{Match: m.ID, Attempt: 1}, "401", true, f.Now))
}

// register has a player's proposal accepted, and its server offer a route.
func (f *fixture) register(account string, route link.Route) error {
	m := f.Advance(f.State(account).Match, mm.Starting)
	return f.Register(f.T.Context(), m.ID, m.ServerKey, route, f.Now)
}

func (f *fixture) refused(err, want error) {
	f.T.Helper()
	if !errors.Is(err, want) {
		f.T.Fatalf("got %v, want %v", err, want)
	}
}

func TestPlayersWhomARegionFailsGoToTheNextEvenIfItIsSlowAndBackIfAllFail(t *testing.T) {
	f := newFixture(t)
	for _, account := range []string{"ann", "bob"} {
		f.Must(f.search(account, map[string]int{"eu": 20, "na": 90, "relayed": 300}, mm.RouteKinds()))
	}
	for _, region := range []string{"eu", "na", "relayed", "eu"} {
		f.after(0)
		f.expect("ann bob in " + region)
		f.noServer("ann")
	}
	f.Now = f.Now.Add(mm.RegionRest) // Europe has failed twice, and rests for longer.
	f.after(0)
	f.expect("ann bob in na")
	if entries := f.indexed(); entries != 0 {
		t.Errorf("%d entries are left in the index", entries)
	}
}

func TestATicketAvoidsAFailingRegionForAWhileThatGrowsToABound(t *testing.T) {
	f := newFixture(t)
	f.Must(f.search("ann", map[string]int{"eu": 20, "na": 90}, browser))
	f.Must(f.search("bob", map[string]int{"eu": 20}, browser))
	f.after(0)
	for _, minutes := range []int{1, 2, 4, 8, 16, 16} {
		f.noServer("ann")
		f.after(0)
		f.after(time.Duration(minutes)*time.Minute - time.Millisecond)
		f.expect()
		f.after(time.Millisecond)
		f.expect("ann bob in eu")
	}
}

func TestAMatchThatStaffVoidIsNotHeldAgainstItsRegion(t *testing.T) {
	f := newFixture(t)
	for _, account := range []string{"ann", "bob"} {
		f.Must(f.search(account, map[string]int{"eu": 20, "na": 90}, browser))
	}
	f.after(0)
	f.Must(f.Void(t.Context(), f.Advance(f.State("ann").Match, mm.Starting).ID, "Owner", f.Now))
	f.after(0)
	f.expect("ann bob in eu")
}

func TestARegionWithNoRouteForBrowsersCostsThemNothingAndStaysOpenToOthers(t *testing.T) {
	f := newFixture(t)
	both, europe, directOnly := map[string]int{"eu": 20, "na": 90}, map[string]int{"eu": 20}, link.Route{Direct: matchtest.Route.Direct}
	f.Must(f.search("ann", both, browser))
	f.Must(f.search("bob", both, native))
	f.after(0)
	f.Must(f.search("cy", europe, browser))
	f.Must(f.search("di", europe, native))
	f.after(0)
	f.expect("ann bob in eu", "cy di in eu")

	t.Log("those with another region go there")
	f.refused(f.register("ann", directOnly), mm.ErrUnreachable)
	f.after(0)
	f.expect("ann bob in na", "cy di in eu")
	f.Must(f.register("ann", matchtest.Route))

	t.Log("a browser with none leaves the queue, and its opponent plays on there")
	f.refused(f.register("cy", directOnly), mm.ErrUnreachable)
	if ticket := f.State("cy").Ticket; ticket.Reason != mm.TicketNoRoute || column[int](f, `SELECT count(*) FROM penalties`)[0] != 0 {
		t.Errorf("the ticket is %+v, or somebody has a penalty", ticket)
	}
	f.refused(f.search("cy", europe, browser), mm.ErrNoRegion)
	f.Must(f.search("cy", both, browser))
	f.after(0)
	f.expect()
	f.Must(f.search("ed", europe, native))
	f.after(0)
	f.expect("di ed in eu")
	f.Must(f.register("di", directOnly))
	f.refused(f.search("flo", europe, browser), mm.ErrNoRegion)

	t.Log("the region is open again as soon as a server offers more")
	f.Must(f.search("gus", europe, native))
	f.Must(f.search("hal", europe, native))
	f.after(0)
	f.Must(f.register("gus", matchtest.Route))
	f.Must(f.search("flo", europe, browser))
	f.after(0)
	f.expect()

	t.Log("and in any case after a while")
	f.after(mm.RouteMemory)
	f.expect("cy flo in eu")
	f.refused(f.register("cy", directOnly), mm.ErrUnreachable)
	f.refused(f.search("flo", europe, browser), mm.ErrNoRegion)
	f.Now = f.Now.Add(mm.RouteMemory)
	f.Must(f.search("flo", europe, browser))
}

func TestAClientWithNoRelayIsNeverMatchedWhereOneIsRequired(t *testing.T) {
	f := newFixture(t)
	latencies := map[string]int{"relayed": 10, "na": 200}
	f.refused(f.search("ann", map[string]int{"relayed": 10}, browser), mm.ErrNoRegion)
	f.Must(f.search("ann", latencies, browser))
	f.Must(f.search("bob", latencies, native))
	f.after(0)
	f.expect("ann bob in na")
}
