package archive

import (
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/jackc/pgx/v5"

	"dlmp/cmd/app/config"
	"dlmp/cmd/app/datadir"
	"dlmp/gameserver/storage"
)

func TestResourcesAgreeWithEachOtherInABackupMadeWhileTheyWrite(t *testing.T) {
	onBoth(t, func(t *testing.T, backend storage.Backend) {
		live := newPlace(t, backend).start()
		// The shop records each order before the economy charges it, so at any instant it is ahead by one or none.
		shop, economy := live.resource("shop"), live.resource("economy")
		rounds := 1
		if backend == storage.SQLite {
			rounds = 4
			for i := range 6 { // whose snapshots begin between the other two
				live.resource(fmt.Sprint("other", i))
			}
		}
		ctx, stop := context.WithCancel(t.Context())
		var writer sync.WaitGroup
		defer writer.Wait()
		defer stop()
		charged := make(chan int)
		writer.Go(func() {
			for n := 1; ctx.Err() == nil; n++ {
				must(shop(fmt.Sprintf("INSERT INTO numbers VALUES (%d)", n)))
				must(economy(fmt.Sprintf("INSERT INTO numbers VALUES (%d)", n)))
				select {
				case charged <- n:
				default:
				}
			}
		})
		for range rounds {
			before := <-charged
			path := live.backUp()
			target := newPlace(t, backend)
			must(target.restore(path, false))
			restored := target.start()
			count := func(name string) int {
				return must(strconv.Atoi(must(restored.resource(name)("SELECT count(*) FROM numbers"))))
			}
			if orders, charges := count("shop"), count("economy"); charges < before || orders < charges || orders > charges+1 {
				t.Errorf("%d orders and %d charges, with %d charged before the backup", orders, charges, before)
			}
			restored.stop()
		}
	})
}

func TestARestoreNeedsLeaveToReplaceAndKeepsWhatItReplaced(t *testing.T) {
	onBoth(t, func(t *testing.T, backend storage.Backend) {
		p := newPlace(t, backend)
		p.write("server.toml", "server.name = 'Before'")
		live := p.start()
		shop := live.resource("shop")
		must(shop("INSERT INTO numbers VALUES (1)"))
		path := live.backUp()
		must(shop("INSERT INTO numbers VALUES (2)"))
		must(live.resource("later")("INSERT INTO numbers VALUES (3)"))
		must(live.site.Exec(`INSERT INTO settings VALUES ('later', 'yes')`))
		p.write("server.toml", "server.name = 'After'")

		_, err := p.restore(path, true)
		says(t, err, "another server is running")
		elsewhere := &place{T: t, dir: t.TempDir(), url: p.url, environ: p.environ}
		if backend == storage.Postgres {
			_, err = elsewhere.restore(path, true)
			says(t, err, "a site process or a dlmp match role is using this database")
			must(0, live.site.Close())
			elsewhere.settle(path, "the game server of this backup is using this database")
		}
		live.stop()
		p.settle(path, "add --replace")

		r := must(p.restore(path, true))
		if name := must(config.Load(r.Aside, nil)).Server.Name; name != "After" || r.Config.Server.Name != "Before" {
			t.Errorf("%s was set aside for %s", name, r.Config.Server.Name)
		}
		live = p.start()
		var settings int
		must(0, live.site.QueryRow(`SELECT count(*) FROM settings WHERE name = 'later'`).Scan(&settings))
		shop = live.resource("shop")
		if got := must(shop("SELECT sum(n) FROM numbers")) + must(live.resource("later")("SELECT n FROM numbers")); got != "1" || settings != 0 {
			t.Errorf("the resources have %q, and the site %d later settings", got, settings)
		}
		if backend == storage.SQLite {
			if got := must((&place{T: t, dir: r.Aside}).start().resource("shop")("SELECT sum(n) FROM numbers")); got != "3" {
				t.Errorf("what was set aside has %s", got)
			}
			return
		}
		var kept int
		query := "SELECT sum(n) FROM " + r.AsideSchemas[slices.IndexFunc(r.AsideSchemas, func(s string) bool { return strings.HasSuffix(s, "_shop") })] + ".numbers"
		if must(0, live.site.QueryRow(query).Scan(&kept)); kept != 3 || len(r.AsideSchemas) != 3 {
			t.Errorf("%v were set aside, with %d", r.AsideSchemas, kept)
		}
		_, err = shop(query)
		says(t, err, "permission denied")
	})
}

