package matchmaking

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"
)

// Offence is what a penalty is for.
type Offence string

// The offences.
const (
	OffenceDeclined   Offence = "declined"
	OffenceUnanswered Offence = "unanswered"
	OffenceAbandoned  Offence = "abandoned"
)

// PenaltyMemory is how long an offence makes the next penalty longer.
const PenaltyMemory = 24 * time.Hour

// penaltySeconds is the ladder. Each offence takes a step, and an abandoned match starts one higher.
var penaltySeconds = []int{30, 120, 480, 1800, 7200}

// Penalty keeps a player out of the queues.
type Penalty struct {
	Account   string    `json:"account_id"`
	Match     string    `json:"match_id"`
	Offence   Offence   `json:"offence"`
	CreatedAt time.Time `json:"created_at"`
	EndsAt    time.Time `json:"ends_at"`
}

// penalise spares whoever turns down a proposal with an excused ticket.
func (c *change) penalise(p Participant, offence Offence) {
	ladder := penaltySeconds
	if offence == OffenceAbandoned {
		ladder = ladder[1:]
	}
	c.writes.Queue(`
		INSERT INTO penalties (account_id, match_id, offence, created_at, ends_at)
		SELECT $1, $2, $3, $4::timestamptz, $4::timestamptz + ($5::int[])[least(count(*) + 1, cardinality($5::int[]))] * interval '1 second'
		FROM penalties WHERE account_id = $1 AND created_at > $6 AND lifted_by IS NULL
		HAVING $3 = 'abandoned' OR NOT (SELECT excused FROM tickets WHERE id = $7)`,
		p.Account, c.ID, offence, c.now, ladder, c.now.Add(-PenaltyMemory), p.Ticket)
}

// LiftPenalty forgives an account's offence in a match, in the name of an admin. It reports whether there was one to forgive.
func (s *Store) LiftPenalty(ctx context.Context, account, match, by string) (lifted bool, err error) {
	var b pgx.Batch // one transaction
	touch(&b, account)
	b.Queue(`WITH lifted AS (UPDATE penalties SET lifted_by = $3 WHERE account_id = $1 AND match_id = $2 AND lifted_by IS NULL RETURNING 1) SELECT EXISTS (SELECT FROM lifted)`,
		account, match, by).QueryRow(func(row pgx.Row) error { return row.Scan(&lifted) })
	err = s.Pool.SendBatch(ctx, &b).Close()
	return lifted, err
}
