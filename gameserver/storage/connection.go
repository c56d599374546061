package storage

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"
)

// move is a step in the life of a transaction. Every statement runs in one, after a savepoint,
// so that a statement that fails or breaks a limit can be taken back alone.
type move int

const (
	begin move = iota // and set the savepoint
	keep              // the last statement, and set the savepoint again
	undo              // back to the savepoint
	commit
	rollback
)

// session is one connection to one namespace, used by one goroutine at a time.
type session interface {
	move(ctx context.Context, m move) error
	// run executes a resource's statement, with no more than the resource's rights.
	run(ctx context.Context, s statement, args []any) (Result, error)
	// applied reads the ledger of migrations, as rows of name and checksum.
	applied(ctx context.Context) ([][]any, error)
	// migrating calls work, which is one transaction, with the ledger open to record.
	migrating(ctx context.Context, work func() error) error
	// record adds a migration to the ledger, if it left the namespace sound.
	record(ctx context.Context, name, checksum string) error
	close()
}

// connection runs transactions on a session, and replaces the session when it breaks.
// Only the namespace's goroutine uses it.
type connection struct {
	backend Backend
	timeout time.Duration
	commits sync.Locker
	connect func(context.Context) (session, error)
	session session // nil when there is none
}

func (c *connection) begin(ctx context.Context) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	ctx, cancel := withLimit(ctx, "reaching the database", patience(c.timeout))
	defer cancel()
	if c.session != nil {
		err := c.session.move(ctx, begin)
		if err == nil {
			return nil
		}
		c.close()
		// A connection that was lost while idle has run nothing, so a second try is safe.
		if ctx.Err() != nil || !errors.Is(err, ErrConnection) {
			return explain(ctx, err)
		}
	}
	fresh, err := c.connect(ctx)
	if err != nil {
		return explain(ctx, err)
	}
	c.session = fresh
	if err := c.session.move(ctx, begin); err != nil {
		c.close()
		return explain(ctx, err)
	}
	return nil
}

// runAlone runs a statement as a transaction of its own.
func (c *connection) runAlone(ctx context.Context, r request) (Result, error) {
	s, err := r.parse(c.backend)
	if err != nil {
		return Result{}, err
	}
	if err := c.begin(ctx); err != nil {
		return Result{}, err
	}
	ctx, cancel := withLimit(ctx, "the statement", c.timeout)
	defer cancel()
	result, err := c.session.run(ctx, s, r.args)
	if err = explain(ctx, err); err != nil {
		c.rollback(ctx)
		return Result{}, err
	}
	if err := c.commit(ctx); err != nil {
		return Result{}, err
	}
	return result, nil
}

// runInside runs a statement in the open transaction, and reports whether that can go on.
func (c *connection) runInside(ctx context.Context, r request) (result Result, alive bool, err error) {
	s, err := r.parse(c.backend)
	if err != nil {
		return Result{}, true, err
	}
	result, err = c.session.run(ctx, s, r.args)
	if err == nil {
		if err = c.session.move(ctx, keep); err == nil {
			return result, true, nil
		}
	}
	alive = c.session.move(ctx, undo) == nil
	return Result{}, alive, explain(ctx, err)
}

// commit has a time of its own, since cutting it short would leave the outcome unknown.
func (c *connection) commit(ctx context.Context) error {
	c.commits.Lock()
	defer c.commits.Unlock()
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), patience(c.timeout))
	defer cancel()
	err := c.session.move(ctx, commit)
	if err == nil {
		return nil
	}
	unknown := ctx.Err() != nil || errors.Is(err, ErrConnection)
	c.rollback(ctx)
	if unknown {
		return fmt.Errorf("%w: the commit got no answer, so it may or may not have happened", ErrConnection)
	}
	return err
}

// rollback always ends the transaction, if need be by closing the session.
func (c *connection) rollback(ctx context.Context) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), patience(c.timeout))
	defer cancel()
	if c.session.move(ctx, rollback) != nil {
		c.close()
	}
}

func (c *connection) close() {
	if c.session != nil {
		c.session.close()
		c.session = nil
	}
}
