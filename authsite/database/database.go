// Package database opens the site's database, on SQLite or PostgreSQL, and brings its schema up to date.
// Of ours it imports only migrations.
//
// One SQL text serves both backends: $1 placeholders, TRUE and FALSE, and times as milliseconds since 1970.
package database

import (
	"context"
	"database/sql"
	"errors"
	"fmt"

	"github.com/pressly/goose/v3"
)

// Source says where the database is. PostgresURL wins over Path.
type Source struct {
	// Path names an SQLite file. Its directory must exist.
	Path        string
	PostgresURL string
	// Unwatched says that this process never calls [DB.Watch]. It then does not LISTEN, since PostgreSQL wakes every listener for any channel.
	Unwatched bool
}

// Querier is a database or a transaction.
type Querier interface {
	ExecContext(ctx context.Context, query string, args ...any) (sql.Result, error)
	QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error)
	QueryRowContext(ctx context.Context, query string, args ...any) *sql.Row
}

// DB is an open database. It is safe for concurrent use.
type DB struct {
	*sql.DB
	signals signals
	reach   reach
	// writing is held by the transaction under way, on SQLite. Without it the others would poll for the lock, each on a connection that readers need.
	writing chan struct{}
	// stopListening is nil on SQLite.
	stopListening func()
}

// Open opens the database, creating what is missing. A commit has reached the disk when it returns.
// A database from a newer version is refused unchanged.
func Open(ctx context.Context, source Source) (*DB, error) {
	if source.PostgresURL != "" {
		db, err := openPostgres(ctx, source)
		if err != nil {
			return nil, fmt.Errorf("site database on PostgreSQL: %w", err)
		}
		return db, nil
	}
	db, err := openSQLite(ctx, source.Path)
	if err != nil {
		return nil, fmt.Errorf("site database %s: %w", source.Path, err)
	}
	return &DB{DB: db, writing: make(chan struct{}, 1)}, nil
}

// Shared reports whether other site processes may be using the database.
func (db *DB) Shared() bool { return db.stopListening != nil }

// Close closes the database. It may be called again.
func (db *DB) Close() error {
	if db.Shared() {
		db.stopListening()
	}
	return db.DB.Close()
}

// migrateFrom brings a schema up from the version found, unless that is newer than any of the provider's.
func migrateFrom(ctx context.Context, provider *goose.Provider, found int64) error {
	sources := provider.ListSources()
	if err := refuseNewer(found, sources[len(sources)-1].Version); err != nil {
		return err
	}
	_, err := provider.Up(ctx)
	if partial, ok := errors.AsType[*goose.PartialError](err); ok { // Its words suggest damage, but each migration is a transaction.
		return fmt.Errorf("schema %d could not be set up: %w", partial.Failed.Source.Version, partial.Err)
	}
	return err
}

func refuseNewer(found, known int64) error {
	if found > known {
		return fmt.Errorf("it was written by a newer version of Downlink (schema %d; this one knows %d): upgrade, or restore a backup", found, known)
	}
	return nil
}

// Transact commits what work does, or none of it if work fails.
//
// On both backends one transaction runs at a time, among all processes, so what work has read stays true
// against every other transaction. Keep it short, and use only tx inside it.
func Transact(ctx context.Context, db *DB, work func(*sql.Tx) error) error {
	if db.writing != nil {
		select {
		case db.writing <- struct{}{}:
			defer func() { <-db.writing }()
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	tx, err := db.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback() }()
	if db.Shared() {
		if _, err := tx.ExecContext(ctx, `SELECT pg_advisory_xact_lock($1)`, writeLock); err != nil {
			return err
		}
	}
	if err := work(tx); err != nil {
		return err
	}
	return tx.Commit()
}

// Change runs a statement and reports whether it touched any row.
func Change(ctx context.Context, q Querier, query string, args ...any) (bool, error) {
	result, err := q.ExecContext(ctx, query, args...)
	if err != nil {
		return false, err
	}
	rows, err := result.RowsAffected()
	return rows > 0, err
}

// Scan copies the columns of one row into its arguments.
type Scan func(into ...any) error

// All returns what read makes of each row of a query.
func All[T any](ctx context.Context, q Querier, read func(Scan) (T, error), query string, args ...any) ([]T, error) {
	rows, err := q.QueryContext(ctx, query, args...)
	if err != nil {
		return nil, err
	}
	defer func() { _ = rows.Close() }()
	var all []T
	for rows.Next() {
		item, err := read(rows.Scan)
		if err != nil {
			return nil, err
		}
		all = append(all, item)
	}
	return all, rows.Err()
}

// One reads a row of one column, for [All].
func One[T any](scan Scan) (T, error) {
	var value T
	err := scan(&value)
	return value, err
}
