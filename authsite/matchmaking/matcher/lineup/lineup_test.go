package lineup_test

import (
	"fmt"
	"math"
	"math/bits"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	mm "dlmp/authsite/matchmaking"
	"dlmp/authsite/matchmaking/matcher/lineup"
)

var now = time.Unix(1_800_000_000, 0)

func queue(teamSize int) lineup.Queue {
	return lineup.Queue{
		Playlist: mm.Playlist{TeamSize: teamSize, Window: 100, Widen: 10, MaxWindow: 600, MaxLatency: 120 * time.Millisecond},
		Regions:  []mm.Region{{ID: "eu"}, {ID: "na"}},
	}
}

// tickets reads "NAME RATING SECONDS-WAITED [REGION MILLISECONDS]...", separated by commas. With no region it is 20 ms from eu.
func tickets(text string) (all []mm.Ticket) {
	for line := range strings.SplitSeq(text, ",") {
		var (
			t       = mm.Ticket{Latencies: map[string]int{}}
			words   = strings.NewReader(line)
			seconds int
		)
		_, _ = fmt.Fscan(words, &t.ID, &t.Rating, &seconds)
		for region, latency := "", 0; words.Len() > 0; t.Latencies[region] = latency {
			_, _ = fmt.Fscan(words, &region, &latency)
		}
		if len(t.Latencies) == 0 {
			t.Latencies["eu"] = 20
		}
		t.Account, t.QueuedAt = t.ID, now.Add(-time.Duration(seconds)*time.Second)
		all = append(all, t)
	}
	return all
}

func describe(p lineup.Plan) string {
	switch {
	case p.Wait == lineup.Never:
		return "never"
	case p.Region == "":
		return "in " + p.Wait.String()
	}
	var teams [2]string
	for i, team := range p.Teams {
		for _, t := range team {
			teams[i] += t.ID
		}
	}
	return teams[0] + " v " + teams[1] + " in " + p.Region
}

func TestWhoPlaysWhomWhereAndWhen(t *testing.T) {
	for _, c := range []struct {
		name            string
		teamSize        int
		tickets, lapsed string // the plan is for the first ticket
		want            string
	}{
		{"alone", 1, "a 1500 0", "", "never"},
		{"at the window's edge", 1, "a 1500 0, b 1600 1", "", "b v a in eu"},
		{"just outside it", 1, "a 1500 0, b 1601 1", "", "in 100ms"},
		{"a long wait does not widen the other's window", 1, "a 1500 900, b 1800 5", "", "in 15s"},
		{"at the widest", 1, "a 1500 50, b 900 51", "", "b v a in eu"},
		{"past the widest", 1, "a 1500 900, b 899 900", "", "never"},
		{"the longest waiting, not the nearest", 1, "a 1500 0, b 1500 1, c 1590 9, d 1410 5", "", "c v a in eu"},
		{"the longest waiting in any region", 1, "a 1500 0 eu 10 na 90, b 1500 1 eu 10, c 1500 2 na 90", "", "c v a in na"},
		{"a ticket dated by a clock that is ahead", 1, "a 1500 -3, b 1500 0", "", "b v a in eu"},

		{"the best worst latency, not the best sum", 1, "a 1500 1 eu 5 na 70, b 1500 0 eu 100 na 70", "", "a v b in na"},
		{"then the best sum", 1, "a 1500 1 eu 50 na 10, b 1500 0 eu 70 na 70", "", "a v b in na"},
		{"at the latency's limit", 1, "a 1500 1 eu 10 na 120, b 1500 0 na 10", "", "a v b in na"},
		{"past it", 1, "a 1500 900 eu 10 na 121, b 1500 900 eu 121 na 10", "", "never"},
		{"past it with none faster", 1, "a 1500 1 eu 300 na 200, b 1500 0 eu 10 na 110", "", "a v b in na"},
		{"but only in the fastest", 1, "a 1500 1 eu 300 na 200, b 1500 0 eu 10", "", "never"},
		{"a region that is gone is not the fastest", 1, "a 1500 1 gone 5 eu 200, b 1500 0 gone 5 eu 10", "", "a v b in eu"},
		{"and is no place to play", 1, "a 1500 1 gone 5, b 1500 0 gone 5", "", "never"},

		{"the present before the longest waiting", 1, "a 1500 90, b 1500 99, c 1500 0", "b", "a v c in eu"},
		{"the lapsed only later", 1, "a 1500 10, b 1500 99", "b", "in 20s"},
		{"later than their windows meet", 1, "a 1500 45, b 2000 99", "a", "in 25s"},
		{"but in the end", 1, "a 1500 30, b 1500 99", "b", "b v a in eu"},

		{"too few", 2, "a 1500 0, b 1500 0, c 1500 0", "", "never"},
		{"balanced", 2, "a 1500 3, b 1510 2, c 1590 1, d 1600 0", "", "ad v bc in eu"},
		{"balanced better than by taking turns", 3, "a 1500 5, b 1501 4, c 1502 3, d 1503 2, e 1550 1, f 1600 0", "", "abf v cde in eu"},
		{"all must accept all", 2, "a 1500 0, b 1400 0, c 1600 0, d 1500 0", "", "in 10s"},
		{"each by their own window", 2, "a 1500 0, b 1400 11, c 1600 10, d 1500 1", "", "bc v da in eu"},
		{"the longest waiting is passed over if it fits no match", 2, "a 1500 0, b 1400 4, c 1590 3, d 1591 2, e 1600 1", "", "cd v ea in eu"},
	} {
		all := tickets(c.tickets)
		if got := describe(queue(c.teamSize).Plan(all[0], all[1:], strings.Fields(c.lapsed), now)); got != c.want {
			t.Errorf("%s: %s, want %s", c.name, got, c.want)
		}
	}

	all := tickets("a 1500 900, b 1601 900")
	for _, widen := range []float64{0, 1e-300} {
		fixed := queue(1)
		fixed.Widen = widen
		if got := describe(fixed.Plan(all[0], all[1:], nil, now)); got != "never" {
			t.Errorf("a window that widens by %v: %s", widen, got)
		}
	}
}

