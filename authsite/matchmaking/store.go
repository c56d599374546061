package matchmaking

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver/riverpgxv5"
	"github.com/riverqueue/river/rivermigrate"

	"dlmp/authsite/database"
	"dlmp/migrations"
)

var quiet = slog.New(slog.DiscardHandler)

// Schema holds matchmaking's tables and River's, in the site's database.
const Schema = "dlmp_match"

// The channels of PostgreSQL's notifications. Any may be missed, so a listener looks for itself after it reconnects.
const (
	// PlayerChannel has the accounts whose [State] has changed, separated by spaces.
	PlayerChannel = "dlmp_match_player"
	// TicketChannel says that a ticket is due for a matcher's look.
	TicketChannel = "dlmp_match_ticket"
)

const (
	// maxConnections is for each process, unless the URL sets pool_max_conns.
	maxConnections = 12
	// migrationLock spells "dlmpmat" and a number.
	migrationLock int64 = 0x646c6d706d617401
)

// Store is one process's way to the record. It is safe for concurrent use.
type Store struct {
	Rules Rules
	// Pool is for reading, and for a role's own tables. Its search path is [Schema]; the site's tables need their schema's name.
	Pool *pgxpool.Pool

	outbox *river.Client[pgx.Tx]
}

// Open connects to the site's PostgreSQL, which [database.Open] has prepared, and migrates [Schema].
// A schema from a newer version is refused unchanged.
func Open(ctx context.Context, postgresURL string, rules Rules) (*Store, error) {
	config, err := pgxpool.ParseConfig(postgresURL)
	if err != nil {
		// The parser's own message may quote the password.
		return nil, errors.New("the URL is malformed; write it like postgres://user:password@host/database")
	}
	if !strings.Contains(postgresURL, "pool_max_conns") {
		config.MaxConns = maxConnections
	}
	config.ConnConfig.RuntimeParams["search_path"] = Schema
	config.ConnConfig.RuntimeParams["synchronous_commit"] = "on" // whatever the server's default
	// A process that freezes inside a transaction must not hold its players for ever.
	config.ConnConfig.RuntimeParams["idle_in_transaction_session_timeout"] = "10s"
	// Statements are planned once for each connection. A plan made while a table was small must not read all of it when a rush has filled it.
	config.ConnConfig.RuntimeParams["enable_seqscan"], config.ConnConfig.RuntimeParams["jit"] = "off", "off"
	s := &Store{Rules: rules}
	if s.Pool, err = pgxpool.NewWithConfig(ctx, config); err != nil {
		return nil, err
	}
	if err = s.migrate(ctx); err == nil {
		// River sends no notification for a job that follows another within the cooldown.
		s.outbox, err = river.NewClient(riverpgxv5.New(s.Pool), &river.Config{Schema: Schema, FetchCooldown: river.FetchCooldownMin})
	}
	if err != nil {
		s.Close()
		return nil, fmt.Errorf("matchmaking's schema: %w", err)
	}
	return s, nil
}

// Close waits for the connections in use, and closes them all.
func (s *Store) Close() { s.Pool.Close() }

func (s *Store) migrate(ctx context.Context) error {
	conn, err := pgx.ConnectConfig(ctx, s.Pool.Config().ConnConfig)
	if err != nil {
		return err
	}
	defer func() { _ = conn.Close(ctx) }()
	db := stdlib.OpenDBFromPool(s.Pool)
	defer db.Close()
	migrator, err := rivermigrate.New(riverpgxv5.New(s.Pool), &rivermigrate.Config{Schema: Schema, Logger: quiet})
	if err != nil {
		return err
	}
	return database.WithSchema(ctx, conn, Schema, migrationLock, func() error {
		if _, err := migrator.ExistingVersions(ctx); err != nil { // Migrate itself passes over a version that it does not know.
			return fmt.Errorf("its outbox cannot be read, and may be from a newer version of Downlink: %w", err)
		}
		if err := database.MigratePostgres(ctx, db, migrations.Matchmaking()); err != nil {
			return err
		}
		_, err := migrator.Migrate(ctx, rivermigrate.DirectionUp, nil)
		return err
	})
}

// transact commits what work does unless it fails. A [kept] error commits too.
func (s *Store) transact(ctx context.Context, work func(tx pgx.Tx) error) error {
	var refusal error
	err := pgx.BeginFunc(ctx, s.Pool, func(tx pgx.Tx) error {
		err := work(tx)
		if k, ok := errors.AsType[kept](err); ok {
			refusal, err = k.error, nil
		}
		return err
	})
	if err != nil {
		return err
	}
	return refusal
}

// tentatively sends a batch, and commits it unless it fails or verdict does. That takes two round trips, as the batch carries the BEGIN.
func (s *Store) tentatively(ctx context.Context, b *pgx.Batch, verdict func(conn *pgxpool.Conn) error) error {
	conn, err := s.Pool.Acquire(ctx)
	if err != nil {
		return err
	}
	defer conn.Release() // which closes one that is still in its transaction
	b.QueuedQueries = slices.Insert(b.QueuedQueries, 0, &pgx.QueuedQuery{SQL: `BEGIN`})
	if err = conn.SendBatch(ctx, b).Close(); err == nil {
		err = verdict(conn)
	}
	if err != nil {
		_, _ = conn.Exec(ctx, `ROLLBACK`)
		return err
	}
	_, err = conn.Exec(ctx, `COMMIT`)
	return err
}

// kept is a refusal that leaves a trace.
type kept struct{ error }

// is compares as = does, but no index serves it. Beside a key, it keeps the planner from an index that was empty when the table was
// last analysed, such as that of all waiting tickets.
const is = `IS NOT DISTINCT FROM`

// opaque is the SQL of an array of text whose length the planner cannot see. If it could, it would plan the statement anew at every call,
// which costs several times more than running it.
func opaque(parameter string) string { return `(SELECT ` + parameter + `::text[])::text[]` }

// touch locks the players, raises their revisions and tells their sockets at the commit. It is the first statement of a batch.
func touch(b *pgx.Batch, accounts ...string) {
	b.Queue(`
		WITH touched AS (
			INSERT INTO players (account_id, revision) SELECT account, 1 FROM unnest($1::text[]) account ORDER BY account
			ON CONFLICT (account_id) DO UPDATE SET revision = players.revision + 1)
		SELECT pg_notify('`+PlayerChannel+`', array_to_string($1, ' '))`, accounts)
}

// newID fits a Kubernetes label.
func newID() string { return strings.ToLower(rand.Text()) }
