// Package glicko is Mark Glickman's Glicko-2 rating system, and a way to use it for teams. It reads no clock, and imports nothing of ours.
package glicko

import "math"

// Rating is what is known of a player's strength, on the scale where a newcomer has 1500.
type Rating struct {
	Value float64
	// Deviation is the standard deviation of Value.
	Deviation float64
	// Volatility is how fast the strength is thought to wander, for each rating period.
	Volatility float64
}

// Game is one result, from the side of the player who is being rated.
type Game struct {
	// Opponent's volatility plays no part.
	Opponent Rating
	// Score is 1 for a win, 0.5 for a draw and 0 for a loss.
	Score float64
}

const (
	// Tau bounds how fast volatility changes.
	Tau = 0.5
	// MaxDeviation is a newcomer's. Nobody is ever less known than that.
	MaxDeviation = 350
	// MaxVolatility stops a player who loses on purpose and wins by turns from making ever larger steps.
	MaxVolatility = 0.1

	// scale is the number of rating points in one unit of the logistic curve: 400 / ln 10.
	scale = 400 / math.Ln10
)

// Idle returns the rating after so many periods without a game, which need not be whole. Only the deviation changes.
func (r Rating) Idle(periods float64) Rating {
	r.Deviation = min(math.Hypot(r.Deviation, scale*r.Volatility*math.Sqrt(max(periods, 0))), MaxDeviation)
	return r
}

// After returns the rating at the end of one period with these games.
func (r Rating) After(games ...Game) Rating {
	if len(games) == 0 {
		return r.Idle(1)
	}
	// information is the inverse of Glickman's v, and surprise is his Δ/v.
	var information, surprise float64
	for _, game := range games {
		weight := 1 / math.Sqrt(1+3*square(game.Opponent.Deviation/scale/math.Pi))
		expected := logistic(weight * (r.Value - game.Opponent.Value) / scale)
		information += square(weight) * expected * (1 - expected)
		surprise += weight * (game.Score - expected)
	}
	r.Volatility = r.nextVolatility(information, surprise)
	variance := 1 / (1/(square(r.Deviation/scale)+square(r.Volatility)) + information)
	r.Value += scale * variance * surprise
	r.Deviation = min(scale*math.Sqrt(variance), MaxDeviation)
	return r
}

// nextVolatility finds the likeliest volatility: where the slope of the posterior, over x = ln σ², is zero.
func (r Rating) nextVolatility(information, surprise float64) float64 {
	prior := math.Log(square(r.Volatility))
	// This is Glickman's f, with v multiplied out so that a foregone conclusion divides nothing by zero.
	slope := func(x float64) float64 {
		spread := 1 + information*(square(r.Deviation/scale)+math.Exp(x))
		return math.Exp(x)*(square(surprise)-information*spread)/(2*square(spread)) - (x-prior)/square(Tau)
	}
	// The first term is above -1/2, so the slope is positive at low. If it is still positive at high, the cap holds.
	high := math.Log(square(MaxVolatility))
	low := min(prior-square(Tau)/2, high)
	for range 50 { // halvings, which exhaust a float64
		if middle := (low + high) / 2; slope(middle) > 0 {
			low = middle
		} else {
			high = middle
		}
	}
	return min(math.Exp(low/2), MaxVolatility)
}

// Opponent returns the one opponent against whom a member of a team is rated after a match with another team.
//
// It stands as far from the member as the other team's mean rating does from that of the member's own, so all of a team are
// expected to score alike. Its deviation is the root mean square of the other team's. In a duel it is the other player.
func Opponent(member Rating, own, other []Rating) Rating {
	value := func(r Rating) float64 { return r.Value }
	return Rating{
		Value:     mean(other, value) + (member.Value - mean(own, value)),
		Deviation: math.Sqrt(mean(other, func(r Rating) float64 { return square(r.Deviation) })),
	}
}

func mean(team []Rating, of func(Rating) float64) (sum float64) {
	for _, r := range team {
		sum += of(r)
	}
	return sum / float64(len(team))
}

func logistic(x float64) float64 { return 1 / (1 + math.Exp(-x)) }

func square(x float64) float64 { return x * x }
