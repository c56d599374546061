package storage

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
)

type postgresSession struct {
	cluster *cluster
	role    role
	conn    *pgconn.PgConn
	types   map[string][]uint32 // see parameterTypes
}

// A statement can change settings through set_config, and take advisory locks, which the whole
// database shares. Neither outlives it.
const (
	resetSettings = "RESET ALL; "
	releaseLocks  = "SELECT pg_catalog.pg_advisory_unlock_all(); "
)

var postgresMoves = [...]string{
	begin:    "BEGIN ISOLATION LEVEL READ COMMITTED, READ WRITE; " + resetSettings + "SAVEPOINT dlmp",
	keep:     resetSettings + releaseLocks + "RELEASE dlmp; SAVEPOINT dlmp",
	undo:     "ROLLBACK TO dlmp; " + releaseLocks,
	commit:   resetSettings + releaseLocks + "COMMIT",
	rollback: "ROLLBACK; " + releaseLocks,
}

func (s *postgresSession) move(ctx context.Context, m move) error {
	return execute(ctx, s.conn, postgresMoves[m])
}

// run uses the extended protocol, in which PostgreSQL itself refuses a second statement.
func (s *postgresSession) run(ctx context.Context, next statement, args []any) (Result, error) {
	sql, places := numberPlaceholders(next)
	types, err := s.parameterTypes(ctx, sql, places, args)
	if err != nil {
		return Result{}, err
	}
	values, formats := encodeParameters(args, types)
	result, tag, err := s.read(ctx, s.conn.ExecParams(ctx, sql, values, types, formats, nil))
	if err != nil || !next.readsRows() && !next.writesRows() {
		clear(s.types) // The tables may not be what they were.
	}
	if refused, ok := errors.AsType[refusal](err); ok && len(places) == 0 {
		return Result{}, placedError{byteOffset(sql, refused.Position), err}
	}
	if next.writesRows() {
		result.Changed = tag.RowsAffected()
	}
	return result, err
}

func (s *postgresSession) read(ctx context.Context, reader *pgconn.ResultReader) (Result, pgconn.CommandTag, error) {
	var c collector
	fields := reader.FieldDescriptions()
	for _, field := range fields {
		c.Columns = append(c.Columns, field.Name)
	}
	for reader.NextRow() {
		row, err := decodeRow(fields, reader.Values())
		if err == nil {
			err = c.add(row)
		}
		if err != nil {
			// Should the request fail, the time limit still ends the wait for the remaining rows.
			_ = s.conn.CancelRequest(ctx)
			_, _ = reader.Close()
			return Result{}, pgconn.CommandTag{}, err
		}
	}
	tag, err := reader.Close()
	if err != nil {
		return Result{}, pgconn.CommandTag{}, postgresError(s.conn, err)
	}
	return c.Result, tag, nil
}

// byteOffset converts a position in an error, which counts characters from 1.
func byteOffset(sql string, position int32) int {
	for offset := range sql {
		if position--; position <= 0 {
			return offset
		}
	}
	return len(sql)
}

func (s *postgresSession) applied(ctx context.Context) ([][]any, error) {
	result, _, err := s.read(ctx, s.conn.ExecParams(ctx, "SELECT name, checksum FROM "+s.role.ledger(), nil, nil, nil, nil))
	return result.Rows, err
}

// migrating lends the role the right to add to the ledger, which must happen in the migrations' own transaction.
func (s *postgresSession) migrating(ctx context.Context, work func() error) error {
	right := "INSERT ON " + s.role.ledger()
	if err := s.asOperator(ctx, "GRANT "+right+" TO "+s.role.name); err != nil {
		return err
	}
	err := work()
	if err != nil {
		_ = s.move(ctx, rollback) // So that it holds no lock; if this fails, closing does the same.
	}
	return errors.Join(err, s.asOperator(context.WithoutCancel(ctx), "REVOKE "+right+" FROM "+s.role.name))
}

func (s *postgresSession) record(ctx context.Context, name, checksum string) error {
	sql := "INSERT INTO " + s.role.ledger() + " (name, checksum) VALUES ($1, $2)"
	_, _, err := s.read(ctx, s.conn.ExecParams(ctx, sql, [][]byte{[]byte(name), []byte(checksum)}, nil, nil, nil))
	if err != nil {
		return err
	}
	return s.move(ctx, keep)
}

// close also ends the server's process if the connection broke: a statement can catch
// a cancellation and run on, and a connection that was cut off still holds its locks.
func (s *postgresSession) close() {
	ctx, cancel := context.WithTimeout(context.Background(), 2*time.Second)
	defer cancel()
	if s.conn.IsClosed() {
		// If this fails too, the session's own timeouts remain.
		_ = s.asOperator(ctx, fmt.Sprintf(
			"SELECT pg_terminate_backend(pid, 1000) FROM pg_stat_activity WHERE pid = %d AND usename = '%s'", s.conn.PID(), s.role.name))
	}
	hangUp(ctx, s.conn)
}

func (s *postgresSession) asOperator(ctx context.Context, sql string) error {
	return s.cluster.asOperator(ctx, func(ctx context.Context, conn *pgconn.PgConn) error { return execute(ctx, conn, sql) })
}
