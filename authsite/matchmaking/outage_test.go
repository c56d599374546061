package matchmaking_test

import (
	"testing"

	mm "dlmp/authsite/matchmaking"
	"dlmp/authsite/matchmaking/matchtest"
)

// A ticket that comes back is matched again before anybody can cancel it, so in a region that is down a refusal is the only way out.
func TestWhoeverGivesUpAfterAProvidersFaultIsNotPenalised(t *testing.T) {
	f := newFixture(t)
	m := f.Advance(f.Duel(f.ada, f.bob, "eu"), mm.Allocating)
	f.Must(f.AttemptFailed(t.Context(), mm.AllocateJob{Match: m.ID, Attempt: 1}, "401", true, f.Now))
	id, err := f.Propose(t.Context(), "duel", "eu", [2][]mm.Ticket{{*f.State(f.ada).Ticket}, {*f.State(f.bob).Ticket}}, f.Now)
	f.Must(err)
	f.Must(f.Answer(t.Context(), f.As(f.ada), id, mm.Declined))
	f.expect(f.Read(id), "dissolved, ended declined, waiting")
}

func TestNobodyAbandonsAMatchThatTheyCouldNotJoin(t *testing.T) {
	f := newFixture(t)
	m := f.Advance(f.Duel(f.ada, f.bob, "eu"), mm.Running)
	f.wait(mm.HeartbeatTimeout) // the API is down
	_, _, err := f.Join(t.Context(), f.As(f.ada), m.ID)
	f.refused(err, mm.ErrNotRunning)
	late := matchtest.Win(m, 2)
	late.Slots[0].Abandoned = true
	for range 2 {
		f.Must(f.Report(t.Context(), m.ID, m.ServerKey, late, f.Now))
	}
	f.wait(mm.SettleTimeout)
	f.expect(m, "unsound, ended played, ended played")
	f.wantRatings("")
}

func TestWhoeverAbandonsAMatchThatTheyCouldJoinIsPenalised(t *testing.T) {
	f := newFixture(t)
	m := f.Advance(f.Duel(f.ada, f.bob, "eu"), mm.Running)
	result := matchtest.Win(m, 2)
	result.Slots[0].Abandoned = true
	f.Must(f.Report(t.Context(), m.ID, m.ServerKey, result, f.Now))
	f.wait(mm.SettleTimeout)
	f.expect(m, "finished, ended played for 2m0s, ended played")
}
