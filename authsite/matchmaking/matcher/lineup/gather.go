package lineup

import (
	"math"
	"math/bits"
	"slices"
	"time"

	"dlmp/authsite/matchmaking"
)

// seat is what the search needs of a ticket.
type seat struct {
	place  int // among all the tickets, from the one that has waited longest
	rating float64
	waited time.Duration
}

// search finds the best group for one ticket.
//
// Players all accept each other exactly when each accepts the lowest and the highest rating among them. So it tries each pair
// of bounds around the ticket's rating: within those, every player is ready at a time of their own, whoever else is taken.
// That misses no group, and takes time cubic in the number of tickets.
type search struct {
	Queue
	own     seat
	best    []int // the places of the others, in order
	soonest time.Duration

	ready []int // scratch
	waits []time.Duration
}

// gather returns the group for the ticket with an id, or else how long it is until there is one, with every wait longer by delay.
// The tickets are in the order of their waiting.
func (q Queue) gather(id string, tickets []matchmaking.Ticket, now time.Time, delay time.Duration) ([]matchmaking.Ticket, time.Duration) {
	s, regions, pools := search{Queue: q, soonest: Never}, []string{}, map[string][]seat{}
	for place, t := range tickets {
		here := seat{place, t.Rating, waited(t, now) - delay}
		if t.ID == id {
			s.own, regions = here, q.Playable(t, now)
			continue
		}
		for _, region := range q.Playable(t, now) {
			pools[region] = append(pools[region], here)
		}
	}
	for _, region := range regions {
		s.among(pools[region])
	}
	if s.best == nil {
		return nil, s.soonest
	}
	var group []matchmaking.Ticket
	for _, place := range slices.Sorted(slices.Values(append(s.best, s.own.place))) {
		group = append(group, tickets[place])
	}
	return group, 0
}

func (s *search) among(pool []seat) {
	ratings := []float64{s.own.rating}
	for _, other := range pool {
		ratings = append(ratings, other.rating)
	}
	slices.Sort(ratings)
	ratings = slices.Compact(ratings)
	middle := slices.Index(ratings, s.own.rating)
	for _, low := range slices.Backward(ratings[:middle+1]) {
		for _, high := range ratings[middle:] {
			s.between(pool, low, high)
		}
	}
}

func (s *search) between(pool []seat, low, high float64) {
	waitOf := func(p seat) time.Duration { return s.until(p.waited, max(p.rating-low, high-p.rating)) }
	own, needed := waitOf(s.own), 2*s.TeamSize-1
	if own > 0 && own >= s.soonest {
		return
	}
	s.ready, s.waits = s.ready[:0], s.waits[:0]
	for _, other := range pool {
		if other.rating < low || other.rating > high {
			continue
		}
		wait := waitOf(other)
		if s.waits = append(s.waits, wait); wait == 0 {
			s.ready = append(s.ready, other.place)
		}
	}
	switch {
	case own == 0 && len(s.ready) >= needed:
		if s.soonest = 0; s.best == nil || slices.Compare(s.ready[:needed], s.best) < 0 {
			s.best = slices.Clone(s.ready[:needed])
		}
	case s.best == nil && len(s.waits) >= needed:
		slices.Sort(s.waits)
		s.soonest = min(s.soonest, max(own, s.waits[needed-1]))
	}
}

// balance splits a group into the halves whose ratings' sums are closest. It tries every split, of which 8 against 8 has 6,435.
func balance(group []matchmaking.Ticket) (teams [2][]matchmaking.Ticket) {
	best, least := uint(0), math.Inf(1)
	for second := uint(0); second < 1<<len(group); second += 2 { // a bit for each player of the second team, which never has the first player
		if bits.OnesCount(second) != len(group)/2 {
			continue
		}
		var sums [2]float64
		for i, t := range group {
			sums[second>>i&1] += t.Rating
		}
		if gap := math.Abs(sums[0] - sums[1]); gap < least {
			best, least = second, gap
		}
	}
	for i, t := range group {
		teams[best>>i&1] = append(teams[best>>i&1], t)
	}
	return teams
}
