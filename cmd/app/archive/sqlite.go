package archive

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"path/filepath"
	"strings"

	"modernc.org/sqlite"

	"dlmp/authsite/database"
)

// pagesPerStep is how much is copied between two looks at the context.
const pagesPerStep = 1024

// sqliteSnapshot is an open read transaction. In WAL mode it holds up no writer, and sees none.
type sqliteSnapshot struct {
	name string
	db   *sql.DB
	conn *sql.Conn
}

func sqliteAddress(path, options string) string {
	path, _ = filepath.Abs(path) // Opening fails in turn.
	return (&url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/"), RawQuery: options}).String()
}

func beginSQLite(ctx context.Context, dir, name string) (*sqliteSnapshot, error) {
	// Not read-only, which could neither recover the log that a crash has left nor clear its own side files away.
	db, err := sql.Open("sqlite", sqliteAddress(in(dir, name), "mode=rw&_pragma=busy_timeout(1000)"))
	if err != nil {
		return nil, err
	}
	s := &sqliteSnapshot{name: name, db: db}
	if s.conn, err = db.Conn(ctx); err == nil {
		_, err = s.conn.ExecContext(ctx, `BEGIN; SELECT count(*) FROM sqlite_schema`) // The first read fixes the snapshot.
	}
	if err != nil {
		s.close()
		return nil, err
	}
	return s, nil
}

// copyTo uses SQLite's online backup, which reads within the open transaction.
func (s *sqliteSnapshot) copyTo(ctx context.Context, stage string) error {
	if err := create(stage, s.name, strings.NewReader("")); err != nil {
		return err
	}
	defer s.close() // so that the log can be emptied again
	return s.conn.Raw(func(conn any) error {
		source, ok := conn.(interface {
			NewBackup(string) (*sqlite.Backup, error)
		})
		if !ok {
			return errors.New("this version of the SQLite driver is not supported")
		}
		backup, err := source.NewBackup(sqliteAddress(in(stage, s.name), "_pragma=synchronous(OFF)"))
		if err != nil {
			return err
		}
		for more := true; more && err == nil; {
			if more, err = backup.Step(pagesPerStep); err == nil {
				err = ctx.Err()
			}
		}
		return errors.Join(err, backup.Finish())
	})
}

// close may be called again.
func (s *sqliteSnapshot) close() {
	if s.conn != nil {
		_ = s.conn.Close()
	}
	_ = s.db.Close()
}

// checkSQLite examines a staged database, and returns the version of its schema if it is the site's.
func checkSQLite(ctx context.Context, stage, name string) (version int64, err error) {
	db, err := sql.Open("sqlite", sqliteAddress(in(stage, name), "mode=ro&immutable=1"))
	if err != nil {
		return 0, err
	}
	defer db.Close()
	var verdict string
	if err = db.QueryRowContext(ctx, `PRAGMA integrity_check(1)`).Scan(&verdict); err == nil && verdict != "ok" {
		err = errors.New(strings.Join(strings.Fields(verdict), " "))
	}
	if err == nil && name == siteFile {
		err = db.QueryRowContext(ctx, database.VersionQuery).Scan(&version)
	}
	if err != nil {
		return 0, fmt.Errorf("%s fails SQLite's integrity check: %w", name, err)
	}
	return version, nil
}
