package maintenance

import (
	"context"
	"errors"

	"github.com/jackc/pgx/v5"
)

// eraseBatch is how many accounts one run erases.
const eraseBatch = 1000

var errStillPlaying = errors.New("the account has a live ticket")

// eraseAccounts erases the ranked play of accounts that the site has deleted. It needs the site's note of the deletion:
// an account that is only missing may come back with a backup. It keeps no cursor, so a backup of ours is erased again too.
//
// A result that arrives after an erasure is applied to the stand-in that has taken the account's slot, so those are erased as well.
func (m *Maintenance) eraseAccounts(ctx context.Context) error {
	rows, _ := m.store.Pool.Query(ctx, `
		SELECT account_id FROM (
			SELECT account_id FROM players JOIN dlmp_site.deleted_accounts USING (account_id)
			UNION SELECT account_id FROM sessions JOIN dlmp_site.deleted_accounts USING (account_id)
			UNION SELECT account_id FROM players WHERE account_id LIKE 'deleted:%') gone
		ORDER BY random() LIMIT $1`, eraseBatch)
	accounts, err := pgx.CollectRows(rows, pgx.RowTo[string])
	if err != nil {
		return err
	}
	return each(ctx, accounts, func(ctx context.Context, account string) error {
		err := pgx.BeginFunc(ctx, m.store.Pool, func(tx pgx.Tx) error { return erase(ctx, tx, account) })
		if errors.Is(err, errStillPlaying) { // its ticket or match ends first, so that its opponents are rated fairly
			return nil
		} else if err == nil {
			m.metrics.erased.Inc()
		}
		return err
	})
}

// erase takes its locks in the store's order. The account's matches stay in its opponents' history,
// each with a stand-in of its own that nothing links to the account or to another match.
func erase(ctx context.Context, tx pgx.Tx, account string) error {
	var b pgx.Batch
	b.Queue(`DELETE FROM idempotency_keys WHERE account_id = $1`, account)
	b.Queue(`SELECT FROM matches WHERE id IN (SELECT match_id FROM participants WHERE account_id = $1) ORDER BY id FOR NO KEY UPDATE`, account)
	b.Queue(`DELETE FROM players WHERE account_id = $1`, account)
	b.Queue(`SELECT FROM tickets WHERE account_id = $1 AND state <> 'ended'`, account).Query(func(rows pgx.Rows) error {
		if rows.Next() {
			return errStillPlaying
		}
		return nil
	})
	if err := tx.SendBatch(ctx, &b).Close(); err != nil {
		return err
	}
	_, err := tx.Exec(ctx, `
		WITH no_tickets AS (DELETE FROM tickets WHERE account_id = $1 AND state = 'ended'),
		no_sessions AS (DELETE FROM sessions WHERE account_id = $1),
		no_ratings AS (DELETE FROM ratings WHERE account_id = $1),
		no_penalties AS (DELETE FROM penalties WHERE account_id = $1)
		UPDATE participants SET account_id = 'deleted:' || match_id || ':' || slot, ticket_id = '', rating_before = NULL, rating_after = NULL
		WHERE account_id = $1`, account)
	return err
}
