package datadir

import (
	"errors"
	"fmt"
	"io/fs"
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
	// SiteOnSQLiteFile exists if that was in [SiteDatabase].
	SiteOnSQLiteFile = "site-on-sqlite"
	// SiteElsewhereFile exists if only the game server ran.
	SiteElsewhereFile = "site-elsewhere"
)

// Halves reports whether a directory has a site, and whether it has a game server.
func Halves(dir string) (site, game bool) {
	return !has(dir, SiteElsewhereFile) && (has(dir, SiteOnPostgresFile) || has(dir, SiteDatabase)), has(dir, StorageKey)
}

// CheckSiteInFile fails if the last start did not use [SiteDatabase], which is then stale or missing.
func CheckSiteInFile(dir string) error {
	if has(dir, SiteElsewhereFile) {
		return errors.New("the server last ran as dlmp game, with its site in another directory; set DLMP_SITE_URL for this command too or, if that has changed, start the server once")
	}
	return CheckSiteKept(dir)
}

// CheckSiteKept fails if a site that opened [SiteDatabase] would not find the accounts that it last ran with.
func CheckSiteKept(dir string) error {
	if has(dir, SiteOnPostgresFile) {
		return fmt.Errorf("the site last ran on PostgreSQL, and site.postgres_url is empty now; set that or DLMP_SITE_POSTGRES_URL, "+
			"or delete data/%s to leave its accounts and bans behind", SiteOnPostgresFile)
	}
	if file, err := os.Stat(Path(dir, SiteDatabase)); has(dir, SiteOnSQLiteFile) && (errors.Is(err, fs.ErrNotExist) || err == nil && file.Size() == 0) {
		return fmt.Errorf("data/%s, which had the site's accounts and bans, is missing or empty; put it back, restore a backup, "+
			"or delete data/%s to begin with none", SiteDatabase, SiteOnSQLiteFile)
	}
	return nil
}

// CheckStorageInFiles fails if the resources' data was last on PostgreSQL.
func CheckStorageInFiles(dir string) error {
	if has(dir, StorageOnPostgresFile) {
		return fmt.Errorf("the resources' data was last on PostgreSQL, and storage.postgres_url is empty now; set that or DLMP_STORAGE_POSTGRES_URL, "+
			"or delete data/%s to leave that data behind", StorageOnPostgresFile)
	}
	return nil
}

func has(dir, name string) bool {
	_, err := os.Lstat(Path(dir, name))
	return err == nil
}
