package matchmaking

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"
)

// State is all that the record has of where one player stands. It is not yet fit to show: it names opponents before they have accepted.
type State struct {
	Account string
	// Revision grows with every change, from 0 for a player who has never queued.
	Revision int64
	// Ticket is the latest, and Match the latest that it was in. Either may be over, or nil.
	Ticket *Ticket
	Match  *Match
	// Penalty is the one in force that ends last, or nil.
	Penalty *Penalty
}

// States reads the players' states, in their order, as of one moment.
func (s *Store) States(ctx context.Context, now time.Time, accounts ...string) ([]State, error) {
	// The limits keep each lookup apart, so that no plan joins whole tables.
	rows, _ := s.Pool.Query(ctx, `
		SELECT account, coalesce(revision, 0), to_json(t), (SELECT `+MatchJSON+` FROM matches m WHERE m.id = t.match_id),
			(SELECT to_json(n) FROM penalties n WHERE n.account_id = account AND ends_at > $2 AND lifted_by IS NULL ORDER BY ends_at DESC LIMIT 1)
		FROM unnest(`+opaque("$1")+`) WITH ORDINALITY wanted (account, place)
		LEFT JOIN LATERAL (SELECT * FROM players WHERE account_id = account LIMIT 1) player ON TRUE
		LEFT JOIN LATERAL (SELECT * FROM tickets WHERE id = player.ticket_id LIMIT 1) t ON TRUE ORDER BY place`, accounts, now)
	return pgx.CollectRows(rows, pgx.RowToStructByPos[State])
}
