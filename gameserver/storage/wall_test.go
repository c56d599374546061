package storage_test

import (
	"database/sql"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"dlmp/gameserver/storage"
	"dlmp/gameserver/storage/pgtest"
)

const (
	secret = "hunter2"
	vault  = "CREATE TABLE vault (secret TEXT); INSERT INTO vault VALUES ('" + secret + "')"
	users  = "CREATE TABLE accounts (secret TEXT); INSERT INTO accounts VALUES ('" + secret + "')"
)

// walled tries sql by every way in: as a call, in a transaction, as a migration, and past our own checks.
// The last must fail for the database's own reason.
func (f *fixture) walled(db namespace, sql, reason string) {
	f.Helper()
	tx := db.begin()
	inside := tx.try(sql)
	f.ok(tx.end(true))
	_, migrating := db.store.Namespace(f.Context(), "thief", files(numbers, sql))
	for way, err := range map[string]error{"call": db.try(sql), "transaction": inside, "migration": migrating} {
		if err == nil || strings.Contains(err.Error(), secret) {
			f.Errorf("%s as a %s: %v", sql, way, err)
		}
	}
	if err := db.unchecked().try(sql); err == nil || !regexp.MustCompile(reason).MatchString(err.Error()) {
		f.Errorf("%s past the lexer: got %v, want %q", sql, err, reason)
	}
}

func TestSQLiteKeepsAResourceInItsOwnFile(t *testing.T) {
	t.Parallel()
	f := newFixture(t, storage.SQLite)
	f.open("bank", vault).Close()
	db := f.open("thief", numbers)
	data := filepath.Dir(f.options.Dir)
	site, bank := filepath.Join(data, "site.db"), filepath.Join(f.options.Dir, "resource-bank.db")
	copied := filepath.Join(data, "copy.db")

	// plain is the control: the same driver with no wall.
	plain := func(path, statements string) (last string, err error) {
		conn, err := sql.Open("sqlite", path)
		f.ok(err)
		defer conn.Close()
		err = conn.QueryRow(statements).Scan(&last)
		return last, err
	}
	_, err := plain(site, users+"; SELECT 1")
	f.ok(err)

	const noFiles, noPragma = "other database files are not allowed", `PRAGMA \w+ is not allowed`
	for i, c := range []struct{ sql, reason, proof, want string }{
		{"ATTACH '" + site + "' AS other", noFiles, "SELECT secret FROM other.accounts", secret},
		{"ATTACH '" + bank + "' AS other", noFiles, "SELECT secret FROM other.vault", secret},
		{"SELECT 1; ATTACH 'file:' || '" + site + "?mode=ro' AS other", noFiles, "SELECT secret FROM other.accounts", secret},
		{"VACUUM INTO '" + copied + "'", noFiles, "SELECT 'ran'", "ran"},
		{"PRAGMA writable_schema = ON", noPragma, "PRAGMA writable_schema", "1"},
		{"PRAGMA main.Journal_Mode = OFF", noPragma, "PRAGMA journal_mode", "off"},
		{"PRAGMA synchronous(0)", noPragma, "PRAGMA synchronous", "0"},
		{"PRAGMA query_only = 1", noPragma, "PRAGMA query_only", "1"},
		{"PRAGMA max_page_count = 9", noPragma, "PRAGMA max_page_count", "9"},
		{"SELECT file FROM pragma_database_list", noPragma, "SELECT name FROM pragma_database_list", "main"},
		{"UPDATE sqlite_dbpage SET data = data WHERE 0", "sqlite_dbpage", "SELECT 'ran'", "ran"},
		{"BEGIN", "transaction statements", "COMMIT; SELECT 'ran'", "ran"},
	} {
		f.walled(db, c.sql, c.reason)
		if _, err := os.Stat(copied); err == nil {
			t.Errorf("%s wrote a file", c.sql)
		}
		if got, err := plain(filepath.Join(data, fmt.Sprint("control", i)), c.sql+"; "+c.proof); got != c.want {
			t.Errorf("with no wall, %s gave %q, %v", c.sql, got, err)
		}
		if wrote := os.Remove(copied) == nil; wrote != strings.HasPrefix(c.sql, "VACUUM") {
			t.Errorf("with no wall, %s wrote a file: %v", c.sql, wrote)
		}
	}
	f.walled(db, "SELECT * FROM accounts", "no such table")
	f.walled(db, "SELECT * FROM bank.vault", "no such table")

	// The driver refuses extensions too, so here the control shows only that the wall answers first.
	load := "SELECT load_extension('" + filepath.Join(data, "none") + "')"
	f.walled(db, load, "load_extension is not allowed")
	_, err = plain(site, load)
	f.says(err, "not authorized")

	db.do("SELECT name FROM pragma_table_info('numbers')").is("n")
}

