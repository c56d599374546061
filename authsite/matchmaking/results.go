package matchmaking

import (
	"context"
	"fmt"
	"math"
	"reflect"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"dlmp/authsite/link"
)

// Rating is a player's strength in one playlist, as Glicko-2 has it.
type Rating struct {
	Value, Deviation, Volatility float64
	// PlayedAt is zero for a player who has no result yet.
	PlayedAt time.Time
}

// Unrated is where everybody starts.
var Unrated = Rating{Value: 1500, Deviation: 350, Volatility: 0.06}

// Rate returns the ratings of a match's participants after its result. Both lists are by slot.
type Rate func(m *Match, before []Rating, now time.Time) []Rating

// Score is 1 for a win, 0.5 for a draw and 0 for a loss. Whoever abandoned has lost, whatever the team did.
func (m *Match) Score(p Participant) float64 {
	switch {
	case m.Result.Slots[p.Slot-1].Abandoned:
		return 0
	case m.Result.Winner == 0:
		return 0.5
	case m.Result.Winner == p.Team:
		return 1
	}
	return 0
}

// Report stores a match's result. The first one stands: the same again succeeds, and another is refused and noted.
// It is taken also when it comes so late that the match was given up as undelivered.
func (s *Store) Report(ctx context.Context, match, serverKey string, result link.MatchResult, now time.Time) error {
	if result.Unsound = line(result.Unsound); len(result.Slots) == 0 {
		result.Slots = nil
	}
	return s.change(ctx, match, now, func(c *change) error {
		switch err := c.CheckServer(serverKey); {
		case err != nil:
			return err
		case !c.fits(result):
			c.audit("bad result", line(fmt.Sprintf("%+v", result)))
			return kept{ErrBadResult}
		case c.Result != nil && reflect.DeepEqual(*c.Result, result):
			return nil
		case c.Result != nil:
			c.audit("conflicting result", line(fmt.Sprintf("%+v", result)))
			return kept{ErrConflict}
		case c.State == Starting && result.Unsound != "": // it could not start the mode
			return c.allocate(result.Unsound)
		}
		c.writes.Queue(`UPDATE matches SET result = $2 WHERE id = $1`, c.ID, result)
		if result.Unsound != "" {
			return c.end(Unsound, result.Unsound)
		}
		if c.State == Undelivered && slices.ContainsFunc(result.Slots, func(s link.SlotResult) bool { return s.Abandoned }) {
			return c.end(Unsound, "a player was missing while nobody could be authorised to join")
		}
		c.jobs = append(c.jobs, SettleJob{c.ID})
		return c.become(Reported, "", SettleTimeout)
	})
}

func (m *Match) fits(result link.MatchResult) bool {
	for i, slot := range result.Slots {
		if slot.Slot != i+1 {
			return false
		}
	}
	return result.Winner >= 0 && result.Winner <= 2 && (len(result.Slots) == len(m.Participants) || (result.Unsound != "" && result.Slots == nil))
}

// Settle applies a reported result, exactly once: ratings move, whoever abandoned is penalised, and all are free to queue.
// For a match in any other state it does nothing.
func (s *Store) Settle(ctx context.Context, match string, rate Rate, now time.Time) error {
	return s.change(ctx, match, now, func(c *change) error {
		if c.State != Reported {
			return nil
		}
		return c.settle(ctx, rate)
	})
}

func (c *change) settle(ctx context.Context, rate Rate) error {
	c.touch()
	before := make([]Rating, len(c.Participants))
	for i, p := range c.Participants {
		before[i] = Unrated
		c.writes.Queue(`SELECT rating, deviation, volatility, played_at FROM ratings WHERE account_id = $1 AND playlist `+is+` $2`, p.Account, c.Playlist).Query(func(rows pgx.Rows) (err error) {
			if rows.Next() {
				before[i], err = pgx.RowToStructByPos[Rating](rows)
			}
			return err
		})
	}
	if err := c.flush(ctx); err != nil {
		return err
	}
	after := rate(c.Match, before, c.now)
	for i, p := range c.Participants {
		r := after[i]
		if sum := r.Value + r.Deviation + r.Volatility; math.IsNaN(sum) || math.IsInf(sum, 0) {
			return fmt.Errorf("match %s gives slot %d the rating %+v", c.ID, p.Slot, r)
		}
		c.writes.Queue(`
			INSERT INTO ratings AS r (account_id, playlist, rating, deviation, volatility, wins, losses, draws, played_at)
			VALUES ($1, $2, $3, $4, $5, ($6::float8 = 1)::int, ($6 = 0)::int, ($6 = 0.5)::int, $7)
			ON CONFLICT (account_id, playlist) DO UPDATE SET rating = $3, deviation = $4, volatility = $5, played_at = $7,
				wins = r.wins + excluded.wins, losses = r.losses + excluded.losses, draws = r.draws + excluded.draws`,
			p.Account, c.Playlist, r.Value, r.Deviation, r.Volatility, c.Score(p), c.now)
		c.writes.Queue(`UPDATE participants SET rating_before = $3, rating_after = $4 WHERE match_id = $1 AND slot = $2`, c.ID, p.Slot, before[i].Value, r.Value)
		if c.Result.Slots[i].Abandoned {
			c.penalise(p, OffenceAbandoned)
		}
	}
	return c.end(Finished, "")
}
