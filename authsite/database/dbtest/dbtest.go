// Package dbtest runs a package's tests on both of the site's backends. Only tests import it.
package dbtest

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"go.uber.org/goleak"

	"dlmp/authsite/database"
	"dlmp/gameserver/storage/pgtest"
)

var backend = "sqlite"

// Main is a TestMain. It runs the tests on SQLite and again on PostgreSQL, and then looks for leaked goroutines.
// TEST_BACKEND=sqlite or TEST_BACKEND=postgres runs one of the two.
func Main(m *testing.M) {
	for backend = range strings.FieldsSeq(cmp.Or(os.Getenv("TEST_BACKEND"), "sqlite postgres")) {
		if code := m.Run(); code != 0 {
			fmt.Fprintln(os.Stderr, "The failure is on", backend)
			os.Exit(code)
		}
	}
	if err := goleak.Find(); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

// OnPostgres reports whether this is the run on PostgreSQL.
func OnPostgres() bool { return backend == "postgres" }

// Once skips the second run of a test to which the backend makes no difference.
func Once(t testing.TB) {
	t.Helper()
	if OnPostgres() {
		t.Skip("runs on SQLite")
	}
}

// Source returns an empty database on this run's backend.
func Source(t testing.TB) database.Source {
	t.Helper()
	if OnPostgres() {
		return database.Source{PostgresURL: pgtest.URL(t)}
	}
	source := database.Source{Path: filepath.Join(t.TempDir(), "site.db")}
	content, err := migrated()
	if err == nil {
		err = os.WriteFile(source.Path, content, 0o600)
	}
	if err != nil {
		t.Fatal(err)
	}
	return source
}

// migrated is an SQLite file with the schema, which is slow to make under the race detector.
var migrated = sync.OnceValues(func() ([]byte, error) {
	dir, err := os.MkdirTemp("", "dbtest")
	if err != nil {
		return nil, err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	path := filepath.Join(dir, "site.db")
	db, err := database.Open(context.Background(), database.Source{Path: path})
	if err != nil {
		return nil, err
	}
	if err := db.Close(); err != nil {
		return nil, err
	}
	return os.ReadFile(path)
})

// Open opens a database until the test ends.
func Open(t testing.TB, source database.Source) *database.DB {
	t.Helper()
	db, err := database.Open(t.Context(), source)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = db.Close() })
	return db
}