// settle restores until it is refused for the reason wanted. PostgreSQL takes a moment to notice a closed connection.
func (p *place) settle(path, want string) {
	p.Helper()
	var err error
	for range 100 {
		if _, err = p.restore(path, false); err == nil || strings.Contains(err.Error(), want) {
			break
		}
	}
	says(p.T, err, want)
}

func TestOnAnEmptyPostgreSQLAResourceHasItsDataAndItsWallBack(t *testing.T) {
	source := newPlace(t, storage.Postgres)
	live := source.start()
	// The generated column is computed again as the row is loaded, by whichever role loads it.
	whoLoads := storage.Migration{Name: "002.sql", SQL: `
		CREATE FUNCTION who(int) RETURNS text IMMUTABLE LANGUAGE sql AS 'SELECT current_user::text';
		CREATE TABLE loaded (id int GENERATED ALWAYS AS IDENTITY, who text GENERATED ALWAYS AS (who(id)) STORED)`}
	must(live.resource("my-shop", whoLoads)("INSERT INTO loaded DEFAULT VALUES"))
	twin := live.resource("my_shop")
	must(twin("INSERT INTO numbers VALUES (7)"))
	neighbour := (&place{T: t, dir: t.TempDir(), url: source.url}).start()
	neighbour.resource("foreign")
	server := must(storageOptions(source.dir, "")).Server
	own, other := storage.SchemaName(server, "my-shop"), storage.SchemaName(server, "my_shop")
	path := live.backUpWith(func(begin func() error) error {
		must(twin("INSERT INTO numbers VALUES (8)")) // after the locks, and before the snapshot
		defer func() {
			_, err := live.site.Exec("SET LOCAL lock_timeout = '10ms'; TRUNCATE " + other + ".numbers") // before pg_dump starts
			says(t, err, "lock timeout")
		}()
		return live.store.Hold(begin)
	})

	// As on another machine, the roles do not exist.
	live.stop()
	must(neighbour.site.Exec(fmt.Sprintf("DROP SCHEMA %[1]s, %[2]s CASCADE; DROP OWNED BY %[1]s, %[2]s; DROP ROLE %[1]s, %[2]s", own, other)))

	_, err := newPlace(t, storage.SQLite).restore(path, false)
	says(t, err, "name a database in DLMP_SITE_POSTGRES_URL")
	target := newPlace(t, storage.Postgres)
	if got := must(target.restore(path, false)).Manifest.Resources; !slices.Equal(got, []string{"my-shop", "my_shop"}) {
		t.Errorf("the backup has %v", got)
	}
	restored := target.start()
	shop := restored.resource("my-shop", whoLoads, storage.Migration{Name: "003.sql", SQL: "ALTER TABLE loaded ADD COLUMN more int"})
	must(shop("INSERT INTO loaded DEFAULT VALUES"))
	if got := must(shop("SELECT max(id), count(DISTINCT who), min(who) FROM loaded")); got != "2 1 "+own {
		t.Errorf("got %s", got)
	}
	if got := must(restored.resource("my_shop")("SELECT sum(n) FROM numbers")); got != "15" {
		t.Errorf("the table that was to be truncated has %q", got)
	}
	for _, beyond := range []string{"SELECT * FROM " + other + ".numbers", "SELECT * FROM dlmp_site.accounts", "DELETE FROM dlmp_migrations"} {
		_, err := shop(beyond)
		says(t, err, "permission denied")
	}
}

