package database

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"path/filepath"

	"github.com/jackc/pgx/v5"
	"github.com/pressly/goose/v3"

	"dlmp/migrations"
)

// VersionQuery selects the version of a database's schema. On PostgreSQL it needs [Schema] as the search path.
const VersionQuery = `SELECT COALESCE(MAX(version_id), 0) FROM goose_db_version`

// NewestVersion returns the version of the schema to which [Open] brings a database.
func NewestVersion() (newest int64) {
	names, _ := fs.Glob(migrations.SQLite(), "*.sql") // The pattern is well formed.
	for _, name := range names {
		version, _ := goose.NumericComponent(name) // Open would fail on such a name.
		newest = max(newest, version)
	}
	return newest
}

// CheckFile fails if an SQLite file cannot be read, or is from a newer version. It changes nothing.
func CheckFile(ctx context.Context, path string) error {
	path, err := filepath.Abs(path)
	if err != nil {
		return err
	}
	found, err := schemaVersion(ctx, path)
	if err = cmp.Or(err, refuseNewer(found, NewestVersion())); err != nil {
		return fmt.Errorf("site database %s: %w", path, err)
	}
	return nil
}

// Monopolise keeps sites out of conn's PostgreSQL database until conn closes. It reports false if one has it open.
func Monopolise(ctx context.Context, conn *pgx.Conn) (alone bool, err error) {
	err = conn.QueryRow(ctx, `SELECT pg_try_advisory_lock($1)`, presenceLock).Scan(&alone)
	return alone, err
}
