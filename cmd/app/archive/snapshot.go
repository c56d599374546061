package archive

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"strings"
	"time"

	"dlmp/authsite/database"
	"dlmp/cmd/app/datadir"
	"dlmp/gameserver/storage"
)

// maxHold bounds the time in which the snapshots begin, while resources' commits wait.
const maxHold = 2 * time.Second

// snapshots are read transactions on all of a server's databases.
//
// They begin while no resource commits, and the site's begins last. So they show what a crash at that instant would have left.
type snapshots struct {
	Server
	serverID      string
	site, storage *postgresSnapshot // nil on SQLite
	files         []*sqliteSnapshot
}

func copyDatabases(ctx context.Context, server Server, stage string, m *Manifest) error {
	s := &snapshots{Server: server}
	defer s.close(ctx)
	if err := s.connect(ctx, m); err != nil {
		return err
	}
	// Before the hold: a transaction that has one of these tables must be free to commit.
	if s.storage != nil {
		_, schemas, err := s.resourceSchemas(ctx)
		if err == nil {
			err = s.storage.lockTables(ctx, schemas)
		}
		if err != nil {
			return fmt.Errorf("cannot lock the resources' tables: %w", err)
		}
	}
	hold := s.Hold
	if hold == nil {
		hold = func(work func() error) error { return work() }
	}
	if err := hold(func() error { return s.begin(ctx) }); err != nil {
		return fmt.Errorf("cannot begin a snapshot of the databases: %w", err)
	}
	m.CreatedAt = time.Now().UTC().Truncate(time.Second)
	if err := s.dump(ctx, stage, m); err != nil {
		return err
	}
	for _, file := range s.files {
		if err := file.copyTo(ctx, stage); err != nil {
			return fmt.Errorf("cannot copy %s: %w", file.name, err)
		}
		version, err := checkSQLite(ctx, stage, file.name)
		if err != nil {
			return fmt.Errorf("the server's %w", err)
		}
		if resource, ok := strings.CutPrefix(path.Base(file.name), "resource-"); ok && m.Storage == storage.SQLite {
			m.Resources = append(m.Resources, strings.TrimSuffix(resource, ".db"))
		} else if !ok && m.Site == storage.SQLite {
			m.SiteSchema = version
		}
	}
	return nil
}

// connect finds which halves the directory has, and where their data is.
func (s *snapshots) connect(ctx context.Context, m *Manifest) (err error) {
	cfg := s.Config
	switch stale := datadir.CheckSiteInFile(s.Dir); {
	case cfg.Site.PostgresURL != "":
		m.Site = storage.Postgres
		if s.site, err = openSnapshot(ctx, cfg.Site.PostgresURL); err != nil {
			return cfg.Errorf([]string{"site", "postgres_url"}, "%w", err)
		}
	case cfg.Site.URL != "":
	case stale != nil:
		return stale
	case exists(in(s.Dir, siteFile)):
		m.Site = storage.SQLite
		if err := database.CheckFile(ctx, in(s.Dir, siteFile)); err != nil {
			return err
		}
	default:
		return fmt.Errorf("there is no site in %s; if a variable gives the server its site.url or site.postgres_url, set it for this command too", s.Dir)
	}
	if !exists(in(s.Dir, storageKey)) {
		if m.Site == "" {
			return fmt.Errorf("no server has run in %s yet", s.Dir)
		}
		return nil
	}
	if m.Storage = storage.SQLite; cfg.Storage.PostgresURL == "" {
		return datadir.CheckStorageInFiles(s.Dir)
	}
	options, err := storageOptions(s.Dir, cfg.Storage.PostgresURL)
	if err != nil {
		return err
	}
	m.Storage, s.serverID = storage.Postgres, options.Server
	if s.storage, err = openSnapshot(ctx, options.PostgresURL); err != nil {
		return cfg.Errorf([]string{"storage", "postgres_url"}, "%w", err)
	}
	return nil
}

// storageOptions names the namespaces as the game server of dir does.
func storageOptions(dir, url string) (storage.Options, error) {
	key, err := datadir.ReadKey(in(dir, storageKey))
	if err != nil {
		return storage.Options{}, err
	}
	return storage.Options{PostgresURL: url}.WithKey(key), nil
}

func (s *snapshots) begin(ctx context.Context) error {
	if s.Hold != nil {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, maxHold)
		defer cancel()
	}
	// The files are listed only now, since a resource that has just started may have committed.
	names, _ := fs.Glob(os.DirFS(s.Dir), storageFiles) // The pattern is well formed.
	if exists(in(s.Dir, siteFile)) {
		names = append(names, siteFile)
	}
	for _, name := range names {
		file, err := beginSQLite(ctx, s.Dir, name)
		if err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		s.files = append(s.files, file)
	}
	for _, snapshot := range []*postgresSnapshot{s.storage, s.site} {
		if snapshot != nil {
			if err := snapshot.begin(ctx); err != nil {
				return err
			}
		}
	}
	return nil
}

func (s *snapshots) resourceSchemas(ctx context.Context) (resources, schemas []string, err error) {
	resources, err = storage.Resources(ctx, s.storage.conn.PgConn(), s.serverID)
	for _, resource := range resources {
		schemas = append(schemas, storage.SchemaName(s.serverID, resource))
	}
	return resources, schemas, err
}

func (s *snapshots) dump(ctx context.Context, stage string, m *Manifest) error {
	if s.storage != nil {
		resources, schemas, err := s.resourceSchemas(ctx)
		if err != nil {
			return err
		}
		if m.Resources = append(m.Resources, resources...); len(schemas) > 0 { // With none, pg_dump would take the whole database.
			if err := s.storage.dump(ctx, in(stage, storageDump), schemas, m); err != nil {
				return err
			}
		}
		_ = s.storage.conn.Close(ctx) // which frees the tables
	}
	if s.site == nil {
		return nil
	}
	if err := s.site.conn.QueryRow(ctx, database.VersionQuery).Scan(&m.SiteSchema); err != nil {
		return s.Config.Errorf([]string{"site", "postgres_url"}, "the database holds no site: %w", err)
	}
	var err error
	if m.MatchSchema, err = s.site.matchSchema(ctx); err != nil {
		return fmt.Errorf("cannot read matchmaking's schema: %w", err)
	}
	return s.site.dump(ctx, in(stage, siteDump), m.siteSchemas(), m)
}

func (s *snapshots) close(ctx context.Context) {
	for _, file := range s.files {
		file.close()
	}
	for _, snapshot := range []*postgresSnapshot{s.storage, s.site} {
		if snapshot != nil {
			_ = snapshot.conn.Close(ctx)
		}
	}
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return !errors.Is(err, fs.ErrNotExist)
}
