package storage_test

import (
	"context"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"dlmp/gameserver/storage"
)

func (f *fixture) refuses(list []storage.Migration, prefix, reason string) {
	f.Helper()
	_, err := f.store().Namespace(f.Context(), "shop", list)
	if f.says(err, reason); err != nil && !strings.HasPrefix(err.Error(), prefix) {
		f.Errorf("%q does not start with %q", err, prefix)
	}
}

func TestEachMigrationRunsOnce(t *testing.T) {
	onBoth(t, func(f *fixture) {
		first := numbers + ";\nINSERT INTO numbers VALUES (1);\n"
		f.open("shop", first).Close()
		db := f.open("shop", "\ufeff"+strings.ReplaceAll(first, "\n", "\r\n"), "UPDATE numbers SET n = n + 1")
		db.do(all).is(2)
		db.do("SELECT name FROM dlmp_migrations ORDER BY name").is("001.sql", "002.sql")
	})
}

func TestPendingMigrationsApplyAllOrNone(t *testing.T) {
	onBoth(t, func(f *fixture) {
		running := f.open("shop", numbers)
		second := "INSERT INTO numbers VALUES (1); CREATE TABLE more (n BIGINT)"
		f.refuses(files(numbers, second, "-- é\nDROP TABLE numbers;\n\nSELECT 'é',\n  nope;"), f.pick("003.sql:4: ", "003.sql:5: "), "nope")
		running.do(all).is()
		f.says(running.try("SELECT * FROM more"), "more")
		f.open("shop", numbers, second, "SELECT 1").do(all).is(1)
	})
}

func TestAChangedHistoryIsRefusedAndChangesNothing(t *testing.T) {
	onBoth(t, func(f *fixture) {
		f.open("shop", numbers, "SELECT 1").Close()
		list := files(numbers, "SELECT 1", "INSERT INTO numbers VALUES (1)")
		f.refuses(files(numbers, "SELECT 2", list[2].SQL), "002.sql: ", "edited")
		f.refuses(list[:1], "002.sql: ", "newer version")
		f.refuses([]storage.Migration{list[1], list[2]}, "001.sql: ", "missing")
		f.refuses([]storage.Migration{list[0], {Name: "001b.sql", SQL: list[2].SQL}, list[1]}, "001b.sql: ", "sorts before 002.sql")
		f.open("shop", numbers, "SELECT 1").do(all).is()
	})
}

func TestTriggersAndFunctionsWorkInMigrations(t *testing.T) {
	onBoth(t, func(f *fixture) {
		db := f.open("shop", numbers+"; CREATE TABLE log (note TEXT);"+f.pick(`
			CREATE TRIGGER noted AFTER INSERT ON numbers BEGIN
				INSERT INTO log (note) SELECT CASE WHEN new.n > 0 THEN 'up;' ELSE 'down' END;
				UPDATE log SET note = note || '?';
			END;
			ALTER TABLE log ADD COLUMN checked INTEGER NOT NULL DEFAULT 0 CHECK (checked >= 0);
			CREATE VIRTUAL TABLE search USING fts5(body); INSERT INTO search VALUES ('a');
			CREATE VIRTUAL TABLE boxes USING rtree(id, low, high);`, `
			CREATE FUNCTION way(bigint) RETURNS text LANGUAGE sql BEGIN ATOMIC
				SELECT CASE WHEN $1 > 0 AND '{"a":1}'::jsonb ? 'a' THEN 'up;' ELSE 'down' END;
			END;
			CREATE FUNCTION note() RETURNS trigger LANGUAGE plpgsql AS $$
				BEGIN INSERT INTO log VALUES (way(new.n) || '?'); RETURN new; END;
			$$;
			CREATE TRIGGER noted AFTER INSERT ON numbers FOR EACH ROW EXECUTE FUNCTION note();
			CREATE RULE twice AS ON DELETE TO log DO ALSO (SELECT 1; SELECT 2);`))
		db.do(add, 1)
		db.do("SELECT note FROM log").is("up;?")
	})
}

func TestRebuildingASQLiteTableKeepsItsChildren(t *testing.T) {
	f := newFixture(t, storage.SQLite)
	list := []string{
		numbers + `; CREATE TABLE notes (n BIGINT REFERENCES numbers ON DELETE CASCADE);
		INSERT INTO numbers VALUES (1); INSERT INTO notes VALUES (1)`,
		`CREATE TABLE fresh (n BIGINT PRIMARY KEY CHECK (n > 0)); INSERT INTO fresh SELECT n FROM numbers;
		DROP TABLE numbers; ALTER TABLE fresh RENAME TO numbers`,
	}
	db := f.open("shop", list...)
	db.do("SELECT n FROM notes").is(1)
	f.says(db.try("INSERT INTO notes VALUES (2)"), "FOREIGN KEY")
	f.refuses(files(append(list, "INSERT INTO notes VALUES (2)")...), "003.sql: ", "foreign key")
}

