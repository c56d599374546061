package cache

import (
	"context"
	"encoding/json"
	"math"
	"strconv"
	"time"

	"github.com/redis/go-redis/v9"

	"dlmp/authsite/matchmaking"
)

const (
	// Neighbours is how many tickets a search reads on each side of a rating, in each region.
	Neighbours = 32
	// indexLifetime clears away the index of a playlist or a region that nobody queues for.
	indexLifetime = 10 * time.Minute
)

// Entry is a ticket in one spell of waiting. The index may hold one whose spell is over. Since each spell has
// an entry of its own, dropping that one, however late, never hides a ticket that has come back.
type Entry struct {
	matchmaking.Ticket
	Spell string
}

// member is an [Entry] in the sorted set of its playlist and a region, where its rating is the score.
// The time comes first, so that of equal ratings the oldest does.
type member struct {
	QueuedAt  int64                          `json:"q"`
	ID        string                         `json:"t"`
	Account   string                         `json:"a"`
	Spell     string                         `json:"s"`
	Latencies map[string]int                 `json:"l"`
	Setbacks  map[string]matchmaking.Setback `json:"b,omitempty"`
}

func (e Entry) encode() string {
	text, _ := json.Marshal(member{e.QueuedAt.UnixMicro(), e.ID, e.Account, e.Spell, e.Latencies, e.Setbacks}) // Nothing in it can fail.
	return string(text)
}

func decode(playlist, text string, rating float64) (Entry, error) {
	var m member
	err := json.Unmarshal([]byte(text), &m)
	return Entry{matchmaking.Ticket{
		ID: m.ID, Account: m.Account, Playlist: playlist, Rating: rating, Latencies: m.Latencies, State: matchmaking.Waiting, QueuedAt: time.UnixMicro(m.QueuedAt),
		Setbacks: m.Setbacks,
	}, m.Spell}, err
}

// indexKey has the version of [member] in it.
func indexKey(playlist, region string) string { return "dlmp:index1:" + playlist + ":" + region }

// Neighbourhood is what a search found.
type Neighbourhood struct {
	// Entries has each once, and not the one that was searched for.
	Entries []Entry
	// Horizon is the distance in rating from which on the search may have left some out. It is infinite if it left out none.
	Horizon float64
}

// Meet indexes an entry in its regions, and then finds the entries there that are within reach of its rating.
// So of two that meet at once, at least one finds the other.
func (c *Cache) Meet(ctx context.Context, e Entry, regions []string, reach float64) (Neighbourhood, error) {
	var (
		own   = e.encode()
		sides []*redis.ZSliceCmd
		bound = func(offset float64) string { return strconv.FormatFloat(e.Rating+offset, 'g', -1, 64) }
	)
	reach *= 1 + 1e-9 // so that rounding loses none at the edge
	err := c.send(ctx, func(p redis.Pipeliner) {
		for _, region := range regions {
			key := indexKey(e.Playlist, region)
			p.ZAdd(ctx, key, redis.Z{Score: e.Rating, Member: own})
			p.Expire(ctx, key, indexLifetime)
			sides = append(sides,
				p.ZRangeByScoreWithScores(ctx, key, &redis.ZRangeBy{Min: bound(0), Max: bound(reach), Count: Neighbours}),
				p.ZRevRangeByScoreWithScores(ctx, key, &redis.ZRangeBy{Min: bound(-reach), Max: "(" + bound(0), Count: Neighbours}))
		}
	})
	if err != nil {
		return Neighbourhood{}, err
	}
	near, seen := Neighbourhood{Horizon: math.Inf(1)}, map[string]bool{own: true}
	for _, side := range sides {
		found := side.Val()
		if len(found) == Neighbours {
			near.Horizon = min(near.Horizon, math.Abs(found[Neighbours-1].Score-e.Rating))
		}
		for _, z := range found {
			if text, _ := z.Member.(string); !seen[text] {
				seen[text] = true
				if entry, err := decode(e.Playlist, text, z.Score); err == nil {
					near.Entries = append(near.Entries, entry)
				}
			}
		}
	}
	return near, nil
}

// Drop takes entries out of the index. Call it only when PostgreSQL has said that their spells are over.
func (c *Cache) Drop(ctx context.Context, entries ...Entry) error {
	members := map[string][]any{}
	for _, e := range entries {
		text := e.encode()
		for region := range e.Latencies {
			key := indexKey(e.Playlist, region)
			members[key] = append(members[key], text)
		}
	}
	return c.send(ctx, func(p redis.Pipeliner) {
		for key, some := range members {
			p.ZRem(ctx, key, some...)
		}
	})
}
