package database

import (
	"context"
	"errors"
	"sync"
)

// ErrAway is the cause with which a context of [DB.WhileReachable] ends.
var ErrAway = errors.New("the database cannot be reached")

// WhileReachable returns a context that ends when PostgreSQL stops answering, and has ended if it is away now.
// Work under it fails at once in an outage, instead of piling up behind connections that hang.
func (db *DB) WhileReachable(ctx context.Context) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancelCause(ctx)
	stop := func() bool { return false }
	if spell := db.reach.current(); spell != nil {
		stop = context.AfterFunc(spell, func() { cancel(ErrAway) })
		if spell.Err() != nil {
			cancel(ErrAway) // AfterFunc would do so only a moment later.
		}
	}
	return ctx, func() {
		stop()
		cancel(nil)
	}
}

// reach is the present spell of contact with the database. SQLite has none, since it is never away.
type reach struct {
	mu    sync.Mutex
	spell context.Context
	end   context.CancelFunc
}

func (r *reach) current() context.Context {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.spell
}

// lose reports whether there was contact until now.
func (r *reach) lose() bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	defer r.end()
	return r.spell.Err() == nil
}

func (r *reach) restore() {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.spell == nil || r.spell.Err() != nil {
		r.spell, r.end = context.WithCancel(context.Background())
	}
}
