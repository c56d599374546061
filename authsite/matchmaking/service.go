package matchmaking

import (
	"context"
	"time"
)

const (
	// ServiceBeat is how often each API process notes in the record that it could take an answer.
	ServiceBeat = time.Second
	// ServiceGap is the longest between two beats that is not an outage.
	ServiceGap = 3 * ServiceBeat
	// ServiceDoubt is how long players may still be sent to a process that has fallen silent.
	ServiceDoubt = time.Minute
)

// Beat is an API process's word that it is in service. It takes the way to PostgreSQL that a player's answer takes.
type Beat struct {
	// Process is the same in all the beats of one run.
	Process string
	// Faltered says that the process may have kept an answer out since its last beat that was noted.
	Faltered bool
	// Last says that it is stopping in good order.
	Last bool
}

// NoteService records a beat. One that comes more than [ServiceGap] after the one before counts as having faltered.
func (s *Store) NoteService(ctx context.Context, b Beat, now time.Time) error {
	_, err := s.Pool.Exec(ctx, `
		INSERT INTO api_runs AS r (process, started_at, seen_at, faltered_at, stopped) VALUES ($1, $2::timestamptz, $2, CASE WHEN $3 THEN $2 END, $4)
		ON CONFLICT (process) DO UPDATE SET seen_at = greatest(r.seen_at, $2), stopped = r.stopped OR $4,
			faltered_at = CASE WHEN $3 OR r.seen_at < $5 THEN $2 ELSE r.faltered_at END`, b.Process, now, b.Faltered, b.Last, now.Add(-ServiceGap))
	return err
}

// service is what the beats say of the time in which a proposal could be answered.
type service int

const (
	serviceUnknown service = iota // a process has yet to say, and still has time to
	serviceWhole                  // some process was in service at every moment, and none faltered or fell silent
	serviceBroken
)

// service reads nothing that a player can influence, so neither silence nor a closed connection earns an excuse.
// Nor can it tell which process a player was sent to, so the outage of one excuses everybody.
func (c *change) service(ctx context.Context) (service, error) {
	var faltered, awaited, covered bool
	err := c.tx.QueryRow(ctx, `
		SELECT count(*) FILTER (WHERE faltered_at >= $1 OR NOT stopped AND seen_at < least($2, $3::timestamptz)) > 0,
			count(*) FILTER (WHERE NOT stopped AND seen_at < $2) > 0,
			coalesce(range_agg(tstzrange(started_at, seen_at, '[]')) @> tstzrange($1, $2), FALSE)
		FROM api_runs WHERE seen_at >= $4`,
		c.CreatedAt, c.Deadline, c.now.Add(-ServiceGap), c.CreatedAt.Add(-ServiceDoubt)).Scan(&faltered, &awaited, &covered)
	switch {
	case err != nil, awaited && !faltered:
		return serviceUnknown, err
	case covered && !faltered:
		return serviceWhole, nil
	}
	return serviceBroken, nil
}
