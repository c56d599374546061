// Package migrations holds the site's SQL schema as goose migrations, in one folder for each backend.
// A released file is never edited: a change is a new file. The package imports nothing of ours.
package migrations

import (
	"embed"
	"io/fs"
)

//go:embed sqlite/*.sql postgres/*.sql matchmaking/*.sql
var files embed.FS

// SQLite returns the migrations for SQLite.
func SQLite() fs.FS { return folder("sqlite") }

// Postgres returns the migrations for PostgreSQL. They make the same tables and columns.
func Postgres() fs.FS { return folder("postgres") }

// Matchmaking returns the migrations of matchmaking's own schema, which needs PostgreSQL.
func Matchmaking() fs.FS { return folder("matchmaking") }

func folder(name string) fs.FS {
	sub, _ := fs.Sub(files, name) // It fails only for a malformed path.
	return sub
}
