package maintenance

import (
	"time"

	"dlmp/authsite/matchmaking"
	"dlmp/authsite/matchmaking/glicko"
)

// RatingPeriod is how long a player must stay away for the deviation to grow by one period's volatility.
const RatingPeriod = 24 * time.Hour

// Rate is the [matchmaking.Rate] of ranked play. Each match is a rating period of its own, after those that its player was away.
func Rate(m *matchmaking.Match, before []matchmaking.Rating, now time.Time) []matchmaking.Rating {
	var (
		ratings []glicko.Rating
		teams   [2][]glicko.Rating
	)
	for i, p := range m.Participants {
		r := glicko.Rating{Value: before[i].Value, Deviation: before[i].Deviation, Volatility: before[i].Volatility}
		if played := before[i].PlayedAt; !played.IsZero() {
			r = r.Idle(float64(now.Sub(played)) / float64(RatingPeriod))
		}
		ratings, teams[p.Team-1] = append(ratings, r), append(teams[p.Team-1], r)
	}
	after := make([]matchmaking.Rating, len(ratings))
	for i, p := range m.Participants {
		r := ratings[i].After(glicko.Game{Opponent: glicko.Opponent(ratings[i], teams[p.Team-1], teams[2-p.Team]), Score: m.Score(p)})
		after[i] = matchmaking.Rating{Value: r.Value, Deviation: r.Deviation, Volatility: r.Volatility, PlayedAt: now}
	}
	return after
}
