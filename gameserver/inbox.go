package gameserver

import (
	"errors"
	"sync"
)

const (
	// maxRequests is how many console commands and other requests may wait for the next step. Past it they are refused.
	maxRequests = 1024

	// workers is how many renders and loads run at once.
	workers = 2
)

var (
	errBusy    = errors.New("the server is too busy; try again")
	errStopped = errors.New("the server is shutting down")
)

// inbox carries work from other goroutines to the next step.
type inbox struct {
	slots    chan struct{}
	answered chan struct{} // signals that something expected has come
	working  sync.WaitGroup

	mu       sync.Mutex
	waiting  []func()
	requests int
	closed   bool
}

func newInbox() *inbox {
	return &inbox{slots: make(chan struct{}, workers), answered: make(chan struct{}, 1)}
}

// request queues something that comes from outside, and may refuse it.
func (b *inbox) request(do func()) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	switch {
	case b.closed:
		return errStopped
	case b.requests >= maxRequests:
		return errBusy
	}
	b.requests++
	b.waiting = append(b.waiting, do)
	return nil
}

// deliver queues the outcome of work that the step began. That is never refused: whoever began it bounds its number.
func (b *inbox) deliver(then func()) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.waiting = append(b.waiting, then)
}

func (b *inbox) Expect() (deliver func(then func())) {
	b.working.Add(1)
	return func(then func()) {
		b.deliver(then)
		select {
		case b.answered <- struct{}{}:
		default:
		}
		b.working.Done()
	}
}

func (b *inbox) Offload(work func() (then func())) {
	b.working.Go(func() {
		b.slots <- struct{}{}
		then := work()
		<-b.slots
		b.deliver(then)
	})
}

// drain appends all that is waiting.
func (b *inbox) drain(into []Input) []Input {
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, do := range b.waiting {
		into = append(into, Input{Do: do})
	}
	clear(b.waiting)
	b.waiting, b.requests = b.waiting[:0], 0
	return into
}

// close refuses further requests. Those already queued are still drained.
func (b *inbox) close() {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.closed = true
}
