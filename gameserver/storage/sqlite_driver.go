package storage

import (
	"context"
	"database/sql/driver"
	"errors"
	"reflect"
	"unsafe"

	sqlite3 "modernc.org/sqlite/lib"
)

// This file mends two things for which the SQLite driver has no option, by reaching for its private fields.
// Should they change, every query fails with errDriver, and so do the tests.

var errDriver = errors.New("this version of the SQLite driver is not supported")

// interruptWhenDone stops the running query when ctx is done. The driver does that only until the first row.
// Once stop has returned, nothing touches the connection.
func interruptWhenDone(ctx context.Context, conn any) (stop func(), err error) {
	field := reflect.Indirect(reflect.ValueOf(conn)).FieldByName("db")
	if field.Kind() != reflect.Uintptr {
		return nil, errDriver
	}
	handle, interrupted := uintptr(field.Uint()), make(chan struct{})
	prevent := context.AfterFunc(ctx, func() {
		defer close(interrupted)
		sqlite3.Xsqlite3_interrupt(nil, handle) // It only sets a flag, so it needs no thread state.
	})
	return func() {
		if !prevent() {
			<-interrupted
		}
	}, nil
}

// keepDatesAsText hides the columns' declared types from the driver. It would parse the text in a
// DATE, DATETIME or TIMESTAMP column, which loses how it was written.
func keepDatesAsText(rows driver.Rows) error {
	types := reflect.Indirect(reflect.ValueOf(rows)).FieldByName("decltypes")
	if !types.IsValid() || types.Type() != reflect.TypeFor[[]string]() {
		return errDriver
	}
	clear(unsafe.Slice((*string)(types.UnsafePointer()), types.Len())) //nolint:gosec // The type was just checked.
	return nil
}
