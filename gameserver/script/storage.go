package script

import (
	"context"
	"errors"
	"strings"

	"dlmp/gameserver/script/binding"
	"dlmp/gameserver/script/resource"
	"dlmp/gameserver/storage"
)

// openStorage migrates and opens a resource's database off the step's goroutine. One with no migrations gets nil.
func (h *Host) openStorage(def *resource.Resource, then func(*storage.Namespace, error)) {
	if len(def.Migrations) == 0 {
		then(nil, nil)
		return
	}
	store := h.options.Storage
	if err := def.CheckBackend(store.Backend()); err != nil {
		then(nil, err)
		return
	}
	earlier, deliver := h.dbClosed[def.Name], h.options.Expect()
	go func() {
		if earlier != nil {
			<-earlier // the last run's queued writes come first
		}
		db, err := store.Namespace(context.Background(), def.Name, def.Migrations[store.Backend()])
		if err != nil {
			err = def.MigrationError(store.Backend(), err)
		}
		deliver(func() { then(db, err) })
	}()
}

// closeStorage lets the queued writes finish off the step's goroutine.
func (r *instance) closeStorage() {
	if r.db == nil {
		return
	}
	closed, deliver := make(chan struct{}), r.host.options.Expect()
	r.host.dbClosed[r.name] = closed
	go func() {
		r.db.Close()
		close(closed)
		deliver(func() {})
	}()
}

var errNoStorage = errors.New("this resource has no database; give it one with a file in migrations/sqlite")

// excuse words a handler's failure for the player who waited for it, if the database was the cause.
// An error that has passed through Lua is only text.
func excuse(err error, otherwise string) string {
	switch text := err.Error(); {
	case strings.Contains(text, storage.ErrDiskFull.Error()):
		return "The server's disk is full, so it cannot save this."
	case strings.Contains(text, storage.ErrConnection.Error()):
		return "The server cannot reach its database just now."
	}
	return otherwise
}

// query runs a statement, inside the running handler's transaction if it has one. shape turns the result
// into values for Lua, off the step's goroutine.
func (r *instance) query(sql string, params []any, shape func(storage.Result) any, done func(any, error)) {
	run := r.db.Run
	if r.task != nil && r.task.tx != nil {
		run = r.task.tx.Run
	}
	deliver := r.host.options.Expect()
	run(sql, params, func(result storage.Result, err error) {
		value := shape(result)
		deliver(func() { done(value, err) })
	})
}

// Query runs a statement in a running resource's database, from outside it. It gives the rows as dlmp.db.query does.
func (h *Host) Query(name, sql string, params []any, done func(rows any, err error)) {
	switch r, err := h.exporter(name); {
	case err != nil:
		done(nil, err)
	case r.db == nil:
		done(nil, errNoStorage)
	default:
		r.query(sql, params, allRows, done)
	}
}

func allRows(result storage.Result) any {
	rows := make([]any, len(result.Rows))
	for i := range rows {
		rows[i] = row(result, i)
	}
	return rows
}

func row(result storage.Result, i int) any {
	pairs := make(binding.Pairs, len(result.Columns))
	for column, name := range result.Columns {
		pairs[column] = [2]any{name, result.Rows[i][column]}
	}
	return pairs
}
