package storage

import (
	"context"
	"errors"
	"fmt"
)

// Tx is a transaction. It follows Namespace's rules on goroutines and done.
//
// A statement that fails is taken back alone, and the transaction goes on. If the transaction
// itself is lost (to its time limit, a lost connection or Close), it is rolled back and later calls say why.
type Tx struct {
	steps *queue[step]
}

// step is a statement or, if ended is set, the end.
type step struct {
	request request
	ran     func(Result, error)
	commit  bool
	ended   func(error)
}

var errEnded = errors.New("the transaction has already ended")

// Run queues a statement in the transaction. See Namespace.Run.
func (t *Tx) Run(sql string, args []any, done func(Result, error)) {
	r := newRequest(sql, args)
	if err := t.steps.push(step{request: r, ran: done}, r.size()); err != nil {
		done(Result{}, err)
	}
}

// End commits or rolls back, after the statements already queued. A full queue never refuses it.
// If the transaction was lost, done is told why, whichever was asked for.
func (t *Tx) End(commit bool, done func(error)) {
	if err := t.steps.shut(errEnded, step{commit: commit, ended: done}); err != nil {
		done(err)
	}
}

// transact holds the namespace's goroutine from the start of a transaction to its end.
func (n *Namespace) transact(ctx context.Context, began func(*Tx, error)) {
	if n.closing.Err() != nil {
		began(nil, ErrClosed)
		return
	}
	ctx, abandon := context.WithCancelCause(ctx)
	defer abandon(nil)

	t := &Tx{steps: newQueue[step]()}
	stop := context.AfterFunc(n.closing, func() {
		if t.steps.shut(rolledBack(ErrClosed)) == nil {
			abandon(ErrClosed)
		}
	})
	defer stop()

	if err := n.connection.begin(ctx); err != nil {
		began(nil, err)
		return
	}
	ctx, cancel := withLimit(ctx, "the transaction", n.connection.timeout)
	defer cancel()
	began(t, nil)
	t.serve(ctx, n.connection)
}

func (t *Tx) serve(ctx context.Context, c *connection) {
	for {
		next, ok := t.steps.pop(ctx)
		switch {
		case !ok:
			<-ctx.Done() // Close shuts the queue just before it cancels.
			t.lose(ctx, c, context.Cause(ctx))
			return
		case ctx.Err() != nil:
			t.lose(ctx, c, context.Cause(ctx), next)
			return
		case next.ended != nil && next.commit:
			next.ended(c.commit(ctx))
			return
		case next.ended != nil:
			c.rollback(ctx)
			next.ended(nil)
			return
		}
		result, alive, err := c.runInside(ctx, next.request)
		if !alive {
			t.lose(ctx, c, err, next)
			return
		}
		next.ran(result, err)
	}
}

// lose rolls back, and gives the reason to the steps in hand, those queued and those to come.
func (t *Tx) lose(ctx context.Context, c *connection, cause error, unanswered ...step) {
	c.rollback(ctx)
	err := rolledBack(cause)
	_ = t.steps.shut(err) // If End came first, its step is in the queue.
	for next, ok := t.steps.pop(ctx); ok; next, ok = t.steps.pop(ctx) {
		unanswered = append(unanswered, next)
	}
	for _, s := range unanswered {
		if s.ended != nil {
			s.ended(err)
		} else {
			s.ran(Result{}, err)
		}
	}
}

func rolledBack(cause error) error {
	return fmt.Errorf("%w; the whole transaction was rolled back", cause)
}
