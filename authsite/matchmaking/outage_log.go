package matchmaking

import (
	"context"
	"log/slog"
	"sync/atomic"
)

// OutageLog writes one line when something that a role needs fails, and one when it is back. It is safe for concurrent use.
type OutageLog struct {
	log      *slog.Logger
	level    slog.Level
	role, of string
	down     atomic.Bool
}

// NewOutageLog takes the level of the first line, who writes it, such as "the allocator", and what has failed.
func NewOutageLog(log *slog.Logger, level slog.Level, role, of string) *OutageLog {
	return &OutageLog{log: log, level: level, role: role, of: of}
}

// Began notes a failure.
func (o *OutageLog) Began(err error) {
	if o.down.CompareAndSwap(false, true) {
		o.log.Log(context.Background(), o.level, o.role+" has an outage", "of", o.of, "error", err)
	}
}

// Over notes a success.
func (o *OutageLog) Over() {
	if o.down.CompareAndSwap(true, false) {
		o.log.Info(o.role+"'s outage is over", "of", o.of)
	}
}

// Note notes either, and returns err. What fails because ctx has ended says nothing about the other side.
func (o *OutageLog) Note(ctx context.Context, err error) error {
	if err == nil {
		o.Over()
	} else if ctx.Err() == nil {
		o.Began(err)
	}
	return err
}
