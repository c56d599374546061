package archive

import (
	"context"
	"io/fs"

	"github.com/pressly/goose/v3"

	"dlmp/authsite/database"
	"dlmp/authsite/matchmaking"
	"dlmp/migrations"
)

// siteSchemas are those in the site's dump.
func (m Manifest) siteSchemas() []string {
	if m.MatchSchema == 0 {
		return []string{database.Schema}
	}
	return []string{database.Schema, matchmaking.Schema}
}

// matchSchema returns the version of matchmaking's schema in the snapshot, or 0. It asks the database and not the configuration,
// so ratings are saved also while ranked play is off.
func (s *postgresSnapshot) matchSchema(ctx context.Context) (version int64, err error) {
	var exists bool
	err = s.conn.QueryRow(ctx, `SELECT EXISTS (SELECT FROM pg_tables WHERE schemaname = $1 AND tablename = 'goose_db_version')`, matchmaking.Schema).Scan(&exists)
	if err == nil && exists {
		err = s.conn.QueryRow(ctx, `SELECT COALESCE(MAX(version_id), 0) FROM `+matchmaking.Schema+`.goose_db_version`).Scan(&version)
	}
	return version, err
}

func newestMatchSchema() (newest int64) {
	names, _ := fs.Glob(migrations.Matchmaking(), "*.sql") // The pattern is well formed.
	for _, name := range names {
		version, _ := goose.NumericComponent(name) // No store would open with such a name.
		newest = max(newest, version)
	}
	return newest
}
