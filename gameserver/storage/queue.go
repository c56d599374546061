package storage

import (
	"context"
	"sync"
)

// queue hands work from any goroutine to one, in order. When it is full, new work is refused.
type queue[T any] struct {
	wake chan struct{}

	mu      sync.Mutex
	waiting []queued[T]
	bytes   int
	refusal error // set once it is shut
}

type queued[T any] struct {
	item T
	size int
}

func newQueue[T any]() *queue[T] { return &queue[T]{wake: make(chan struct{}, 1)} }

func (q *queue[T]) push(item T, size int) error {
	q.mu.Lock()
	defer q.mu.Unlock()
	switch {
	case q.refusal != nil:
		return q.refusal
	case len(q.waiting) >= MaxQueuedCalls, q.bytes+size > MaxQueuedBytes:
		return errQueueFull
	}
	q.waiting = append(q.waiting, queued[T]{item, size})
	q.bytes += size
	q.signal()
	return nil
}

// shut refuses later work for this reason, and adds the last items even to a full queue.
// If the queue was shut already, it changes nothing and returns the earlier reason.
func (q *queue[T]) shut(reason error, last ...T) error {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.refusal != nil {
		return q.refusal
	}
	q.refusal = reason
	for _, item := range last {
		q.waiting = append(q.waiting, queued[T]{item: item})
	}
	q.signal()
	return nil
}

// pop waits for the next item. It reports false when the queue is empty, and shut or ctx is done.
func (q *queue[T]) pop(ctx context.Context) (item T, ok bool) {
	for {
		q.mu.Lock()
		if ok = len(q.waiting) > 0; ok {
			item = q.waiting[0].item
			q.bytes -= q.waiting[0].size
			q.waiting[0] = queued[T]{}
			q.waiting = q.waiting[1:]
		}
		shut := q.refusal != nil
		q.mu.Unlock()
		if ok || shut {
			return item, ok
		}
		select {
		case <-q.wake:
		case <-ctx.Done():
			return item, false
		}
	}
}

func (q *queue[T]) signal() {
	select {
	case q.wake <- struct{}{}:
	default:
	}
}
