package storage_test

import (
	"flag"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"go.uber.org/goleak"

	"dlmp/gameserver/storage"
)

func TestCloseFinishesQueuedWritesInOrderAndRollsBackAnOpenTransaction(t *testing.T) {
	onBoth(t, func(f *fixture) {
		f.options.Timeout = time.Hour // Close must not wait for this.
		db := f.open("shop", numbers)
		tx := db.begin()
		tx.do(add, -1)
		runaway := tx.send(endless + "SELECT COUNT(*) FROM c")
		db.send(add, 0)
		for n := range 20 {
			db.send("UPDATE numbers SET n = n + 1 WHERE n = ?", n)
		}
		var queuedBegin error
		db.Begin(func(_ *storage.Tx, err error) { queuedBegin = err })
		db.Close()

		f.failsWith(queuedBegin, storage.ErrClosed)
		f.failsWith((<-runaway).err, storage.ErrClosed)
		f.says(tx.end(true), "closed", "rolled back")
		f.failsWith(db.try(all), storage.ErrClosed)
		db.Close()
		f.open("shop", numbers).do(all).is(20)
	})
}

func TestCloseHonoursACommitThatWasAskedFor(t *testing.T) {
	onBoth(t, func(f *fixture) {
		db := f.open("shop", numbers)
		tx := db.begin()
		tx.send(upTo+"INSERT INTO numbers SELECT n FROM c", 1000)
		committed := storage.ErrClosed
		tx.End(true, func(err error) { committed = err })
		db.Close()
		f.ok(committed)
		f.open("shop", numbers).do("SELECT COUNT(*) FROM numbers").is(1000)
	})
}

func TestCloseGivesUpAtItsDeadline(t *testing.T) {
	onBoth(t, func(f *fixture) {
		f.options.Timeout = 200 * time.Millisecond
		db := f.open("shop")
		var last <-chan answer
		for range 100 {
			last = db.send(endless + "SELECT COUNT(*) FROM c")
		}
		db.Close()
		f.says((<-last).err, "closed", "within 400ms")
	})
}

func TestClosingTheStoreClosesItsNamespaces(t *testing.T) {
	onBoth(t, func(f *fixture) {
		s := f.store()
		if s.Backend() != f.backend {
			f.Errorf("the backend is %s", s.Backend())
		}
		n, err := s.Namespace(f.Context(), "shop", files(numbers))
		f.ok(err)
		db := caller{f, n.Run}
		db.send(add, 1)
		f.ok(s.Close())
		f.failsWith(db.try(all), storage.ErrClosed)
		_, err = s.Namespace(f.Context(), "shop", files(numbers))
		f.failsWith(err, storage.ErrClosed)
		f.open("shop", numbers).do(all).is(1)
	})
}

func TestCommitsWaitForTheDisk(t *testing.T) {
	onBoth(t, func(f *fixture) {
		db := f.open("shop")
		db.do(f.pick("SELECT synchronous = 2 FROM pragma_synchronous", "SELECT current_setting('synchronous_commit') = 'on'")).is(1)
	})
}

func TestEveryValidNameHasItsOwnNamespace(t *testing.T) {
	onBoth(t, func(f *fixture) {
		long := strings.Repeat("x", 39)
		for _, name := range []string{"a-b", "a_b", "con", "public", long + "1", long + "2"} {
			f.open(name, numbers).do(add, 1) // A shared namespace would have the row.
		}
		for _, name := range []string{"", "../site", "Shop", "1st", "a.b", `a"b`, "a\n", long + "12"} {
			_, err := f.store().Namespace(f.Context(), name, nil)
			f.says(err, "not a resource name")
		}
	})
}

func TestSQLiteFilesArePrivateAndMadeWhenNeeded(t *testing.T) {
	f := newFixture(t, storage.SQLite)
	f.options.Dir = filepath.Join(f.options.Dir, "a #b %20 é")
	f.store()
	if _, err := os.Stat(f.options.Dir); !os.IsNotExist(err) {
		t.Errorf("before any namespace: %v", err)
	}
	f.open("nul", numbers)
	for name, want := range map[string]os.FileMode{"": 0o700, "resource-nul.db": 0o600, "resource-nul.db-wal": 0o600} {
		info, err := os.Stat(filepath.Join(f.options.Dir, name))
		f.ok(err)
		if info.Mode().Perm() != want && runtime.GOOS != "windows" {
			t.Errorf("%s has mode %v", info.Name(), info.Mode())
		}
	}

	damaged, content := filepath.Join(f.options.Dir, "resource-bad.db"), strings.Repeat("not SQLite ", 100)
	f.ok(os.WriteFile(damaged, []byte(content), 0o600))
	_, err := f.store().Namespace(t.Context(), "bad", nil)
	f.says(err, damaged, "not a database")
	if after, _ := os.ReadFile(damaged); string(after) != content {
		t.Error("the damaged file was changed")
	}
}

var postgresCycles = flag.Int("postgres-cycles", 10, "open/close cycles on PostgreSQL, where each costs two logins")

// It is not parallel, since it counts the whole process's goroutines and files.
func TestOpeningAndClosingLeaksNothing(t *testing.T) {
	for backend, cycles := range map[storage.Backend]int{storage.SQLite: 1000, storage.Postgres: *postgresCycles} {
		t.Run(string(backend), func(t *testing.T) {
			f := newFixture(t, backend)
			s := f.store()
			cycle := func() {
				n, err := s.Namespace(t.Context(), "shop", files(numbers))
				f.ok(err)
				namespace{n, s, caller{f, n.Run}}.begin().do("SELECT 1")
				n.Close()
			}
			openFiles := func() int {
				list, _ := os.ReadDir("/dev/fd") // Windows has none.
				return len(list)
			}
			cycle()
			goroutines, before := goleak.IgnoreCurrent(), openFiles()
			for range cycles {
				cycle()
			}
			if after := openFiles(); after > before {
				t.Errorf("open files grew from %d to %d", before, after)
			}
			goleak.VerifyNone(t, goroutines)
		})
	}
}
