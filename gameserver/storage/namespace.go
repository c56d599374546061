package storage

import (
	"context"
	"fmt"
	"time"
)

// Namespace is one resource's data. Its work runs on one connection, strictly in the order given,
// and a transaction holds the queue until it ends.
//
// Any goroutine may call it, and only Close blocks. Each done is called exactly once: at once if the
// call is refused (the queue is full, or closed), and otherwise from the namespace's own goroutine.
// So done must not block, nor call Close.
type Namespace struct {
	store      *Store
	connection *connection
	jobs       *queue[func(context.Context)]

	closing      context.Context // done once Close is called
	startClosing context.CancelFunc
	abort        context.CancelCauseFunc // interrupts the running job and fails the rest
	finished     chan struct{}
}

func startNamespace(store *Store, c *connection) *Namespace {
	n := &Namespace{store: store, connection: c, jobs: newQueue[func(context.Context)](), finished: make(chan struct{})}
	n.closing, n.startClosing = context.WithCancel(context.Background())
	ctx, abort := context.WithCancelCause(context.Background())
	n.abort = abort
	go n.work(ctx)
	return n
}

func (n *Namespace) work(ctx context.Context) {
	defer close(n.finished)
	defer n.connection.close()
	for {
		job, ok := n.jobs.pop(ctx)
		if !ok {
			return
		}
		job(ctx)
	}
}

// Run queues one statement, with a ? for each of args: nil, bool, int64, float64, string or []byte.
// When done gets no error, what the statement wrote is on disk.
func (n *Namespace) Run(sql string, args []any, done func(Result, error)) {
	r := newRequest(sql, args)
	job := func(ctx context.Context) { done(n.connection.runAlone(ctx, r)) }
	if err := n.jobs.push(job, r.size()); err != nil {
		done(Result{}, err)
	}
}

// Begin queues a transaction. Its time starts when its turn comes.
func (n *Namespace) Begin(done func(*Tx, error)) {
	job := func(ctx context.Context) { n.transact(ctx, done) }
	if err := n.jobs.push(job, 0); err != nil {
		done(nil, err)
	}
}

// Close refuses later calls, lets queued statements finish for up to twice the timeout, and fails
// those that remain. A transaction on which End was not yet called is rolled back at once.
// When Close returns, every done has been called.
func (n *Namespace) Close() {
	_ = n.jobs.shut(ErrClosed) // A second Close only waits.
	n.startClosing()
	limit := drainTimeout(n.connection.timeout)
	deadline := time.AfterFunc(limit, func() {
		n.abort(fmt.Errorf("%w: the statement did not finish within %s of the stop, and changed nothing", ErrClosed, limit))
	})
	<-n.finished
	deadline.Stop()
	n.abort(ErrClosed)
	n.store.forget(n)
}
