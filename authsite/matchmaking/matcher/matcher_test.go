package matcher_test

import (
	"fmt"
	"testing"
	"time"

	mm "dlmp/authsite/matchmaking"
	"dlmp/authsite/matchmaking/cache"
	"dlmp/authsite/matchmaking/matcher"
	"dlmp/authsite/matchmaking/matcher/lineup"
)

func TestTicketsMeetOnArrivalOrWhenTheirWindowsDoAndCostOneLookAMinuteMeanwhile(t *testing.T) {
	f := newFixture(t)
	for i, rating := range []float64{1500, 1510, 1590, 1600} {
		f.Now = f.Now.Add(time.Millisecond)
		f.queue(fmt.Sprint("d", i), "doubles", rating, map[string]int{"eu": 10 + 30*i, "na": 80})
	}
	f.arrive("ann", 1500)
	f.arrive("bob", 1800)
	f.after(0)
	f.expect("d0 d3 d1 d2 in na")
	if looks := f.after(20*time.Second - time.Millisecond); looks > 2 {
		t.Errorf("%d looks before the windows met", looks)
	}
	f.expect("d0 d3 d1 d2 in na")
	f.after(time.Millisecond)
	f.expect("ann bob in eu", "d0 d3 d1 d2 in na")

	const crowd = 120
	for i := range crowd {
		f.arrive(fmt.Sprint("far", i), float64(1000*i))
	}
	f.after(0)
	total, most := 0, 0
	for range 12 {
		looks := f.after(matcher.Backstop / 12)
		total, most = total+looks, max(most, looks)
	}
	if total != crowd || most > crowd/3 || f.indexed() != crowd {
		t.Errorf("%d tickets had %d looks in a minute, up to %d at once, and %d entries", crowd, total, most, f.indexed())
	}
}

func TestWhoeverAcceptedKeepsTheirPlaceInTheQueue(t *testing.T) {
	f := newFixture(t)
	f.arrive("ann", 1500)
	f.arrive("bob", 1500)
	f.after(0)
	f.arrive("later", 1680)
	f.after(0)
	match := f.State("ann").Match.ID
	f.Must(f.Answer(t.Context(), f.As("ann"), match, mm.Accepted))
	f.Must(f.Answer(t.Context(), f.As("bob"), match, mm.Declined))
	f.arrive("between", 1590)
	f.after(0)
	f.expect("ann between in eu")
}

func TestStaleEntriesAreSweptAndHideNobody(t *testing.T) {
	f := newFixture(t)
	for range 10 {
		f.arrive("fickle", 1500)
		f.after(0)
		f.cancel("fickle")
	}
	if f.indexed() != 1 {
		t.Errorf("one player left %d entries", f.indexed())
	}

	// More than one look can read stand between two who should meet.
	f.arrive("ann", 1600)
	f.cancel("ann")
	f.arrive("ann", 1600)
	f.after(0)
	c := f.redis.Cache()
	for i := range 5 * cache.Neighbours {
		id := fmt.Sprint("gone", i)
		_, err := c.Meet(t.Context(), cache.Entry{Ticket: mm.Ticket{
			ID: id, Account: id, Playlist: "duel", Rating: 1550, Latencies: map[string]int{"eu": 20}, QueuedAt: f.Now.Add(-time.Hour),
		}}, []string{"eu"}, 0)
		f.Must(err)
	}
	f.arrive("bob", 1500)
	f.after(0)
	f.expect("ann bob in eu")
	if conflicts := f.count(f.matcher, "conflicts"); f.indexed() != 0 || conflicts > 8 {
		t.Errorf("%d entries are left after %d failed proposals", f.indexed(), conflicts)
	}
}

func TestAPlayerWhosePresenceHasLapsedIsPassedOverUntilTheyReturnOrNobodyElseComes(t *testing.T) {
	f := newFixture(t)
	f.redis.Lapse()
	c := f.redis.Cache()
	f.Must(c.Present(t.Context(), "ann", "bob", "cat", "dan"))
	for _, name := range []string{"away", "ann", "bob", "cat"} {
		f.arrive(name, 1500)
	}
	f.arrive("gone", 3000)
	f.arrive("dan", 3000)
	f.after(0)
	f.expect("ann bob in eu")
	f.Must(c.Present(t.Context(), "away"))
	f.after(2 * time.Second)
	f.expect("ann bob in eu", "away cat in eu")
	f.after(lineup.LapsePatience - 2*time.Second)
	f.expect("ann bob in eu", "away cat in eu", "gone dan in eu")
}

func TestTicketsOfAPlaylistOrRegionThatIsGoneHoldUpNobodyAndAreLeftToMatchersThatKnowThem(t *testing.T) {
	f := newFixture(t)
	for i := range 2 {
		f.Now = f.Now.Add(time.Millisecond)
		f.queue(fmt.Sprint("list", i), "steam", 1500, map[string]int{"eu": 20})
		f.queue(fmt.Sprint("place", i), "duel", 1500, map[string]int{"relayed": 20})
		f.queue(fmt.Sprint("both", i), "duel", 2500, map[string]int{"relayed": 20, "eu": 200})
	}
	changed := *f.Store
	changed.Rules.Playlists, changed.Rules.Regions = f.Rules.Playlists[:2], f.Rules.Regions[:2]
	knowing := f.matcher
	f.matcher = f.another(&changed)
	f.after(0)
	f.expect("both0 both1 in eu")
	f.after(5 * time.Minute)
	if looks := f.after(time.Second) + f.after(time.Second) + f.after(time.Second); looks > 4 || f.waiting() != 4 {
		t.Errorf("%d wait, and had %d looks in three seconds", f.waiting(), looks)
	}
	f.matcher = knowing
	f.after(matcher.Backstop)
	f.expect("both0 both1 in eu", "list0 list1 in eu", "place0 place1 in relayed")
}
