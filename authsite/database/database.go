// Package database opens the site's database and brings its schema up to date.
// Of ours it imports only migrations.
package database

import (
	"context"
	"database/sql"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"github.com/pressly/goose/v3"
	_ "modernc.org/sqlite" // The driver.

	"dlmp/migrations"
)

// maxConnections lets reads go on while a commit waits for the disk.
const maxConnections = 4

// Querier is a database or a transaction.
type Querier interface {
	ExecContext(ctx context.Context, query string, args ...any) (sql.Result, error)
	QueryRowContext(ctx context.Context, query string, args ...any) *sql.Row
}

// Open opens the SQLite file at path, creating it for its owner alone if it is missing.
// A commit has reached the disk when it returns. A file from a newer version is refused unchanged.
func Open(ctx context.Context, path string) (*sql.DB, error) {
	db, err := open(ctx, path)
	if err != nil {
		return nil, fmt.Errorf("site database %s: %w", path, err)
	}
	return db, nil
}

func open(ctx context.Context, path string) (*sql.DB, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	if err := create(path); err != nil {
		return nil, err
	}
	// Immediate transactions wait for the write lock at the start, instead of failing in the middle.
	db, err := sql.Open("sqlite", address(path, "_txlock=immediate&_pragma=journal_mode(WAL)&_pragma=synchronous(FULL)&_pragma=foreign_keys(1)"))
	if err != nil {
		return nil, err
	}
	db.SetMaxOpenConns(maxConnections)
	db.SetMaxIdleConns(maxConnections)
	if err := migrate(ctx, db, path); err != nil {
		_ = db.Close()
		return nil, err
	}
	return db, nil
}

// create sets the mode before SQLite sees the file; SQLite gives its side files the same mode.
// It leaves an existing file unopened, since closing it would drop the locks that this process holds on it.
func create(path string) error {
	file, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE|os.O_EXCL, 0o600)
	if os.IsExist(err) {
		return nil
	}
	if err != nil {
		return err
	}
	return file.Close()
}

// address escapes the path, which may hold ? or #, or start with a drive letter.
func address(path, options string) string {
	u := url.URL{
		Scheme:   "file",
		Path:     "/" + strings.TrimPrefix(filepath.ToSlash(path), "/"),
		RawQuery: "_pragma=busy_timeout(10000)&" + options,
	}
	return u.String()
}

func migrate(ctx context.Context, db *sql.DB, path string) error {
	provider, err := goose.NewProvider(goose.DialectSQLite3, db, migrations.SQLite(), goose.WithDisableGlobalRegistry(true))
	if err != nil {
		return err
	}
	sources := provider.ListSources()
	known := sources[len(sources)-1].Version
	found, err := schemaVersion(ctx, path)
	if err != nil {
		return err
	}
	if found > known {
		return fmt.Errorf("it was written by a newer version of Downlink (schema %d; this one knows %d): upgrade, or restore a backup", found, known)
	}
	_, err = provider.Up(ctx)
	return err
}

// schemaVersion reads through a connection of its own that cannot write.
func schemaVersion(ctx context.Context, path string) (version int64, err error) {
	db, err := sql.Open("sqlite", address(path, "mode=ro"))
	if err != nil {
		return 0, err
	}
	defer func() { _ = db.Close() }()
	var migrated bool
	err = db.QueryRowContext(ctx, `SELECT EXISTS (SELECT 1 FROM sqlite_schema WHERE name = 'goose_db_version')`).Scan(&migrated)
	if err != nil || !migrated {
		return 0, err
	}
	err = db.QueryRowContext(ctx, `SELECT COALESCE(MAX(version_id), 0) FROM goose_db_version`).Scan(&version)
	return version, err
}

// Transact commits what work does, or none of it if work fails.
func Transact(ctx context.Context, db *sql.DB, work func(*sql.Tx) error) error {
	tx, err := db.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback() }()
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
