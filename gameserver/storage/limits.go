package storage

import (
	"context"
	"errors"
	"fmt"
	"time"
)

// DefaultTimeout is the time limit where Options.Timeout is zero.
const DefaultTimeout = 5 * time.Second

// The limits on one statement, and on a queue. A namespace and its open transaction have a queue each.
const (
	MaxSQLBytes       = 64 << 10
	MaxParameters     = 10_000
	MaxParameterBytes = 4 << 20
	MaxRows           = 10_000
	MaxResultBytes    = 8 << 20
	MaxQueuedCalls    = 4096
	MaxQueuedBytes    = 32 << 20
)

// Errors that callers may tell apart with errors.Is. After all but ErrConnection, the statement has changed nothing.
var (
	ErrClosed     = errors.New("storage is closed")
	ErrQueueFull  = errors.New("the storage queue is full")
	ErrTimeout    = errors.New("out of time")
	ErrTooLarge   = errors.New("too large")
	ErrDiskFull   = errors.New("the database's disk is full")
	ErrConnection = errors.New("no connection to the database")
)

var (
	errQueueFull = fmt.Errorf("%w (%d calls or %d MiB are waiting): send fewer statements, or put many in one transaction",
		ErrQueueFull, MaxQueuedCalls, MaxQueuedBytes>>20)
	errTooManyRows = fmt.Errorf("%w: the result has more than %d rows; add a LIMIT", ErrTooLarge, MaxRows)
	errResultSize  = fmt.Errorf("%w: the result is over %d MiB; select fewer rows or columns", ErrTooLarge, MaxResultBytes>>20)
)

// migrationTimeout is longer than a statement's, since a migration may rewrite a large table.
func migrationTimeout(timeout time.Duration) time.Duration { return max(timeout, time.Minute) }

// patience bounds the server's own dealings with the database (connecting, committing, rolling back),
// which a short limit on statements must not make impossible.
func patience(timeout time.Duration) time.Duration { return max(timeout, DefaultTimeout) }

// drainTimeout is how long Close lets queued work go on: the running call's time, and as much again.
func drainTimeout(timeout time.Duration) time.Duration { return 2 * timeout }

// withLimit returns a context whose cause says what ran out of time.
func withLimit(ctx context.Context, what string, limit time.Duration) (context.Context, context.CancelFunc) {
	return context.WithTimeoutCause(ctx, limit, fmt.Errorf("%w: %s took longer than %s", ErrTimeout, what, limit))
}

// explain replaces a driver's account of an interruption with the reason for it.
func explain(ctx context.Context, err error) error {
	if err != nil && ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return err
}
