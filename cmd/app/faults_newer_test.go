package app_test

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"dlmp/authsite/database"
	"dlmp/cmd/app/datadir"
	"dlmp/gameserver/storage/pgtest"
)

// What a newer version leaves in the site's database, and in a resource's.
const (
	newerSchema    = `INSERT INTO goose_db_version (version_id, is_applied) VALUES (9999, TRUE)`
	newerMigration = `INSERT INTO dlmp_migrations (name, checksum) VALUES ('999_later.sql', '')`
)

func execute(dir, postgresURL, owner, statement string) {
	db := openData(dir, postgresURL, owner)
	defer db.Close()
	must(db.Exec(statement))
}

// refusedAsNewer runs command lines, each of which must say in one line that the data is too new.
func refusedAsNewer(t *testing.T, dir string, environ []string, lines ...string) {
	t.Helper()
	for _, line := range lines {
		_, stderr, code := dlmp(t, append(environ, anyPort), append(strings.Fields(line), "--dir", dir)...)
		if code != 1 || !strings.Contains(stderr, "a newer version of Downlink") || strings.Count(stderr, "\n") != 1 {
			t.Errorf("%s: exit %d: %s", line, code, stderr)
		}
	}
}

// The newer server was killed, so its last changes are in SQLite's logs, which a careless reader would merge into the files.
func TestFilesFromANewerVersionAreRefusedAndKeepEveryByte(t *testing.T) {
	t.Parallel()
	dir, backup := market.writeTo(t, t.TempDir()), filepath.Join(t.TempDir(), "backup.tar.gz")
	s := spawn(t, "serve", dir, anyPort)
	(&books{owner: s.visitAsNewOwner()}).trade(s.testServer)
	succeed(t, "backup", backup, "--dir", dir)
	execute(dir, "", "economy", newerMigration)
	s.Stop()
	wantKept := func(t *testing.T, prefixes ...string) {
		before := digests(dir)
		t.Cleanup(func() {
			after := digests(dir)
			for name, digest := range before {
				for _, prefix := range prefixes {
					if strings.HasPrefix(name, prefix) && after[name] != digest {
						t.Errorf("%s has changed", name)
					}
				}
			}
		})
	}

	t.Run("a resource's data and a saved map", func(t *testing.T) {
		files{"data/maps/plot.json": `{"version": 2, "terrain": []}`}.writeTo(t, dir)
		wantKept(t, "data/maps/", "data/storage/resource-economy.db")
		refuses(t, "this map has version 2", "check", "--dir", dir)
		s := spawn(t, "serve", dir, anyPort)
		s.awaitLogged("this map has version 2", 1)
		s.awaitLogged("the data may be from a newer version", 1)
		wantError(t, "an edit", (&books{}).saveMap(patience(t), s.testServer, s.logIn(ownersPassword)), "nothing can be saved")
		execute(dir, "", "site", newerSchema)
	})
	t.Run("the site's database", func(t *testing.T) {
		wantKept(t, "")
		refusedAsNewer(t, dir, nil, "serve", "site", "admin owners", "admin recover", "backup "+backup)
	})

	files{"data/format": fmt.Sprintln(datadir.Format + 1), "data/history.json": "[2]", "data/restarts.json": "[2]", "data/tls.crt": "2", "data/more": "2"}.writeTo(t, dir)
	before := digests(dir)
	refusedAsNewer(t, dir, nil, "serve", "site", "game", "check", "admin owners", "backup "+backup)
	if !maps.Equal(before, digests(dir)) {
		t.Error("a directory of a newer format has changed")
	}

	// The way back is an older backup, which sets the newer files aside as they are.
	succeed(t, "restore", backup, "--replace", "--dir", dir)
	delete(before, "data/server.lock")
	if aside := must(filepath.Glob(filepath.Join(dir, "data", "replaced-*"))); !maps.Equal(before, digests(aside[0])) {
		t.Errorf("the restore kept %x of %x", digests(aside[0]), before)
	}
	serveDir(t, dir).logIn(ownersPassword)
	if text := string(must(os.ReadFile(filepath.Join(dir, "data", "format")))); text != fmt.Sprintln(datadir.Format) {
		t.Errorf("the format is %q", text)
	}
}

func TestPostgreSQLSchemasFromANewerVersionAreRefusedAndKeepEveryRow(t *testing.T) {
	t.Parallel()
	address := pgtest.URL(t)
	environ := append(onPostgres(address), "DLMP_MATCHMAKING_API_URL=https://localhost:1")
	s := startServer(t, market, environ...)
	(&books{postgresURL: address, owner: s.visitAsNewOwner()}).trade(s)
	s.Stop()
	content := func(owner string) (rows []string) {
		db := openData("", address, owner)
		defer db.Close()
		for _, table := range must(database.All(t.Context(), db, database.One[string], `SELECT tablename FROM pg_tables WHERE schemaname = current_schema() ORDER BY 1`)) {
			rows = append(append(rows, table), must(database.All(t.Context(), db, database.One[string], `SELECT t::text FROM `+table+` t ORDER BY 1`))...)
		}
		return rows
	}
	keeps := func(owner, change string, start func()) {
		t.Helper()
		execute("", address, owner, change)
		before := content(owner)
		if start(); fmt.Sprint(content(owner)) != fmt.Sprint(before) {
			t.Errorf("%s has changed from %q to %q", owner, before, content(owner))
		}
	}

	keeps("economy", newerMigration, func() {
		s = serveDir(t, s.Dir, environ...)
		s.awaitLogged("the data may be from a newer version", 1)
		s.Stop()
	})
	keeps("match", `INSERT INTO river_migration (line, version) VALUES ('main', 9999)`, func() { refusedAsNewer(t, s.Dir, environ, "serve") })
	execute("", address, "match", `DELETE FROM river_migration WHERE version = 9999`)
	keeps("match", newerSchema, func() { refusedAsNewer(t, s.Dir, environ, "serve", "site") })
	keeps("site", newerSchema, func() { refusedAsNewer(t, s.Dir, onPostgres(address), "serve", "site", "admin recover") })
}
