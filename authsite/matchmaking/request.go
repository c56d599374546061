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
		const useKey = `INSERT INTO idempotency_keys (account_id, key, request, created_at) VALUES ($1, $2, $3, $4) ON CONFLICT DO NOTHING`
		switch tag, err := tx.Exec(ctx, useKey, r.Account, r.Key, what, r.Now); {
		case err != nil:
			return err
		case tag.RowsAffected() == 0:
			return checkRepeat(tx.QueryRow(ctx, earlierUse, r.Account, r.Key), what)
		}
		return work(tx)
	})
}

const earlierUse = `SELECT request FROM idempotency_keys WHERE account_id = $1 AND key = $2`

func checkRepeat(use pgx.Row, what string) error {
	var earlier string
	err := use.Scan(&earlier)
	if err == nil && earlier != what {
		return ErrKeyReused
	}
	return err
}
