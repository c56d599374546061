package ranked

import (
	"errors"
	"fmt"
	"math"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/labstack/echo/v4"

	"dlmp/authsite/accounts"
	"dlmp/authsite/matchmaking"
	"dlmp/authsite/matchmaking/ladder"
	"dlmp/authsite/pages"
)

// pageNumber leaves what is no number, or out of range, to package ladder.
func pageNumber(c echo.Context) int {
	number, _ := strconv.Atoi(pages.Field(c, "page"))
	return number
}

func leaderboardURL(playlist string) string {
	return leaderboardPath + "?playlist=" + url.QueryEscape(playlist)
}

// historyURL names a player by name, so that no account's id is published.
func historyURL(name string) string { return historyPath + "?player=" + url.QueryEscape(name) }

type leaderboard struct {
	ladder.Page[ladder.Standing]
	rules    matchmaking.Rules
	playlist string
	// own is the visitor's standing. Its account is empty for someone who is not logged in.
	own ladder.Standing
}

func (s service) showLeaderboard(c echo.Context) (err error) {
	ctx, l := c.Request().Context(), leaderboard{rules: s.Store.Rules, playlist: pages.Field(c, "playlist")}
	if l.playlist == "" && len(l.rules.Playlists) > 0 {
		l.playlist = l.rules.Playlists[0].ID
	}
	if l.Page, err = ladder.Leaderboard(ctx, s.Store, l.playlist, pageNumber(c)); err != nil {
		return err
	}
	if v := pages.VisitorOf(c); v != nil {
		standings, err := ladder.Standings(ctx, s.Store, v.ID)
		if err != nil {
			return err
		}
		if i := slices.IndexFunc(standings, func(s ladder.Standing) bool { return s.Playlist == l.playlist }); i >= 0 {
			l.own = standings[i]
		}
	}
	return pages.Render(c, http.StatusOK, leaderboardPage(s.page(c, "Leaderboard"), l))
}

type history struct {
	ladder.Page[ladder.Match]
	rules matchmaking.Rules
	// typed is the name that was asked for, and name that of its account.
	typed, name string
	own         bool
	// standings are those with a result.
	standings []ladder.Standing
}

// showHistory draws a name that has never played just as one that nobody has.
func (s service) showHistory(c echo.Context) (err error) {
	ctx, v := c.Request().Context(), pages.VisitorOf(c)
	h := history{rules: s.Store.Rules, typed: strings.TrimSpace(pages.Field(c, "player"))}
	var account accounts.Account
	if h.typed != "" {
		account, err = s.Accounts.ByName(ctx, h.typed)
	} else if v != nil {
		account = v.Account
	}
	if _, invalid := errors.AsType[*accounts.InvalidError](err); err != nil && !invalid && !errors.Is(err, accounts.ErrUnknown) {
		return err
	}
	h.name, h.own = account.Name, v != nil && v.ID == account.ID
	if h.Page, err = ladder.History(ctx, s.Store, account.ID, pageNumber(c)); err != nil {
		return err
	}
	if h.standings, err = ladder.Standings(ctx, s.Store, account.ID); err != nil {
		return err
	}
	h.standings = slices.DeleteFunc(h.standings, func(s ladder.Standing) bool { return s.Rank == 0 })
	return pages.Render(c, http.StatusOK, historyPage(s.page(c, "Match history"), h))
}

// showMatch shows only a match that was played and is over, so it tells nobody who is in a proposal.
func (s service) showMatch(c echo.Context) error {
	m, err := s.Store.Match(c.Request().Context(), c.Param("id"))
	if err != nil {
		return err
	}
	if m.StartedAt.IsZero() || m.EndedAt.IsZero() {
		return matchmaking.ErrUnknownMatch
	}
	winner := 0
	if m.State == matchmaking.Finished {
		winner = m.Result.Winner
	}
	view := ladder.View(m, m.Participants[0].Account)
	return pages.Render(c, http.StatusOK, matchPage(s.page(c, "Match"), s.Store.Rules, *view, winner))
}

// PlaylistName returns the id of a playlist that has left the configuration.
func PlaylistName(rules matchmaking.Rules, id string) string {
	if playlist, ok := rules.Playlist(id); ok {
		return playlist.Name
	}
	return id
}

// RegionName is [PlaylistName] for a region.
func RegionName(rules matchmaking.Rules, id string) string {
	if region, ok := rules.Region(id); ok {
		return region.Name
	}
	return id
}

// Points is a rating as people see it.
func Points(rating float64) int { return int(math.Round(rating)) }

// Move is the difference of two ratings' [Points], with its sign.
func Move(before, after float64) string {
	return strings.Replace(fmt.Sprintf("%+d", Points(after)-Points(before)), "-", "−", 1)
}

func team(m ladder.Match, number int) []ladder.Player {
	return slices.DeleteFunc(slices.Clone(m.Players), func(p ladder.Player) bool { return p.Team != number })
}

// score is a team's, in a finished match.
func score(m ladder.Match, number int) (sum int) {
	for _, p := range team(m, number) {
		sum += *p.Score
	}
	return sum
}
