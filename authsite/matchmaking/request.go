package matchmaking

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"
)

// Request is a player's command. The account is one that the site has verified.
type Request struct {
	Account string
	// Key makes a repeat harmless: a command that has succeeded under it does nothing again, and succeeds. It may be empty.
	Key string
	Now time.Time
}

// errRepeat undoes a command whose key it has used before.
var errRepeat = errors.New("a repeat")

// command runs work in a transaction, unless the key has been used. What describes the command, to tell a repeat from a misuse.
func (s *Store) command(ctx context.Context, r Request, what string, work func(tx pgx.Tx) error) error {
	return s.transact(ctx, func(tx pgx.Tx) error {
		if r.Key == "" {
			return work(tx)
		}
		switch tag, err := tx.Exec(ctx, useKey, r.Account, r.Key, what, r.Now); {
		case err != nil:
			return err
		case tag.RowsAffected() == 0:
			return checkRepeat(tx.QueryRow(ctx, earlierUse, r.Account, r.Key), what)
		}
		return work(tx)
	})
}

// batchCommand is [Store.command] for work that is one batch and a verdict on it, in half the round trips.
// The batch is sent with the key, and undone if that has been used.
func (s *Store) batchCommand(ctx context.Context, r Request, what string, work func(b *pgx.Batch), verdict func() error) error {
	var (
		b    pgx.Batch
		used bool
	)
	if r.Key != "" {
		b.Queue(useKey, r.Account, r.Key, what, r.Now).Exec(func(tag pgconn.CommandTag) error {
			used = tag.RowsAffected() == 0
			return nil
		})
	}
	work(&b)
	err := s.tentatively(ctx, &b, func(conn *pgxpool.Conn) error {
		if used {
			return cmp.Or(checkRepeat(conn.QueryRow(ctx, earlierUse, r.Account, r.Key), what), errRepeat)
		}
		return verdict()
	})
	if errors.Is(err, errRepeat) {
		return nil
	}
	return err
}

const (
	// Of two at once, the second waits in useKey for the first one's outcome.
	useKey     = `INSERT INTO idempotency_keys (account_id, key, request, created_at) VALUES ($1, $2, $3, $4) ON CONFLICT DO NOTHING`
	earlierUse = `SELECT request FROM idempotency_keys WHERE account_id = $1 AND key = $2`
)

func checkRepeat(use pgx.Row, what string) error {
	var earlier string
	err := use.Scan(&earlier)
	if err == nil && earlier != what {
		return ErrKeyReused
	}
	return err
}
