package rig

import (
	"context"
	"sync"
	"sync/atomic"
	"time"
)

// Each has some workers go through the items in order, and stops at the first error.
func Each[T any](items []T, workers int, work func(T) error) error {
	var (
		running sync.WaitGroup
		next    atomic.Int64
		failure atomic.Pointer[error]
	)
	for range workers {
		running.Go(func() {
			for i := next.Add(1) - 1; i < int64(len(items)) && failure.Load() == nil; i = next.Add(1) - 1 {
				if err := work(items[i]); err != nil {
					failure.CompareAndSwap(nil, &err)
				}
			}
		})
	}
	if running.Wait(); failure.Load() != nil {
		return *failure.Load()
	}
	return nil
}

// Sleep waits for d, or fails when ctx ends first.
func Sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-ctx.Done():
		return context.Cause(ctx)
	case <-time.After(d):
		return nil
	}
}
