package matchmaking_test

import (
	"errors"
	"fmt"
	"slices"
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
	f.Must(errors.Join(f.Enqueue(t.Context(), ada, bob)...))
	if n := f.column(`SELECT count(DISTINCT xmin::text) FROM tickets`); n != "1" {
		t.Errorf("they took %s transactions", n)
	}
	for account, want := range map[string]string{f.ada: "1 doubles 1500 map[na:70]", f.bob: "1 duel 1700 map[eu:20]"} {
		if s := f.State(account); fmt.Sprintf("%d %s %v %v", s.Revision, s.Ticket.Playlist, s.Ticket.Rating, s.Ticket.Latencies) != want || s.Ticket.Account != account {
			t.Errorf("revision %d has %+v, want %s", s.Revision, s.Ticket, want)
		}
	}
}

func TestARefusedApplicationLeavesNoTraceAndCostsTheOthersNothing(t *testing.T) {
	f := newFixture(t)
	f.Must(f.Answer(t.Context(), f.As(f.bob), f.Duel(f.ada, f.bob, "eu").ID, mm.Declined)) // Ada waits, and Bob is penalised.
	f.Must(f.Enqueue(t.Context(), f.application("cy", "used"))[0])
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
		first, last, before := fmt.Sprint("first", i), fmt.Sprint("last", i), f.State(c.odd.Account).Revision
		got := f.Enqueue(t.Context(), f.application(first, "new"), c.odd, f.application(last, ""))
		if !slices.Equal(got, []error{nil, c.want, nil}) || f.State(first).Ticket == nil || f.State(last).Ticket == nil {
			t.Errorf("case %d: got %v, want tickets on both sides of %v", i, got, c.want)
		}
		if after := f.State(c.odd.Account).Revision; after != before {
			t.Errorf("case %d: the revision went from %d to %d", i, before, after)
		}
	}
	if spent := f.column(`SELECT account_id FROM idempotency_keys WHERE key = 'k'`); spent != "" {
		t.Errorf("a refusal spent the key of %s", spent)
	}

	got := f.Enqueue(t.Context(), f.application("ed", "same"), f.application("ed", "same"), f.application("ed", "other"))
	if !slices.Equal(got, []error{nil, nil, mm.ErrAlreadyQueued}) || f.State("ed").Revision != 1 {
		t.Errorf("one player three times: %v, at revision %d", got, f.State("ed").Revision)
	}
}
