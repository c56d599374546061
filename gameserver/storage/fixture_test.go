package storage_test

import (
	"crypto/rand"
	"fmt"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"dlmp/gameserver/storage"
	"dlmp/gameserver/storage/pgtest"
)

var backends = []storage.Backend{storage.SQLite, storage.Postgres}

// fixture is one server's storage.
type fixture struct {
	*testing.T
	backend storage.Backend
	options storage.Options
}

func newFixture(t *testing.T, backend storage.Backend) *fixture {
	f := &fixture{t, backend, storage.Options{
		Dir:     filepath.Join(t.TempDir(), "storage"),
		Server:  rand.Text(),
		Secret:  []byte("a secret for tests"),
		Timeout: time.Minute,
	}}
	if backend == storage.Postgres {
		f.options.PostgresURL = pgtest.URL(t)
	}
	return f
}

func onBoth(t *testing.T, test func(*fixture)) {
	t.Parallel()
	for _, backend := range backends {
		t.Run(string(backend), func(t *testing.T) {
			t.Parallel()
			test(newFixture(t, backend))
		})
	}
}

func onPostgres(t *testing.T) *fixture {
	t.Parallel()
	return newFixture(t, storage.Postgres)
}

// pick chooses by backend.
func (f *fixture) pick(sqlite, postgres string) string {
	if f.backend == storage.Postgres {
		return postgres
	}
	return sqlite
}

func (f *fixture) store() *storage.Store {
	f.Helper()
	s, err := storage.Open(f.Context(), f.options)
	f.ok(err)
	f.Cleanup(func() { _ = s.Close() })
	return s
}

// files names its arguments 001.sql, 002.sql and so on.
func files(sql ...string) []storage.Migration {
	var list []storage.Migration
	for i, text := range sql {
		list = append(list, storage.Migration{Name: fmt.Sprintf("%03d.sql", i+1), SQL: text})
	}
	return list
}

func (f *fixture) open(resource string, migrations ...string) namespace {
	f.Helper()
	s := f.store()
	n, err := s.Namespace(f.Context(), resource, files(migrations...))
	f.ok(err)
	return namespace{n, s, caller{f, n.Run}}
}

func (f *fixture) ok(err error) {
	f.Helper()
	if err != nil {
		f.Fatal(err)
	}
}

func (f *fixture) says(err error, parts ...string) {
	f.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			f.Errorf("got error %v, want one with %q", err, part)
		}
	}
}

// direct runs SQL on a PostgreSQL connection of the test's own, and prints the last result's rows.
func (f *fixture) direct(url, sql string) string {
	f.Helper()
	conn, err := pgconn.Connect(f.Context(), url)
	f.ok(err)
	defer conn.Close(f.Context())
	results, err := conn.Exec(f.Context(), sql).ReadAll()
	f.ok(err)
	return fmt.Sprintf("%s", results[len(results)-1].Rows)
}

type answer struct {
	storage.Result
	err error
}

// caller turns Run into straight-line code.
type caller struct {
	f   *fixture
	run func(string, []any, func(storage.Result, error))
}

// send queues a statement. An int stands for an int64, here and in is.
func (c caller) send(sql string, args ...any) <-chan answer {
	answered := make(chan answer, 1)
	c.run(sql, widen(args), func(r storage.Result, err error) {
		answered <- answer{r, err}
		close(answered) // A second call panics.
	})
	return answered
}

func widen(values []any) []any {
	wide := make([]any, len(values))
	for i, value := range values {
		if n, ok := value.(int); ok {
			value = int64(n)
		}
		wide[i] = value
	}
	return wide
}

func (c caller) try(sql string, args ...any) error { return (<-c.send(sql, args...)).err }

func (c caller) do(sql string, args ...any) result {
	c.f.Helper()
	a := <-c.send(sql, args...)
	if a.err != nil {
		c.f.Fatalf("%.200s: %v", sql, a.err)
	}
	return result{a.Result, c.f, sql}
}

type result struct {
	storage.Result
	f   *fixture
	sql string
}

// is compares all values, row after row.
func (r result) is(want ...any) {
	r.f.Helper()
	got := []any{}
	for _, row := range r.Rows {
		got = append(got, row...)
	}
	if !reflect.DeepEqual(got, widen(want)) {
		r.f.Errorf("%s: got %#v, want %#v", r.sql, got, want)
	}
}

type namespace struct {
	*storage.Namespace
	store *storage.Store
	caller
}

func (n namespace) unchecked() caller {
	return caller{n.f, func(sql string, _ []any, done func(storage.Result, error)) { n.RunUnchecked(sql, done) }}
}

type transaction struct {
	*storage.Tx
	caller
}

func (n namespace) begin() transaction {
	n.f.Helper()
	var tx *storage.Tx
	began := make(chan error)
	n.Begin(func(t *storage.Tx, err error) {
		tx = t
		began <- err
	})
	n.f.ok(<-began)
	return transaction{tx, caller{n.f, tx.Run}}
}

func (t transaction) end(commit bool) error {
	ended := make(chan error, 1)
	t.End(commit, func(err error) { ended <- err })
	return <-ended
}

const (
	numbers = "CREATE TABLE numbers (n BIGINT PRIMARY KEY)"
	add     = "INSERT INTO numbers VALUES (?)"
	all     = "SELECT n FROM numbers ORDER BY n"
	endless = "WITH RECURSIVE c(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM c) "
	upTo    = "WITH RECURSIVE c(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM c WHERE n < ?) "
)
