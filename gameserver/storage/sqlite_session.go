package storage

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"

	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"
)

type sqliteSession struct {
	db   *sql.DB
	conn *sql.Conn

	trusted bool  // the running SQL is ours, so the wall lets it by
	denial  error // why the wall last refused
}

var sqliteMoves = [...]string{
	begin:    "BEGIN IMMEDIATE; SAVEPOINT dlmp",
	keep:     "RELEASE dlmp; SAVEPOINT dlmp",
	undo:     "ROLLBACK TO dlmp",
	commit:   "COMMIT",
	rollback: "ROLLBACK",
}

func (s *sqliteSession) start(ctx context.Context) (err error) {
	if s.conn, err = s.db.Conn(ctx); err != nil {
		return err
	}
	if err := s.raiseWall(); err != nil {
		return err
	}
	_, err = s.own(ctx, "CREATE TABLE IF NOT EXISTS "+ledger+" "+ledgerColumns)
	return err
}

func (s *sqliteSession) move(ctx context.Context, m move) error {
	_, err := s.own(ctx, sqliteMoves[m])
	return err
}

func (s *sqliteSession) run(ctx context.Context, next statement, args []any) (Result, error) {
	s.denial = nil
	result, err := s.query(ctx, next.text, args)
	switch {
	case err != nil && s.denial != nil:
		return Result{}, s.denial
	case err != nil || !next.writesRows():
		return result, err
	}
	changes, err := s.own(ctx, "SELECT changes()")
	if err != nil {
		return Result{}, err
	}
	result.Changed, _ = changes.Rows[0][0].(int64)
	return result, nil
}

func (s *sqliteSession) applied(ctx context.Context) ([][]any, error) {
	result, err := s.own(ctx, "SELECT name, checksum FROM main."+ledger)
	return result.Rows, err
}

// migrating turns foreign keys off, and record checks them instead. SQLite changes a column
// by copying the table and dropping the old one, and that drop would otherwise cascade.
func (s *sqliteSession) migrating(ctx context.Context, work func() error) error {
	if _, err := s.own(ctx, "PRAGMA foreign_keys = OFF"); err != nil {
		return err
	}
	if err := work(); err != nil {
		return err
	}
	_, err := s.own(context.WithoutCancel(ctx), "PRAGMA foreign_keys = ON")
	return err
}

func (s *sqliteSession) record(ctx context.Context, name, checksum string) error {
	broken, err := s.own(ctx, `SELECT "table", parent FROM pragma_foreign_key_check LIMIT 1`)
	if err != nil {
		return err
	}
	if len(broken.Rows) > 0 {
		return fmt.Errorf("it breaks a foreign key: a row of %v refers to a missing row of %v", broken.Rows[0]...)
	}
	_, err = s.own(ctx, "INSERT INTO main."+ledger+" (name, checksum) VALUES (?, ?)", name, checksum)
	return err
}

// close has no error to give: every commit is already on disk.
func (s *sqliteSession) close() {
	if s.conn != nil {
		_ = s.conn.Close()
	}
	_ = s.db.Close()
}

func (s *sqliteSession) own(ctx context.Context, sql string, args ...any) (Result, error) {
	s.trusted = true
	defer func() { s.trusted = false }()
	return s.query(ctx, sql, args)
}

func (s *sqliteSession) query(ctx context.Context, sql string, args []any) (result Result, err error) {
	values := make([]driver.NamedValue, len(args))
	for i, arg := range args {
		values[i] = driver.NamedValue{Ordinal: i + 1, Value: arg}
	}
	err = s.conn.Raw(func(conn any) error {
		queryer, ok := conn.(driver.QueryerContext)
		if !ok {
			return errDriver
		}
		rows, err := queryer.QueryContext(ctx, sql, values)
		if err != nil {
			return err
		}
		defer func() { _ = rows.Close() }() // It would only repeat an error of Next.
		stop, err := interruptWhenDone(ctx, conn)
		if err != nil {
			return err
		}
		defer stop()
		result, err = readSQLiteRows(rows)
		return err
	})
	return result, sqliteError(err)
}

func readSQLiteRows(rows driver.Rows) (Result, error) {
	if err := keepDatesAsText(rows); err != nil {
		return Result{}, err
	}
	var c collector
	if len(rows.Columns()) > 0 {
		c.Columns = rows.Columns()
	}
	values := make([]driver.Value, len(c.Columns))
	for {
		if err := rows.Next(values); errors.Is(err, io.EOF) {
			return c.Result, nil
		} else if err != nil {
			return Result{}, err
		}
		row := make([]any, len(values))
		for i, value := range values {
			if bytes, ok := value.([]byte); ok && bytes == nil {
				value = []byte{}
			}
			row[i] = value
		}
		if err := c.add(row); err != nil {
			return Result{}, err
		}
	}
}

// sqliteWrapping is what the driver puts around SQLite's own message.
var sqliteWrapping = regexp.MustCompile(`^(SQL logic error|constraint failed): | \(\d+\)( \(SQLITE_BUSY\))?$`)

// sqliteFull has more than SQLITE_FULL, since SQLite calls a quota or a limit on a file's size a failure to write.
var sqliteFull = []int{sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR_WRITE, sqlite3.SQLITE_IOERR_SHMOPEN, sqlite3.SQLITE_IOERR_SHMSIZE}

func sqliteError(err error) error {
	failure, ok := errors.AsType[*sqlite.Error](err)
	switch {
	case !ok:
		return err
	case failure.Code() == sqlite3.SQLITE_TOOBIG:
		return fmt.Errorf("%w: a value or row is over %d MiB", ErrTooLarge, MaxResultBytes>>20)
	case slices.Contains(sqliteFull, failure.Code()):
		return ErrDiskFull
	}
	return errors.New(sqliteWrapping.ReplaceAllString(failure.Error(), ""))
}
