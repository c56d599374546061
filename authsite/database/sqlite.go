package database

import (
	"context"
	"database/sql"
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

// openSQLite creates a missing file for its owner alone.
func openSQLite(ctx context.Context, path string) (*sql.DB, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	if err := create(path); err != nil {
		return nil, err
	}
	// Immediate transactions wait for the write lock at the start, instead of failing in the middle.
	db, err := sql.Open("sqlite", address(path, "_txlock=immediate&_pragma=journal_mode(WAL)&_pragma=synchronous(FULL)&_pragma=fullfsync(1)&_pragma=foreign_keys(1)"))
	if err != nil {
		return nil, err
	}
	db.SetMaxOpenConns(maxConnections)
	db.SetMaxIdleConns(maxConnections)
	if err := migrateSQLite(ctx, db, path); err != nil {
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

func migrateSQLite(ctx context.Context, db *sql.DB, path string) error {
	provider, err := goose.NewProvider(goose.DialectSQLite3, db, migrations.SQLite(), goose.WithDisableGlobalRegistry(true))
	if err != nil {
		return err
	}
	found, err := schemaVersion(ctx, path)
	if err != nil {
		return err
	}
	return migrateFrom(ctx, provider, found)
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
