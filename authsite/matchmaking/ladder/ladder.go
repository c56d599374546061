// Package ladder reads what players may see of ranked play: ratings, leaderboards and their own matches.
// The API and the site's pages share it. Of ours it imports matchmaking.
package ladder

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"dlmp/authsite/matchmaking"
)

// A list has at most MaxPages pages of PageSize.
const (
	PageSize = 25
	MaxPages = 400
)

// Page is part of a list.
type Page[T any] struct {
	Items []T `json:"items"`
	// Number counts from 1.
	Number int  `json:"page"`
	More   bool `json:"more"`
}

// readPage gives the query a limit as $2 and an offset as $3. A number out of range means the nearest page.
func readPage[T any](ctx context.Context, s *matchmaking.Store, number int, read pgx.RowToFunc[T], query, subject string) (Page[T], error) {
	number = min(max(number, 1), MaxPages)
	rows, _ := s.Pool.Query(ctx, query, subject, PageSize+1, (number-1)*PageSize)
	items, err := pgx.CollectRows(rows, read)
	return Page[T]{Items: items[:min(len(items), PageSize)], Number: number, More: len(items) > PageSize && number < MaxPages}, err
}

// Standing is a player's record in one playlist.
type Standing struct {
	Playlist string `json:"playlist"`
	// Rank is shared by equal ratings. It is 0, and PlayedAt zero, for a player who has no result yet.
	Rank      int       `json:"rank,omitempty"`
	Account   string    `json:"-"`
	Name      string    `json:"name"`
	Rating    float64   `json:"rating"`
	Deviation float64   `json:"deviation"`
	Wins      int       `json:"wins"`
	Losses    int       `json:"losses"`
	Draws     int       `json:"draws"`
	PlayedAt  time.Time `json:"played_at,omitzero"`
}

func readStanding(row pgx.CollectableRow) (s Standing, err error) {
	var played *time.Time
	if err = row.Scan(&s.Playlist, &s.Rank, &s.Account, &s.Name, &s.Rating, &s.Deviation, &s.Wins, &s.Losses, &s.Draws, &played); played != nil {
		s.PlayedAt = played.UTC()
	}
	return s, err
}

// Leaderboard returns a page of a playlist's players, the best first. A deleted account has no place on it.
func Leaderboard(ctx context.Context, s *matchmaking.Store, playlist string, page int) (Page[Standing], error) {
	if _, ok := s.Rules.Playlist(playlist); !ok {
		return Page[Standing]{}, matchmaking.ErrUnknownPlaylist
	}
	return readPage(ctx, s, page, readStanding, `
		SELECT playlist, rank() OVER (ORDER BY rating DESC), account_id, name, rating, deviation, wins, losses, draws, played_at
		FROM (SELECT r.*, name FROM ratings r JOIN dlmp_site.accounts a ON a.id = account_id
			WHERE playlist = $1 ORDER BY rating DESC, account_id LIMIT $2::int + $3::int) best
		ORDER BY rating DESC, account_id OFFSET $3`, playlist)
}

// Standings returns an account's in every playlist, in their order. It is empty for an account that does not exist.
func Standings(ctx context.Context, s *matchmaking.Store, account string) ([]Standing, error) {
	var playlists []string
	for _, p := range s.Rules.Playlists {
		playlists = append(playlists, p.ID)
	}
	rows, _ := s.Pool.Query(ctx, `
		SELECT wanted.playlist, CASE WHEN r.rating IS NULL THEN 0 ELSE (
				SELECT count(*) + 1 FROM ratings better JOIN dlmp_site.accounts other ON other.id = better.account_id
				WHERE better.playlist = r.playlist AND better.rating > r.rating) END,
			a.id, name, coalesce(rating, $3), coalesce(deviation, $4), coalesce(wins, 0), coalesce(losses, 0), coalesce(draws, 0), played_at
		FROM unnest($2::text[]) WITH ORDINALITY wanted (playlist, place) JOIN dlmp_site.accounts a ON a.id = $1
		LEFT JOIN ratings r ON r.account_id = a.id AND r.playlist = wanted.playlist ORDER BY place`,
		account, playlists, matchmaking.Unrated.Value, matchmaking.Unrated.Deviation)
	return pgx.CollectRows(rows, readStanding)
}

// History returns a page of an account's matches that got under way and are over, the latest first.
func History(ctx context.Context, s *matchmaking.Store, account string, page int) (Page[Match], error) {
	return readPage(ctx, s, page, func(row pgx.CollectableRow) (Match, error) {
		var m matchmaking.Match
		if err := row.Scan(&m); err != nil {
			return Match{}, err
		}
		return *View(&m, account), nil
	}, `
		SELECT `+matchmaking.MatchJSON+` FROM (
			SELECT matches.* FROM participants JOIN matches ON id = match_id
			WHERE account_id = $1 AND started_at IS NOT NULL AND ended_at IS NOT NULL ORDER BY started_at DESC, id LIMIT $2 OFFSET $3) m
		ORDER BY started_at DESC, id`, account)
}
