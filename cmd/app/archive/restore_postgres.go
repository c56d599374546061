package archive

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"dlmp/authsite/database"
	"dlmp/authsite/matchmaking"
	"dlmp/cmd/app/config"
	"dlmp/gameserver/storage"
)

// checkDump has pg_restore read a dump through, with no database.
func checkDump(ctx context.Context, path string, version int) error {
	tool, err := findProgram(ctx, "pg_restore", version)
	if err != nil {
		return err
	}
	if err := finish(exec.CommandContext(ctx, tool.path, "--file="+os.DevNull, path)); err != nil { //nolint:gosec // See findProgram.
		return damaged("%w", err)
	}
	return nil
}

// targetDatabases are the PostgreSQL databases that a restore fills. With SQLite alone it does nothing.
type targetDatabases struct {
	stage    string
	manifest Manifest
	tool     program

	site, storage postgres // each has no connection if it is not used
	siteSchemas   []siteSchema
	restorer      *storage.Restorer
	serverID      string
	resources     []string // this server's that have a schema already
}

// siteSchema is one of the schemas in the site's dump, as the target has it.
type siteSchema struct {
	name, holds     string
	exists, hasData bool
}

func (t *targetDatabases) connect(ctx context.Context, cfg config.Config) (err error) {
	for _, half := range []struct {
		section, url string
		backend      storage.Backend
		connect      func(context.Context, string) error
	}{{"site", cfg.Site.PostgresURL, t.manifest.Site, t.connectSite}, {"storage", cfg.Storage.PostgresURL, t.manifest.Storage, t.connectStorage}} {
		switch {
		case half.backend == storage.SQLite && half.url != "":
			err = errors.New("the backup has this data in SQLite, and a restore does not convert it; leave the URL empty")
		case half.backend == storage.Postgres && half.url == "":
			err = fmt.Errorf("the backup has this data in PostgreSQL; name a database in DLMP_%s_POSTGRES_URL", strings.ToUpper(half.section))
		case half.backend == storage.Postgres:
			err = half.connect(ctx, half.url)
		}
		if err != nil {
			return cfg.Errorf([]string{half.section, "postgres_url"}, "%w", err)
		}
	}
	if t.manifest.PgDump > 0 {
		t.tool, err = findProgram(ctx, "pg_restore", t.manifest.PgDump)
	}
	return err
}

func (t *targetDatabases) connectSite(ctx context.Context, url string) (err error) {
	if t.site, err = connectPostgres(ctx, url); err != nil {
		return err
	}
	alone, err := database.Monopolise(ctx, t.site.conn)
	if err != nil {
		return err
	}
	if !alone {
		return errors.New("a site process or a dlmp match role is using this database; stop every one first, or name another database in DLMP_SITE_POSTGRES_URL")
	}
	for _, schema := range []siteSchema{{name: database.Schema, holds: "the site's data"}, {name: matchmaking.Schema, holds: "ranked play's data"}} {
		err := t.site.conn.QueryRow(ctx, `SELECT to_regnamespace($1) IS NOT NULL, EXISTS (SELECT FROM pg_class WHERE relnamespace = to_regnamespace($1))`,
			schema.name).Scan(&schema.exists, &schema.hasData)
		if err != nil {
			return err
		}
		t.siteSchemas = append(t.siteSchemas, schema)
	}
	return nil
}

func (t *targetDatabases) connectStorage(ctx context.Context, url string) error {
	options, err := storageOptions(t.stage, url)
	if err != nil {
		return err
	}
	if t.restorer, err = storage.NewRestorer(ctx, options); err != nil {
		return err
	}
	if t.storage, err = connectPostgres(ctx, url); err != nil {
		return err
	}
	t.serverID = options.Server
	if t.resources, err = storage.Resources(ctx, t.storage.conn.PgConn(), t.serverID); err != nil {
		return err
	}
	var inUse bool
	err = t.storage.conn.QueryRow(ctx, `SELECT EXISTS (SELECT FROM pg_stat_activity WHERE datname = current_database() AND usename::text = ANY ($1))`,
		t.resourceSchemas()).Scan(&inUse)
	if err == nil && inUse {
		return errors.New("the game server of this backup is using this database; stop it first, or name another database in DLMP_STORAGE_POSTGRES_URL")
	}
	return err
}

