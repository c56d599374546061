package cache_test

import (
	"fmt"
	"math"
	"reflect"
	"testing"
	"time"

	mm "dlmp/authsite/matchmaking"
	"dlmp/authsite/matchmaking/cache"
	"dlmp/authsite/matchmaking/redistest"
)

func entry(id string, rating float64, queued int64) cache.Entry {
	return cache.Entry{Ticket: mm.Ticket{
		ID: id, Account: "of " + id, Playlist: "duel", Rating: rating, Latencies: map[string]int{"eu": 20, "na": 90}, State: mm.Waiting, QueuedAt: time.UnixMicro(1.8e15 + queued),
	}}
}

func meet(t *testing.T, c *cache.Cache, e cache.Entry, reach float64, regions ...string) cache.Neighbourhood {
	t.Helper()
	near, err := c.Meet(t.Context(), e, regions, reach)
	if err != nil {
		t.Fatal(err)
	}
	return near
}

func TestASearchFindsThoseInReachAndALateDropHidesNoTicketThatCameBack(t *testing.T) {
	server := redistest.New(t)
	c := server.Cache()
	first, doubles := entry("a", 1500.1/3, 1), entry("b", 500, 2)
	back := first
	back.Spell, doubles.Playlist = "a match", "doubles"
	meet(t, c, first, 100, "eu", "na")
	meet(t, c, back, 100, "eu", "na")
	meet(t, c, doubles, 100, "eu")
	meet(t, c, entry("too high", 701, 3), 100, "eu")
	meet(t, c, entry("elsewhere", 600, 4), 100, "asia")
	server.Do("ZADD", "dlmp:index1:duel:eu", 600, "not ours")

	searcher := entry("c", first.Rating+100, 5)
	near := meet(t, c, searcher, 100, "eu", "na")
	if !reflect.DeepEqual(near, cache.Neighbourhood{Entries: []cache.Entry{back, first}, Horizon: math.Inf(1)}) {
		t.Fatalf("found %+v", near)
	}
	if err := c.Drop(t.Context(), near.Entries[1]); err != nil {
		t.Fatal(err)
	}
	if near := meet(t, c, searcher, 100, "eu", "na"); !reflect.DeepEqual(near.Entries, []cache.Entry{back}) {
		t.Errorf("after the drop, found %+v", near)
	}
	if left := server.Do("TTL", "dlmp:index1:duel:asia").(int64); left <= 0 {
		t.Error("an index never expires")
	}
}

func TestASearchInACrowdReadsTheNearestAndSaysHowFarItSaw(t *testing.T) {
	c := redistest.New(t).Cache()
	for i := range int64(50) {
		meet(t, c, entry(fmt.Sprint("below", i), float64(1499-i), i), 0, "eu")
		meet(t, c, entry(fmt.Sprint("above", i), 1600, 50-i), 0, "eu")
	}
	near := meet(t, c, entry("own", 1500, 99), 600, "eu")
	if len(near.Entries) != 2*cache.Neighbours-1 || near.Horizon != cache.Neighbours || near.Entries[0].ID != "above49" {
		t.Errorf("found %d up to %v, first %s", len(near.Entries), near.Horizon, near.Entries[0].ID)
	}
}
