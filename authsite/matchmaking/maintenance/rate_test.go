package maintenance

import (
	"math"
	"slices"
	"testing"
	"time"

	"dlmp/authsite/matchmaking"
	"dlmp/authsite/matchmaking/matchtest"
)

func TestAResultRatesTeamsAbandonersAndThoseWhoWereAway(t *testing.T) {
	now := time.Unix(1e9, 0)
	won := func(size int) *matchmaking.Match {
		m := &matchmaking.Match{}
		for i := range 2 * size {
			m.Participants = append(m.Participants, matchmaking.Participant{Slot: i + 1, Team: 1 + i/size})
		}
		m.Result = new(matchtest.Win(m, 1))
		return m
	}
	regular := matchmaking.Rating{Value: 1500, Deviation: 60, Volatility: 0.06, PlayedAt: now}

	first := Rate(won(1), []matchmaking.Rating{matchmaking.Unrated, matchmaking.Unrated}, now)
	if math.Abs(first[0].Value-1662.31) > 0.01 || math.Abs(first[1].Value-1337.69) > 0.01 || math.Abs(first[0].Deviation-290.32) > 0.01 {
		t.Errorf("two newcomers become %+v", first)
	}

	before := slices.Repeat([]matchmaking.Rating{regular}, 8)
	before[1].PlayedAt = now.Add(-100 * RatingPeriod)
	before[4].Value, before[5].Value = 1900, 1100
	m := won(4)
	m.Result.Slots[2].Abandoned = true
	after := Rate(m, before, now)
	gain := func(i int) float64 { return after[i].Value - before[i].Value }
	for claim, holds := range map[string]bool{
		"a winner gains": gain(0) > 5,
		"one who was away gains more, and is less known":   gain(1) > 3*gain(0) && after[1].Deviation > 100,
		"one who abandoned the winning team loses":         math.Abs(gain(2)+gain(0)) < 1e-6,
		"the strong and the weak of one team lose as much": gain(4) < -5 && math.Abs(gain(4)-gain(5)) < 1e-6,
	} {
		if !holds {
			t.Errorf("it is not so that %s: %+v", claim, after)
		}
	}
}
