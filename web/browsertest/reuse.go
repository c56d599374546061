package browsertest

import (
	"context"
	"sync"
	"testing"

	"github.com/chromedp/chromedp"
)

// idle holds the Chromiums that no test is using, while [Reuse] is in force.
var idle struct {
	sync.Mutex
	reusing   bool
	chromiums []chromium
}

// chromium is a running browser, with one blank tab that keeps it alive.
type chromium struct {
	ctx  context.Context
	kill func()
}

// Reuse has [New] hand a Chromium on from one test to the next, since starting it costs as much as a short test.
// Each test still has it to itself, with cookies, storage and caches of its own. Call it in TestMain, and killAll after the tests.
func Reuse() (killAll func()) {
	idle.Lock()
	defer idle.Unlock()
	idle.reusing = true
	return func() {
		idle.Lock()
		defer idle.Unlock()
		for _, c := range idle.chromiums {
			c.kill()
		}
		idle.reusing, idle.chromiums = false, nil
	}
}

// borrow returns the context of a Chromium that is the test's until it ends. Without [Reuse] it returns nil.
func borrow(t testing.TB) context.Context {
	t.Helper()
	c, reusing := takeIdle()
	if !reusing {
		return nil
	}
	if c.ctx == nil {
		allocator, kill := launch(t, false)
		ctx, closeTab := chromedp.NewContext(allocator)
		c = chromium{ctx, func() { closeTab(); kill() }}
		if err := start(ctx, closeTab); err != nil {
			c.kill()
			t.Fatalf("start Chromium: %v", err)
		}
	}
	t.Cleanup(func() {
		// What failed one test must not fail the next.
		if t.Failed() || c.ctx.Err() != nil {
			c.kill()
			return
		}
		idle.Lock()
		defer idle.Unlock()
		idle.chromiums = append(idle.chromiums, c)
	})
	return c.ctx
}

func takeIdle() (c chromium, reusing bool) {
	idle.Lock()
	defer idle.Unlock()
	if n := len(idle.chromiums); n > 0 {
		c, idle.chromiums = idle.chromiums[n-1], idle.chromiums[:n-1]
	}
	return c, idle.reusing
}
