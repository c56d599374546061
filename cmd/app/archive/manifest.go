// Package archive makes a backup of a server's directory and databases, and restores one. docs/backup.md has the format.
// Of Downlink it imports config, datadir, savedmaps, migrations, the site's database, matchmaking and the resources' storage.
package archive

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"dlmp/authsite/database"
	"dlmp/cmd/app/config"
	"dlmp/cmd/app/datadir"
	"dlmp/gameserver/storage"
)

// Format is the version of the archive that this package writes, and the newest that it reads.
const Format = 1

// Paths in an archive. All but the first three are the same in the server's directory.
const (
	manifestPath = "manifest.json"
	siteDump     = "postgres/site.dump"
	storageDump  = "postgres/storage.dump"
	siteFile     = "data/" + datadir.SiteDatabase
	storageKey   = "data/" + datadir.StorageKey
	storageFiles = "data/storage/resource-*.db"
)

// The limits of an archive.
const (
	maxFiles        = 100_000
	maxManifestSize = 64 << 20
	maxTotalSize    = 1 << 40
)

// Manifest is an archive's first entry, and describes all the others.
type Manifest struct {
	Format    int       `json:"format"`
	CreatedAt time.Time `json:"created_at"`
	Version   string    `json:"dlmp_version"`
	Name      string    `json:"server_name"`
	// Site and Storage are the backends of the site's data and the resources'. Each is empty if the directory lacks that half.
	Site       storage.Backend `json:"site"`
	SiteSchema int64           `json:"site_schema"`
	Storage    storage.Backend `json:"storage"`
	// MatchSchema is the version of matchmaking's schema, which is in the site's dump, or 0 without one.
	MatchSchema int64 `json:"match_schema,omitempty"`
	// Resources are those that have data.
	Resources []string `json:"resources"`
	// PgDump is the major version of the pg_dump that was used, if any.
	PgDump int `json:"pg_dump,omitempty"`
	// LeftOut names what a restored server may miss.
	LeftOut []string `json:"left_out"`
	Files   []File   `json:"files,omitempty"`
}

// File is one entry of an archive.
type File struct {
	Path   string `json:"path"`
	Size   int64  `json:"size"`
	SHA256 string `json:"sha256"`
}

func (m Manifest) has(name string) bool {
	return slices.ContainsFunc(m.Files, func(f File) bool { return f.Path == name })
}

func (m Manifest) check() error {
	backends := []storage.Backend{"", storage.SQLite, storage.Postgres}
	switch {
	case m.Format < 1, !slices.Contains(backends, m.Site), !slices.Contains(backends, m.Storage), m.Site == "" && m.Storage == "":
		return damaged("its manifest makes no sense")
	case len(m.Files) > maxFiles:
		return damaged("it lists more than %d files", maxFiles)
	}
	if err := checkSchema(m.SiteSchema); err != nil {
		return err
	}
	if known := newestMatchSchema(); m.MatchSchema > known {
		return fmt.Errorf("the backup is from a newer version of Downlink (matchmaking's schema %d; this one knows %d): upgrade first", m.MatchSchema, known)
	}
	for name, needed := range map[string]bool{
		siteFile: m.Site == storage.SQLite, siteDump: m.Site == storage.Postgres,
		storageKey: m.Storage != "", storageDump: m.Storage == storage.Postgres && len(m.Resources) > 0,
	} {
		if needed && !m.has(name) {
			return damaged("it lacks %s", name)
		}
	}
	total, seen := int64(0), map[string]bool{}
	for _, f := range m.Files {
		switch sum, _ := hex.DecodeString(f.SHA256); {
		case !isAllowed(f.Path):
			return damaged("it holds %q, which has no place in a server's directory", f.Path)
		case seen[f.Path], len(sum) != sha256.Size:
			return damaged("its manifest is wrong about %q", f.Path)
		case f.Size < 0, f.Size > maxTotalSize-total:
			return damaged("it claims to hold more than %d GiB", maxTotalSize>>30)
		}
		total, seen[f.Path] = total+f.Size, true
	}
	return nil
}

func checkSchema(version int64) error {
	if known := database.NewestVersion(); version > known {
		return fmt.Errorf("the backup is from a newer version of Downlink (schema %d; this one knows %d): upgrade first", version, known)
	}
	return nil
}

func damaged(format string, args ...any) error {
	return fmt.Errorf("the backup is damaged: "+format, args...)
}

// isAllowed reports whether a path may be in an archive. Outside resources/ and data/ that is only the configuration,
// and the certificates and keys that it may name.
func isAllowed(name string) bool {
	if _, err := filepath.Localize(name); err != nil || !fs.ValidPath(name) || strings.Contains(name, `\`) {
		return false
	}
	switch top, rest, _ := strings.Cut(name, "/"); top {
	case "resources":
		return rest != ""
	case "data":
		entry, _, _ := strings.Cut(rest, "/")
		return rest != "" && !datadir.IsTransient(entry) && !isSideFile(name)
	}
	isPEM := slices.Contains([]string{".pem", ".crt", ".cer", ".cert", ".key"}, path.Ext(name)) && !strings.Contains("/"+name, "/.")
	return isPEM || name == config.FileName || name == siteDump || name == storageDump
}

func isDatabase(name string) bool {
	matched, _ := path.Match(storageFiles, name) // The pattern is well formed.
	return matched || name == siteFile
}

// isSideFile reports whether SQLite keeps the file beside one of the databases.
func isSideFile(name string) bool {
	dash := strings.LastIndexByte(name, '-')
	return dash > 0 && isDatabase(name[:dash]) && slices.Contains([]string{"-wal", "-shm", "-journal"}, name[dash:])
}

// in returns the place of an archive's path under a folder.
func in(folder, name string) string { return filepath.Join(folder, filepath.FromSlash(name)) }