func (t *targetDatabases) resourceSchemas() (schemas []string) {
	for _, resource := range t.resources {
		schemas = append(schemas, storage.SchemaName(t.serverID, resource))
	}
	return schemas
}

// present names the data that a restore would replace.
func (t *targetDatabases) present() (names []string) {
	for _, schema := range t.siteSchemas {
		if schema.hasData {
			names = append(names, schema.holds+" in PostgreSQL")
		}
	}
	if len(t.resources) > 0 {
		names = append(names, "resources' schemas in PostgreSQL")
	}
	return names
}

// restore renames the schemas that are there, fills new ones, and returns the old ones' new names.
func (t *targetDatabases) restore(ctx context.Context, done *journal, now time.Time) (aside []string, err error) {
	run := func(p postgres, sql string) error { return p.change(ctx, sql) }
	setAside := func(p postgres, schema, label string) error {
		name := "old_" + strings.ReplaceAll(now.Format("20060102150405.000"), ".", "") + "_" + label
		quoted := pgx.Identifier{name}.Sanitize()
		if err := run(p, "ALTER SCHEMA "+schema+" RENAME TO "+quoted); err != nil {
			return fmt.Errorf("cannot set the schema %s aside: %w", schema, err)
		}
		aside = append(aside, name)
		done.add(func() error { return run(p, "ALTER SCHEMA "+quoted+" RENAME TO "+schema) })
		return nil
	}

	for i, schema := range t.resourceSchemas() {
		// The role would otherwise keep its way into the old data. A start gives these rights back.
		if err := run(t.storage, "REVOKE ALL ON SCHEMA "+schema+" FROM "+schema); err != nil {
			return nil, err
		}
		if err := setAside(t.storage, schema, t.resources[i]); err != nil {
			return nil, err
		}
	}
	for _, resource := range t.manifest.Resources {
		if t.restorer == nil {
			break
		}
		schema := storage.SchemaName(t.serverID, resource)
		done.add(func() error {
			return run(t.storage, "DROP SCHEMA IF EXISTS "+pgx.Identifier{schema}.Sanitize()+" CASCADE")
		})
		err := t.restorer.Restore(ctx, resource, func(role, password string) error { return t.load(ctx, t.storage, storageDump, schema, role, password) })
		if err != nil {
			return nil, fmt.Errorf("cannot restore the data of %s: %w", resource, err)
		}
	}

	// Ratings go with the accounts that they were backed up with, so a backup that has none sets them aside too.
	for _, schema := range t.siteSchemas {
		if schema.hasData {
			if err := setAside(t.site, schema.name, schema.name); err != nil {
				return nil, err
			}
		}
		if err := t.fill(ctx, done, schema); err != nil {
			return nil, err
		}
	}
	return aside, nil
}

// fill loads one of the site's schemas, if the backup has it. Whatever had data under its name has been set aside.
func (t *targetDatabases) fill(ctx context.Context, done *journal, schema siteSchema) error {
	if !slices.Contains(t.manifest.siteSchemas(), schema.name) {
		return nil
	}
	drop := func() error { return t.site.change(ctx, "DROP SCHEMA IF EXISTS "+schema.name+" CASCADE") }
	// An empty schema is used as it is, since the role may have been given that and no right to make one.
	if schema.hasData || !schema.exists {
		if err := t.site.change(ctx, "CREATE SCHEMA "+schema.name); err != nil {
			return err
		}
		done.add(drop)
	}
	operator := t.site.conn.Config()
	if err := t.load(ctx, t.site, siteDump, schema.name, operator.User, operator.Password); err != nil {
		return fmt.Errorf("cannot restore %s: %w", schema.holds, err)
	}
	done.add(drop)
	return nil
}

func (t *targetDatabases) load(ctx context.Context, p postgres, dump, schema, role, password string) error {
	return p.run(ctx, t.tool, role, password, "--single-transaction", "--no-owner", "--no-acl", "--no-tablespaces", "--strict-names", "--schema="+schema, in(t.stage, dump))
}

// change is not interrupted, so that the connection stays fit for the way back.
func (p postgres) change(ctx context.Context, sql string) error {
	_, err := p.conn.Exec(context.WithoutCancel(ctx), sql)
	return err
}

func (t *targetDatabases) close(ctx context.Context) {
	for _, p := range []postgres{t.site, t.storage} {
		if p.conn != nil {
			_ = p.conn.Close(context.WithoutCancel(ctx))
		}
	}
}
