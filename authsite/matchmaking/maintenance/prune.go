package maintenance

import (
	"cmp"
	"context"
	"fmt"
	"time"
)

const (
	day = 24 * time.Hour
	// pruneBatch is how many rows one statement deletes.
	pruneBatch = 1000
)

// retentions say how long rows are kept. Ratings and matches that got under way are kept for good.
// Each statement deletes at most $2 rows from before $1, and waits for no lock. Rows go before those that they name.
var retentions = []struct {
	table string
	kept  time.Duration
	sql   string
}{
	{"sessions", 0, deleteOld("sessions", `expires_at <= $1`)},
	{"idempotency_keys", day, deleteOld("idempotency_keys", `created_at <= $1`)},
	{"api_runs", time.Hour, deleteOld("api_runs", `seen_at <= $1`)},
	{"penalties", 30 * day, deleteOld("penalties", `ends_at <= $1`)},
	// A player's latest ticket is part of their state, so its loss is a revision.
	{"tickets", 7 * day, `
		WITH old AS (
			SELECT id, account_id FROM tickets JOIN players USING (account_id) WHERE state = 'ended' AND queued_at <= $1 LIMIT $2 FOR UPDATE SKIP LOCKED),
		revised AS (UPDATE players p SET revision = revision + 1, ticket_id = NULL FROM old WHERE (p.account_id, p.ticket_id) = (old.account_id, old.id))
		DELETE FROM tickets WHERE id = ANY (ARRAY(SELECT id FROM old))`},
	{"matches", 7 * day, deleteOld("matches", `state IN ('dissolved', 'failed') AND created_at <= $1 AND NOT EXISTS (
		SELECT FROM participants p WHERE p.match_id = matches.id AND (
			EXISTS (SELECT FROM tickets t WHERE (t.id, t.match_id) = (p.ticket_id, p.match_id))
			OR EXISTS (SELECT FROM penalties n WHERE (n.account_id, n.match_id) = (p.account_id, p.match_id))))`)},
}

func deleteOld(table, condition string) string {
	return `DELETE FROM ` + table + ` WHERE ctid = ANY (ARRAY(SELECT ctid FROM ` + table + ` WHERE ` + condition + ` LIMIT $2 FOR UPDATE SKIP LOCKED))`
}

func (m *Maintenance) prune(ctx context.Context) (failure error) {
	for _, r := range retentions {
		for more := true; more; {
			tag, err := m.store.Pool.Exec(ctx, r.sql, m.now().Add(-r.kept), pruneBatch)
			if err != nil {
				failure = cmp.Or(failure, fmt.Errorf("prune %s: %w", r.table, err))
			}
			m.metrics.deleted.WithLabelValues(r.table).Add(float64(tag.RowsAffected()))
			more = tag.RowsAffected() == pruneBatch
		}
	}
	return failure
}
