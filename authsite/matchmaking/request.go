package matchmaking

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"
)

// Request is a player's command. The account is one that the site has verified.
type Request struct {
	Account string
	// Key makes a repeat harmless: a command that has succeeded under it does nothing again, and succeeds. It may be empty.
	Key string
	Now time.Time
}

// command runs work in a transaction, unless the key has been used. What describes the command, to tell a repeat from a misuse.
func (s *Store) command(ctx context.Context, r Request, what string, work func(tx pgx.Tx) error) error {
	return s.transact(ctx, func(tx pgx.Tx) error {
		if r.Key == "" {
			return work(tx)
		}
		// Of two at once, the second waits here for the first one's outcome.
		tag, err := tx.Exec(ctx, `INSERT INTO idempotency_keys (account_id, key, request, created_at) VALUES ($1, $2, $3, $4) ON CONFLICT DO NOTHING`,
			r.Account, r.Key, what, r.Now)
		if err != nil {
			return err
		}
		if tag.RowsAffected() == 1 {
			return work(tx)
		}
		var earlier string
		err = tx.QueryRow(ctx, `SELECT request FROM idempotency_keys WHERE account_id = $1 AND key = $2`, r.Account, r.Key).Scan(&earlier)
		if err == nil && earlier != what {
			return ErrKeyReused
		}
		return err
	})
}
