package datadir

import (
	"errors"
	"os"
)

// Files in data/ that show which halves have run in a directory.
const (
	// SiteDatabase is the site's SQLite file.
	SiteDatabase = "site.db"
	// StorageKey is made by the first start of a game server.
	StorageKey = "storage.key"
)

// Marks in data/ of how the server last started, which only a variable may have said.
const (
	// StorageOnPostgresFile exists if the resources' data was on PostgreSQL.
	StorageOnPostgresFile = "storage-on-postgres"
	// SiteOnPostgresFile exists if the site's data was.
	SiteOnPostgresFile = "site-on-postgres"
	// SiteElsewhereFile exists if only the game server ran.
	SiteElsewhereFile = "site-elsewhere"
)

// Halves reports whether a directory has a site, and whether it has a game server.
func Halves(dir string) (site, game bool) {
	return !has(dir, SiteElsewhereFile) && (has(dir, SiteOnPostgresFile) || has(dir, SiteDatabase)), has(dir, StorageKey)
}

// CheckSiteInFile fails if the last start did not use [SiteDatabase], which is then stale or missing.
func CheckSiteInFile(dir string) error {
	const otherwise = " for this command too or, if that has changed, start the server once"
	switch {
	case has(dir, SiteElsewhereFile):
		return errors.New("the server last ran as dlmp game, with its site in another directory; set DLMP_SITE_URL" + otherwise)
	case has(dir, SiteOnPostgresFile):
		return errors.New("the site last ran on PostgreSQL; set DLMP_SITE_POSTGRES_URL" + otherwise)
	}
	return nil
}

func has(dir, name string) bool {
	_, err := os.Lstat(Path(dir, name))
	return err == nil
}
