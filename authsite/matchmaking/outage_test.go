package matchmaking_test

import (
	"testing"
	"time"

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

func TestWhoeverDoesNotAnswerIsPenalisedOnlyIfTheAPIWasInServiceThroughout(t *testing.T) {
	const (
		second    = time.Second
		penalised = "dissolved, waiting, ended unanswered for 30s"
		excused   = "dissolved, waiting, ended outage"
	)
	f := newFixture(t)
	note := func(b mm.Beat) { f.Must(f.NoteService(t.Context(), b, f.Now)) }
	nothing := func() {}
	// Each has what goes before the proposal, and then its 20 s.
	for _, c := range []struct {
		name           string
		before, during func()
		want           string
	}{
		{"all is well", nothing, func() { f.serve(20*second, "a", "b") }, penalised},
		{"a rolling update", nothing, func() {
			f.serve(5*second, "a")
			f.serve(second, "a", "b")
			note(mm.Beat{Process: "a", Last: true})
			f.serve(14*second, "b")
		}, penalised},
		{"an outage that is over", func() {
			note(mm.Beat{Process: "a", Faltered: true})
			f.serve(second, "a")
		}, func() { f.serve(20*second, "a") }, penalised},
		{"a process died long ago", func() {
			f.serve(0, "b")
			f.serve(mm.ServiceDoubt+second, "a")
		}, func() { f.serve(20*second, "a") }, penalised},

		{"no process runs", nothing, func() { f.wait(20 * second) }, excused},
		{"the only process is restarted", nothing, func() {
			f.serve(5*second, "a")
			note(mm.Beat{Process: "a", Last: true})
			f.wait(second)
			f.serve(14*second, "b")
		}, excused},
		{"one of two is killed", nothing, func() {
			f.serve(5*second, "a", "b")
			f.serve(15*second, "a")
		}, excused},
		{"one was killed just before", func() {
			f.serve(0, "b")
			f.serve(10*second, "a")
		}, func() { f.serve(20*second, "a") }, excused},
		{"one is killed in the last second", nothing, func() {
			f.serve(19*second, "a", "b")
			f.serve(second, "a")
			f.serve(mm.ServiceGap, "a")
		}, excused},
		{"PostgreSQL hangs", nothing, func() {
			f.serve(5*second, "a")
			f.wait(4 * second)
			f.serve(11*second, "a")
		}, excused},
		{"one owns up to a failure after the deadline", nothing, func() {
			f.serve(19*second, "a", "b")
			f.serve(second, "a")
			note(mm.Beat{Process: "b", Faltered: true})
			f.wait(0)
		}, excused},
	} {
		t.Log(c.name)
		_, err := f.Pool.Exec(t.Context(), `DELETE FROM api_runs`)
		f.Must(err)
		c.before()
		m := f.Duel(f.Account("a"), f.Account("b"), "eu")
		f.Must(f.Answer(t.Context(), f.As(m.Participants[0].Account), m.ID, mm.Accepted))
		c.during()
		f.expect(m, c.want)
	}
}

func TestAnOutageExcusesNoRefusal(t *testing.T) {
	f := newFixture(t)
	m := f.Duel(f.ada, f.bob, "eu")
	f.Must(f.NoteService(t.Context(), mm.Beat{Process: "a", Faltered: true}, f.Now))
	f.Must(f.Answer(t.Context(), f.As(f.bob), m.ID, mm.Declined))
	f.expect(m, "dissolved, waiting, ended declined for 30s")
}
