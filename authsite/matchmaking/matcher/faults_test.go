package matcher_test

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"sync"
	"testing"
	"time"

	mm "dlmp/authsite/matchmaking"
	"dlmp/authsite/matchmaking/cache"
	"dlmp/authsite/matchmaking/matcher"
)

// The clock stands still, so no lease ends and no backstop comes: whoever is matched was matched on arrival.
func TestThreeMatchersRaceOverAThousandTicketsAndNobodyIsInTwoProposals(t *testing.T) {
	f := newFixture(t)
	const tickets, backlog = 1000, 400
	random, ratings := rand.New(rand.NewPCG(8, 1)), make([]float64, tickets)
	for i := range ratings {
		ratings[i] = 1500 + 300*random.NormFloat64()
	}
	queue := func(from, to int) {
		var clients sync.WaitGroup
		for client := range 4 {
			clients.Go(func() {
				for i := from + client; i < to; i += 4 {
					f.queue(fmt.Sprint(i), []string{"duel", "duel", "doubles"}[i%3], ratings[i], map[string]int{"eu": 20, "na": 20 + i%200})
				}
			})
		}
		clients.Wait()
	}
	queue(0, backlog)
	matchers := []*matcher.Matcher{f.matcher, f.another(f.Store), f.another(f.Store)}
	for _, m := range matchers {
		f.run(m)
	}
	queue(backlog, tickets)
	f.until("no match is left to make, and all are counted", func() bool {
		counted := 0
		for _, m := range matchers {
			counted += f.count(m, "proposals")
		}
		return column[bool](f, `
			SELECT count(*) = 0 AND (SELECT count(*) FROM matches) = $1 FROM (
				SELECT lead(rating, CASE playlist WHEN 'duel' THEN 1 ELSE 3 END) OVER (PARTITION BY playlist ORDER BY rating) - rating AS spread
				FROM tickets WHERE state = 'waiting') groups WHERE spread <= 100`, counted)[0]
	})

	for what, sql := range map[string]string{
		"players are in two proposals": `SELECT account_id FROM participants GROUP BY 1 HAVING count(*) > 1`,
		"tickets and proposals disagree": `
			SELECT t.account_id FROM tickets t LEFT JOIN participants p ON p.ticket_id = t.id
			WHERE (t.state, t.match_id) IS DISTINCT FROM (CASE WHEN p.slot IS NULL THEN 'waiting' ELSE 'matched' END, p.match_id)`,
		"matches break their playlist's rules": `
			SELECT m.id FROM matches m LEFT JOIN tickets t ON t.match_id = m.id GROUP BY m.id
			HAVING count(*) <> CASE m.playlist WHEN 'duel' THEN 2 ELSE 4 END OR max(rating) - min(rating) > 100 OR m.region <> 'eu'`,
	} {
		if wrong := column[string](f, sql); len(wrong) > 0 {
			t.Errorf("%s: %v", what, wrong)
		}
	}
	for i, m := range matchers {
		t.Logf("matcher %d made %d proposals and lost %d races", i, f.count(m, "proposals"), f.count(m, "conflicts"))
		if f.count(m, "looks") == 0 || f.count(m, "failures") > 0 {
			t.Errorf("matcher %d took no part, or failed:\n%s", i, f.log.String())
		}
	}
}

func TestTwoTicketsThatArriveAtOnceAtDifferentMatchersMeet(t *testing.T) {
	f := newFixture(t)
	var (
		both    sync.WaitGroup
		claimed = make(chan struct{})
		gate    chan struct{}
	)
	// A round reads the clock to claim, and next to look. These matchers wait there, so that each holds one ticket.
	start := func() {
		readings, gate, now := 0, gate, f.Now
		m := matcher.New(matcher.Options{Store: f.Store, Cache: f.redis.Cache(), Now: func() time.Time {
			if readings++; readings == 2 {
				claimed <- struct{}{}
				<-gate
			}
			return now
		}})
		both.Go(func() {
			if n, err := m.Round(t.Context()); n != 1 || err != nil {
				t.Errorf("claimed %d: %v", n, err)
			}
		})
		<-claimed
	}
	for i := range 20 {
		gate = make(chan struct{})
		for _, name := range []string{"a", "b"} {
			f.arrive(fmt.Sprint(name, i), 1500)
			start()
		}
		close(gate)
		both.Wait()
		if matches := column[int](f, `SELECT count(*) FROM matches`)[0]; f.waiting() != 0 || matches != i+1 {
			t.Fatalf("%d pairs made %d matches, and %d wait", i+1, matches, f.waiting())
		}
	}
}

func TestOfACancelAndAProposalOneWinsAndTheOtherPlayerIsNotLost(t *testing.T) {
	f := newFixture(t)
	const races = 40
	won := 0
	for i := range races {
		leaver, stayer, rating := fmt.Sprint("leaver", i), fmt.Sprint("stayer", i), float64(1000*i)
		f.arrive(leaver, rating)
		f.after(0)
		f.arrive(stayer, rating)
		ticket, request := f.State(leaver).Ticket.ID, f.As(leaver)

		// The cancel starts as the matcher reads the clock to claim, to look or to propose. Or it runs to its end there.
		outcome, readings := make(chan error, 1), 0
		cancel := func() { outcome <- f.Cancel(t.Context(), request, ticket) }
		_, err := matcher.New(matcher.Options{Store: f.Store, Cache: f.redis.Cache(), Now: func() time.Time {
			if readings++; i%4 == 0 && readings == 3 {
				cancel()
			} else if readings == i%4 {
				go cancel()
			}
			return request.Now
		}}).Round(t.Context())
		f.Must(err)

		err = <-outcome
		if left, stayed := f.State(leaver), f.State(stayer); errors.Is(err, mm.ErrAlreadyMatched) {
			if left.Ticket.State != mm.Matched || stayed.Match == nil || stayed.Match.ID != left.Match.ID {
				t.Fatalf("the cancel lost, and left %+v and %+v", left, stayed)
			}
			continue
		} else if err != nil || left.Ticket.State != mm.Ended || left.Match != nil || stayed.Match != nil {
			t.Fatalf("the cancel gave %v, and left %+v and %+v", err, left, stayed)
		}
		won++
		f.arrive(fmt.Sprint("next", i), rating)
		f.after(0)
	}
	if matches := column[int](f, `SELECT count(*) FROM matches`)[0]; f.waiting() != 0 || matches != races {
		t.Errorf("%d matches, and %d wait", matches, f.waiting())
	}
	t.Logf("the cancel won %d of %d", won, races)
}

