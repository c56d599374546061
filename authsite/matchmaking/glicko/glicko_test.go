package glicko_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"dlmp/authsite/matchmaking/glicko"
)

func rating(value, deviation float64) glicko.Rating {
	return glicko.Rating{Value: value, Deviation: deviation, Volatility: 0.06}
}

func near(a, b, within float64) bool { return math.Abs(a-b) <= within }

func TestGlickmansWorkedExampleHolds(t *testing.T) {
	got := rating(1500, 200).After(glicko.Game{Opponent: rating(1400, 30), Score: 1}, glicko.Game{Opponent: rating(1550, 100)}, glicko.Game{Opponent: rating(1700, 300)})
	// His volatility is 0.05999 and more digits, so it has fallen.
	if !near(got.Value, 1464.06, 0.02) || !near(got.Deviation, 151.52, 0.02) || !near(got.Volatility, 0.059995, 0.000004) {
		t.Errorf("got %+v, want 1464.06, 151.52 and 0.05999", got)
	}
}

func TestDeviationGrowsWithTimeAwayUpToANewcomers(t *testing.T) {
	r := rating(1800, 50)
	// Each period adds (0.06 × 173.7178)² to the variance.
	for periods, want := range map[float64]float64{-1: 50, 0: 50, 0.5: 50.540, 1: 51.075, 100: 115.603, 1e6: glicko.MaxDeviation} {
		if got := r.Idle(periods); !near(got.Deviation, want, 0.001) || got.Value != r.Value || got.Volatility != r.Volatility {
			t.Errorf("after %v periods: %+v, want a deviation of %v", periods, got, want)
		}
	}
	if r.After() != r.Idle(1) {
		t.Errorf("a period without games gives %+v, want %+v", r.After(), r.Idle(1))
	}
}

func randomRating(random *rand.Rand) glicko.Rating {
	return glicko.Rating{Value: 500 + 2000*random.Float64(), Deviation: 20 + 330*random.Float64(), Volatility: 0.02 + 0.08*random.Float64()}
}

func TestAnyGameMovesARatingTheRightWay(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for range 1000 {
		r, opponent := randomRating(random), randomRating(random)
		after := func(r, opponent glicko.Rating, score float64) glicko.Rating {
			return r.After(glicko.Game{Opponent: opponent, Score: score})
		}
		shifted := func(r glicko.Rating, by float64) glicko.Rating {
			r.Value += by
			return r
		}
		win, draw, loss := after(r, opponent, 1), after(r, opponent, 0.5), after(r, opponent, 0)
		surer := r
		surer.Deviation /= 2
		for property, holds := range map[string]bool{
			"a win raises and a loss lowers":       loss.Value < r.Value && r.Value < win.Value,
			"a draw lies between":                  loss.Value < draw.Value && draw.Value < win.Value,
			"a draw moves towards the opponent":    (draw.Value > r.Value) == (opponent.Value > r.Value),
			"a stronger opponent is worth more":    after(r, shifted(opponent, 50), 1).Value > win.Value,
			"a surer rating moves less":            after(surer, opponent, 1).Value < win.Value,
			"only the difference matters":          near(after(shifted(r, 700), shifted(opponent, 700), 1).Value, win.Value+700, 1e-6),
			"a loss mirrors a win":                 near(after(r, shifted(opponent, 2*(r.Value-opponent.Value)), 0).Value-r.Value, r.Value-win.Value, 1e-6),
			"a game tells more than a period away": win.Deviation <= glicko.Rating{Deviation: r.Deviation, Volatility: win.Volatility}.Idle(1).Deviation,
			"time away adds up":                    near(r.Idle(2.5).Idle(4).Deviation, r.Idle(6.5).Deviation, 1e-9),
		} {
			if !holds {
				t.Fatalf("it is not so that %s, for %+v against %+v", property, r, opponent)
			}
		}
	}
}

func TestNoRunOfUpsetsTakesARatingOutOfBounds(t *testing.T) {
	r, highest := rating(1500, 350), 0.0
	for i := range 3000 {
		// Fifty wins against far better players, then fifty losses against far worse. Some are beyond a float's precision.
		score, gap := float64(i/50%2), []float64{600, 3000, 1e6}[i%3]
		r = r.After(glicko.Game{Opponent: rating(r.Value+gap*(2*score-1), 30), Score: score})
		if !(math.Abs(r.Value) < 1e5 && r.Deviation > 0 && r.Deviation <= glicko.MaxDeviation && r.Volatility > 0 && r.Volatility <= glicko.MaxVolatility) {
			t.Fatalf("game %d gives %+v", i, r)
		}
		highest = max(highest, r.Volatility)
	}
	if !near(highest, glicko.MaxVolatility, 1e-9) {
		t.Errorf("the upsets raised the volatility only to %v", highest)
	}
}

func TestAMemberOfATeamFacesTheDifferenceOfTheMeans(t *testing.T) {
	own, other := []glicko.Rating{rating(1900, 60), rating(1100, 60)}, []glicko.Rating{rating(1700, 70), rating(1500, 170)}
	for _, member := range own {
		if got := glicko.Opponent(member, own, other); got.Value != member.Value+100 || got.Deviation != 130 {
			t.Errorf("%+v faces %+v, want 100 points more and a deviation of 130", member, got)
		}
	}
	if got := glicko.Opponent(own[0], own[:1], other[:1]); got.Value != 1700 || got.Deviation != 70 {
		t.Errorf("the opponent in a duel is %+v, want %+v", got, other[0])
	}
}

func TestRatingsFindHiddenStrengthsInDuelsAndInTeams(t *testing.T) {
	const players, rounds = 40, 150
	for _, size := range []int{1, 2, 4} {
		random := rand.New(rand.NewPCG(2, uint64(size)))
		strength := func(player int) float64 { return 1500 + 30*(float64(player)-(players-1)/2.0) }
		ratings := slices.Repeat([]glicko.Rating{rating(1500, 350)}, players)
		for range rounds * size { // a result says less about each member of a larger team
			for match := range slices.Chunk(random.Perm(players), 2*size) {
				var teams [2][]glicko.Rating
				var lead, score float64
				for slot, player := range match {
					teams[slot/size] = append(teams[slot/size], ratings[player])
					lead += strength(player) * float64(1-2*(slot/size)) / float64(size)
				}
				if random.Float64() < 1/(1+math.Pow(10, -lead/400)) {
					score = 1
				}
				for slot, player := range match {
					team, r := slot/size, ratings[player]
					ratings[player] = r.After(glicko.Game{Opponent: glicko.Opponent(r, teams[team], teams[1-team]), Score: math.Abs(float64(team) - score)})
				}
			}
		}
		var miss float64
		for player, r := range ratings {
			miss += math.Abs(r.Value-strength(player)) / players
		}
		if t.Logf("teams of %d: off by %.0f on average", size, miss); miss > 100 { // they start off by 300
			t.Errorf("in teams of %d the ratings are off by %.0f on average", size, miss)
		}
	}
}
