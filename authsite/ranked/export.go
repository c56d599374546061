package ranked

import (
	"context"

	"github.com/jackc/pgx/v5"

	"dlmp/authsite/matchmaking"
)

// Export is an account's ranked play. It names neither other players nor staff.
type Export struct {
	Ratings   []exportedRating  `json:"ratings"`
	Matches   []exportedMatch   `json:"matches"`
	Tickets   []exportedTicket  `json:"tickets"`
	Penalties []exportedPenalty `json:"penalties"`
}

type exportedRating struct {
	Playlist   string  `json:"playlist"`
	Rating     float64 `json:"rating"`
	Deviation  float64 `json:"deviation"`
	Volatility float64 `json:"volatility"`
	Wins       int     `json:"wins"`
	Losses     int     `json:"losses"`
	Draws      int     `json:"draws"`
	PlayedAt   string  `json:"played_at"`
}

type exportedMatch struct {
	ID           string   `json:"id"`
	Playlist     string   `json:"playlist"`
	Region       string   `json:"region"`
	Status       string   `json:"status"`
	Team         int      `json:"team"`
	Answer       string   `json:"answer"`
	Winner       *int     `json:"winner"`
	Score        *int     `json:"score"`
	Abandoned    bool     `json:"abandoned"`
	RatingBefore *float64 `json:"rating_before"`
	RatingAfter  *float64 `json:"rating_after"`
	CreatedAt    string   `json:"created_at"`
	StartedAt    *string  `json:"started_at"`
	EndedAt      *string  `json:"ended_at"`
}

type exportedTicket struct {
	Playlist  string         `json:"playlist"`
	Latencies map[string]int `json:"latencies"`
	Routes    []string       `json:"routes"`
	State     string         `json:"state"`
	Reason    string         `json:"reason"`
	QueuedAt  string         `json:"queued_at"`
}

type exportedPenalty struct {
	Match     string `json:"match"`
	Offence   string `json:"offence"`
	Lifted    bool   `json:"lifted"`
	CreatedAt string `json:"created_at"`
	EndsAt    string `json:"ends_at"`
}

// ExportOf returns an account's part of its data export. No list in it is nil.
func ExportOf(ctx context.Context, s *matchmaking.Store, account string) (e Export, err error) {
	var b pgx.Batch
	collect(&b, &e.Ratings, account, `
		SELECT playlist, rating, deviation, volatility, wins, losses, draws, `+stamp("played_at")+` FROM ratings WHERE account_id = $1 ORDER BY playlist`)
	// A proposal that is still open is among them: it shows nothing that the player's state does not.
	collect(&b, &e.Matches, account, `
		SELECT id, playlist, region, state, team, answer, (result -> 'winner')::int, (result -> 'slots' -> slot - 1 -> 'score')::bigint,
			coalesce((result -> 'slots' -> slot - 1 -> 'abandoned')::boolean, FALSE), rating_before, rating_after,
			`+stamp("created_at")+`, `+stamp("started_at")+`, `+stamp("ended_at")+`
		FROM participants JOIN matches ON id = match_id WHERE account_id = $1 ORDER BY created_at, id`)
	// The two halves of the condition each have an index.
	collect(&b, &e.Tickets, account, `
		SELECT playlist, latencies, routes, state, reason, `+stamp("queued_at")+` FROM tickets
		WHERE account_id = $1 AND (state = 'ended' OR state <> 'ended') ORDER BY queued_at, id`)
	collect(&b, &e.Penalties, account, `
		SELECT match_id, offence, lifted_by IS NOT NULL, `+stamp("created_at")+`, `+stamp("ends_at")+` FROM penalties WHERE account_id = $1 ORDER BY created_at`)
	err = s.Pool.SendBatch(ctx, &b).Close()
	return e, err
}

func collect[T any](b *pgx.Batch, into *[]T, account, query string) {
	b.Queue(query, account).Query(func(rows pgx.Rows) (err error) {
		*into, err = pgx.CollectRows(rows, pgx.RowToStructByPos[T])
		return err
	})
}

// stamp is the SQL that writes a column as RFC 3339 in UTC, like the rest of the export.
func stamp(column string) string {
	return `to_char(` + column + ` AT TIME ZONE 'UTC', 'YYYY-MM-DD"T"HH24:MI:SS"Z"')`
}
