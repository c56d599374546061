// Package lineup decides who plays whom, and where. It is pure: tickets and a time go in, and a match comes out,
// or else the time at which there could first be one. Of ours it imports only matchmaking, for its types.
package lineup

import (
	"cmp"
	"math"
	"slices"
	"time"

	"dlmp/authsite/matchmaking"
)

// Never is the wait for a match that no widening brings about.
const Never = time.Duration(math.MaxInt64)

// LapsePatience is how much later than otherwise a match is made if it needs a player whose presence has lapsed.
// By then maintenance has as a rule ended that player's ticket, or somebody else has come.
const LapsePatience = 30 * time.Second

// Queue is the rules of one playlist.
type Queue struct {
	matchmaking.Playlist
	// Regions are those that are configured. Of two that are as good, the first is taken.
	Regions []matchmaking.Region
}

// Plan is a match, or the lack of one.
type Plan struct {
	// Region is "" if there is no match.
	Region string
	Teams  [2][]matchmaking.Ticket
	// Wait is how long it is until these tickets can make a match or the ticket's regions change, or [Never].
	Wait time.Duration
}

// Plan finds a match for one ticket among others, if there is any. Every player in it has every other within their window,
// and of all such matches it has those who have waited longest. The tickets must be of this playlist, and of different accounts.
// Lapsed lists the accounts whose presence has.
func (q Queue) Plan(own matchmaking.Ticket, others []matchmaking.Ticket, lapsed []string, now time.Time) Plan {
	all := append(slices.Clone(others), own)
	slices.SortFunc(all, func(a, b matchmaking.Ticket) int {
		return cmp.Or(a.QueuedAt.Compare(b.QueuedAt), cmp.Compare(a.ID, b.ID))
	})
	present := slices.DeleteFunc(slices.Clone(all), func(t matchmaking.Ticket) bool { return slices.Contains(lapsed, t.Account) })
	group, wait := q.gather(own.ID, present, now, 0)
	if group == nil && len(present) < len(all) {
		var later time.Duration
		group, later = q.gather(own.ID, all, now, LapsePatience)
		wait = min(wait, later)
	}
	if group == nil {
		return Plan{Wait: min(wait, untilSetbackEnds(own, now))}
	}
	return Plan{Region: q.bestRegion(group, now), Teams: balance(group)}
}

// Reach is the widest that a window gets.
func (q Queue) Reach() float64 {
	if q.Widen <= 0 {
		return q.Window
	}
	return max(q.Window, q.MaxWindow)
}

// Until is how long it is until a ticket's window spans a distance in rating: 0 if it does, or [Never].
func (q Queue) Until(t matchmaking.Ticket, distance float64, now time.Time) time.Duration {
	return q.until(waited(t, now), distance)
}

func (q Queue) until(waited time.Duration, distance float64) time.Duration {
	const longest = float64(365 * 24 * time.Hour / time.Millisecond)
	var milliseconds float64
	if distance > q.Window {
		milliseconds = math.Ceil((distance - q.Window) * 1000 / q.Widen)
	}
	if distance > q.Reach() || milliseconds > longest {
		return Never
	}
	return max(0, time.Duration(milliseconds)*time.Millisecond-waited)
}

// waited allows for a clock that is behind the one that dated the ticket.
func waited(t matchmaking.Ticket, now time.Time) time.Duration { return max(0, now.Sub(t.QueuedAt)) }

// Playable lists the regions where a ticket may play. Of those that it does not avoid, they are the ones within MaxLatency
// or, if it has none, its fastest.
func (q Queue) Playable(t matchmaking.Ticket, now time.Time) []string {
	var (
		regions []string
		fastest = math.MaxInt
	)
	for _, r := range q.Regions {
		if latency, ok := t.Latencies[r.ID]; ok && !t.Avoids(r.ID, now) {
			regions, fastest = append(regions, r.ID), min(fastest, latency)
		}
	}
	return slices.DeleteFunc(regions, func(region string) bool { return t.Latencies[region] > max(fastest, int(q.MaxLatency.Milliseconds())) })
}

// untilSetbackEnds is how long it is until a ticket's regions may change, or [Never].
func untilSetbackEnds(t matchmaking.Ticket, now time.Time) time.Duration {
	wait := Never
	for _, s := range t.Setbacks {
		if s.Until.After(now) {
			wait = min(wait, s.Until.Sub(now))
		}
	}
	return wait
}

// bestRegion is the one with the least worst latency, and then the least sum, of those where all may play.
func (q Queue) bestRegion(group []matchmaking.Ticket, now time.Time) string {
	shared := q.Playable(group[0], now)
	for _, t := range group[1:] {
		playable := q.Playable(t, now)
		shared = slices.DeleteFunc(shared, func(region string) bool { return !slices.Contains(playable, region) })
	}
	cost := func(region string) []int {
		var worst, sum int
		for _, t := range group {
			worst, sum = max(worst, t.Latencies[region]), sum+t.Latencies[region]
		}
		return []int{worst, sum}
	}
	return slices.MinFunc(shared, func(a, b string) int { return slices.Compare(cost(a), cost(b)) })
}