func TestARunawayMigrationEndsWithItsContext(t *testing.T) {
	onBoth(t, func(f *fixture) {
		s := f.store()
		ctx, cancel := context.WithTimeout(f.Context(), time.Second)
		defer cancel()
		_, err := s.Namespace(ctx, "shop", files(numbers, endless+"SELECT COUNT(*) FROM c"))
		f.failsWith(err, context.DeadlineExceeded)
		f.open("shop", numbers+" -- An edit, so it must not have been recorded.").do(all).is()
	})
}

func TestAResourceCannotChangeTheLedger(t *testing.T) {
	onBoth(t, func(f *fixture) {
		db := f.open("shop", numbers)
		for _, sql := range []string{
			"INSERT INTO DLMP_migrations (name, checksum) VALUES ('999.sql', '')",
			"UPDATE dlmp_migrations SET checksum = ''",
			"DELETE FROM dlmp_migrations",
			"DROP TABLE dlmp_migrations",
			"ALTER TABLE dlmp_migrations RENAME TO mine",
		} {
			f.says(db.try(sql), "dlmp_migrations")
			f.refuses(files(numbers, sql), "002.sql", "dlmp_migrations")
		}
		f.open("shop", numbers).do("SELECT name FROM dlmp_migrations").is("001.sql")
	})
}

func TestCheckMigrationsNamesFileAndLine(t *testing.T) {
	for _, backend := range backends {
		f := &fixture{T: t, backend: backend}
		f.ok(storage.CheckMigrations(backend, files(numbers, "SELECT ';'; -- COMMIT")))
		for want, list := range map[string][]storage.Migration{
			"002.sql:2: COMMIT is not allowed":       files(numbers, "SELECT 1;\ncommit;"),
			"001.sql:3: a quote is never closed":     files("\r\n\r\nSELECT 'a;"),
			"001.sql:1: a comment is never closed":   files("SELECT 1 /* a"),
			"001.sql:2: a ( in this statement":       files("SELECT 1;\nCREATE TABLE a (n INT;\nSELECT 1"),
			"001.sql:1: a ) has no (":                files("SELECT 1)"),
			"001.sql:1: the body of this statement":  files(f.pick("CREATE TRIGGER a BEGIN SELECT 1;", "CREATE FUNCTION a() BEGIN ATOMIC SELECT 1;")),
			"001.sql: it has no statement":           files("-- later"),
			"001.sql: the SQL is not text":           files("\xff\xfeS\x00"),
			"10.sql: it would run before 9.sql":      {{Name: "10.sql", SQL: numbers}, {Name: "9.sql", SQL: numbers}},
			"a.sql: it is listed after a.sql; migra": {{Name: "a.sql", SQL: numbers}, {Name: "a.sql", SQL: numbers}},
		} {
			if err := storage.CheckMigrations(backend, list); err == nil || !strings.HasPrefix(err.Error(), want) {
				t.Errorf("%s: got %v, want %s", backend, err, want)
			}
		}
	}
}

// The databases are the judges of where a quote or a comment ends.
func TestTheLexerAgreesWithTheDatabase(t *testing.T) {
	onBoth(t, func(f *fixture) {
		db := f.open("shop")
		pieces := []string{"'", `"`, "`", "?", ";", `\`, "$", "$$", "$1", ":a", "--", "/*", "*/", "(", "[", "]", "\r", "\n", "é", " END "}
		texts := rapid.SliceOfN(rapid.SampledFrom(pieces), 0, 8)
		for seed := range 100 {
			text := strings.Join(texts.Example(seed), "")
			doubled := func(quote string) string { return strings.ReplaceAll(text, quote, quote+quote) }
			comment := strings.NewReplacer("\n", "", "\r", f.pick("\r", "")).Replace(text)
			other := f.pick("'"+doubled("'")+"' AS `a"+doubled("`")+"`", "$tag$"+text+"$tag$")
			db.do(`SELECT ? AS "a`+doubled(`"`)+`", '`+doubled("'")+"', "+other+" --"+comment+"\n, ?", 1, 2).is(1, text, text, 2)
		}
	})
}

func FuzzCheckMigrations(f *testing.F) {
	f.Add("CREATE TRIGGER a BEGIN SELECT [a], `b`, 'c'; END; WITH a AS (SELECT 1) SELECT E'\\'', $a$ ; $a$ /* /* */ */")
	f.Fuzz(func(t *testing.T, sql string) {
		for _, backend := range backends {
			if err := storage.CheckMigrations(backend, files(sql)); err != nil && !strings.HasPrefix(err.Error(), "001.sql:") {
				t.Errorf("%q does not name the file", err)
			}
		}
	})
}
