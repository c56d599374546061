// Package migrations holds the site's SQL schema as goose migrations, in one folder for each backend.
// A released file is never edited: a change is a new file. The package imports nothing of ours.
package migrations

import (
	"embed"
	"io/fs"
)

//go:embed sqlite/*.sql
var files embed.FS

// SQLite returns the migrations for SQLite.
func SQLite() fs.FS {
	folder, _ := fs.Sub(files, "sqlite") // It fails only for a malformed path.
	return folder
}
