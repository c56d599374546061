package archive

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"dlmp/authsite/database"
	"dlmp/cmd/app/config"
	"dlmp/cmd/app/datadir"
	"dlmp/gameserver/storage"
	"dlmp/gameserver/storage/pgtest"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// place is a directory, and perhaps a PostgreSQL, in which a server can run.
type place struct {
	*testing.T
	dir, url string
	environ  []string
}

func newPlace(t *testing.T, backend storage.Backend) *place {
	p := &place{T: t, dir: t.TempDir()}
	if backend == storage.Postgres {
		p.url = pgtest.URL(t)
		p.environ = []string{"DLMP_SITE_POSTGRES_URL=" + p.url, "DLMP_STORAGE_POSTGRES_URL=" + p.url}
	}
	return p
}

func onBoth(t *testing.T, test func(*testing.T, storage.Backend)) {
	for _, backend := range []storage.Backend{storage.SQLite, storage.Postgres} {
		t.Run(string(backend), func(t *testing.T) { test(t, backend) })
	}
}

// running has a place's databases open, as a server does.
type running struct {
	*place
	site  *database.DB
	store *storage.Store
	stop  func()
}

func (p *place) start() running {
	dir := must(datadir.Open(p.dir))
	must(dir.Key("storage.key"))
	options := must(storageOptions(p.dir, p.url))
	options.Dir = dir.Path("storage")
	r := running{place: p, store: must(storage.Open(p.Context(), options))}
	r.site = must(database.Open(p.Context(), database.Source{Path: dir.Path("site.db"), PostgresURL: p.url}))
	r.stop = func() { _, _, _ = r.store.Close(), r.site.Close(), dir.Close() }
	p.Cleanup(r.stop)
	return r
}

const numbers = "CREATE TABLE numbers (n BIGINT PRIMARY KEY)"

// resource returns a way to run the SQL of one with a table of numbers.
func (r running) resource(name string, more ...storage.Migration) func(sql string) (string, error) {
	namespace := must(r.store.Namespace(r.Context(), name, append([]storage.Migration{{Name: "001.sql", SQL: numbers}}, more...)))
	return func(sql string) (rows string, err error) {
		done := make(chan error, 1)
		namespace.Run(sql, nil, func(result storage.Result, err error) {
			rows = strings.Trim(fmt.Sprint(result.Rows), "[]")
			done <- err
		})
		err = <-done
		return rows, err
	}
}

func (r running) backUp() string { return r.backUpWith(r.store.Hold) }

func (r running) backUpWith(hold func(func() error) error) string {
	made := must(Make(r.Context(), Server{Dir: r.dir, Config: must(config.Load(r.dir, r.environ)), Hold: hold}))
	defer made.Close()
	path := filepath.Join(r.TempDir(), "backup.tar.gz")
	must(Save(r.Context(), path, made))
	return path
}

func (p *place) restore(path string, replace bool) (Restored, error) {
	return Restore(p.Context(), path, Target{Dir: p.dir, Environ: p.environ, Replace: replace})
}

func (p *place) write(name, text string) {
	must(0, os.MkdirAll(filepath.Dir(in(p.dir, name)), 0o700))
	must(0, os.WriteFile(in(p.dir, name), []byte(text), 0o600))
}

// contents returns every file under a folder.
func contents(folder string) map[string]string {
	all := map[string]string{}
	must(0, fs.WalkDir(os.DirFS(folder), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			all[name] = string(must(os.ReadFile(in(folder, name))))
		}
		return err
	}))
	return all
}

func says(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got %v, want %s", err, want)
	}
}
