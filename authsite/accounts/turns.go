package accounts

import (
	"context"
	"sync"
)

// maxTurns is how many hashes for one name may run or wait. It exceeds the guesses that strangers can have under way.
const maxTurns = 16

// turns lets each name have one hash in the [hasher]'s queue, so that no account can fill that for all the others.
type turns struct {
	mu    sync.Mutex
	lines map[string]*line
}

type line struct {
	head   chan struct{}
	length int
}

// take runs work when it is its turn, or returns [ErrBusy]. The wait here and in the hasher share one deadline.
func (t *turns) take(ctx context.Context, key string, work func(context.Context) error) error {
	l := t.join(key)
	if l == nil {
		return ErrBusy
	}
	defer t.leave(key, l)
	ctx, cancel := context.WithTimeout(ctx, maxHashWait)
	defer cancel()
	select {
	case l.head <- struct{}{}:
		defer func() { <-l.head }()
		return work(ctx)
	case <-ctx.Done():
		return ErrBusy
	}
}

// join returns nil if the line is full.
func (t *turns) join(key string) *line {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.lines == nil {
		t.lines = map[string]*line{}
	}
	l := t.lines[key]
	if l == nil {
		l = &line{head: make(chan struct{}, 1)}
		t.lines[key] = l
	}
	if l.length == maxTurns {
		return nil
	}
	l.length++
	return l
}

func (t *turns) leave(key string, l *line) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if l.length--; l.length == 0 {
		delete(t.lines, key)
	}
}
