package database

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/pressly/goose/v3"

	"dlmp/migrations"
)

// Schema holds the site's tables on PostgreSQL. No other role gets to use it, so a resource
// that keeps its data in the same database cannot even list them.
const Schema = "dlmp_site"

// The advisory locks, which spell "dlmpsit" and a number.
const (
	writeLock     int64 = 0x646c6d7073697401
	migrationLock int64 = 0x646c6d7073697402
	// presenceLock is shared by every process that has the database open, and held alone by a restore.
	presenceLock int64 = 0x646c6d7073697403
)

const (
	// maxPostgresConnections is for each site process, which holds one more to listen.
	maxPostgresConnections = 8
	connectTimeout         = 5 * time.Second
	// listenerPatience is how long the listener waits in silence before it checks its connection.
	listenerPatience = 2 * time.Second
	relistenPause    = time.Second
)

func openPostgres(ctx context.Context, source Source) (*DB, error) {
	config, err := pgx.ParseConfig(source.PostgresURL)
	if err != nil {
		// The parser's own message may quote the password.
		return nil, errors.New("the URL is malformed; write it like postgres://user:password@host/database")
	}
	config.RuntimeParams["search_path"] = Schema
	config.RuntimeParams["synchronous_commit"] = "on" // whatever the server's default
	delete(config.RuntimeParams, "pool_max_conns")    // It is for matchmaking's pool, and the server would refuse it.
	// A process that freezes inside a transaction must not hold the write lock against the others for ever.
	config.RuntimeParams["idle_in_transaction_session_timeout"] = "30s"
	if config.ConnectTimeout == 0 {
		config.ConnectTimeout = connectTimeout
	}
	pool := stdlib.OpenDB(*config)
	pool.SetMaxOpenConns(maxPostgresConnections)
	pool.SetMaxIdleConns(maxPostgresConnections)
	connect := func(ctx context.Context) (*pgx.Conn, error) { return listen(ctx, config, source.Unwatched) }
	conn, err := connect(ctx)
	if err != nil {
		return nil, errors.Join(err, pool.Close())
	}
	if err := WithSchema(ctx, conn, Schema, migrationLock, func() error { return MigratePostgres(ctx, pool, migrations.Postgres()) }); err != nil {
		return nil, errors.Join(err, conn.Close(ctx), pool.Close())
	}

	db := &DB{DB: pool}
	db.reach.restore()
	listening, stop := context.WithCancel(context.WithoutCancel(ctx))
	var listener sync.WaitGroup
	listener.Go(func() { db.hear(listening, connect, conn) })
	db.stopListening = func() {
		stop()
		listener.Wait()
	}
	return db, nil
}

// WithSchema creates a schema if it is missing, and then calls work. It holds a lock on conn meanwhile, so that processes
// which start together take turns. After an error, close conn to free the lock.
func WithSchema(ctx context.Context, conn *pgx.Conn, schema string, lock int64, work func() error) error {
	if _, err := conn.Exec(ctx, `SELECT pg_advisory_lock($1)`, lock); err != nil {
		return err
	}
	var exists bool
	// CREATE SCHEMA IF NOT EXISTS would demand the right to create one even when it exists.
	err := conn.QueryRow(ctx, `SELECT to_regnamespace($1) IS NOT NULL`, schema).Scan(&exists)
	if err == nil && !exists {
		_, err = conn.Exec(ctx, `CREATE SCHEMA `+pgx.Identifier{schema}.Sanitize())
	}
	if err != nil {
		return err
	}
	if err := work(); err != nil {
		return err
	}
	_, err = conn.Exec(ctx, `SELECT pg_advisory_unlock($1)`, lock)
	return err
}

// MigratePostgres applies the files to the schema in the pool's search path, unless that is from a newer version.
func MigratePostgres(ctx context.Context, pool *sql.DB, files fs.FS) error {
	provider, err := goose.NewProvider(goose.DialectPostgres, pool, files, goose.WithDisableGlobalRegistry(true))
	if err != nil {
		return err
	}
	found, err := provider.GetDBVersion(ctx)
	if err != nil {
		return err
	}
	return migrateFrom(ctx, provider, found)
}

func listen(ctx context.Context, config *pgx.ConnConfig, unwatched bool) (*pgx.Conn, error) {
	conn, err := pgx.ConnectConfig(ctx, config)
	if err != nil {
		return nil, err
	}
	statements := fmt.Sprintf(`SELECT pg_advisory_lock_shared(%d)`, presenceLock)
	if !unwatched {
		statements += `; LISTEN ` + Schema
	}
	if _, err := conn.Exec(ctx, statements); err != nil {
		return nil, errors.Join(err, conn.Close(ctx))
	}
	return conn, nil
}

// hear passes on the signals of all processes until ctx ends, and reconnects when it must.
// Its connection is also how the process knows whether the database can be reached.
func (db *DB) hear(ctx context.Context, connect func(context.Context) (*pgx.Conn, error), conn *pgx.Conn) {
	for {
		db.hearUntilLost(ctx, conn)
		for conn, _ = connect(ctx); conn == nil; conn, _ = connect(ctx) {
			if ctx.Err() != nil {
				return
			}
			if db.reach.lose() {
				db.signals.raiseAll() // so that the outage is logged now
			}
			Await(ctx, nil, relistenPause)
		}
		db.reach.restore()
		db.signals.raiseAll() // some may have been missed
	}
}

func (db *DB) hearUntilLost(ctx context.Context, conn *pgx.Conn) {
	defer func() { _ = conn.Close(ctx) }()
	for ctx.Err() == nil {
		waiting, cancel := context.WithTimeout(ctx, listenerPatience)
		notification, err := conn.WaitForNotification(waiting)
		cancel()
		if err == nil {
			db.signals.raise(Topic(notification.Payload))
			continue
		}
		pinging, cancel := context.WithTimeout(ctx, connectTimeout)
		err = conn.Ping(pinging)
		cancel()
		if err != nil {
			return
		}
	}
}