// allowed states the rules directly. It returns the worst latency in the best region, or -1.
func allowed(group []mm.Ticket, at time.Time) int {
	best := -1
	for _, region := range []string{"eu", "na"} {
		worst, fits := 0, true
		for _, t := range group {
			latency := t.Latencies[region]
			worst, fits = max(worst, latency), fits && (latency <= 120 || latency == min(t.Latencies["eu"], t.Latencies["na"]))
			for _, other := range group {
				fits = fits && 100*int64(math.Abs(t.Rating-other.Rating)) <= min(100*100+at.Sub(t.QueuedAt).Milliseconds(), 100*600)
			}
		}
		if fits && (best < 0 || worst < best) {
			best = worst
		}
	}
	return best
}

// oldestAllowed tries every group with all[own] in it. All is in the order of waiting.
func oldestAllowed(all []mm.Ticket, own, size int, at time.Time) []mm.Ticket {
	for set := uint(1)<<len(all) - 1; set > 0; set-- {
		has := func(i int) bool { return set>>(len(all)-1-i)&1 == 1 }
		if bits.OnesCount(set) != size || !has(own) {
			continue
		}
		var group []mm.Ticket
		for i, t := range all {
			if has(i) {
				group = append(group, t)
			}
		}
		if allowed(group, at) >= 0 {
			return group
		}
	}
	return nil
}

func TestAPlanIsWhatTryingEveryGroupGivesAndItsWaitIsExact(t *testing.T) {
	random, outcomes := rand.New(rand.NewPCG(8, 3)), map[string]int{}
	for range 1000 {
		q, all, queued := queue(1+random.IntN(3)), []mm.Ticket{}, now
		for i := range 2 + random.IntN(8) {
			queued = queued.Add(-time.Duration(1+random.IntN(8000)) * time.Millisecond)
			all = append(all, mm.Ticket{
				ID: fmt.Sprint(i), Account: fmt.Sprint(i), Rating: math.Round(1500 + 150*random.NormFloat64()), QueuedAt: queued,
				Latencies: map[string]int{"eu": random.IntN(160), "na": random.IntN(160)},
			})
		}
		slices.Reverse(all)
		own := random.IntN(len(all))
		others := slices.Delete(slices.Clone(all), own, own+1)
		random.Shuffle(len(others), func(i, j int) { others[i], others[j] = others[j], others[i] })
		oldest := func(after time.Duration) []mm.Ticket { return oldestAllowed(all, own, 2*q.TeamSize, now.Add(after)) }

		var right bool
		plan := q.Plan(all[own], others, nil, now)
		switch want := oldest(0); {
		case want != nil:
			outcomes["now"]++
			got, worst := slices.Concat(plan.Teams[0], plan.Teams[1]), 0
			slices.SortFunc(got, func(a, b mm.Ticket) int { return a.QueuedAt.Compare(b.QueuedAt) })
			for _, t := range got {
				worst = max(worst, t.Latencies[plan.Region])
			}
			right = fmt.Sprint(got) == fmt.Sprint(want) && len(plan.Teams[0]) == q.TeamSize && worst == allowed(want, now)
		case oldest(time.Hour) == nil:
			outcomes["never"]++
			right = plan.Region == "" && plan.Wait == lineup.Never
		default:
			outcomes["later"]++
			right = plan.Region == "" && oldest(plan.Wait) != nil && oldest(plan.Wait-time.Millisecond) == nil
		}
		if !right {
			t.Fatalf("for %s in teams of %d: %s, of %v", all[own].ID, q.TeamSize, describe(plan), all)
		}
	}
	if min(outcomes["now"], outcomes["later"], outcomes["never"]) < 100 {
		t.Errorf("the cases were lopsided: %v", outcomes)
	}
}

func BenchmarkTheLargestTeamsInTheFullestNeighbourhood(b *testing.B) {
	var all []mm.Ticket
	for i := range 65 {
		all = append(all, tickets(fmt.Sprint("t", i, " ", 1000+15*i, " 0"))...)
	}
	for b.Loop() {
		queue(mm.MaxTeamSize).Plan(all[32], slices.Concat(all[:32], all[33:]), nil, now)
	}
}
