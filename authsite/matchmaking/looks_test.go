package matchmaking_test

import (
	"maps"
	"slices"
	"testing"
	"time"

	mm "dlmp/authsite/matchmaking"
)

func TestADueTicketGoesToOneMatcherUntilItsLeaseEndsAndALateMatcherPutsOffNoLook(t *testing.T) {
	f := newFixture(t)
	ticket := f.Queue(f.ada, "duel", "eu")
	var (
		claim mm.Look
		got   []int
	)
	due := func(after time.Duration) {
		looks, err := f.Due(t.Context(), 10, f.Now.Add(after), time.Second)
		f.Must(err)
		if got = append(got, len(looks)); len(looks) > 0 {
			claim = looks[0]
			claim.Next = f.Now.Add(time.Hour)
		}
	}
	due(-time.Second) // by a clock that is behind
	due(-time.Second)
	due(0)
	f.Must(f.LookAt(t.Context(), claim))
	due(time.Minute)
	f.Must(f.LookAgain(t.Context(), f.Now))
	due(0)

	other := f.Account("Other")
	match, err := f.Propose(t.Context(), "duel", "eu", [2][]mm.Ticket{{ticket}, {f.Queue(other, "duel", "eu")}}, f.Now)
	f.Must(err)
	f.Must(f.Answer(t.Context(), f.As(other), match, mm.Declined))
	f.Must(f.LookAt(t.Context(), claim))
	due(0)
	if !slices.Equal(got, []int{1, 0, 1, 0, 1, 1}) || claim.Spell != match {
		t.Errorf("claimed %v, the last in the spell %q", got, claim.Spell)
	}
	spells, err := f.Spells(t.Context(), []string{ticket.ID, f.State(other).Ticket.ID, "unknown"})
	if !maps.Equal(spells, map[string]string{ticket.ID: match}) {
		t.Errorf("the spells are %v (%v)", spells, err)
	}
}
