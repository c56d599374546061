package database_test

import (
	"database/sql"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"dlmp/authsite/database"
	"dlmp/authsite/database/dbtest"
	"dlmp/gameserver/storage/pgtest"
)

func TestProcessesThatStartTogetherMigrateOnceAndANewerSchemaIsRefused(t *testing.T) {
	source := database.Source{PostgresURL: pgtest.URL(t)}
	var opening sync.WaitGroup
	for range 4 {
		opening.Go(func() {
			db, err := database.Open(t.Context(), source)
			if err != nil {
				t.Error(err)
				return
			}
			db.Close()
		})
	}
	opening.Wait()
	if _, err := dbtest.Open(t, source).Exec(`INSERT INTO goose_db_version (version_id, is_applied) VALUES (9999, TRUE)`); err != nil {
		t.Fatal(err)
	}
	if _, err := database.Open(t.Context(), source); err == nil || !strings.Contains(err.Error(), "newer version") {
		t.Errorf("got %v", err)
	}
}

func TestBothBackendsHaveTheSameColumns(t *testing.T) {
	columns := func(source database.Source, query string) []string {
		all, err := database.All(t.Context(), dbtest.Open(t, source), database.One[string], query)
		if err != nil {
			t.Fatal(err)
		}
		return slices.Sorted(slices.Values(all))
	}
	postgres := columns(database.Source{PostgresURL: pgtest.URL(t)}, `
		SELECT table_name || '.' || column_name FROM information_schema.columns
		WHERE table_schema = current_schema() AND table_name NOT IN ('links', 'relayed')`)
	sqlite := columns(database.Source{Path: filepath.Join(t.TempDir(), "site.db")}, `
		SELECT t.name || '.' || c.name FROM sqlite_schema t, pragma_table_info(t.name) c WHERE t.type = 'table' AND t.name NOT LIKE 'sqlite_%'`)
	if !slices.Contains(sqlite, "accounts.name") || !slices.Equal(sqlite, postgres) {
		t.Errorf("SQLite:\n%v\nPostgreSQL:\n%v", sqlite, postgres)
	}
}

func TestTransactionsOfSeveralProcessesRunOneAtATime(t *testing.T) {
	source := database.Source{PostgresURL: pgtest.URL(t)}
	processes := []*database.DB{dbtest.Open(t, source), dbtest.Open(t, source)}
	var counting sync.WaitGroup
	for i := range 20 {
		counting.Go(func() {
			// Two that had read the same count would insert the same name.
			err := database.Transact(t.Context(), processes[i%2], func(tx *sql.Tx) error {
				var count string
				if err := tx.QueryRow(`SELECT count(*)::text FROM settings`).Scan(&count); err != nil {
					return err
				}
				_, err := tx.Exec(`INSERT INTO settings (name, value) VALUES ($1, '')`, count)
				return err
			})
			if err != nil {
				t.Error(err)
			}
		})
	}
	counting.Wait()

	heard := processes[1].Watch("topic")
	processes[0].Signal(t.Context(), "topic")
	<-heard
}

func TestASignalGivesUpOnADatabaseThatDoesNotTakeIt(t *testing.T) {
	t.Parallel()
	db := dbtest.Open(t, database.Source{PostgresURL: pgtest.URL(t)})
	for range db.Stats().MaxOpenConnections {
		conn, err := db.Conn(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		defer conn.Close()
	}
	returned := make(chan struct{})
	go func() {
		db.Signal(t.Context(), "topic")
		close(returned)
	}()
	select {
	case <-returned:
	case <-time.After(30 * time.Second):
		t.Error("the signal still waits")
	}
}

func TestAMalformedURLIsNotQuoted(t *testing.T) {
	if _, err := database.Open(t.Context(), database.Source{PostgresURL: "postgres://ada:hunter2@host:port/db"}); err == nil || strings.Contains(err.Error(), "hunter2") {
		t.Errorf("got %v", err)
	}
}