func TestARestoreThatFailsHalfwayIsTakenBack(t *testing.T) {
	p := newPlace(t, storage.Postgres)
	p.write("server.toml", "site.ca_file = 'certs/ca.pem'")
	p.write("certs/ca.pem", "")
	live := p.start()
	shop := live.resource("shop")
	path := live.backUp()
	must(shop("INSERT INTO numbers VALUES (1)"))
	live.stop()
	p.settle(path, "add --replace")
	must(0, os.RemoveAll(in(p.dir, "certs")))
	p.write("certs", "a file where the backup has a folder")

	before := contents(p.dir)
	_, err := p.restore(path, true)
	says(t, err, "nothing was changed")
	if !maps.Equal(before, contents(p.dir)) {
		t.Errorf("the directory has %v", slices.Sorted(maps.Keys(contents(p.dir))))
	}
	conn := must(pgx.Connect(t.Context(), p.url))
	defer conn.Close(t.Context())
	var aside int
	must(0, conn.QueryRow(t.Context(), `SELECT count(*) FROM pg_namespace WHERE nspname LIKE 'old%'`).Scan(&aside))
	if got := must(p.start().resource("shop")("SELECT n FROM numbers")); got != "1" || aside != 0 {
		t.Errorf("the shop has %q, and %d schemas are aside", got, aside)
	}
}

func TestFilesComeBackAndLinksLeadNoFurtherThanTheirResource(t *testing.T) {
	p, outside := newPlace(t, storage.SQLite), newPlace(t, storage.SQLite)
	kept := map[string]string{
		"server.toml": "[site]\nca_file = 'certs/ca.pem'\n[tls]\nmode = 'generated'\nkey_file = '" + in(outside.dir, "secret") + "'", "certs/ca.pem": "ca",
		"data/acme/a/example.com+token": "key", "data/.env": "env", "resources/café/" + strings.Repeat("long/", 30) + "a b.lua": "lua",
	}
	for name, text := range kept {
		p.write(name, text)
	}
	p.write("notes.txt", "not the server's")
	p.write("data/"+datadir.ReplacedPrefix+"1/server.toml", "old")
	outside.write("secret", "secret")
	outside.write("linked/server.lua", "linked")
	must(0, os.Symlink(in(outside.dir, "linked"), in(p.dir, "resources/linked")))
	must(0, os.Symlink("server.lua", in(outside.dir, "linked/again.lua")))
	must(0, os.Symlink("../secret", in(outside.dir, "linked/escape")))
	kept["resources/linked/server.lua"], kept["resources/linked/again.lua"] = "linked", "linked"

	target := &place{T: t, dir: filepath.Join(t.TempDir(), "new")}
	m := must(target.restore(p.start().backUp(), false)).Manifest
	got := contents(target.dir)
	for _, name := range []string{siteFile, storageKey, "data/server.lock"} {
		delete(got, name)
	}
	if !maps.Equal(got, kept) || !slices.Equal(m.LeftOut, []string{in(outside.dir, "secret"), "resources/linked/escape"}) {
		t.Errorf("restored %q and left out %q", got, m.LeftOut)
	}
	if mode := must(os.Stat(in(target.dir, storageKey))).Mode(); mode != 0o600 {
		t.Errorf("a key has the mode %v", mode)
	}
}

func TestAMissingOrOldPgDumpIsNamed(t *testing.T) {
	folder, before := t.TempDir(), otherPlaces
	otherPlaces = nil
	defer func() { otherPlaces = before }()
	t.Setenv("PATH", folder)
	_, err := findProgram(t.Context(), "pg_dump", 16)
	says(t, err, "needs pg_dump, which is not on PATH; install the client programs of PostgreSQL 16")
	must(0, os.WriteFile(filepath.Join(folder, "pg_dump"), []byte("#!/bin/sh\necho 'pg_dump (PostgreSQL) 14.2'"), 0o700))
	_, err = findProgram(t.Context(), "pg_dump", 16)
	says(t, err, "is version 14, which is too old")
}