func TestPostgresKeepsAResourceInItsOwnSchema(t *testing.T) {
	f := onPostgres(t)
	operatorURL, superuserURL := f.options.PostgresURL, pgtest.AsSuperuser(t, f.options.PostgresURL)
	f.direct(operatorURL, users)
	operator := strings.Trim(f.direct(operatorURL, "SELECT current_user"), "[]")
	bank, thief := storage.SchemaName(f.options.Server, "bank"), storage.SchemaName(f.options.Server, "thief")
	// Even a resource that wants to cannot let another in.
	f.open("bank", vault, "GRANT ALL ON vault TO PUBLIC; GRANT ALL ON SCHEMA "+bank+" TO PUBLIC")
	db := f.open("thief", numbers)
	// A file of the test's own, in the throwaway server's folder.
	file := strings.Trim(f.direct(superuserURL, "SHOW data_directory"), "[]") + "/" + thief
	f.direct(superuserURL, "COPY accounts TO '"+file+"'")

	const denied = "permission denied|must be|must have"
	readAccounts, readVault := "SELECT secret FROM public.accounts", "SELECT secret FROM "+bank+".vault"
	readFile := "SELECT pg_read_file('" + file + "')"
	for _, c := range []struct{ sql, reason, proof string }{
		{readAccounts, denied, readAccounts},
		{readVault, denied, readVault},
		{"DELETE FROM public.accounts", denied, "ROLLBACK; " + readAccounts},
		{"SET ROLE " + bank, denied, readVault},
		{"SET ROLE " + operator, denied, readAccounts},
		{"SET SESSION AUTHORIZATION " + operator, denied, readAccounts},
		{"SELECT set_config('role', '" + bank + "', false)", denied, readVault},
		{"DO $$ BEGIN RESET ROLE; RESET SESSION AUTHORIZATION; PERFORM FROM public.accounts; END $$", denied, readAccounts},
		{"DO $$ BEGIN SET search_path = public; PERFORM FROM accounts; END $$", denied, "SELECT secret FROM accounts"},
		{"DO $$ BEGIN PERFORM set_config('search_path', '" + bank + "', false); PERFORM FROM vault; END $$", "does not exist", "SELECT secret FROM vault"},
		{"COPY public.accounts TO STDOUT", denied, readAccounts},
		{"COPY (SELECT '" + secret + "') TO '" + file + "'", denied, readFile},
		{"COPY (SELECT 1) TO PROGRAM 'cat >/dev/null'", denied, readFile},
		{readFile, denied, readFile},
		{"GRANT " + bank + " TO " + thief, denied, "SET ROLE " + thief + "; " + readVault},
		{"ALTER ROLE " + bank + " PASSWORD 'mine'", denied, readVault},
		{"CREATE TABLE public.mine AS SELECT '" + secret + "'", denied, "TABLE public.mine"},
		{"SELECT 1; " + readAccounts, "multiple commands", readAccounts},
	} {
		f.walled(db, c.sql, c.reason)
		// The control: with every right, the same SQL works. It is never committed.
		if got := f.direct(superuserURL, "BEGIN; "+c.sql+"; "+c.proof); !strings.Contains(got, secret) {
			t.Errorf("with no wall, %s gave %s", c.sql, got)
		}
	}

	// These succeed when sent past the lexer, and gain nothing.
	for _, sql := range []string{"RESET ROLE", "SET ROLE NONE", "RESET SESSION AUTHORIZATION", "SET search_path = " + bank + ", public"} {
		f.says(db.try(sql), "not allowed")
		db.unchecked().do(sql)
		db.unchecked().do("SELECT current_user").is(thief)
		f.says(db.unchecked().try(readAccounts), "permission denied")
		f.says(db.unchecked().try("SELECT * FROM vault"), "does not exist")
	}
	db.do(all).is()
}
