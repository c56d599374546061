package token

import (
	"flag"
	"strconv"
	"testing"
	"time"

	"pgregory.net/rapid"
)

func TestNoTokenIsAcceptedTwiceHoweverSmallTheMemory(t *testing.T) {
	_ = flag.Set("rapid.seed", "1")
	rapid.Check(t, func(t *rapid.T) {
		const capacity = 4
		var spent spentTokens
		accepted, latest := map[int]bool{}, -1
		for _, id := range rapid.SliceOfN(rapid.IntRange(0, 40), 10, 80).Draw(t, "tokens") {
			err := spent.add(strconv.Itoa(id), time.Unix(int64(id/3), 0), capacity)
			switch {
			case err == nil && accepted[id]:
				t.Fatalf("accepted %d twice", id)
			case err != nil && id/3 > latest:
				t.Fatalf("refused %d, which expires after all the others: %v", id, err)
			case len(spent.byExpiry) > capacity:
				t.Fatalf("remembers %d tokens", len(spent.byExpiry))
			}
			accepted[id], latest = accepted[id] || err == nil, max(latest, id/3)
		}
	})
}
