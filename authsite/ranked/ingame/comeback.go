package ingame

import (
	"fmt"
	"net/http"
	"time"

	"github.com/labstack/echo/v4"

	"dlmp/authsite/login"
	"dlmp/authsite/matchmaking"
	"dlmp/authsite/pages"
)

// comebackGrace is how long a player may look at the match's last screen, and still return without a login.
const comebackGrace = 10 * time.Minute

var errNoMatch = pages.Refuse(http.StatusConflict, "no_match", "", "You have no match to leave for.")

// giveComeback spares a player who leaves for a match the password on their return.
func (s *service) giveComeback(c echo.Context, proof login.Proof) error {
	ctx, now := c.Request().Context(), time.Now()
	states, err := s.Store.States(ctx, now, proof.Account.ID)
	if err != nil {
		return fmt.Errorf("read a player's match: %w", err)
	}
	match := states[0].Match
	if match == nil || match.State != matchmaking.Running {
		return errNoMatch
	}
	secret, err := login.IssueComeback(ctx, s.Kit, proof, now.Add(time.Duration(match.Terms.MaxSeconds)*time.Second+comebackGrace))
	if err != nil {
		return fmt.Errorf("note a player's way back: %w", err)
	}
	return c.JSON(http.StatusOK, map[string]string{"comeback": secret})
}
