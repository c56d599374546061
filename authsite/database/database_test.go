package database_test

import (
	"bytes"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"dlmp/authsite/database"
)

func TestANewDatabaseIsPrivateAndDurable(t *testing.T) {
	path := filepath.Join(t.TempDir(), "my #1 100% sité.db")
	db, err := database.Open(t.Context(), database.Source{Path: path})
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	for pragma, want := range map[string]string{"journal_mode": "wal", "synchronous": "2", "fullfsync": "1", "foreign_keys": "1"} {
		var got string
		if err := db.QueryRow("PRAGMA " + pragma).Scan(&got); err != nil || got != want {
			t.Errorf("%s = %q, %v", pragma, got, err)
		}
	}
	for _, name := range []string{path, path + "-wal"} {
		if info, err := os.Stat(name); err != nil || (runtime.GOOS != "windows" && info.Mode().Perm() != 0o600) {
			t.Errorf("%s: %v, %v", name, info, err)
		}
	}
}

func TestAFileThatCannotBeUsedIsRefusedUntouched(t *testing.T) {
	newer, foreign := filepath.Join(t.TempDir(), "newer.db"), filepath.Join(t.TempDir(), "notes.txt")
	db, err := database.Open(t.Context(), database.Source{Path: newer})
	if err != nil {
		t.Fatal(err)
	}
	if _, err := db.Exec(`INSERT INTO goose_db_version (version_id, is_applied) VALUES (9999, 1)`); err != nil {
		t.Fatal(err)
	}
	db.Close()
	if err := os.WriteFile(foreign, bytes.Repeat([]byte("notes "), 100), 0o600); err != nil {
		t.Fatal(err)
	}
	for path, want := range map[string]string{newer: "newer version", foreign: "not a database", filepath.Join(newer+"-missing", "x.db"): "open"} {
		before, _ := os.ReadFile(path)
		_, err := database.Open(t.Context(), database.Source{Path: path})
		after, _ := os.ReadFile(path)
		if err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), path) || !bytes.Equal(before, after) {
			t.Errorf("%s: %v; unchanged: %v", path, err, bytes.Equal(before, after))
		}
	}
}