func TestNoTicketIsLostWhenRedisIsFlushedOrStopped(t *testing.T) {
	f := newFixture(t)
	const pairs = 5
	wave := func(name string) {
		for i := range pairs {
			f.queue(fmt.Sprint(name, i), "duel", float64(1000*i), map[string]int{"eu": 20})
		}
	}
	matched := func() bool { return f.waiting() == 0 }
	indexed := func() bool { return f.indexed() == pairs }

	// With nobody to notice a flush, the backstop mends it.
	wave("a")
	f.after(0)
	f.redis.Flush()
	wave("b")
	if f.after(0); f.waiting() != 2*pairs {
		t.Fatal("the flush hid nobody, so this tests nothing")
	}
	if f.after(matcher.Backstop); !matched() {
		t.Fatalf("%d still wait after the backstop", f.waiting())
	}

	// From here the clock stands still, and the test does what maintenance does.
	c := f.redis.Cache()
	rebuild := func() {
		wiped, err := c.Wiped(t.Context())
		if f.Must(err); wiped {
			f.Must(f.LookAgain(t.Context(), f.Now))
		}
	}
	rebuild()
	f.run(f.matcher)
	wave("c")
	f.until("they are indexed", indexed)
	f.redis.Flush()
	wave("d")
	rebuild()
	f.until("all are matched after a flush", matched)

	wave("e")
	f.until("they are indexed", indexed)
	f.redis.Stop()
	wave("f")
	f.until("two rounds have failed", func() bool { return f.count(f.matcher, "failures") >= 2 })
	f.redis.Start()
	rebuild()
	f.until("all are matched after an outage", matched)
	f.until("the round that matched them has logged the recovery", func() bool { return strings.Contains(f.log.String(), "works again") })
	if log := f.log.String(); strings.Count(log, "\n") != 2 || !strings.Contains(log, "Redis") {
		t.Errorf("one outage was logged as:\n%s", log)
	}
}

func TestATicketWhoseLookAlwaysFailsHoldsUpNobody(t *testing.T) {
	f := newFixture(t)
	f.arrive("broken", math.NaN())
	f.arrive("ann", 1500)
	f.arrive("bob", 1500)
	if _, err := f.matcher.Round(t.Context()); err == nil || !strings.Contains(err.Error(), "ticket ") {
		t.Fatalf("the round gave %v", err)
	}
	f.after(0)
	f.expect("ann bob in eu")
}

func TestAMatcherOutlivesTheLossOfItsConnectionsToPostgreSQL(t *testing.T) {
	f := newFixture(t)
	own, err := mm.Open(t.Context(), f.URL+"&application_name=matcher", f.Rules)
	f.Must(err)
	t.Cleanup(own.Close)
	f.run(f.another(own))
	const connections = `FROM pg_stat_activity WHERE application_name = 'matcher' AND datname = current_database()`
	f.until("it listens", func() bool { return column[bool](f, `SELECT count(*) > 0 `+connections+` AND query LIKE 'LISTEN%'`)[0] })
	column[bool](f, `SELECT pg_terminate_backend(pid) `+connections)
	f.Queue("ann", "duel", "eu")
	f.Queue("bob", "duel", "eu")
	f.until("they are matched", func() bool { return f.waiting() == 0 })
}

func TestAnotherMatcherFinishesTheWorkOfOneThatDiedAtAnyStep(t *testing.T) {
	f := newFixture(t)
	c := f.redis.Cache()
	for steps, died := range []string{"the claim", "indexing", "the proposal"} {
		a, b := fmt.Sprint("a", steps), fmt.Sprint("b", steps)
		f.arrive(a, 1500)
		f.arrive(b, 1500)
		looks, err := f.Due(t.Context(), 10, f.Now, matcher.Lease)
		f.Must(err)
		for _, l := range looks[:min(steps, 1)*2] {
			_, err := c.Meet(t.Context(), cache.Entry{Ticket: l.Ticket}, []string{"eu"}, 0)
			f.Must(err)
		}
		if steps == 2 {
			// Its entries stay behind, and one of the tickets comes back before anybody has dropped them.
			match, err := f.Propose(t.Context(), "duel", "eu", [2][]mm.Ticket{{looks[0].Ticket}, {looks[1].Ticket}}, f.Now)
			f.Must(err)
			f.Must(f.Answer(t.Context(), f.As(b), match, mm.Declined))
			f.after(0)
			f.arrive("next", 1500)
			f.after(0)
		} else if f.after(matcher.Lease-time.Millisecond) != 0 {
			t.Errorf("after %s, the tickets were claimed again within the lease", died)
		}
		if f.after(time.Millisecond); f.waiting() != 0 || f.indexed() != 0 {
			t.Errorf("after a death that followed %s, %d wait and %d entries are left", died, f.waiting(), f.indexed())
		}
	}
	f.expect("a0 b0 in eu", "a1 b1 in eu", "a2 next in eu")
}
